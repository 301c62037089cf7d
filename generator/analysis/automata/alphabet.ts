import { CharSet } from "refa";
import { MAX_CHARACTER, rangesIn } from "../../kube/re2/ranges.ts";

/** Automata run over code points, as CEL's strings and RE2 do. */
export const ALPHABET = { maxCharacter: MAX_CHARACTER };
export const ANY_CHARACTER = CharSet.all(MAX_CHARACTER);

export function codePoints(text: string): number[] {
  return Array.from(text, (char) => char.codePointAt(0) as number);
}

/** The characters of some ranges, each written as its two ends: "az09__". */
export function charactersIn(ends: string): CharSet {
  return CharSet.empty(MAX_CHARACTER).union(rangesIn(ends));
}
