import { unicodeEscape } from "../common/escape.ts";
import { isObject, type Json } from "../common/json.ts";
import { resolvePlain } from "./scalars.ts";

export interface BlockStyle {
  /** Columns from a key to the keys under it. */
  indent: number;
  /** Columns from a key to the dashes of its list: 0 for unindented lists. */
  listIndent: number;
  /** Whether text of several lines is written as a `|` block and not on one line. */
  literals: boolean;
}

const DEFAULT_STYLE: BlockStyle = { indent: 2, listIndent: 2, literals: true };

// What some YAML reader refuses, drops or takes for a line break.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/gu;
const BREAKS_PLAIN = /^[\s,[\]{}#&*!|>'"%@`]|^[-?:](?:\s|$)|^(?:---|\.\.\.)|:(?:\s|$)|\s#|\s$/;
// Text to kubectl, but a date, a base-60 number, a huge number or a special key to other readers.
const TYPED_ELSEWHERE =
  /^(?:\d{4}-\d\d?-\d\d?(?:[Tt ]|$)|[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$|[-+]?[\d._]+(?:[eE][-+]?\d+)?$(?<!\..*\..*)|0x[\da-fA-F_]+$|=$|<<$)/;

function hasUnprintable(text: string): boolean {
  return text.search(UNPRINTABLE) >= 0;
}

/** Double quotes, in a form that is both JSON and YAML. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(UNPRINTABLE, unicodeEscape);
}

function printString(text: string): string {
  if (hasUnprintable(text)) return quote(text);
  if (resolvePlain(text) !== text || TYPED_ELSEWHERE.test(text)) return quote(text);
  if (!BREAKS_PLAIN.test(text)) return text;
  return /["\\]/.test(text) ? `'${text.replaceAll("'", "''")}'` : quote(text);
}

/** A value on one line, to stand inside a flow collection. With `json`, it is JSON as well. */
export function printFlow(value: Json, json: boolean): string {
  if (typeof value === "string") return json || /[,[\]{}:?]/.test(value) ? quote(value) : printString(value);
  if (Array.isArray(value)) return `[${value.map((item) => printFlow(item, json)).join(", ")}]`;
  if (!isObject(value)) return String(value);
  const pairs = Object.entries(value).map(([key, field]) => `${printFlow(key, json)}: ${printFlow(field, json)}`);
  return `{${pairs.join(", ")}}`;
}

export function isBlock(value: Json): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** A scalar or an empty collection, as it stands in block context. */
export function printInline(value: Json): string {
  return typeof value === "string" ? printString(value) : printFlow(value, false);
}

function indented(lines: readonly string[], columns: number): string[] {
  const margin = " ".repeat(columns);
  return lines.map((line) => line && margin + line);
}

function literalLines(value: Json): string[] | undefined {
  if (typeof value !== "string" || !/^\S.*\n/.test(value) || /[ \n]\n$|[ \n] +$/.test(value)) return undefined;
  if (hasUnprintable(value.replaceAll("\n", ""))) return undefined;
  return [value.endsWith("\n") ? "|" : "|-", ...value.replace(/\n$/, "").split("\n")];
}

function pairLines(key: string, value: Json, style: BlockStyle): string[] {
  const lead = `${printString(key)}:`;
  if (isBlock(value)) {
    return [lead, ...indented(printLines(value, style), Array.isArray(value) ? style.listIndent : style.indent)];
  }
  const [first, ...rest] = (style.literals && literalLines(value)) || [printInline(value)];
  return [`${lead} ${first}`, ...indented(rest, style.indent)];
}

/** A value in block style, as lines that start at column 0. */
export function printLines(value: Json, style: BlockStyle): string[] {
  if (Array.isArray(value) && isBlock(value)) {
    return value.flatMap((item) => {
      const [first, ...rest] = printLines(item, style);
      return [`- ${first}`, ...indented(rest, 2)];
    });
  }
  if (isObject(value) && isBlock(value)) {
    return Object.entries(value).flatMap(([key, field]) => pairLines(key, field, style));
  }
  return [printInline(value)];
}

/** A whole document, which kubectl reads back as the same value. Fields must not be `undefined`. */
export function printYaml(value: Json): string {
  return `${printLines(value, DEFAULT_STYLE).join("\n")}\n`;
}
