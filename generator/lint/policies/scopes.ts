import type { Reference, Scope } from "../../analysis/references.ts";
import type { VersionModel } from "../../crd/model.ts";
import { sharedStructuralOf } from "../../crd/structural.ts";
import type { Schema } from "../../crd/types.ts";
import type { Match, PolicySubject } from "./subject.ts";

const TEXT: Schema = { type: "string" };
const WHOLE: Schema = { type: "integer" };
const TEXTS: Schema = { type: "object", additionalProperties: TEXT };
const RECORDS: Schema = { type: "array", items: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };

/** A Scale leaves out a count of 0. */
const SCALE: Schema = {
  type: "object",
  required: ["status"],
  properties: {
    spec: { type: "object", properties: { replicas: WHOLE } },
    status: { type: "object", required: ["replicas"], properties: { replicas: WHOLE, selector: TEXT } },
  },
};

function metadataSchema(isNamespaced: boolean): Schema {
  const always = ["name", "uid", "resourceVersion", "creationTimestamp", ...(isNamespaced ? ["namespace"] : [])];
  const texts = [...always, "namespace", "generateName", "deletionTimestamp"].map((name) => [name, TEXT]);
  return {
    type: "object",
    required: [...always, "generation"],
    properties: {
      ...Object.fromEntries(texts),
      ...{ generation: WHOLE, deletionGracePeriodSeconds: WHOLE, labels: TEXTS, annotations: TEXTS },
      ...{ finalizers: { type: "array", items: TEXT }, ownerReferences: RECORDS, managedFields: RECORDS },
    },
  };
}

/** Unlike a rule, a policy sees all of `metadata`. Few CRDs require `spec`, though no object does without. */
function resourceSchema(schema: Schema, { crd }: VersionModel): Schema {
  const required = Array.isArray(schema.required) ? schema.required : [];
  return {
    ...schema,
    required: [...required, "apiVersion", "kind", "metadata", "spec"],
    properties: { ...schema.properties, apiVersion: TEXT, kind: TEXT, metadata: metadataSchema(crd.isNamespaced) },
  };
}

/** What `object`, `oldObject` and `params` are in each version that a policy sees, and in a Scale. */
export function scopesOf({ policy, crds, matches, kubernetes }: PolicySubject): { match: Match; scope: Scope }[] {
  const { apiVersion, kind } = policy.spec.paramKind ?? {};
  const params = crds
    .flatMap((crd) => (crd.kind === kind ? crd.versions : []))
    .find((one) => one.apiVersion === apiVersion);
  const named = (name: string, schema: Schema, version: VersionModel): [string, Reference] => [
    name,
    { node: sharedStructuralOf(resourceSchema(schema, version), kubernetes), path: [name] },
  ];
  const isScale = ({ subresource }: Match): boolean => subresource === "scale";
  return matches
    .filter((one) => one === matches.find((other) => other.seen === one.seen && isScale(other) === isScale(one)))
    .map((match) => {
      const schema = isScale(match) ? SCALE : match.seen.schema;
      const objects = ["object", "oldObject"].map((name) => named(name, schema, match.seen));
      return { match, scope: new Map([...objects, ...(params ? [named("params", params.schema, params)] : [])]) };
    });
}
