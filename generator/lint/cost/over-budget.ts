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
import { withKeysIndexed } from "./map-keys.ts";

function against(cost: bigint, budget: bigint): string {
  const estimate = cost > 100n * budget ? `more than ${formatCost(100n * budget)}` : formatCost(cost);
  return `its estimated cost is ${estimate}, and the budget is ${formatCost(budget)}`;
}

/** Explains the cost causes of one version of a CRD. */
export class OverBudget {
  readonly #crd: Crd;
  readonly #kubernetes: Kubernetes;
  readonly #version: string;
  /** What the server estimates, and how a rule is written more cheaply. All else here is about those cheaper forms. */
  readonly #written = new Map<SiteExpression, { cost: bigint; advice: string[] }>();
  readonly #costs = new Map<SiteExpression, bigint>();
  /** For each expression that is over its own budget, the paths of its drivers. */
  readonly #over = new Map<SiteExpression, string[]>();
  readonly #bounds = new Map<string, ReturnType<typeof findBounds>>();

  constructor(version: VersionModel, kubernetes: Kubernetes) {
    const expressions = nodeSites(version)
      .flatMap(ruleSites)
      .flatMap((site) => expressionsOf(site, kubernetes));
    for (const given of expressions) {
      const written = costOf(given, kubernetes);
      const { expression, advice } =
        written > EXPRESSION_BUDGET ? withKeysIndexed(given, kubernetes) : { expression: given, advice: [] };
      const cost = expression === given ? written : costOf(expression, kubernetes);
      this.#written.set(expression, { cost: written, advice });
      this.#costs.set(expression, cost);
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
    const written = [...this.#written.values()];
    const respellings = [...new Set(written.flatMap(({ advice }) => advice))];
    const isCuredWithRules = this.#over.size + respellings.length > 0 && others <= SCHEMA_BUDGET - EXPRESSION_BUDGET;
    const expressions = isCuredWithRules ? [...this.#over.keys()] : [...this.#costs.keys()];
    const bounds =
      expressions.length > 0 ? [costHint(this.#crd, this.#boundsFor(expressions, [...this.#over.keys()]))] : [];
    const hint = [...respellings, ...bounds].join("\nThen ");
    const message = `the schema of ${this.#version} is over budget: ${against(sum(written.map(({ cost }) => cost)), SCHEMA_BUDGET)}`;
    return { hint, brief: { message, isImplied: isCuredWithRules || expression !== undefined } };
  }

  #ofExpression(expression: SiteExpression): Advice {
    const { cost = 0n, advice = [] } = this.#written.get(expression) ?? {};
    const hint = [...advice, ...(this.#over.has(expression) ? [this.#boundsHint(expression)] : [])].join("\nThen ");
    const subject = `${formatPath(expression.site.path)}: the ${expression.which} is over budget`;
    return {
      hint,
      brief: { message: `${subject}: ${against(cost, EXPRESSION_BUDGET)}`, foldKey: `${subject} ${hint}` },
    };
  }

  #boundsHint(expression: SiteExpression): string {
    // Rules on the same list share the bound, and what an object may spend.
    const own = this.#over.get(expression) ?? [];
    const peers = [...this.#over].filter(([one, paths]) => one === expression || paths.some((at) => own.includes(at)));
    const group = peers.map(([one]) => one);
    const bounds = this.#boundsFor(group, group) ?? this.#boundsFor([expression], [expression]);
    return costHint(this.#crd, bounds, expression.which === "rule" ? expression.site : undefined);
  }

  #boundsFor(expressions: SiteExpression[], mustRun: SiteExpression[]): ReturnType<typeof findBounds> {
    const key = JSON.stringify(expressions.map(({ pointer }) => pointer.path));
    if (!this.#bounds.has(key)) this.#bounds.set(key, findBounds(expressions, mustRun, this.#kubernetes));
    return this.#bounds.get(key);
  }
}
