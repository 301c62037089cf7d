import { type Clues, valueClues } from "../analysis/clues.ts";
import { type Json, type JsonPath, jsonEquals } from "../common/json.ts";
import { startsWith } from "../crd/path.ts";

export type Reader = (path: JsonPath) => Json | undefined;

/** Something to bring about in a document, by changing what stands at `path`. */
export interface FieldGoal {
  path: JsonPath;
  /** Whether it can hold only with a value there (true), or only without one (false). */
  presence?: boolean | undefined;
  /** Two field goals that give one claim opposite truths cannot both hold. */
  claim?: { text: string; truth: boolean };
  /** The other places that `holds` reads. */
  dependsOn?: readonly JsonPath[];
  holds(value: Json | undefined, read: Reader): boolean;
  clues?(read: Reader): Clues;
}

/** Field goals that together reach a goal. */
export type Plan = readonly FieldGoal[];

export function present(path: JsonPath): FieldGoal {
  return { path, presence: true, holds: (value) => value !== undefined };
}

export function absent(path: JsonPath): FieldGoal {
  return { path, presence: false, holds: (value) => value === undefined };
}

export function equalTo(path: JsonPath, wanted: Json): FieldGoal {
  return { path, presence: true, holds: (value) => jsonEquals(value, wanted), clues: () => valueClues(wanted) };
}

export function isMet(fieldGoal: FieldGoal, read: Reader): boolean {
  return fieldGoal.holds(read(fieldGoal.path), read);
}

function excludes(a: FieldGoal, b: FieldGoal): boolean {
  return a.presence === false && b.presence === true && startsWith(b.path, a.path);
}

function contradicts(a: FieldGoal, b: FieldGoal): boolean {
  if (a.claim && b.claim && a.claim.truth !== b.claim.truth && a.claim.text === b.claim.text) return true;
  return excludes(a, b) || excludes(b, a);
}

const PLANS_KEPT = 12;

/** Combines plans for one state of a document, and keeps those that change the least. */
export class PlanCombiner {
  readonly read: Reader;
  readonly #held: Plan;
  readonly #isPossible: (fieldGoal: FieldGoal) => boolean;
  readonly #met = new Map<FieldGoal, boolean>();

  constructor(read: Reader, held: Plan, isPossible = (_fieldGoal: FieldGoal): boolean => true) {
    this.read = read;
    this.#isPossible = isPossible;
    this.#held = held;
  }

  /** Any one of the goals. */
  either(goals: readonly (readonly Plan[])[]): Plan[] {
    return goals
      .flat()
      .map((plan) => ({ plan, cost: plan.filter((fieldGoal) => !this.#isMet(fieldGoal)).length }))
      .sort((a, b) => a.cost - b.cost)
      .slice(0, PLANS_KEPT)
      .map(({ plan }) => plan);
  }

  /** All of the goals. */
  both(goals: readonly (readonly Plan[])[]): Plan[] {
    return goals.reduce<Plan[]>(
      (plans, goal) =>
        this.either(plans.map((plan) => goal.filter((next) => agree(plan, next)).map((next) => [...plan, ...next]))),
      [[]],
    );
  }

  /** The plan, unless it goes against what has to stay. */
  only(...plan: FieldGoal[]): Plan[] {
    return agree(this.#held, plan) && plan.every(this.#isPossible) ? [plan] : [];
  }

  /** The first item of a list that comes after all those that held field goals are about. */
  firstFreeIndex(list: JsonPath): number {
    const steps = this.#held.map(({ path }) => (startsWith(path, list) ? path[list.length] : undefined));
    return Math.max(-1, ...steps.filter((step) => typeof step === "number")) + 1;
  }

  #isMet(fieldGoal: FieldGoal): boolean {
    const met = this.#met.get(fieldGoal) ?? isMet(fieldGoal, this.read);
    this.#met.set(fieldGoal, met);
    return met;
  }
}

function agree(a: Plan, b: Plan): boolean {
  return a.every((one) => b.every((other) => !contradicts(one, other)));
}
