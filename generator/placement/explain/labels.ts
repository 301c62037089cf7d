import type { PoolRequirement } from "../nodes.ts";

function integerOf(text: string | undefined): bigint | undefined {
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
 * Enough values that one satisfies all the requirements if any text does: those that they name, and from zero and
 * each lower bound on, more integers than they can exclude.
 */
export function candidateValues(requirements: readonly PoolRequirement[]): string[] {
  const named = requirements.flatMap(({ values }) => values ?? []);
  const bounds = requirements
    .filter(({ operator }) => operator === "Gt" || operator === "Gte")
    .flatMap(({ values }) => integerOf(values?.[0]) ?? []);
  const from = (start: bigint): string[] =>
    Array.from({ length: named.length + 1 }, (_, step) => String(start + BigInt(step)));
  return [...named, ...[0n, ...bounds].flatMap(from)];
}
