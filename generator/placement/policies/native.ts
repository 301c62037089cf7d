import { quoteString } from "../../cel/print.ts";
import type { JsonObject } from "../../common/json.ts";
import { renderTemplate } from "../../common/templates.ts";
import type { NodeSelectorRequirement } from "../affinity.ts";
import { REQUIRED } from "../terms.ts";
import type { Condition, PolicyPlan } from "./policy.ts";

/** The first version in which MutatingAdmissionPolicy is beta. */
export const NATIVE_MINOR = 34;
const API_VERSION = "admissionregistration.k8s.io/v1beta1";
// Unlike the other lists, nodeSelectorTerms reaches a policy as null where it is left out.
const TERMS = `object.spec.?affinity.?nodeAffinity.?${REQUIRED}.?nodeSelectorTerms
  .optMap(terms, terms == null ? [] : terms).orValue([])`;

function list(values: readonly string[] = []): string {
  return `[${values.map(quoteString).join(", ")}]`;
}

function conditionTest({ section, key, value, wanted }: Condition): string {
  const found = `object.metadata.?${section}[?${quoteString(key)}]`;
  if (value === undefined) return `${wanted ? "" : "!"}${found}.hasValue()`;
  return `${found} ${wanted ? "==" : "!="} optional.of(${quoteString(value)})`;
}

function selection(policy: PolicyPlan): string {
  return policy.conditions.map(conditionTest).join(" &&\n");
}

function sameRequirementTest({ key, operator, values }: NodeSelectorRequirement): string {
  const sameValues = `sets.equivalent(e.?values.orValue([]), ${list(values)})`;
  return `e.key == ${quoteString(key)} && e.operator == ${quoteString(operator)} && ${sameValues}`;
}

/** The server refuses a map literal whose values differ in type, unless they are `dyn`. */
function literal({ key, operator, values }: NodeSelectorRequirement): string {
  const fields = [`"key": dyn(${quoteString(key)})`, `"operator": dyn(${quoteString(operator)})`];
  return `{${[...fields, ...(values ? [`"values": dyn(${list(values)})`] : [])].join(", ")}}`;
}

function mutation(policy: PolicyPlan, guard: string): JsonObject {
  const expression = renderTemplate("placement/mutation.cel.hbs", {
    name: policy.name,
    guard,
    terms: `{"nodeSelectorTerms": [{"matchExpressions": [${literal(policy.require)}]}]}`,
    alongside: literal(policy.alongside),
    sufficient: policy.sufficient.map(sameRequirementTest),
  });
  return { patchType: "JSONPatch", jsonPatch: { expression } };
}

/** A MutatingAdmissionPolicy and its binding. It applies those of `earlier` that select the pod, then `policy`. */
export function nativePolicy(policy: PolicyPlan, earlier: readonly PolicyPlan[]): JsonObject[] {
  const metadata = { name: policy.name };
  const pods = { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] };
  const spec = {
    matchConstraints: { resourceRules: [pods] },
    ...(policy.conditions.length > 0 && { matchConditions: [{ name: "selected", expression: selection(policy) }] }),
    failurePolicy: "Fail",
    reinvocationPolicy: "IfNeeded",
    variables: [{ name: "terms", expression: TERMS }],
    mutations: [...earlier.map((other) => mutation(other, selection(other))), mutation(policy, "")],
  };
  return [
    { apiVersion: API_VERSION, kind: "MutatingAdmissionPolicy", metadata, spec },
    { apiVersion: API_VERSION, kind: "MutatingAdmissionPolicyBinding", metadata, spec: { policyName: policy.name } },
  ];
}
