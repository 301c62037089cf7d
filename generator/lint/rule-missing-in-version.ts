import type { LocatedCause } from "../admission/index.ts";
import { readsOf } from "../analysis/reads.ts";
import { groupBy } from "../common/group.ts";
import type { JsonObject, JsonPath } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import { formatPath, startsWith } from "../crd/path.ts";
import { rulesOn } from "../crd/rules.ts";
import type { RuleSite } from "../crd/sites.ts";
import type { Structural } from "../crd/structural.ts";
import { structuralAt } from "../crd/walk.ts";
import type { Request } from "../synthesis/requests.ts";
import { ruleRequests } from "../synthesis/rule-search.ts";
import type { LintCheck, LintWarning, Subject } from "./check.ts";

/** A request that the rule alone refuses, and the place of the rule's node in it. */
type Failure = Request & { near: JsonPath };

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

function* failuresOf(site: RuleSite, { kubernetes, benchOf }: Subject): Generator<Failure> {
  for (const request of ruleRequests(site, false, { kubernetes })) {
    const { object, old, subresource } = request;
    const { causes } = benchOf(site.version).judge(object, { old, subresource });
    if (causes[0] && causes.every((cause) => cause.rule === site.rule.written))
      yield { ...request, near: causes[0].path.slice(0, site.path.length) };
  }
}

/** Whether another version refuses the request in some way of its own. */
function refuses(other: VersionModel, { object, old, subresource, near }: Failure, { benchOf }: Subject): boolean {
  const moved = (given: JsonObject): JsonObject => ({ ...given, apiVersion: other.apiVersion });
  const { causes } = benchOf(other).judge(moved(object), { old: old && moved(old), subresource });
  // A refusal far from the rule's node is about how the versions differ elsewhere.
  const isNear = (cause: LocatedCause): boolean =>
    startsWith(cause.path, near) || (cause.rule !== undefined && startsWith(near, cause.path));
  return causes.some(isNear);
}

/** The served versions that lack a rule, less those that refuse each request that is found to fail it. */
function versionsLacking(site: RuleSite, subject: Subject): VersionModel[] {
  const missing = subject.crd.served.filter(({ hasSchema, root }) => hasSchema && isMissedIn(root, site));
  let covered: VersionModel[] | undefined;
  for (const failure of missing.length > 0 ? failuresOf(site, subject) : []) {
    covered = (covered ?? missing).filter((version) => refuses(version, failure, subject));
    if (covered.length === 0) break;
  }
  return missing.filter((version) => !covered?.includes(version));
}

function warnings(site: RuleSite, subject: Subject): LintWarning[] {
  const names = versionsLacking(site, subject).map(({ name }) => name);
  if (names.length === 0) return [];
  const versions = names.join(", ");
  return [
    {
      message: `the ${site.rule.name} on ${formatPath(site.path)} is in ${site.version.name} but not in ${versions}, which is served too`,
      path: site.ruleAt,
      hint: "A client can get around the rule by using the other version. Add it there too.",
      pattern: `${site.crd.metadata.name} ${site.version.name} ${versions}`,
    },
  ];
}

export const ruleMissingInVersion: LintCheck = {
  code: "rule-missing-in-version",
  run: (subject) => {
    if (subject.crd.served.length < 2) return [];
    // A rule whose message names its version is meant for that alone.
    const forAll = subject.rules.filter(
      ({ version, rule }) => version.isServed && !rule.written.message?.split(/\W+/).includes(version.name),
    );
    // Several versions may have the rule, but it is one gap, so the first speaks for them.
    const same = groupBy(forAll, ({ path, node, rule }) => `${formatPath(path)} ${node.type} ${rule.meaning}`);
    return [...same.values()].flatMap(([first]) => warnings(first as RuleSite, subject));
  },
};
