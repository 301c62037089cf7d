import type { LocatedCause } from "../admission/index.ts";
import { readsOf } from "../analysis/reads.ts";
import { createJudge } from "../cluster/judge.ts";
import type { JsonObject } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import { formatPath, startsWith } from "../crd/path.ts";
import { rulesOn } from "../crd/rules.ts";
import type { RuleSite } from "../crd/sites.ts";
import type { Structural } from "../crd/structural.ts";
import { structuralAt } from "../crd/walk.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { ruleRequests } from "../synthesis/rule-search.ts";
import type { LintCheck } from "./check.ts";

/** A rule is not missed where its node, or a field that it reads, does not exist or has another type. */
function isMissedIn(root: Structural, { rule, node, path }: RuleSite): boolean {
  const other = structuralAt(root, path);
  if (!other || rulesOn(other).some((candidate) => candidate.meaning === rule.meaning)) return false;
  const reads = (holder: Structural): string =>
    JSON.stringify(
      readsOf(rule, holder, path.length === 0).map(({ reference }) => [reference.path, reference.node.type]),
    );
  return other.type === node.type && reads(other) === reads(node);
}

/** Whether the other version refuses, in some way of its own, each request that is found to fail the rule. */
function isCoveredIn(other: VersionModel, site: RuleSite, kubernetes: Kubernetes): boolean {
  const { crd, path, rule } = site;
  const options = { kubernetes };
  const { judge } = createJudge([crd], options);
  const moved = (object: JsonObject): JsonObject => ({ ...object, apiVersion: other.apiVersion });
  let isSeenToFail = false;
  for (const { object, old, subresource } of ruleRequests(site, false, options)) {
    const { causes } = judge(object, { old, subresource });
    if (causes.length === 0 || !causes.every((cause) => cause.rule === rule.written)) continue;
    const there = judge(moved(object), { old: old && moved(old), subresource });
    // A refusal far from the rule's node is about how the versions differ elsewhere.
    const near = causes[0]?.path.slice(0, path.length) ?? [];
    const isNear = (cause: LocatedCause): boolean =>
      startsWith(cause.path, near) || (cause.rule !== undefined && startsWith(near, cause.path));
    if (!there.causes.some(isNear)) return false;
    isSeenToFail = true;
  }
  return isSeenToFail;
}

export const ruleMissingInVersion: LintCheck = {
  code: "rule-missing-in-version",
  run: ({ crd, rules, kubernetes }) => {
    const served = crd.served.filter(({ hasSchema }) => hasSchema);
    const told = new Set<string>();
    return rules.flatMap((site) => {
      // A rule whose message names its version is meant for that alone.
      const isForAll = site.version.isServed && !site.rule.written.message?.split(/\W+/).includes(site.version.name);
      const lacking = (isForAll ? served : []).filter(
        (version) => isMissedIn(version.root, site) && !isCoveredIn(version, site, kubernetes),
      );
      if (lacking.length === 0) return [];
      const versions = lacking.map(({ name }) => name).join(", ");
      // Several versions may have the rule, but it is one gap.
      const gap = JSON.stringify([formatPath(site.path), site.rule.meaning, versions]);
      if (told.has(gap)) return [];
      told.add(gap);
      return {
        message: `the ${site.rule.name} on ${formatPath(site.path)} is in ${site.version.name} but not in ${versions}, which is served too`,
        path: site.ruleAt,
        hint: "A client can get around the rule by using the other version. Add it there too.",
        pattern: `${site.crd.metadata.name} ${site.version.name} ${versions}`,
      };
    });
  },
};
