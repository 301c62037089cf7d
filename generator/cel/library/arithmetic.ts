import { unixSeconds } from "../../kube/formats/time.ts";
import { scale, sum } from "../cost/size.ts";
import { weighed } from "../runtime/collections.ts";
import { limitSize } from "../runtime/frame.ts";
import { BYTES, type CelType, DOUBLE, DURATION, INT, listType, STRING, TIMESTAMP, UINT } from "../types.ts";
import { CelError, CelList, Duration, NO_SUCH_OVERLOAD, Timestamp, Uint, type Value } from "../values.ts";
import { A, func, type Overload, type Price, type Run } from "./declare.ts";
import { PER_CHAR, sizeOf } from "./prices.ts";

export const INT_OVERFLOW = new CelError("integer overflow");
export const UINT_OVERFLOW = new CelError("unsigned integer overflow");

export function checkedInt(value: bigint): bigint | CelError {
  return BigInt.asIntN(64, value) === value ? value : INT_OVERFLOW;
}

export function checkedUint(value: bigint): Uint | CelError {
  return BigInt.asUintN(64, value) === value ? new Uint(value) : UINT_OVERFLOW;
}

function checkedDuration(nanos: bigint): Duration | CelError {
  return BigInt.asIntN(64, nanos) === nanos ? new Duration(nanos) : INT_OVERFLOW;
}

/** The years 1 to 9999. */
export function checkedTime(time: Timestamp): Timestamp | CelError {
  const seconds = unixSeconds(time);
  return seconds < -62_135_596_800n || seconds > 253_402_300_799n ? new CelError("timestamp overflow") : time;
}

function shift(time: Timestamp, nanos: bigint): Value {
  return checkedTime(new Timestamp(time.nanos + nanos, time.offset));
}

/** The error for a left operand that has no such operator. It names the operator, except for three types. */
export function unsupported(name: string, operand: Value): CelError {
  const anonymous = typeof operand === "string" || operand instanceof Duration || operand instanceof Timestamp;
  return anonymous ? NO_SUCH_OVERLOAD : new CelError(`no such overload: ${name}`);
}

function numeric(
  name: string,
  whole: (a: bigint, b: bigint) => bigint | CelError,
  real?: (a: number, b: number) => number,
): (a: Value, b: Value) => Value {
  return (a, b) => {
    if (typeof a === "bigint") {
      const result = typeof b === "bigint" ? whole(a, b) : NO_SUCH_OVERLOAD;
      return typeof result === "bigint" ? checkedInt(result) : result;
    }
    if (typeof a === "number" && real) return typeof b === "number" ? real(a, b) : NO_SUCH_OVERLOAD;
    if (!(a instanceof Uint)) return unsupported(name, a);
    const result = b instanceof Uint ? whole(a.value, b.value) : NO_SUCH_OVERLOAD;
    return typeof result === "bigint" ? checkedUint(result) : result;
  };
}

const addNumbers = numeric(
  "_+_",
  (a, b) => a + b,
  (a, b) => a + b,
);
const subtractNumbers = numeric(
  "_-_",
  (a, b) => a - b,
  (a, b) => a - b,
);
const multiply = numeric(
  "_*_",
  (a, b) => a * b,
  (a, b) => a * b,
);
const divide = numeric(
  "_/_",
  (a, b) => (b === 0n ? new CelError("division by zero") : a / b),
  (a, b) => a / b,
);
const remainder = numeric("_%_", (a, b) => {
  if (b === 0n) return new CelError("modulus by zero");
  return b === -1n && a === -(2n ** 63n) ? INT_OVERFLOW : a % b;
});

export function add(a: Value, b: Value): Value {
  if (typeof a === "string") return typeof b === "string" ? a + b : NO_SUCH_OVERLOAD;
  if (typeof a !== "object") return addNumbers(a, b);
  if (a instanceof CelList) {
    if (!(b instanceof CelList)) return NO_SUCH_OVERLOAD;
    limitSize(a.size + b.size);
    const joined = a.concat(b);
    return joined instanceof CelList ? weighed(joined) : joined;
  }
  if (a instanceof Uint8Array) {
    if (!(b instanceof Uint8Array)) return NO_SUCH_OVERLOAD;
    const bytes = new Uint8Array(a.length + b.length);
    bytes.set(a);
    bytes.set(b, a.length);
    return bytes;
  }
  if (a instanceof Duration && b instanceof Duration) return checkedDuration(a.nanos + b.nanos);
  if (a instanceof Duration && b instanceof Timestamp) return shift(b, a.nanos);
  return a instanceof Timestamp && b instanceof Duration ? shift(a, b.nanos) : addNumbers(a, b);
}

function subtract(a: Value, b: Value): Value {
  if (a instanceof Timestamp && b instanceof Duration) return shift(a, -b.nanos);
  if (a instanceof Timestamp && b instanceof Timestamp) return checkedDuration(a.nanos - b.nanos);
  return a instanceof Duration && b instanceof Duration ? checkedDuration(a.nanos - b.nanos) : subtractNumbers(a, b);
}

function negate(value: Value): Value {
  if (typeof value === "bigint") return checkedInt(-value);
  if (typeof value === "number") return -value;
  if (value instanceof Duration) return checkedDuration(-value.nanos);
  return typeof value === "boolean" ? NO_SUCH_OVERLOAD : unsupported("-_", value);
}

const JOIN_LISTS: Price = { estimate: (call) => ({ cost: 1n, size: sum(call.size(0), call.size(1)) }) };
const JOIN_TEXT: Price = {
  estimate: (call) => {
    const size = sum(call.size(0), call.size(1));
    return { cost: scale(size.max, PER_CHAR), size };
  },
  actual: (a, b) => Math.ceil((sizeOf(a) + sizeOf(b)) * PER_CHAR),
};

/** Each signature is a type for both operands and the result, or the three of them. */
function operator(name: string, run: Run, signatures: (CelType | [CelType, CelType, CelType])[]): Overload[] {
  return signatures.map((signature) => {
    const [left, right, result] = Array.isArray(signature) ? signature : [signature, signature, signature];
    const price = { string: JOIN_TEXT, bytes: JOIN_TEXT, list: JOIN_LISTS }[result.kind as string];
    return func(name, [left, right], result, run, { unguarded: true, price });
  });
}

export const ARITHMETIC: Overload[] = [
  ...operator("_+_", add, [
    BYTES,
    DOUBLE,
    DURATION,
    [DURATION, TIMESTAMP, TIMESTAMP],
    [TIMESTAMP, DURATION, TIMESTAMP],
    INT,
    listType(A),
    STRING,
    UINT,
  ]),
  ...operator("_-_", subtract, [
    DOUBLE,
    DURATION,
    INT,
    [TIMESTAMP, DURATION, TIMESTAMP],
    [TIMESTAMP, TIMESTAMP, DURATION],
    UINT,
  ]),
  ...operator("_*_", multiply, [DOUBLE, INT, UINT]),
  ...operator("_/_", divide, [DOUBLE, INT, UINT]),
  ...operator("_%_", remainder, [INT, UINT]),
  ...[DOUBLE, INT].map((type) => func("-_", [type], type, negate, { unguarded: true })),
];
