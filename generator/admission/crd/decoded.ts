import { getOwn, type Json, jsonEquals } from "../../common/json.ts";
import type { Crd, CrdVersion, Schema, ValidationRule } from "../../crd/types.ts";

/** How a keyword is held in Go, which decides both how it is read and how it is printed. */
export type KeywordKind =
  | "string"
  | "bool"
  | "string?"
  | "bool?"
  | "int?"
  | "float?"
  | "json?"
  | "strings"
  | "jsons"
  | "rules"
  | "docs"
  | "schema"
  | "schemas"
  | "schemaMap"
  | "schemaOrList"
  | "schemaOrBool"
  | "dependencies";

/** Every keyword that a CRD's schema can hold, with its name in Go, in the order of the server's struct. */
export const KEYWORDS: readonly (readonly [keyword: keyof DecodedSchema, goName: string, kind: KeywordKind])[] = [
  ["id", "ID", "string"],
  ["$schema", "Schema", "string"],
  ["$ref", "Ref", "string?"],
  ["description", "Description", "string"],
  ["type", "Type", "string"],
  ["nullable", "Nullable", "bool"],
  ["format", "Format", "string"],
  ["title", "Title", "string"],
  ["default", "Default", "json?"],
  ["maximum", "Maximum", "float?"],
  ["exclusiveMaximum", "ExclusiveMaximum", "bool"],
  ["minimum", "Minimum", "float?"],
  ["exclusiveMinimum", "ExclusiveMinimum", "bool"],
  ["maxLength", "MaxLength", "int?"],
  ["minLength", "MinLength", "int?"],
  ["pattern", "Pattern", "string"],
  ["maxItems", "MaxItems", "int?"],
  ["minItems", "MinItems", "int?"],
  ["uniqueItems", "UniqueItems", "bool"],
  ["multipleOf", "MultipleOf", "float?"],
  ["enum", "Enum", "jsons"],
  ["maxProperties", "MaxProperties", "int?"],
  ["minProperties", "MinProperties", "int?"],
  ["required", "Required", "strings"],
  ["items", "Items", "schemaOrList"],
  ["allOf", "AllOf", "schemas"],
  ["oneOf", "OneOf", "schemas"],
  ["anyOf", "AnyOf", "schemas"],
  ["not", "Not", "schema"],
  ["properties", "Properties", "schemaMap"],
  ["additionalProperties", "AdditionalProperties", "schemaOrBool"],
  ["patternProperties", "PatternProperties", "schemaMap"],
  ["dependencies", "Dependencies", "dependencies"],
  ["additionalItems", "AdditionalItems", "schemaOrBool"],
  ["definitions", "Definitions", "schemaMap"],
  ["externalDocs", "ExternalDocs", "docs"],
  ["example", "Example", "json?"],
  ["x-kubernetes-preserve-unknown-fields", "XPreserveUnknownFields", "bool?"],
  ["x-kubernetes-embedded-resource", "XEmbeddedResource", "bool"],
  ["x-kubernetes-int-or-string", "XIntOrString", "bool"],
  ["x-kubernetes-list-map-keys", "XListMapKeys", "strings"],
  ["x-kubernetes-list-type", "XListType", "string?"],
  ["x-kubernetes-map-type", "XMapType", "string?"],
  ["x-kubernetes-validations", "XValidations", "rules"],
];

type Nested = "items" | "properties" | "additionalProperties" | "allOf" | "anyOf" | "oneOf" | "not";

/** A schema once it is decoded: each keyword has its type, and "" or false stands only where it differs from absence. */
export interface DecodedSchema extends Omit<Schema, Nested> {
  id?: string;
  $schema?: string;
  $ref?: string;
  items?: DecodedSchema | DecodedSchema[];
  properties?: Record<string, DecodedSchema>;
  additionalProperties?: DecodedSchema | boolean;
  allOf?: DecodedSchema[];
  anyOf?: DecodedSchema[];
  oneOf?: DecodedSchema[];
  not?: DecodedSchema;
  patternProperties?: Record<string, DecodedSchema>;
  dependencies?: Record<string, DecodedSchema | string[] | null>;
  additionalItems?: DecodedSchema | boolean;
  definitions?: Record<string, DecodedSchema>;
  externalDocs?: { description?: string; url?: string };
  "x-kubernetes-validations"?: ValidationRule[];
}

export interface Column {
  name?: string;
  type?: string;
  format?: string;
  description?: string;
  priority?: number;
  jsonPath?: string;
}

export interface DecodedVersion extends Omit<CrdVersion, "schema" | "additionalPrinterColumns"> {
  schema?: { openAPIV3Schema?: DecodedSchema };
  additionalPrinterColumns?: Column[];
}

export interface ClientConfig {
  url?: string;
  /** In base64. */
  caBundle?: string;
  service?: { namespace?: string; name?: string; path?: string; port?: number };
}

interface Conversion {
  strategy?: string;
  webhook?: { clientConfig?: ClientConfig; conversionReviewVersions?: string[] };
}

export interface DecodedSpec extends Omit<Crd["spec"], "versions" | "conversion"> {
  versions?: DecodedVersion[];
  conversion?: Conversion;
}

/** Whether a keyword holds anything, as an empty list or map does not. */
export function isFilled(value: object | Json | undefined): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** The schema in `items` or `additionalProperties`, if that is what the keyword holds. */
export function single(value: DecodedSchema | unknown[] | boolean | null | undefined): DecodedSchema | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
}

/** Equality as the server has it, where an empty list or map is the same as none. */
export function sameSchema(a: DecodedSchema | undefined, b: DecodedSchema | undefined): boolean {
  if (!a || !b) return a === b;
  return KEYWORDS.every(([keyword, , kind]) => a[keyword] === b[keyword] || sameKeyword(a[keyword], b[keyword], kind));
}

function sameKeyword(a: unknown, b: unknown, kind: KeywordKind): boolean {
  if (kind === "schemas" || kind === "schemaMap") {
    const [mine = {}, theirs = {}] = [a, b] as (Record<string, DecodedSchema> | undefined)[];
    const keys = Object.keys(mine);
    return (
      keys.length === Object.keys(theirs).length && keys.every((key) => sameSchema(mine[key], getOwn(theirs, key)))
    );
  }
  if (kind === "strings" || kind === "jsons" || kind === "rules") return jsonEquals(a ?? [], b ?? []);
  const [mine, theirs] = [a, b].map((value) =>
    kind.startsWith("schema") ? single(value as DecodedSchema) : undefined,
  );
  return mine && theirs ? sameSchema(mine, theirs) : jsonEquals(a, b);
}
