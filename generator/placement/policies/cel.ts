import { quoteString } from "../../cel/print.ts";
import type { JsonObject } from "../../common/json.ts";
import { renderTemplate } from "../../common/templates.ts";
import type { NodeSelectorRequirement } from "../affinity.ts";
import { REQUIRED } from "../terms.ts";
import type { Condition, PolicyPlan } from "./policy.ts";

// Unlike the other lists, nodeSelectorTerms reaches a policy as null where it is left out.
const TERMS = `object.spec.?affinity.?nodeAffinity.?${REQUIRED}.?nodeSelectorTerms
  .optMap(terms, terms == null ? [] : terms).orValue([])`;

/** How an engine's CEL reads a field that may be left out. */
interface Dialect {
  isSet(parent: string, field: string): string;
  listAt(parent: string, field: string): string;
}

/** The server has dropped nulls and empty lists before a policy sees the pod. */
const NATIVE: Dialect = {
  isSet: (parent, field) => (parent.includes("?") ? `${parent}.?${field}.hasValue()` : `has(${parent}.${field})`),
  listAt: (parent, field) => `${parent}.?${field}.orValue([])`,
};

/** `kyverno apply` passes a manifest as it is written, with its nulls and empty lists. */
const filled = (parent: string, field: string): string => `optional.ofNonZeroValue(${parent}.?${field}.orValue(null))`;
const KYVERNO: Dialect = {
  isSet: (parent, field) => `${filled(parent, field)}.hasValue()`,
  listAt: (parent, field) => `${filled(parent, field)}.orValue([])`,
};

function list(values: readonly string[] = []): string {
  return `[${values.map(quoteString).join(", ")}]`;
}

function conditionTest(condition: Condition): string {
  if (condition.section === "namespaces") {
    const test = `request.namespace in ${list(condition.names)}`;
    return condition.wanted ? test : `!(${test})`;
  }
  const { section, key, value, wanted } = condition;
  const found = `object.metadata.?${section}[?${quoteString(key)}]`;
  if (value === undefined) return `${wanted ? "" : "!"}${found}.hasValue()`;
  return `${found} ${wanted ? "==" : "!="} optional.of(${quoteString(value)})`;
}

function selection(policy: PolicyPlan): string {
  return policy.conditions.map(conditionTest).join(" &&\n");
}

function sameRequirementTest({ key, operator, values }: NodeSelectorRequirement, { listAt }: Dialect): string {
  const sameValues = `sets.equivalent(${listAt("e", "values")}, ${list(values)})`;
  return `e.key == ${quoteString(key)} && e.operator == ${quoteString(operator)} && ${sameValues}`;
}

/** The server refuses a map literal whose values differ in type, unless they are `dyn`. */
function literal({ key, operator, values }: NodeSelectorRequirement): string {
  const fields = [`"key": dyn(${quoteString(key)})`, `"operator": dyn(${quoteString(operator)})`];
  return `{${[...fields, ...(values ? [`"values": dyn(${list(values)})`] : [])].join(", ")}}`;
}

function mutation(policy: PolicyPlan, guard: string, dialect: Dialect): JsonObject {
  const expression = renderTemplate("placement/mutation.cel.hbs", {
    name: policy.name,
    guard,
    hasAffinity: dialect.isSet("object.spec", "affinity"),
    hasNodeAffinity: dialect.isSet("object.spec.?affinity", "nodeAffinity"),
    hasExpressions: dialect.isSet("term", "matchExpressions"),
    hasFields: dialect.isSet("term", "matchFields"),
    expressions: dialect.listAt("term", "matchExpressions"),
    terms: `{"nodeSelectorTerms": [{"matchExpressions": [${literal(policy.require)}]}]}`,
    alongside: literal(policy.alongside),
    sufficient: policy.sufficient.map((requirement) => sameRequirementTest(requirement, dialect)),
  });
  return { patchType: "JSONPatch", jsonPatch: { expression } };
}

/** Applies those of `earlier` that select the pod, then `policy`. */
function specOf(policy: PolicyPlan, earlier: readonly PolicyPlan[], dialect: Dialect): JsonObject {
  const pods = { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] };
  return {
    matchConstraints: { resourceRules: [pods] },
    ...(policy.conditions.length > 0 && { matchConditions: [{ name: "selected", expression: selection(policy) }] }),
    failurePolicy: "Fail",
    reinvocationPolicy: "IfNeeded",
    variables: [{ name: "terms", expression: TERMS }],
    mutations: [...earlier.map((other) => mutation(other, selection(other), dialect)), mutation(policy, "", dialect)],
  };
}

/** A MutatingAdmissionPolicy and its binding. */
export function nativePolicy(policy: PolicyPlan, earlier: readonly PolicyPlan[], version: string): JsonObject[] {
  const [apiVersion, metadata] = [`admissionregistration.k8s.io/${version}`, { name: policy.name }];
  return [
    { apiVersion, kind: "MutatingAdmissionPolicy", metadata, spec: specOf(policy, earlier, NATIVE) },
    { apiVersion, kind: "MutatingAdmissionPolicyBinding", metadata, spec: { policyName: policy.name } },
  ];
}

/** Kyverno's MutatingPolicy. */
export function kyvernoCelPolicy(policy: PolicyPlan, earlier: readonly PolicyPlan[]): JsonObject {
  // Left to itself, Kyverno copies a policy on pods to their controllers, where its paths lead nowhere.
  const autogen = { podControllers: { controllers: [] } };
  return {
    apiVersion: "policies.kyverno.io/v1",
    kind: "MutatingPolicy",
    metadata: { name: policy.name },
    spec: { autogen, ...specOf(policy, earlier, KYVERNO) },
  };
}
