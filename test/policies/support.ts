import { printYaml } from "../../generator/yaml/print.ts";
import { widgetCrd } from "../support/widgets.ts";

const GROUP = "admissionregistration.k8s.io/v1";
const TEXT = { type: "string" };

export const SPEC = {
  type: "object",
  required: ["size"],
  properties: {
    size: { type: "integer" },
    replicas: { type: "integer" },
    mode: { type: "string", default: "auto" },
    note: TEXT,
    "read-only": { type: "boolean" },
    tags: { type: "array", items: TEXT },
    ports: {
      type: "array",
      items: { type: "object", required: ["number"], properties: { name: TEXT, number: { type: "integer" } } },
    },
    free: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  },
};

export const CRD = widgetCrd({ v1: SPEC });

export const rule = (more = {}) => ({
  ...{ apiGroups: ["example.com"], apiVersions: ["*"], operations: ["CREATE", "UPDATE"], resources: ["widgets"] },
  ...more,
});

export const matching = (more = {}, match = {}) => ({ matchConstraints: { resourceRules: [rule(more)], ...match } });
export const ON_CRDS = matching({ apiGroups: ["apiextensions.k8s.io"], resources: ["customresourcedefinitions"] });

/** A validation is its expression, or the whole of it. */
export function policy(validations, spec = {}, name = "p") {
  const listed = [validations].flat().map((one) => (typeof one === "string" ? { expression: one } : one));
  return {
    ...{ apiVersion: GROUP, kind: "ValidatingAdmissionPolicy", metadata: { name } },
    spec: { ...matching(), validations: listed, ...spec },
  };
}

export const binding = (spec = {}, name = "p") => ({
  ...{ apiVersion: GROUP, kind: "ValidatingAdmissionPolicyBinding", metadata: { name } },
  spec: { policyName: name, validationActions: ["Deny"], ...spec },
});

export const widget = (spec = {}, metadata = {}) => ({
  ...{ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w", namespace: "shop", ...metadata } },
  spec: { size: 1, ...spec },
});

export const namespace = (name: string, labels = {}) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, labels },
});

export const CONFIG_MAP = { apiVersion: "v1", kind: "ConfigMap" };
export const configMap = (data, metadata = {}) => ({
  ...CONFIG_MAP,
  metadata: { name: "limits", namespace: "shop", ...metadata },
  data,
});

export const variables = (named: Record<string, string>) =>
  Object.entries(named).map(([name, expression]) => ({ name, expression }));

export const yaml = (...objects) => objects.map((one) => printYaml(JSON.parse(JSON.stringify(one)))).join("---\n");
