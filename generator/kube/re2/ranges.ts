/** Code points from one to another, both included. */
export interface Range {
  min: number;
  max: number;
}

/** A set of characters, as ranges that are sorted and apart. */
export type Ranges = readonly Range[];

export const MAX_CHARACTER = 0x10ffff;
export const MAX_ASCII = 0x7f;

/** Unicode folds the Kelvin sign and the long s to ASCII letters. */
const FOLDED_BEYOND_ASCII: Readonly<Record<string, string>> = { k: "\u212a", s: "\u017f" };

export function merged(ranges: readonly Range[]): Ranges {
  const result: Range[] = [];
  for (const { min, max } of ranges.toSorted((a, b) => a.min - b.min)) {
    const last = result.at(-1);
    if (last && min <= last.max + 1) last.max = Math.max(last.max, max);
    else result.push({ min, max });
  }
  return result;
}

/** Some ranges, each written as its two ends: "az09__". */
export function rangesIn(ends: string): Ranges {
  const points = Array.from(ends, (char) => char.codePointAt(0) as number);
  return merged(points.flatMap((min, index) => (index % 2 ? [] : { min, max: points[index + 1] as number })));
}

export function negated(ranges: Ranges): Ranges {
  const starts = [0, ...ranges.map(({ max }) => max + 1)];
  const gaps = starts.map((min, index) => ({ min, max: (ranges[index]?.min ?? MAX_CHARACTER + 1) - 1 }));
  return gaps.filter(({ min, max }) => min <= max);
}

/** Adds the other cases of each letter. Undefined beyond ASCII, where that takes Unicode's tables. */
export function withBothCases(ranges: Ranges): Ranges | undefined {
  if (ranges.some(({ max }) => max > MAX_ASCII)) return undefined;
  const orbits = Array.from("abcdefghijklmnopqrstuvwxyz", (letter) =>
    rangesIn((letter + letter.toUpperCase() + (FOLDED_BEYOND_ASCII[letter] ?? "")).replace(/./g, "$&$&")),
  );
  const touched = orbits.filter((orbit) =>
    orbit.some((one) => ranges.some(({ min, max }) => min <= one.max && one.min <= max)),
  );
  return merged([...ranges, ...touched.flat()]);
}
