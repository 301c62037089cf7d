import type { Diagnostic } from "../common/diagnostic.ts";
import type { CustomRule, NamedRule } from "../config/rules.ts";
import { groupKindOf, selects } from "../config/selection.ts";
import { labelTargets } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { isXrd } from "../crd/outline.ts";
import { formatPath, type PathPattern, parsePathPattern } from "../crd/path.ts";
import { siteAt, sitesAt } from "../crd/sites.ts";
import type { Crd, ValidationRule } from "../crd/types.ts";
import { type InstalledCrd, installedCrds } from "../crossplane/derive.ts";
import { checkTargets } from "./check-targets.ts";
import type { Draft } from "./draft.ts";
import { labelRules } from "./label-rules.ts";
import { namedRules, valueRules } from "./named/index.ts";
import { type EntrySite, entrySites, type PathScope, SCOPES } from "./places.ts";
import { declareNames } from "./resource-names.ts";
import type { Request } from "./rule-keeper.ts";
import { select } from "./select.ts";

/** Whether an entry is for one value, which may be that of a map's key. */
function takesKeys({ named }: CustomRule): boolean {
  return named?.name === "immutable" || named?.name === "neverDecreases";
}

/** An entry with the path that it refers to among its own. */
export function withReferred(entry: CustomRule): CustomRule {
  if (entry.named?.name !== "refersTo") return entry;
  return { ...entry, paths: [...entry.paths, { value: parsePathPattern(String(entry.named.written)), at: entry.at }] };
}

/** A named rule depends on the schema around its node, and Crossplane changes that. It is written in the XRD. */
function asInstalled(draft: Draft, site: EntrySite, translate: (site: EntrySite) => Request[]): Request[] {
  if (!isXrd(draft.value)) return translate(site);
  const [composite = draft] = installedCrds(draft);
  const seen = sitesAt(composite.value, site.path).find(({ version }) => version.index === site.version.index);
  return translate({ ...site, ...seen }).map((one) => ({
    ...one,
    site: siteAt(site.version, one.site.path) ?? one.site,
  }));
}

/** The sites of a pattern. In a CRD that Crossplane derives, a `**` finds only what it would in the XRD. */
function sitesFor(draft: Draft, entry: CustomRule, pattern: PathPattern): EntrySite[] {
  const sitesIn = (crd: Crd): EntrySite[] => entrySites(crd, pattern, entry.versions, takesKeys(entry));
  const { xrd } = draft.input as InstalledCrd;
  if (!xrd || !pattern.some(({ kind }) => kind === "any")) return sitesIn(draft.value);
  const keyOf = ({ version, path }: EntrySite): string => `${version.name} ${formatPath(path)}`;
  const written = new Set(sitesIn(xrd.value).map(keyOf));
  return sitesIn(draft.value).filter((site) => written.has(keyOf(site)));
}

/** The rules that the config wants in one CRD, in their order. What does not fit is added to `diagnostics`. */
export function requestsFor(config: Config, draft: Draft, diagnostics: Diagnostic[]): Request[] {
  const forLabels = labelTargets(config.targets, draft.value).flatMap(({ shape, ...site }) => [
    ...labelRules(config, draft.kind, shape).map((wanted) => ({ ...wanted, site })),
    ...valueRules(config, site),
  ]);
  const entries = config.rules.filter((entry) => selects(entry, groupKindOf(draft.input.value)));
  const forEntries = entries.flatMap((entry) =>
    entry.paths
      .flatMap((path) => sitesFor(draft, entry, path.value))
      .flatMap((site): Request[] =>
        entry.named
          ? asInstalled(draft, site, (seen) => namedRules(config, entry, entry.named as NamedRule, seen, diagnostics))
          : [{ site, rule: entry.rule as ValidationRule, origin: { kind: "custom", entry } }],
      ),
  );
  return [...forLabels, ...forEntries];
}

export function declareNamesFor(config: Config, drafts: readonly Draft[]): void {
  for (const rule of config.rules) declareNames(drafts, withReferred(rule));
}

/** Where the config's targets and rules name something that the CRDs lack. */
export function fitErrors(config: Config, drafts: readonly Draft[]): Diagnostic[] {
  const scopeOf = (rule: CustomRule): PathScope => (takesKeys(rule) ? SCOPES.schemaOrKey : SCOPES.schema);
  return [
    ...checkTargets(config, drafts),
    ...config.rules.flatMap((rule) => select(config, drafts, rule, scopeOf(rule)).errors),
  ];
}
