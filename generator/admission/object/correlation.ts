import { getOwn, isObject, type Json, jsonEquals } from "../../common/json.ts";
import { fieldSchema, type Structural } from "../../crd/structural.ts";
import { isInt64 } from "../../kube/numbers.ts";

/** Finds the stored item that has the same keys as a new one. Only a list of type `map` has such pairs. */
export function storedItemFinder(node: Structural, stored: Json | undefined): (item: Json) => Json | undefined {
  const names = node.listMapKeys;
  if (node.listType !== "map" || names.length === 0 || !Array.isArray(stored)) return () => undefined;
  const byKey = new Map<string | undefined, Json>();
  for (const item of stored) {
    const key = keyOf(item, names);
    if (key !== undefined && !byKey.has(key)) byKey.set(key, item);
  }
  return (item) => byKey.get(keyOf(item, names));
}

function keyOf(item: Json, names: readonly string[]): string | undefined {
  if (!isObject(item)) return undefined;
  let key = "";
  for (const name of names) {
    const value = getOwn(item, name);
    if (value === undefined || typeof value === "object") return undefined;
    // In a key of several fields, the server keeps six decimals of a fraction.
    const isRounded = names.length > 1 && typeof value === "number" && !isInt64(value);
    key += `${isRounded ? value.toFixed(6) : typeof value === "string" ? JSON.stringify(value) : value},`;
  }
  return key;
}

/** A value of an update, paired with its stored predecessor. An error in one that is unchanged is let through. */
export class Correlation {
  private readonly value: Json;
  private readonly stored: Json;
  private readonly node: Structural;
  private findStored: ((item: Json) => Json | undefined) | undefined;
  private children: Map<string | number, Correlation> | undefined;
  private isUnchanged: boolean | undefined;

  /** A whole object never counts as unchanged: the server adds metadata that has no schema to be compared by. */
  constructor(value: Json, stored: Json, node: Structural, isWholeObject = false) {
    this.value = value;
    this.stored = stored;
    this.node = node;
    this.isUnchanged = isWholeObject ? false : undefined;
  }

  field(key: string): Correlation | undefined {
    if (!isObject(this.value) || !isObject(this.stored)) return undefined;
    return this.pair(key, getOwn(this.value, key), getOwn(this.stored, key), fieldSchema(this.node, key));
  }

  item(index: number): Correlation | undefined {
    if (this.node.listType !== "map" || !Array.isArray(this.value)) return undefined;
    this.findStored ??= storedItemFinder(this.node, this.stored);
    const item = this.value[index] as Json;
    return this.pair(index, item, this.findStored(item), this.node.items);
  }

  get unchanged(): boolean {
    this.isUnchanged ??= this.compare();
    return this.isUnchanged;
  }

  private pair(step: string | number, value?: Json, stored?: Json, node?: Structural): Correlation | undefined {
    if (value === undefined || stored === undefined || !node) return undefined;
    this.children ??= new Map();
    if (!this.children.has(step)) this.children.set(step, new Correlation(value, stored, node));
    return this.children.get(step);
  }

  /** A field or a map list's item that cannot be paired counts as a change, even if the JSON is the same. */
  private compare(): boolean {
    const { value, stored } = this;
    if (isObject(value) && isObject(stored)) {
      const keys = Object.keys(value);
      return keys.length === Object.keys(stored).length && keys.every((key) => this.field(key)?.unchanged);
    }
    if (this.node.listType === "map" && Array.isArray(value) && Array.isArray(stored)) {
      return value.length === stored.length && value.every((_, index) => this.item(index)?.unchanged);
    }
    return jsonEquals(value, stored);
  }
}
