import { renderTemplate } from "../../common/templates.ts";
import { inUsualOrder, type NamedRule, type NamedRules } from "../../config/rules.ts";
import type { SchemaPath } from "../../crd/path.ts";
import { type SchemaSite, whyNeverRun } from "../../crd/sites.ts";
import type { ValidationRule } from "../../crd/types.ts";
import { confinedTo } from "./confined-to.ts";
import { oneOf } from "./count.ts";
import { immutable } from "./immutable.ts";
import { type Clause, type Subject, type Translation, UnfitRuleError } from "./kind.ts";
import { neverDecreases } from "./never-decreases.ts";
import { ordered } from "./ordered.ts";
import { refersTo } from "./refers-to.ts";
import { requiredKeys } from "./required-keys.ts";
import { requires } from "./requires.ts";
import { ratchetedRules, withUpdates } from "./root-ratchet.ts";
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
  requiredKeys,
  confinedTo,
  neverDecreases,
  refersTo,
};

function needsRatchet({ path, isAboutUpdates }: Translation, { anchor = path }: Clause): boolean {
  return anchor.length === 0 && !isAboutUpdates;
}

/** Throws an `UnfitRuleError`. */
export function translate<Name extends keyof NamedRules>(
  { name, written, options = {} }: NamedRule<Name>,
  site: SchemaSite,
  context: Pick<Subject, "kubernetes" | "warn">,
): Translation {
  const obstacle = whyNeverRun(site);
  if (obstacle) throw new UnfitRuleError([], obstacle);
  const { schema: root, hasStatus: hasStatusSubresource } = site.version;
  const made = TRANSLATORS[name](written, { ...site, root, hasStatusSubresource, options, ...context });
  return made.clauses.some((clause) => needsRatchet(made, clause)) ? withUpdates(made) : made;
}

function ruleOf({ template, values, message, field = [], reason }: Clause): ValidationRule {
  const fieldPath = field
    .map((name) => (/[.[\]'\\]/.test(name) ? `['${name.replace(/['\\]/g, "\\$&")}']` : `.${name}`))
    .join("");
  const rule = renderTemplate(`rules/${template}.hbs`, values).trim();
  return { ...(fieldPath && { fieldPath }), message, ...(reason && { reason }), rule };
}

/** The CEL rules of a translation, each with the path of its node. `options` stand in place of their own. */
export function placedRules(
  made: Translation,
  options: Partial<ValidationRule> = {},
): { path: SchemaPath; rule: ValidationRule }[] {
  return made.clauses.flatMap((clause) => {
    const rule = { ...ruleOf(clause), ...options };
    const rules = needsRatchet(made, clause) ? ratchetedRules(rule) : [rule];
    return rules.map((one) => ({ path: clause.anchor ?? made.path, rule: inUsualOrder(one) }));
  });
}
