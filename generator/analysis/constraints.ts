import { type Expr, MIRRORED } from "../cel/ast.ts";
import { isMembership } from "../cel/membership.ts";
import type { Structural } from "../crd/structural.ts";
import { literalValue } from "./clues.ts";

type Scalar = string | number;

/** What a comparison with literals says of a value. */
export type Constraint =
  { kind: "in" | "out"; values: readonly Scalar[] } | { kind: "above" | "below"; bound: number; strict: boolean };

function isScalar(value: unknown): value is Scalar {
  return typeof value === "string" || (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}

export function opposite(constraint: Constraint): Constraint {
  if ("values" in constraint) return { ...constraint, kind: constraint.kind === "in" ? "out" : "in" };
  return { kind: constraint.kind === "above" ? "below" : "above", bound: constraint.bound, strict: !constraint.strict };
}

/** The value that an expression compares with literals, and what its being true says of that value. */
export function comparisonOf(expr: Expr): { subject: Expr; constraint: Constraint } | undefined {
  if (isMembership(expr)) {
    const values = expr.right.items.map((item) => literalValue(item.value));
    return values.every(isScalar) ? { subject: expr.left, constraint: { kind: "in", values } } : undefined;
  }
  if (expr.kind !== "binary") return undefined;
  const isMirrored = expr.left.kind === "literal";
  const [subject, value] = isMirrored ? [expr.right, literalValue(expr.left)] : [expr.left, literalValue(expr.right)];
  const operator = (isMirrored && MIRRORED[expr.operator]) || expr.operator;
  if (!isScalar(value)) return undefined;
  if (operator === "==" || operator === "!=")
    return { subject, constraint: { kind: operator === "==" ? "in" : "out", values: [value] } };
  if (!MIRRORED[operator] || typeof value !== "number") return undefined;
  return {
    subject,
    constraint: { kind: operator[0] === ">" ? "above" : "below", bound: value, strict: operator.length === 1 },
  };
}

function between(low: number | bigint | undefined, high: number | bigint | undefined): Constraint[] {
  const limit = (kind: "above" | "below", bound: number): Constraint[] =>
    Number.isSafeInteger(bound) ? [{ kind, bound, strict: false }] : [];
  return [...limit("above", Number(low)), ...limit("below", Number(high))];
}

function bounds({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }: Structural): Constraint[] {
  return between(minimum, maximum).map((bound) => ({
    ...bound,
    strict: bound.kind === "above" ? exclusiveMinimum : exclusiveMaximum,
  }));
}

/** What a node's keywords say of its value. */
export function valueConstraints(node: Structural): Constraint[] {
  if (node.type === "number") return bounds(node);
  if (node.type !== "integer" && (node.type !== "string" || node.format)) return [];
  const listed: Constraint[] =
    node.enum.length > 0 && node.enum.every(isScalar) ? [{ kind: "in", values: node.enum }] : [];
  if (node.type === "integer") return [...listed, ...bounds(node)];
  return node.minLength ? [...listed, { kind: "out", values: [""] }] : listed;
}

/** What a node's keywords say of its `size()`. */
export function sizeConstraints(node: Structural): Constraint[] {
  if (node.type === "array") return between(node.minItems ?? 0, node.maxItems);
  if (node.type === "string" && !node.format) return between(node.minLength ?? 0, node.maxLength);
  return node.values ? between(node.minProperties ?? 0, node.maxProperties) : [];
}

export function admits(constraint: Constraint, value: Scalar): boolean {
  if ("values" in constraint) return constraint.values.includes(value) === (constraint.kind === "in");
  if (typeof value !== "number") return false;
  return value === constraint.bound ? !constraint.strict : value > constraint.bound === (constraint.kind === "above");
}

/** The nearest whole number that a bound lets through, as a bound that is not strict. */
function whole(constraint: Constraint): Constraint {
  if ("values" in constraint) return constraint;
  const { kind, bound, strict } = constraint;
  const [inward, outward] =
    kind === "above" ? [Math.ceil(bound), Math.floor(bound) + 1] : [Math.floor(bound), Math.ceil(bound) - 1];
  return { kind, bound: strict ? outward : inward, strict: false };
}

/** Whether every value that meets all the known constraints meets the goal. */
export function follows(known: readonly Constraint[], goal: Constraint, isWhole: boolean): boolean {
  const listed = known.find((constraint) => constraint.kind === "in");
  const isPossible = (value: Scalar): boolean => known.every((constraint) => admits(constraint, value));
  if (listed && "values" in listed) return listed.values.filter(isPossible).every((value) => admits(goal, value));
  if ("values" in goal) {
    const isExcluded = (value: Scalar): boolean =>
      known.some((constraint) => ("values" in constraint || typeof value === "number") && !admits(constraint, value));
    return goal.kind === "out" && known.length > 0 && goal.values.every(isExcluded);
  }
  return (isWhole ? known.map(whole) : known).some(
    (limit) =>
      "bound" in limit &&
      limit.kind === goal.kind &&
      (admits(goal, limit.bound) || (limit.strict && limit.bound === goal.bound)),
  );
}
