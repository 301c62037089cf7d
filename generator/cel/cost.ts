import type { Checked } from "./check.ts";

/**
 * The largest size of the value at a path, if known. A path has at least one step. It starts with a variable and goes
 * on with field names as written, "@items", "@keys", "@values" and "@indices". As in the server, a path below a
 * computed value lacks the variable; the server skips the first step all the same.
 */
export type SizeAt = (path: readonly string[]) => bigint | undefined;

/** The server's estimate of the worst cost of one evaluation. It saturates at 2^64 - 1. */
export function estimateCost(checked: Checked, sizeAt: SizeAt): bigint {
  throw new Error(`not written yet: ${checked} ${sizeAt}`);
}
