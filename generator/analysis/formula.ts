import { type Expr, type ExprOf, mapChildren } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";
import { isTypedFormat } from "../crd/walk.ts";
import { literalValue } from "./clues.ts";
import { admits, type Constraint, comparisonOf, opposite, sizeConstraints, valueConstraints } from "./constraints.ts";
import { bodyScope, fieldReference, isAlwaysSet, referenceOf, type Scope } from "./references.ts";
import { ByTruth } from "./truths.ts";

/**
 * When an expression has some truth. An expression can also end in an error, so "it is false" is a statement of its
 * own, and not the negation of "it is true".
 */
export type Formula = { kind: "and" | "or"; parts: readonly Formula[] } | Atom | Quantified;

/** The `has()` tests under which a part of a rule has a value; none if that cannot be told. */
type Needs = readonly string[] | undefined;

export interface Atom {
  kind: "atom";
  text: string;
  truth: boolean;
  needs: Needs;
  comparison?: { subject: string; constraint: Constraint; fromSchema: readonly Constraint[]; isWhole: boolean };
}

export interface Quantified {
  kind: "every" | "some";
  /** The list or map, with the variables. */
  range: string;
  needs: Needs;
  body: Formula;
}

/** The places of a rule in the schema that the objects were valid under, and in the one that the rule runs under. */
export interface Scopes {
  old: Scope;
  next: Scope;
}

/** Scopes, with the formulas that have been made in them. */
interface Context extends Scopes {
  known: ByTruth<Formula>;
}

const isTrue = (formula: Formula): boolean => formula.kind === "and" && formula.parts.length === 0;
const and = (...parts: Formula[]): Formula => ({ kind: "and", parts: parts.filter((part) => !isTrue(part)) });
const or = (...parts: Formula[]): Formula => ({ kind: "or", parts });

function needsOf(expr: Expr, scope: Scope): Needs {
  const reference = referenceOf(expr, scope);
  if (!reference || reference.optional || reference.node.nullable) return undefined;
  if (expr.kind === "ident") return [];
  const above = expr.kind === "select" ? needsOf(expr.operand, scope) : undefined;
  if (!above || expr.kind !== "select") return undefined;
  return isAlwaysSet(reference) ? above : [...above, printExpression({ ...expr, kind: "has" })];
}

/** A field that the old schema refused as unknown, and that no default fills in. */
function isNeverSet(expr: ExprOf<"has">, { old, next }: Scopes): boolean {
  const holder = referenceOf(expr.operand, old)?.node;
  const field = fieldReference(expr, next);
  if (holder?.type !== "object" || holder.preservesUnknown || holder.allowsOtherKeys !== undefined) return false;
  return field !== undefined && field.node.default === undefined && !fieldReference(expr, old);
}

function presence(expr: ExprOf<"has">, truth: boolean, scopes: Scopes): Formula {
  const needs = needsOf(expr.operand, scopes.old);
  const reference = fieldReference(expr, scopes.old);
  const isSet = reference && isAlwaysSet(reference) && !reference.node.nullable;
  // Even has() reads the value, and CEL cannot read every string that the format lets in.
  if (reference && isTypedFormat(reference.node.format))
    return isSet && !truth ? or() : { kind: "atom", text: printExpression(expr), truth, needs: undefined };
  if (!needs || !(isSet || isNeverSet(expr, scopes)))
    return { kind: "atom", text: printExpression(expr), truth, needs };
  if (Boolean(isSet) !== truth) return or();
  return and(...needs.map((text, index): Atom => ({ kind: "atom", text, truth: true, needs: needs.slice(0, index) })));
}

function quantified(macro: ExprOf<"macro">, kind: Quantified["kind"], truth: boolean, scopes: Scopes): Formula {
  const inner = { old: bodyScope(macro, scopes.old), next: bodyScope(macro, scopes.next) };
  const range = `${macro.variables} of ${printExpression(macro.target)}`;
  return {
    kind,
    range,
    needs: needsOf(macro.target, scopes.old),
    body: formulaOf(macro.args[0] as Expr, truth, inner),
  };
}

function atom(expr: Expr, truth: boolean, scopes: Scopes): Formula {
  const plain: Atom = { kind: "atom", text: printExpression(expr), truth, needs: undefined };
  const compared = comparisonOf(expr);
  if (!compared) return plain;
  const { subject } = compared;
  const constraint = truth ? compared.constraint : opposite(compared.constraint);
  if (constraint.kind === "in" && constraint.values.length === 0) return or();
  const sized = subject.kind === "call" && subject.name === "size" ? subject.target : undefined;
  const reference = referenceOf(sized ?? subject, scopes.old);
  // A null in a list or map differs from every literal, and keeps to no keyword. In an object it counts as absent.
  const mayBeNull = reference?.node.nullable && reference.path.length > 1 && !reference.parent?.node.properties.size;
  const node = mayBeNull || reference?.optional ? undefined : reference?.node;
  const isTyped = node !== undefined && node.type !== "" && !(node.type === "string" && node.format);
  const fromSchema = node ? (sized ? sizeConstraints : valueConstraints)(node) : [];
  const isWhole = sized !== undefined || node?.type === "integer";
  const comparison = { subject: printExpression(subject), constraint, fromSchema, isWhole };
  const result: Atom = { ...plain, needs: isTyped ? needsOf(sized ?? subject, scopes.old) : undefined, comparison };
  const countsMatches = sized?.kind === "macro" && sized.name === "filter" && admits(constraint, 0);
  return countsMatches ? or(result, quantified(sized, "every", false, scopes)) : result;
}

/** The expression must be canonical, so that equal parts have equal text. */
export function formulaOf(expr: Expr, truth: boolean, scopes: Scopes): Formula {
  return inContext(expr, truth, { ...scopes, known: new ByTruth() });
}

function inContext(expr: Expr, truth: boolean, context: Context): Formula {
  return context.known.get(expr, truth, () => translate(expr, truth, context));
}

/** A chain such as `self.?a.b` without its question marks, and the `has()` tests under which it has a value. */
function unwrapped(expr: Expr, scope: Scope): { plain: Expr; tests: Expr[] } | undefined {
  if (expr.kind === "ident")
    return scope.get(expr.name) && !scope.get(expr.name)?.optional ? { plain: expr, tests: [] } : undefined;
  const inner = expr.kind === "select" ? unwrapped(expr.operand, scope) : undefined;
  if (!inner || expr.kind !== "select") return undefined;
  const test: Expr = { kind: "has", offset: 0, operand: inner.plain, field: expr.field };
  const tests = expr.optional || inner.tests.length > 0 ? [...inner.tests, test] : [];
  return { plain: { ...expr, operand: inner.plain, optional: false }, tests };
}

/** `self.?a.hasValue()` and `self.?a.orValue(1) > 0`, said with `has()`. */
function withoutOptional(expr: Expr, scope: Scope): Expr | undefined {
  const compared = comparisonOf(expr);
  const call = compared?.subject ?? expr;
  const chain = call.kind === "call" && call.target ? unwrapped(call.target, scope) : undefined;
  if (call.kind !== "call" || !chain?.tests.length) return undefined;
  const isThere = (ifTrue: Expr, value: boolean): Expr => {
    const ifFalse: Expr = { kind: "literal", type: "bool", value, offset: 0 };
    return chain.tests.reduceRight<Expr>(
      (inner, condition) => ({ kind: "conditional", offset: 0, condition, ifTrue: inner, ifFalse }),
      ifTrue,
    );
  };
  if (!compared)
    return call.name === "hasValue"
      ? isThere({ kind: "literal", type: "bool", value: true, offset: 0 }, false)
      : undefined;
  const fallback = call.name === "orValue" && call.args[0] ? literalValue(call.args[0]) : undefined;
  if (typeof fallback !== "number" && (typeof fallback !== "string" || "bound" in compared.constraint))
    return undefined;
  return isThere(
    mapChildren(expr, (child) => (child === call ? chain.plain : child)),
    admits(compared.constraint, fallback),
  );
}

function translate(expr: Expr, truth: boolean, scopes: Context): Formula {
  const of = (part: Expr, wanted = truth): Formula => inContext(part, wanted, scopes);
  if (expr.kind === "literal") return expr.value === truth ? and() : or();
  if (expr.kind === "has") return presence(expr, truth, scopes);
  if (expr.kind === "unary" && expr.operator === "!") return of(expr.operand, !truth);
  if (expr.kind === "logic")
    return ((expr.operator === "&&") === truth ? and : or)(...expr.terms.map((term) => of(term)));
  if (expr.kind === "conditional") {
    return or(and(of(expr.condition, true), of(expr.ifTrue)), and(of(expr.condition, false), of(expr.ifFalse)));
  }
  if (expr.kind === "macro" && (expr.name === "all" || expr.name === "exists")) {
    return quantified(expr, (expr.name === "all") === truth ? "every" : "some", truth, scopes);
  }
  if (
    expr.kind === "binary" &&
    expr.left.kind === "has" &&
    expr.right.kind === "has" &&
    ["==", "!="].includes(expr.operator)
  ) {
    const isSame = (expr.operator === "==") === truth;
    return or(...[true, false].map((left) => and(of(expr.left, left), of(expr.right, left === isSame))));
  }
  const plain = withoutOptional(expr, scopes.old);
  return plain ? of(plain) : atom(expr, truth, scopes);
}
