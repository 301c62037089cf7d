import { unicodeEscape } from "../../common/escape.ts";
import type { Json, JsonObject } from "../../common/json.ts";
import { printYaml } from "../../yaml/print.ts";
import type { NodeSelectorRequirement } from "../affinity.ts";
import { REQUIRED } from "../terms.ts";
import type { Condition, PolicyPlan } from "./policy.ts";

const AFFINITY = "request.object.spec.affinity";
const NODE_AFFINITY = `${AFFINITY}.nodeAffinity`;
const TERMS = `${NODE_AFFINITY}.${REQUIRED}.nodeSelectorTerms`;
const REQUIRED_POINTER = `/spec/affinity/nodeAffinity/${REQUIRED}`;
const EXPRESSIONS_POINTER = `${REQUIRED_POINTER}/nodeSelectorTerms/{{elementIndex}}/matchExpressions`;

/** A JMESPath string. Kyverno looks for braces and `$(` before it parses, so all that is not plain is escaped. */
function text(value: string): string {
  const escaped = value.replace(/[^\w ./:=,*?-]/g, unicodeEscape);
  return escaped === value ? `'${value}'` : `\`"${escaped}"\``;
}

/** Comparing is left to JMESPath: to `match` and `Equals`, * and ? are wildcards, and "1h" equals "60m". */
function precondition(test: string, value: boolean): JsonObject {
  return { key: `{{ ${test} }}`, operator: "Equals", value };
}

/** Something is there, and neither null nor empty. */
function filled(path: string): string {
  return `length(${path} || \`[]\`) > \`0\``;
}

function conditionTest(condition: Condition): JsonObject {
  if (condition.section === "namespaces") {
    const tests = condition.names.map((name) => `request.namespace == ${text(name)}`);
    return precondition(tests.join(" || "), condition.wanted);
  }
  const { section, key, value, wanted } = condition;
  const found = `request.object.metadata.${section}.${JSON.stringify(key)}`;
  return precondition(value === undefined ? `${found} != \`null\`` : `${found} == ${text(value)}`, wanted);
}

function sameRequirementTest({ key, operator, values = [] }: NodeSelectorRequirement): string {
  const others = values.length > 0 ? `values[?${values.map((value) => `@ != ${text(value)}`).join(" && ")}]` : "values";
  const tests = [
    `key == ${text(key)}`,
    `operator == ${text(operator)}`,
    ...values.map((value) => `contains(values || \`[]\`, ${text(value)})`),
    `!(${others})`,
  ];
  return `(${tests.join(" && ")})`;
}

function add(path: string, value: Json): JsonObject {
  return { patchesJson6902: printYaml([{ op: "add", path, value }]) };
}

function narrowTerms({ alongside, sufficient }: PolicyPlan): JsonObject {
  const hasExpressions = filled("element.matchExpressions");
  const isDone = filled(`element.matchExpressions[?${sufficient.map(sameRequirementTest).join(" || ")}]`);
  const each = (all: JsonObject[], patch: JsonObject): JsonObject => ({
    list: TERMS,
    preconditions: { all },
    ...patch,
  });
  return {
    foreach: [
      each(
        [precondition(hasExpressions, true), precondition(isDone, false)],
        add(`${EXPRESSIONS_POINTER}/-`, alongside),
      ),
      each(
        [precondition(hasExpressions, false), precondition(filled("element.matchFields"), true)],
        add(EXPRESSIONS_POINTER, [alongside]),
      ),
    ],
  };
}

/** A rule sees the patches of those before it. In this order, none makes a later one fire. */
function rulesOf(policy: PolicyPlan, conditions: readonly Condition[], prefix: string): JsonObject[] {
  const required = { nodeSelectorTerms: [{ matchExpressions: [policy.require] }] };
  const has = (path: string): JsonObject => precondition(filled(path), true);
  const lacks = (path: string): JsonObject => precondition(filled(path), false);
  const rule = (name: string, state: JsonObject[], mutate: JsonObject): JsonObject => ({
    name: prefix + name,
    match: { any: [{ resources: { kinds: ["Pod"], operations: ["CREATE"] } }] },
    preconditions: { all: [...conditions.map(conditionTest), ...state] },
    mutate,
  });
  return [
    rule("narrow-terms", [has(TERMS)], narrowTerms(policy)),
    rule("add-terms", [has(NODE_AFFINITY), lacks(TERMS)], add(REQUIRED_POINTER, required)),
    rule(
      "add-node-affinity",
      [has(AFFINITY), lacks(NODE_AFFINITY)],
      add("/spec/affinity/nodeAffinity", { [REQUIRED]: required }),
    ),
    rule("add-affinity", [lacks(AFFINITY)], add("/spec/affinity", { nodeAffinity: { [REQUIRED]: required } })),
  ];
}

/** A ClusterPolicy. It applies those of `earlier` that select the pod, then `policy`. */
export function kyvernoPolicy(policy: PolicyPlan, earlier: readonly PolicyPlan[]): JsonObject {
  const before = earlier.flatMap((other, index) =>
    rulesOf(other, [...policy.conditions, ...other.conditions], `earlier-${index + 1}-`),
  );
  return {
    apiVersion: "kyverno.io/v1",
    kind: "ClusterPolicy",
    metadata: { name: policy.name, annotations: { "pod-policies.kyverno.io/autogen-controllers": "none" } },
    spec: { background: false, rules: [...before, ...rulesOf(policy, policy.conditions, "")] },
  };
}
