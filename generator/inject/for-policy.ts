import { readsOf } from "../analysis/reads.ts";
import { type Diagnostic, hasErrors, InputError } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { isObject, type Json, type JsonObject, jsonEquals } from "../common/json.ts";
import { enforcedBy, POLICY_METADATA } from "../config/enforcement.ts";
import { configError } from "../config/reader.ts";
import { canonicalCel, ruleIdentity, ruleOptions } from "../config/rule-identity.ts";
import { type CrdFilter, groupKindOf, selects } from "../config/selection.ts";
import type { InjectedRule } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { CrdModel } from "../crd/model.ts";
import { formatPath, type PathStep } from "../crd/path.ts";
import { ParsedRule } from "../crd/rules.ts";
import { describeSite, siteAt } from "../crd/sites.ts";
import { structuralOf } from "../crd/structural.ts";
import type { Crd, Schema, ValidationRule } from "../crd/types.ts";
import { isRequired } from "../crd/walk.ts";
import type { InstalledCrd } from "../crossplane/derive.ts";
import { Draft } from "./draft.ts";
import { idleValueWarnings } from "./named/index.ts";
import { declareNamesFor, fitErrors, requestsFor, withReferred } from "./requests.ts";
import type { Request } from "./rule-keeper.ts";
import { selected, throwIfFatal } from "./select.ts";

// The rules of a policy are put into a copy of each CRD, which no cluster gets. By that copy they are proved, and
// reported as a CRD would report them.

const RULES = "x-kubernetes-validations";

/** Declares what a policy can read of an object's metadata, which makes it visible to rules. */
function declareMetadata(crd: Crd): void {
  const model = new CrdModel(crd);
  for (const { schema: root } of model.versions) {
    const text = (): Schema => ({ type: "string" });
    const map = (): Schema => ({ type: "object", additionalProperties: text() });
    const fields = { name: text(), generateName: text(), labels: map(), annotations: map() };
    root.properties = { apiVersion: text(), kind: text(), metadata: {}, ...root.properties };
    const metadata = root.properties.metadata as Schema;
    metadata.type = "object";
    metadata.properties = { ...fields, ...(model.isNamespaced && { namespace: text() }), ...metadata.properties };
    if (!isRequired(root, "metadata")) root.required = [...(root.required ?? []), "metadata"];
  }
}

/** The metadata changes with every write, and so does the whole object. A rule on either is excused by what it reads. */
function withRatchet({ site, rule }: Request): ValidationRule {
  const place = formatPath(site.path);
  const parsed = new ParsedRule(rule);
  if ((place !== "." && place !== "metadata") || parsed.usesOldSelf) return rule;
  const reads = readsOf(parsed, structuralOf(site.schema), false).map(({ reference }) => reference.path.map(String));
  const places = reads.map(([, ...path]) => path.slice(0, place === "." && path[0] === "metadata" ? 2 : 1));
  const isBeyondCrds = places.some(([first, second = ""]) => first === "metadata" && POLICY_METADATA.includes(second));
  if (place === "." && !isBeyondCrds) return rule;
  return { ...rule, "x-crdsmith-ratchets-on": [...groupBy(places, String).values()].map(([one = []]) => one) };
}

function isTwin(a: ValidationRule, b: ValidationRule): boolean {
  const [mine, theirs] = [a, b].map((rule) => [ruleIdentity(rule), canonicalCel(rule.rule), ruleOptions(rule)]);
  return jsonEquals(mine, theirs);
}

/** Puts a rule beside those that a node has. One of them that says the same stands for it. */
function place(draft: Draft, { site, rule, origin }: Request): InjectedRule {
  const list = Array.isArray(site.schema[RULES]) ? site.schema[RULES] : [];
  const twin = list.find((other) => isObject(other) && typeof other.rule === "string" && isTwin(other, rule));
  const own = { ...rule };
  if (!twin) {
    draft.set(site.schema as JsonObject, RULES, list as unknown as Json);
    draft.insert(list as unknown as Json[], list.length, own as unknown as Json, origin.entry.at);
  }
  return { ...site, rule: twin ?? own, origin };
}

function replacementErrors(config: Config, requests: readonly Request[]): Diagnostic[] {
  return requests.flatMap(({ site, rule, origin: { entry } }) => {
    const namesakes = structuralOf(site.schema).rules.filter((other) => ruleIdentity(other) === ruleIdentity(rule));
    if (!entry.replace || namesakes.length === 0 || namesakes.some((other) => isTwin(other, rule))) return [];
    const message = `${describeSite(site)}: a policy cannot replace the CRD's rule known by "${ruleIdentity(rule)}"`;
    const hint = "Drop `replace` to have both rules, or give this entry `enforcedBy: crd`.";
    return configError(config, "rule-conflict", entry.at, message, hint);
  });
}

/** Either kind of an XRD selects both of its CRDs, as it does where the rule goes into the XRD. */
function withSiblings<Filter extends CrdFilter>(filter: Filter, crds: readonly InstalledCrd[]): Filter {
  const siblings = crds.filter(({ xrd }) => xrd && selects(filter, groupKindOf(xrd.value)));
  const kinds = filter.kinds && [...new Set([...filter.kinds, ...siblings.map(({ value }) => value.spec.names.kind)])];
  return { ...filter, kinds };
}

function mayReadMetadata([first]: readonly PathStep[]): boolean {
  return !first || (first.kind === "property" && first.name === "metadata");
}

/** The entries in two lots, with the metadata declared between them, so that a `**` finds what it would in the CRD. */
function inLots(config: Config): [Config, Config] {
  const late = config.rules.filter((rule) => withReferred(rule).paths.some(({ value }) => mayReadMetadata(value)));
  const early = config.rules.filter((rule) => !late.includes(rule));
  const noLabels = { ...config, domains: [], deniedLabels: [], targets: [] };
  const areLabelsLate = config.targets.some(({ path }) => mayReadMetadata(path));
  return [
    { ...(areLabelsLate ? noLabels : config), rules: early },
    { ...(areLabelsLate ? config : noLabels), rules: late },
  ];
}

interface PolicyInjection {
  /** A copy of each CRD that the policy has rules for. */
  copies: Map<InstalledCrd, Draft>;
  /** In those copies, in the order of the config. */
  injected: InjectedRule[];
  diagnostics: Diagnostic[];
}

/** Runs the entries with `enforcedBy: policy`. Throws an `InputError` where they fit no CRD. */
export function injectForPolicy(whole: Config, crds: readonly InstalledCrd[]): PolicyInjection {
  const own = enforcedBy("policy", whole);
  const config = {
    ...own,
    rules: own.rules.map((rule) => withSiblings(rule, crds)),
    targets: own.targets.map((target) => withSiblings(target, crds)),
  };
  const drafts = crds.map((crd) => new Draft(crd, config.locate));
  const diagnostics: Diagnostic[] = [];
  const requests = inLots(config).flatMap((lot, index) => {
    const late = index > 0 ? [...lot.rules, ...lot.targets.filter(({ path }) => mayReadMetadata(path))] : [];
    for (const { value } of new Set(late.flatMap((filter) => selected(drafts, filter)))) declareMetadata(value);
    declareNamesFor(lot, drafts);
    const errors = fitErrors(lot, drafts);
    throwIfFatal(errors);
    diagnostics.push(...errors);
    return drafts.flatMap((draft) => requestsFor(lot, draft, diagnostics).map((request) => ({ ...request, draft })));
  });
  const errors = [...diagnostics.filter(({ about }) => !about), ...replacementErrors(config, requests)];
  if (hasErrors(errors)) throw new InputError(...errors);
  const rank = ({ origin }: Request): number =>
    config.admissionPolicy.entries.findIndex((at) => jsonEquals(at, origin.entry.at.slice(0, at.length)));
  const injected = requests
    .toSorted((a, b) => rank(a) - rank(b))
    .map((request) => place(request.draft, { ...request, rule: withRatchet(request) }));
  return {
    copies: new Map(requests.map(({ draft }) => [draft.input, draft])),
    injected,
    diagnostics: [...diagnostics, ...idleValueWarnings(config, requests)],
  };
}

/** A copy of a CRD that an output has patched, with those of the policy's rules whose nodes it still has. */
export function withPolicyRules(
  config: Config,
  crd: InstalledCrd,
  rules: readonly InjectedRule[],
): { copy: Draft; moved: Map<InjectedRule, InjectedRule> } {
  const copy = new Draft(crd, config.locate);
  if (rules.some(({ path }) => mayReadMetadata(path))) declareMetadata(copy.value);
  const model = new CrdModel(copy.value);
  const moved = rules.flatMap((one): [InjectedRule, InjectedRule][] => {
    const version = model.version(one.version.name);
    const site = version && siteAt(version, one.path);
    return site ? [[one, place(copy, { ...one, site })]] : [];
  });
  return { copy, moved: new Map(moved) };
}
