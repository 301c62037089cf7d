import { type Json, jsonEquals } from "../../common/json.ts";
import { type Structural, structuralOf } from "../../crd/structural.ts";
import { PlanCombiner } from "../../synthesis/field-goals.ts";
import { combinationPlans } from "../../synthesis/keyword-plans.ts";
import { readerOf } from "../../synthesis/solver.ts";
import { compatible, fieldOf, without } from "../effects.ts";
import type { NodePair } from "../site.ts";
import type { Check, PartChange } from "../types.ts";
import { narrowing, removal } from "../witness/values.ts";

const keys = ["allOf", "anyOf", "oneOf", "not"] as const;
type Keyword = (typeof keys)[number];

const INT_OR_STRING = [{ type: "integer" }, { type: "string" }];

function branches(node: Structural, keyword: Keyword): unknown[] {
  const schemas = [node[keyword] ?? []].flat().map(({ schema }) => schema);
  const repeatsType = keyword === "anyOf" && node.intOrString && jsonEquals(schemas, INT_OR_STRING);
  return repeatsType ? [] : schemas;
}

/** Values of the old schema, each changed so as to miss the new keyword. */
function plannedValues({ next, path, trial, options }: NodePair, keyword: Keyword): Json[] {
  const { solver } = trial.builder;
  const node = trial.nodeAt(path);
  const sample = solver.samples.of(node);
  const alone = structuralOf({ [keyword]: fieldOf(next.schema, keyword) });
  const plans = combinationPlans(alone, false, [], new PlanCombiner(readerOf(node, sample), []), options);
  return plans.flatMap((plan) => {
    const value = solver.grant(node, sample, plan);
    return value === undefined ? [] : [value];
  });
}

function compare(site: NodePair, keyword: Keyword): PartChange[] {
  const [old, next] = [branches(site.old, keyword), branches(site.next, keyword)];
  const [added, removed] = [without(next, old), without(old, next)];
  // A branch that a oneOf has twice can never be the only one that is met.
  const isAsOften = (branch: unknown): boolean =>
    old.filter((one) => jsonEquals(one, branch)).length === next.filter((one) => jsonEquals(one, branch)).length;
  if (added.length + removed.length === 0 && (keyword !== "oneOf" || old.every(isAsOften))) return [];
  const message = `${keyword} ${old.length === 0 ? "was added" : next.length === 0 ? "was removed" : "changed"}`;
  const isLooser =
    keyword === "allOf" ? added.length === 0 : keyword === "anyOf" && old.length > 0 && removed.length === 0;
  if (next.length === 0) return [removal(site, message, keyword)];
  if (isLooser) return [keyword === "allOf" ? removal(site, message, keyword) : compatible(message, keyword)];
  return [narrowing(site, { message, keywords: [keyword], values: plannedValues(site, keyword) })];
}

export const combinations: Check<NodePair> = {
  name: "combinations",
  keys,
  run: (site) => keys.flatMap((keyword) => compare(site, keyword)),
};
