import { getOwn, isObject, type Json, type JsonObject, setOwn, stringifyJson } from "../common/json.ts";
import { childNode } from "../crd/documents.ts";
import { type Structural, structuralOf } from "../crd/structural.ts";
import { isScalarNode } from "./samples.ts";
import type { Solver } from "./solver.ts";

/** Well within what etcd stores. */
export const MAX_OBJECT_BYTES = 2 ** 20;

/** A map's keys cannot be bounded, so they are taken to be as long as a label's name may be. */
const KEY_LENGTH = 63;
const MAX_DISTINCT = 4096;

export interface Shape {
  /** How many items, entries or characters these nodes get. */
  sizes: ReadonlyMap<Structural, number>;
  /** The fields to set even if they are optional. */
  fields: ReadonlySet<Structural>;
  /** Otherwise strings and keys stay short. */
  hasLongText: boolean;
}

/** Builds a value of a given shape whose entries differ as far as they can. It may not be valid. */
export class LargeValue {
  readonly #solver: Solver;
  readonly #shape: Shape;
  readonly #scalars = new Map<Structural, Json[]>();
  readonly #texts = new Set<string>();
  /** For long strings, which are made ahead of their use. */
  #spare = 4 * MAX_OBJECT_BYTES;
  bytes = 0;

  constructor(solver: Solver, shape: Shape) {
    this.#solver = solver;
    this.#shape = shape;
  }

  /** Values with another `index` differ. */
  of(node: Structural, index = 0): Json {
    if (isScalarNode(node)) return this.#counted(this.#scalar(node, index));
    if (node.items) return this.#entries(node, node.minItems, (at) => this.of(childNode(node, 0), index + at));
    if (node.values) {
      const entry = (at: number): [string, Json] => [this.#key(at), this.of(childNode(node, ""), index + at)];
      return Object.fromEntries(this.#entries(node, node.minProperties, entry));
    }
    const sample = this.#solver.samples.of(node);
    const object: JsonObject = isObject(sample) ? { ...sample } : {};
    for (const [name, child] of node.properties) {
      const isNeeded = getOwn(object, name) !== undefined || this.#shape.fields.has(child);
      if (isNeeded) setOwn(object, this.#counted(name), this.of(child, index));
    }
    return object;
  }

  #counted<T extends Json>(value: T): T {
    this.bytes += stringifyJson(value).length + 1;
    return value;
  }

  #entries<T>(node: Structural, least: Structural["minItems"], make: (index: number) => T): T[] {
    const size = this.#shape.sizes.get(node) ?? Math.max(1, Number(least ?? 0));
    const entries: T[] = [];
    while (entries.length < size && this.bytes++ < MAX_OBJECT_BYTES) entries.push(make(entries.length));
    return entries;
  }

  #key(index: number): string {
    return this.#counted(`key${index}`.padStart(this.#shape.hasLongText ? KEY_LENGTH : 0, "a"));
  }

  #scalar(node: Structural, index: number): Json {
    const wanted = index % MAX_DISTINCT;
    let known = this.#scalars.get(node) ?? [];
    if (wanted >= known.length) {
      // The same node each time, so that the samples go on from where they were.
      const list = this.#solver.samples.list({ ...structuralOf({ type: "array" }), items: node }, 2 * wanted + 1);
      known = [...known, ...list.slice(known.length).map((value) => this.#lengthened(node, value))];
      this.#scalars.set(node, known);
    }
    return known[wanted % known.length] ?? null;
  }

  #lengthened(node: Structural, value: Json): Json {
    const length = Math.min(this.#shape.hasLongText ? (this.#shape.sizes.get(node) ?? 0) : 0, MAX_OBJECT_BYTES);
    if (typeof value !== "string" || value.length >= length || this.#spare < length) return value;
    this.#spare -= length;
    const longer = [value.padStart(length, "a"), value.padEnd(length, "a"), value.padEnd(length, "0")];
    const found = longer.find((text) => !this.#texts.has(text) && this.#solver.isValid(node, text)) ?? value;
    this.#texts.add(found);
    return found;
  }
}
