import type { Json, JsonPath } from "../common/json.ts";
import { counted } from "../common/wording.ts";
import { type GoStruct, showValue } from "../kube/go-print.ts";
import { type FieldPointer, ROOT } from "./field-pointer.ts";
import type { Cause, LocatedCause } from "./types.ts";

/** `undefined` for a value that the server leaves out. */
type Shown = Json | GoStruct | undefined;

const RULES_NOT_CHECKED =
  "some validation rules were not checked because the object was invalid; correct the existing errors to complete validation";

const show = (value: Shown): string => (value === undefined ? "" : showValue(value));

function cause(pointer: FieldPointer, reason: string, ...parts: string[]): LocatedCause {
  return { field: pointer.field || "<nil>", reason, message: parts.filter(Boolean).join(": "), path: pointer.path };
}

export function invalid(pointer: FieldPointer, value: Shown, detail: string): LocatedCause {
  return cause(pointer, "FieldValueInvalid", "Invalid value", show(value), detail);
}

/** One cause for each complaint about a value. */
export function invalidFor(pointer: FieldPointer, value: Shown, details: readonly string[]): LocatedCause[] {
  return details.length === 0 ? [] : details.map((detail) => invalid(pointer, value, detail));
}

export function typeInvalid(pointer: FieldPointer, value: Shown, detail: string): LocatedCause {
  return cause(pointer, "FieldValueTypeInvalid", "Invalid value", show(value), detail);
}

export function required(pointer: FieldPointer, detail = ""): LocatedCause {
  return cause(pointer, "FieldValueRequired", "Required value", detail);
}

export function forbidden(pointer: FieldPointer, detail: string): LocatedCause {
  return cause(pointer, "FieldValueForbidden", "Forbidden", detail);
}

export function duplicate(pointer: FieldPointer, value: Shown): LocatedCause {
  return cause(pointer, "FieldValueDuplicate", "Duplicate value", show(value));
}

export function notSupported(pointer: FieldPointer, value: Shown, supported: readonly string[]): LocatedCause {
  const detail = supported.length > 0 ? `supported values: ${supported.map(showValue).join(", ")}` : "";
  return cause(pointer, "FieldValueNotSupported", "Unsupported value", show(value), detail);
}

export function tooLong(pointer: FieldPointer, limit: number | bigint): LocatedCause {
  const detail = limit < 0 ? "value is too long" : `may not be more than ${counted(limit, "byte")}`;
  return cause(pointer, "FieldValueTooLong", "Too long", detail);
}

export function tooMany(pointer: FieldPointer, actual: number, limit: number | bigint): LocatedCause {
  const detail = limit < 0 ? "has too many items" : `must have at most ${counted(limit, "item")}`;
  return cause(pointer, "FieldValueTooMany", "Too many", String(actual), detail);
}

export function internalError(pointer: FieldPointer, detail: string): LocatedCause {
  return cause(pointer, "InternalError", "Internal error", detail);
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

/** Whether a cause is no refusal, but says that the input cannot show the server's verdict. */
export function isUnknowable({ reason }: Cause): boolean {
  return reason === "Unknowable";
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
  for (let index = 0; index < more.length; index++) list.push(more[index] as T);
}
