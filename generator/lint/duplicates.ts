import { walkExpr } from "../cel/ast.ts";
import { isMembership } from "../cel/membership.ts";
import { printExpression } from "../cel/print.ts";
import { type JsonPath, stringifyJson } from "../common/json.ts";
import { rulesOn } from "../crd/rules.ts";
import type { RuleSite } from "../crd/sites.ts";
import type { LintCheck, LintWarning } from "./check.ts";

function repeats(list: string, entries: readonly string[], path: JsonPath): LintWarning[] {
  const seen = new Set<string>();
  const repeated = new Set(entries.filter((entry) => seen.has(entry) || !seen.add(entry)));
  if (repeated.size === 0) return [];
  const message = `${list} has a duplicate: it names ${[...repeated].join(", ")} more than once`;
  return [{ message, path, hint: "Keep one, and check that the other was not meant to be something else." }];
}

function inRule({ expr, ruleAt }: RuleSite): LintWarning[] {
  const found: LintWarning[] = [];
  walkExpr(expr, (node) => {
    if (!isMembership(node)) return;
    found.push(
      ...repeats(
        "the allow-list",
        node.right.items.map((item) => printExpression(item.value)),
        ruleAt,
      ),
    );
  });
  return found;
}

export const duplicateEntry: LintCheck = {
  code: "duplicate-entry",
  run: ({ nodes, rules }) => [
    ...rules.flatMap(inRule),
    ...nodes.flatMap(({ node, at }) =>
      repeats(
        "the enum",
        node.enum.map((value) => stringifyJson(value)),
        [...at, "enum"],
      ),
    ),
  ],
};

export const duplicateRule: LintCheck = {
  code: "duplicate-rule",
  run: ({ rules }) =>
    rules.flatMap(({ node, rule, ruleAt }) => {
      const first = rulesOn(node).find((other) => other.meaning === rule.meaning);
      if (!first || first === rule) return [];
      return {
        message: `this rule is a duplicate of the ${first.name} on the same field`,
        path: ruleAt,
        hint: "Remove it, or check that it was not meant to test something else.",
      };
    }),
};
