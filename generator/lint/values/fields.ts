import { didYouMean } from "../../common/nearest.ts";
import { isResourceField, type Structural } from "../../crd/structural.ts";
import { sizeRange } from "./bounds.ts";
import type { Facets } from "./facets.ts";

/** Each set of the fields that a choice names is tried. */
const MAX_FIELDS = 10;
const ABOUT_PRESENCE = new Set(["required", "properties", "allOf", "anyOf", "oneOf", "not"]);

/** Undefined where the values decide. */
type Truth = boolean | undefined;

const every = (truths: readonly Truth[]): Truth =>
  truths.includes(false) ? false : truths.includes(undefined) ? undefined : true;
const not = (truth: Truth): Truth => (truth === undefined ? undefined : !truth);

function exactlyOne(truths: readonly Truth[]): Truth {
  const count = truths.filter(Boolean).length;
  return count < 2 && truths.includes(undefined) ? undefined : count === 1;
}

function choicesHold({ anyOf, oneOf, not: refused }: Structural, present: ReadonlySet<string>): Truth {
  const of = (branch: Structural): Truth => matches(branch, present);
  return every([
    anyOf.length === 0 || not(every(anyOf.map(of).map(not))),
    oneOf.length === 0 || exactlyOne(oneOf.map(of)),
    !refused || not(of(refused)),
  ]);
}

function matches(branch: Structural, present: ReadonlySet<string>): Truth {
  const looksAtValues =
    Object.keys(branch.schema).some((keyword) => !ABOUT_PRESENCE.has(keyword)) ||
    [...branch.properties.values()].some(({ schema }) => Object.keys(schema).length > 0);
  return every([
    branch.required.every((name) => present.has(name)),
    looksAtValues ? undefined : true,
    ...branch.allOf.map((part) => matches(part, present)),
    choicesHold(branch, present),
  ]);
}

function namedIn(node: Structural): string[] {
  return [...node.required, ...[...node.allOf, ...node.anyOf, ...node.oneOf, node.not ?? []].flat().flatMap(namedIn)];
}

export interface Holder {
  /** Whether the object keeps fields that it does not declare. */
  isOpen: boolean;
  isResource: boolean;
  /** A field that is removed before the object is judged. */
  dropped?: string;
}

/** Why no set of fields meets an object's `required`, its size and its choices, if none does. */
export function whyNoFields(facets: Facets, { isOpen, isResource, dropped }: Holder): string | undefined {
  const [{ properties }] = facets;
  const isKept = (name: string): boolean =>
    name !== dropped && (isOpen || properties.has(name) || (isResource && isResourceField(name)));
  const required = facets.flatMap((facet) => facet.required);
  const lost = required.find((name) => !isKept(name));
  if (lost !== undefined) {
    const cause = lost === dropped ? "" : ` but not declared, so it is pruned${didYouMean(lost, properties.keys())}`;
    return `the field ${JSON.stringify(lost)} is required${cause}`;
  }
  const { least, most } = sizeRange(facets);
  if (!isOpen && !isResource && least > properties.size)
    return `minProperties is ${least}, and the object declares ${properties.size}`;
  const choosing = facets.filter(({ anyOf, oneOf, not: refused }) => anyOf.length + oneOf.length > 0 || refused);
  if (choosing.length === 0 && !Number.isFinite(most)) return undefined;

  const defaulted = [...properties.keys()].filter(
    (name) => isKept(name) && properties.get(name)?.default !== undefined,
  );
  const always = new Set([...required, ...defaulted]);
  if (always.size > most) return `maxProperties is ${most}, and ${always.size} fields are required or have a default`;
  const named = new Set(choosing.flatMap(namedIn));
  const free = [...named].filter((name) => isKept(name) && !always.has(name));
  if (free.length > MAX_FIELDS) return undefined;
  for (let chosen = 0; chosen < 2 ** free.length; chosen++) {
    const present = new Set([...always, ...free.filter((_, index) => chosen & (1 << index))]);
    if (present.size <= most && choosing.every((facet) => choicesHold(facet, present) !== false)) return undefined;
  }
  const keywords = (["oneOf", "anyOf", "not"] as const).filter((word) => choosing.some(({ schema }) => word in schema));
  const fixed = [...named].filter((name) => always.has(name));
  const pruned = [...named].filter((name) => !isKept(name) && name !== dropped);
  return [
    `no set of fields meets its ${keywords.join(" and ")}`,
    ...(fixed.length > 0 ? [`always set, since required or defaulted: ${fixed.join(", ")}`] : []),
    ...(pruned.length > 0 ? [`not declared, so pruned: ${pruned.join(", ")}`] : []),
  ].join("; ");
}
