import type { Kubernetes } from "../versions.ts";
import { parseTime } from "./time.ts";
import { parseRequestUri } from "./url.ts";

// The OpenAPI string formats that CEL's format library shares with schemas.

export function isUri(text: string, kubernetes: Kubernetes): boolean {
  return typeof parseRequestUri(text, kubernetes) !== "string";
}

export function isUuid(text: string): boolean {
  return /^[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/i.test(text);
}

/** The server refuses the empty string. */
export function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z0-9+/]+={0,2}$/.test(text);
}

export function isDate(text: string): boolean {
  return typeof parseTime("2006-01-02", text) !== "string";
}

export function isDateTime(text: string): boolean {
  const [date = "", time = ""] = text.toLowerCase().split("t");
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:[^\n]\d+)?(?:z|[+-]\d\d:\d\d)$/u.test(time);
}
