import { unicodeEscape } from "../common/escape.ts";
import { compareText, type Json, stringifyJson } from "../common/json.ts";
import { byteLength, goFloat, goQuote } from "./formats/text.ts";
import { isInt64, isNumber } from "./numbers.ts";

/** A value of one of the server's own types, already written as its messages write it. */
export class GoStruct {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  /** The JSON of a struct, whose fields keep their order. */
  static of(value: unknown): GoStruct {
    return new GoStruct(
      escapeHtml(JSON.stringify(value, (_, field) => (typeof field === "bigint" ? Number(field) : field))),
    );
  }
}

function escapeHtml(json: string): string {
  return json.replace(/[<>&\u2028\u2029]/g, unicodeEscape);
}

/** JSON as Go writes it, with sorted keys. */
export function goJson(value: Json): string {
  if (typeof value === "string") return escapeHtml(JSON.stringify(value));
  if (typeof value !== "object" || value === null)
    return String(isNumber(value) && !isInt64(value) ? Number(value) : value);
  if (Array.isArray(value)) return `[${value.map(goJson).join(",")}]`;
  const keys = Object.keys(value).sort(compareText);
  return `{${keys.map((key) => `${goJson(key)}:${goJson(value[key] as Json)}`).join(",")}}`;
}

/** The bytes of `goJson`. The order of keys does not count, so the engine's own writer serves, which is much faster. */
export function goJsonBytes(value: Json): number {
  return byteLength(escapeHtml(stringifyJson(value)));
}

/** Go's `%v`. */
export function goPrint(value: Json): string {
  if (value === null) return "<nil>";
  if (isNumber(value) && !isInt64(value)) return goFloat(Number(value));
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map(goPrint).join(" ")}]`;
  const keys = Object.keys(value).sort(compareText);
  return `map[${keys.map((key) => `${key}:${goPrint(value[key] as Json)}`).join(" ")}]`;
}

/** A bad value as a cause shows it. */
export function showValue(value: Json | GoStruct): string {
  if (value instanceof GoStruct) return value.text;
  if (typeof value === "string") return goQuote(value);
  return isNumber(value) ? goPrint(value) : goJson(value);
}
