import type { Expr, ExprOf } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";

const WIDTH = 100;
const STEP = "  ";

function bracketed(expr: Expr, margin: string): string {
  const inside = layOut(expr, margin + STEP);
  return inside.includes("\n") ? `(\n${margin}${STEP}${inside}\n${margin})` : `(${inside})`;
}

function termsOf(expr: Expr, operator: string): Expr[] {
  const isChain = expr.kind === "logic" && expr.operator === operator;
  return isChain ? expr.terms.flatMap((term) => termsOf(term, operator)) : [expr];
}

function operand(expr: Expr, margin: string): string {
  return expr.kind === "logic" || expr.kind === "conditional" ? bracketed(expr, margin) : layOut(expr, margin);
}

function member(expr: Expr, margin: string): string {
  return expr.kind === "unary" || expr.kind === "binary" ? bracketed(expr, margin) : operand(expr, margin);
}

function itemLines(items: ExprOf<"list">["items"], margin: string): string[] {
  const lines: string[] = [];
  for (const { value, optional } of items) {
    const item = `${optional ? "?" : ""}${printExpression(value)},`;
    const longer = `${lines.at(-1)} ${item}`;
    if (lines.length > 0 && longer.length <= WIDTH) lines[lines.length - 1] = longer;
    else lines.push(margin + item);
  }
  return lines;
}

/** An expression for people to read: what is too long for a line is broken at its operators and macros. */
export function layOut(expr: Expr, margin = ""): string {
  const line = printExpression(expr);
  if (margin.length + line.length <= WIDTH) return line;
  const inner = margin + STEP;
  switch (expr.kind) {
    case "logic":
      return termsOf(expr, expr.operator)
        .map((term) => operand(term, margin))
        .join(` ${expr.operator}\n${margin}`);
    case "conditional":
      return [
        operand(expr.condition, margin),
        `? ${operand(expr.ifTrue, inner)}`,
        `: ${operand(expr.ifFalse, inner)}`,
      ].join(`\n${inner}`);
    case "macro": {
      const args = expr.args.map((arg) => `\n${inner}${layOut(arg, inner)}`).join(",");
      return `${member(expr.target, margin)}.${expr.name}(${expr.variables.join(", ")},${args}\n${margin})`;
    }
    case "unary":
      return expr.operator === "!" ? `!${member(expr.operand, margin)}` : line;
    case "index":
      return `${member(expr.operand, margin)}[${expr.optional ? "?" : ""}${printExpression(expr.index)}]`;
    case "list":
      return `[\n${itemLines(expr.items, inner).join("\n").slice(0, -1)}\n${margin}]`;
    default:
      return line;
  }
}
