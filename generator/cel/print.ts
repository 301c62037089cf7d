import { unicodeEscape } from "../common/escape.ts";
import type { BinaryOperator, Expr, Literal } from "./ast.ts";

const CONDITIONAL = 1;
const OR = 2;
const AND = 3;
const RELATION = 4;
const SUM = 5;
const PRODUCT = 6;
const UNARY = 7;
const MEMBER = 8;

const ESCAPES: Record<string, string> = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** A double-quoted CEL literal, on one line. */
export function quoteString(text: string): string {
  const escaped = text.replace(
    /["\\\p{Cc}\u2028\u2029\ufeff\ufffe\uffff]/gu,
    (char) => ESCAPES[char] ?? unicodeEscape(char),
  );
  return `"${escaped}"`;
}

/** Canonical source text, on one line: spacing, quotes, comments and needless parentheses make no difference. */
export function printExpression(expr: Expr): string {
  switch (expr.kind) {
    case "literal":
      return printLiteral(expr);
    case "ident":
      return expr.name;
    case "select":
      return `${operand(expr.operand, MEMBER)}.${mark(expr)}${fieldName(expr.field)}`;
    case "has":
      return `has(${operand(expr.operand, MEMBER)}.${fieldName(expr.field)})`;
    case "index":
      return `${operand(expr.operand, MEMBER)}[${mark(expr)}${printExpression(expr.index)}]`;
    case "call":
      return `${expr.target ? `${operand(expr.target, MEMBER)}.` : ""}${expr.name}(${commas(expr.args, printExpression)})`;
    case "macro":
      return `${operand(expr.target, MEMBER)}.${expr.name}(${expr.variables.join(", ")}, ${commas(expr.args, printExpression)})`;
    case "unary": {
      const text = operand(expr.operand, MEMBER);
      // A minus before a digit would become part of the number.
      return expr.operator === "-" && /^[\d-]/.test(text) ? `-(${text})` : expr.operator + text;
    }
    case "binary":
      return `${operand(expr.left, strength(expr))} ${expr.operator} ${operand(expr.right, strength(expr) + 1)}`;
    case "logic":
      return expr.terms.map((term) => operand(term, strength(expr))).join(` ${expr.operator} `);
    case "conditional":
      return `${operand(expr.condition, OR)} ? ${operand(expr.ifTrue, OR)} : ${printExpression(expr.ifFalse)}`;
    case "list":
      return `[${commas(expr.items, (item) => mark(item) + printExpression(item.value))}]`;
    case "map":
      return `{${commas(expr.entries, (entry) => `${mark(entry)}${printExpression(entry.key)}: ${printExpression(entry.value)}`)}}`;
    case "struct":
      return `${expr.name}{${commas(expr.fields, (field) => `${mark(field)}${field.name}: ${printExpression(field.value)}`)}}`;
  }
}

function commas<T>(items: T[], print: (item: T) => string): string {
  return items.map(print).join(", ");
}

function mark({ optional }: { optional: boolean }): string {
  return optional ? "?" : "";
}

function fieldName(name: string): string {
  return /^(?!(?:in|true|false|null)$)[A-Za-z_]\w*$/.test(name) ? name : `\`${name}\``;
}

function operand(expr: Expr, atLeast: number): string {
  return strength(expr) < atLeast ? `(${printExpression(expr)})` : printExpression(expr);
}

const ARITHMETIC: Partial<Record<BinaryOperator, number>> = {
  "+": SUM,
  "-": SUM,
  "*": PRODUCT,
  "/": PRODUCT,
  "%": PRODUCT,
};

function strength(expr: Expr): number {
  switch (expr.kind) {
    case "conditional":
      return CONDITIONAL;
    case "logic":
      return expr.operator === "||" ? OR : AND;
    case "binary":
      return ARITHMETIC[expr.operator] ?? RELATION;
    case "unary":
      return UNARY;
    default:
      return MEMBER;
  }
}

function printLiteral(literal: Literal): string {
  switch (literal.type) {
    case "string":
      return quoteString(literal.value);
    case "bytes":
      return `b"${Array.from(literal.value, printByte).join("")}"`;
    case "uint":
      return `${literal.value}u`;
    case "double": {
      const text = Object.is(literal.value, -0) ? "-0" : String(literal.value);
      return /[.e]/.test(text) ? text : `${text}.0`;
    }
    default:
      return String(literal.value);
  }
}

function printByte(byte: number): string {
  const char = String.fromCharCode(byte);
  return ESCAPES[char] ?? (byte >= 0x20 && byte < 0x7f ? char : `\\x${byte.toString(16).padStart(2, "0")}`);
}
