import { LibraryValue } from "../cel/library/declare.ts";
import { show } from "../cel/runtime/collections.ts";
import { CelList, CelMap, Optional, Timestamp, Uint, type Value } from "../cel/values.ts";
import type { Json } from "../common/json.ts";
import { SchemaMap, Untyped } from "../crd/cel-values.ts";
import { formatTime } from "../kube/formats/time.ts";

/** A CEL value for a report. What JSON has no form for is text; an empty optional is null. */
export function jsonOfValue(value: Value): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof SchemaMap || value instanceof Untyped) return value.json;
  if (value instanceof Uint || value instanceof Optional) return jsonOfValue(value.value ?? null);
  if (value instanceof CelList) return value.toArray().map(jsonOfValue);
  if (value instanceof CelMap)
    return Object.fromEntries(value.keys().map((key) => [show(key), jsonOfValue(value.find(key) ?? null)]));
  if (value instanceof LibraryValue) return String(value);
  if (value instanceof Uint8Array) return btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join(""));
  return value instanceof Timestamp ? formatTime(value) : show(value);
}
