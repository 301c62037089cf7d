import { type Clues, NO_CLUES, sizesOf, textsOf } from "../analysis/clues.ts";
import { isObject, type Json, type JsonObject, type JsonPath, stringifyJson } from "../common/json.ts";
import { childNode, childValue, withField } from "../crd/documents.ts";
import type { Structural } from "../crd/structural.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { type Plan, present } from "./field-goals.ts";
import { renumbered, scalarCandidates, scalarSeries } from "./scalars.ts";

/** What sampling needs of the search, which in turn starts from samples. */
interface Checker {
  readonly options: VersionOptions;
  isValid(node: Structural, value: Json): boolean;
  repair(node: Structural, value: Json, goal?: { held: Plan }): Json | undefined;
}

const MAX_ENTRIES = 20_000;
const MAX_COLLECTION_BYTES = 2 ** 19;
const MAX_MISSES = 150;
const EMBEDDED: JsonObject = { apiVersion: "example.com/v1", kind: "Example", metadata: { name: "example" } };

export function isScalarNode(node: Structural): boolean {
  return node.type !== "object" && node.type !== "array";
}

/** The fields that can tell the items of a list apart, the best first. */
function identifyingFields(item: Structural, keys: readonly string[]): string[] {
  const isOpen = (name: string): boolean =>
    childNode(item, name).enum.length === 0 && childNode(item, name).type !== "boolean";
  const scalars = (names: Iterable<string>): string[] =>
    [...names].filter((name) => isScalarNode(childNode(item, name)));
  const needed = scalars(new Set([...keys, ...item.required.filter((name) => name === "name"), ...item.required]));
  const choices = [
    keys.some(isOpen) || keys.length === 0 ? needed.filter(isOpen) : keys,
    needed,
    scalars(item.properties.keys()).slice(0, 1),
  ];
  return [...(choices.find((names) => names.length > 0) ?? [])];
}

/** Small values for schema nodes, valid wherever that could be reached. They share parts, so must not be changed. */
export class Samples {
  readonly #checker: Checker;
  readonly #samples = new Map<Structural, Json>();
  readonly #series = new Map<Structural, { found: Json[]; rest: Iterator<Json> }>();

  constructor(checker: Checker) {
    this.#checker = checker;
  }

  of(node: Structural): Json {
    if (!this.#samples.has(node)) this.#samples.set(node, this.#make(node));
    return this.#samples.get(node) as Json;
  }

  /** A list of that length which starts with `first`; the items that are added differ as far as they can. */
  list(node: Structural, length: number, first: readonly Json[] = []): Json[] {
    const items = first.slice(0, length);
    const taken = new Set(items.map((item) => stringifyJson(item)));
    const reachable = length > items.length ? Math.min(length, this.#room(childNode(node, 0))) : 0;
    for (let index = items.length; items.length < reachable; index++) {
      const item = this.#item(node, index);
      if (!taken.has(stringifyJson(item)) || index > length + first.length) items.push(item);
    }
    return items;
  }

  /** An object with that many fields, as far as it has them, of which `first` are the first. */
  object(node: Structural, size: number, first: JsonObject): JsonObject {
    const entries = Object.entries(first).slice(0, size);
    const isOpen = node.allowsOtherKeys || node.preservesUnknown;
    const keys = Array.from(
      { length: isOpen && size > entries.length ? Math.min(size, this.#room(childNode(node, ""))) : 0 },
      (_, index) => `key${index || ""}`,
    );
    const added = [...node.properties.keys(), ...keys]
      .filter((key) => !Object.hasOwn(first, key))
      .slice(0, size - entries.length);
    return Object.fromEntries([...entries, ...added.map((key) => [key, this.of(childNode(node, key))])]);
  }

  /** A map with one key. */
  entry(map: Structural, key: string): JsonObject {
    return withField({}, key, this.of(childNode(map, key)));
  }

  /** An object's sample, then with each field set in turn, then changed as the clues suggest, and at last with all fields. */
  *variants(node: Structural, clues: Clues): Generator<JsonObject> {
    const sample = this.of(node);
    if (!isObject(sample)) return;
    yield sample;
    for (const [name, child] of node.properties) {
      for (const value of child.enum.length > 0 ? child.enum : [this.of(child)]) yield withField(sample, name, value);
    }
    for (const value of this.candidates(node, clues, sample)) if (isObject(value)) yield value;
    yield this.object(node, Number(node.maxProperties ?? node.properties.size), sample);
  }

  /** Lists whose first two items are equal, or differ in as little as can be. */
  *repeats(list: Structural): Generator<Json> {
    const [first = null, ...rest] = this.list(list, Math.max(Number(list.minItems ?? 0) - 1, 1));
    yield [first, first, ...rest];
    if (!isObject(first)) return;
    for (const other of this.candidates(childNode(list, 0), NO_CLUES, first)) yield [first, other, ...rest];
  }

  /** A copy of a document with a value at a place, or none there. What is missing on the way is filled in. */
  put(node: Structural, document: Json | undefined, path: JsonPath, value: Json | undefined): Json | undefined {
    const [step, ...rest] = path;
    if (step === undefined) return value;
    const base = document ?? node.default ?? this.of(node);
    const child = this.put(childNode(node, step), childValue(base, step) ?? this.#newItem(node, step), rest, value);
    if (typeof step === "string") return withField(isObject(base) ? base : {}, step, child);
    const items = Array.isArray(base) ? base : [];
    if (child === undefined) return items.toSpliced(step, 1);
    return step < items.length ? items.with(step, child) : [...this.list(node, step, items), child];
  }

  /** Values to try in place of `current`, the likeliest first. Not all of them are valid. */
  *candidates(node: Structural, clues: Clues, current: Json | undefined): Generator<Json> {
    if (current === undefined) yield this.of(node);
    if (isScalarNode(node))
      return yield* scalarCandidates(node, clues, this.#checker.options, current ?? this.of(node));
    yield* node.enum;
    yield* clues.values.filter((value) => (node.type === "array" ? Array.isArray(value) : isObject(value)));
    const base = current ?? this.of(node);
    if (Array.isArray(base)) yield* this.#lists(node, clues, base);
    else if (isObject(base)) yield* this.#objects(node, clues, base);
  }

  *#lists(node: Structural, clues: Clues, base: Json[]): Generator<Json> {
    const item = childNode(node, 0);
    for (const size of [base.length + 1, ...sizesOf(clues, MAX_ENTRIES), 0, 2]) {
      if (size > base.length + 2 && node.rules.length > 0 && !isScalarNode(item))
        yield this.#multiplied(node, size, base);
      yield this.list(node, size, base);
    }
    const named = clues.values.filter((value) => isScalarNode(item) && this.#checker.isValid(item, value));
    for (const value of named) yield* [[...base, value], [value], base.filter((other) => other !== value)];
    const first = base[0] ?? this.of(item);
    yield* [[first, first], base.toReversed(), base.slice(1), [this.#item(node, 1), ...base.slice(1)]];
  }

  *#objects(node: Structural, clues: Clues, base: JsonObject): Generator<Json> {
    const keys = Object.keys(base);
    for (const key of node.values ? textsOf(clues) : []) yield withField(base, key, this.of(childNode(node, key)));
    for (const size of [keys.length + 1, ...sizesOf(clues, MAX_ENTRIES)]) yield this.object(node, size, base);
    for (const key of new Set([...keys, ...node.properties.keys()])) {
      const child = childNode(node, key);
      if (isScalarNode(child))
        yield withField(base, key, this.#distinct(child, keys.includes(key) || child.default !== undefined ? 1 : 0));
      else yield withField(base, key, this.#changed(child, childValue(base, key)));
      if (keys.includes(key) && !node.required.includes(key)) yield withField(base, key, undefined);
    }
  }

  /** How many entries a collection may be given, so that nested lower bounds cannot multiply without end. */
  #room(entry: Structural): number {
    return Math.min(MAX_ENTRIES, Math.ceil(MAX_COLLECTION_BYTES / stringifyJson(this.of(entry)).length));
  }

  #changed(node: Structural, current: Json | undefined): Json {
    const [first = this.of(node)] = this.candidates(node, NO_CLUES, current);
    return first;
  }

  #newItem(node: Structural, step: string | number): Json | undefined {
    return typeof step === "number" ? this.#item(node, step) : undefined;
  }

  /** A long list made of copies of an item that the list's own rules have passed, which a repair could not reach. */
  #multiplied(node: Structural, size: number, base: readonly Json[]): Json[] {
    const seed = this.#checker.repair(node, this.list(node, Math.max(base.length, 1), base), { held: [present([0])] });
    if (!Array.isArray(seed)) return [];
    const length = Math.min(size, this.#room(childNode(node, 0)));
    return Array.from({ length }, (_, index) => seed[index] ?? this.#item(node, index, seed.at(-1)));
  }

  #item(list: Structural, index: number, template?: Json): Json {
    const item = childNode(list, 0);
    if (isScalarNode(item)) return this.#distinct(item, index);
    const sample = template ?? this.of(item);
    if (index === 0) return sample;
    if (!isObject(sample)) return this.list(item, index);
    // In a template, an enum or an added field could undo what made it valid.
    const isFree = (name: string): boolean =>
      list.listMapKeys.includes(name) || (Object.hasOwn(sample, name) && childNode(item, name).enum.length === 0);
    const fields = identifyingFields(item, list.listMapKeys).filter((name) => template === undefined || isFree(name));
    const vary = (names: readonly string[]): JsonObject =>
      names.reduce((object, name) => withField(object, name, this.#distinct(childNode(item, name), index)), sample);
    const varied = vary(fields);
    return fields.length < 2 || this.#checker.isValid(item, varied) ? varied : vary(fields.slice(0, 1));
  }

  /** The valid values of a scalar node in a fixed order, over again once they run out. */
  #distinct(node: Structural, index: number): Json {
    if (index === 0) return this.of(node);
    const series = this.#series.get(node) ?? { found: [this.of(node)], rest: this.#others(node) };
    this.#series.set(node, series);
    while (series.found.length <= index) {
      const next = series.rest.next();
      if (next.done) break;
      series.found.push(next.value);
    }
    return series.found[index % series.found.length] as Json;
  }

  *#others(node: Structural): Generator<Json> {
    const seen = new Set([this.of(node)]);
    const isClosed = node.enum.length > 0 || node.type === "boolean";
    const series = isClosed ? [] : [scalarSeries(node, this.#checker.options), renumbered(this.of(node))];
    for (const source of [...series, scalarCandidates(node, NO_CLUES, this.#checker.options)]) {
      let misses = 0;
      for (const value of source) {
        const isNew = !seen.has(value) && this.#checker.isValid(node, value);
        seen.add(value);
        misses = isNew ? 0 : misses + 1;
        if (isNew) yield value;
        else if (misses === MAX_MISSES) break;
      }
    }
  }

  #make(node: Structural): Json {
    if (node.enum.length === 0 && !isScalarNode(node)) {
      const outline = this.#outline(node);
      return this.#checker.repair(node, outline) ?? outline;
    }
    let first: Json | undefined;
    for (const value of scalarCandidates(node, NO_CLUES, this.#checker.options)) {
      if (this.#checker.isValid(node, value)) return value;
      first ??= value;
    }
    return first ?? "";
  }

  #outline(node: Structural): Json {
    if (node.type === "array") return this.list(node, Number(node.minItems ?? 0));
    const needed = node.required.filter((name) => childNode(node, name).default === undefined);
    const fields = Object.fromEntries(needed.map((name) => [name, this.of(childNode(node, name))]));
    const object = node.embedded ? { ...EMBEDDED, ...fields } : fields;
    return this.object(node, Math.max(Number(node.minProperties ?? 0), Object.keys(object).length), object);
  }
}
