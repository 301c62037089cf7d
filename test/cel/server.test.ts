import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkCrd } from "../../generator/admission/index.ts";
import { plan } from "../../generator/cel/plan.ts";
import { celTypeOf, type Declared, declare } from "../../generator/crd/cel-types.ts";
import { toCelValue } from "../../generator/crd/cel-values.ts";
import { structuralOf } from "../../generator/crd/structural.ts";
import { compile, evaluate } from "./support.ts";

// answers/ holds what kube-apiserver said of each expression, with subject.json as `self`: 1.34.3 unless a line names
// another version.

const read = (name: string) => readFileSync(new URL(`answers/${name}`, import.meta.url), "utf8");
const table = (name: string) =>
  read(name)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

const { schema, value } = JSON.parse(read("subject.json"));
const node = structuralOf(schema);
const self = celTypeOf(declare(node) as Declared);
const scope = { types: { self, oldSelf: self }, values: { self: toCelValue(value, node) } };

test.for(table("values.jsonl"))("value of $given", ({ given, want, error }) => {
  const result = evaluate(`'%s'.format([dyn([${given}])])`, scope);
  expect({ value: result.value, error: result.error }).toEqual(error ? { error } : { value: `[${want}]` });
});

test.for(table("costs.jsonl"))("run-time cost of $given", ({ given, want }) => {
  expect(evaluate(given, scope).cost).toBe(want);
});

const compiled = table("compile.jsonl");

test.for(compiled.filter((line) => line.error))("compile error of $given", ({ given, kubernetes, error }) => {
  const checked = compile(given, scope.types, kubernetes);
  const result = checked.ok ? plan(checked) : checked;
  expect(result.ok || result.message.replace(/\n \|.*/g, "").replaceAll("ERROR: <input>:", "")).toBe(error);
});

/** Under a list that is sized to just pass the budget, the factor in the message shows the estimate. */
function estimateOf(rule: string, near: number, minor = 34): number {
  const maxItems = Math.ceil(12e6 / near);
  const spec = { type: "array", maxItems, items: { ...schema, "x-kubernetes-validations": [{ rule }] } };
  const version = { name: "v1", served: true, storage: true };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Cluster",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ ...version, schema: { openAPIV3Schema: { type: "object", properties: { spec } } } }],
    },
  };
  const messages = checkCrd(crd, { kubernetes: `1.${minor}` }).causes.map((cause) => cause.message);
  return Math.round((Number(/factor of ([\d.]+)x/.exec(messages.join())?.[1]) * 1e7) / maxItems);
}

test.for(compiled.filter((line) => line.estimate))("estimate of $given", ({ given, kubernetes, estimate }) => {
  expect(estimateOf(given, estimate, kubernetes)).toBe(estimate);
});
