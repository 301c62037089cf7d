import { childrenOf, type Expr, mapChildren } from "../cel/ast.ts";
import { type Parsed, parse, STORED } from "../cel/parse.ts";
import { escapeProperty } from "../crd/cel-names.ts";

/** A policy cannot say exactly what a rule says. The message tells why. */
export class NoTranslation extends Error {
  readonly hint: string | undefined;

  constructor(message: string, hint?: string) {
    super(message);
    this.hint = hint;
  }
}

/** An expression from a template, in which each part stays one operand. A macro's variable may be a part too. */
export function cel(pieces: TemplateStringsArray, ...parts: Expr[]): Expr {
  const source = pieces.reduce((before, piece, index) => `${before}_${index - 1}${piece}`);
  const partFor = (name: string): Expr | undefined => (name.startsWith("_") ? parts[Number(name.slice(1))] : undefined);
  const fill = (expr: Expr): Expr => {
    if (expr.kind === "ident") return partFor(expr.name) ?? expr;
    const filled = mapChildren(expr, fill);
    if (filled.kind !== "macro") return filled;
    return { ...filled, variables: filled.variables.map((name) => nameOf(partFor(name)) ?? name) };
  };
  return fill((parse(source, STORED) as Parsed).expr);
}

function nameOf(expr: Expr | undefined): string | undefined {
  return expr?.kind === "ident" ? expr.name : undefined;
}

export function ident(name: string): Expr {
  return { kind: "ident", offset: 0, name };
}

export function text(value: string): Expr {
  return { kind: "literal", offset: 0, type: "string", value };
}

export function listOf(items: readonly Expr[]): Expr {
  return { kind: "list", offset: 0, items: items.map((value) => ({ value, optional: false })) };
}

function chain(operator: "&&" | "||", given: readonly (Expr | false | undefined)[]): Expr {
  const terms = given.filter((term) => !!term);
  if (terms.length > 1) return { kind: "logic", offset: 0, operator, terms };
  return terms[0] ?? { kind: "literal", offset: 0, type: "bool", value: operator === "&&" };
}

export const and = (...terms: (Expr | false | undefined)[]): Expr => chain("&&", terms);
export const or = (...terms: (Expr | false | undefined)[]): Expr => chain("||", terms);

export function not(expr: Expr): Expr {
  if (expr.kind === "unary" && expr.operator === "!") return expr.operand;
  const isEquality = expr.kind === "binary" && (expr.operator === "==" || expr.operator === "!=");
  return isEquality ? { ...expr, operator: expr.operator === "==" ? "!=" : "==" } : cel`!${expr}`;
}

/** Text that is put together from pieces. */
export function concat(pieces: readonly (string | Expr)[]): Expr {
  const merged: (string | Expr)[] = [];
  for (const piece of pieces) {
    const last = merged.at(-1);
    if (typeof piece === "string" && typeof last === "string") merged[merged.length - 1] = last + piece;
    else merged.push(piece);
  }
  return merged.map((piece) => (typeof piece === "string" ? text(piece) : piece)).reduce((a, b) => cel`${a} + ${b}`);
}

function isSelectable(name: string): boolean {
  return name === "namespace" || escapeProperty(name) === name;
}

/** A field by its name in JSON, which is how a policy knows it. */
export function fieldOf(operand: Expr, name: string, optional = false): Expr {
  return isSelectable(name)
    ? { kind: "select", offset: 0, operand, field: name, optional }
    : { kind: "index", offset: 0, operand, index: text(name), optional };
}

/** An optional's value, or null. After an index the checker has no type for it yet, and would take that of the null. */
export function orNull(optional: Expr): Expr {
  return optional.kind === "select" ? cel`${optional}.orValue(null)` : cel`${optional}.orValue(dyn(null))`;
}

/** A place under a value, or null where it or anything above it is absent. */
export function placeOrNull(owner: Expr, names: readonly string[]): Expr {
  return names.length > 0 ? orNull(names.reduce((above, name) => fieldOf(above, name, true), owner)) : owner;
}

export function hasKey(operand: Expr, name: string): Expr {
  return isSelectable(name) ? { kind: "has", offset: 0, operand, field: name } : cel`${text(name)} in ${operand}`;
}

/** The names that an expression reads and does not bind. */
export function freeNames(expr: Expr): string[] {
  if (expr.kind === "ident") return [expr.name];
  if (expr.kind !== "macro") return childrenOf(expr).flatMap(freeNames);
  return [...freeNames(expr.target), ...expr.args.flatMap(freeNames).filter((name) => !expr.variables.includes(name))];
}
