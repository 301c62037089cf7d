import { codePointCount, hasAstral, shortEscape, trimSpace } from "../../kube/formats/text.ts";
import { exactly, larger, product, type Size, saturate, scale, sum } from "../cost/size.ts";
import { compileRegex, type Regex } from "../regex.ts";
import { listOf, show } from "../runtime/collections.ts";
import { limitSize } from "../runtime/frame.ts";
import { type CelType, DYN, INT, listType, STRING } from "../types.ts";
import { CelError, type CelList, type Value } from "../values.ts";
import { func, method, type Overload, type Price } from "./declare.ts";
import { format } from "./format-values.ts";
import { matching, PER_CHAR, readCost, reading, sizeOf, TRAVERSAL } from "./prices.ts";

const STRINGS = listType(STRING);

/** Indexes count code points. */
function slice(text: string, start: number, end?: number): string {
  return hasAstral(text) ? [...text].slice(start, end).join("") : text.slice(start, end);
}

function outOfRange(index: bigint): CelError {
  return new CelError(`index out of range: ${index}`);
}

function substring(text: string, start: bigint, end?: bigint): Value {
  if (end !== undefined && start > end) return new CelError(`invalid substring range. start: ${start}, end: ${end}`);
  const length = codePointCount(text);
  const bad = [start, end ?? 0n].find((index) => index < 0n || index > length);
  return bad === undefined ? slice(text, Number(start), Number(end ?? length)) : outOfRange(bad);
}

function charAt(text: string, index: bigint): Value {
  return index < 0n || index > codePointCount(text) ? outOfRange(index) : slice(text, Number(index), Number(index) + 1);
}

function finder(direction: "indexOf" | "lastIndexOf"): (text: string, part: string, from?: bigint) => Value {
  return (text, part, from) => {
    if (from !== undefined) {
      if (part === "") return from;
      if (from < 0n) return outOfRange(from);
      if (from >= codePointCount(text)) return -1n;
    }
    const at = text[direction](part, from === undefined ? undefined : slice(text, 0, Number(from)).length);
    return BigInt(at < 0 ? at : codePointCount(text.slice(0, at)));
  };
}

function searches(name: "indexOf" | "lastIndexOf"): Overload[] {
  const find = finder(name);
  const clamping = (text: string, part: string, from: bigint): Value => {
    if (from < 0n) return outOfRange(from);
    const length = BigInt(codePointCount(text));
    return find(text, part, part === "" && from > length ? length : from);
  };
  return [
    method(name, [STRING, STRING], INT, find, { price: TRAVERSAL }),
    method(name, [STRING, STRING, INT], INT, find, {
      price: TRAVERSAL,
      later: ["celArgumentChecks", { run: clamping }],
    }),
  ];
}

/** At most `limit` parts, of which the last holds the rest; all of them if it is negative. */
function split(text: string, separator: string, limit = -1n): string[] {
  if (limit === 0n) return [];
  const parts = separator === "" ? [...text] : text.split(separator);
  if (limit > 0n && limit < parts.length) parts.push(parts.splice(Number(limit) - 1).join(separator));
  return parts;
}

function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const parts = old === "" ? ["", ...text, ""] : text.split(old);
  if (limit >= 0n && limit + 1n < parts.length) parts.push(parts.splice(Number(limit)).join(old));
  return joinText(parts, replacement);
}

function joinText(parts: string[], separator: string): string {
  limitSize(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}

function join(list: CelList, separator = ""): Value {
  const items = list.toArray();
  const bad = items.find((item) => typeof item !== "string");
  return bad === undefined ? joinText(items as string[], separator) : new CelError(`join: invalid input: ${show(bad)}`);
}

function quote(text: string): string {
  return `"${text.replace(/[^ !#-[\]-\uffff]/g, (char) => shortEscape(char) ?? char)}"`;
}

function withRegex(regex: Regex | string, use: (regex: Regex) => Value): Value {
  return typeof regex === "string" ? new CelError(`Illegal regex: ${regex}`) : use(regex);
}

function find(compile: typeof compileRegex, text: string, pattern: string): Value {
  return withRegex(compile(pattern), (regex) => regex.find(text));
}

function findAll(compile: typeof compileRegex, text: string, pattern: string, limit = -1n): Value {
  return withRegex(compile(pattern), (regex) => listOf(regex.findAll(text, Number(limit))));
}

const SEARCH = { price: matching(true), reader: compileRegex };

/** The bounds on the length of `text.replace(old, replacement)`. */
function replacedSize(text: Size, old: Size, replacement: Size): Size {
  const bound = (length: bigint, removed: bigint, added: bigint, unchanged: boolean): bigint => {
    if (removed === 0n) return saturate(saturate(length + 1n) * added + length);
    if (unchanged) return length;
    const count = BigInt(Math.ceil(Number(length) / Number(removed)));
    // Go's conversion of 2^64 to an unsigned integer gives 2^63.
    return saturate((count < 2n ** 64n ? count : 2n ** 63n) * added);
  };
  return {
    min: bound(text.min, old.max, replacement.min, old.max <= replacement.min),
    max: bound(text.max, old.min, replacement.max, replacement.max <= old.min),
  };
}

const TWO_PASSES = reading(2);
const REPLACE: Price = {
  ...TWO_PASSES,
  estimate: (call) => ({ ...TWO_PASSES.estimate(call), size: replacedSize(call.size(0), call.size(1), call.size(2)) }),
};
const SPLIT: Price = {
  ...TWO_PASSES,
  estimate: (call) => {
    const limit = call.args[2];
    const max = limit?.kind === "literal" ? BigInt.asUintN(64, limit.value as bigint) : call.size(0).max;
    return { ...TWO_PASSES.estimate(call), size: { min: 0n, max } };
  },
};
const JOIN: Price = {
  byName: true,
  estimate: (call) => {
    const count = call.size(0);
    const gaps = { min: larger(count.min - 1n, 0n), max: larger(count.max - 1n, 0n) };
    const separators = product(gaps, call.args.length > 1 ? call.size(1) : exactly(0));
    const size = sum(product(count, call.itemSize(0) ?? exactly(0)), separators);
    return { cost: scale(size.max, PER_CHAR), size };
  },
  ofResult: (text) => Math.ceil(sizeOf(text) * 2 * PER_CHAR),
};
const QUOTE: Price = {
  estimate: (call) => {
    const { min, max } = call.size(0);
    return { cost: scale(max, PER_CHAR), size: { min: min + 2n, max: BigInt.asUintN(64, max * 2n + 2n) } };
  },
  actual: readCost,
};
const SAME_SIZE = { price: reading(1, true) };

/** A method whose last parameter may be left out. */
function withOptionalLast(
  name: string,
  params: CelType[],
  result: CelType,
  run: (...args: never[]) => Value,
  price: Price,
): Overload[] {
  return [params.slice(0, -1), params].map((types) => method(name, types, result, run, { price }));
}

export const STRINGS_LIBRARY: Overload[] = [
  method("charAt", [STRING, INT], STRING, charAt),
  ...searches("indexOf"),
  ...searches("lastIndexOf"),
  method(
    "lowerAscii",
    [STRING],
    STRING,
    (text: string) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase()),
    SAME_SIZE,
  ),
  method(
    "upperAscii",
    [STRING],
    STRING,
    (text: string) => text.replace(/[a-z]+/g, (run) => run.toUpperCase()),
    SAME_SIZE,
  ),
  ...withOptionalLast("replace", [STRING, STRING, STRING, INT], STRING, replace, REPLACE),
  ...withOptionalLast(
    "split",
    [STRING, STRING, INT],
    STRINGS,
    (...args: Parameters<typeof split>) => listOf(split(...args)),
    SPLIT,
  ),
  ...withOptionalLast("substring", [STRING, INT, INT], STRING, substring, SAME_SIZE.price),
  method("trim", [STRING], STRING, trimSpace, SAME_SIZE),
  ...withOptionalLast("join", [STRINGS, STRING], STRING, join, JOIN),
  method("format", [STRING, listType(DYN)], STRING, format, { price: reading(1) }),
  func("strings.quote", [STRING], STRING, quote, { price: QUOTE }),
  method("find", [STRING, STRING], STRING, find, SEARCH),
  method("findAll", [STRING, STRING], STRINGS, findAll, SEARCH),
  method("findAll", [STRING, STRING, INT], STRINGS, findAll, SEARCH),
];
