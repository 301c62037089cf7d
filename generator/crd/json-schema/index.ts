import { type Json, type JsonObject, setOwn, stringifyJson } from "../../common/json.ts";
import { formatChecker } from "../../kube/formats/index.ts";
import { LATEST } from "../../kube/versions.ts";
import { possibleMembers } from "../enum.ts";
import type { VersionModel } from "../model.ts";
import type { SchemaPath, SchemaStep } from "../path.ts";
import { type Structural, structuralOf } from "../structural.ts";
import type { Schema } from "../types.ts";
import { allowNull, constraintsOf, writtenFields } from "./constraints.ts";

const TEXT = { type: "string" };
const FLAG = { type: "boolean" };
const INTEGER = { type: "integer" };

const described = (schema: object, description: string): object => ({ ...schema, description });
const listOf = (items: object): object => ({ type: "array", items });
const object = (properties: object): object => ({ type: "object", properties });
const texts = (...names: string[]): object => Object.fromEntries(names.map((name) => [name, TEXT]));

/** The fields of a resource's `metadata`, with what the CRD says of its names. */
function metadataSchema(own: Schema | undefined): object {
  const { name, generateName } = own?.properties ?? {};
  const textMap = { type: "object", additionalProperties: TEXT };
  const owner = { ...texts("apiVersion", "kind", "name", "uid"), controller: FLAG, blockOwnerDeletion: FLAG };
  const manager = {
    ...texts("manager", "operation", "apiVersion", "time", "fieldsType", "subresource"),
    fieldsV1: { "x-kubernetes-preserve-unknown-fields": true },
  };
  return object({
    name: { ...described(TEXT, "Unique for the kind within the namespace."), ...name },
    generateName: {
      ...described(TEXT, "A prefix from which the server makes a name, when `name` is absent."),
      ...generateName,
    },
    namespace: TEXT,
    labels: textMap,
    annotations: textMap,
    finalizers: described(listOf(TEXT), "The object is deleted only once this list is empty."),
    ownerReferences: described(listOf(object(owner)), "The object is collected once all of its owners are gone."),
    ...texts("uid", "resourceVersion", "selfLink", "creationTimestamp", "deletionTimestamp"),
    generation: INTEGER,
    deletionGracePeriodSeconds: INTEGER,
    managedFields: listOf(object(manager)),
  });
}

export interface JsonSchemaOptions {
  /** Only what makes a type: the values that are meant, without bounds and without the nulls that the server drops. */
  typesOnly?: boolean;
  /** Changes, in place, the finished schema of each node. */
  amend(json: JsonObject, node: Structural, path: SchemaPath): void;
}

interface Site extends JsonSchemaOptions {
  path: SchemaPath;
  /** Under a list that preserves unknown fields, which opens its items. */
  isPreserved?: boolean;
  /** In a status that the server sets aside, where nothing but an unknown field is refused. */
  isIgnored?: boolean;
  /** For the root: what the server knows of the resource whatever its schema says. */
  resource?: { apiVersion: string; kind: string; hasStatus: boolean } | undefined;
}

/** The hover text: the description, and what an editor cannot check. */
function describe({ schema, format, pattern, rules, enum: members }: Structural, checked: JsonObject): string {
  const notes = [
    format && `Format: ${format}`,
    pattern && checked.pattern === undefined && `Pattern: ${pattern}`,
    members.length > 0 &&
      checked.enum === undefined &&
      `One of: ${members.map((member) => stringifyJson(member)).join(", ")}`,
    ...rules.map(({ rule, message }) => `Rule: ${message ? `${message.trim()} (${rule.trim()})` : rule.trim()}`),
  ];
  return [schema.description ?? schema.title, ...notes]
    .filter((text) => typeof text === "string" && text !== "")
    .join("\n\n");
}

function typesOf({ type, intOrString, format }: Structural, { typesOnly }: Site): string[] {
  if (intOrString) return ["integer", "string"];
  if (type === "" || typesOnly || type === "integer" || type === "number") return type ? [type] : [];
  // Where there is a format that it knows, the server takes any string or list for any type but a numeric one.
  return formatChecker(format, LATEST) ? [...new Set([type, "string", "array"])] : [type];
}

function below({ path, typesOnly = false, amend, isIgnored = false }: Site, step: SchemaStep): Site {
  return { path: [...path, step], typesOnly, amend, isIgnored };
}

/** A resource has these three whether or not its schema names them. */
function resourceFields(node: Structural, { resource }: Site): [string, Structural][] {
  if (!resource && !node.embedded) return [];
  const typeField = (name: "apiVersion" | "kind"): [string, Structural] => {
    const own = node.properties.get(name)?.schema;
    return [
      name,
      structuralOf(
        resource
          ? { description: own?.description, type: "string", enum: [resource[name]] }
          : (own ?? { type: "string" }),
      ),
    ];
  };
  const metadata = node.properties.get("metadata")?.schema;
  return [
    typeField("apiVersion"),
    typeField("kind"),
    ["metadata", structuralOf({ ...metadataSchema(metadata), default: metadata?.default })],
  ];
}

function addFields(json: JsonObject, node: Structural, site: Site): void {
  const own = resourceFields(node, site);
  const fields = new Map([...own, ...node.properties, ...own]);
  const isIgnored = (name: string): boolean =>
    !site.typesOnly && (site.isIgnored || (site.resource?.hasStatus && name === "status")) === true;
  const typeFields = own.slice(0, 2).flatMap(([name, field]) => (field.default === undefined ? name : []));
  const required = [...new Set([...typeFields, ...writtenFields(node, node)])].filter((name) => !isIgnored(name));
  const properties: JsonObject = {};
  for (const [name, field] of fields) {
    const inner = { ...below(site, { kind: "property", name }), isIgnored: isIgnored(name) };
    setOwn(properties, name, convert(field, inner, !required.includes(name)));
  }
  if (fields.size > 0) json.properties = properties;
  if (required.length > 0) json.required = required;
  json.additionalProperties = node.values
    ? convert(node.values, below(site, { kind: "values" }), true)
    : (node.allowsOtherKeys ?? (node.preservesUnknown || site.isPreserved === true));
}

function keywordsOf(node: Structural, site: Site): JsonObject {
  if (site.isIgnored) return {};
  const types = typesOf(node, site);
  const json: JsonObject = types.length > 0 ? { type: types.length > 1 ? types : (types[0] as string) } : {};
  if (!site.typesOnly)
    return { ...json, ...constraintsOf(node, node).json, ...(node.listType === "set" && { uniqueItems: true }) };
  const members = possibleMembers(node);
  return members ? { ...json, enum: members } : json;
}

/** With `mayBeAbsent`, a null is as good as no value. */
function convert(node: Structural, site: Site, mayBeAbsent: boolean): JsonObject {
  const keywords = keywordsOf(node, site);
  const description = describe(node, keywords);
  const takesNull = node.nullable || (!site.typesOnly && (mayBeAbsent || node.default !== undefined));
  const json: JsonObject = { ...(description && { description }), ...(takesNull ? allowNull(keywords) : keywords) };
  if (node.items) {
    const isPreserved = site.isPreserved === true || node.preservesUnknown;
    json.items = convert(node.items, { ...below(site, { kind: "items" }), isPreserved }, false);
  }
  if (node.type === "object" || node.properties.size > 0 || node.values || site.resource) addFields(json, node, site);
  if (!site.typesOnly) {
    if (node.default !== undefined) json.default = node.default;
    for (const [keyword, value] of Object.entries(node.schema))
      if (keyword.startsWith("x-kubernetes-")) json[keyword] = value as Json;
  }
  if (!site.isIgnored) site.amend(json, node, site.path);
  return json;
}

/** The manifests of one version as a JSON Schema of draft 7. It takes all that the server does, unknown fields aside. */
export function toJsonSchema(
  { crd, apiVersion, hasStatus, root }: VersionModel,
  options: JsonSchemaOptions,
): JsonObject {
  const resource = { apiVersion, kind: crd.kind, hasStatus };
  return convert(root, { ...options, path: [], resource }, false);
}
