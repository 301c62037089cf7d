import { CelError, Duration, Timestamp, type Value } from "../cel/values.ts";
import { parseSchemaDuration } from "../kube/formats/duration.ts";
import { byteLength } from "../kube/formats/text.ts";
import { parseTime, RFC3339 } from "../kube/formats/time.ts";

/** A string as rules see it: four formats make it another type. */
export function stringToCel(text: string, format: string): Value {
  switch (format) {
    case "duration": {
      const nanos = parseSchemaDuration(text);
      return typeof nanos === "string" ? new CelError(`Invalid duration ${text}: ${nanos}`) : new Duration(nanos);
    }
    case "date":
      return orError(parseTimestamp("2006-01-02", text), text, format);
    case "date-time":
      return orError(parseDateTime(text), text, format);
    case "byte":
      return orError(decodeBytes(text), text, format);
    default:
      return text;
  }
}

function orError(result: Timestamp | Uint8Array | string, text: string, format: string): Value {
  return typeof result === "string" ? new CelError(`Invalid ${format} formatted string ${text}: ${result}`) : result;
}

function parseTimestamp(layout: string, text: string): Timestamp | string {
  const time = parseTime(layout, text);
  return typeof time === "string" ? time : new Timestamp(time.nanos, time.offset);
}

function parseDateTime(text: string): Timestamp | string {
  if (text === "") return new Timestamp(0n);
  const zoned = parseTimestamp(RFC3339, text);
  return typeof zoned === "string" ? parseTimestamp("2006-01-02T15:04:05", text) : zoned;
}

/** The schema check wants the standard alphabet, yet rules decode the URL one, so `+` and `/` fail here. */
function decodeBytes(text: string): Uint8Array | string {
  const digits = text.replace(/[\r\n]/g, "");
  if (digits.length % 4 === 0 && /^[\w-]*={0,2}$/.test(digits)) {
    return Uint8Array.from(atob(digits.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
  }
  const stray = text.search(/[^\w\r\n-]/);
  const offset = stray < 0 ? text.length - (digits.length % 4) : byteLength(text.slice(0, stray));
  return `illegal base64 data at input byte ${offset}`;
}
