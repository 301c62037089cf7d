import { judgeValue } from "../../admission/index.ts";
import { cluesIn, joinClues, ruleClues } from "../../analysis/clues.ts";
import { readsOf, usesOldSelf } from "../../analysis/reads.ts";
import type { Reference } from "../../analysis/references.ts";
import type { Expr } from "../../cel/ast.ts";
import { printExpression } from "../../cel/print.ts";
import { isObject, type Json, type JsonPath, stringifyJson, valueAt } from "../../common/json.ts";
import { resourceView } from "../../schema/cel-types.ts";
import { viewOf } from "../../schema/documents.ts";
import { fieldSchema, type Structural, structuralOf } from "../../schema/structural.ts";
import type { Schema, ValidationRule } from "../../schema/types.ts";
import { bareSchema } from "../../synthesis/conditions.ts";
import { absent, type Plan, PlanCombiner, present } from "../../synthesis/field-goals.ts";
import { RulePlanner } from "../../synthesis/rule-plans.ts";
import { readerOf } from "../../synthesis/solver.ts";
import type { NodeSite, Witness } from "../types.ts";
import type { Blame } from "./trial.ts";

/** A value for the rule's node, with the stored one for an update. */
type Pair = { self: Json; oldSelf?: Json };

const MAX_PAIRS = 400;
const MAX_OBJECTS = 12;

/** Whether one rule of the new schema refuses a value, whatever else does. */
export function ruleRefuses({ next, path, options }: NodeSite, rule: ValidationRule): (pair: Pair) => boolean {
  const probe: Schema = {
    ...bareSchema(path.length === 0 ? resourceView(next) : next),
    "x-kubernetes-validations": [rule],
  };
  return ({ self, oldSelf }) => judgeValue(probe, self, { ...options, old: oldSelf }).some((cause) => cause.rule);
}

/** Rules go unchecked in an object that another change has broken, but the probe has seen this one fail. */
export function blameRule(rule: ValidationRule): Blame {
  return (refusal) => refusal.rule === rule || refusal.isNote === true;
}

function exists(root: Structural, path: JsonPath): boolean {
  const step = (node: Structural | undefined, key: string | number): Structural | undefined =>
    node && (node.preservesUnknown ? node : typeof key === "number" ? node.items : fieldSchema(viewOf(node), key));
  return path.reduce(step, root) !== undefined;
}

/** Plans to make the rule false, then plans to make it end in an error for want of a field. */
function plansAgainst(site: NodeSite, rule: ValidationRule, aim: Expr, pair: Structural, start: Pair): Plan[] {
  const isRoot = site.path.length === 0;
  const node = isRoot ? resourceView(site.next) : site.next;
  const stored: Reference = { node, path: ["oldSelf"], optional: rule.optionalOldSelf === true };
  const scope = new Map<string, Reference>([
    ["self", { node, path: ["self"] }],
    ["oldSelf", "oldSelf" in start ? stored : { ...stored, constant: { value: undefined } }],
  ]);
  const combiner = new PlanCombiner(
    readerOf(pair, start),
    [],
    (fieldGoal) => !fieldGoal.presence || exists(pair, fieldGoal.path),
  );
  const planner = new RulePlanner(combiner, site.options, ruleClues(site.old.rules));
  const falsifying = planner.plans(aim, false, scope);
  const fields = readsOf(rule, site.next, isRoot).flatMap(({ reference }) =>
    reference.path.map((_, end) => reference.path.slice(0, end + 1)),
  );
  const unsetting = [...new Map(fields.map((path) => [stringifyJson(path), path])).values()]
    .filter((path) => path.length > 1 && (path[0] as string) in start)
    .flatMap((path) => combiner.only(present(path.slice(0, -1)), absent(path)));
  // A guard can stand between a rule and the field that it needs, so the plans for either truth lead the way there.
  const leads = [[], ...falsifying, ...planner.plans(aim, true, scope)];
  const erring = leads.flatMap((lead) =>
    unsetting.map((plan) => [...lead.filter((fieldGoal) => isApart(fieldGoal.path, plan)), ...plan]),
  );
  return [...falsifying, [], ...erring];
}

function isApart(path: JsonPath, plan: Plan): boolean {
  const unset = plan.at(-1)?.path ?? [];
  return !unset.every((step, index) => step === path[index]);
}

/** Pairs that the old schema accepts, and that are likely to fail the rule. */
function* candidatePairs(
  site: NodeSite,
  rule: ValidationRule,
  aim: Expr,
  isUpdate: boolean,
): Generator<Json | undefined> {
  const { solver } = site.trial.builder;
  const node = site.trial.nodeAt(site.path);
  const names = isUpdate ? ["self", "oldSelf"] : ["self"];
  const pair = structuralOf({
    type: "object",
    required: names,
    properties: Object.fromEntries(names.map((name) => [name, node.schema])),
  });
  const sample = solver.samples.of(node);
  const start: Pair = isUpdate ? { self: sample, oldSelf: sample } : { self: sample };
  const clues = joinClues([cluesIn(aim), ruleClues(site.old.rules)]);
  for (const plan of plansAgainst(site, rule, aim, pair, start)) {
    const granted = solver.grant(pair, start, plan);
    yield granted && solver.repair(pair, granted, { held: plan });
  }
  for (const self of solver.samples.candidates(node, clues, sample)) {
    if (solver.isValid(node, self)) yield* [{ ...start, self }, ...(isUpdate ? [{ self: sample, oldSelf: self }] : [])];
  }
}

function asWitness(
  { trial, path }: NodeSite,
  rule: ValidationRule,
  pair: Pair,
  fails: (pair: Pair) => boolean,
): Witness | undefined {
  const placed = trial.builder.withValueLike(path, pair.self, (self) => fails({ ...pair, self }));
  if (!placed || pair.oldSelf === undefined) return trial.judge(placed, blameRule(rule));
  const self = valueAt(placed.object, placed.at) ?? null;
  const stored = trial.builder.withValueLike(path, pair.oldSelf, (oldSelf) => fails({ self, oldSelf }));
  return stored && trial.judge(placed, blameRule(rule), stored.object);
}

/** Looks for a request that a rule of the new schema refuses. `aim` is what to make false: the rule, or a part of it. */
export function ruleWitness(site: NodeSite, rule: ValidationRule, aim: Expr): Witness | undefined {
  const refuses = ruleRefuses(site, rule);
  const isAimedAt = ruleRefuses(site, { ...rule, rule: printExpression(aim) });
  const fails = (pair: Pair): boolean => refuses(pair) && isAimedAt(pair);
  const modes = usesOldSelf(rule) ? (rule.optionalOldSelf ? [false, true] : [true]) : [false];
  for (const isUpdate of modes) {
    const seen = new Set<string>();
    let [pairs, objects] = [0, 0];
    for (const candidate of candidatePairs(site, rule, aim, isUpdate)) {
      if (++pairs > MAX_PAIRS || objects === MAX_OBJECTS) break;
      if (!isObject(candidate) || seen.has(stringifyJson(candidate))) continue;
      seen.add(stringifyJson(candidate));
      if (!fails(candidate as Pair)) continue;
      objects++;
      const witness = asWitness(site, rule, candidate as Pair, fails);
      if (witness) return witness;
    }
  }
  return undefined;
}
