import { schemaRegex } from "../../cel/regex.ts";
import { isObject, type Json, jsonEquals } from "../../common/json.ts";
import { isInt64, isNumber, toInt64 } from "../../kube/numbers.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { truncate } from "./numbers.ts";

export function jsonTypeOf(value: Json): string {
  if (value === null) return "null";
  if (isNumber(value)) return isInt64(value) ? "integer" : "number";
  return Array.isArray(value) ? "array" : typeof value;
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

/** What follows "should" in the complaint about a string that misses its pattern. */
export function patternComplaint(text: string, pattern: string, kubernetes: Kubernetes): string | undefined {
  const regex = schemaRegex(pattern, kubernetes);
  if (typeof regex === "string") return `match '${pattern}, but pattern is invalid: ${regex}'`;
  return regex.test(text) ? undefined : `match '${pattern}'`;
}
