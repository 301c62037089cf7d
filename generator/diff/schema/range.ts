import { valueClues } from "../../analysis/clues.ts";
import type { Structural } from "../../crd/structural.ts";
import { compatible, describe } from "../effects.ts";
import type { Check, NodePair, PartChange } from "../types.ts";
import { narrowing } from "../witness/values.ts";

const ENDS = [
  { bound: "minimum", flag: "exclusiveMinimum", inward: 1 },
  { bound: "maximum", flag: "exclusiveMaximum", inward: -1 },
] as const;
type End = (typeof ENDS)[number];

function isWithin(old: Structural, next: Structural, { bound, flag, inward }: End): boolean {
  const [before, after] = [old[bound], next[bound]];
  if (after === undefined || !["", "integer", "number"].includes(old.type)) return true;
  // The server cuts a bound to an int64 when it judges an integer, and one that does not fit wraps around.
  if (before === undefined || Math.max(Math.abs(before), Math.abs(after)) >= 2 ** 63) return false;
  const gap = Math.trunc(before) - Math.trunc(after);
  const keepsIntegers = gap * inward + Number(old[flag]) - Number(next[flag]) >= 0;
  const keepsFractions = before === after ? old[flag] || !next[flag] : (before - after) * inward > 0;
  return keepsIntegers && (old.type === "integer" || old.intOrString || keepsFractions);
}

function compare(site: NodePair, end: End): PartChange[] {
  const { old, next } = site;
  const { bound, flag } = end;
  if (old[bound] === next[bound] && (old[flag] === next[flag] || next[bound] === undefined)) return [];
  const exclusion =
    old[flag] === next[flag] || next[bound] === undefined ? "" : `is ${next[flag] ? "now" : "no longer"} exclusive`;
  const moved = describe(bound, old[bound], next[bound]);
  const message =
    old[bound] === next[bound]
      ? `${bound} ${next[bound]} ${exclusion}`
      : [moved, exclusion].filter(Boolean).join(" and ");
  if (isWithin(old, next, end)) return [compatible(message, bound)];
  return [narrowing(site, { message, keywords: [bound, flag], clues: valueClues(next[bound] as number) })];
}

export const range: Check<NodePair> = {
  name: "range",
  keys: ENDS.flatMap(({ bound, flag }) => [bound, flag]),
  run: (site) => ENDS.flatMap((end) => compare(site, end)),
};
