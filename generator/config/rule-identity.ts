import { parse } from "../cel/parse.ts";
import { printExpression } from "../cel/print.ts";
import { stringAt } from "../common/json.ts";

/** CEL with spacing, quotes and trailing commas set aside. Text that does not parse stands for itself. */
export function canonicalCel(text: string): string {
  const parsed = parse(text);
  return parsed.ok ? printExpression(parsed.expr) : text;
}

/** What a rule is known by: its message, else its message expression, else its text. */
export function ruleIdentity(rule: unknown): string {
  const [message, expression, text] = ["message", "messageExpression", "rule"].map((key) => stringAt(rule, [key]));
  return message?.trim() || canonicalCel(expression || (text ?? ""));
}
