import { readsOf } from "../../analysis/reads.ts";
import { nodesOf } from "../../analysis/references.ts";
import { costWithin } from "../../analysis/rule-cost.ts";
import { childrenOf, type Expr } from "../../cel/ast.ts";
import { CALL_LIMIT } from "../../cel/plan.ts";
import { type SchemaPath, startsWithPath } from "../../crd/path.ts";
import { type ParsedRule, rulesOn } from "../../crd/rules.ts";
import type { Structural } from "../../crd/structural.ts";
import { nodesOn, schemaNodes, structuralAt } from "../../crd/walk.ts";
import type { NodePair } from "../site.ts";

/** What the guards and selections of a rule that moved may add. */
const SLACK = 100n;

type Place = Pick<NodePair, "path" | "next" | "options"> & { premises: Pick<NodePair["premises"], "old"> };

function costOf(site: Place, path: SchemaPath, node: Structural, rule: ParsedRule): bigint | undefined {
  const placed = { rule: rule.written, node, isRoot: path.length === 0 };
  return costWithin(site.premises.old.nodeAt(path), placed, site.options.kubernetes);
}

function hasLoop(expr: Expr): boolean {
  return expr.kind === "macro" || childrenOf(expr).some(hasLoop);
}

/** Whether no value of the old schema takes a new rule past the limit for one evaluation. */
export function isWithinLimit(site: Place, rule: ParsedRule): boolean {
  const cost = costOf(site, site.path, site.next, rule);
  // An estimate prices a comparison of numbers at nothing, which adds up in a loop.
  return cost !== undefined && (rule.expr && hasLoop(rule.expr) ? 2n * cost : cost + SLACK) <= CALL_LIMIT;
}

/** Whether a rule costs no more than one that is gone from its node, from one above, or from one that it reads. */
export function replacesAsDear(site: NodePair, rule: ParsedRule): boolean {
  const { roots, path, old, premises } = site;
  const cost = costOf(site, path, site.next, rule);
  const read = new Set(readsOf(rule, old, path.length === 0).flatMap(({ reference }) => nodesOf(reference)));
  const above = nodesOn(roots.old, path).map((_, depth) => path.slice(0, depth));
  const below = schemaNodes(old.schema).map((node) => [...path, ...node.path]);
  return [...above, ...below].some((at) => {
    const [before, after] = [structuralAt(roots.old, at), structuralAt(roots.next, at)];
    if (cost === undefined || !before || !(read.has(before) || startsWithPath(path, at))) return false;
    const kept = new Set(after && rulesOn(after).map(({ meaning }) => meaning));
    const gone = premises.old.rulesAt(at).filter(({ meaning }) => !kept.has(meaning));
    return gone.some((other) => cost <= (costOf(site, at, before, other) ?? -SLACK) + SLACK);
  });
}
