import type { Diagnostic } from "../../common/diagnostic.ts";
import type { JsonPath } from "../../common/json.ts";
import { aboutNode } from "../../config/ignore.ts";
import { allowedLabels } from "../../config/labels.ts";
import { configError } from "../../config/reader.ts";
import type { CustomRule, NamedRule } from "../../config/rules.ts";
import type { Config } from "../../config/types.ts";
import { schemaAt } from "../../crd/path.ts";
import { describeSite, type SchemaSite } from "../../crd/sites.ts";
import type { Schema } from "../../crd/types.ts";
import type { Request } from "../rule-keeper.ts";
import { type Translation, UnfitRuleError } from "./kind.ts";
import { labelValues } from "./label-values.ts";
import { placedRules, translate } from "./translate.ts";

function requestsOf(
  site: SchemaSite,
  meaning: Translation,
  entry: { at: JsonPath; replace: boolean },
  options: CustomRule["rule"] = {},
): Request[] {
  return placedRules(meaning, options).map(({ path, rule }) => ({
    site: { ...site, path, schema: schemaAt(site.version.schema, path) as Schema },
    rule,
    origin: { kind: "named", entry, subject: site.path, meaning },
  }));
}

/** The rules for a named entry at one node. What is wrong with it there is added to `diagnostics`. */
export function namedRules(
  config: Config,
  entry: CustomRule,
  named: NamedRule,
  site: SchemaSite,
  diagnostics: Diagnostic[],
): Request[] {
  const at = [...entry.at, named.name];
  const about = (message: string): string => `${describeSite(site)}: ${message}`;
  const warn = (message: string, hint?: string): void => {
    diagnostics.push({
      ...configError(config, "doubtful-rule", at, about(message), hint),
      severity: "warning",
      about: aboutNode(site),
    });
  };
  try {
    return requestsOf(site, translate(named, site, { kubernetes: config.kubernetes, warn }), entry, entry.rule);
  } catch (thrown) {
    if (!(thrown instanceof UnfitRuleError)) throw thrown;
    diagnostics.push(configError(config, "rule-misfit", [...at, ...thrown.at], about(thrown.message), thrown.hint));
    return [];
  }
}

/** The rules on the values of labels at one target, for the domains with `enforceValues`. */
export function valueRules(config: Config, site: SchemaSite): Request[] {
  const enforced = config.domains.flatMap((domain) =>
    (domain.enforceValues ? allowedLabels(config, domain, site.crd.spec.names.kind) : [])
      .filter(({ values, type }) => values || type === "integer")
      .map((label) => ({ label, replace: domain.replace })),
  );
  const integers = enforced.filter(({ label }) => !label.values).length;
  const translateLabel = enforced.length > 0 && labelValues(site, integers);
  if (!translateLabel) return [];
  return enforced.flatMap(({ label, replace }) => requestsOf(site, translateLabel(label), { at: label.at, replace }));
}

/** A warning for each `enforceValues` that came to nothing. */
export function idleValueWarnings(config: Config, requests: readonly Request[]): Diagnostic[] {
  if (config.crds.length === 0) return [];
  const reached = new Set(requests.map(({ origin }) => origin.entry.at));
  const message =
    "this adds no rule: it needs a label with values or type: integer, and a target that is a map of strings or a key beside an operator and values";
  return config.domains
    .filter(({ enforceValues, labels }) => enforceValues && !labels.some(({ at }) => reached.has(at)))
    .map(({ at }) => ({
      ...configError(config, "doubtful-rule", [...at, "enforceValues"], message),
      severity: "warning",
    }));
}
