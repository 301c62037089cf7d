import {
  CelError,
  CelList,
  CelMap,
  Duration,
  noSuchOverload,
  Timestamp,
  typeNameOf,
  Uint,
  type Value,
  valueEquals,
} from "../cel/values.ts";

// From Kubernetes 1.37, sets and keyed lists are compared and added by their items as rules see them.

const NOT_SCALAR = "listSet operations are only supported on lists of scalar values";

/** A scalar as the key of a Go map, where 1 and 1.0 differ. */
function hashOf(value: Value): string {
  if (value instanceof Duration || value instanceof Timestamp) return `${typeNameOf(value)} ${value.nanos}`;
  return `${typeNameOf(value)} ${value instanceof Uint ? value.value : value}`;
}

function hashesOf(items: readonly Value[]): string[] | CelError {
  if (items.some((item) => item instanceof CelList || item instanceof CelMap)) return new CelError(NOT_SCALAR);
  return items.map(hashOf);
}

abstract class MergedList extends CelList {
  protected readonly items: readonly Value[];

  constructor(items: readonly Value[]) {
    super();
    this.items = items;
  }

  get size(): number {
    return this.items.length;
  }

  get(index: number): Value {
    return this.items[index] as Value;
  }

  override equals(other: Value): boolean | CelError {
    if (!(other instanceof CelList)) return noSuchOverload(other);
    return other.size === this.size && this.hasItemsOf(other);
  }

  /** For a list of the same size. */
  abstract hasItemsOf(other: CelList): boolean | CelError;
}

export class ValueSet extends MergedList {
  override concat(other: CelList): Value {
    const all = [...this.items, ...other.toArray()];
    const hashes = hashesOf(all);
    if (hashes instanceof CelError) return hashes;
    const seen = new Set<string>();
    const isNew = (hash: string): boolean => seen.size < seen.add(hash).size;
    return new ValueSet(all.filter((_, index) => isNew(hashes[index] as string) || index < this.size));
  }

  hasItemsOf(other: CelList): boolean | CelError {
    const [mine, theirs] = [hashesOf(this.items), hashesOf(other.toArray())];
    if (mine instanceof CelError) return mine;
    if (theirs instanceof CelError) return theirs;
    const members = new Set(mine);
    return theirs.every((hash) => members.has(hash)) && new Set(theirs).size === members.size;
  }
}

export class KeyedValues extends MergedList {
  /** Escaped. */
  readonly #keys: readonly string[];

  constructor(items: readonly Value[], keys: readonly string[]) {
    super(items);
    this.#keys = keys;
  }

  override concat(other: CelList): Value {
    const places = this.#placesByKey();
    const items = [...this.items];
    for (const item of other.toArray()) items[places.get(this.#keyOf(item)) ?? items.length] = item;
    return new KeyedValues(items, this.#keys);
  }

  hasItemsOf(other: CelList): boolean | CelError {
    const places = this.#placesByKey();
    const met = new Set<number | undefined>();
    for (const theirs of other.toArray()) {
      const index = places.get(this.#keyOf(theirs));
      const result = index !== undefined && valueEquals(this.get(index), theirs);
      if (result !== true) return result;
      met.add(index);
    }
    return met.size === places.size;
  }

  #placesByKey(): Map<string, number> {
    return new Map(this.items.map((item, index) => [this.#keyOf(item), index]));
  }

  #keyOf(item: Value): string {
    const parts = this.#keys.map((key) => (item instanceof CelMap ? item.find(key) : undefined));
    return JSON.stringify(parts.map((part) => (part === undefined || part instanceof CelError ? null : hashOf(part))));
  }
}
