import { Unknown } from "../../cel/values.ts";
import { type JsonObject, stringAt, valueAt } from "../../common/json.ts";
import type { CrdModel, VersionModel } from "../../crd/model.ts";
import { Kind } from "../kind.ts";
import type { BoundPolicy } from "./source.ts";
import type { LabelSelector, MatchResources, ResourceRule } from "./spec.ts";

/** What resource rules look at in a request. */
export interface Target {
  version: VersionModel;
  plural: string;
  subresource: string;
  operation: string;
  /** Without one, a rule matches if it does for some name. */
  name: string | undefined;
}

/** A label's value, or why it cannot be known. */
export type Labels = (key: string) => string | undefined | Unknown;

export const labelsIn =
  (object: JsonObject | undefined): Labels =>
  (key) =>
    stringAt(object, ["metadata", "labels", key]);

/** One that is false decides, whatever the others are. */
export function allOf(answers: readonly (boolean | Unknown)[]): boolean | Unknown {
  return !answers.includes(false) && (answers.find((answer) => answer instanceof Unknown) ?? true);
}

export function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Labels): boolean | Unknown {
  const equalities = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: "In", values: [value] }));
  return allOf(
    [...equalities, ...matchExpressions].map(({ key, operator, values }) => {
      const value = labels(key);
      if (value instanceof Unknown) return value;
      const isThere = value !== undefined && (values?.includes(value) ?? true);
      return isThere === (operator === "In" || operator === "Exists");
    }),
  );
}

const admits = (listed: readonly string[] = [], value: string): boolean =>
  listed.includes("*") || listed.includes(value);

function ruleMatches(rule: ResourceRule, target: Target, { name: version, crd }: VersionModel): boolean {
  const { plural, subresource, operation, name } = target;
  const { scope = "*", resourceNames, resources = [] } = rule;
  return (
    admits(rule.apiGroups, crd.group) &&
    admits(rule.apiVersions, version) &&
    admits(rule.operations, operation) &&
    admits([scope], crd.isNamespaced ? "Namespaced" : "Cluster") &&
    resources.some((entry) => {
      const [resource = "", ...rest] = entry.split("/");
      return admits([resource], plural) && admits([rest.join("/")], subresource);
    }) &&
    (!resourceNames || name === undefined || resourceNames.includes(name))
  );
}

function versionAmong(rules: readonly ResourceRule[], isExact: boolean, target: Target): VersionModel | undefined {
  const { version, subresource } = target;
  if (rules.some((rule) => ruleMatches(rule, target, version))) return version;
  if (isExact) return undefined;
  const equivalents = version.crd.versions.filter(
    ({ isServed, isStorage, hasStatus, scale }) =>
      (isServed || isStorage) && (subresource === "status" ? hasStatus : subresource === "" || scale),
  );
  for (const rule of rules) {
    const found = equivalents.find((other) => ruleMatches(rule, target, other));
    if (found) return found;
  }
  return undefined;
}

/** The version in which resource rules take a request, if they do. Selectors are not asked. */
export function matchedVersion(match: MatchResources, target: Target): VersionModel | undefined {
  const { resourceRules, excludeResourceRules = [] } = match;
  const isExact = match.matchPolicy === "Exact";
  const exclusions = excludeResourceRules.filter(({ resourceNames }) => target.name !== undefined || !resourceNames);
  if (versionAmong(exclusions, isExact, target)) return undefined;
  return resourceRules ? versionAmong(resourceRules, isExact, target) : target.version;
}

/** Every kind of write to a CRD's objects. */
export function targetsOf(crd: CrdModel): Target[] {
  const { plural } = new Kind(crd);
  return crd.served.flatMap((version) => {
    const subresources = [...(version.hasStatus ? ["status"] : []), ...(version.scale ? ["scale"] : [])];
    return [
      ...["CREATE", "UPDATE", "DELETE"].map((operation) => ({ operation, subresource: "" })),
      ...subresources.map((subresource) => ({ operation: "UPDATE", subresource })),
    ].map((write) => ({ ...write, version, plural, name: undefined }));
  });
}

/** Like `matchedVersion`, for a policy together with any of its bindings. */
export function versionSeen({ spec, bindings }: BoundPolicy, target: Target): VersionModel | undefined {
  const isBound = bindings.some((binding) => matchedVersion(binding.spec.matchResources ?? {}, target));
  return isBound ? matchedVersion(spec.matchConstraints ?? {}, target) : undefined;
}

/** Whether rules, which may be unchecked, take a create or an update of a resource in any version. */
export function namesResource(rules: unknown, group: string, plural: string): boolean {
  const lists = (rule: unknown, key: string, ...wanted: string[]): boolean => {
    const listed = valueAt(rule, [key]);
    return Array.isArray(listed) && ["*", ...wanted].some((one) => listed.includes(one));
  };
  return (Array.isArray(rules) ? rules : []).some(
    (rule) =>
      lists(rule, "apiGroups", group) &&
      lists(rule, "operations", "CREATE", "UPDATE") &&
      lists(rule, "resources", "*/*", plural, `${plural}/*`),
  );
}
