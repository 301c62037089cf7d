import { meaningOf } from "../analysis/canonical.ts";
import { ruleName } from "../analysis/rule-name.ts";
import type { LintCheck } from "./check.ts";

export const duplicateRule: LintCheck = {
  code: "duplicate-rule",
  run: ({ rules }) =>
    rules.flatMap(({ node, rule, ruleAt }) => {
      const first = node.rules.find((other) => meaningOf(other) === meaningOf(rule));
      if (!first || first === rule) return [];
      return {
        message: `this rule is a duplicate of the ${ruleName(first)} on the same field`,
        path: ruleAt,
        hint: "Remove it, or check that it was not meant to test something else.",
      };
    }),
};
