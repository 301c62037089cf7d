import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { BUILT_CLI, runNode } from "./scratch.ts";

export interface Pair {
  work: string;
  peer: string;
  oursMs: number;
  peerMs: number;
}

const LEAST_ROUNDS = 5;
/** Short work gets more rounds, since a moment's load on the machine weighs more on it. */
const LEAST_MS = 15_000;

export function timed(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The median time of each side. They take turns, so that a change in the machine's load meets both. */
export function sideBySide(first: () => number, second: () => number, leastMs = LEAST_MS): [number, number] {
  const rounds: number[][] = [];
  const end = performance.now() + leastMs;
  while (rounds.length < LEAST_ROUNDS || performance.now() < end) rounds.push([first(), second()]);
  const median = (side: number): number =>
    rounds.map((round) => round[side] as number).sort((a, b) => a - b)[Math.floor(rounds.length / 2)] as number;
  return [median(0), median(1)];
}

export function removeOutput(folder: string): void {
  for (const output of ["out", "crdsmith.lock"]) rmSync(join(folder, output), { recursive: true, force: true });
}

/** The built CLI as a whole process, with no output left of an earlier run. */
export function timeCli(folder: string, args: readonly string[], cli = BUILT_CLI): number {
  removeOutput(folder);
  return timed(() => runNode(folder, resolve(cli), args));
}
