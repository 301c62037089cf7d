import { rulesReading } from "../analysis/visibility.ts";
import type { Expr } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";
import { escapeProperty } from "../crd/cel-names.ts";
import type { RuleSite } from "../crd/sites.ts";
import { isResourceField } from "../crd/structural.ts";
import { nodesOn } from "../crd/walk.ts";
import type { LintCheck } from "./check.ts";

function forbidsChange(expr: Expr): boolean {
  if (expr.kind === "logic") return expr.operator === "&&" && expr.terms.some(forbidsChange);
  return ["self == oldSelf", "oldSelf == self"].includes(printExpression(expr));
}

function canBeUnset({ root, node, path }: RuleSite, name: string): boolean {
  const parent = nodesOn(root, path).at(-2);
  if (node.default !== undefined || parent?.required.includes(name)) return false;
  if (path[0]?.kind === "property" && isResourceField(path[0].name)) return false;
  // A transition rule further up that looks at the field is taken to be there for this very purpose.
  return !rulesReading(root, path).some(({ rule, depth }) => depth < path.length && rule.usesOldSelf);
}

/** A rule there guards against the controller's own slips, and no user sets out to get around it. */
function isControllersOwn({ version, path: [first] }: RuleSite): boolean {
  return first?.kind === "property" && first.name === "status" && version.hasStatus;
}

export const immutableOptionalField: LintCheck = {
  code: "immutable-optional-field",
  run: ({ rules }) =>
    rules.flatMap((site) => {
      const step = site.path.at(-1);
      if (step?.kind !== "property" || !forbidsChange(site.expr) || !canBeUnset(site, step.name)) return [];
      if (isControllersOwn(site)) return [];
      const field = escapeProperty(step.name) ?? step.name;
      return {
        message: `self == oldSelf does not make the optional field ${JSON.stringify(step.name)} immutable: it can be unset, then set to another value`,
        path: site.ruleAt,
        pattern: "any field",
        hint: `Make the field required, or give its parent the rule !has(oldSelf.${field}) || has(self.${field}).`,
      };
    }),
};
