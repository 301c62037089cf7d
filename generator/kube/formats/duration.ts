import { goQuote } from "./text.ts";
import { parseDuration, SECOND } from "./time.ts";

/** A long name counts by its start, so `hours` and `secs` are units. */
export const UNITS: readonly [RegExp, bigint][] = [
  [/^(?:ns$|nano)/, 1n],
  [/^(?:[uµ]s$|micro)/, 1_000n],
  [/^(?:ms$|milli)/, 1_000_000n],
  [/^(?:s$|sec)/, SECOND],
  [/^(?:m$|min)/, 60n * SECOND],
  [/^(?:hr?$|hour)/, 3_600n * SECOND],
  [/^(?:d$|day)/, 86_400n * SECOND],
  [/^(?:wk?$|week)/, 604_800n * SECOND],
];

/**
 * A string of `format: duration` in nanoseconds, or the server's error. Beyond Go's durations it takes any text that has
 * a count and a unit somewhere, such as "3 days", and adds those up.
 */
export function parseSchemaDuration(text: string): bigint | string {
  let total = parseDuration(text);
  if (total !== undefined) return total;
  for (const [, digits = "", name] of text.matchAll(/(\d+)(?:[ \t\n\f\r]*([A-Za-zµ]+))?/g)) {
    if (name === undefined) continue;
    if (BigInt(digits) >= 2n ** 63n) return `strconv.Atoi: parsing ${goQuote(digits)}: value out of range`;
    const unit = UNITS.find(([names]) => names.test(name.toLowerCase()));
    if (unit) total = BigInt.asIntN(64, (total ?? 0n) + BigInt(digits) * unit[1]);
  }
  return total ?? `unable to parse ${text} as duration`;
}
