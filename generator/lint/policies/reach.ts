import { literalValue } from "../../analysis/clues.ts";
import { referenceOf } from "../../analysis/references.ts";
import { childrenOf, type Expr } from "../../cel/ast.ts";
import { matchedVersion, type Target, targetsOf, versionSeen } from "../../cluster/policies/match.ts";
import type { BoundPolicy } from "../../cluster/policies/source.ts";
import type { ResourceRule } from "../../cluster/policies/spec.ts";
import { didYouMean } from "../../common/nearest.ts";
import { BuiltInKinds } from "../../kube/built-in-kinds.ts";
import { scopesOf } from "./scopes.ts";
import type { PolicySubject, PolicyWarning } from "./subject.ts";

// Which requests a policy is run on, and which it misses.

const RULES = ["spec", "matchConstraints", "resourceRules"];

/** The key of a rule for one group and resource that keeps it from matching, and why. */
function mismatch(rule: ResourceRule, targets: readonly Target[]): [key: string, reason: string] {
  const { apiGroups: [group = ""] = [], resources: [entry = ""] = [], apiVersions = [] } = rule;
  const [plural = "", subresource] = entry.split("/");
  const inGroup = targets.filter(({ version }) => version.crd.group === group);
  const groups = targets.map(({ version }) => version.crd.group);
  if (inGroup.length === 0)
    return ["apiGroups", `no CRD that was read has the group "${group}"${didYouMean(group, groups)}`];
  const named = inGroup.filter((target) => plural === "*" || target.plural === plural);
  const meant = inGroup.find(({ version }) => version.crd.kind.toLowerCase() === plural.toLowerCase())?.plural;
  const advice = meant ? `; did you mean "${meant}"?` : didYouMean(plural, new Set(inGroup.map((one) => one.plural)));
  if (named.length === 0) return ["resources", `no CRD that was read has "${plural}" in ${group}${advice}`];
  const versions = [...new Set(named.map(({ version }) => version.name))];
  if (!apiVersions.some((name) => name === "*" || versions.includes(name)))
    return ["apiVersions", `${plural} is served only as ${versions.join(", ")}`];
  const isServed = !subresource || subresource === "*" || named.some((one) => one.subresource === subresource);
  return isServed
    ? ["operations", `no request to ${entry} has its operations and scope`]
    : ["resources", `${plural} has no subresource "${subresource}"`];
}

/** A rule may list several groups and resources, so each need only match with one of the others. */
export function matchesNothing({ policy, crds, matches, kubernetes }: PolicySubject): PolicyWarning[] {
  const { resourceRules = [], matchPolicy = "" } = policy.spec.matchConstraints ?? {};
  const targets = crds.flatMap(targetsOf);
  const builtIn = new BuiltInKinds(kubernetes);
  const isOpen = (group: string): boolean => group === "*" || builtIn.hasGroup(group || "v1");
  const hits = (rule: ResourceRule): boolean =>
    rule.apiGroups?.some(isOpen) === true ||
    targets.some((target) => matchedVersion({ resourceRules: [rule], matchPolicy }, target));
  const found = resourceRules.flatMap((rule, index) => {
    const { apiGroups = [], resources = [] } = rule;
    const pairs = apiGroups.flatMap((group) =>
      resources.map((one) => ({ ...rule, apiGroups: [group], resources: [one] })),
    );
    const isIdle = (key: "apiGroups" | "resources", pair: ResourceRule): boolean =>
      !hits({ ...rule, [key]: pair[key] });
    const idle = pairs.filter((pair) => isIdle("apiGroups", pair) || isIdle("resources", pair));
    return [...new Map(idle.map((pair) => mismatch(pair, targets)))].map(([key, reason]): PolicyWarning => {
      const hint = "Correct the rule, or give lint the CRD too.";
      return {
        code: "policy-matches-nothing",
        message: `this matches nothing: ${reason}`,
        path: [...RULES, index, key],
        hint,
      };
    });
  });
  if (found.length > 0 || matches.length > 0 || resourceRules.some(({ apiGroups }) => apiGroups?.some(isOpen)))
    return found;
  const message = "this matches nothing: its exclusions or its bindings leave out all that its rules take";
  return [{ code: "policy-matches-nothing", message, path: RULES }];
}

/** Writes that change what the validations look at, and that no policy is run on. */
export function bypasses(subject: PolicySubject, all: readonly BoundPolicy[]): PolicyWarning[] {
  const { matches, compiled, policy } = subject;
  const updates = matches.filter(({ operation, subresource }) => operation === "UPDATE" && !subresource);
  const takes = (target: Target): boolean =>
    matches.some(
      ({ version, subresource, operation }) =>
        version === target.version && subresource === target.subresource && operation === target.operation,
    );
  const warn = (message: string, hint: string): PolicyWarning => ({
    code: "policy-bypassed",
    message,
    path: RULES,
    hint,
  });
  const validations = subject.inlined(compiled.validations);
  const scopes = scopesOf(subject);
  const byScale = updates.flatMap((match) => {
    const { version, plural, seen } = match;
    const [path, scaling] = [version.scale?.specReplicasPath, { ...match, subresource: "scale" }];
    const scope = scopes.find((one) => one.match.seen === seen && one.match.subresource !== "scale")?.scope;
    if (!path || !scope || takes(scaling) || all.some((other) => versionSeen(other, scaling))) return [];
    const readsCount = (expr: Expr): boolean => {
      const reference = referenceOf(expr, scope);
      if (reference) return `object${path}.`.startsWith(`${reference.path.join(".")}.`);
      if (expr.kind === "binary" && literalValue(expr.right) === null) return false;
      return !(expr.kind === "has" && referenceOf(expr.operand, scope)) && childrenOf(expr).some(readsCount);
    };
    const message = `the policy checks ${path.slice(1)} of ${version.crd.kind}, but \`kubectl scale\` and autoscalers change that without it`;
    const hint = `Add a policy on ${plural}/scale. There, object is a Scale, and the count is object.spec.?replicas.orValue(0).`;
    return validations.some(({ expr }) => readsCount(expr)) ? warn(message, hint) : [];
  });
  const isExact = policy.spec.matchConstraints?.matchPolicy === "Exact";
  const byVersion = (isExact ? matches : []).flatMap((match) =>
    match.version.crd.served
      .filter(
        (version) => !match.subresource && ![policy, ...all].some((one) => versionSeen(one, { ...match, version })),
      )
      .filter((version) => !takes({ ...match, version }))
      .map(({ apiVersion, crd }) =>
        warn(
          `a ${crd.kind} that is written as ${apiVersion} gets around the policy`,
          "Remove `matchPolicy: Exact`, or list that version.",
        ),
      ),
  );
  return [...new Map([...byScale, ...byVersion].map((one) => [one.message, one])).values()];
}
