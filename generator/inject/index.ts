import { type Diagnostic, hasErrors, InputError } from "../common/diagnostic.ts";
import { jsonEquals } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { CrdEdits } from "../config/lock.ts";
import type { CustomRule, NamedRule } from "../config/rules.ts";
import { groupKindOf, selects } from "../config/selection.ts";
import { type InjectedRule, labelTargets } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { isXrd } from "../crd/outline.ts";
import { parsePathPattern } from "../crd/path.ts";
import { siteAt, sitesAt } from "../crd/sites.ts";
import type { Crd, ValidationRule } from "../crd/types.ts";
import { installedCrds } from "../crossplane/derive.ts";
import { checkTargets } from "./check-targets.ts";
import { Draft } from "./draft.ts";
import { type History, InPlace, type Restored } from "./in-place.ts";
import { labelRules } from "./label-rules.ts";
import { idleValueWarnings, namedRules, valueRules } from "./named/index.ts";
import { applyPatches } from "./patches.ts";
import { type EntrySite, entrySites, SCOPES } from "./places.ts";
import { declareNames } from "./resource-names.ts";
import { type Request, RuleKeeper } from "./rule-keeper.ts";
import { select, throwIfFatal } from "./select.ts";

export interface InjectInput {
  crd: Located<Crd>;
  /** For a CRD that is patched in place. */
  history?: History | undefined;
  /** The name of its file without the extension. */
  stem?: string;
}

export interface Injection {
  /** One for each input, in order. */
  crds: Draft[];
  injected: InjectedRule[];
  /** Likewise, for those that are patched in place. */
  inPlace: ({ edits: CrdEdits; restored: Restored[] } | undefined)[];
  diagnostics: Diagnostic[];
}

/** Whether an entry is for one value, which may be that of a map's key. */
function takesKeys({ named }: CustomRule): boolean {
  return named?.name === "immutable" || named?.name === "neverDecreases";
}

/** An entry with the path that it refers to among its own. */
function withReferred(entry: CustomRule): CustomRule {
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

/** The rules that the config wants in one CRD, in their order. What does not fit is added to `diagnostics`. */
function requestsFor(config: Config, draft: Draft, diagnostics: Diagnostic[]): Request[] {
  const forLabels = labelTargets(config.targets, draft.value).flatMap(({ shape, ...site }) => [
    ...labelRules(config, draft.kind, shape).map((wanted) => ({ ...wanted, site })),
    ...valueRules(config, site),
  ]);
  const entries = config.rules.filter((entry) => selects(entry, groupKindOf(draft.input.value)));
  const forEntries = entries.flatMap((entry) =>
    entry.paths
      .flatMap((path) => entrySites(draft.value, path.value, entry.versions, takesKeys(entry)))
      .flatMap((site): Request[] =>
        entry.named
          ? asInstalled(draft, site, (seen) => namedRules(config, entry, entry.named as NamedRule, seen, diagnostics))
          : [{ site, rule: entry.rule as ValidationRule, origin: { kind: "custom", entry } }],
      ),
  );
  return [...forLabels, ...forEntries];
}

function attempt(config: Config, inputs: readonly InjectInput[], isRerun: boolean): Injection {
  const drafts = inputs.map(({ crd, stem }) => new Draft(crd, config.locate, stem));
  const inPlace = new Map(
    drafts.flatMap((draft, index): [Draft, InPlace][] => {
      const history = inputs[index]?.history;
      return history ? [[draft, new InPlace(draft, history, isRerun)]] : [];
    }),
  );
  const errors = applyPatches(config, drafts, (draft, removal) => inPlace.get(draft)?.isGone(removal) ?? isRerun);
  if (!errors.some(({ code }) => code === "bad-patch")) {
    for (const rule of config.rules) declareNames(drafts, withReferred(rule));
    errors.push(...[...inPlace.values()].flatMap((one) => one.recordPatches(config)));
    errors.push(...checkTargets(config, drafts));
    errors.push(
      ...config.rules.flatMap(
        (rule) => select(config, drafts, rule, takesKeys(rule) ? SCOPES.schemaOrKey : SCOPES.schema).errors,
      ),
    );
  }
  throwIfFatal(errors);
  const diagnostics: Diagnostic[] = [];
  const requests = drafts.map((draft) => requestsFor(config, draft, diagnostics));
  if (hasErrors(diagnostics)) throw new InputError(...diagnostics);
  const keepers = drafts.map((draft, index) => {
    const keeper = new RuleKeeper(config, draft, inPlace.get(draft));
    keeper.keep(requests[index] ?? []);
    return keeper;
  });
  return {
    crds: drafts,
    injected: keepers.flatMap((keeper) => keeper.injected),
    inPlace: drafts.map((draft, index) =>
      inPlace.get(draft)?.finish(requests[index] ?? [], keepers[index]?.injected ?? []),
    ),
    diagnostics: [
      ...errors,
      ...diagnostics,
      ...idleValueWarnings(config, requests.flat()),
      ...[...keepers, ...inPlace.values()].flatMap((one) => one.diagnostics),
    ],
  };
}

/** Runs the patches, the label rules and the custom rules. Throws an `InputError` where the config fits no CRD. */
export function inject(config: Config, inputs: readonly InjectInput[]): Injection {
  try {
    return attempt(config, inputs, false);
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    // Nothing to remove is a typo, unless the inputs are this config's own output: all that it adds is there.
    const rerun = attempt(config, inputs, true);
    const adds =
      rerun.injected.length > 0 || config.patches.some(({ set, append }) => Object.keys({ ...set, ...append }).length);
    // A run that put rules into a CRD in place would have left a lock.
    const wouldBeLocked = rerun.inPlace.some((one) => one?.edits.rules?.length && one.edits.gone?.length);
    if (adds && !wouldBeLocked && rerun.crds.every(({ value }, index) => jsonEquals(value, inputs[index]?.crd.value)))
      return rerun;
    throw thrown;
  }
}
