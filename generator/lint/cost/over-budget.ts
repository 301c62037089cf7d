import { costOf, EXPRESSION_BUDGET, SCHEMA_BUDGET } from "../../admission/crd/cost/estimate.ts";
import type { CrdCause } from "../../admission/index.ts";
import type { VersionModel } from "../../crd/model.ts";
import { formatPath, samePath } from "../../crd/path.ts";
import { nodeSites, ruleSites } from "../../crd/sites.ts";
import type { Crd } from "../../crd/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { Advice } from "../check.ts";
import { findBounds } from "./bounds.ts";
import { driversOf } from "./drivers.ts";
import { expressionsOf, formatCost, type SiteExpression } from "./expressions.ts";
import { costHint } from "./hint.ts";

function against(cost: bigint, budget: bigint): string {
  const estimate = cost > 100n * budget ? `more than ${formatCost(100n * budget)}` : formatCost(cost);
  return `its estimated cost is ${estimate}, and the budget is ${formatCost(budget)}`;
}

/** Explains the cost causes of one version of a CRD. */
export class OverBudget {
  readonly #crd: Crd;
  readonly #kubernetes: Kubernetes;
  readonly #version: string;
  readonly #costs: Map<SiteExpression, bigint>;
  /** For each expression that is over its own budget, the paths of its drivers. */
  readonly #over = new Map<SiteExpression, string[]>();
  readonly #bounds = new Map<string, ReturnType<typeof findBounds>>();

  constructor(version: VersionModel, kubernetes: Kubernetes) {
    const expressions = nodeSites(version)
      .flatMap(ruleSites)
      .flatMap((site) => expressionsOf(site, kubernetes));
    this.#costs = new Map(expressions.map((expression) => [expression, costOf(expression, kubernetes)]));
    for (const [expression, cost] of this.#costs) {
      if (cost <= EXPRESSION_BUDGET) continue;
      this.#over.set(
        expression,
        driversOf(expression, kubernetes).map(({ path }) => path),
      );
    }
    this.#crd = version.crd.document;
    this.#kubernetes = kubernetes;
    this.#version = version.name;
  }

  advise({ code, path }: CrdCause): Advice {
    const expression = [...this.#costs.keys()].find(({ pointer }) => samePath(pointer.path, path));
    if (code === "rule-cost") return expression ? this.#ofExpression(expression) : {};
    const sum = (costs: Iterable<bigint>): bigint => [...costs].reduce((a, b) => a + b, 0n);
    const others = sum([...this.#costs].flatMap(([one, cost]) => (this.#over.has(one) ? [] : cost)));
    const isCuredWithRules = this.#over.size > 0 && others <= SCHEMA_BUDGET - EXPRESSION_BUDGET;
    const expressions = isCuredWithRules ? [...this.#over.keys()] : [...this.#costs.keys()];
    const hint = costHint(this.#crd, this.#boundsFor(expressions, [...this.#over.keys()]));
    const message = `the schema of ${this.#version} is over budget: ${against(sum(this.#costs.values()), SCHEMA_BUDGET)}`;
    return { hint, brief: { message, isImplied: isCuredWithRules || expression !== undefined } };
  }

  #ofExpression(expression: SiteExpression): Advice {
    // Rules on the same list share the bound, and what an object may spend.
    const own = this.#over.get(expression) ?? [];
    const peers = [...this.#over].filter(([one, paths]) => one === expression || paths.some((at) => own.includes(at)));
    const group = peers.map(([one]) => one);
    const bounds = this.#boundsFor(group, group) ?? this.#boundsFor([expression], [expression]);
    const { site, which } = expression;
    const hint = costHint(this.#crd, bounds, which === "rule" ? site : undefined);
    const cost = against(this.#costs.get(expression) ?? 0n, EXPRESSION_BUDGET);
    const subject = `${formatPath(site.path)}: the ${which} is over budget`;
    return { hint, brief: { message: `${subject}: ${cost}`, foldKey: `${subject} ${hint}` } };
  }

  #boundsFor(expressions: SiteExpression[], mustRun: SiteExpression[]): ReturnType<typeof findBounds> {
    const key = JSON.stringify(expressions.map(({ pointer }) => pointer.path));
    if (!this.#bounds.has(key)) this.#bounds.set(key, findBounds(expressions, mustRun, this.#kubernetes));
    return this.#bounds.get(key);
  }
}
