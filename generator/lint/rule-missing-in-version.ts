import { meaningOf } from "../analysis/canonical.ts";
import { readsOf } from "../analysis/reads.ts";
import { ruleName } from "../analysis/rule-name.ts";
import { nodesOn } from "../analysis/visibility.ts";
import { formatPath } from "../schema/path.ts";
import { type Structural, structuralOf } from "../schema/structural.ts";
import { versionSchemas } from "../schema/walk.ts";
import type { LintCheck, RuleSite } from "./check.ts";

/** A rule is not missed where its node, or a field that it reads, does not exist or has another type. */
function isMissedIn(root: Structural, { rule, node, path }: RuleSite): boolean {
  const other = nodesOn(root, path)[path.length];
  if (!other || other.rules.some((candidate) => meaningOf(candidate) === meaningOf(rule))) return false;
  const reads = (holder: Structural): string =>
    JSON.stringify(
      readsOf(rule, holder, path.length === 0).map(({ reference }) => [reference.path, reference.node.type]),
    );
  return other.type === node.type && reads(other) === reads(node);
}

export const ruleMissingInVersion: LintCheck = {
  code: "rule-missing-in-version",
  run: ({ crd, rules }) => {
    const served = rules.length > 0 ? versionSchemas(crd).filter(({ version }) => version.served === true) : [];
    return rules.flatMap((site) => {
      const lacking =
        site.version.served === true ? served.filter(({ root }) => isMissedIn(structuralOf(root), site)) : [];
      if (lacking.length === 0) return [];
      const versions = lacking.map(({ version }) => version.name).join(", ");
      return {
        message: `the ${ruleName(site.rule)} on ${formatPath(site.path)} is in ${site.version.name} but not in ${versions}, which is served too`,
        path: site.ruleAt,
        hint: "A client can get around the rule by using the other version. Add it there too.",
      };
    });
  },
};
