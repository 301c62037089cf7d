import { compareCodePoints, goFloat, goQuote, hex, utf8 } from "../../kube/formats/text.ts";
import { formatTime } from "../../kube/formats/time.ts";
import { show } from "../runtime/collections.ts";
import { limitSize } from "../runtime/frame.ts";
import { CelError, CelList, CelMap, Duration, Timestamp, typeNameOf, Uint, type Value } from "../values.ts";
import { bytesToString, durationToString } from "./conversions.ts";
import { CLAUSES, type Clause, readTemplate, wrongType } from "./format-template.ts";

class Unformattable extends Error {}

/** `template.format(args)` */
export function format(template: string, args: CelList): Value {
  let [text, used] = ["", 0];
  for (const piece of readTemplate(template, args.size, true)) {
    if (typeof piece === "string") {
      text += piece;
      continue;
    }
    if ("problem" in piece) return new CelError(piece.problem);
    const value = args.get(used++);
    if (!fits(piece, value)) return new CelError(wrongType(piece.verb, typeNameOf(value)));
    try {
      text += formatClause(piece, value);
    } catch (error) {
      if (error instanceof Unformattable) return new CelError(`error during formatting: ${error.message}`);
      throw error;
    }
    limitSize(text.length);
  }
  return text;
}

function fits({ verb }: Clause, value: Value): boolean {
  if (typeof value === "string" && (verb === "f" || verb === "e")) return /^(?:NaN|-?Infinity)$/.test(value);
  return CLAUSES[verb].types.includes(typeNameOf(value));
}

const RADIX = { d: 10, b: 2, o: 8, x: 16, X: 16 };

function formatClause({ verb, precision }: Clause, value: Value): string {
  if (verb === "s") return plain(value);
  if (verb === "f") return localFixed(Number(value), precision);
  if (verb === "e") return localScientific(Number(value), precision);
  const bytes = typeof value === "string" ? utf8(value) : value;
  const text =
    bytes instanceof Uint8Array
      ? Array.from(bytes, (byte) => hex(byte, 2)).join("")
      : (value instanceof Uint ? value.value : BigInt(value as bigint | boolean)).toString(RADIX[verb]);
  return verb === "X" ? text.toUpperCase() : text;
}

function plain(value: Value): string {
  if (value === null) return "null";
  if (value instanceof Duration) return durationToString(value);
  if (value instanceof Timestamp) return formatTime(value);
  if (value instanceof CelList) return `[${joined(value.toArray(), member).join(", ")}]`;
  if (value instanceof CelMap) return plainMap(value);
  if (!(value instanceof Uint8Array)) return show(value);
  const text = bytesToString(value);
  if (typeof text === "string") return text;
  throw new Unformattable(`could not convert argument ${goQuote(text.message)} to string`);
}

/** Formats each value, and stops if the text grows beyond all reason. */
function joined(values: readonly Value[], write: (value: Value) => string): string[] {
  let length = 0;
  return values.map((value) => {
    const text = write(value);
    length += text.length;
    limitSize(length);
    return text;
  });
}

function plainMap(map: CelMap): string {
  const keys = map.keys().toSorted((a, b) => compareCodePoints(mapKey(a), mapKey(b)));
  return `{${joined(keys, (key) => `${mapKey(key)}:${member(map.find(key) ?? null)}`).join(", ")}}`;
}

function mapKey(key: Value): string {
  if (["string", "bool", "int", "uint"].includes(typeNameOf(key))) return member(key);
  throw new Unformattable(`no formatting function for map key of type ${typeNameOf(key)}`);
}

/** Within a list or map, a value is written much like a literal. */
function member(value: Value): string {
  if (typeof value === "string") return goQuote(value);
  if (typeof value === "number") return Number.isFinite(value) ? fixed(value, 6) : `"${goFloat(value)}"`;
  if (value instanceof Uint8Array) return `b${goQuote(plain(value))}`;
  if (value instanceof Duration) return `duration("${plain(value)}")`;
  if (value instanceof Timestamp) return `timestamp("${plain(value)}")`;
  if (CLAUSES.s.types.includes(typeNameOf(value))) return plain(value);
  throw new Unformattable(`no formatting function for ${typeNameOf(value)}`);
}

/** `|value| × 10^places` exactly, rounded half to even. */
function scaled(value: number, places: number): bigint {
  let [numerator, halvings] = [Math.abs(value), 0n];
  for (; !Number.isInteger(numerator); halvings++) numerator *= 2;
  const power = 10n ** BigInt(Math.abs(places));
  const top = BigInt(numerator) * (places > 0 ? power : 1n);
  const bottom = (places < 0 ? power : 1n) << halvings;
  const [quotient, twiceRest] = [top / bottom, (top % bottom) * 2n];
  return twiceRest > bottom || (twiceRest === bottom && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

function fixed(value: number, places: number): string {
  const digits = String(scaled(value, places)).padStart(places + 1, "0");
  const point = digits.length - places;
  return `${value < 0 || Object.is(value, -0) ? "-" : ""}${digits.slice(0, point)}${places ? "." : ""}${digits.slice(point)}`;
}

// At the top level, doubles are written for American English.

function notFinite(value: number): string {
  return Number.isNaN(value) ? "NaN" : `${value < 0 ? "-" : ""}∞`;
}

function localFixed(value: number, places: number): string {
  if (!Number.isFinite(value)) return notFinite(value);
  return fixed(value + 0, places % 256).replace(/\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ","));
}

/** The server takes the precision for a width, and always writes six decimals. */
function localScientific(value: number, width: number): string {
  if (!Number.isFinite(value)) return notFinite(value).padStart(width % 65_536);
  let exponent = Number(value.toExponential().split("e")[1]);
  if (scaled(value, 6 - exponent) >= 10_000_000n) exponent++;
  const digits = String(scaled(value, 6 - exponent)).padEnd(7, "0");
  const raised = String(Math.abs(exponent))
    .padStart(2, "0")
    .replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹".charAt(Number(digit)));
  const text = `${value < 0 ? "-" : ""}${digits[0]}.${digits.slice(1)}×10${exponent < 0 ? "⁻" : ""}${raised}`;
  return text.padStart(width % 65_536);
}
