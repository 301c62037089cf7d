import { type Json, type JsonObject, valueAt } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import { parseSchemaPath, type SchemaPath, schemaAt } from "../crd/path.ts";

// What Crossplane adds to the CRDs that it derives, as in crossplane-runtime's pkg/xcrd.

const TEXT = { type: "string" };
const TIME = { type: "string", format: "date-time" };
const TEXT_MAP = { type: "object", additionalProperties: TEXT };

function object(properties: JsonObject, required: string[] = []): JsonObject {
  return { type: "object", ...(required.length > 0 && { required }), properties };
}

function texts(required: string[], optional: string[] = []): JsonObject {
  return object(Object.fromEntries([...required, ...optional].map((name) => [name, TEXT])), required);
}

function choice(values: string[], chosen: Json | undefined): JsonObject {
  return { ...TEXT, enum: values, ...(chosen !== undefined && { default: chosen }) };
}

export const UPDATE_POLICIES = ["Automatic", "Manual"];
export const DELETE_POLICIES = ["Background", "Foreground"];

function compositionFields(updatePolicy: Json | undefined): JsonObject {
  return {
    compositionRef: texts(["name"]),
    compositionSelector: object({ matchLabels: TEXT_MAP }, ["matchLabels"]),
    compositionRevisionRef: texts(["name"]),
    compositionRevisionSelector: object({ matchLabels: TEXT_MAP }, ["matchLabels"]),
    compositionUpdatePolicy: choice(UPDATE_POLICIES, updatePolicy),
  };
}

export const CROSSPLANE_1_FIELDS = {
  publishConnectionDetailsTo: {
    description: "Only Crossplane 1 has this field.",
    ...object(
      {
        name: TEXT,
        configRef: { ...texts([], ["name"]), default: { name: "default" } },
        metadata: object({ labels: TEXT_MAP, annotations: TEXT_MAP, type: TEXT }),
      },
      ["name"],
    ),
  },
};

function statusFields(isLegacy: boolean): JsonObject {
  const condition = object(
    {
      lastTransitionTime: TIME,
      message: TEXT,
      observedGeneration: { type: "integer", format: "int64" },
      reason: TEXT,
      status: TEXT,
      type: TEXT,
    },
    ["lastTransitionTime", "reason", "status", "type"],
  );
  return {
    conditions: {
      description: "Conditions of the resource.",
      type: "array",
      items: condition,
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["type"],
    },
    ...(isLegacy && {
      connectionDetails: object({ lastPublishedTime: TIME }),
      claimConditionTypes: { type: "array", items: TEXT, "x-kubernetes-list-type": "set" },
    }),
  };
}

function column(name: string, jsonPath: string, more: JsonObject = {}): JsonObject {
  return { name, type: "string", jsonPath, ...more };
}

function columnsAround(...own: JsonObject[]): JsonObject[] {
  return [
    ...["Synced", "Ready"].map((type) => column(type.toUpperCase(), `.status.conditions[?(@.type=='${type}')].status`)),
    ...own,
    column("AGE", ".metadata.creationTimestamp", { type: "date" }),
  ];
}

export interface Additions {
  category: string;
  spec: JsonObject;
  status: JsonObject;
  columns: JsonObject[];
}

export function compositeAdditions(scope: Json, updatePolicy: Json): Additions {
  const isLegacy = scope === "LegacyCluster";
  const reference = texts(["apiVersion", "kind"], scope === "Namespaced" ? ["name"] : ["name", "namespace"]);
  const fields = {
    ...compositionFields(updatePolicy),
    resourceRefs: { type: "array", items: reference, "x-kubernetes-list-type": "atomic" },
  };
  const home = isLegacy ? ".spec" : ".spec.crossplane";
  return {
    category: "composite",
    spec: isLegacy
      ? {
          ...fields,
          claimRef: texts(["apiVersion", "kind", "namespace", "name"]),
          writeConnectionSecretToRef: texts(["name", "namespace"]),
        }
      : { crossplane: { description: "How Crossplane reconciles this composite resource.", ...object(fields) } },
    status: statusFields(isLegacy),
    columns: columnsAround(
      column("COMPOSITION", `${home}.compositionRef.name`),
      column("COMPOSITIONREVISION", `${home}.compositionRevisionRef.name`, { priority: 1 }),
    ),
  };
}

export function claimAdditions(deletePolicy: Json): Additions {
  return {
    category: "claim",
    spec: {
      ...compositionFields(undefined),
      compositeDeletePolicy: choice(DELETE_POLICIES, deletePolicy),
      resourceRef: texts(["apiVersion", "kind", "name"]),
      writeConnectionSecretToRef: texts(["name"]),
    },
    status: statusFields(true),
    columns: columnsAround(column("CONNECTION-SECRET", ".spec.writeConnectionSecretToRef.name")),
  };
}

const RECONCILED = ["spec.resourceRefs", "spec.crossplane.resourceRefs", "spec.resourceRef", "status.conditions"];

/** The fields of a composite or a claim that Crossplane must change for it to work. */
export function writtenByCrossplane({ crd, schema }: VersionModel): SchemaPath[] {
  const categories = [valueAt(crd.document, ["spec", "names", "categories"])].flat();
  const isDerived = categories.some((one) => one === "composite" || one === "claim");
  return isDerived ? RECONCILED.map(parseSchemaPath).filter((path) => schemaAt(schema, path)) : [];
}
