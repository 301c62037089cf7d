const SURROGATE = /[\ud800-\udbff]/;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function utf8(text: string): Uint8Array {
  return encoder.encode(text);
}

/** Bytes that are not UTF-8 become U+FFFD. */
export function fromUtf8(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** What Go's `len` gives. */
export function byteLength(text: string): number {
  return /^[\0-\x7f]*$/.test(text) ? text.length : utf8(text).length;
}

export function hasAstral(text: string): boolean {
  if (text.length > 16) return SURROGATE.test(text);
  // For a short string a loop is faster than starting the regular expression.
  for (let at = 0; at < text.length; at++) if ((text.charCodeAt(at) & 0xfc00) === 0xd800) return true;
  return false;
}

export function codePointCount(text: string): number {
  if (!hasAstral(text)) return text.length;
  let count = 0;
  for (const _ of text) count++;
  return count;
}

/** Orders text by code point, as Go does. JavaScript's own order puts astral characters before U+E000. */
export function compareCodePoints(a: string, b: string): number {
  if (a === b) return 0;
  let at = 0;
  while (a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) < (b.codePointAt(at) ?? -1) ? -1 : 1;
}

export function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, "0");
}

const ESCAPES: Record<string, string> = {
  "\x07": "\\a",
  "\b": "\\b",
  "\f": "\\f",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\v": "\\v",
  '"': '\\"',
  "\\": "\\\\",
};

/** The escape that Go and CEL share for a character, if there is one. */
export function shortEscape(char: string): string | undefined {
  return ESCAPES[char];
}

/** Go's `%q`. */
export function goQuote(text: string): string {
  const escaped = text.replace(/[^ !#-[\]-~]/gu, (char) => {
    const code = char.codePointAt(0) as number;
    if (code < 0x80) return shortEscape(char) ?? `\\x${hex(code, 2)}`;
    if (!/[\p{C}\p{Z}]/u.test(char)) return char;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  });
  return `"${escaped}"`;
}

/** Go's `%v` and `%g` of a float64: the shortest digits that read back the same. JSON has `exponentFrom` 21. */
export function goFloat(value: number, exponentFrom = 6): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : `${value > 0 ? "+" : "-"}Inf`;
  if (value === 0) return Object.is(value, -0) ? "-0" : "0";
  const scientific = value.toExponential();
  const exponent = Number(scientific.split("e")[1]);
  return exponent < -4 || exponent >= exponentFrom ? scientific.replace(/e(.)(\d)$/, "e$10$2") : String(value);
}

/** Go's white space, which has U+0085 and lacks U+FEFF. It is spelt out, since `\p` makes V8 load Unicode's tables. */
const SPACE = /[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/;

export function trimSpace(text: string): string {
  let [start, end] = [0, text.length];
  while (SPACE.test(text.charAt(start))) start++;
  while (end > start && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}
