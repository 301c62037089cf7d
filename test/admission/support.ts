export const STRING = { type: "string" };
export const INTEGER = { type: "integer" };

export const object = (properties, more = {}) => ({ type: "object", properties, ...more });
export const list = (items, more = {}) => ({ type: "array", items, ...more });
export const map = (additionalProperties, more = {}) => ({ type: "object", additionalProperties, ...more });

export const rules = (...given) => ({
  "x-kubernetes-validations": given.map((rule) => (typeof rule === "string" ? { rule } : rule)),
});

export function crdWithRoot(root, version = {}) {
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "gizmos.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Gizmo", plural: "gizmos" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: root }, ...version }],
    },
  };
}

export const crdWith = (spec, version = {}) => crdWithRoot(object({ spec }), version);

export const gizmo = (spec, more = {}) => ({
  apiVersion: "example.com/v1",
  kind: "Gizmo",
  metadata: { name: "a" },
  spec,
  ...more,
});

export const ROOT_PATH = ["spec", "versions", 0, "schema", "openAPIV3Schema"];
export const SPEC_PATH = [...ROOT_PATH, "properties", "spec"];

export function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** Every place in a value, as its holder and its key. */
export function spotsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...spotsIn(value[key])]);
}
