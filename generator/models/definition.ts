import { isObject, type Json, type JsonObject, jsonEquals, setOwn } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import type { Kubernetes } from "../kube/versions.ts";

const PROSE = new Set(["description", "title", "example", "externalDocs"]);
const SUBSCHEMAS = new Set(["items", "additionalProperties", "not", "allOf", "anyOf", "oneOf"]);

function mapFields(object: JsonObject, change: (value: Json, key: string) => Json | undefined): JsonObject {
  const result: JsonObject = {};
  for (const key of Object.keys(object)) {
    const value = change(object[key] as Json, key);
    if (value !== undefined) setOwn(result, key, value);
  }
  return result;
}

/** Follows the schema's structure, since a field or a default may also have a key named `description`. */
function withoutProse(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(withoutProse);
  if (!isObject(schema)) return schema;
  return mapFields(schema, (value, key) => {
    if (PROSE.has(key)) return undefined;
    if (key === "properties" && isObject(value)) return mapFields(value, withoutProse);
    return SUBSCHEMAS.has(key) ? withoutProse(value) : value;
  });
}

const defined = (object: object): JsonObject => mapFields(object as JsonObject, (value) => value);

function schemaOf(version: VersionModel): JsonObject {
  return { openAPIV3Schema: withoutProse(version.schema as Json) };
}

/** The storage version comes along, unserved, where its schema could prune or default what this one leaves. */
function versionsFor(version: VersionModel): JsonObject[] {
  const schema = schemaOf(version);
  const storage = version.crd.storage ?? version;
  const isOwnStorage = storage === version || version.crd.hasConversionWebhook || jsonEquals(schemaOf(storage), schema);
  const { name, subresources } = version.written;
  const own = defined({ name, served: true, storage: isOwnStorage, subresources, schema });
  return isOwnStorage ? [own] : [own, { name: storage.name, served: false, storage: true, schema: schemaOf(storage) }];
}

/** As much of a CRD as judges the objects of one version. */
export function definitionOf(version: VersionModel, kubernetes: Kubernetes): JsonObject {
  const crd = version.crd.document;
  const { group, scope, names } = crd.spec;
  const versions = versionsFor(version);
  return {
    kubernetes: String(kubernetes),
    crd: {
      apiVersion: crd.apiVersion,
      kind: crd.kind,
      metadata: defined({ name: crd.metadata.name }),
      spec: defined({ group, scope, names: defined({ kind: names.kind, plural: names.plural }), versions }),
    },
  };
}
