import type { Json } from "../common/json.ts";
import { possibleMembers } from "../crd/enum.ts";
import { formatPath, type SchemaPath, type SchemaStep } from "../crd/path.ts";
import { isResourceField, type Structural, structuralOf } from "../crd/structural.ts";
import { type Comment, descriptionOf, type Tag, tagsOf } from "./comments.ts";
import { quote } from "./literals.ts";
import { nestedTypeName, storedName } from "./names.ts";

/** The members of a union type, for a value as it is written and as it is stored. */
interface TypeText {
  written: readonly string[];
  stored: readonly string[];
}

export interface Field {
  name: string;
  type: TypeText;
  comment: Comment;
  isRequired: boolean;
  /** Whether a stored object always has it. */
  isStored: boolean;
}

/** An object type with a name. */
export interface Shape {
  name: string;
  comment: Comment;
  fields: Field[];
  isOpen: boolean;
}

interface ShapeSite {
  /** The name of the kind's type. */
  type: string;
  path: SchemaPath;
  /** Set under a list that preserves unknown fields, which opens its items. */
  isPreserved: boolean;
  /** Where the named types gather, each before those that it uses. */
  shapes: Shape[];
}

const SCALARS = new Map([
  ["string", "string"],
  ["boolean", "boolean"],
  ["integer", "number"],
  ["number", "number"],
]);
const NON_OBJECTS = ["string", "number", "boolean", "unknown[]"];
const OBJECT_META = "crdsmith.ObjectMeta";
const NO_COMMENT: Comment = { text: "", tags: [] };

const either = (...members: string[]): TypeText => ({ written: members, stored: members });

function mapType(type: TypeText, change: (members: readonly string[]) => string[]): TypeText {
  return { written: change(type.written), stored: change(type.stored) };
}

function below(site: ShapeSite, step: SchemaStep, isPreserved = false): ShapeSite {
  return { ...site, path: [...site.path, step], isPreserved };
}

export function differsWhenStored({ type, isRequired, isStored }: Field): boolean {
  return isRequired !== isStored || type.written.some((member, index) => member !== type.stored[index]);
}

function literalType(value: Json): string {
  if (typeof value === "string") return quote(value);
  return typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value)) ? "number" : String(value);
}

/** An enum of lists or objects is left to the validator. */
function enumType(node: Structural): TypeText | undefined {
  const members = possibleMembers(node)?.map(literalType);
  return members && either(...(members.length > 0 ? new Set(members) : ["never"]));
}

function listType(node: Structural, site: ShapeSite): TypeText {
  const inner = below(site, { kind: "items" }, site.isPreserved || node.preservesUnknown);
  const item = node.items ? typeOf(node.items, inner) : either("unknown");
  return mapType(item, (members) => [members.length > 1 ? `(${members.join(" | ")})[]` : `${members[0]}[]`]);
}

function isOpen(node: Structural, site: ShapeSite): boolean {
  return site.isPreserved || node.preservesUnknown || node.embedded || node.allowsOtherKeys === true;
}

function hasShape(node: Structural): boolean {
  return node.properties.size > 0 || node.embedded;
}

/** Maps are spelt out, because a kind may be named `Record`. */
function objectType(node: Structural, site: ShapeSite): TypeText {
  if (hasShape(node)) {
    const shape = addShape(node, site, node.embedded ? embeddedFields : () => []);
    const stored = shape.fields.some(differsWhenStored) ? storedName(shape.name) : shape.name;
    return { written: [shape.name], stored: [stored] };
  }
  const value = node.values && typeOf(node.values, below(site, { kind: "values" }));
  const fallback = either(isOpen(node, site) ? "unknown" : "never");
  return mapType(value ?? fallback, (members) => [`{ [key: string]: ${members.join(" | ")} }`]);
}

function structureType(node: Structural, site: ShapeSite): TypeText {
  if (node.intOrString) return either("number", "string");
  if (node.type === "array") return listType(node, site);
  if (node.type === "object") return objectType(node, site);
  // Without a type, the fields bind only a value that happens to be an object.
  if (node.type === "" && hasShape(node)) return mapType(objectType(node, site), (own) => [...own, ...NON_OBJECTS]);
  return either(SCALARS.get(node.type) ?? "unknown");
}

function typeOf(node: Structural, site: ShapeSite): TypeText {
  const type = enumType(node) ?? structureType(node, site);
  const lacksNull = node.nullable && !type.written.includes("null") && !type.written.includes("unknown");
  return lacksNull ? mapType(type, (members) => [...members, "null"]) : type;
}

/** A field's comment also speaks for the items or values under it, unless those have a type of their own. */
function commentOf(node: Structural): Comment {
  const inner = node.items ?? node.values;
  const each = inner && !hasShape(inner) ? commentOf(inner) : NO_COMMENT;
  return {
    text: [...new Set([descriptionOf(node), each.text])].join("\n\n"),
    tags: [...tagsOf(node), ...each.tags.map(([name, text]): Tag => ["each", `${name} ${text}`])],
  };
}

function fieldOf(name: string, node: Structural, isListed: boolean, site: ShapeSite): Field {
  const hasDefault = node.default !== undefined;
  return {
    name,
    type: typeOf(node, below(site, { kind: "property", name })),
    comment: commentOf(node),
    isRequired: isListed && !hasDefault,
    isStored: isListed || hasDefault,
  };
}

/** A field of every resource. Its type is ours, but the schema may have something to say about it. */
function fixedField(resource: Structural, name: string, type: string, isRequired: boolean): Field {
  const node = resource.properties.get(name);
  const { text, tags } = node ? commentOf(node) : NO_COMMENT;
  const inner = [...(node?.properties ?? [])].flatMap(([field, child]) =>
    tagsOf(child).map(([tag, value]): Tag => ["field", `${field}: ${tag} ${value}`]),
  );
  return { name, type: either(type), comment: { text, tags: [...tags, ...inner] }, isRequired, isStored: isRequired };
}

function embeddedFields(node: Structural, site: ShapeSite): Field[] {
  const typeField = (name: string): Field =>
    fieldOf(name, node.properties.get(name) ?? structuralOf({ type: "string" }), true, site);
  const hasDefault = node.properties.get("metadata")?.default !== undefined;
  const isListed = node.required.includes("metadata");
  const metadata = fixedField(node, "metadata", OBJECT_META, isListed && !hasDefault);
  return [typeField("apiVersion"), typeField("kind"), { ...metadata, isStored: isListed || hasDefault }];
}

/** A field carries its own description, so only the root and the items of lists and maps have theirs on the type. */
function shapeComment(node: Structural, { path, type }: ShapeSite): Comment {
  const own = path.at(-1)?.kind === "property" ? NO_COMMENT : commentOf(node);
  const origin = path.length > 0 ? `\`${formatPath(path)}\` of ${type}.` : "";
  return { text: `${origin}\n${own.text}`, tags: own.tags };
}

function addShape(node: Structural, site: ShapeSite, resourceFields: typeof embeddedFields): Shape {
  const names = site.path.flatMap((step) => (step.kind === "property" ? step.name : []));
  const name = nestedTypeName(site.type, names);
  const shape: Shape = { name, comment: shapeComment(node, site), fields: [], isOpen: isOpen(node, site) };
  site.shapes.push(shape);
  shape.fields = resourceFields(node, site);
  const isResource = shape.fields.length > 0;
  for (const [field, child] of node.properties) {
    if (isResource && isResourceField(field)) continue;
    shape.fields.push(fieldOf(field, child, node.required.includes(field), site));
  }
  return shape;
}

/** The named types of one version of a kind, the kind's own first. */
export function shapesOf(root: Structural, type: string, apiVersion: string, kind: string): [Shape, ...Shape[]] {
  const shapes: Shape[] = [];
  const own = addShape(root, { type, path: [], isPreserved: false, shapes }, () => [
    fixedField(root, "apiVersion", quote(apiVersion), true),
    fixedField(root, "kind", quote(kind), true),
    { ...fixedField(root, "metadata", OBJECT_META, false), isStored: true },
  ]);
  return [own, ...shapes.slice(1)];
}
