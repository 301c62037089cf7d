import type { Value } from "../values.ts";

/** The state of one evaluation. */
export interface Frame {
  cost: number;
  limit: number;
  /** The values of the variables, by the number that planning gave each. */
  slots: Value[];
}

/** A planned node. */
export type Step = (frame: Frame) => Value;

/** Ends the evaluation or the planning at once: unlike an error value, `||` and `&&` cannot absorb it. */
export class Abort extends Error {}

function outOfBudget(): never {
  throw new Abort("operation cancelled: actual cost limit exceeded");
}

export function charge(frame: Frame, cost: number): void {
  frame.cost += cost;
  if (frame.cost > frame.limit) outOfBudget();
}

/** Far above what a request of 3 MB can hold. */
const MAX_SIZE = 2 ** 25;

/** A few operations cost little however large their result is. The server would run out of memory or time there. */
export function limitSize(size: number): void {
  if (size > MAX_SIZE) outOfBudget();
}
