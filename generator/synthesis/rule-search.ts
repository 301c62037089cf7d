import { judgeValue } from "../admission/index.ts";
import { cluesIn, cluesOn, joinClues } from "../analysis/clues.ts";
import { readsOf } from "../analysis/reads.ts";
import type { Reference } from "../analysis/references.ts";
import type { Expr } from "../cel/ast.ts";
import { isObject, type Json, type JsonPath, stringifyJson, valueAt } from "../common/json.ts";
import { resourceView } from "../crd/cel-types.ts";
import { viewOf } from "../crd/documents.ts";
import { schemaAt, startsWith } from "../crd/path.ts";
import type { RuleSite } from "../crd/sites.ts";
import { fieldSchema, type Structural, sharedStructuralOf, structuralOf } from "../crd/structural.ts";
import type { Schema } from "../crd/types.ts";
import { structuralAt } from "../crd/walk.ts";
import { kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import { bareSchema } from "./conditions.ts";
import { absent, type Plan, PlanCombiner, present } from "./field-goals.ts";
import { type ObjectBuilder, objectBuilder } from "./objects.ts";
import { type Example, type Request, requestsOf } from "./requests.ts";
import { RulePlanner } from "./rule-plans.ts";
import { readerOf } from "./solver.ts";

/** A value for the rule's node, with the stored one for an update. */
type Pair = { self: Json; oldSelf?: Json };

type PlacedRule = Pick<RuleSite, "rule" | "node" | "path">;

interface RuleGoal extends PlacedRule {
  /** Its schema lacks the rule, or it would repair each object that fails it. */
  builder: ObjectBuilder;
  passes: boolean;
  /** What must give that result too: the rule, or a part of it. */
  aim: Expr;
  /** How many values to try for the node, where a quick answer counts for more than a rare find. */
  maxPairs?: number;
  /** If given, the rule is to fail only for want of one of these fields. Their paths start with the variable. */
  lacking?: readonly JsonPath[];
}

const MAX_PAIRS = 400;
const MAX_OBJECTS = 12;

/** Whether one rule refuses a value, whatever else does. */
export function ruleRefuses({ rule, node, path }: PlacedRule, options: VersionOptions): (pair: Pair) => boolean {
  const probe: Schema = {
    ...bareSchema(path.length === 0 ? resourceView(node) : node),
    "x-kubernetes-validations": [rule.written],
  };
  return ({ self, oldSelf }) => judgeValue(probe, self, { ...options, old: oldSelf }).some((cause) => cause.rule);
}

function exists(root: Structural, path: JsonPath): boolean {
  const step = (node: Structural | undefined, key: string | number): Structural | undefined =>
    node && (node.preservesUnknown ? node : typeof key === "number" ? node.items : fieldSchema(viewOf(node), key));
  return path.reduce(step, root) !== undefined;
}

/** Plans to give the rule its result. To fail, it may also end in an error for want of a field. */
function plansFor(goal: RuleGoal, known: Structural, pair: Structural, start: Pair): Plan[] {
  const { rule, aim, passes, builder } = goal;
  const isRoot = goal.path.length === 0;
  const node = isRoot ? resourceView(goal.node) : goal.node;
  const stored: Reference = { node, path: ["oldSelf"], optional: rule.written.optionalOldSelf === true };
  const scope = new Map<string, Reference>([
    ["self", { node, path: ["self"] }],
    ["oldSelf", "oldSelf" in start ? stored : { ...stored, constant: { value: undefined } }],
  ]);
  const combiner = new PlanCombiner(
    readerOf(pair, start),
    [],
    (fieldGoal) => !fieldGoal.presence || exists(pair, fieldGoal.path),
  );
  const planner = new RulePlanner(combiner, builder.solver.options, cluesOn(known));
  const direct = planner.plans(aim, passes, scope);
  if (passes) return [...direct, []];
  const fields =
    goal.lacking ??
    readsOf(rule, goal.node, isRoot).flatMap(({ reference }) =>
      reference.path.map((_, end) => reference.path.slice(0, end + 1)),
    );
  const unsetting = [...new Map(fields.map((path) => [stringifyJson(path), path])).values()]
    .filter((path) => path.length > 1 && (path[0] as string) in start)
    .flatMap((path) => combiner.only(present(path.slice(0, -1)), absent(path)));
  // A guard can stand between a rule and the field that it needs, so the plans for either truth lead the way there.
  const leads = [[], ...direct, ...planner.plans(aim, true, scope)];
  const erring = leads.flatMap((lead) =>
    unsetting.map((plan) => [...lead.filter((fieldGoal) => isApart(fieldGoal.path, plan)), ...plan]),
  );
  return goal.lacking ? erring : [...direct, [], ...erring];
}

function isApart(path: JsonPath, plan: Plan): boolean {
  return !startsWith(path, plan.at(-1)?.path ?? []);
}

/** Pairs that the builder's schema accepts, and that are likely to reach the goal. */
function* candidatePairs(goal: RuleGoal, isUpdate: boolean): Generator<Json | undefined> {
  const { solver, root } = goal.builder;
  const node = structuralAt(root, goal.path) ?? structuralOf(undefined);
  const names = isUpdate ? ["self", "oldSelf"] : ["self"];
  const pair = sharedStructuralOf(
    {
      type: "object",
      required: names,
      properties: Object.fromEntries(names.map((name) => [name, node.schema])),
    },
    kubernetesOf(solver.options),
  );
  const sample = solver.samples.of(node);
  const start: Pair = isUpdate ? { self: sample, oldSelf: sample } : { self: sample };
  for (const plan of plansFor(goal, node, pair, start)) {
    const granted = solver.grant(pair, start, plan);
    yield granted && solver.repair(pair, granted, { held: plan });
  }
  if (goal.lacking) return;
  const clues = joinClues([cluesIn(goal.aim), cluesOn(node)]);
  for (const self of solver.samples.candidates(node, clues, sample)) {
    if (solver.isValid(node, self)) yield* [{ ...start, self }, ...(isUpdate ? [{ self: sample, oldSelf: self }] : [])];
  }
}

function exampleOf({ builder, path }: RuleGoal, pair: Pair, reaches: (pair: Pair) => boolean): Example | undefined {
  const placed = builder.withValueLike(path, pair.self, (self) => reaches({ ...pair, self }));
  if (!placed || pair.oldSelf === undefined) return placed;
  const self = valueAt(placed.object, placed.at) ?? null;
  const stored = builder.withValueLike(path, pair.oldSelf, (oldSelf) => reaches({ self, oldSelf }));
  return stored && { ...placed, stored: stored.object };
}

/** Whole objects that are likely to reach the goal, a bounded number of them. The caller judges each. */
export function* ruleExamples(goal: RuleGoal): Generator<Example> {
  const { rule, aim, passes, builder, maxPairs = MAX_PAIRS } = goal;
  const tests = [rule, rule.withExpression(aim)].map((one) =>
    ruleRefuses({ ...goal, rule: one }, builder.solver.options),
  );
  const reaches = (pair: Pair): boolean => tests.every((refuses) => refuses(pair) !== passes);
  const modes = rule.usesOldSelf ? (rule.written.optionalOldSelf ? [false, true] : [true]) : [false];
  for (const isUpdate of modes) {
    const seen = new Set<string>();
    let [pairs, objects] = [0, 0];
    for (const candidate of candidatePairs(goal, isUpdate)) {
      if (++pairs > maxPairs || objects === MAX_OBJECTS) break;
      if (!isObject(candidate) || seen.has(stringifyJson(candidate))) continue;
      seen.add(stringifyJson(candidate));
      if (!reaches(candidate as Pair)) continue;
      objects++;
      const example = exampleOf(goal, candidate as Pair, reaches);
      if (example) yield example;
    }
  }
}

/** Creates, updates and status writes that are likely to fail or pass one of a CRD's own rules, and to suit the rest. */
export function* ruleRequests(
  { version, path, rule }: Pick<RuleSite, "version" | "path" | "rule">,
  passes: boolean,
  options: VersionOptions = {},
): Generator<Request> {
  const node = sharedStructuralOf(schemaAt(version.schema, path), kubernetesOf(options));
  const aim = rule.canonical;
  if (!aim) return;
  const others = node.rules.filter((other) => other !== rule.written);
  const builder = objectBuilder(
    version.withSchemaAt(path, { ...node.schema, "x-kubernetes-validations": others }),
    options,
  );
  for (const example of ruleExamples({ builder, node, path, rule, aim, passes }))
    yield* requestsOf(example, version.hasStatus);
}
