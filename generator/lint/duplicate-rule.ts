import { rulesOn } from "../crd/rules.ts";
import type { LintCheck } from "./check.ts";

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
