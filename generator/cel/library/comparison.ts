import { compareCodePoints } from "../../kube/formats/text.ts";
import { sameType } from "../checker/unify.ts";
import { scale, smaller } from "../cost/size.ts";
import { BOOL, BYTES, type CelType, DOUBLE, DURATION, INT, STRING, TIMESTAMP, UINT } from "../types.ts";
import { CelError, compareNumbers, Duration, equal, NO_SUCH_OVERLOAD, Timestamp, Uint, type Value } from "../values.ts";
import { unsupported } from "./arithmetic.ts";
import { A, type CallSite, func, LibraryValue, method, type Overload, type Price } from "./declare.ts";
import { PER_CHAR, shorterReadCost } from "./prices.ts";

export const ORDERED_TYPES = [INT, UINT, DOUBLE, BOOL, DURATION, TIMESTAMP, STRING, BYTES];

export function isOrdered(value: Value): boolean {
  if (typeof value !== "object") return true;
  return (
    value instanceof Uint || value instanceof Uint8Array || value instanceof Duration || value instanceof Timestamp
  );
}

export function sign(difference: number | bigint): number {
  return Number(difference > 0) - Number(difference < 0);
}

/** -1, 0 or 1. */
export function compare(a: Value, b: Value): number | CelError {
  if (typeof a === "bigint" && typeof b === "bigint") return Number(a > b) - Number(a < b);
  if (typeof a === "string" && typeof b === "string") return compareCodePoints(a, b);
  if (typeof a === "boolean" && typeof b === "boolean") return Number(a) - Number(b);
  if (a instanceof Duration && b instanceof Duration) return sign(a.nanos - b.nanos);
  if (a instanceof Timestamp && b instanceof Timestamp) return sign(a.nanos - b.nanos);
  if (a instanceof Uint8Array && b instanceof Uint8Array) {
    const at = a.findIndex((byte, index) => byte !== b[index]);
    return sign(at < 0 ? a.length - b.length : (a[at] as number) - (b[at] ?? -1));
  }
  const order = compareNumbers(a, b);
  if (Number.isNaN(order) || Number.isNaN(a)) return new CelError("NaN values cannot be ordered");
  return order ?? NO_SUCH_OVERLOAD;
}

const SHORTER: Price = {
  estimate: (call) => ({ cost: scale(smaller(call.size(0).max, call.size(1).max), PER_CHAR) }),
  actual: shorterReadCost,
};

const EQUALITY: Price = {
  estimate: (call) => {
    const cost = libraryEqualityCost(call);
    return cost === undefined ? SHORTER.estimate(call) : { cost };
  },
  actual: (a, b) => (typeof a === "object" && a instanceof LibraryValue ? 1 : shorterReadCost(a, b)),
};

function libraryEqualityCost(call: CallSite): bigint | undefined {
  const [left, right] = call.args.map((arg) => arg.type) as [CelType, CelType];
  if (!call.kubernetes.has("celLibraryValueCosts") || left.kind !== "opaque" || !sameType(left, right))
    return undefined;
  if (left.name === "kubernetes.URL") return scale(call.computedSize(1)?.max ?? 1n, PER_CHAR);
  return left.name === "kubernetes.NamedFormat" ? 7n : 1n;
}

const NUMBERS = [INT, UINT, DOUBLE];
const COMPARABLE_PAIRS = [
  [BOOL, BOOL],
  ...NUMBERS.flatMap((left) =>
    [left, ...[DOUBLE, INT, UINT].filter((type) => type !== left)].map((right) => [left, right]),
  ),
  ...[STRING, BYTES, TIMESTAMP, DURATION].map((type) => [type, type]),
];

function ordering(name: string, below: boolean, level: boolean): Overload[] {
  const run = (a: Value, b: Value): Value => {
    const order = compare(a, b);
    if (typeof order === "number") return order === 0 ? level : order < 0 === below;
    return isOrdered(a) ? order : unsupported(name, a);
  };
  return COMPARABLE_PAIRS.map((params) => {
    const price = params[0] === STRING || params[0] === BYTES ? SHORTER : undefined;
    return func(name, params, BOOL, run, { unguarded: true, price });
  });
}

export const COMPARISON: Overload[] = [
  func("_==_", [A, A], BOOL, equal, { unguarded: true, price: EQUALITY }),
  func("_!=_", [A, A], BOOL, (a: Value, b: Value) => equal(a, b) !== true, { unguarded: true, price: SHORTER }),
  ...ordering("_<_", true, false),
  ...ordering("_<=_", true, true),
  ...ordering("_>_", false, false),
  ...ordering("_>=_", false, true),
];

/** How a library's own type is ordered. `order` gives -1, 0 or 1. */
export function comparisonMethods<T>(type: CelType, order: (a: T, b: T) => number): Overload[] {
  return [
    method("isGreaterThan", [type, type], BOOL, (a: T, b: T) => order(a, b) > 0),
    method("isLessThan", [type, type], BOOL, (a: T, b: T) => order(a, b) < 0),
    method("compareTo", [type, type], INT, (a: T, b: T) => BigInt(order(a, b))),
  ];
}
