import type { Structural } from "../../crd/structural.ts";
import { type FieldPointer, ROOT } from "../field-pointer.ts";

const TOKEN = /'(?:[^']|(?<=\\)')*'?|[.[\]]|[^.[\]]+/g;
const ESCAPED: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "'": "'",
  "\\": "\\",
};
const ENDS_EARLY = "unexpected end of JSON path";

export interface FieldPath {
  /** Relative to the node that the path starts at. */
  pointer: FieldPointer;
  target: Structural | undefined;
}

/** Follows a rule's `fieldPath` or a selectable field, such as `.a['b.c']`. Gives the server's complaint if it cannot. */
export function resolveFieldPath(text: string, node: Structural, allowsBrackets: boolean): FieldPath | string {
  const tokens: string[] = text.match(TOKEN) ?? [];
  let found: FieldPath = { pointer: ROOT, target: node };
  while (tokens.length > 0) {
    const opening = tokens.shift();
    if (opening !== "." && opening !== "[") return `expected [ or . but got: ${opening}`;
    if (opening === "[" && !allowsBrackets) return "array notation is not allowed";
    const token = tokens.shift();
    if (token === undefined) return ENDS_EARLY;
    const name = opening === "." ? token : unquote(token);
    if (name === undefined) return `expected single quoted string but got ${token}`;
    const next = descend(found, name);
    if (!next) return "does not refer to a valid field";
    if (opening === "[" && tokens.shift() !== "]") return "expected ]";
    found = next;
  }
  return found;
}

function unquote(token: string): string | undefined {
  if (!/^'(?:[^\\]|\\[abfnrtv'\\])*\\?'$/s.test(token)) return undefined;
  return token.slice(1, -1).replace(/\\(.)/g, (_, char: string) => ESCAPED[char] as string);
}

function descend({ pointer, target }: FieldPath, name: string): FieldPath | undefined {
  if (!target) return undefined;
  if (target.properties.size === 0) {
    return target.allowsOtherKeys === undefined ? undefined : { pointer: pointer.entry(name), target: target.values };
  }
  const property = target.properties.get(name);
  return property && { pointer: pointer.child(name), target: property };
}
