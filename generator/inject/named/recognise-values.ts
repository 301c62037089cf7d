import { groupBy } from "../../common/group.ts";
import { type Json, jsonEquals } from "../../common/json.ts";
import { labelValueError } from "../../config/label-syntax.ts";
import { parseConfig } from "../../config/parse.ts";
import type { ConfigFile } from "../../config/shape.ts";
import { labelTargets } from "../../config/targets.ts";
import type { FoundRule } from "../../config/written-rules.ts";
import type { Crd, ValidationRule } from "../../crd/types.ts";
import { printYaml } from "../../yaml/print.ts";
import { valueRules } from "./index.ts";

type Sections = Required<Pick<ConfigFile, "domains" | "deniedLabels" | "targets">>;
type WrittenDomain = Sections["domains"][number];

/** What the message of a rule from `enforceValues` says of its label. */
function readMessage({
  rule,
}: FoundRule): { key: string; limit: { values: string[] } | { type: "integer" } } | undefined {
  const [, key, rest = ""] = /^label "([^"]+)" must be (.+)$/.exec(rule.message ?? "") ?? [];
  const values = Array.from(rest.matchAll(/"([^"]*)"/g), ([, value = ""]) => value);
  if (key === undefined || values.some(labelValueError)) return undefined;
  return { key, limit: values.length > 0 ? { values } : { type: "integer" } };
}

function givesExactly(sections: Sections, crds: readonly Crd[], rules: readonly FoundRule[]): boolean {
  const written = { ...sections, targets: sections.targets.length > 0 ? sections.targets : null };
  const { config } = parseConfig("the new config", printYaml(written as Json));
  const made = crds.flatMap((crd) => labelTargets(config.targets, crd)).flatMap((site) => valueRules(config, site));
  const byNode = groupBy(rules, ({ schema }) => schema);
  const textsOf = (some: readonly { rule: ValidationRule }[] = []): ValidationRule[] => some.map(({ rule }) => rule);
  return (
    made.length === rules.length &&
    [...groupBy(made, ({ site }) => site.schema)].every(([node, own]) =>
      jsonEquals(textsOf(own), textsOf(byNode.get(node))),
    )
  );
}

/** Gives `enforceValues` to each domain for which that writes the very rules that were found. Returns those rules. */
export function recogniseLabelValues(
  found: readonly FoundRule[],
  crds: readonly Crd[],
  { domains, deniedLabels, targets }: Sections,
): ValidationRule[] {
  const byKey = groupBy(found, (rule) => readMessage(rule)?.key);
  return domains.flatMap((domain, index) => {
    const rules: FoundRule[] = [];
    const labels = (domain.labels ?? []).map((label) => {
      const written = typeof label === "string" ? { name: label } : label;
      const own = byKey.get(`${domain.name}/${written.name}`) ?? [];
      rules.push(...own);
      return own[0] ? { ...written, ...readMessage(own[0])?.limit } : label;
    });
    const enforcing: WrittenDomain = { ...domain, enforceValues: true, labels };
    const trial = domains.map((other) => (other === domain ? enforcing : { ...other, enforceValues: false }));
    const inOrder = new Set(rules);
    if (
      rules.length === 0 ||
      !givesExactly(
        { domains: trial, deniedLabels, targets },
        crds,
        found.filter((one) => inOrder.has(one)),
      )
    )
      return [];
    domains[index] = enforcing;
    return rules.map(({ rule }) => rule);
  });
}
