import { METADATA } from "../../admission/metadata/codec.ts";
import { ANY, type Codec, list, map, pointer, STRING, struct } from "../../admission/wire/decode.ts";
import { stringAt } from "../../common/json.ts";

export const POLICY_GROUP = "admissionregistration.k8s.io";
export const POLICY_TYPE = { apiVersion: `${POLICY_GROUP}/v1`, kind: "ValidatingAdmissionPolicy" };
export const BINDING_TYPE = { apiVersion: `${POLICY_GROUP}/v1`, kind: "ValidatingAdmissionPolicyBinding" };

/** In any version. */
export function isAdmissionKind(object: unknown, ...kinds: string[]): boolean {
  const isOfGroup = stringAt(object, ["apiVersion"])?.startsWith(`${POLICY_GROUP}/`) === true;
  return isOfGroup && kinds.includes(stringAt(object, ["kind"]) ?? "");
}

// These are the shapes once decoded: an empty list or string is absent.

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export interface ResourceRule {
  apiGroups?: string[];
  apiVersions?: string[];
  resources?: string[];
  operations?: string[];
  resourceNames?: string[];
  scope?: string;
}

export interface MatchResources {
  namespaceSelector?: LabelSelector;
  objectSelector?: LabelSelector;
  resourceRules?: ResourceRule[];
  excludeResourceRules?: ResourceRule[];
  matchPolicy?: string;
}

export interface NamedExpression {
  name: string;
  expression: string;
}

export interface Validation {
  expression: string;
  message?: string;
  messageExpression?: string;
  reason?: string;
}

export interface PolicySpec {
  paramKind?: { apiVersion?: string; kind?: string };
  matchConstraints?: MatchResources;
  matchConditions?: NamedExpression[];
  variables?: NamedExpression[];
  validations?: Validation[];
  auditAnnotations?: { key: string; valueExpression: string }[];
  failurePolicy?: string;
}

export interface ParamRef {
  name?: string;
  namespace?: string;
  selector?: LabelSelector;
  parameterNotFoundAction?: string;
}

export interface BindingSpec {
  policyName?: string;
  paramRef?: ParamRef;
  matchResources?: MatchResources;
  validationActions?: string[];
}

/** A struct whose absent fields the server fills in. */
function defaulted(codec: Codec, defaults: () => object): Codec {
  return { ...codec, read: (value, depth) => ({ ...defaults(), ...(codec.read(value, depth) as object) }) };
}

export function objectCodec(kind: string, fields: Record<string, Codec>): Codec {
  return struct(kind, { apiVersion: STRING, kind: STRING, metadata: METADATA, ...fields });
}

export function policyCodecs(): { policy: Codec; binding: Codec } {
  const strings = list("string", STRING);
  const option = pointer(STRING);
  const listOf = (name: string, fields: Record<string, Codec>, always: string[]): Codec =>
    list(`v1.${name}`, struct(name, fields, always));
  const selector = pointer(
    struct("LabelSelector", {
      matchLabels: map("string", STRING),
      matchExpressions: listOf("LabelSelectorRequirement", { key: STRING, operator: STRING, values: strings }, [
        "key",
        "operator",
      ]),
    }),
  );
  const rule = struct("NamedRuleWithOperations", {
    resourceNames: strings,
    operations: strings,
    apiGroups: strings,
    apiVersions: strings,
    resources: strings,
    scope: option,
  });
  const rules = list(
    "v1.NamedRuleWithOperations",
    defaulted(rule, () => ({ scope: "*" })),
  );
  const matchResources = defaulted(
    pointer(
      struct("MatchResources", {
        namespaceSelector: selector,
        objectSelector: selector,
        resourceRules: rules,
        excludeResourceRules: rules,
        matchPolicy: option,
      }),
    ),
    () => ({ matchPolicy: "Equivalent", namespaceSelector: {}, objectSelector: {} }),
  );
  const named = (name: string): Codec => listOf(name, { name: STRING, expression: STRING }, ["name", "expression"]);
  const validation = { expression: STRING, message: STRING, reason: option, messageExpression: STRING };
  const policy = struct("ValidatingAdmissionPolicySpec", {
    paramKind: pointer(struct("ParamKind", { apiVersion: STRING, kind: STRING })),
    matchConstraints: matchResources,
    validations: listOf("Validation", validation, ["expression"]),
    failurePolicy: option,
    auditAnnotations: listOf("AuditAnnotation", { key: STRING, valueExpression: STRING }, ["key", "valueExpression"]),
    matchConditions: named("MatchCondition"),
    variables: named("Variable"),
  });
  const binding = struct("ValidatingAdmissionPolicyBindingSpec", {
    policyName: STRING,
    paramRef: pointer(
      struct("ParamRef", { name: STRING, namespace: STRING, selector, parameterNotFoundAction: option }),
    ),
    matchResources,
    validationActions: strings,
  });
  return {
    policy: objectCodec(POLICY_TYPE.kind, { spec: defaulted(policy, () => ({ failurePolicy: "Fail" })), status: ANY }),
    binding: objectCodec(BINDING_TYPE.kind, { spec: binding }),
  };
}
