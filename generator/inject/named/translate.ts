import { renderTemplate } from "../../common/templates.ts";
import type { NamedRule, NamedRules } from "../../config/rules.ts";
import type { SchemaSite } from "../../config/targets.ts";
import { whyNeverRun } from "../../crd/typed.ts";
import type { ValidationRule } from "../../crd/types.ts";
import { schemaOfVersion } from "../../crd/walk.ts";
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
  const root = schemaOfVersion(site.crd, site.versionIndex);
  const obstacle = whyNeverRun(root, site.path);
  if (obstacle) throw new UnfitRuleError([], obstacle);
  const hasStatusSubresource = Boolean(site.crd.spec.versions[site.versionIndex]?.subresources?.status);
  return TRANSLATORS[name](written, { ...site, root, hasStatusSubresource, ...context });
}

export function ruleOf({ template, values, message, field = [], reason }: Clause): ValidationRule {
  const fieldPath = field.map((name) => (name.includes(".") ? `['${name}']` : `.${name}`)).join("");
  const rule = renderTemplate(`rules/${template}.hbs`, values).trim();
  return { ...(fieldPath && { fieldPath }), message, ...(reason && { reason }), rule };
}
