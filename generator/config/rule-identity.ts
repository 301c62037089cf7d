import { parse } from "../cel/parse.ts";
import { printExpression } from "../cel/print.ts";
import { stringAt, stringifyJson, valueAt } from "../common/json.ts";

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

/** What a rule says beside its CEL and its message, with the defaults filled in. */
export function ruleOptions(rule: unknown): unknown[] {
  const expression = stringAt(rule, ["messageExpression"]);
  return [
    valueAt(rule, ["reason"]) ?? "FieldValueInvalid",
    valueAt(rule, ["fieldPath"]) ?? "",
    valueAt(rule, ["optionalOldSelf"]) ?? false,
    expression ? canonicalCel(expression) : "",
  ];
}

/**
 * Tells whether some rules have been edited: FNV-1a of their texts, less white space, and of their options. Locks hold
 * it, so it must not depend on how a release prints CEL.
 */
export function ruleFingerprint(rules: readonly unknown[]): string {
  const keys = ["rule", "messageExpression", "reason", "fieldPath", "optionalOldSelf"];
  const text = stringifyJson(
    rules.map((rule) => keys.map((key) => withoutSpacing(String(valueAt(rule, [key]) ?? "")))),
  );
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

function withoutSpacing(cel: string): string {
  return cel.replace(/("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|\s+/g, "$1");
}
