import { getOwn, isObject, type Json, type JsonObject } from "../../common/json.ts";
import type { Structural } from "../../crd/structural.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { FieldPointer } from "../field-pointer.ts";
import { type Correlation, storedItemFinder } from "../object/correlation.ts";
import type { JudgeOptions, LocatedCause } from "../types.ts";
import type { Run } from "./evaluate.ts";
import { evaluateRules } from "./evaluate.ts";
import { type RuleTree, ruleTreeOf } from "./tree.ts";

/** What all the rules of one object may spend. */
export const OBJECT_BUDGET = 10_000_000;

export interface RunOptions extends Pick<JudgeOptions, "onRule" | "onRatchet"> {
  kubernetes: Kubernetes;
  isResource: boolean;
  stored?: Json | undefined;
  correlation?: Correlation | undefined;
  budget?: number;
}

/** What ratchets a value's rules: its own pairing with the stored value, or else that of its nearest paired ancestor. */
interface Pairing {
  own: Correlation | undefined;
  nearest: Correlation | undefined;
}

const UNPAIRED: Pairing = { own: undefined, nearest: undefined };

/** Runs the rules of a node and those under it. The budget that is left is negative if it ran out. */
export function runRules(
  value: Json,
  node: Structural,
  pointer: FieldPointer,
  options: RunOptions,
): { causes: LocatedCause[]; budget: number } {
  const { kubernetes, isResource, stored, correlation, onRule, onRatchet, budget = OBJECT_BUDGET } = options;
  const run: Run = { kubernetes, causes: [], budget, onRule, onRatchet };
  visit(
    value,
    stored,
    ruleTreeOf(node, isResource, kubernetes),
    pointer,
    { own: correlation, nearest: undefined },
    run,
  );
  return run;
}

function visit(
  value: Json,
  stored: Json | undefined,
  tree: RuleTree,
  pointer: FieldPointer,
  pairing: Pairing,
  run: Run,
): void {
  if (value === null || run.budget < 0) return;
  if (tree.node.rules.length > 0) {
    evaluateUnlessPassed(
      { value, stored: stored ?? undefined, tree, pointer, correlation: pairing.own ?? pairing.nearest },
      run,
    );
  }
  if (Array.isArray(value)) visitItems(value, stored, tree, pointer, pairing, run);
  else if (typeof value === "object")
    visitFields(value, isObject(stored) ? stored : undefined, tree, pointer, pairing, run);
}

/** The bounds of a memory of texts that have passed a node. */
export const LONGEST_REMEMBERED = 128;
export const REMEMBERED_PER_NODE = 256;

/**
 * `evaluateRules`, but a short string that has passed a node's rules is not run through them again, since manifests
 * repeat their keys and names. It is still charged to the budget.
 */
function evaluateUnlessPassed(subject: Parameters<typeof evaluateRules>[0], run: Run): void {
  const { value, stored, correlation, tree } = subject;
  const dependsOnMore = stored !== undefined || correlation !== undefined || run.onRule !== undefined;
  if (typeof value !== "string" || value.length > LONGEST_REMEMBERED || dependsOnMore) {
    evaluateRules(subject, run);
    return;
  }
  const { passed } = tree;
  const cost = passed.get(value);
  if (cost !== undefined && cost < run.budget) {
    run.budget -= cost;
    return;
  }
  const { budget } = run;
  const causes = run.causes.length;
  evaluateRules(subject, run);
  if (run.causes.length > causes || passed.size >= REMEMBERED_PER_NODE) return;
  passed.set(value, budget - run.budget);
}

function visitItems(
  list: Json[],
  stored: Json | undefined,
  tree: RuleTree,
  pointer: FieldPointer,
  pairing: Pairing,
  run: Run,
): void {
  if (!tree.items) return;
  const findStored = storedItemFinder(tree.node, stored);
  const { own } = pairing;
  for (let index = 0; index < list.length; index++) {
    const item = list[index] as Json;
    visit(
      item,
      findStored(item),
      tree.items,
      pointer.entry(index),
      own ? { own: own.item(index), nearest: own } : pairing,
      run,
    );
  }
}

function visitFields(
  object: JsonObject,
  stored: JsonObject | undefined,
  tree: RuleTree,
  pointer: FieldPointer,
  pairing: Pairing,
  run: Run,
): void {
  if (!tree.values && tree.properties.size === 0) return;
  for (const key in object) {
    const child = tree.values ?? tree.properties.get(key);
    if (!child) continue;
    const childPlace = tree.values ? pointer.entry(key) : pointer.child(key);
    visit(object[key] as Json, getOwn(stored, key), child, childPlace, pairField(pairing, key), run);
  }
}

function pairField(pairing: Pairing, key: string): Pairing {
  const { own, nearest } = pairing;
  if (!own) return pairing;
  // An object's own type fields are rewritten when it is read, so their being equal says nothing.
  if (!nearest && (key === "apiVersion" || key === "kind")) return UNPAIRED;
  return { own: own.field(key), nearest: own };
}
