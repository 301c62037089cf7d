import { renderTemplate } from "../../common/templates.ts";
import type { NamedRule, NamedRules } from "../../config/rules.ts";
import { type SchemaSite, whyNeverRun } from "../../crd/sites.ts";
import type { ValidationRule } from "../../crd/types.ts";
import { oneOf } from "./count.ts";
import { immutable } from "./immutable.ts";
import { type Clause, type Subject, type Translation, UnfitRuleError } from "./kind.ts";
import { ordered } from "./ordered.ts";
import { requires } from "./requires.ts";
import { union } from "./union.ts";
import { uniqueBy } from "./unique-by.ts";

type Translator<Name extends keyof NamedRules> = (written: NamedRules[Name], subject: Subject) => Translation;

const TRANSLATORS: { [Name in keyof NamedRules]: Translator<Name> } = {
  immutable,
  exactlyOneOf: oneOf("exactly"),
  atMostOneOf: oneOf("atMost"),
  atLeastOneOf: oneOf("atLeast"),
  requires,
  union,
  ordered,
  uniqueBy,
};

/** Throws an `UnfitRuleError`. */
export function translate<Name extends keyof NamedRules>(
  { name, written }: NamedRule<Name>,
  site: SchemaSite,
  context: Pick<Subject, "kubernetes" | "warn">,
): Translation {
  const obstacle = whyNeverRun(site);
  if (obstacle) throw new UnfitRuleError([], obstacle);
  const { schema: root, hasStatus: hasStatusSubresource } = site.version;
  return TRANSLATORS[name](written, { ...site, root, hasStatusSubresource, ...context });
}

export function ruleOf({ template, values, message, field = [], reason }: Clause): ValidationRule {
  const fieldPath = field.map((name) => (name.includes(".") ? `['${name}']` : `.${name}`)).join("");
  const rule = renderTemplate(`rules/${template}.hbs`, values).trim();
  return { ...(fieldPath && { fieldPath }), message, ...(reason && { reason }), rule };
}
