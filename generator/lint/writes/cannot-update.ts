import { contradict } from "../../analysis/contradiction.ts";
import { ruleScope } from "../../analysis/reads.ts";
import { type Expr, mapChildren } from "../../cel/ast.ts";
import { canonical } from "../../cel/canonical.ts";
import { printExpression } from "../../cel/print.ts";
import { type Json, type JsonObject, stringifyJson, valueAt, withValueAt } from "../../common/json.ts";
import { truncate } from "../../common/wording.ts";
import { ParsedRule } from "../../crd/rules.ts";
import type { RuleSite } from "../../crd/sites.ts";
import type { LintCheck } from "../check.ts";
import type { Bench } from "./bench.ts";

const SELF: Expr = { kind: "ident", offset: 0, name: "self" };
const WRAPPED: Expr = { kind: "call", offset: 0, name: "of", target: { ...SELF, name: "optional" }, args: [SELF] };
const REFLEXIVE = new Map([
  ...["==", "<=", ">="].map((one) => [one, true] as const),
  ...["!=", "<", ">"].map((one) => [one, false] as const),
]);

const isOld = (expr: Expr | undefined): boolean => expr?.kind === "ident" && expr.name === "oldSelf";
const truthOf = (value: boolean): Expr => ({ kind: "literal", offset: 0, type: "bool", value });

/** What a transition rule says of an update that leaves its node as it is, errors aside. */
function ifUnchanged(expr: Expr, isOptional: boolean): Expr {
  if (isOld(expr)) return isOptional ? WRAPPED : SELF;
  if (isOptional && expr.kind === "call" && isOld(expr.target)) {
    if (expr.name === "hasValue") return truthOf(true);
    if (expr.name === "value" || expr.name === "orValue") return SELF;
  }
  const copy = mapChildren(expr, (child) => ifUnchanged(child, isOptional));
  if (copy.kind !== "binary") return copy;
  const truth = REFLEXIVE.get(copy.operator);
  return truth !== undefined && printExpression(copy.left) === printExpression(copy.right) ? truthOf(truth) : copy;
}

/** A value at the rule's node with which an object can be created, and then takes no label. */
function findFrozen(site: RuleSite, unchanged: Expr, bench: Bench): Json | undefined {
  for (const { object, at } of bench.failing(site, new ParsedRule({ rule: printExpression(unchanged) }))) {
    const life = bench.newLife();
    const stored = life.write(object, bench.version) && life.read(bench.version);
    if (!stored) continue;
    life.write(withValueAt(stored, ["metadata", "labels"], { a: "b" }) as JsonObject, bench.version);
    // A field that is read without has() has a warning of its own.
    const isBlamed = life.refusal?.causes.some(
      ({ rule, message }) => rule === site.rule.written && !message.includes("no such key"),
    );
    if (isBlamed) return valueAt(stored, at);
  }
  return undefined;
}

export const cannotUpdate: LintCheck = {
  code: "cannot-update",
  run: ({ rules, benchOf }) =>
    rules.flatMap((site) => {
      const { rule, expr, node, path, version } = site;
      if (!rule.usesOldSelf || !version.isServed) return [];
      const unchanged = ifUnchanged(expr, rule.written.optionalOldSelf === true);
      const failure = canonical({ kind: "unary", offset: 0, operator: "!", operand: unchanged });
      if (contradict([failure], ruleScope({ rule: "" }, node, path.length === 0))) return [];
      const value = findFrozen(site, unchanged, benchOf(version));
      if (value === undefined) return [];
      return {
        message: `an object with the value ${truncate(stringifyJson(value), 120)} can be created, but the rule then refuses each update that leaves it so, even to add a label or remove a finalizer`,
        path: site.ruleAt,
        hint: rule.written.optionalOldSelf
          ? "Let a value pass that stays as it is: oldSelf == optional.of(self) || (…)."
          : "Let a value pass that stays as it is: self == oldSelf || (…). What a new object must meet too belongs in a rule without oldSelf.",
        pattern: printExpression(expr),
      };
    }),
};
