import type { Structural } from "../../crd/structural.ts";
import type { Facets } from "./facets.ts";

const SIZES = new Map<string, "Length" | "Items" | "Properties">([
  ["string", "Length"],
  ["array", "Items"],
  ["object", "Properties"],
]);

export interface Range {
  least: number;
  most: number;
}

/** Of a string, a list or an object. */
export function sizeRange(facets: Facets): Range {
  const suffix = SIZES.get(facets[0].type) ?? "Length";
  return {
    least: Math.max(...facets.map((facet) => Number(facet[`min${suffix}`] ?? 0))),
    most: Math.min(...facets.map((facet) => Number(facet[`max${suffix}`] ?? Number.POSITIVE_INFINITY))),
  };
}

export function integerRange(facets: Facets): Range {
  const above = ({ minimum = Number.NEGATIVE_INFINITY, exclusiveMinimum }: Structural): number =>
    exclusiveMinimum ? Math.floor(minimum) + 1 : Math.ceil(minimum);
  const below = ({ maximum = Number.POSITIVE_INFINITY, exclusiveMaximum }: Structural): number =>
    exclusiveMaximum ? Math.ceil(maximum) - 1 : Math.floor(maximum);
  return { least: Math.max(...facets.map(above)), most: Math.min(...facets.map(below)) };
}

function whyNoNumber(facets: Facets): string | undefined {
  const crosses = ({ minimum, exclusiveMinimum }: Structural, { maximum, exclusiveMaximum }: Structural): boolean =>
    minimum !== undefined &&
    maximum !== undefined &&
    (minimum > maximum || (minimum === maximum && (exclusiveMinimum || exclusiveMaximum)));
  for (const low of facets) {
    const high = facets.find((other) => crosses(low, other));
    if (!high) continue;
    const [from, to] = [low.exclusiveMinimum ? "above" : "at least", high.exclusiveMaximum ? "below" : "at most"];
    return `no number is ${from} ${low.minimum} and ${to} ${high.maximum}`;
  }
  if (facets[0].type !== "integer") return undefined;
  const { least, most } = integerRange(facets);
  if (least > most) return "no integer lies between the minimum and the maximum";
  const factor = facets.find(
    ({ multipleOf = 0 }) => Number.isInteger(multipleOf) && Math.ceil(least / multipleOf) * multipleOf > most,
  )?.multipleOf;
  return factor ? `no multiple of ${factor} lies from ${least} to ${most}` : undefined;
}

/** Why no value lies within all the bounds, if none does. */
export function whyOutOfBounds(facets: Facets): string | undefined {
  const [{ type, listType, items }] = facets;
  if (type === "integer" || type === "number") return whyNoNumber(facets);
  const suffix = SIZES.get(type);
  if (!suffix) return undefined;
  const { least, most } = sizeRange(facets);
  if (least > most) return `min${suffix} is ${least}, and max${suffix} is ${most}`;
  const choices = listType === "set" && !items?.nullable ? items?.enum.length : undefined;
  return choices && choices < least ? `minItems is ${least}, and the set's enum has only ${choices}` : undefined;
}
