import { compareText, type Json } from "../../common/json.ts";
import type { ValidationRule } from "../../crd/types.ts";
import { GoStruct, goJson } from "../../kube/go-print.ts";
import { type Column, type DecodedSchema, type DecodedVersion, KEYWORDS, type KeywordKind, single } from "./decoded.ts";

// Some causes show a whole part of the CRD, as the JSON of the server's internal structs.

/** The server would print a schema of any size; past this, the message would bury its point. */
const MAX_DUMP_LENGTH = 8192;

function dump(value: unknown, shorter?: unknown): GoStruct {
  const whole = GoStruct.of(value);
  return whole.text.length > MAX_DUMP_LENGTH ? (shorter ? GoStruct.of(shorter) : new GoStruct("{...}")) : whole;
}

function ruleStruct({
  rule,
  message = "",
  messageExpression = "",
  reason,
  fieldPath = "",
  optionalOldSelf,
}: ValidationRule): object {
  return {
    Rule: rule,
    Message: message,
    MessageExpression: messageExpression,
    Reason: reason ?? null,
    FieldPath: fieldPath,
    OptionalOldSelf: optionalOldSelf ?? null,
  };
}

function itemsStruct(items: DecodedSchema | DecodedSchema[]): object {
  if (!Array.isArray(items)) return { Schema: schemaStruct(items), JSONSchemas: null };
  return { Schema: null, JSONSchemas: items.length > 0 ? items.map(schemaStruct) : null };
}

function sortedMap<T>(entries: Record<string, T>, convert: (value: T) => unknown): object {
  const keys = Object.keys(entries).sort(compareText);
  return Object.fromEntries(keys.map((key) => [key, convert(entries[key] as T)]));
}

function keywordStruct(value: unknown, kind: KeywordKind): unknown {
  if (value === undefined) return kind === "string" ? "" : kind === "bool" ? false : null;
  const schema = single(value as DecodedSchema);
  switch (kind) {
    case "schema":
      return schemaStruct(value as DecodedSchema);
    case "schemas":
      return (value as DecodedSchema[]).map(schemaStruct);
    case "schemaMap":
      return sortedMap(value as Record<string, DecodedSchema>, schemaStruct);
    case "schemaOrList":
      return itemsStruct(value as DecodedSchema);
    case "schemaOrBool":
      return { Allows: value !== false, Schema: schema ? schemaStruct(schema) : null };
    case "rules":
      return (value as ValidationRule[]).map(ruleStruct);
    case "docs": {
      const { description = "", url = "" } = value as Record<string, string>;
      return { Description: description, URL: url };
    }
    default:
      return JSON.parse(goJson(value as Json));
  }
}

function schemaStruct(schema: DecodedSchema): object {
  return Object.fromEntries(KEYWORDS.map(([keyword, goName, kind]) => [goName, keywordStruct(schema[keyword], kind)]));
}

function columnStruct({
  name = "",
  type = "",
  format = "",
  description = "",
  priority = 0,
  jsonPath = "",
}: Column): object {
  return { Name: name, Type: type, Format: format, Description: description, Priority: priority, JSONPath: jsonPath };
}

function subresourcesStruct({ status, scale }: NonNullable<DecodedVersion["subresources"]>): object {
  const { specReplicasPath = "", statusReplicasPath = "", labelSelectorPath = null } = scale ?? {};
  const paths = {
    SpecReplicasPath: specReplicasPath,
    StatusReplicasPath: statusReplicasPath,
    LabelSelectorPath: labelSelectorPath,
  };
  return { Status: status ?? null, Scale: scale ? paths : null };
}

function versionStruct(version: DecodedVersion, withSchema: boolean): object {
  const root = version.schema?.openAPIV3Schema;
  return {
    Name: version.name,
    Served: version.served ?? false,
    Storage: version.storage ?? false,
    Deprecated: version.deprecated ?? false,
    DeprecationWarning: version.deprecationWarning ?? null,
    Schema: version.schema ? { OpenAPIV3Schema: root ? (withSchema ? schemaStruct(root) : "...") : null } : null,
    Subresources: version.subresources ? subresourcesStruct(version.subresources) : null,
    AdditionalPrinterColumns: version.additionalPrinterColumns?.map(columnStruct) ?? null,
    SelectableFields: version.selectableFields?.map(({ jsonPath = "" }) => ({ JSONPath: jsonPath })) ?? null,
  };
}

export const dumpRule = (rule: ValidationRule): GoStruct => GoStruct.of(ruleStruct(rule));
export const dumpSchema = (schema: DecodedSchema): GoStruct => dump(schemaStruct(schema));
export const dumpItems = (items: DecodedSchema[]): GoStruct => dump(itemsStruct(items));
export const dumpVersions = (versions: DecodedVersion[] | undefined): GoStruct =>
  !versions
    ? GoStruct.of(null)
    : dump(
        versions.map((version) => versionStruct(version, true)),
        versions.map((version) => versionStruct(version, false)),
      );
