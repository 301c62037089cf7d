import { type CelType, listType, mapType, objectType, STRING } from "../cel/types.ts";
import { byteLength } from "../kube/formats/text.ts";
import { escapeProperty } from "./cel-names.ts";
import { derived, type Structural, withProperties } from "./structural.ts";

type ScalarKind = "bool" | "int" | "double" | "string" | "bytes" | "duration" | "timestamp" | "dyn";

/** What rules know of a schema node: its CEL type, and the sizes that their cost is estimated from. */
export interface Declared {
  readonly kind: ScalarKind | "list" | "map" | "object";
  readonly node: Structural;
  /** The most items, entries or bytes that a value can have. */
  readonly maxSize: bigint;
  /** The fewest bytes that a value takes in a request. */
  readonly minJsonSize: number;
  /** A list's items or a map's values. */
  readonly element: Declared | undefined;
  /** By escaped name. */
  readonly fields: ReadonlyMap<string, Declared> | undefined;
}

export const MAX_REQUEST_BYTES = 3_145_728;
/** A request less the quotes or brackets around one value. */
export const MAX_CONTENT_BYTES = 3_145_726;
const MAX_BYTES_PER_CHARACTER = 4n;

const TEXT = { type: "string" };
const METADATA = { type: "object", properties: { name: TEXT, generateName: TEXT } };

/** A resource as rules see it: `apiVersion`, `kind` and the names in `metadata` exist even if the schema omits them. */
export function resourceView(node: Structural): Structural {
  return derived(node, withResourceFields);
}

function withResourceFields(node: Structural): Structural {
  return declaresResourceFields(node)
    ? node
    : withProperties(node, { apiVersion: TEXT, kind: TEXT, metadata: METADATA });
}

function declaresResourceFields({ properties }: Structural): boolean {
  const metadata = properties.get("metadata");
  if (metadata?.type !== "object") return false;
  const names = ["name", "generateName"].map((name) => metadata.properties.get(name));
  return [properties.get("apiVersion"), properties.get("kind"), ...names].every((field) => field?.type === "string");
}

/** None for a node that rules cannot see, which is one with no type, or a list or map of such nodes. */
export function declare(node: Structural, isResource = node.embedded): Declared | undefined {
  return derived(isResource ? resourceView(node) : node, declareAnew);
}

function bound(limit: number | bigint | undefined): bigint | undefined {
  return limit === undefined ? undefined : BigInt(limit < 0 ? 0 : limit);
}

function scalar(node: Structural, kind: ScalarKind, minJsonSize: number, maxSize = 0n): Declared {
  return { kind, node, maxSize, minJsonSize, element: undefined, fields: undefined };
}

function declareAnew(node: Structural): Declared | undefined {
  if (node.intOrString) return scalar(node, "dyn", 1, maxBytes(node) ?? BigInt(MAX_CONTENT_BYTES));
  switch (node.type) {
    case "boolean":
      return scalar(node, "bool", 4);
    case "integer":
      return scalar(node, "int", 1);
    case "number":
      return scalar(node, "double", 1);
    case "string":
      return declareString(node);
    case "array":
      return declareCollection(node, "list");
    case "object":
      return node.values ? declareCollection(node, "map") : declareObject(node);
    default:
      return undefined;
  }
}

/** The product wraps as an `int64` does, and is then read as unsigned. */
function maxBytes(node: Structural): bigint | undefined {
  const length = bound(node.maxLength);
  return length === undefined ? undefined : BigInt.asUintN(64, length * MAX_BYTES_PER_CHARACTER);
}

function declareString(node: Structural): Declared {
  switch (node.format) {
    case "byte":
      return scalar(node, "bytes", 2, bound(node.maxLength) ?? BigInt(MAX_CONTENT_BYTES));
    case "duration":
      return scalar(node, "duration", 3, 32n);
    case "date":
      return scalar(node, "timestamp", 12, 12n);
    case "date-time":
      return scalar(node, "timestamp", 21, 32n);
    default:
      return scalar(node, "string", 2, maxBytes(node) ?? BigInt(longestAllowed(node)));
  }
}

function longestAllowed(node: Structural): number {
  if (node.enum.length === 0) return MAX_CONTENT_BYTES;
  return node.enum.reduce<number>(
    (most, value) => Math.max(most, typeof value === "string" ? byteLength(value) : 0),
    0,
  );
}

function declareCollection(node: Structural, kind: "list" | "map"): Declared | undefined {
  // An item needs a comma; an entry also needs a key of one character in quotes, and a colon.
  const [child, limit, overhead] =
    kind === "list" ? [node.items, node.maxItems, 1] : [node.values, node.maxProperties, 6];
  const element = child && declare(child);
  if (!element) return undefined;
  const maxSize = bound(limit) ?? BigInt(Math.floor(MAX_CONTENT_BYTES / (element.minJsonSize + overhead)));
  return { kind, node, maxSize, minJsonSize: 2, element, fields: undefined };
}

function declareObject(node: Structural): Declared {
  const fields = new Map<string, Declared>();
  let minJsonSize = 2;
  for (const [name, property] of node.properties) {
    const field = declare(property);
    if (!field) continue;
    if (property.default === undefined && node.required.includes(name)) {
      minJsonSize += byteLength(name) + field.minJsonSize + 4;
    }
    const escaped = escapeProperty(name);
    if (escaped !== undefined) fields.set(escaped, field);
  }
  return { kind: "object", node, maxSize: 0n, minJsonSize, element: undefined, fields };
}

/** The type of `self`. The server names each object type by the way to it, and its errors show those names. */
export function celTypeOf(declared: Declared, name = "selfType"): CelType {
  const { kind, element, fields } = declared;
  if (kind === "list") return listType(celTypeOf(element as Declared, `${name}.@idx`));
  if (kind === "map") return mapType(STRING, celTypeOf(element as Declared, `${name}.@elem`));
  if (kind !== "object") return { kind };
  return objectType(name, {
    get: (field) => {
      const child = fields?.get(field);
      return child && celTypeOf(child, `${name}.${field}`);
    },
  });
}
