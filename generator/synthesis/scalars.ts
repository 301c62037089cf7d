import { type Clues, cluesOn, joinClues, sizesOf, textsOf } from "../analysis/clues.ts";
import type { Json } from "../common/json.ts";
import type { Structural } from "../crd/structural.ts";
import { isNumber } from "../kube/numbers.ts";
import { kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import { createPatternSampler } from "./patterns.ts";

const TIMES = ["2024-01-01T00:00:00Z", "2099-01-01T00:00:00Z"];
const DURATIONS = ["1s", "1m", "1h", "0s", "1000h"];
const URLS = ["https://example.com", "https://example.com/a", "http://example.com", "https://example.com:8443/a?b=c#d"];
const IPS = ["192.0.2.1", "2001:db8::1"];
const CIDRS = ["10.0.0.0/16", "2001:db8::/48", "192.0.2.0/24", "2001:db8::/64"];
const QUANTITIES = ["1", "1Gi", "1m", "0", "1Pi"];
const UUIDS = ["00000000-0000-4000-8000-000000000000"];
const ISBN10 = ["0000000000"];

/** By the name of an OpenAPI format, in lower case and without dashes, or of a CEL function that reads such text. */
const SAMPLES = /* @__PURE__ */ new Map<string, readonly string[]>([
  ["bsonobjectid", ["0".repeat(24)]],
  ["byte", ["YQ==", "Yg=="]],
  ["cidr", CIDRS],
  ["creditcard", ["4111111111111111"]],
  ["date", ["2024-01-01", "2099-01-01"]],
  ["datetime", TIMES],
  ["double", ["1", "0.5"]],
  ["duration", DURATIONS],
  ["email", ["a@example.com", "b@example.com"]],
  ["hexcolor", ["#000000"]],
  ["hostname", ["example.com", "a.example.com"]],
  ["int", ["1", "0", "-1"]],
  ["ip", IPS],
  ["ipv4", ["192.0.2.1", "192.0.2.2"]],
  ["ipv6", ["2001:db8::1", "2001:db8::2"]],
  ["isbn", ISBN10],
  ["isbn10", ISBN10],
  ["isbn13", ["9780000000002"]],
  ["iscidr", CIDRS],
  ["isip", IPS],
  ["isquantity", QUANTITIES],
  ["issemver", ["1.0.0"]],
  ["isurl", URLS],
  ["mac", ["00:00:5e:00:53:01", "00:00:5e:00:53:02"]],
  ["quantity", QUANTITIES],
  ["rgbcolor", ["rgb(0,0,0)"]],
  ["semver", ["1.0.0", "0.0.1", "99.0.0"]],
  ["ssn", ["000-00-0000"]],
  ["timestamp", TIMES],
  ["uri", URLS],
  ["url", URLS],
  ["uuid", UUIDS],
  ["uuid3", ["00000000-0000-3000-8000-000000000000"]],
  ["uuid4", UUIDS],
  ["uuid5", ["00000000-0000-5000-8000-000000000000"]],
]);

export function knownStrings(formatOrFunction: string): readonly string[] {
  return SAMPLES.get(formatOrFunction.replaceAll("-", "").toLowerCase()) ?? [];
}

/** Text that checks on names tend to refuse. */
const ODD_STRINGS: readonly string[] = ["", "A", "1", "-", "a b", "a.b", "a/b", "a_b", "a-", "!", "é", "a\nb"];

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
  const clues = joinClues([given, cluesOn(node)]);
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
  const [pattern = ANY_TEXT] = patternsFor(facets, cluesOn(node));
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
