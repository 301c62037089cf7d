import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { isObject, type Json } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { reportProgress } from "../../common/progress.ts";
import { counted } from "../../common/wording.ts";
import { parseConfig } from "../../config/parse.ts";
import { ruleIdentity } from "../../config/rule-identity.ts";
import type { ConfigFile } from "../../config/shape.ts";
import type { FoundRule } from "../../config/written-rules.ts";
import { formatJsonPath } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import { printYaml } from "../../yaml/print.ts";
import { inject } from "../index.ts";
import { type Recognised, recogniseRules } from "../named/recognise.ts";
import { recogniseLabelValues } from "../named/recognise-values.ts";
import { mismatchWarnings } from "./compare.ts";
import { joinEntries, joinPatches, type Wanted } from "./join.ts";
import { adoptLabels } from "./labels.ts";
import { patchesBetween, ruleRemoval } from "./patches.ts";
import { type Adoptee, rulesBeyond, type WrittenRule } from "./survey.ts";

export type { Adoptee };

/** Scripts write their label rules with a message of this kind, or around this call. */
const LOOKS_LIKE_LABEL_RULE = /is restricted|\.find\(.\^\(\[\^\/\]\+\)/;

function asCustomRule({ found: { crd, version }, entry }: Recognised): Wanted<WrittenRule> {
  return { crd, version: version.name, entry: entry as WrittenRule };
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

/** The rules that the config would not be let replace. Whatever else stops it is left to the caller's trial. */
function conflictsOf(written: ConfigFile, adoptees: readonly Adoptee[]): Diagnostic[] {
  const inputs = adoptees.map(({ base, patched }) => ({ crd: base ?? patched }));
  const trial = new InputErrors().attempt(() => inject(parseConfig("", printYaml(written as Json)).config, inputs));
  return trial?.diagnostics.filter(({ severity }) => severity === "error") ?? [];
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
 * `files` is its `crds` and `output`, and `all` every CRD that it reads. `check` compares what it then generates.
 */
export function adopt(
  adoptees: readonly Adoptee[],
  files: ConfigFile,
  all: readonly Crd[],
): { written: ConfigFile; diagnostics: Diagnostic[]; check(generated: readonly Located<Crd>[]): Diagnostic[] } {
  const added = adoptees.map(({ patched, base }) => rulesBeyond(patched, base));
  const { sections, covered, explained, diagnostics, ...labels } = adoptLabels(added.flat(), all);
  for (const rule of recogniseLabelValues(added.flat(), all, sections)) covered.add(rule);
  const isLeft = (found: FoundRule): boolean => !covered.has(found.rule);
  const carried = added.flatMap((rules, index) => (adoptees[index]?.base ? rules.filter(isLeft) : []));
  diagnostics.push(...leftoverWarnings(added.flat().filter(isLeft), carried));
  const pairs = adoptees.flatMap(({ patched, base }) => (base ? { patched, base } : []));
  const patches = [
    ...pairs.flatMap(({ base, patched }) =>
      rulesBeyond(base, patched).flatMap((one) => ruleRemoval(one, patched.value)),
    ),
    ...pairs.flatMap(({ base, patched }) => patchesBetween(base.value, patched.value)),
  ];
  const rules = joinEntries([...labels.rules, ...recogniseRules(carried).map(asCustomRule)], all);
  const written = withoutEmptySections({ ...files, ...sections, rules, patches: joinPatches(patches, all) });
  reportProgress("Trying the config");
  allowReplacing(written, conflictsOf(written, adoptees));

  const check = (generated: readonly Located<Crd>[]): Diagnostic[] => {
    const byName = new Map(generated.map((crd) => [crd.value.metadata.name, crd]));
    return adoptees.flatMap(({ patched }) => {
      const crd = byName.get(patched.value.metadata.name);
      if (crd) return mismatchWarnings(patched, crd, explained);
      const hint = 'Put it in a file of its own, and name that under "crds".';
      return warning("not-expressed", "this CRD has no base, so `generate` will not write it", {
        ...patched.locate(),
        hint,
      });
    });
  };
  return { written, diagnostics, check };
}
