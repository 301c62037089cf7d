import type { Checked } from "./check.ts";
import { Abort, type Frame, type Step } from "./runtime/frame.ts";
import { Planner } from "./runtime/planner.ts";
import { CelError, type Value } from "./values.ts";

export interface Program {
  ok: true;
  /**
   * The value is a `CelError` if evaluation failed. Past `costLimit` (1,000,000 unless given) its message is
   * "operation cancelled: actual cost limit exceeded", and `cost` is what had been spent by then.
   */
  evaluate(variables: Readonly<Record<string, Value | undefined>>, costLimit?: number): { value: Value; cost: number };
}

/** What one evaluation may cost while an object is judged. */
export const CALL_LIMIT = 1_000_000;

/** Builds a reusable program. A failure's message is what follows the server's "program instantiation failed: ". */
export function plan(checked: Checked): Program | { ok: false; message: string } {
  const planner = new Planner(checked.kubernetes);
  let run: Step;
  try {
    run = planner.step(checked.root);
  } catch (error) {
    if (!(error instanceof Abort)) throw error;
    return { ok: false, message: error.message };
  }
  const inputs = [...planner.inputs].map(([name, slot]) => ({
    name,
    slot,
    missing: new CelError(`no such attribute(s): ${name}`),
  }));
  const { slotCount } = planner;
  const evaluate: Program["evaluate"] = (variables, limit = CALL_LIMIT) => {
    const frame: Frame = { cost: 0, limit, slots: new Array(slotCount) };
    for (let at = 0; at < inputs.length; at++) {
      const { name, slot, missing } = inputs[at] as (typeof inputs)[number];
      const value = variables[name];
      frame.slots[slot] = value === undefined ? missing : value;
    }
    try {
      return { value: run(frame), cost: frame.cost };
    } catch (error) {
      if (!(error instanceof Abort)) throw error;
      return { value: new CelError(error.message), cost: frame.cost };
    }
  };
  return { ok: true, evaluate };
}
