import { describeCause } from "../../admission/causes.ts";
import { storageEffects } from "../../analysis/storage.ts";
import { Life } from "../../cluster/life.ts";
import { type Diagnostic, error, warning } from "../../common/diagnostic.ts";
import { groupBy } from "../../common/group.ts";
import { type JsonObject, stringifyJson } from "../../common/json.ts";
import { reportProgress } from "../../common/progress.ts";
import { aboutNode } from "../../config/ignore.ts";
import type { Config } from "../../config/types.ts";
import { CrdModel, type VersionModel } from "../../crd/model.ts";
import { formatPath, schemaAt, startsWithPath } from "../../crd/path.ts";
import { writtenByCrossplane } from "../../crossplane/fields.ts";
import type { DerivedRun } from "../derived.ts";
import type { NamedRun } from "../named-cases.ts";
import { describePlace } from "../wording.ts";
import { type Claim, labelClaim, namedClaim, peersAmong } from "./claims.ts";
import { type Detour, findDetour } from "./detours.ts";
import { spread } from "./plans.ts";
import { Sketch } from "./sketch.ts";
import { WholeCrd } from "./whole.ts";
import { unmetAmong } from "./witnesses.ts";

const STORED_OBJECTS = 6;

function detailsOf(
  config: Config,
  { site, at }: Claim,
  hint?: string,
): Omit<Diagnostic, "severity" | "code" | "message"> {
  return { ...config.locate(at), field: formatPath(site.path), about: aboutNode(site), hint };
}

function shown({ apiVersion, kind, metadata, ...rest }: JsonObject): string {
  return stringifyJson({ apiVersion, kind, metadata, ...rest });
}

function describeDetour({ history, result }: Detour): string {
  const requests = history.map(
    ({ verb, subresource, object }, index) =>
      `${index + 1}. ${verb}${subresource ? " the status of" : ""} ${shown(object)}`,
  );
  return [...requests, `It then reads ${shown(result)}`].join("\n");
}

function cureOf({ site }: Claim, { history }: Detour): string {
  const other = history.find(({ object }) => object.apiVersion !== site.version.apiVersion)?.object.apiVersion;
  if (other) return `Give ${other} the same fields and the rule, or stop serving it.`;
  if (history.length === 1)
    return `Give the storage version, ${site.version.crd.storage?.name}, the same fields and defaults.`;
  return "Rules compare only what the schema declares. Declare the fields, or name one that is declared.";
}

function detourFindings(config: Config, claim: Claim, sketch: Sketch, whole: WholeCrd): Diagnostic[] {
  const detour = findDetour(claim, sketch, whole, config.kubernetes);
  if (!detour) return [];
  const subject = `${claim.noun} at ${describePlace(claim.site)}`;
  const details = detailsOf(config, claim, `${cureOf(claim, detour)} To accept it, list this code under "ignore".`);
  if (detour.isReal)
    return [error("rule-bypassed", `these requests get around ${subject}:\n${describeDetour(detour)}`, details)];
  const message = `unless another check of the CRD stops them, requests like these get around ${subject}:\n${describeDetour(detour)}`;
  return [warning("not-proved", message, details)];
}

/** An object from before the rule must still take a label, as it must lose its finalizer. */
function freezeFindings(config: Config, claim: Claim, sketch: Sketch): Diagnostic[] {
  if (claim.meaning.mayErr) return [];
  const version = sketch.crd.version(claim.site.version.name) as VersionModel;
  for (const { value } of spread(claim.cases, STORED_OBJECTS)) {
    const life = new Life(sketch.crd, config.kubernetes);
    const stored = sketch.stored(version, claim, value);
    life.seed(stored);
    const { apiVersion = "", kind = "", metadata } = stored;
    const isOnLabels = formatPath(claim.site.path).startsWith("metadata.labels");
    const [noun, change] = isOnLabels ? ["finalizer", { finalizers: ["a.io/b"] }] : ["label", { labels: { a: "b" } }];
    life.send({ verb: "patch", object: { apiVersion, kind, metadata: { ...(metadata as JsonObject), ...change } } });
    const cause = life.refusal?.causes.find(({ rule }) => rule && claim.rules.includes(rule));
    if (!cause) continue;
    const message = `${claim.noun} at ${describePlace(claim.site)} would refuse a new ${noun} on ${shown(stored)}, if that was stored earlier: ${describeCause(cause)}`;
    const hint = "Such an object cannot lose its finalizer through this version. Give every version the same defaults.";
    return [error("rule-freezes", message, detailsOf(config, claim, hint))];
  }
  return [];
}

/** What no history can show: that no request reaches a rule, or what a conversion webhook makes of one that does not. */
function reachFindings(config: Config, peers: readonly Claim[]): Diagnostic[] {
  const served = peers.filter(({ site }) => site.version.isServed);
  const claim = served[0] ?? (peers[0] as Claim);
  const subject = `${claim.noun} at ${describePlace(claim.site)}`;
  if (served.length === 0) {
    return [
      error(
        "rule-never-runs",
        `no request reaches ${subject}, since that version is not served`,
        detailsOf(config, claim),
      ),
    ];
  }
  const { crd } = claim.site.version;
  const other = crd.served.find(({ name }) => !served.some(({ site }) => site.version.name === name));
  if (!other || !crd.hasConversionWebhook) return [];
  const message = `a write through ${other.name} may get around ${subject}: that depends on the conversion webhook, which crdsmith cannot run`;
  return [warning("not-proved", message, detailsOf(config, claim, `Give ${other.name} a rule to the same effect.`))];
}

/** A rule about updates needs a value that is stored, and that no controller of the kind must change. */
function followFindings(config: Config, claims: readonly Claim[]): Diagnostic[] {
  const findingOf = (claim: Claim): Diagnostic | undefined => {
    const { version, path } = claim.site;
    const { storage, hasConversionWebhook } = version.crd;
    const subject = `${claim.noun} at ${describePlace(claim.site)}`;
    const written = writtenByCrossplane(version).find((one) => startsWithPath(one, path));
    if (written) {
      const message = `Crossplane writes ${formatPath(written)} after the create, and ${subject} would stop it`;
      return error("rule-freezes", message, detailsOf(config, claim, "List your own fields in the entry's path."));
    }
    if (!storage || hasConversionWebhook || schemaAt(storage.schema, path)) return undefined;
    const lost = storageEffects(version, storage).find((one) => one.kind === "field" && startsWithPath(path, one.path));
    if (!lost) return undefined;
    const message = `the storage version, ${storage.name}, drops ${formatPath(lost.path)}, so ${subject} never sees an old value`;
    return error("rule-never-runs", message, detailsOf(config, claim, `Give ${storage.name} that field too.`));
  };
  return claims.flatMap((claim) => (claim.meaning.isAboutUpdates && findingOf(claim)) || []);
}

/** One warning for each target, however many labels it has. */
function frailFindings(config: Config, claims: readonly Claim[]): Diagnostic[] {
  const frail = claims.filter(({ meaning }) => meaning.mayErr);
  return Array.from(groupBy(frail, ({ site }) => formatPath(site.path)).values(), (same) => {
    const claim = same[0] as Claim;
    const message = `the rules for integer labels at ${describePlace(claim.site)} end in an error on a value such as "1x", so an object that was stored with one takes no update that keeps it`;
    const hint =
      "No better rule fits the budget. Give the values a maxLength by a patch, or their lists a lower maxItems.";
    return warning("rule-freezes", message, detailsOf(config, claim, hint));
  });
}

function unmetFindings(config: Config, claims: readonly Claim[], whole: WholeCrd): Diagnostic[] {
  return unmetAmong(claims, whole, config.kubernetes).map(({ claim, causes, isTheirFault }) => {
    const place = describePlace(claim.site);
    const why = causes[0] ? `; the likeliest is refused with ${describeCause(causes[0])}` : "";
    if (!isTheirFault) {
      const message = `no valid object could be built around ${place}, so it is not known that its rules can be met${why}`;
      return warning("no-valid-object", message, detailsOf(config, claim));
    }
    const hint =
      'Look for a keyword or another rule that contradicts it. If there is such an object, list this code under "ignore".';
    return error(
      "rule-unmet",
      `no object was found that meets the rule at ${place}${why}`,
      detailsOf(config, claim, hint),
    );
  });
}

/** Asks the cluster whether each rule can be met, whether a history gets around it, and whether it freezes an object. */
export function checkHistories(
  config: Config,
  derived: readonly DerivedRun[],
  named: readonly NamedRun[],
): Diagnostic[] {
  // Of a rule that is wrong on its own cases, a history would only say so again.
  const isRight = ({ diagnostics }: DerivedRun | NamedRun): boolean =>
    !diagnostics.some(({ code }) => code === "derived-case");
  const ofNames = new Set(named.filter(isRight).flatMap(namedClaim));
  const claims = [...derived.filter(isRight).flatMap(labelClaim), ...ofNames];
  return [...groupBy(claims, ({ site }) => site.crd)].flatMap(([crd, own]) => {
    reportProgress(`Trying histories of ${crd.spec.names.kind}`);
    const whole = new WholeCrd(new CrdModel(crd), config.kubernetes);
    const served = own.filter(({ site }) => site.version.isServed);
    const onCreates = served.filter((claim) => ofNames.has(claim) && !claim.meaning.isAboutUpdates);
    const byVersion = groupBy(onCreates, ({ site }) => site.version.name);
    return [
      ...[...byVersion.values()].flatMap((some) => unmetFindings(config, some, whole)),
      ...frailFindings(config, served),
      ...followFindings(config, served),
      ...peersAmong(own).flatMap((peers) => [...reachFindings(config, peers), ...peerFindings(config, peers, whole)]),
    ];
  });
}

/** The versions of one entry mostly share a fault, so the first that has any speaks for them. */
function peerFindings(config: Config, peers: readonly Claim[], whole: WholeCrd): Diagnostic[] {
  const served = peers.filter(({ site }) => site.version.isServed);
  return [...groupBy(served, ({ at }) => at).values()].flatMap((claims) => {
    const shared = new Sketch(claims[0] as Claim, peers);
    const distinct = new Set(
      shared
        .writers(shared.crd.version((claims[0] as Claim).site.version.name) as VersionModel)
        .map(({ name }) => name),
    );
    for (const claim of claims) {
      if (!distinct.has(claim.site.version.name) && !claim.site.version.crd.hasConversionWebhook) continue;
      const sketch = claim === claims[0] ? shared : new Sketch(claim, peers);
      const found = [...detourFindings(config, claim, sketch, whole), ...freezeFindings(config, claim, sketch)];
      if (found.length > 0) return found;
    }
    return [];
  });
}
