import { type Clues, joinClues, ruleClues, sizesOf, textsOf } from "../analysis/clues.ts";
import type { Json } from "../common/json.ts";
import { rulesOn } from "../crd/rules.ts";
import type { Structural } from "../crd/structural.ts";
import { isNumber } from "../kube/numbers.ts";
import { kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import { knownStrings, ODD_STRINGS } from "./known-strings.ts";
import { createPatternSampler } from "./patterns.ts";

const VARIANTS = 24;
const MAX_TEXT_LENGTH = 2 ** 21;
const MAX_BLENDED_TEXTS = 16;
const MAX_JOINED = 6;
const MAX_PARTS = 1000;
const ANY_TEXT = "[a-z0-9]*";

/** A node and the alternatives that it combines, any of which may hold the keyword that matters. */
function facetsOf(node: Structural): Structural[] {
  return [node, ...[...node.allOf, ...node.anyOf, ...node.oneOf].flatMap(facetsOf)];
}

/** A literal in the places where rules look for one: at either end, or in place of the first or last word. */
function blends(base: string, text: string): string[] {
  const replaced = [/^[a-z0-9]+/i, /[a-z0-9]+$/i].map((word) => base.replace(word, () => text));
  return [text + base, base + text, base + text + base, ...replaced, `${text}/${base}`];
}

function patternsFor(facets: readonly Structural[], clues: Clues): string[] {
  const own = facets.flatMap((facet) => facet.pattern || []);
  return [...own, ...clues.patterns, ...(own.length > 0 ? [] : [ANY_TEXT])];
}

/** Text made of several clues, for rules that take a text apart and check the parts one by one. */
function* composites(bases: readonly string[], clues: Clues): Generator<string> {
  const texts = textsOf(clues).slice(0, MAX_BLENDED_TEXTS);
  const [parts, joints] = [bases.slice(0, MAX_JOINED), texts.filter((text) => text.length === 1)];
  for (const joint of ["", ...joints]) for (const first of parts) yield* parts.map((second) => first + joint + second);
  for (const joint of joints) yield* sizesOf(clues, MAX_PARTS).map((size) => new Array(size).fill("a").join(joint));
  for (const joint of joints) for (const first of texts) yield* texts.map((second) => first + joint + second);
}

function* strings(
  facets: readonly Structural[],
  clues: Clues,
  current: readonly string[],
  options: VersionOptions,
): Generator<string> {
  const patternSample = kubernetesOf(options).shared(createPatternSampler);
  const length = Math.max(1, ...facets.map((facet) => Number(facet.minLength ?? 0)));
  const patterns = patternsFor(facets, clues);
  const known = [...facets.map((facet) => facet.format), ...clues.functions].flatMap(knownStrings);
  yield* known;
  const bases = [
    ...new Set([...patterns.map((pattern) => patternSample(pattern, length)), ...known.slice(0, 1), ...current]),
  ];
  yield* bases;
  const texts = textsOf(clues);
  yield* texts;
  for (const size of sizesOf(clues, MAX_TEXT_LENGTH)) {
    yield* patterns.map((pattern) => patternSample(pattern, size));
    yield* [...known.slice(0, 1), ...current].map((base) => base.padEnd(size, "a"));
  }
  for (const text of texts.slice(0, MAX_BLENDED_TEXTS)) for (const base of bases) yield* blends(base, text);
  for (const number of clues.values.filter(isNumber).flatMap(neighbours).map(String)) {
    for (const base of bases)
      yield* [number, base.replace(/\d+/g, number), base.replace(/\d+/, number), base.replace(/\d+$/, number)];
  }
  yield* ODD_STRINGS;
  for (const base of bases) yield* ODD_STRINGS.flatMap((odd) => [base + odd, odd + base]);
  if (length > 1) {
    // These keep the length, which the schema may fix.
    for (const base of bases) yield* ODD_STRINGS.map((odd) => base.slice(0, base.length - odd.length) + odd);
    for (const text of texts.slice(0, MAX_BLENDED_TEXTS)) yield* ["a", "z"].map((fill) => text.padEnd(length, fill));
  }
  yield* composites(bases, clues);
  for (let variant = 1; variant <= VARIANTS; variant++) {
    // The second number is far enough from the first to reach the later choices of a pattern.
    for (const seed of [variant, variant * 7919]) {
      yield* patterns.map((pattern) => patternSample(pattern, length + (seed > variant ? variant % 8 : 0), seed));
    }
  }
}

function* distinct<T>(values: Iterable<T>): Generator<T> {
  const seen = new Set<T>();
  for (const value of values) if (!seen.has(value) && seen.add(value)) yield value;
}

function neighbours(value: number | bigint): (number | bigint)[] {
  if (typeof value === "bigint") return [value, value + 1n, value - 1n];
  return [value, Math.floor(value) + 1, Math.ceil(value) - 1];
}

function numbers(facets: readonly Structural[], clues: Clues, wholeOnly: boolean): (number | bigint)[] {
  const bounds = facets.flatMap(({ minimum, maximum }) => [minimum ?? [], maximum ?? []].flat());
  const marks = [...bounds, ...clues.values.filter(isNumber)];
  const near = [1, ...marks.flatMap(neighbours), 0, 2, 3, -1, 100, 1_000_000];
  const factors = facets.flatMap((facet) => facet.multipleOf || []);
  const multiples = factors.flatMap((factor) => near.map((value) => Math.ceil(Number(value) / factor) * factor));
  const between = marks.flatMap((low) => marks.slice(0, 8).map((high) => (Number(low) + Number(high)) / 2));
  const all = [...near, ...multiples, ...between, ...near.map((value) => Number(value) + 0.5)];
  return all.filter(
    (value) => typeof value === "bigint" || (wholeOnly ? Number.isSafeInteger : Number.isFinite)(value),
  );
}

/** Values to try for a node that is no list or object, the plainest first. Not all of them are valid. */
export function* scalarCandidates(
  node: Structural,
  given: Clues,
  options: VersionOptions,
  current?: Json,
): Generator<Json> {
  if (node.default !== undefined) yield node.default;
  const facets = facetsOf(node);
  yield* facets.flatMap((facet) => facet.enum);
  if (node.enum.length > 0) return;
  if (node.type === "boolean") return yield* [true, false];
  const clues = joinClues([given, ruleClues(rulesOn(node))]);
  const isText = node.type === "string";
  if (!isText) yield* distinct(numbers(facets, clues, node.type !== "number"));
  if (isText || node.type === "")
    yield* distinct(strings(facets, clues, typeof current === "string" ? [current] : [], options));
  if (node.schema.example !== undefined) yield node.schema.example;
}

/** An endless supply of values, mostly distinct, for the items of a long list. */
export function* scalarSeries(node: Structural, options: VersionOptions): Generator<Json> {
  const patternSample = kubernetesOf(options).shared(createPatternSampler);
  const facets = facetsOf(node);
  const [pattern = ANY_TEXT] = patternsFor(facets, ruleClues(rulesOn(node)));
  for (let index = 1; ; index++) {
    if (node.type !== "string") yield Math.ceil(node.minimum ?? 0) + index * (node.multipleOf ?? 1);
    else yield patternSample(pattern, Math.max(Number(node.minLength ?? 0), index < 26 ? 1 : 4), index);
  }
}

/** Endless variations of a text with a structure of its own, such as an address or a URL. */
export function* renumbered(sample: Json): Generator<string> {
  for (let index = 1; typeof sample === "string"; index++) {
    yield* [sample.replace(/(?<=\d\D)\d+/, String(index)), sample + index];
  }
}
