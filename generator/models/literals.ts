import { unicodeEscape } from "../common/escape.ts";
import { isObject, type Json } from "../common/json.ts";

export const LINE_WIDTH = 120;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
/** Characters that end a line, or hide in one. */
const UNPRINTABLE = /[^\t -~\u00a0-\u2027\u202f-\u2065\u206a-\uffff]/g;

export function escapeUnprintable(text: string): string {
  return text.replace(UNPRINTABLE, unicodeEscape);
}

/** A string literal, in single quotes where that saves escapes, as it does in most CEL. */
export function quote(text: string): string {
  const json = escapeUnprintable(JSON.stringify(text));
  if (!text.includes('"') || text.includes("'")) return json;
  return `'${json.slice(1, -1).replace(/\\(.)/g, (escaped, character) => (character === '"' ? character : escaped))}'`;
}

export function propertyName(name: string): string {
  return IDENTIFIER.test(name) ? name : quote(name);
}

/** In an object literal, `__proto__` is a field only when it is computed. */
function literalKey(name: string): string {
  return name === "__proto__" ? '["__proto__"]' : propertyName(name);
}

/** These keys take a line for each entry, so that a new field or rule is added lines in a diff. */
const ALWAYS_SPREAD = new Set(["properties", "x-kubernetes-validations"]);

/** The value on one line, or nothing if that takes more than `room`. */
function inline(value: Json, room: number): string | undefined {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return String(value);
  const isList = Array.isArray(value);
  let text = "";
  for (const [key, entry] of Object.entries(value)) {
    text += (text && ", ") + (isList ? "" : `${literalKey(key)}: `);
    const part = ALWAYS_SPREAD.has(key) || text.length > room ? undefined : inline(entry, room - text.length - 4);
    if (part === undefined) return undefined;
    text += part;
  }
  if (text === "") return isList ? "[]" : "{}";
  const whole = isList ? `[${text}]` : `{ ${text} }`;
  return whole.length <= room ? whole : undefined;
}

/** A value as a TypeScript expression over several lines, of which all but the first start at `margin`. */
export function printLiteral(value: Json, margin = ""): string {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) return inline(value, LINE_WIDTH) as string;
  const inner = `${margin}  `;
  let text = "";
  for (const [key, entry] of entries) {
    const start = isObject(value) ? `${inner}${literalKey(key)}: ` : inner;
    const short = ALWAYS_SPREAD.has(key) ? undefined : inline(entry, LINE_WIDTH - start.length - 1);
    text += `${start}${short ?? printLiteral(entry, inner)},\n`;
  }
  return isObject(value) ? `{\n${text}${margin}}` : `[\n${text}${margin}]`;
}

/** `start`, a union and a semicolon: on one line if that fits, or else with a line for each member. */
export function printUnion(start: string, members: readonly string[]): string {
  const line = `${start} ${members.join(" | ") || "never"};`;
  if (line.length <= LINE_WIDTH || members.length < 2) return line;
  const margin = " ".repeat(start.length - start.trimStart().length + 2);
  return `${start}${members.map((member) => `\n${margin}| ${member}`).join("")};`;
}
