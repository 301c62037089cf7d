import { compileRegex } from "../../cel/regex.ts";
import { isObject, type Json, jsonEquals } from "../../common/json.ts";
import { goFloat } from "../../kube/formats/text.ts";
import { showValue } from "../../kube/go-print.ts";
import { isInt64, isNumber, toInt64 } from "../../kube/numbers.ts";
import type { Structural } from "../../schema/structural.ts";

const INT64_MIN = -(2n ** 63n);

export function jsonTypeOf(value: Json): string {
  if (value === null) return "null";
  if (isNumber(value)) return isInt64(value) ? "integer" : "number";
  return Array.isArray(value) ? "array" : typeof value;
}

/** The server takes a double for an integer if it lies within a billionth above one. */
export function isNearlyWhole(value: number): boolean {
  if (!(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return false;
  const whole = Math.trunc(value);
  return value === whole || (value >= 1 && (value - whole) / (value + whole) < 1e-9);
}

/** Go's `int64(x)` on amd64, where a double out of range becomes the lowest integer. */
function truncate(value: number): bigint {
  return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : INT64_MIN;
}

/** The server first converts the value to the type of each allowed one: 1.5 matches 1, and 97 matches "a". */
export function isAllowed(value: Json, allowed: readonly Json[]): boolean {
  if (typeof value === "string" || typeof value === "boolean") return allowed.includes(value);
  if (!isNumber(value))
    return (isObject(value) || Array.isArray(value)) && allowed.some((one) => jsonEquals(value, one));
  const whole = isInt64(value) ? toInt64(value) : truncate(Number(value));
  return allowed.some((one) => {
    if (typeof one === "string") return isInt64(value) && one === characterFor(Number(value));
    return isNumber(one) && (isInt64(one) ? toInt64(one) === whole : Number(one) === Number(value));
  });
}

function characterFor(code: number): string {
  const isCharacter = code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return isCharacter ? String.fromCodePoint(code) : "\ufffd";
}

/** What follows "should" in each complaint about a number. An integer meets bounds that are cut to integers. */
export function boundComplaints(given: number | bigint, node: Structural): string[] {
  const isInteger = isInt64(given);
  const value = isInteger ? toInt64(given) : Number(given);
  const limit = (bound: number): number | bigint => (isInteger ? truncate(bound) : bound);
  const show = (bound: number | bigint): string => (isInteger ? String(bound) : goFloat(Number(bound)));
  const complaints: string[] = [];
  if (node.multipleOf !== undefined) {
    const factor = limit(node.multipleOf);
    if (factor > 0 && !isMultiple(value, factor)) complaints.push(`be a multiple of ${show(factor)}`);
  }
  if (node.minimum !== undefined) {
    const lowest = limit(node.minimum);
    if (node.exclusiveMinimum ? value <= lowest : value < lowest) {
      complaints.push(`be greater than ${node.exclusiveMinimum ? "" : "or equal to "}${show(lowest)}`);
    }
  }
  if (node.maximum !== undefined) {
    const highest = limit(node.maximum);
    if (node.exclusiveMaximum ? value >= highest : value > highest) {
      complaints.push(`be less than ${node.exclusiveMaximum ? "" : "or equal to "}${show(highest)}`);
    }
  }
  return complaints;
}

/** The `multipleOf`, as printed, if no number of this kind can meet it: 0.5 is cut to 0 for an integer. */
export function uselessFactor(given: number | bigint, { multipleOf }: Structural): string | undefined {
  if (multipleOf === undefined) return undefined;
  if (!isInt64(given)) return multipleOf > 0 ? undefined : goFloat(multipleOf);
  return truncate(multipleOf) > 0n ? undefined : showValue(truncate(multipleOf));
}

function isMultiple(value: number | bigint, factor: number | bigint): boolean {
  if (typeof value === "bigint") return value % BigInt(factor) === 0n;
  const divisor = Number(factor);
  return isNearlyWhole(divisor < 1 ? (1 / divisor) * value : value / divisor);
}

/** What follows "should" in the complaint about a string that misses its pattern. */
export function patternComplaint(text: string, pattern: string): string | undefined {
  const regex = compileRegex(pattern);
  if (typeof regex === "string") return `match '${pattern}, but pattern is invalid: ${regex}'`;
  return regex.test(text) ? undefined : `match '${pattern}'`;
}
