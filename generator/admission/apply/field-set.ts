import { compareText, isObject, type Json, type JsonObject, setOwn } from "../../common/json.ts";
import { goJson } from "../../kube/go-print.ts";
import { DEDUCED, keyOf, type ListType, type MergeType, partFor } from "./merge-type.ts";

/** Places in an object, as a tree whose steps are spelled as in `managedFields`. No child is empty. */
export interface FieldSet {
  readonly isMember: boolean;
  readonly children: ReadonlyMap<string, FieldSet>;
}

export const NO_FIELDS: FieldSet = { isMember: false, children: /* @__PURE__ */ new Map() };
export const LEAF: FieldSet = { isMember: true, children: /* @__PURE__ */ new Map() };

export const fieldStep = (name: string): string => `f:${name}`;

export function itemStep(item: Json, list: ListType): string {
  return `${list.keys?.length ? "k" : "v"}:${goJson(keyOf(item, list))}`;
}

export function setOf(isMember: boolean, children: (readonly [string, FieldSet])[]): FieldSet {
  return { isMember, children: new Map(children.filter(([, child]) => child.isMember || child.children.size > 0)) };
}

const asMember = ({ children }: FieldSet): FieldSet => ({ isMember: true, children });

function typeAt({ list, map }: MergeType, step: string): MergeType {
  return (step.startsWith("f:") ? map?.child(step.slice(2)) : list?.item()) ?? DEDUCED;
}

/** The fields that whoever applies a value comes to own. */
export function fieldsOf(value: Json, type: MergeType): FieldSet {
  const { list, map } = partFor(type, value);
  if (list?.keys && Array.isArray(value)) {
    const items = new Map<string, FieldSet>();
    for (const item of value) {
      const step = itemStep(item, list);
      items.set(step, items.has(step) ? LEAF : asMember(fieldsOf(item, list.item())));
    }
    return { isMember: false, children: items };
  }
  if (!map || map.isAtomic || !isObject(value)) return LEAF;
  const fields = Object.entries(value).map(([key, field]) => {
    const inside = fieldsOf(field, map.child(key) ?? DEDUCED);
    const isOwned = !map.named.has(key) || (isObject(field) && Object.keys(field).length === 0);
    return [fieldStep(key), isOwned ? asMember(inside) : inside] as const;
  });
  return setOf(false, fields);
}

/** Throws a `SyntaxError` for a key that is no JSON. */
function canonical(step: string): string {
  return /^[kv]:/.test(step) ? step.slice(0, 2) + goJson(JSON.parse(step.slice(2))) : step;
}

/** Reads a `fieldsV1`. */
export function parseFields(fields: Json | undefined): FieldSet {
  if (!isObject(fields)) return NO_FIELDS;
  const steps = Object.keys(fields).filter((step) => step !== ".");
  return setOf(
    "." in fields || steps.length === 0,
    steps.map((step) => [canonical(step), parseFields(fields[step])]),
  );
}

/** Writes a `fieldsV1`. */
export function printFields({ isMember, children }: FieldSet): JsonObject {
  const fields: JsonObject = isMember && children.size > 0 ? { ".": {} } : {};
  for (const step of [...children.keys()].sort(compareText)) fields[step] = printFields(children.get(step) as FieldSet);
  return fields;
}

/** Owning a part of what the schema has since made atomic is owning all of it. */
export function fittedTo(type: MergeType, set: FieldSet): FieldSet {
  const { scalar, list, map } = type;
  const isUntyped = map ? map.named.size === 0 && map.child("")?.scalar === "untyped" : scalar !== undefined;
  if (set.children.size === 0 || isUntyped) return set;
  if (map ? map.isAtomic : !list?.keys) return LEAF;
  const children = [...set.children].map(([step, child]) => {
    const inner = map ? map.child(step.startsWith("f:") ? step.slice(2) : "") : list?.item();
    return [step, inner ? fittedTo(inner, child) : child] as const;
  });
  return setOf(set.isMember, children);
}

/** The set of one field, given by the names on the way to it. */
export function fieldAt(names: readonly string[]): FieldSet {
  return names.reduceRight((inside, name) => setOf(false, [[fieldStep(name), inside]]), LEAF);
}

export function hasField(set: FieldSet, names: readonly string[]): boolean {
  const found = names.reduce<FieldSet | undefined>((outer, name) => outer?.children.get(fieldStep(name)), set);
  return found?.isMember === true;
}

export const isEmpty = ({ children }: FieldSet): boolean => children.size === 0;

/** The steps to each member. */
export function membersOf({ isMember, children }: FieldSet): string[][] {
  const inside = [...children].flatMap(([step, child]) => membersOf(child).map((steps) => [step, ...steps]));
  return isMember ? [[], ...inside] : inside;
}

/** Adds each field that the schema names and that has a member under it. */
export function withParents(set: FieldSet, type: MergeType): FieldSet {
  const children = [...set.children].map(([step, child]) => {
    const inside = withParents(child, typeAt(type, step));
    const isNamed = step.startsWith("f:") && type.map?.named.has(step.slice(2));
    return [step, isNamed ? asMember(inside) : inside] as const;
  });
  return setOf(set.isMember, children);
}

function combine(a: FieldSet, b: FieldSet, keeps: (inA: boolean, inB: boolean) => boolean): FieldSet {
  if (b === NO_FIELDS) return keeps(true, false) ? a : b;
  if (a === NO_FIELDS) return keeps(false, true) ? b : a;
  const steps = [...new Set([...a.children.keys(), ...b.children.keys()])];
  return setOf(
    keeps(a.isMember, b.isMember),
    steps.map((step) => [step, combine(a.children.get(step) ?? NO_FIELDS, b.children.get(step) ?? NO_FIELDS, keeps)]),
  );
}

export const union = (a: FieldSet, b: FieldSet): FieldSet => combine(a, b, (inA, inB) => inA || inB);
export const intersection = (a: FieldSet, b: FieldSet): FieldSet => combine(a, b, (inA, inB) => inA && inB);
export const difference = (a: FieldSet, b: FieldSet): FieldSet => combine(a, b, (inA, inB) => inA && !inB);

export function withoutField(set: FieldSet, name: string): FieldSet {
  return setOf(
    set.isMember,
    [...set.children].filter(([step]) => step !== fieldStep(name)),
  );
}

export function sizeOf({ isMember, children }: FieldSet): number {
  return [...children.values()].reduce((size, child) => size + sizeOf(child), Number(isMember));
}

/** A value without a set's members. As on the server, a list or object that this empties becomes null. */
export function removeFields(value: Json, set: FieldSet | undefined, type: MergeType): Json {
  if (!set?.children.size || typeof value !== "object") return value;
  const { list, map } = partFor(type, value);
  if (list?.keys && Array.isArray(value)) {
    const kept = value.flatMap((item) => {
      const inside = set.children.get(itemStep(item, list));
      return inside?.isMember ? [] : [removeFields(item, inside, list.item())];
    });
    return kept.length > 0 ? kept : null;
  }
  if (!map || map.isAtomic || !isObject(value)) return null;
  const kept: JsonObject = {};
  for (const [key, field] of Object.entries(value)) {
    const inside = set.children.get(fieldStep(key));
    if (!inside?.isMember) setOwn(kept, key, removeFields(field, inside, map.child(key) ?? DEDUCED));
  }
  return Object.keys(kept).length > 0 ? kept : null;
}

/** The part of a value that a set holds, which is what its owner would apply again. */
export function extractFields(value: Json, { children }: FieldSet, type: MergeType): Json {
  const { list, map } = partFor(type, value);
  if (list?.keys && Array.isArray(value)) {
    return value.flatMap((item) => {
      const inside = children.get(itemStep(item, list));
      return inside ? [extractFields(item, inside, list.item())] : [];
    });
  }
  if (!map || map.isAtomic || !isObject(value)) return value;
  const kept: JsonObject = {};
  for (const [key, field] of Object.entries(value)) {
    const inside = children.get(fieldStep(key));
    if (inside) setOwn(kept, key, extractFields(field, inside, map.child(key) ?? DEDUCED));
  }
  return kept;
}
