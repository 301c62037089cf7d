import { getOwn } from "../../../common/json.ts";
import { append, forbidden, invalid, notSupported, required } from "../../causes.ts";
import type { FieldPointer } from "../../field-pointer.ts";
import type { LocatedCause } from "../../types.ts";
import { type DecodedSchema, single } from "../decoded.ts";
import { dumpItems } from "../dump.ts";
import type { Terms } from "../terms.ts";
import { needsType } from "./structure.ts";

const LIST_TYPE = "x-kubernetes-list-type";
const MAP_TYPE = "x-kubernetes-map-type";
const MAP_KEYS = "x-kubernetes-list-map-keys";

const MERGE_TYPES = [
  { keyword: MAP_TYPE, type: "object", choices: ["atomic", "granular"] },
  { keyword: LIST_TYPE, type: "array", choices: ["atomic", "set", "map"] },
] as const;

/** The keywords that say how a list or map is merged. */
export function checkMergeTypes(
  schema: DecodedSchema,
  pointer: FieldPointer,
  causes: LocatedCause[],
  { waived }: Terms,
): void {
  for (const { keyword, type, choices } of MERGE_TYPES) {
    const value = schema[keyword];
    if (value === undefined) continue;
    append(causes, needsType(schema, type, pointer, `must be ${type} if ${keyword} is specified`));
    if (!choices.some((choice) => choice === value)) causes.push(notSupported(pointer.child(keyword), value, choices));
  }
  const listType = schema[LIST_TYPE];
  if (schema[MAP_KEYS]?.length && listType !== "map") {
    const [at, detail] = [pointer.child(LIST_TYPE), `must be map if ${MAP_KEYS} is non-empty`];
    causes.push(listType === undefined ? required(at, detail) : invalid(at, listType, detail));
  }
  if (listType === undefined) return;
  if (schema.type === "array" && !waived.has("atomicSetItems")) append(causes, checkSetItems(schema, pointer));
  if (listType === "map") checkMapList(schema, pointer, causes);
  if (!waived.has("identifiableItems")) append(causes, checkItemIdentity(schema, pointer));
}

export function checkSetItems(schema: DecodedSchema, pointer: FieldPointer): LocatedCause[] {
  const items = single(schema.items);
  if (schema[LIST_TYPE] !== "set" || !items) return [];
  const refuse = (keyword: string): LocatedCause[] => [
    invalid(
      pointer.child("items").child(keyword),
      items[LIST_TYPE] ?? null,
      `must be atomic as item of a list with ${LIST_TYPE}=set`,
    ),
  ];
  if (items.type === "array" && (items[LIST_TYPE] ?? "atomic") !== "atomic") return refuse(LIST_TYPE);
  return items.type === "object" && items[MAP_TYPE] !== "atomic" ? refuse(MAP_TYPE) : [];
}

/** What tells one item of a set or keyed list from another may be neither null nor missing. */
export function checkItemIdentity(schema: DecodedSchema, pointer: FieldPointer): LocatedCause[] {
  const { [LIST_TYPE]: listType, [MAP_KEYS]: keys = [] } = schema;
  const items = single(schema.items);
  if ((listType !== "set" && listType !== "map") || !items) return [];
  const at = pointer.child("items");
  const causes = items.nullable
    ? [forbidden(at.child("nullable"), `cannot be nullable when ${LIST_TYPE} is ${listType}`)]
    : [];
  const isKey = `this property is in ${MAP_KEYS}, so it`;
  for (const key of listType === "map" ? keys : []) {
    const field = getOwn(items.properties, key);
    const keyPlace = at.child("properties").entry(key);
    if (field && field.default === undefined && !items.required?.includes(key)) {
      causes.push(required(keyPlace.child("default"), `${isKey} must have a default or be a required property`));
    }
    if (field?.nullable) causes.push(forbidden(keyPlace.child("nullable"), `${isKey} cannot be nullable`));
  }
  return causes;
}

function checkMapList(schema: DecodedSchema, pointer: FieldPointer, causes: LocatedCause[]): void {
  const { items, [MAP_KEYS]: keys = [] } = schema;
  const itemsPlace = pointer.child("items");
  if (keys.length === 0) causes.push(required(pointer.child(MAP_KEYS), `must not be empty if ${LIST_TYPE} is map`));
  if (!items) {
    causes.push(required(itemsPlace, `must have a schema if ${LIST_TYPE} is map`));
  } else if (Array.isArray(items)) {
    causes.push(invalid(itemsPlace, dumpItems(items), `must only have a single schema if ${LIST_TYPE} is map`));
  } else if (items.type === "object") {
    checkKeys(keys, items, pointer, causes);
  } else {
    causes.push(
      invalid(itemsPlace.child("type"), items.type ?? "", `must be object if parent array's ${LIST_TYPE} is map`),
    );
  }
}

function checkKeys(keys: string[], items: DecodedSchema, pointer: FieldPointer, causes: LocatedCause[]): void {
  for (const [index, key] of keys.entries()) {
    const at = pointer.child(MAP_KEYS).pointing(index);
    const field = getOwn(items.properties, key);
    if (!field) causes.push(invalid(at, keys, "entries must all be names of item properties"));
    else if (field.type === "array" || field.type === "object") {
      const typePlace = pointer.child("items").child("properties").entry(key).child("type");
      causes.push(invalid(typePlace, "object", `must be a scalar type if parent array's ${LIST_TYPE} is map`));
    }
    if (keys.indexOf(key) < index) causes.push(invalid(at, keys, "must not contain duplicate entries"));
  }
}
