import { fromUtf8, goFloat, utf8 } from "../../kube/formats/text.ts";
import { formatTime, parseDuration, parseTime, RFC3339, SECOND, unixSeconds } from "../../kube/formats/time.ts";
import { scale } from "../cost/size.ts";
import { BOOL, BYTES, type CelType, DOUBLE, DURATION, DYN, INT, STRING, TIMESTAMP, UINT } from "../types.ts";
import { CelError, Duration, Timestamp, TypeValue, typeNameOf, Uint, type Value, valueEquals } from "../values.ts";
import { checkedInt, checkedTime, checkedUint, INT_OVERFLOW, UINT_OVERFLOW } from "./arithmetic.ts";
import { A, func, type Overload, type Price } from "./declare.ts";
import { PER_CHAR, readCost } from "./prices.ts";

function cannotConvert(to: string, from = "string"): CelError {
  return new CelError(`type conversion error from '${from}' to '${to}'`);
}

function readInteger(text: string, syntax: RegExp, to: string, checked: (value: bigint) => Value): Value {
  const value = syntax.test(text) ? checked(BigInt(text)) : INT_OVERFLOW;
  return value instanceof CelError ? cannotConvert(to) : value;
}

/** Go's `strconv.ParseFloat`. */
function readDouble(text: string): Value {
  if (/^nan$/i.test(text)) return Number.NaN;
  const unit = text[0] === "-" ? -1 : 1;
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return unit * Number.POSITIVE_INFINITY;
  let value = Number.NaN;
  const plain = text.replace(/^[+-]?0x/i.test(text) ? /(?<=[\da-fx])_(?=[\da-f])/gi : /(?<=\d)_(?=\d)/g, "");
  const [, whole, fraction = "", exponent] =
    /^[+-]?0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i.exec(plain) ?? [];
  if (exponent) value = unit * Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length);
  else if (/^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(plain)) value = Number(plain);
  return Number.isFinite(value) ? value : cannotConvert("double");
}

function readBool(text: string): Value {
  if (/^(?:1|t|T|true|TRUE|True)$/.test(text)) return true;
  return /^(?:0|f|F|false|FALSE|False)$/.test(text) ? false : cannotConvert("bool");
}

function readDuration(text: string): Value {
  const nanos = parseDuration(text);
  return nanos === undefined ? cannotConvert("google.protobuf.Duration") : new Duration(nanos);
}

function readTime(text: string): Value {
  const time = parseTime(RFC3339, text);
  return typeof time === "string"
    ? cannotConvert("google.protobuf.Timestamp")
    : checkedTime(new Timestamp(time.nanos, time.offset));
}

export function bytesToString(bytes: Uint8Array): string | CelError {
  const text = fromUtf8(bytes);
  const valid = !text.includes("\ufffd") || valueEquals(utf8(text), bytes) === true;
  return valid ? text : new CelError("invalid UTF-8 in bytes, cannot convert to string");
}

/** A duration as a double in some unit, rounded as Go's `Hours`, `Minutes` and `Seconds` round it. */
export function inUnits({ nanos }: Duration, unit: bigint): number {
  return Number(nanos / unit) + Number(nanos % unit) / Number(unit);
}

export function durationToString(duration: Duration): string {
  const text = String(inUnits(duration, SECOND));
  const [, minus, digit, rest = "", exponent] = /^(-?)(\d)(?:\.(\d+))?e-(\d+)$/.exec(text) ?? [];
  return `${exponent ? `${minus}0.${"0".repeat(Number(exponent) - 1)}${digit}${rest}` : text}s`;
}

const ENCODE: Price = {
  estimate: (call) => {
    const { min, max } = call.size(0);
    return { cost: scale(max, PER_CHAR), size: { min, max: BigInt.asUintN(64, max * 4n) } };
  },
  actual: readCost,
};
const DECODE: Price = {
  estimate: (call) => {
    const { min, max } = call.size(0);
    return { cost: scale(max, PER_CHAR), size: { min: min / 4n, max } };
  },
  actual: readCost,
};

const same = (value: Value): Value => value;

function conversion(to: CelType, sources: [CelType, (value: never) => Value, Price?][]): Overload[] {
  return [
    func(to.kind, [to], to, same),
    ...sources.map(([from, run, price]) => func(to.kind, [from], to, run, { price })),
  ];
}

export const CONVERSIONS: Overload[] = [
  func("dyn", [A], DYN, same, { unguarded: true }),
  func("type", [A], { kind: "type", of: A }, typeOf, { unguarded: true }),
  ...conversion(BOOL, [[STRING, readBool]]),
  ...conversion(BYTES, [[STRING, utf8, ENCODE]]),
  ...conversion(DOUBLE, [
    [INT, Number],
    [STRING, readDouble],
    [UINT, ({ value }: Uint) => Number(value)],
  ]),
  ...conversion(DURATION, []),
  func("duration", [INT], DURATION, () => cannotConvert("google.protobuf.Duration", "int"), {
    later: ["celNoDurationOfInt", "removed"],
  }),
  func("duration", [STRING], DURATION, readDuration),
  ...conversion(INT, [
    [DOUBLE, (value: number) => (Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : INT_OVERFLOW)],
    [DURATION, ({ nanos }: Duration) => nanos],
    [STRING, (text: string) => readInteger(text, /^[+-]?0*\d{1,19}$/, "int", checkedInt)],
    [TIMESTAMP, unixSeconds],
    [UINT, ({ value }: Uint) => checkedInt(value)],
  ]),
  ...conversion(STRING, [
    [BOOL, String],
    [BYTES, bytesToString, DECODE],
    [DOUBLE, goFloat],
    [DURATION, durationToString],
    [INT, String],
    [TIMESTAMP, formatTime],
    [UINT, ({ value }: Uint) => String(value)],
  ]),
  ...conversion(TIMESTAMP, [
    [INT, (seconds: bigint) => checkedTime(new Timestamp(seconds * SECOND))],
    [STRING, readTime],
  ]),
  ...conversion(UINT, [
    [DOUBLE, (value: number) => (value >= 0 && value < 2 ** 64 ? new Uint(BigInt(Math.trunc(value))) : UINT_OVERFLOW)],
    [INT, checkedUint],
    [STRING, (text: string) => readInteger(text, /^0*\d{1,20}$/, "uint", checkedUint)],
  ]),
];

function typeOf(value: Value): Value {
  const name = typeNameOf(value);
  if (name !== "unknown") return new TypeValue(name);
  return new CelError(
    "type conversion to 'type' not supported for values preserved by x-kubernetes-preserve-unknown-fields",
  );
}
