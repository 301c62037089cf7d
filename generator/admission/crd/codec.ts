import { isObject, type Json } from "../../common/json.ts";
import { isBase64 } from "../../kube/formats/openapi.ts";
import { kubernetesOf, type VersionOptions } from "../../kube/versions.ts";
import { type FieldPointer, ROOT } from "../field-pointer.ts";
import { METADATA, type Metadata, TIME } from "../metadata/codec.ts";
import { DecodeError } from "../wire/copy.ts";
import {
  ANY,
  attempt,
  BOOL,
  type Codec,
  FLOAT64,
  INT32,
  INT64,
  list,
  map,
  pointer,
  STRING,
  struct,
} from "../wire/decode.ts";
import { type DecodedSpec, KEYWORDS, type KeywordKind } from "./decoded.ts";

export interface DecodedCrd {
  apiVersion?: string;
  kind?: string;
  metadata: Metadata;
  spec: DecodedSpec;
  status?: { conditions?: { type?: string; status?: string }[]; storedVersions?: string[] };
}

/** A keyword that holds either a schema or something else. */
function schemaOr(schema: Codec, other: Codec["read"]): Codec {
  return {
    ...schema,
    read: (value, depth) => (isObject(value) ? schema.read(value, depth) : other(value, depth)),
    zero: () => undefined,
  };
}

function readSwitch(value: unknown): Json {
  if (typeof value !== "boolean") throw new DecodeError("boolean or JSON schema expected");
  return value;
}

function schemaCodec(): Codec {
  const fields: Record<string, Codec> = {};
  const schema = struct("JSONSchemaProps", fields);
  const schemas = list("v1.JSONSchemaProps", schema);
  const strings = list("string", STRING);
  const rule = struct(
    "ValidationRule",
    {
      rule: STRING,
      message: STRING,
      messageExpression: STRING,
      reason: pointer(STRING),
      fieldPath: STRING,
      optionalOldSelf: pointer(BOOL),
    },
    ["rule"],
  );
  // Where the server expects a schema or a list, it reads any other value as neither, without complaint.
  const schemaOrList = (codec: Codec): Codec =>
    schemaOr(schema, (value, depth) => (Array.isArray(value) ? codec.read(value, depth) : []));
  const codecs: Record<KeywordKind, Codec> = {
    string: STRING,
    bool: BOOL,
    "string?": pointer(STRING),
    "bool?": pointer(BOOL),
    "int?": pointer(INT64),
    "float?": pointer(FLOAT64),
    "json?": ANY,
    strings: pointer(strings),
    jsons: pointer(list("v1.JSON", ANY)),
    rules: pointer(list("v1.ValidationRule", rule)),
    docs: pointer(struct("ExternalDocumentation", { description: STRING, url: STRING })),
    schema: pointer(schema),
    schemas: pointer(schemas),
    schemaMap: pointer(map("v1.JSONSchemaProps", schema)),
    schemaOrList: schemaOrList(schemas),
    schemaOrBool: schemaOr(schema, readSwitch),
    dependencies: pointer(map("v1.JSONSchemaPropsOrStringArray", schemaOrList(strings))),
  };
  for (const [keyword, , kind] of KEYWORDS) fields[keyword] = codecs[kind];
  return schema;
}

function versionCodec(): Codec {
  const scale = struct("CustomResourceSubresourceScale", {
    specReplicasPath: STRING,
    statusReplicasPath: STRING,
    labelSelectorPath: pointer(STRING),
  });
  const status = struct("CustomResourceSubresourceStatus", {});
  const column = struct("CustomResourceColumnDefinition", {
    name: STRING,
    type: STRING,
    format: STRING,
    description: STRING,
    priority: INT32,
    jsonPath: STRING,
  });
  return struct(
    "CustomResourceDefinitionVersion",
    {
      name: STRING,
      served: BOOL,
      storage: BOOL,
      deprecated: BOOL,
      deprecationWarning: pointer(STRING),
      schema: pointer(struct("CustomResourceValidation", { openAPIV3Schema: pointer(schemaCodec()) })),
      subresources: pointer(struct("CustomResourceSubresources", { status: pointer(status), scale: pointer(scale) })),
      additionalPrinterColumns: list("v1.CustomResourceColumnDefinition", column),
      selectableFields: list("v1.SelectableField", struct("SelectableField", { jsonPath: STRING })),
    },
    ["name"],
  );
}

function readBytes(value: unknown): Json {
  if (Array.isArray(value) && value.every((byte) => byte === null || byte === (Number(byte) & 0xff))) return "";
  const digits = (STRING.read(value, 0) as string).replace(/[\r\n]/g, "");
  if (digits !== "" && !isBase64(digits)) throw new DecodeError("illegal base64 data");
  return digits;
}

function conversionCodec(): Codec {
  const service = struct("ServiceReference", {
    namespace: STRING,
    name: STRING,
    path: pointer(STRING),
    port: pointer(INT32),
  });
  const caBundle = { read: readBytes, zero: STRING.zero };
  const client = struct("WebhookClientConfig", { url: pointer(STRING), service: pointer(service), caBundle });
  const webhook = struct("WebhookConversion", {
    clientConfig: pointer(client),
    conversionReviewVersions: list("string", STRING),
  });
  return struct("CustomResourceConversion", { strategy: STRING, webhook: pointer(webhook) });
}

function crdCodec(): Codec {
  const strings = list("string", STRING);
  const names = struct(
    "CustomResourceDefinitionNames",
    { plural: STRING, singular: STRING, shortNames: strings, kind: STRING, listKind: STRING, categories: strings },
    ["plural", "kind"],
  );
  const spec = struct(
    "CustomResourceDefinitionSpec",
    {
      group: STRING,
      names,
      scope: STRING,
      versions: pointer(list("v1.CustomResourceDefinitionVersion", versionCodec())),
      conversion: pointer(conversionCodec()),
      preserveUnknownFields: BOOL,
    },
    ["group", "names", "scope"],
  );
  const condition = struct("CustomResourceDefinitionCondition", {
    type: STRING,
    status: STRING,
    lastTransitionTime: TIME,
    reason: STRING,
    message: STRING,
  });
  const status = struct("CustomResourceDefinitionStatus", {
    conditions: list("v1.CustomResourceDefinitionCondition", condition),
    acceptedNames: names,
    storedVersions: strings,
  });
  return struct("CustomResourceDefinition", { apiVersion: STRING, kind: STRING, metadata: METADATA, spec, status }, [
    "metadata",
    "spec",
  ]);
}

const CRD = /* @__PURE__ */ crdCodec();

/** The keys that the server does not know and so drops, such as a misspelt keyword. */
export function findUnknownCrdKeys(crd: unknown, options: VersionOptions = {}): FieldPointer[] {
  const found: FieldPointer[] = [];
  CRD.findUnknown?.(crd, ROOT, found);
  if (!kubernetesOf(options).has("observedGeneration")) return found;
  return found.filter(({ field }) => !/^status(?:\.conditions\[\d+])?\.observedGeneration$/.test(field));
}

/** A private copy of a CRD in which every field has its type, or the first place where one has not. */
export function decodeCrd(crd: unknown): DecodedCrd | DecodeError {
  return attempt(() => CRD.read(crd, 0) as unknown as DecodedCrd);
}
