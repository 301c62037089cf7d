import { quoteString } from "../../cel/print.ts";
import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { groupBy } from "../../common/group.ts";
import { renderTemplate } from "../../common/templates.ts";
import { domainError, labelKeyError } from "../../config/label-syntax.ts";
import type { TargetShape } from "../../config/labels.ts";
import { groupKindOf, selects } from "../../config/selection.ts";
import type { ConfigFile } from "../../config/shape.ts";
import { DEFAULT_TARGETS, targetShape } from "../../config/targets.ts";
import type { FoundRule } from "../../config/written-rules.ts";
import { formatPath } from "../../crd/path.ts";
import { fixedStart } from "../../crd/patterns.ts";
import { sitesAt } from "../../crd/sites.ts";
import type { Crd } from "../../crd/types.ts";
import { renderLabelRule } from "../label-rules.ts";
import { filtersFor, type Wanted } from "./join.ts";
import { type LabelMeaning, recogniseLabelRule } from "./recognise.ts";
import { kindOf, siteOf, type WrittenRule } from "./survey.ts";

type LabelRule = FoundRule & { meaning: LabelMeaning; shape: TargetShape };
type Sections = Required<Pick<ConfigFile, "domains" | "deniedLabels" | "targets">>;

export interface AdoptedLabels {
  sections: Sections;
  rules: Wanted<WrittenRule>[];
  /** The nodes, by `siteOf`, whose rules a warning says will change. */
  explained: Set<string>;
  /** The rules that the sections stand for. */
  covered: Set<FoundRule["rule"]>;
  diagnostics: Diagnostic[];
}

function unique<T>(items: readonly T[]): T[] {
  return [...new Set(items)];
}

function keysOf({ meaning }: LabelRule): string[] {
  return meaning.kind === "domain" ? meaning.keys : [];
}

/** A rule counts only if the config can give it its very message, and name each of its keys. */
function asLabelRule(found: FoundRule): LabelRule[] {
  const shape = targetShape(found.schema);
  const meaning = shape && recogniseLabelRule(found.rule.rule, shape);
  if (!shape || !meaning) return [];
  const name = quoteString(meaning.name);
  const { message, rule: _, ...options } = found.rule;
  const isWritable =
    meaning.kind === "denied"
      ? !labelKeyError(meaning.name)
      : !domainError(meaning.name) &&
        meaning.keys.every((key) => key.startsWith(`${meaning.name}/`) && !labelKeyError(key));
  const hasMessage =
    message?.trim() === renderTemplate(`messages/${meaning.kind}.hbs`, { domain: name, key: name }).trim();
  return isWritable && hasMessage && Object.keys(options).length === 0 ? [{ ...found, meaning, shape }] : [];
}

function groupsOf(rules: readonly LabelRule[]): LabelRule[][] {
  return [...groupBy(rules, ({ meaning }) => `${meaning.kind} ${meaning.name}`).values()];
}

function withExcept(name: string, except: string[]): string | { name: string; except: string[] } {
  return except.length > 0 ? { name, except } : name;
}

function adoptDomain(
  rules: readonly LabelRule[],
  { name, match }: LabelMeaning & { kind: "domain" },
  into: AdoptedLabels,
): void {
  const keysFor = (kind: string): Set<string> => new Set(rules.filter((rule) => kindOf(rule) === kind).flatMap(keysOf));
  const byKind = unique(rules.map(kindOf)).map((kind) => ({ kind, keys: keysFor(kind) }));
  const fullestFirst = rules.toSorted((a, b) => unique(keysOf(b)).length - unique(keysOf(a)).length);
  const labels = unique(fullestFirst.flatMap(keysOf)).map((key) =>
    withExcept(
      key.slice(name.length + 1),
      byKind.filter(({ keys }) => !keys.has(key)).map(({ kind }) => kind),
    ),
  );
  into.sections.domains.push({ name, ...(match === "subdomain" && { match }), labels });
  for (const rule of rules) {
    const listed = new Set<string>();
    const repeated = keysOf(rule).filter((key) => listed.size === listed.add(key).size);
    if (repeated.length > 0) {
      into.explained.add(siteOf(rule));
      into.diagnostics.push(
        warning("duplicate-label", `dropped the second ${unique(repeated).join(", ")}`, rule.locate()),
      );
    }
    // The config has one list for a kind, so a node with a shorter one gets rules for the difference.
    for (const key of [...keysFor(kindOf(rule))].filter((wanted) => !listed.has(wanted))) {
      const entry = {
        path: formatPath(rule.path),
        ...renderLabelRule("denied", rule.shape, { key: quoteString(key) }),
      };
      into.rules.push({ crd: rule.crd, version: rule.version.name, entry });
      into.explained.add(siteOf(rule));
      const message = `this list lacks ${key}, which another of ${kindOf(rule)} has, so an entry of "rules" refuses it here`;
      into.diagnostics.push(
        warning("uneven-lists", message, { ...rule.locate(), hint: "Remove that entry if it was an oversight." }),
      );
    }
  }
}

/** Scripts often patch the first version alone, which the config cannot say. */
function unpatchedVersions(rules: readonly LabelRule[], explained: Set<string>): Diagnostic[] {
  const has = new Set(rules.map((rule) => `${siteOf(rule)} ${rule.version.name}`));
  return rules.flatMap((rule) => {
    const lacking = sitesAt(rule.crd, rule.path).filter(
      (place) => has.size < has.add(`${siteOf(place)} ${place.version.name}`).size,
    );
    if (lacking.length > 0) explained.add(siteOf(rule));
    return lacking.map(({ version }) =>
      warning(
        "not-expressed",
        `${version.name} lacks this rule, and \`generate\` will add it there too`,
        rule.locate(),
      ),
    );
  });
}

function adoptGroup(group: readonly LabelRule[], targets: ReadonlyMap<string, LabelRule>, into: AdoptedLabels): void {
  const rules = group.filter((rule) => targets.has(siteOf(rule)));
  const meaning = rules[0]?.meaning;
  const sites = new Set(rules.map(siteOf));
  const lacking = unique([...targets].filter(([site]) => !sites.has(site)).map(([, rule]) => kindOf(rule)));
  if (meaning?.kind === "domain") {
    const isUniform = rules.every((rule) => rule.meaning.kind === "domain" && rule.meaning.match === meaning.match);
    if (lacking.length > 0 || !isUniform) return;
    adoptDomain(rules, meaning, into);
  } else {
    if (!meaning || rules.some((rule) => lacking.includes(kindOf(rule)))) return;
    into.sections.deniedLabels.push(withExcept(meaning.name, lacking));
  }
  for (const { rule } of rules) into.covered.add(rule);
  into.diagnostics.push(...unpatchedVersions(rules, into.explained));
}

function areDefaultTargets(targets: ReadonlyMap<string, LabelRule>, crds: readonly Crd[]): boolean {
  const defaults = crds.flatMap((crd) =>
    DEFAULT_TARGETS.filter((target) => selects(target, groupKindOf(crd))).map(({ path }) =>
      siteOf({ crd, path: fixedStart(path) }),
    ),
  );
  return defaults.length === targets.size && defaults.every((site) => targets.has(site));
}

/** The domains, denied labels and targets that stand for as many of some rules as they can. */
export function adoptLabels(found: readonly FoundRule[], crds: readonly Crd[]): AdoptedLabels {
  // The node with the most rules shows their order best.
  const crowd = ({ schema }: FoundRule): number => schema["x-kubernetes-validations"]?.length ?? 0;
  const groups = groupsOf(found.toSorted((a, b) => crowd(b) - crowd(a)).flatMap(asLabelRule));
  // All label rules share their targets, so the longest allow-list, which most needs a config, decides them.
  const size = (group: LabelRule[]): number => unique(group.flatMap(keysOf)).length * 1000 + group.length;
  const [leader = []] = groups.toSorted((a, b) => size(b) - size(a));
  const targets = new Map(leader.map((rule) => [siteOf(rule), rule]));
  const adopted: AdoptedLabels = {
    sections: { domains: [], deniedLabels: [], targets: [] },
    rules: [],
    explained: new Set(),
    covered: new Set(),
    diagnostics: [],
  };
  for (const group of groups) adoptGroup(group, targets, adopted);
  if (!areDefaultTargets(targets, crds)) {
    adopted.sections.targets = [...targets.values()].map((rule) => {
      const groups = filtersFor([rule.crd], crds)[0]?.groups;
      return { ...(groups && { groups }), kind: kindOf(rule), path: formatPath(rule.path) };
    });
  }
  return adopted;
}
