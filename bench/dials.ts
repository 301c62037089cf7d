import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Json, JsonObject } from "../generator/common/json.ts";
import { printYaml } from "../generator/yaml/print.ts";

// A made-up kind, the Dial, whose CRD grows in one direction at a time. Each function returns the name of what it wrote.

const fieldNames = (count: number): string[] => Array.from({ length: count }, (_, index) => `f${index}`);

function integers(count: number): JsonObject {
  return {
    type: "object",
    properties: Object.fromEntries(fieldNames(count).map((name) => [name, { type: "integer" }])),
  };
}

function write(folder: string, name: string, value: Json): string {
  writeFileSync(join(folder, `${name}.yaml`), printYaml(value));
  return `${name}.yaml`;
}

/** It has a version for each of `specs`. */
function writeCrd(folder: string, name: string, specs: readonly Json[]): string {
  const versions = specs.map((spec, index) => {
    const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
    return { name: `v${index + 1}`, served: true, storage: index === 0, schema };
  });
  return write(folder, `${name}-crd`, {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "dials.example.com" },
    spec: { group: "example.com", scope: "Cluster", names: { kind: "Dial", plural: "dials" }, versions },
  });
}

function writeProject(folder: string, name: string, spec: Json, rules: Json[]): string {
  return write(folder, name, { crds: writeCrd(folder, name, [spec]), output: { crds: "out/crds" }, rules });
}

const limitOn = (name: string, most: number): JsonObject => ({
  rule: `!has(self.${name}) || self.${name} <= ${most}`,
  message: `${name} is too big`,
});

/** A config with a rule on each of so many fields. */
export function writeFieldRules(folder: string, count: number): string {
  const rules = fieldNames(count).map((name, index) => ({
    path: `spec.${name}`,
    rule: `self <= ${index}`,
    message: "too big",
  }));
  return writeProject(folder, `field-rules-${count}`, integers(count), rules);
}

/** The same, with all the rules on the object that has the fields. */
export function writeObjectRules(folder: string, count: number): string {
  const rules = fieldNames(count).map((name, index) => ({ path: "spec", ...limitOn(name, index) }));
  return writeProject(folder, `object-rules-${count}`, integers(count), rules);
}

/** A config with an immutable field below so many optional objects. */
export function writeDeepImmutable(folder: string, depth: number): string {
  const steps = fieldNames(depth);
  const spec = steps.reduceRight((inner: Json, name) => ({ type: "object", properties: { [name]: inner } }), {
    type: "integer",
  });
  return writeProject(folder, `deep-${depth}`, spec, [{ path: ["spec", ...steps].join("."), immutable: true }]);
}

/** An old CRD with so many rules on one object, and a new one in which each is stricter. */
export function writeTightenedRules(folder: string, count: number): string[] {
  return [100, 50].map((most) => {
    const rules = fieldNames(count).map((name) => limitOn(name, most));
    return writeCrd(folder, `most-${most}-${count}`, [{ ...integers(count), "x-kubernetes-validations": rules }]);
  });
}

/** A CRD with so many versions, each with a field more than the one before and a rule for each of its first twenty. */
export function writeVersions(folder: string, count: number): string {
  const rules = fieldNames(20).map((name) => limitOn(name, 100));
  const specs = Array.from({ length: count }, (_, index) => ({
    ...integers(rules.length + index),
    "x-kubernetes-validations": rules,
  }));
  return writeCrd(folder, `versions-${count}`, specs);
}
