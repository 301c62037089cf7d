import { costOf, saturated } from "../../admission/crd/cost/estimate.ts";
import { groupBy } from "../../common/group.ts";
import { CrdModel } from "../../crd/model.ts";
import { formatPath } from "../../crd/path.ts";
import { nodeSites, ruleSites } from "../../crd/sites.ts";
import type { Crd } from "../../crd/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { costOnce, expressionsOf } from "./expressions.ts";

interface RuleCost {
  crd: string;
  version: string;
  path: string;
  rule: string;
  /** The server's estimate for one evaluation. */
  cost: bigint;
  /** For as many evaluations as the schema allows. */
  total: bigint;
}

export interface VersionCost {
  crd: string;
  version: string;
  /** Of its rules and their message expressions. */
  total: bigint;
  /** The dearest first. */
  rules: RuleCost[];
}

/** For each version that has rules that compile. */
export function listCosts(document: Crd, kubernetes: Kubernetes): VersionCost[] {
  const crd = document.metadata.name;
  const expressions = new CrdModel(document).versions
    .flatMap(nodeSites)
    .flatMap(ruleSites)
    .flatMap((site) => expressionsOf(site, kubernetes));
  return [...groupBy(expressions, ({ site }) => site.version.name)].map(([version, own]) => {
    const rules = own
      .filter(({ which }) => which === "rule")
      .map((expression) => {
        const [cost, total] = [costOnce(expression, kubernetes), costOf(expression, kubernetes)];
        return {
          crd,
          version,
          path: formatPath(expression.site.path),
          rule: expression.site.rule.written.rule,
          cost,
          total,
        };
      });
    const total = saturated(own.reduce((sum, expression) => sum + costOf(expression, kubernetes), 0n));
    return { crd, version, total, rules: rules.sort((a, b) => Number(b.total - a.total)) };
  });
}
