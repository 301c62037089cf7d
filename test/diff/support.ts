import { expect } from "vitest";
import { createCluster } from "../../generator/cluster/index.ts";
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

const dataOf = ({ metadata: { labels } = {}, ...data } = {}) => ({ ...data, labels });

/** The answers to a history on the public cluster. Without `next`, the upgrade is left out. */
function answersTo(history, old, next?) {
  const { send } = createCluster();
  expect(send({ verb: "create", object: old }).causes).toEqual([]);
  return history.map((step) => send(step === "upgrade" ? { verb: "replace", object: next ?? old } : step));
}

/** Each history works without the upgrade, and ends otherwise with it. So does each witness, as a single request. */
export function expectEvidenceToHold(changes, before, after) {
  const [acceptedBefore, acceptedAfter] = [acceptor(before), acceptor(after)];
  for (const { effect, history, message } of changes.filter(({ history }) => history)) {
    const [control, upgraded] = [answersTo(history, before), answersTo(history, before, after)];
    expect([effect, control.filter(({ code }) => code >= 300)], message).toEqual(["breaking", []]);
    if (upgraded[history.indexOf("upgrade")].code >= 300) continue;
    expect(dataOf(upgraded.at(-1).object), message).not.toEqual(dataOf(control.at(-1).object));
  }
  for (const change of changes.filter(({ witness }) => witness)) {
    expect([change.history?.length > 1, acceptedBefore(change), acceptedAfter(change)], change.message).toEqual([
      true,
      true,
      change.loss === "read" ? expect.anything() : change.loss === "write",
    ]);
  }
}

export const WEBHOOK = {
  conversion: {
    strategy: "Webhook",
    webhook: { conversionReviewVersions: ["v1"], clientConfig: { service: { namespace: "a", name: "a" } } },
  },
};
