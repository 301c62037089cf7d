import type { Json, JsonPath } from "../common/json.ts";
import { counted } from "../common/wording.ts";
import { type Place, ROOT } from "./place.ts";
import type { Cause, LocatedCause } from "./types.ts";
import { type GoStruct, showValue } from "./wire/show.ts";

type Shown = Json | GoStruct;

const RULES_NOT_CHECKED =
  "some validation rules were not checked because the object was invalid; correct the existing errors to complete validation";

function cause(place: Place, reason: string, ...parts: string[]): LocatedCause {
  return { field: place.field || "<nil>", reason, message: parts.filter(Boolean).join(": "), path: place.path };
}

export function invalid(place: Place, value: Shown, detail: string): LocatedCause {
  return cause(place, "FieldValueInvalid", "Invalid value", showValue(value), detail);
}

/** One cause for each complaint about a value. */
export function invalidFor(place: Place, value: Shown, details: readonly string[]): LocatedCause[] {
  return details.map((detail) => invalid(place, value, detail));
}

export function typeInvalid(place: Place, value: Shown, detail: string): LocatedCause {
  return cause(place, "FieldValueTypeInvalid", "Invalid value", showValue(value), detail);
}

export function required(place: Place, detail = ""): LocatedCause {
  return cause(place, "FieldValueRequired", "Required value", detail);
}

export function forbidden(place: Place, detail: string): LocatedCause {
  return cause(place, "FieldValueForbidden", "Forbidden", detail);
}

export function duplicate(place: Place, value: Shown): LocatedCause {
  return cause(place, "FieldValueDuplicate", "Duplicate value", showValue(value));
}

export function notSupported(place: Place, value: Shown, supported: readonly string[]): LocatedCause {
  const detail = supported.length > 0 ? `supported values: ${supported.map(showValue).join(", ")}` : "";
  return cause(place, "FieldValueNotSupported", "Unsupported value", showValue(value), detail);
}

export function tooLong(place: Place, limit: number | bigint): LocatedCause {
  const detail = limit < 0 ? "value is too long" : `may not be more than ${counted(limit, "byte")}`;
  return cause(place, "FieldValueTooLong", "Too long", detail);
}

export function tooMany(place: Place, actual: number, limit: number | bigint): LocatedCause {
  const detail = limit < 0 ? "has too many items" : `must have at most ${counted(limit, "item")}`;
  return cause(place, "FieldValueTooMany", "Too many", String(actual), detail);
}

export function internalError(place: Place, detail: string): LocatedCause {
  return cause(place, "InternalError", "Internal error", detail);
}

/** A request that the server cannot decode. Its answer names no field. */
export function badRequest(path: JsonPath, message: string): LocatedCause {
  return { field: "", reason: "BadRequest", message, path };
}

export function rulesNotCheckedNote(): LocatedCause {
  return invalid(ROOT, null, RULES_NOT_CHECKED);
}

/** Whether a cause is the server's remark that other causes kept it from running the rules. */
export function isRulesNotCheckedNote({ field, message }: Cause): boolean {
  return field === "<nil>" && message === `Invalid value: null: ${RULES_NOT_CHECKED}`;
}

/** A cause as the server quotes it within another message. */
export function describeCause({ field, message }: Cause): string {
  return `${field}: ${message}`;
}

export function serverFields({ field, reason, message }: Cause): Cause {
  return { field, reason, message };
}

/** `push(...more)` without its limit on the number of arguments. */
export function append<T>(list: T[], more: readonly T[]): void {
  for (const item of more) list.push(item);
}
