import { expect } from "vitest";
import { createValidator } from "../../generator/cluster/judge.ts";
import { compareCrds } from "../../generator/diff/index.ts";

export const changesBetween = (old, next, options?) => compareCrds(old, next, options).changes;

export const string = (more = {}) => ({ type: "string", ...more });
export const integer = (more = {}) => ({ type: "integer", ...more });
export const list = (items, more = {}) => ({ type: "array", items, ...more });
export const map = (values, more = {}) => ({ type: "object", additionalProperties: values, ...more });
export const object = (properties, more = {}) => ({ type: "object", properties, ...more });
export const rules = (...given) => ({
  "x-kubernetes-validations": given.map((rule) => (typeof rule === "string" ? { rule } : rule)),
});

export const versionOf = (root, more = {}) => ({
  name: "v1",
  served: true,
  storage: true,
  schema: { openAPIV3Schema: root },
  ...more,
});

export const crdOf = (versions, spec = {}) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.example.com" },
  spec: { group: "example.com", scope: "Cluster", names: { kind: "Widget", plural: "widgets" }, versions, ...spec },
});

/** A CRD whose `spec` has that schema. */
export const widget = (spec) => crdOf([versionOf(object({ spec }))]);

/** Whether a CRD takes a request with no cause and no unknown field. */
export function acceptor(crd) {
  const { validate } = createValidator([crd]);
  return ({ witness, old, subresource }) => {
    const { causes, unknownFields } = validate(witness, { old, subresource });
    return causes.length + unknownFields.length === 0;
  };
}

export function expectWitnessesToHold(changes, before, after) {
  const [acceptedBefore, acceptedAfter] = [acceptor(before), acceptor(after)];
  for (const change of changes.filter(({ witness }) => witness)) {
    expect([change.effect, acceptedBefore(change), acceptedAfter(change)], change.message).toEqual([
      "breaking",
      true,
      false,
    ]);
    if (change.old) expect(acceptedBefore({ witness: change.old }), change.message).toBe(true);
  }
}

export const WEBHOOK = {
  conversion: {
    strategy: "Webhook",
    webhook: { conversionReviewVersions: ["v1"], clientConfig: { service: { namespace: "a", name: "a" } } },
  },
};
