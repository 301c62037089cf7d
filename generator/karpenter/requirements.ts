import type { Operator } from "../config/placement-shape.ts";

/** An expression on a node's label, as a manifest may write it. */
export interface Requirement<Op extends string = Operator> {
  key: string;
  operator: Op;
  values?: readonly string[] | null | undefined;
}

/** Karpenter has two operators more than a pod, and can ask that so many values stay open. */
export interface PoolRequirement extends Requirement<Operator | "Gte" | "Lte"> {
  minValues?: number | null | undefined;
}

/** `kubernetes.io/arch In [amd64, arm64]` */
export function formatRequirement({ key, operator, values }: Requirement<string>): string {
  return values?.length ? `${key} ${operator} [${values.join(", ")}]` : `${key} ${operator}`;
}

/** As Go reads a 64-bit integer. */
export function integerOf(text: string | undefined): bigint | undefined {
  const value = text !== undefined && /^[-+]?\d{1,63}$/.test(text) ? BigInt(text) : undefined;
  return value !== undefined && BigInt.asIntN(64, value) === value ? value : undefined;
}

/** Whether a label's value, undefined if the node lacks the label, satisfies a requirement. */
export function satisfies(value: string | undefined, { operator, values }: PoolRequirement): boolean {
  if (operator === "Exists" || operator === "DoesNotExist") return (value !== undefined) === (operator === "Exists");
  if (operator === "In" || operator === "NotIn") {
    return (value !== undefined && (values ?? []).includes(value)) === (operator === "In");
  }
  const [number, bound] = [integerOf(value), integerOf(values?.[0])];
  if (number === undefined || bound === undefined) return false;
  return { Gt: number > bound, Gte: number >= bound, Lt: number < bound, Lte: number <= bound }[operator];
}

/**
 * Enough values that `wanted` of them satisfy all the requirements if so many texts do: those that an `In` names, or
 * else, from zero and each lower bound on, more integers than they can exclude.
 */
function candidateValues(requirements: readonly PoolRequirement[], wanted: number): readonly string[] {
  const starts = [0n];
  let count = wanted;
  for (const { operator, values } of requirements) {
    if (operator === "In") return values ?? [];
    count += values?.length ?? 0;
    const bound = operator === "Gt" || operator === "Gte" ? integerOf(values?.[0]) : undefined;
    if (bound !== undefined) starts.push(bound);
  }
  const candidates: string[] = [];
  for (const start of starts) for (let step = 0n; step < count; step++) candidates.push(String(start + step));
  return candidates;
}

/** What a label can be on a node, before any requirement narrows it. */
export interface LabelRange {
  canBeAbsent: boolean;
  /** Undefined for any value. */
  values?: readonly string[] | undefined;
}

/** Whether at least `wanted` different values of one label each satisfy all the requirements on it. */
export function canSatisfy(label: LabelRange, requirements: readonly PoolRequirement[], wanted = 1): boolean {
  const fitting = new Set<string | undefined>();
  const isEnoughWith = (value: string | undefined): boolean =>
    requirements.every((requirement) => satisfies(value, requirement)) && fitting.add(value).size >= wanted;
  if (wanted <= 0 || (label.canBeAbsent && isEnoughWith(undefined))) return true;
  return (label.values ?? candidateValues(requirements, wanted)).some(isEnoughWith);
}

function boundsOf(requirements: readonly PoolRequirement[]): { least?: bigint; most?: bigint } {
  const bounds: { least?: bigint; most?: bigint } = {};
  for (const { operator, values } of requirements) {
    const bound = operator === "NotIn" ? undefined : integerOf(values?.[0]);
    if (bound === undefined) continue;
    const least = operator === "Gt" ? bound + 1n : operator === "Gte" ? bound : undefined;
    const most = operator === "Lt" ? bound - 1n : operator === "Lte" ? bound : undefined;
    if (least !== undefined && least >= (bounds.least ?? least)) bounds.least = least;
    if (most !== undefined && most <= (bounds.most ?? most)) bounds.most = most;
  }
  return bounds;
}

function written(
  key: string,
  operator: PoolRequirement["operator"],
  values: readonly string[],
  minValues: number,
): PoolRequirement {
  const requirement: PoolRequirement = { key, operator };
  if (values.length > 0) requirement.values = values.length > 1 ? [...new Set(values)] : values;
  if (minValues) requirement.minValues = minValues;
  return requirement;
}

/** All the requirements on one key as Karpenter writes them back: one, or two for a range. A bound displaces `NotIn`. */
export function intersection(key: string, all: readonly PoolRequirement[], isInclusive: boolean): PoolRequirement[] {
  let minValues = 0;
  let closed: PoolRequirement | undefined;
  for (let index = 0; index < all.length; index++) {
    const one = all[index] as PoolRequirement;
    minValues = Math.max(minValues, one.minValues ?? 0);
    if (one.operator === "In" || one.operator === "DoesNotExist") closed ??= one;
  }
  if (!closed) return openIntersection(key, all, isInclusive, minValues);
  const listed = closed.operator === "In" ? (closed.values ?? []) : [];
  const values = all.length === 1 ? listed : listed.filter((value) => all.every((one) => satisfies(value, one)));
  return [written(key, values.length > 0 ? "In" : "DoesNotExist", values, minValues)];
}

function openIntersection(
  key: string,
  all: readonly PoolRequirement[],
  isInclusive: boolean,
  minValues: number,
): PoolRequirement[] {
  if (all.length === 0) return [written(key, "Exists", [], 0)];
  const { least, most } = boundsOf(all);
  const range: PoolRequirement[] = [];
  if (least !== undefined)
    range.push(written(key, isInclusive ? "Gte" : "Gt", [`${isInclusive ? least : least - 1n}`], minValues));
  if (most !== undefined)
    range.push(written(key, isInclusive ? "Lte" : "Lt", [`${isInclusive ? most : most + 1n}`], minValues));
  if (range.length > 0) return range;
  const excluded = all.flatMap(({ operator, values }) => (operator === "NotIn" ? (values ?? []) : []));
  return [written(key, excluded.length > 0 ? "NotIn" : "Exists", excluded, minValues)];
}

/** A label that fails a requirement satisfies one of these, or is no integer. */
const OPPOSITES: Record<PoolRequirement["operator"], PoolRequirement["operator"][]> = {
  In: ["NotIn"],
  NotIn: ["In"],
  Exists: ["DoesNotExist"],
  DoesNotExist: ["Exists"],
  Gt: ["Lte", "DoesNotExist"],
  Gte: ["Lt", "DoesNotExist"],
  Lt: ["Gte", "DoesNotExist"],
  Lte: ["Gt", "DoesNotExist"],
};

/** Whether every value of one label that satisfies `given` satisfies `wanted` too. */
export function implies(label: LabelRange, given: readonly PoolRequirement[], wanted: PoolRequirement): boolean {
  return !OPPOSITES[wanted.operator].some((operator) => canSatisfy(label, [...given, { ...wanted, operator }]));
}
