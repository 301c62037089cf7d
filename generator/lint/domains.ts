import { cluesIn, literalValue } from "../analysis/clues.ts";
import { Evaluator, NO_VARIABLES } from "../analysis/evaluation.ts";
import { type Expr, mapChildren, walkExpr } from "../cel/ast.ts";
import { isMembership, type Membership } from "../cel/membership.ts";
import { printExpression } from "../cel/print.ts";
import { counted, truncate } from "../common/wording.ts";
import type { LintCheck } from "./check.ts";

const DOMAIN_TESTS = ["endsWith", "startsWith", "contains", "matches", "find", "split"];
const MAX_NAMED = 3;

function negated(operand: Expr): Expr {
  return { kind: "unary", offset: operand.offset, operator: "!", operand };
}

/** `a ? b : true` says `!a || b`. */
function alternativesOf(expr: Expr): Expr[] {
  if (expr.kind === "logic") return expr.operator === "||" ? expr.terms : [];
  if (expr.kind !== "conditional") return [];
  if (literalValue(expr.ifTrue) === true) return [expr.condition, expr.ifFalse];
  return literalValue(expr.ifFalse) === true ? [negated(expr.condition), expr.ifTrue] : [];
}

/** A term that lets through all that is outside a domain. */
function isGuard(term: Expr): boolean {
  const isNegative = term.kind === "unary" || (term.kind === "binary" && term.operator === "!=");
  return isNegative && cluesIn(term).functions.some((name) => DOMAIN_TESTS.includes(name));
}

function withKey(expr: Expr, subject: string, key: Expr): Expr {
  return printExpression(expr) === subject ? key : mapChildren(expr, (child) => withKey(child, subject, key));
}

function keysOutside({ left, right }: Membership, guard: Expr, evaluator: Evaluator): string[] {
  const isLetThrough = (key: Expr): boolean =>
    evaluator.evaluate(withKey(guard, printExpression(left), key), NO_VARIABLES).value === true;
  return right.items
    .map(({ value }) => value)
    .filter(isLetThrough)
    .map(printExpression);
}

export const allowListOutsideDomain: LintCheck = {
  code: "allow-list-outside-domain",
  run: ({ rules, kubernetes }) =>
    rules.flatMap(({ expr, ruleAt }) => {
      const messages: string[] = [];
      walkExpr(expr, (node) => {
        const terms = alternativesOf(node);
        for (const list of terms.filter(isMembership)) {
          for (const guard of terms.filter(isGuard)) {
            const keys = keysOutside(list, guard, new Evaluator(kubernetes));
            if (keys.length === 0) continue;
            const rest = keys.length > MAX_NAMED ? ` and ${counted(keys.length - MAX_NAMED, "other key")}` : "";
            messages.push(
              `the allow-list names ${keys.slice(0, MAX_NAMED).join(", ")}${rest}, outside the domain that the rule guards: ${truncate(printExpression(guard), 100)} lets that through anyway`,
            );
          }
        }
      });
      return messages.map((message) => ({ message, path: ruleAt, hint: "Correct the domain, or the keys." }));
    }),
};

const DOMAIN = /^(?:[a-z0-9](?:[-a-z0-9]*[a-z0-9])?\.)+[a-z]{2,}$/;
const FILE_NAME = /\.(?:gz|bz|xz|zst|tar|tgz|zip|ya?ml|json|toml|xml|txt|conf|crt|key|pem|log|sock|service)$/;

function bareDomains(expr: Expr): string[] {
  const domains = new Set<string>();
  walkExpr(expr, (node) => {
    const suffix = node.kind === "call" && node.name === "endsWith" && node.args[0] && literalValue(node.args[0]);
    if (typeof suffix === "string" && DOMAIN.test(suffix) && !FILE_NAME.test(suffix)) domains.add(suffix);
  });
  return [...domains];
}

export const bareDomainSuffix: LintCheck = {
  code: "bare-domain-suffix",
  run: ({ rules }) =>
    rules.flatMap(({ expr, ruleAt }) => {
      const domains = bareDomains(expr);
      if (domains.length === 0) return [];
      return {
        message: domains
          .map((domain) => `endsWith("${domain}") also matches the unrelated domain "not${domain}"`)
          .join("; "),
        path: ruleAt,
        hint: `Test ("." + domain).endsWith(".${domains[0]}"), which "match: subdomain" writes for a domain in the config.`,
      };
    }),
};
