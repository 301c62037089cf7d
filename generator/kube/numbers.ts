import type { Json } from "../common/json.ts";

const INT64_LIMIT = 2 ** 63;

export function isNumber(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

/** Whether the server decodes a value as an `int64`. Every other number becomes a `float64`. */
export function isInt64(value: unknown): boolean {
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value;
  return Number.isInteger(value) && Math.abs(value as number) < INT64_LIMIT;
}

/** The integer that a whole number is sent as: past 2^53 a double is written with its shortest digits. */
export function toInt64(value: number | bigint): bigint {
  return typeof value === "bigint" || Number.isSafeInteger(value) ? BigInt(value) : BigInt(String(value));
}

/** Go's name for the type that the server decodes a value into. */
export function goTypeOf(value: Json): string {
  if (value === null) return "<nil>";
  if (isNumber(value)) return isInt64(value) ? "int64" : "float64";
  if (typeof value === "object") return Array.isArray(value) ? "[]interface {}" : "map[string]interface {}";
  return typeof value === "string" ? "string" : "bool";
}
