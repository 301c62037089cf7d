import { type Diagnostic, hasErrors, warning } from "../../common/diagnostic.ts";
import { isObject, type Json, stringifyJson } from "../../common/json.ts";
import { counted } from "../../common/wording.ts";
import { formatJsonPath } from "../../config/check-shape.ts";
import { parseConfig } from "../../config/parse.ts";
import { ruleIdentity } from "../../config/rule-identity.ts";
import type { ConfigFile } from "../../config/shape.ts";
import type { FoundRule } from "../../config/written-rules.ts";
import { formatPath } from "../../schema/path.ts";
import { printYaml } from "../../yaml/print.ts";
import { type Injection, inject } from "../index.ts";
import { adoptLabels } from "./labels.ts";
import { patchesBetween, ruleRemoval } from "./patches.ts";
import { type Adoptee, kindOf, rulesBeyond } from "./survey.ts";

export type { Adoptee };

type WrittenRule = NonNullable<ConfigFile["rules"]>[number];

/** Scripts write their label rules with a message of this kind, or around this call. */
const LOOKS_LIKE_LABEL_RULE = /is restricted|\.find\(.\^\(\[\^\/\]\+\)/;

function asCustomRule(found: FoundRule): WrittenRule {
  const versions = found.crd.spec.versions.length > 1 ? { versions: [found.version] } : {};
  return { kinds: [kindOf(found)], ...versions, path: formatPath(found.path), ...found.rule } as WrittenRule;
}

/** One warning for each label rule that the config's own words cannot say, however many nodes have it. */
function leftoverWarnings(left: readonly FoundRule[], carried: readonly FoundRule[]): Diagnostic[] {
  const labelRules = left.filter(({ rule }) => LOOKS_LIKE_LABEL_RULE.test(`${rule.message} ${rule.rule}`));
  const names = labelRules.map(({ rule }) => ruleIdentity(rule));
  return labelRules.flatMap((found, index) => {
    if (names.indexOf(names[index] as string) < index) return [];
    const places = counted(names.filter((name) => name === names[index]).length, "place");
    const fate = carried.includes(found) ? 'it is under "rules" as it stands' : "it stays in the CRD as it is";
    const message = `domains and deniedLabels cannot express \`${names[index]}\` (${places}), so ${fate}`;
    return warning("not-expressed", message, found.locate());
  });
}

/** Joins the entries that differ in their kind alone. */
function joinKinds<T extends { kinds?: string[] | undefined }>(entries: readonly T[]): T[] {
  const joined = new Map<string, T>();
  for (const entry of entries) {
    const key = stringifyJson({ ...entry, kinds: undefined });
    joined.set(key, { ...entry, kinds: [...new Set([...(joined.get(key)?.kinds ?? []), ...(entry.kinds ?? [])])] });
  }
  return [...joined.values()];
}

function tryConfig(written: ConfigFile, adoptees: readonly Adoptee[]): Injection {
  const inputs = adoptees.map(({ base, patched }) => ({ crd: base ?? patched, inPlace: !base }));
  return inject(parseConfig("the new config", printYaml(written as Json)).config, inputs, []);
}

/** Marks the entries whose rule is in the input in another form, such as with a key twice. */
function allowReplacing(written: ConfigFile, conflicts: readonly Diagnostic[]): void {
  const fields = new Set(conflicts.map(({ field }) => field));
  for (const section of ["domains", "deniedLabels", "rules"] as const) {
    const entries: unknown[] = written[section] ?? [];
    for (const [index, entry] of entries.entries()) {
      if (!fields.has(formatJsonPath([section, index]))) continue;
      const { name, ...rest } = isObject(entry) ? entry : { name: entry };
      entries[index] = name === undefined ? { ...rest, replace: true } : { name, replace: true, ...rest };
    }
  }
}

function withoutEmptySections(written: ConfigFile): ConfigFile {
  return Object.fromEntries(
    Object.entries(written).filter(([, section]) => !Array.isArray(section) || section.length > 0),
  );
}

/**
 * The config that makes the patched CRDs from their bases, or keeps their label rules in place where there is none.
 * `files` is its `crds` and `output`. Whatever it cannot say is a warning.
 */
export function adopt(
  adoptees: readonly Adoptee[],
  files: ConfigFile,
): { written: ConfigFile; diagnostics: Diagnostic[] } {
  const added = adoptees.map(({ patched, base }) => rulesBeyond(patched, base));
  const crds = adoptees.map(({ patched }) => patched.value);
  const { sections, covered, diagnostics } = adoptLabels(added.flat(), crds);
  const isLeft = (found: FoundRule): boolean => !covered.has(found.rule);
  const carried = added.flatMap((rules, index) => (adoptees[index]?.base ? rules.filter(isLeft) : []));
  diagnostics.push(...leftoverWarnings(added.flat().filter(isLeft), carried));
  const patches = adoptees.flatMap(({ patched, base }) =>
    base ? [...rulesBeyond(base, patched).map(ruleRemoval), ...patchesBetween(base.value, patched.value)] : [],
  );
  const rules = joinKinds([...sections.rules, ...carried.map(asCustomRule)]);
  const written = withoutEmptySections({ ...files, ...sections, rules, patches: joinKinds(patches) });

  const trial = tryConfig(written, adoptees);
  if (hasErrors(trial.diagnostics)) allowReplacing(written, trial.diagnostics);
  for (const { message } of tryConfig(written, adoptees).diagnostics) {
    diagnostics.push(warning("not-expressed", `\`generate\` will object: ${message}`));
  }
  return { written, diagnostics };
}
