import { getOwn, isObject, type Json, type JsonObject, setOwn } from "../../common/json.ts";
import { derived, type Structural, structuralOf } from "../../crd/structural.ts";

export type Scalar = "string" | "numeric" | "boolean" | "untyped";

export interface ListType {
  item(): MergeType;
  /** What tells items apart: these fields, or with none the whole value. An atomic list has no keys at all. */
  keys: readonly string[] | undefined;
}

export interface MapType {
  isAtomic: boolean;
  /** The fields that the schema names. */
  named: ReadonlyMap<string, Structural>;
  /** Undefined for a key that the object may not have. */
  child(key: string): MergeType | undefined;
}

/** A schema node as server-side apply sees it. One with no `type` is all three. */
export interface MergeType {
  scalar?: Scalar;
  list?: ListType;
  map?: MapType;
}

const STRING = { type: "string" };
const TIME = { type: "string", format: "date-time" };
const INTEGER = { type: "integer" };
const BOOLEAN = { type: "boolean" };
const STRINGS = { type: "object", additionalProperties: STRING };
const OWNER = {
  type: "object",
  "x-kubernetes-map-type": "atomic",
  properties: {
    apiVersion: STRING,
    kind: STRING,
    name: STRING,
    uid: { type: "string", default: "" },
    controller: BOOLEAN,
    blockOwnerDeletion: BOOLEAN,
  },
};
const OBJECT_META = {
  type: "object",
  properties: {
    name: STRING,
    generateName: STRING,
    namespace: STRING,
    selfLink: STRING,
    uid: STRING,
    resourceVersion: STRING,
    generation: INTEGER,
    creationTimestamp: TIME,
    deletionTimestamp: TIME,
    deletionGracePeriodSeconds: INTEGER,
    labels: STRINGS,
    annotations: STRINGS,
    ownerReferences: {
      type: "array",
      items: OWNER,
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["uid"],
    },
    finalizers: { type: "array", items: STRING, "x-kubernetes-list-type": "set" },
    managedFields: { type: "array", items: { type: "object" } },
  },
};

/** The type of a value that no schema describes: objects merge key by key, and lists are replaced. */
export const DEDUCED: MergeType = {
  scalar: "untyped",
  list: { item: () => DEDUCED, keys: undefined },
  map: { isAtomic: false, named: /* @__PURE__ */ new Map(), child: () => DEDUCED },
};

function scalarOf({ type, format }: Structural): Scalar {
  if (type === "integer" || type === "number") return "numeric";
  if (type === "string") return format === "" || format === "byte" ? "string" : "untyped";
  return type === "boolean" ? "boolean" : "untyped";
}

function listOf({ items, listType, listMapKeys }: Structural, preserves: boolean): ListType {
  let item: MergeType | undefined;
  return {
    item: () => {
      item ??= items ? typeOf(items, preserves) : DEDUCED;
      return item;
    },
    keys: listType === "set" || listType === "map" ? listMapKeys : undefined,
  };
}

function mapOf(node: Structural, preserves: boolean, isResource: boolean): MapType {
  const named = new Map(node.properties);
  const meta = isResource ? structuralOf(OBJECT_META) : undefined;
  if (meta) named.set("apiVersion", structuralOf(STRING)).set("kind", structuralOf(STRING)).set("metadata", meta);
  const isOpen = node.allowsOtherKeys ?? (preserves || named.size === 0);
  const types = new Map<string, MergeType>();
  let ofValues: MergeType | undefined;
  return {
    isAtomic: node.schema["x-kubernetes-map-type"] === "atomic",
    named,
    child: (key) => {
      const known = types.get(key);
      if (known) return known;
      const child = named.get(key);
      if (child) return types.set(key, typeOf(child, preserves && child !== meta)).get(key);
      if (!node.values) return isOpen ? DEDUCED : undefined;
      ofValues ??= typeOf(node.values, preserves);
      return ofValues;
    },
  };
}

/** Unlike in pruning, a node that preserves unknown fields opens every object under it. */
function typeOf(node: Structural, inherited: boolean, isResource = node.embedded): MergeType {
  const preserves = inherited || node.preservesUnknown;
  if (node.type === "object") return { map: mapOf(node, preserves, isResource) };
  if (node.type === "array") return { list: listOf(node, preserves) };
  const scalar = scalarOf(node);
  return node.type ? { scalar } : { scalar, list: listOf(node, preserves), map: mapOf(node, preserves, isResource) };
}

const typeOfResource = (root: Structural): MergeType => typeOf(root, false, true);

/** The type of a whole object. Its parts are built as values reach them. */
export function resourceType(root: Structural): MergeType {
  return derived(root, typeOfResource);
}

/** The part of a type that deals with a value: that of its own kind, or else the first that there is. */
export function partFor({ scalar, list, map }: MergeType, value: Json): MergeType {
  if (list && Array.isArray(value)) return { list };
  if (scalar && typeof value !== "object") return { scalar };
  if (map) return { map };
  return list ? { list } : { scalar: scalar ?? "untyped" };
}

/** An item's key fields, with their defaults. In a set, the item is its own key. */
export function keyOf(item: Json, list: ListType): Json {
  if (!list.keys?.length || !isObject(item)) return item;
  const key: JsonObject = {};
  for (const name of list.keys) {
    const value = Object.hasOwn(item, name) ? getOwn(item, name) : list.item().map?.named.get(name)?.default;
    if (value !== undefined) setOwn(key, name, value);
  }
  return key;
}
