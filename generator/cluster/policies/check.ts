import {
  duplicate,
  forbidden,
  internalError,
  invalid,
  invalidFor,
  notSupported,
  required,
  tooMany,
} from "../../admission/causes.ts";
import { type FieldPointer, ROOT } from "../../admission/field-pointer.ts";
import { checkLabels, pathSegmentName } from "../../admission/metadata/check.ts";
import type { LocatedCause } from "../../admission/types.ts";
import { RESERVED_WORDS } from "../../cel/syntax/parser.ts";
import {
  dns1035LabelErrors,
  dns1123SubdomainErrors,
  labelValueErrors,
  qualifiedNameErrors,
} from "../../kube/formats/names.ts";
import { byteLength, trimSpace } from "../../kube/formats/text.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { compilePolicy, type PolicyExpression } from "./compile.ts";
import type { BindingSpec, LabelSelector, MatchResources, ParamRef, PolicySpec, ResourceRule } from "./spec.ts";

// Why the server refuses a policy or a binding.

type Causes = LocatedCause[];

const SPEC = /* @__PURE__ */ ROOT.child("spec");
const MAX_CONDITIONS = 64;
const MAX_ANNOTATIONS = 20;
const MAX_ANNOTATION_BYTES = 5120;

const when = (condition: unknown, cause: LocatedCause): Causes => (condition ? [cause] : []);

function oneOf(pointer: FieldPointer, value: string | undefined, supported: string[]): Causes {
  return value === undefined || supported.includes(value) ? [] : [notSupported(pointer, value, supported)];
}

function repeats(values: readonly string[], pointerAt: (index: number) => FieldPointer): Causes {
  return values.flatMap((value, index) => when(values.indexOf(value) < index, duplicate(pointerAt(index), value)));
}

function checkSelector(selector: LabelSelector | undefined, pointer: FieldPointer, kubernetes: Kubernetes): Causes {
  const ofExpressions = (selector?.matchExpressions ?? []).flatMap(({ key, operator, values = [] }, index) => {
    const at = pointer.child("matchExpressions").entry(index);
    const takesValues = operator === "In" || operator === "NotIn";
    const takesNone = operator === "Exists" || operator === "DoesNotExist";
    return [
      ...when(
        takesValues && values.length === 0,
        required(at.child("values"), "must be specified when `operator` is 'In' or 'NotIn'"),
      ),
      ...when(
        takesNone && values.length > 0,
        forbidden(at.child("values"), "may not be specified when `operator` is 'Exists' or 'DoesNotExist'"),
      ),
      ...when(!takesValues && !takesNone, invalid(at.child("operator"), operator, "not a valid selector operator")),
      ...invalidFor(at.child("key"), key, qualifiedNameErrors(key, kubernetes)),
      ...values.flatMap((value, n) =>
        invalidFor(at.child("values").entry(n), value, labelValueErrors(value, kubernetes)),
      ),
    ];
  });
  return [...checkLabels(selector?.matchLabels ?? {}, pointer.child("matchLabels"), kubernetes), ...ofExpressions];
}

function checkResources(resources: string[], pointer: FieldPointer): Causes {
  const ofEntries = resources.flatMap((entry, index) => {
    if (!entry.includes("/")) return when(entry === "", required(pointer.entry(index)));
    const wider = [entry.replace(/\/.*/s, "/*"), entry.replace(/^[^/]*/, "*")];
    return wider
      .filter((wildcard) => resources.slice(0, index).includes(wildcard))
      .map((wildcard) =>
        invalid(pointer.entry(index), entry, `if '${wildcard}' is present, must not specify ${entry}`),
      );
  });
  // The server looks only at the last entry without a subresource.
  const last = resources.findLast((entry) => entry !== "" && !entry.includes("/"));
  return [
    ...when(resources.length === 0, required(pointer)),
    ...ofEntries,
    ...when(
      resources.length > 1 && resources.includes("*/*"),
      invalid(pointer, resources, "if '*/*' is present, must not specify other resources"),
    ),
    ...when(
      resources.includes("*") && last !== "*",
      invalid(pointer, resources, "if '*' is present, must not specify other resources without subresources"),
    ),
  ];
}

function checkRule(rule: ResourceRule, pointer: FieldPointer): Causes {
  const { resourceNames = [], operations = [], apiVersions = [], resources = [] } = rule;
  const choice = (key: "operations" | "apiGroups" | "apiVersions", noun: string): Causes => {
    const values = rule[key] ?? [];
    if (values.length === 0) return [required(pointer.child(key))];
    const detail = `if '*' is present, must not specify other ${noun}`;
    return when(values.length > 1 && values.includes("*"), invalid(pointer.child(key), values, detail));
  };
  const nameAt = (index: number): FieldPointer => pointer.child("resourceNames").entry(index);
  return [
    ...resourceNames.flatMap((name, index) => invalidFor(nameAt(index), name, pathSegmentName(name, false))),
    ...repeats(resourceNames, nameAt),
    ...choice("operations", "operations"),
    ...operations.flatMap((operation, index) =>
      oneOf(pointer.child("operations").entry(index), operation, ["*", "CONNECT", "CREATE", "DELETE", "UPDATE"]),
    ),
    ...choice("apiGroups", "API groups"),
    ...choice("apiVersions", "API versions"),
    ...apiVersions.flatMap((version, index) => when(!version, required(pointer.child("apiVersions").entry(index)))),
    ...checkResources(resources, pointer.child("resources")),
    ...oneOf(pointer.child("scope"), rule.scope, ["*", "Cluster", "Namespaced"]),
  ];
}

function checkMatch(match: MatchResources, pointer: FieldPointer, kubernetes: Kubernetes): Causes {
  return [
    ...oneOf(pointer.child("matchPolicy"), match.matchPolicy, ["Equivalent", "Exact"]),
    ...(["namespaceSelector", "objectSelector"] as const).flatMap((key) =>
      checkSelector(match[key], pointer.child(key), kubernetes),
    ),
    ...(["resourceRules", "excludeResourceRules"] as const).flatMap((key) =>
      (match[key] ?? []).flatMap((rule, index) => checkRule(rule, pointer.child(key).entry(index))),
    ),
  ];
}

function checkParamKind({ apiVersion = "", kind = "" }: NonNullable<PolicySpec["paramKind"]>): Causes {
  const [atVersion, atKind] = [SPEC.child("paramKind").child("apiVersion"), SPEC.child("paramKind").child("kind")];
  const joined = (pointer: FieldPointer, value: string, complaints: string[], prefix = ""): Causes =>
    when(complaints.length > 0, invalid(pointer, value, prefix + complaints.join(",")));
  const ofKind = kind
    ? joined(atKind, kind, dns1035LabelErrors(kind.toLowerCase()), "may have mixed case, but should otherwise match: ")
    : [required(atKind)];
  const [version = "", group = "", ...more] = apiVersion.split("/").reverse();
  if (!apiVersion) return [required(atVersion), ...ofKind];
  if (more.length > 0)
    return [invalid(atVersion, apiVersion, `unexpected GroupVersion string: ${apiVersion}`), ...ofKind];
  return [
    ...joined(atVersion, group, group ? dns1123SubdomainErrors(group) : []),
    ...(version
      ? joined(atVersion, version, dns1035LabelErrors(version))
      : [invalid(atVersion, apiVersion, "version must be specified")]),
    ...ofKind,
  ];
}

function checkExpression({ source, path, error }: PolicyExpression): Causes {
  const [, list, index, key] = path as [string, string, number, string];
  const pointer = SPEC.child(list).entry(index).child(key);
  const text = trimSpace(source);
  if (key === "messageExpression" && !text) return [invalid(pointer, source, "must be non-empty if specified")];
  if (!text) return [required(pointer, list === "matchConditions" ? "" : `${key} is not specified`)];
  if (key === "valueExpression" && byteLength(text) > MAX_ANNOTATION_BYTES)
    return [required(pointer, `must not exceed ${MAX_ANNOTATION_BYTES} bytes in length`)];
  if (error === undefined) return [];
  return [error.startsWith("program") ? internalError(pointer, error) : invalid(pointer, source, error)];
}

function checkConditionNames({ matchConditions = [] }: PolicySpec, kubernetes: Kubernetes): Causes {
  const list = SPEC.child("matchConditions");
  const names = matchConditions.map(({ name }) => name);
  return [
    ...when(names.length > MAX_CONDITIONS, tooMany(list, names.length, MAX_CONDITIONS)),
    ...names.flatMap((name, index) => {
      const pointer = list.entry(index).child("name");
      if (!name) return [required(pointer)];
      const isRepeated = names.indexOf(name) < index;
      return [
        ...invalidFor(pointer, name, qualifiedNameErrors(name, kubernetes)),
        ...when(isRepeated, duplicate(pointer, name)),
      ];
    }),
  ];
}

function checkVariableNames({ variables = [] }: PolicySpec, kubernetes: Kubernetes): Causes {
  const detail = `${kubernetes.has("shortDetails") ? "must be" : "name is not"} a valid CEL identifier`;
  return variables.flatMap(({ name }, index) => {
    const pointer = SPEC.child("variables").entry(index).child("name");
    if (!trimSpace(name)) return [required(pointer, "name is not specified")];
    const isReserved = RESERVED_WORDS.has(name) || ["true", "false", "null", "in"].includes(name);
    return when(isReserved || !/^[_a-zA-Z]\w*$/.test(name), invalid(pointer, name, detail));
  });
}

function checkMessages({ validations = [] }: PolicySpec, kubernetes: Kubernetes): Causes {
  const must = kubernetes.has("shortDetails") ? "must" : "message must";
  return validations.flatMap(({ message = "", reason }, index) => {
    const at = SPEC.child("validations").entry(index);
    const text = trimSpace(message);
    return [
      ...when(message && !text, invalid(at.child("message"), message, `${must} be non-empty if specified`)),
      ...when(/[\n\r]/.test(text), invalid(at.child("message"), message, `${must} not contain line breaks`)),
      ...oneOf(at.child("reason"), reason, ["Forbidden", "Invalid", "RequestEntityTooLarge"]),
    ];
  });
}

function checkAnnotationKeys({ auditAnnotations = [] }: PolicySpec, name: string, kubernetes: Kubernetes): Causes {
  const list = SPEC.child("auditAnnotations");
  const keyAt = (index: number): FieldPointer => list.entry(index).child("key");
  const keys = auditAnnotations.map(({ key }) => key);
  const detail = `must not have more than ${MAX_ANNOTATIONS} auditAnnotations`;
  return [
    ...when(keys.length > MAX_ANNOTATIONS, invalid(list, undefined, detail)),
    ...keys.flatMap((key, index) =>
      invalidFor(keyAt(index), `${name}/${key}`, qualifiedNameErrors(`${name}/${key}`, kubernetes)),
    ),
    ...repeats(keys, keyAt),
  ];
}

export function checkPolicy(spec: PolicySpec, name: string, kubernetes: Kubernetes): Causes {
  const { paramKind, matchConstraints: match } = spec;
  const atMatch = SPEC.child("matchConstraints");
  const empty = spec.validations || spec.auditAnnotations ? [] : ["validations", "auditAnnotations"];
  return [
    ...oneOf(SPEC.child("failurePolicy"), spec.failurePolicy, ["Fail", "Ignore"]),
    ...(paramKind ? checkParamKind(paramKind) : []),
    ...(match ? checkMatch(match, atMatch, kubernetes) : [required(atMatch)]),
    ...when(match && !match.resourceRules, required(atMatch.child("resourceRules"))),
    ...checkConditionNames(spec, kubernetes),
    ...checkVariableNames(spec, kubernetes),
    ...compilePolicy(spec, kubernetes).all.flatMap(checkExpression),
    ...empty.map((key) => required(SPEC.child(key), "validations or auditAnnotations must contain at least one item")),
    ...checkMessages(spec, kubernetes),
    ...checkAnnotationKeys(spec, name, kubernetes),
  ];
}

function checkParamRef({ name, selector, parameterNotFoundAction: action }: ParamRef, kubernetes: Kubernetes): Causes {
  const at = SPEC.child("paramRef");
  const clashing = name && selector ? ["name", "selector"] : [];
  const atAction = at.child("parameterNotFoundAction");
  return [
    ...(name ? invalidFor(at.child("name"), name, pathSegmentName(name, false)) : []),
    ...checkSelector(selector, at.child("selector"), kubernetes),
    ...clashing.map((key) => forbidden(at.child(key), "name and selector are mutually exclusive")),
    ...when(!name && !selector, required(at, "one of name or selector must be specified")),
    ...(action ? oneOf(atAction, action, ["Deny", "Allow"]) : [required(atAction)]),
  ];
}

export function checkBinding(spec: BindingSpec, kubernetes: Kubernetes): Causes {
  const { policyName, paramRef, matchResources, validationActions: actions = [] } = spec;
  const [atName, atActions] = [SPEC.child("policyName"), SPEC.child("validationActions")];
  const clash =
    "must not contain both Deny and Warn (repeating the same validation failure information in the API response and headers serves no purpose)";
  return [
    ...(policyName ? invalidFor(atName, policyName, dns1123SubdomainErrors(policyName)) : [required(atName)]),
    ...(paramRef ? checkParamRef(paramRef, kubernetes) : []),
    ...(matchResources ? checkMatch(matchResources, SPEC.child("matchResources"), kubernetes) : []),
    ...actions.flatMap((action, index) => oneOf(atActions.entry(index), action, ["Audit", "Deny", "Warn"])),
    ...repeats(actions, (index) => atActions.entry(index)),
    ...when(actions.includes("Deny") && actions.includes("Warn"), invalid(atActions, actions, clash)),
    ...when(actions.length === 0, required(atActions, "at least one validation action is required")),
  ];
}
