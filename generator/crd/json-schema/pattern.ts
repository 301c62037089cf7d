import { MAX_CHARACTER, negated, type Ranges } from "../../kube/re2/ranges.ts";
import { parseRe2, type Re2Node } from "../../kube/re2/syntax.ts";

/** Syntax that means the same to RE2 and to JavaScript, if both take it. */
const SHARED_SYNTAX = /^(?:\\[dDwWbBtnrf\W]|\[\^?(?:\\[dwtnrf\W]|[^\\[\]])+\]|\(\?:|(?!\(\?)[^\\.[\]])*$/;

class Unprintable extends Error {}

function character(code: number, special: RegExp): string {
  if (code >= 0xd800 && code <= 0xdfff) throw new Unprintable();
  if (code < 0x20 || code === 0x7f) return `\\x${code.toString(16).padStart(2, "0")}`;
  return String.fromCodePoint(code).replace(special, "\\$&");
}

function printSet(ranges: Ranges): string {
  const [first] = ranges;
  if (!first) return "[^\\s\\S]";
  if (ranges.length === 1 && first.min === first.max) return character(first.min, /[\\^$.*+?()[\]{}|]/);
  const isNegated = ranges.at(-1)?.max === MAX_CHARACTER;
  const members = (isNegated ? negated(ranges) : ranges).map(({ min, max }) =>
    (min === max ? [min] : [min, max]).map((code) => character(code, /[\\^[\]-]/)).join("-"),
  );
  return members.length === 0 ? "[\\s\\S]" : `[${isNegated ? "^" : ""}${members.join("")}]`;
}

function print(node: Re2Node): string {
  switch (node.kind) {
    case "character":
      if (!node.ranges) throw new Unprintable();
      return printSet(node.ranges);
    case "assertion":
      if (node.at === "other") throw new Unprintable();
      return node.at === "start" ? "^" : "$";
    case "sequence":
      return node.parts.map(print).join("");
    case "choice":
      return `(?:${node.parts.map(print).join("|")})`;
    case "repeat": {
      const { part, min, max } = node;
      const count = `{${min},${Number.isFinite(max) ? max : ""}}`;
      const isAtom = part.kind === "character" || part.kind === "choice";
      return (
        (isAtom ? print(part) : `(?:${print(part)})`) + ({ "{0,}": "*", "{1,}": "+", "{0,1}": "?" }[count] ?? count)
      );
    }
  }
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** An RE2 pattern in a form that JavaScript and Go read alike, or nothing if there is none. */
export function portablePattern(pattern: string): string | undefined {
  if (SHARED_SYNTAX.test(pattern) && compiles(pattern)) return pattern;
  const tree = parseRe2(pattern);
  try {
    return tree && (tree.kind === "choice" ? tree.parts : [tree]).map(print).join("|");
  } catch (error) {
    if (error instanceof Unprintable) return undefined;
    throw error;
  }
}
