import type { Json } from "../common/json.ts";
import { LIMITS } from "./limits.ts";

/** A JSON object in a text, and where it ends. */
interface JsonValue {
  value: Json;
  end: number;
}

function tryParse(text: string, start: number, end: number): JsonValue | undefined {
  try {
    return { value: JSON.parse(withWholeSurrogates(text.slice(start, end))), end };
  } catch {
    return undefined;
  }
}

/** Just after the brace that closes the first one from `start` on, or the end of the text. */
function closingBraceEnd(text: string, start: number): number {
  let [depth, isInString] = [0, false];
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === "\\") at++;
    else if (char === '"') isInString = !isInString;
    else if (!isInString && char === "{") depth++;
    else if (!isInString && char === "}" && --depth === 0) return at + 1;
  }
  return text.length;
}

/** The object that starts at an offset, after any white space, if it is JSON. */
export function jsonObjectAt(text: string, start: number): JsonValue | undefined {
  const opening = /[ \t\r\n]*\{/y;
  opening.lastIndex = start;
  if (!opening.test(text)) return undefined;
  // Outside its strings, only the last brace of an object is followed by another object or by nothing.
  const likelyEnd = /\}(?=[ \t\r\n]*(?:\{|$))/g;
  likelyEnd.lastIndex = start;
  const guessed = likelyEnd.test(text) ? tryParse(text, start, likelyEnd.lastIndex) : undefined;
  return guessed ?? tryParse(text, start, closingBraceEnd(text, start));
}

/** NaN if the value nests too deep, or has a number that `JSON.parse` may have got otherwise than kubectl. */
function countKeys(value: Json, depth: number): number {
  if (typeof value === "number") return Math.abs(value) < 2 ** 53 && !Object.is(value, -0) ? 0 : Number.NaN;
  if (typeof value !== "object" || value === null) return 0;
  if (depth >= LIMITS.depth) return Number.NaN;
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += countKeys(item, depth + 1);
  else for (const key in value) count += 1 + countKeys(value[key] as Json, depth + 1);
  return count;
}

/** Whether what `JSON.parse` gave can stand. It rounds integers, and of two equal keys keeps the last in silence. */
export function isExact(text: string, value: Json): boolean {
  // This may take some text for the end of a key, but misses none.
  const keyEnd = /"[ \t\r\n]*:(?<![^\\]\\":)/g;
  let written = 0;
  while (keyEnd.test(text)) written++;
  return written === countKeys(value, 0);
}

/** To Go, an escape that is half of a surrogate pair is U+FFFD. */
export function withWholeSurrogates(text: string): string {
  if (!/\\u[dD][89a-fA-F]/.test(text)) return text;
  const escapes = /\\(?:ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(ud[89a-f][\da-f]{2})|.)/gi;
  return text.replace(escapes, (whole, half) => (half ? `\\${half[0]}fffd` : whole));
}
