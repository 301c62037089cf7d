import { listOf } from "../cel/runtime/collections.ts";
import { Abort } from "../cel/runtime/frame.ts";
import {
  ArrayList,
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
import { getOwn, isObject, type Json } from "../common/json.ts";
import { goTypeOf } from "../kube/numbers.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { BareList, BareMap, bareValue } from "./cel-bare.ts";
import { KeyedValues, ValueSet } from "./cel-merged-lists.ts";
import { escapeProperty } from "./cel-names.ts";
import { SchemaMap, toCelValue, Untyped, unexpectedType } from "./cel-values.ts";
import type { Structural } from "./structural.ts";

/**
 * The server's lists hold Go values, and convert an item by the schema each time that it is read. So an item that a
 * rule adds goes back to Go first; this is one that has no JSON form there, or whose JSON form would mislead.
 */
class Native {
  readonly goType: string;
  readonly value: Value;

  constructor(goType: string, value: Value) {
    this.goType = goType;
    this.value = value;
  }
}

type Item = Json | Native;

const GO_TYPES: Readonly<Record<string, string>> = {
  double: "float64",
  uint: "uint64",
  bytes: "[]uint8",
  null_type: "structpb.NullValue",
  list: "[]ref.Val",
  map: "map[ref.Val]ref.Val",
  error: "*errors.errorString",
  "google.protobuf.Duration": "time.Duration",
  "google.protobuf.Timestamp": "time.Time",
};

function toItem(value: Value): Item {
  if (typeof value === "string" || typeof value === "boolean" || typeof value === "bigint") return value;
  if (value instanceof SchemaMap || value instanceof Untyped || value instanceof BareMap || value instanceof BareList)
    return value.json;
  if (value instanceof SchemaList) return value.items as Json[];
  const name = typeNameOf(value);
  return new Native(getOwn(GO_TYPES, name) ?? name, value);
}

function itemsOf(list: CelList): Item[] {
  return list.toArray().map(toItem);
}

/** An item as the key of a Go map, where 1 and 1.0 differ. An object or a list panics there, which ends the rule. */
function hashOf(item: Item | undefined): string {
  const goType = item instanceof Native ? item.goType : goTypeOf(item ?? null);
  if (/^(?:\[\]|map\[)/.test(goType))
    throw new Abort(`internal error: runtime error: hash of unhashable type ${goType}`);
  const value = item instanceof Native ? item.value : item;
  if (value instanceof Duration || value instanceof Timestamp) return `${goType} ${value.nanos}`;
  return `${goType} ${value instanceof Uint ? value.value : (value ?? null)}`;
}

export function listToCel(items: Json[], node: Structural, kubernetes: Kubernetes): Value {
  if (!node.items) return new CelError("invalid array type, expected Items with a non-empty Schema");
  if (node.listType === "set") return new SetList(items, node, kubernetes);
  return node.listType === "map" ? new MapList(items, node, kubernetes) : new SchemaList(items, node, kubernetes);
}

class SchemaList extends CelList {
  readonly items: readonly Item[];
  protected readonly node: Structural;
  protected readonly kubernetes: Kubernetes;

  constructor(items: readonly Item[], node: Structural, kubernetes: Kubernetes) {
    super();
    this.items = items;
    this.node = node;
    this.kubernetes = kubernetes;
  }

  get size(): number {
    return this.items.length;
  }

  override get convertsIndexes(): boolean {
    return false;
  }

  get(index: number): Value {
    const item = this.items[index] as Item;
    const node = this.node.items as Structural;
    if (!(item instanceof Native)) return toCelValue(item, node, this.kubernetes);
    return node.type === "number" && typeof item.value === "number" ? item.value : unexpectedType(node, item.goType);
  }

  override equals(other: Value): boolean | CelError {
    if (!(other instanceof CelList)) return noSuchOverload(other);
    return other.size === this.size && this.hasItemsOf(other);
  }

  override concat(other: CelList): Value {
    if (this.isConverted) return listOf([...this.toArray(), ...other.toArray()]);
    return new SchemaList([...this.items, ...itemsOf(other)], this.node, this.kubernetes);
  }

  override contains(wanted: Value): boolean | CelError {
    let failure: CelError | undefined;
    for (let index = 0; index < this.size; index++) {
      const result = valueEquals(this.get(index), wanted);
      if (result === true) return true;
      if (result !== false) failure ??= result;
    }
    return failure ?? false;
  }

  override bare(): Value {
    if (!this.items.some((item) => item instanceof Native)) return new BareList(this.items as Json[]);
    return new ArrayList(this.items.map((item) => (item instanceof Native ? item.value : bareValue(item))));
  }

  protected get isConverted(): boolean {
    return this.kubernetes.has("celConvertedLists");
  }

  /** For a list of the same size. */
  protected hasItemsOf(other: CelList): boolean | CelError {
    for (let index = 0; index < this.size; index++) {
      const result = valueEquals(this.get(index), other.get(index));
      if (result !== true) return result;
    }
    return true;
  }
}

/** Order does not count in `==`, and `+` is the union. */
class SetList extends SchemaList {
  override concat(other: CelList): Value {
    if (this.isConverted) return new ValueSet(this.toArray()).concat(other);
    const seen = new Set(this.items.map(hashOf));
    const union = [...this.items];
    for (const item of itemsOf(other)) {
      const hash = hashOf(item);
      if (!seen.has(hash)) union.push(item);
      seen.add(hash);
    }
    return new SetList(union, this.node, this.kubernetes);
  }

  protected override hasItemsOf(other: CelList): boolean | CelError {
    if (this.isConverted) return new ValueSet(this.toArray()).hasItemsOf(other);
    const mine = new Set(this.items.map(hashOf));
    return itemsOf(other).every((item) => mine.has(hashOf(item)));
  }
}

/** Items are matched by their keys: order does not count in `==`, and `+` replaces an item that has the same keys. */
class MapList extends SchemaList {
  override concat(other: CelList): Value {
    if (this.isConverted) {
      const keys = this.node.listMapKeys.map((name) => escapeProperty(name) ?? name);
      return new KeyedValues(this.toArray(), keys).concat(other);
    }
    const places = this.placesByKey();
    const items = [...this.items];
    for (const item of itemsOf(other)) items[places.get(this.keyOf(item)) ?? items.length] = item;
    return new MapList(items, this.node, this.kubernetes);
  }

  protected override hasItemsOf(other: CelList): boolean | CelError {
    const places = this.placesByKey();
    const met = new Set<number | undefined>();
    for (const theirs of other.toArray()) {
      const index = theirs instanceof CelMap ? places.get(this.keyOf(toItem(theirs))) : undefined;
      const result = index !== undefined && valueEquals(this.get(index), theirs);
      if (result !== true) return result;
      met.add(index);
    }
    return !this.isConverted || met.size === places.size;
  }

  private placesByKey(): Map<string | undefined, number> {
    const places = new Map(this.items.map((item, index) => [this.keyOf(item), index]));
    places.delete(undefined);
    return places;
  }

  /** The server looks a key up by its escaped name, so a key such as `namespace` reads as absent in every item. */
  private keyOf(item: Item): string | undefined {
    if (item instanceof Native || !isObject(item)) return undefined;
    return JSON.stringify(this.node.listMapKeys.map((name) => hashOf(getOwn(item, escapeProperty(name) ?? name))));
  }
}
