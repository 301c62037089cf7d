import type { Schema } from "../types.ts";

const TEXT = { type: "string" };
const FLAG = { type: "boolean" };
const INTEGER = { type: "integer" };

const described = (schema: object, description: string): object => ({ ...schema, description });
const listOf = (items: object): object => ({ type: "array", items });
const object = (properties: object): object => ({ type: "object", properties });
const texts = (...names: string[]): object => Object.fromEntries(names.map((name) => [name, TEXT]));

/** The fields of a resource's `metadata`, with what the CRD says of its names. */
export function metadataSchema(own: Schema | undefined): object {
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
