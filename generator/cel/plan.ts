import type { Checked } from "./check.ts";
import type { Value } from "./values.ts";

export interface Program {
  ok: true;
  /**
   * The value is a `CelError` if evaluation failed. Past `costLimit` (1,000,000 unless given) its message is
   * "operation cancelled: actual cost limit exceeded", and `cost` is what had been spent by then.
   */
  evaluate(variables: Readonly<Record<string, Value | undefined>>, costLimit?: number): { value: Value; cost: number };
}

/** Builds a reusable program. A failure's message is what follows the server's "program instantiation failed: ". */
export function plan(checked: Checked): Program | { ok: false; message: string } {
  throw new Error(`not written yet: ${checked}`);
}
