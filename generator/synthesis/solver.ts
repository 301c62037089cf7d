import { isRulesNotCheckedNote, judgeValue, type RuleOutcome } from "../admission/index.ts";
import { cluesOn, joinClues, NO_CLUES } from "../analysis/clues.ts";
import type { Reference } from "../analysis/references.ts";
import { type Json, type JsonPath, stringifyJson } from "../common/json.ts";
import { childNode, nodeAt, readAt, withField } from "../crd/documents.ts";
import { samePath, startsWith } from "../crd/path.ts";
import { ruleOn } from "../crd/rules.ts";
import { type Structural, structuralOf } from "../crd/structural.ts";
import type { ValidationRule } from "../crd/types.ts";
import { kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import { absent, type FieldGoal, isMet, type Plan, PlanCombiner, present, type Reader } from "./field-goals.ts";
import { combinationPlans } from "./keyword-plans.ts";
import { RulePlanner } from "./rule-plans.ts";
import { isScalarNode, Samples } from "./samples.ts";
import { scalarCandidates } from "./scalars.ts";

interface Violation {
  path: JsonPath;
  rule?: ValidationRule;
}

export interface Goal {
  /** Field goals that hold now, and must still hold afterwards. */
  held?: Plan;
  /** A place whose own faults do not count. */
  exempt?: JsonPath;
}

interface Search extends Goal {
  node: Structural;
  /** How many more documents may be judged. Counting them, and not time, keeps the result the same everywhere. */
  steps: number;
  seen: Set<string>;
}

const MAP_KEY = "key";
const MAX_STEPS = 80;
const MAX_DEPTH = 16;
const MAX_CANDIDATES = 800;

/** Makes values valid by a bounded search: it takes a fault that the validator finds, and tries each plan against it. */
export class Solver {
  readonly options: VersionOptions;
  readonly samples: Samples = new Samples(this);
  readonly #keys = new Map<Structural, string | undefined>();

  constructor(options: VersionOptions) {
    this.options = { kubernetes: kubernetesOf(options) };
  }

  isValid(node: Structural, value: Json): boolean {
    return judgeValue(node.schema, value, this.options).length === 0;
  }

  /** The value with as few changes as the search needs to make it valid; none if it gives up. */
  repair(node: Structural, value: Json, goal: Goal = {}): Json | undefined {
    return this.#search(value, goal.held ?? [], 0, { ...goal, node, steps: MAX_STEPS, seen: new Set() });
  }

  /** A key that a map's rules let through. */
  keyFor(map: Structural): string {
    if (!this.#keys.has(map)) {
      const value = this.samples.of(childNode(map, ""));
      const keys =
        map.rules.length > 0
          ? [MAP_KEY, ...scalarCandidates(structuralOf({ type: "string" }), cluesOn(map), this.options)]
          : [];
      this.#keys.set(
        map,
        keys.find((key) => this.isValid(map, withField({}, key as string, value))) as string | undefined,
      );
    }
    return this.#keys.get(map) ?? MAP_KEY;
  }

  /** The document changed so that a plan's field goals hold, and those that are held still do. It may not be valid. */
  grant(node: Structural, document: Json, plan: Plan, held: Plan = []): Json | undefined {
    let current: Json | undefined = document;
    const granted = [...held];
    for (const fieldGoal of plan) {
      if (!isMet(fieldGoal, readerOf(node, current)))
        current = this.#grantWish(node, current, fieldGoal, granted) ?? this.#trade(node, current, fieldGoal, granted);
      if (current === undefined) return undefined;
      granted.push(fieldGoal);
    }
    return current;
  }

  /** Grants a field goal at the expense of those that tie another place to this one, then grants those again over there. */
  #trade(root: Structural, document: Json, fieldGoal: FieldGoal, held: Plan): Json | undefined {
    const tied = held.filter((other) => other.dependsOn?.some((path) => samePath(path, fieldGoal.path)));
    const kept = held.filter((other) => !tied.includes(other));
    let current = tied.length > 0 ? this.#grantWish(root, document, fieldGoal, kept) : undefined;
    for (const [index, other] of tied.entries()) {
      if (current === undefined || isMet(other, readerOf(root, current))) continue;
      current = this.#grantWish(root, current, other, [...kept, fieldGoal, ...tied.slice(0, index)]);
    }
    return current;
  }

  #grantWish(root: Structural, document: Json, fieldGoal: FieldGoal, held: Plan): Json | undefined {
    const read = readerOf(root, document);
    const node = nodeAt(root, fieldGoal.path);
    const peers = [fieldGoal, ...held.filter((other) => samePath(other.path, fieldGoal.path))];
    const clues = joinClues(peers.map((peer) => peer.clues?.(read) ?? NO_CLUES));
    const attempt = (value: Json | undefined): Json | undefined => {
      if (!fieldGoal.holds(value, read)) return undefined;
      if (value !== undefined && isScalarNode(node) && !this.isValid(node, value)) return undefined;
      const next = this.samples.put(root, document, fieldGoal.path, value);
      return next !== undefined && [fieldGoal, ...held].every((one) => isMet(one, readerOf(root, next)))
        ? next
        : undefined;
    };
    const without = fieldGoal.presence ? undefined : attempt(undefined);
    if (without !== undefined || fieldGoal.presence === false) return without;
    let tried = 0;
    for (const value of this.samples.candidates(node, clues, read(fieldGoal.path))) {
      const next = attempt(value);
      if (next !== undefined || ++tried === MAX_CANDIDATES) return next;
    }
    return undefined;
  }

  #search(value: Json, held: Plan, depth: number, search: Search): Json | undefined {
    search.steps--;
    const violation = this.#firstViolation(value, search);
    if (!violation) return value;
    if (depth === MAX_DEPTH) return undefined;
    search.seen.add(stringifyJson(value));
    for (const plan of this.#plansAgainst(
      violation,
      search.node,
      new PlanCombiner(readerOf(search.node, value), held),
    )) {
      if (search.steps <= 0) break;
      const next = this.grant(search.node, value, plan, held);
      if (next === undefined || search.seen.has(stringifyJson(next))) continue;
      const repaired = this.#search(next, [...held, ...plan], depth + 1, search);
      if (repaired !== undefined) return repaired;
    }
    return undefined;
  }

  #firstViolation(value: Json, { node, exempt }: Search): Violation | undefined {
    const broken: RuleOutcome[] = [];
    const onRule = (outcome: RuleOutcome): unknown => outcome.result === "passed" || broken.push(outcome);
    const causes = judgeValue(node.schema, value, { ...this.options, onRule });
    // The note that rules went unchecked has no place, and always comes with the cause that stopped them.
    const keywords = causes
      .filter((cause) => !cause.rule && !isRulesNotCheckedNote(cause))
      .map(({ path }) => ({ path }));
    return [...keywords, ...broken].find(({ path }) => !exempt || !startsWith(path, exempt));
  }

  #plansAgainst({ path, rule }: Violation, root: Structural, combiner: PlanCombiner): Plan[] {
    const node = nodeAt(root, path);
    const current = combiner.read(path);
    const other: FieldGoal = {
      path,
      presence: true,
      holds: (value) =>
        value !== undefined && this.isValid(node, value) && stringifyJson(value) !== stringifyJson(current),
    };
    const fallbacks =
      current === undefined ? combiner.only(present(path)) : [...combiner.only(other), ...combiner.only(absent(path))];
    const expr = rule && ruleOn(node, rule).expr;
    if (!expr) return [...combinationPlans(node, true, path, combiner, this.options), ...fallbacks];
    const unset: Reference = { node, path, optional: true, constant: { value: undefined } };
    const scope = new Map([
      ["self", { node, path }],
      ["oldSelf", unset],
    ]);
    return [...new RulePlanner(combiner, this.options).plans(expr, true, scope), ...fallbacks];
  }
}

export function readerOf(node: Structural, document: Json): Reader {
  return (path) => readAt(node, document, path);
}
