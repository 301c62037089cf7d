import { CharSet } from "refa";

/** Automata run over code points, as CEL's strings and RE2 do. */
export const MAX_CHARACTER = 0x10ffff;
export const ALPHABET = { maxCharacter: MAX_CHARACTER };
export const ANY_CHARACTER = CharSet.all(MAX_CHARACTER);

export function codePoints(text: string): number[] {
  return Array.from(text, (char) => char.codePointAt(0) as number);
}

/** The characters of some ranges, each written as its two ends: "az09__". */
export function charactersIn(ends: string): CharSet {
  const points = codePoints(ends);
  const ranges = points.flatMap((min, index) => (index % 2 ? [] : { min, max: points[index + 1] as number }));
  return CharSet.empty(MAX_CHARACTER).union(ranges);
}
