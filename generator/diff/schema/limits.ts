import { Language, patternLanguage } from "../../analysis/automata/index.ts";
import { valueClues } from "../../analysis/clues.ts";
import { isUniform } from "../../analysis/holding.ts";
import { stringifyJson } from "../../common/json.ts";
import type { Structural } from "../../crd/structural.ts";
import { compatible, describe, show, without } from "../effects.ts";
import type { NodePair } from "../site.ts";
import type { Check, PartChange } from "../types.ts";
import { excludesType, narrowing, removal } from "../witness/values.ts";

const ENDS = [
  { bound: "minimum", flag: "exclusiveMinimum", inward: 1 },
  { bound: "maximum", flag: "exclusiveMaximum", inward: -1 },
] as const;
type End = (typeof ENDS)[number];

function isWithin(old: Structural, next: Structural, { bound, flag, inward }: End): boolean {
  const [before, after] = [old[bound], next[bound]];
  if (after === undefined || !["", "integer", "number"].includes(old.type)) return true;
  // The server cuts a bound to an int64 when it judges an integer, and one that does not fit wraps around.
  if (before === undefined || Math.max(Math.abs(before), Math.abs(after)) >= 2 ** 63) return false;
  const gap = Math.trunc(before) - Math.trunc(after);
  const keepsIntegers = gap * inward + Number(old[flag]) - Number(next[flag]) >= 0;
  const keepsFractions = before === after ? old[flag] || !next[flag] : (before - after) * inward > 0;
  return keepsIntegers && (old.type === "integer" || old.intOrString || keepsFractions);
}

function compareEnd(site: NodePair, end: End): PartChange[] {
  const { old, next } = site;
  const { bound, flag } = end;
  if (old[bound] === next[bound] && (old[flag] === next[flag] || next[bound] === undefined)) return [];
  const exclusion =
    old[flag] === next[flag] || next[bound] === undefined ? "" : `is ${next[flag] ? "now" : "no longer"} exclusive`;
  const moved = describe(bound, old[bound], next[bound]);
  const message =
    old[bound] === next[bound]
      ? `${bound} ${next[bound]} ${exclusion}`
      : [moved, exclusion].filter(Boolean).join(" and ");
  if (next[bound] === undefined) return [removal(site, message, bound, flag)];
  if (isWithin(old, next, end)) return [compatible(message, bound)];
  return [narrowing(site, { message, keywords: [bound, flag], clues: valueClues(next[bound] as number) })];
}

export const range: Check<NodePair> = {
  name: "range",
  keys: ENDS.flatMap(({ bound, flag }) => [bound, flag]),
  run: (site) => ENDS.flatMap((end) => compareEnd(site, end)),
};

export const multipleOf: Check<NodePair> = {
  name: "multiple-of",
  keys: ["multipleOf"],
  run: (site) => {
    const [old, next] = [site.old.multipleOf, site.next.multipleOf];
    const message = describe("multipleOf", old, next);
    if (next === undefined) return [removal(site, message, "multipleOf")];
    const step = site.old.type === "integer" ? (old ?? 1) : Number.NaN;
    const divides = next > 0 && Number.isSafeInteger(next) && Number.isSafeInteger(step) && step % next === 0;
    return [divides ? compatible(message, "multipleOf") : narrowing(site, { message, keywords: ["multipleOf"] })];
  },
};

const TYPE_OF = {
  minLength: "string",
  maxLength: "string",
  minItems: "array",
  maxItems: "array",
  minProperties: "object",
  maxProperties: "object",
} as const;
type SizeKeyword = keyof typeof TYPE_OF;
const SIZE_KEYWORDS = Object.keys(TYPE_OF) as SizeKeyword[];

/** The bound in force, which also follows from an object's fields, and from the values that a set can have. */
function boundOf({ old, versions }: NodePair, keyword: SizeKeyword): number {
  const written = Number(old[keyword] ?? (keyword.startsWith("min") ? 0 : Number.POSITIVE_INFINITY));
  if (keyword === "minProperties") return Math.max(written, new Set(old.required).size);
  const { items } = old;
  const isListed = items?.type === "string" && items.enum.length > 0;
  const isCounted = keyword === "maxItems" && old.listType === "set" && isListed && isUniform(versions.old);
  return isCounted ? Math.min(written, items.enum.length) : written;
}

function compareSize(site: NodePair, keyword: SizeKeyword): PartChange[] {
  const { old, next } = site;
  if (old[keyword] === next[keyword]) return [];
  const message = describe(keyword, old[keyword], next[keyword]);
  if (excludesType(old, TYPE_OF[keyword])) {
    return [compatible(`${message}, which has no effect on a value of type ${old.type}`, keyword)];
  }
  const [before, after] = [boundOf(site, keyword), Number(next[keyword])];
  const isMin = keyword.startsWith("min");
  if (next[keyword] === undefined) return [removal(site, message, keyword)];
  if (isMin ? after <= before : after >= before) return [compatible(message, keyword)];
  const language = (): Language => (isMin ? Language.sized(after) : Language.sized(0, after));
  const clues = valueClues(after, ...(isMin ? [before] : []));
  return [narrowing(site, { message, keywords: [keyword], clues, ...(TYPE_OF[keyword] === "string" && { language }) })];
}

export const sizes: Check<NodePair> = {
  name: "size",
  keys: SIZE_KEYWORDS,
  run: (site) => SIZE_KEYWORDS.flatMap((keyword) => compareSize(site, keyword)),
};

export const pattern: Check<NodePair> = {
  name: "pattern",
  keys: ["pattern"],
  run: (site) => {
    const { old, next } = site;
    if (old.pattern === next.pattern) return [];
    const message = describe("pattern", old.pattern || undefined, next.pattern || undefined);
    if (!next.pattern) return [removal(site, message, "pattern")];
    if (excludesType(old, "string")) {
      return [compatible(`${message}, which has no effect on a value of type ${old.type}`, "pattern")];
    }
    return [narrowing(site, { message, keywords: ["pattern"], language: () => patternLanguage(next.pattern) })];
  },
};

function listed(values: readonly unknown[]): string {
  return values.map((value) => stringifyJson(value)).join(", ");
}

export const enumeration: Check<NodePair> = {
  name: "enum",
  keys: ["enum"],
  run: (site) => {
    const [old, next] = [site.old.enum, site.next.enum];
    if (next.length === 0) return old.length === 0 ? [] : [removal(site, `enum ${show(old)} was removed`, "enum")];
    if (old.length === 0) return [narrowing(site, { message: `enum ${show(next)} was added`, keywords: ["enum"] })];
    const [added, removed] = [without(next, old), without(old, next)];
    return [
      ...(removed.length > 0
        ? [narrowing(site, { message: `enum no longer has ${listed(removed)}`, keywords: ["enum"], values: removed })]
        : []),
      ...(added.length > 0 ? [compatible(`enum now also has ${listed(added)}`, "enum")] : []),
    ];
  },
};
