import type { Expr } from "../../cel/ast.ts";
import { keysListed, stringLiteral } from "../../cel/membership.ts";
import { parse } from "../../cel/parse.ts";
import { printExpression } from "../../cel/print.ts";
import type { Domain, TargetShape } from "../../config/labels.ts";
import { canonicalCel } from "../../config/rule-identity.ts";

/** What a label rule says, in the config's terms. */
export type LabelMeaning =
  { kind: "domain"; name: string; match: Domain["match"]; keys: string[] } | { kind: "denied"; name: string };

function isName(expr: Expr, name: string): boolean {
  return expr.kind === "ident" && expr.name === name;
}

/** The text in `key == "text"`, whichever side it is on. */
function comparedText(expr: Expr, operator: "==" | "!=", key: string): string | undefined {
  if (expr.kind !== "binary" || expr.operator !== operator) return undefined;
  if (isName(expr.left, key)) return stringLiteral(expr.right);
  return isName(expr.right, key) ? stringLiteral(expr.left) : undefined;
}

/** The keys that a term lets through; undefined among them if it is no list of keys. */
function allowedBy(term: Expr, key: string): (string | undefined)[] {
  return keysListed(term, key) ?? [comparedText(term, "==", key)];
}

function restrictedBy(term: Expr, key: string): Pick<Domain, "name" | "match"> | undefined {
  const call = term.kind === "unary" && term.operator === "!" ? term.operand : undefined;
  if (call?.kind !== "call" || call.name !== "endsWith" || !call.target) return undefined;
  const [suffix, subject] = [stringLiteral(call.args[0]), printExpression(call.target)];
  const prefix = `${key}.find("^([^/]+)")`;
  if (suffix !== undefined && subject === canonicalCel(prefix)) return { name: suffix, match: "suffix" };
  const isDotted = suffix?.startsWith(".") && subject === canonicalCel(`"." + ${prefix}`);
  return suffix && isDotted ? { name: suffix.slice(1), match: "subdomain" } : undefined;
}

function meaningOf(predicate: Expr, key: string): LabelMeaning | undefined {
  const denied = comparedText(predicate, "!=", key);
  if (denied !== undefined) return { kind: "denied", name: denied };
  const terms = predicate.kind === "logic" && predicate.operator === "||" ? predicate.terms : [predicate];
  const [domain, second] = terms.flatMap((term) => restrictedBy(term, key) ?? []);
  const keys = terms.filter((term) => !restrictedBy(term, key)).flatMap((term) => allowedBy(term, key));
  if (!domain || second || !keys.every((allowed) => allowed !== undefined)) return undefined;
  return { kind: "domain", ...domain, keys };
}

/** Reads a rule as one of the label rules that crdsmith writes, whatever its spacing, quotes and order. */
export function recogniseLabelRule(text: string, shape: TargetShape): LabelMeaning | undefined {
  const parsed = parse(text);
  if (!parsed.ok) return undefined;
  const { expr } = parsed;
  if (shape === "string") return meaningOf(expr, "self");
  const isAll = expr.kind === "macro" && expr.name === "all" && isName(expr.target, "self");
  return isAll && expr.args[0] && expr.variables[0] ? meaningOf(expr.args[0], expr.variables[0]) : undefined;
}
