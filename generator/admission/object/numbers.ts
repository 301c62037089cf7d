import type { Structural } from "../../crd/structural.ts";
import { isNumberFormat } from "../../kube/formats/index.ts";
import { goFloat } from "../../kube/formats/text.ts";
import { isInt64 } from "../../kube/numbers.ts";

/** As Go holds it: a bigint is an `int64`, and a number a `float64`. */
type GoNumber = number | bigint;

const INT64_MIN = -(2n ** 63n);

export const BOUNDS = ["multipleOf", "minimum", "maximum"] as const;
type Bound = (typeof BOUNDS)[number];
export const BOUND_NAMES = { multipleOf: "MultipleOf", minimum: "Minimum boundary", maximum: "Maximum boundary" };

/** The server takes a double for an integer if it lies within a billionth above one. */
export function isNearlyWhole(value: number): boolean {
  if (!(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return false;
  const whole = Math.trunc(value);
  return value === whole || (value >= 1 && (value - whole) / (value + whole) < 1e-9);
}

/** Go's `int64(x)` on amd64, where a double out of range becomes the lowest integer. */
export function truncate(value: number): bigint {
  return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : INT64_MIN;
}

export function showNumber(value: GoNumber): string {
  return typeof value === "bigint" ? String(value) : goFloat(value);
}

/** What follows "should" in the complaint about a number that misses a bound. */
export function boundComplaint(value: GoNumber, keyword: Bound, limit: GoNumber, node: Structural): string | undefined {
  if (keyword === "multipleOf") return isMultiple(value, limit) ? undefined : `be a multiple of ${showNumber(limit)}`;
  const isLower = keyword === "minimum";
  const isExclusive = isLower ? node.exclusiveMinimum : node.exclusiveMaximum;
  if (value === limit ? !isExclusive : value > limit === isLower) return undefined;
  return `be ${isLower ? "greater" : "less"} than ${isExclusive ? "" : "or equal to "}${showNumber(limit)}`;
}

function isMultiple(value: GoNumber, factor: GoNumber): boolean {
  if (typeof value === "bigint") return value % BigInt(factor) === 0n;
  const divisor = Number(factor);
  return isNearlyWhole(divisor < 1 ? (1 / divisor) * value : value / divisor);
}

/** The numbers that a type and format can hold, and the server's name for them. */
interface Range {
  name: string;
  holds(value: number | bigint): boolean;
}

const INTEGER: Range = { name: "integer (default format)", holds: isInt64 };
const RANGES: Record<string, Range> = {
  int32: {
    name: "integer with format int32",
    holds: (value) => isInt64(value) && value >= -(2 ** 31) && value < 2 ** 31,
  },
  int64: { name: "integer with format int64", holds: isInt64 },
  float: { name: "number with format float", holds: (value) => Number.isFinite(Math.fround(Number(value))) },
};

export function rangeOf({ type, format }: Structural): Range | undefined {
  if (isNumberFormat(type, format)) return RANGES[format];
  return type === "integer" ? INTEGER : undefined;
}
