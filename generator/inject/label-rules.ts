import { quoteString } from "../cel/print.ts";
import { renderTemplate } from "../common/templates.ts";
import type { TargetShape } from "../config/labels.ts";
import { deniedLabelsFor, type LabelPolicy, listedLabels } from "../config/labels.ts";
import type { RuleOrigin } from "../config/rule-origin.ts";
import type { ValidationRule } from "../crd/types.ts";

export interface WantedRule {
  rule: ValidationRule;
  origin: RuleOrigin;
}

export function renderLabelRule(
  kind: "domain" | "denied",
  shape: TargetShape,
  values: object,
): { message: string; rule: string } {
  return {
    message: renderTemplate(`messages/${kind}.hbs`, values).trim(),
    rule: renderTemplate(`rules/${kind}-${shape}.hbs`, values).trim(),
  };
}

function render(origin: Extract<RuleOrigin, { shape: TargetShape }>, values: object): WantedRule {
  return { rule: renderLabelRule(origin.kind, origin.shape, values), origin };
}

/** The rules for one target of a kind: the domains in order, then the denied labels. */
export function labelRules(policy: LabelPolicy, kind: string, shape: TargetShape): WantedRule[] {
  const domainRules = policy.domains.map((entry) =>
    render(
      { kind: "domain", entry, shape },
      {
        domain: quoteString(entry.name),
        dottedDomain: quoteString(`.${entry.name}`),
        subdomain: entry.match === "subdomain",
        allowed: listedLabels(entry, kind)
          .map(({ key }) => quoteString(key))
          .join(", "),
      },
    ),
  );
  const deniedRules = deniedLabelsFor(policy, kind).map((entry) =>
    render({ kind: "denied", entry, shape }, { key: quoteString(entry.key) }),
  );
  return [...domainRules, ...deniedRules];
}
