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

type Side = (() => number) | undefined;
type Times<Sides> = { [At in keyof Sides]: undefined extends Sides[At] ? number | undefined : number };

const median = (values: number[]): number | undefined => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];

/**
 * The time of each side that is there. They take turns, so that a change in the machine's load meets all. The first
 * gets its median, and each other that times its median ratio to the first: two medians may fall under different loads.
 */
export function inTurn<Sides extends Side[]>(sides: [...Sides], leastMs = LEAST_MS): Times<Sides> {
  const rounds: (number | undefined)[][] = [];
  const end = performance.now() + leastMs;
  while (rounds.length < LEAST_ROUNDS || performance.now() < end) rounds.push(sides.map((side) => side?.()));
  const first = median(rounds.map(([ms]) => ms as number)) as number;
  const scaled = (side: number): number[] =>
    rounds.map((round) => (first * (round[side] as number)) / (round[0] as number));
  return sides.map((side, index) => side && median(scaled(index))) as Times<Sides>;
}

export function removeOutput(folder: string): void {
  for (const output of ["out", "crdsmith.lock"]) rmSync(join(folder, output), { recursive: true, force: true });
}

/** The built CLI as a whole process, with no output left of an earlier run. */
export function timeCli(folder: string, args: readonly string[], cli = BUILT_CLI): number {
  removeOutput(folder);
  return timed(() => runNode(folder, resolve(cli), args));
}
