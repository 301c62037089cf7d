import { expressionOf } from "../analysis/clues.ts";
import type { Code } from "../common/codes/index.ts";
import { isObject } from "../common/json.ts";
import { documentPathOf } from "../schema/path.ts";
import { structuralOf } from "../schema/structural.ts";
import type { Crd } from "../schema/types.ts";
import { schemaNodes, versionSchemas } from "../schema/walk.ts";
import { bareDomainSuffix } from "./bare-domain-suffix.ts";
import type { LintCheck, LintWarning, NodeSite, RuleSite } from "./check.ts";
import { duplicateEntry } from "./duplicate-entry.ts";
import { duplicateRule } from "./duplicate-rule.ts";
import { immutableOptionalField } from "./immutable-optional-field.ts";
import { ineffectiveKeyword } from "./ineffective-keyword.ts";
import { ruleMissingInVersion } from "./rule-missing-in-version.ts";
import { tooLargeForApply } from "./too-large-for-apply.ts";
import { unguardedOptionalField } from "./unguarded-optional-field.ts";

const CHECKS: readonly LintCheck[] = [
  ineffectiveKeyword,
  duplicateEntry,
  duplicateRule,
  bareDomainSuffix,
  unguardedOptionalField,
  immutableOptionalField,
  ruleMissingInVersion,
  tooLargeForApply,
];

export const LINT_CODES: readonly string[] = CHECKS.map((check) => check.code);

function nodeSites(crd: Crd): NodeSite[] {
  if (!Array.isArray(crd.spec?.versions) || !crd.spec.versions.every(isObject)) return [];
  return versionSchemas(crd).flatMap(({ version, index, root }) =>
    schemaNodes(root).map(({ schema, path }) => ({
      version,
      root: structuralOf(root),
      node: structuralOf(schema),
      path,
      at: documentPathOf(index, path),
    })),
  );
}

function ruleSites(site: NodeSite): RuleSite[] {
  const written = site.node.schema["x-kubernetes-validations"] ?? [];
  return site.node.rules.flatMap((rule) => {
    const expr = expressionOf(rule);
    return expr
      ? { ...site, rule, expr, ruleAt: [...site.at, "x-kubernetes-validations", written.indexOf(rule), "rule"] }
      : [];
  });
}

/** What is suspect in a CRD, whether or not it would install. */
export function lintCrd(crd: Crd): (LintWarning & { code: Code })[] {
  const nodes = nodeSites(crd);
  const subject = { crd, nodes, rules: nodes.flatMap(ruleSites) };
  return CHECKS.flatMap(({ code, run }) => run(subject).map((found) => ({ code, ...found })));
}
