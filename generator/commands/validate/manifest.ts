import { type Diagnostic, error, hasErrors } from "../../common/diagnostic.ts";
import { type Json, stringAt } from "../../common/json.ts";
import { didYouMean } from "../../common/nearest.ts";
import type { Silencer } from "../../config/ignore.ts";
import { groupKindOf } from "../../config/selection.ts";
import { subjectOf } from "../../crd/kinds.ts";
import { createLookup, isOneSlipFrom, type Lookup } from "../../crd/lookup.ts";
import { isCrdOrXrd, isXrd } from "../../crd/outline.ts";
import type { Crd } from "../../crd/types.ts";
import { removedFieldWarnings } from "../../crossplane/check.ts";
import { BuiltInKinds } from "../../kube/built-in-kinds.ts";
import { apiVersionError } from "../../workspace/crds.ts";
import type { Host } from "../../workspace/host.ts";
import { installDiagnostics } from "../../workspace/install-check.ts";
import { isLocalConfig } from "../../workspace/kustomize.ts";
import type { Input } from "../../workspace/manifest-files.ts";
import type { OldObjects, Pairing } from "../../workspace/old-objects.ts";
import type { Manifest } from "../../yaml/manifests.ts";
import { createBuiltInCheck } from "./built-in.ts";
import { builtInTypeOf, isSettings } from "./built-in-type.ts";
import type { JudgingCrds } from "./crds.ts";
import { heardFor, type Judged, reportedFor, withTopics } from "./finding.ts";
import { placeholdersIn } from "./placeholders.ts";
import { createResourceJudge, type ResourceJudging } from "./resource.ts";
import { judgeByNearest } from "./rivals.ts";
import { substitute } from "./substitute.ts";

interface Judging extends ResourceJudging, Pick<JudgingCrds, "configInputs" | "rivals"> {
  olds: OldObjects;
  silencer: Silencer;
  requireCrds: boolean;
  host: Host;
}

function crdDiagnostics(crd: Manifest, { kubernetes, silencer, configInputs }: Judging, old?: unknown): Diagnostic[] {
  // It may need the config's patches, and has been checked with them.
  if (configInputs.has(crd.document.file)) return [];
  const wrongVersion = apiVersionError(crd);
  if (!wrongVersion) return installDiagnostics(crd, kubernetes, silencer, { isStrict: true, old });
  return silencer.silences(groupKindOf(crd.value), { code: wrongVersion.code, path: [] }) ? [] : [wrongVersion];
}

/** The CRD that a manifest of an unknown group is likely meant for. */
function meantCrd(crds: readonly Crd[], group: string, kind: string): Crd | undefined {
  // Real groups can be one slip apart too, as sns and sqs are, but then their kinds mostly differ.
  const near = crds.find(({ spec }) => isOneSlipFrom(kind, spec.names.kind) && isOneSlipFrom(group, spec.group));
  return near ?? crds.find(({ spec }) => spec.names.kind === kind);
}

/** For a manifest of a group that no CRD has. */
function withoutCrdErrors(manifest: Manifest, { crds, requireCrds, silencer }: Judging): Diagnostic[] {
  const subject = subjectOf(manifest.value);
  const { group, kind } = subject;
  const report = (code: "unknown-group" | "missing-crd", message: string, hint: string): Diagnostic[] => [
    error(code, message, {
      ...manifest.locate(["apiVersion"]),
      field: "apiVersion",
      hint,
      brief: { foldKey: message },
    }),
  ];
  const meant = meantCrd(crds, group, kind)?.spec;
  if (meant) {
    const cause = didYouMean(group, [meant.group]) || `, but ${meant.names.kind} is in ${meant.group}`;
    const hint = "Correct the apiVersion. If it is another project's kind, add its CRD or `ignore` this code for it.";
    return report("unknown-group", `no loaded CRD has the group ${JSON.stringify(group)}${cause}`, hint);
  }
  if (!requireCrds || silencer.silences(subject, { code: "unknown-kind", path: [] })) return [];
  const hint = "Name its CRD with --crds. To skip it, `ignore` this code for the kind, or pass --no-require-crds.";
  return report("missing-crd", `no loaded CRD defines ${kind} in ${group}`, hint);
}

type CrdJudge = (manifest: Manifest, pairing: Pairing) => Judged | Exclude<Lookup, { outcome: "judge" }>;

/** Judges a custom resource, or says why no CRD can. */
function createCrdJudge(judging: Judging): CrdJudge {
  const lookUp = createLookup(judging.crds);
  const judgeResource = createResourceJudge(judging);
  return (manifest, { old, doubt }) => {
    const found = lookUp(manifest);
    if (found.outcome !== "judge") return found;
    const diagnostics = doubt ? [doubt] : judgeResource(found.version, manifest, old);
    diagnostics.push(...removedFieldWarnings(found.version, manifest));
    // Crossplane's own CRD of XRDs does not look into their schemas.
    if (isXrd(manifest.value) && !hasErrors(diagnostics)) diagnostics.push(...crdDiagnostics(manifest, judging));
    return { outcome: "valid", diagnostics, crd: found.crd };
  };
}

/** The same, but a kind with rival definitions is judged by the nearest. */
function createRivalsJudge(judging: Judging): CrdJudge {
  const usual = createCrdJudge(judging);
  if (judging.rivals.size === 0) return usual;
  const judges = new Map<Crd, CrdJudge>();
  return (manifest, pairing) => {
    const { group, kind } = subjectOf(manifest.value);
    const rivals = judging.rivals.get(`${kind}.${group}`);
    if (!rivals) return usual(manifest, pairing);
    return judgeByNearest(rivals, manifest, (crd) => {
      const others = judging.crds.filter((other) => other !== rivals[0]?.value);
      const judge = judges.get(crd) ?? createCrdJudge({ ...judging, crds: [...others, crd] });
      judges.set(crd, judge);
      const found = judge(manifest, pairing);
      const judged: Judged =
        "diagnostics" in found
          ? found
          : { outcome: "skipped", diagnostics: "diagnostic" in found ? [found.diagnostic] : [] };
      // An error that is ignored must not hide another definition's refusal.
      return { ...judged, diagnostics: heardFor(manifest.value, judged.diagnostics, judging.silencer) };
    });
  };
}

/** Sends each manifest to what can judge it. It is invalid if an error is left once `ignore` has had its say. */
export function createManifestJudge(judging: Judging): (manifest: Manifest, input: Input) => Judged {
  const { policies, kustomized } = judging;
  const judgeByCrd = createRivalsJudge(judging);
  const builtIns = new BuiltInKinds(judging.kubernetes);
  const checkBuiltIn = createBuiltInCheck(builtIns, judging);
  /** By file and name, since a CRD upgrades the namesake that came before it. */
  const installed = new Map<string, Json>();

  function route(manifest: Manifest): Judged {
    const pairing = judging.olds.pair(manifest);
    const { old } = pairing;
    const found = judgeByCrd(manifest, pairing);
    if ("diagnostics" in found) return found;
    if (found.outcome === "not-a-manifest") return { outcome: "invalid", diagnostics: [found.diagnostic] };
    if (isCrdOrXrd(manifest.value)) {
      const key = `${manifest.document.file} ${stringAt(manifest.value, ["metadata", "name"])}`;
      const before = installed.get(key) ?? old;
      const diagnostics = crdDiagnostics(manifest, judging, before);
      if (policies && !isXrd(manifest.value) && !hasErrors(diagnostics))
        diagnostics.push(...policies.ofCrd(manifest, before, judging.configInputs.has(manifest.document.file)));
      if (!isXrd(manifest.value) && !hasErrors(diagnostics)) installed.set(key, manifest.value);
      return { outcome: "checked", diagnostics };
    }
    const subject = subjectOf(manifest.value);
    // A CRD may stand in a built-in group.
    if (found.outcome === "unknown" && !builtIns.has(subject))
      return { outcome: "skipped", diagnostics: [found.diagnostic] };
    if (isSettings(subject)) return { outcome: "skipped", diagnostics: [], reason: "settings" };
    const type = builtInTypeOf(builtIns, manifest);
    if (!type) return { outcome: "skipped", diagnostics: withoutCrdErrors(manifest, judging) };
    if ("shape" in type) {
      const [own, ofPolicy] = [checkBuiltIn(type, manifest), policies?.ofBuiltIn(type, manifest) ?? []];
      return { outcome: "checked", diagnostics: hasErrors(own) ? own : [...own, ...ofPolicy] };
    }
    const isCustom = builtIns.named(subject.kind).length === 0 && meantCrd(judging.crds, subject.group, subject.kind);
    if (isCustom) return { outcome: "skipped", diagnostics: withoutCrdErrors(manifest, judging) };
    return { outcome: "skipped", diagnostics: [type], reason: "built-in" };
  }

  function judge(manifest: Manifest): Judged {
    if (isLocalConfig(manifest.value)) return { outcome: "skipped", diagnostics: [], reason: "local-config" };
    if (placeholdersIn(manifest.value, judging.placeholders) !== "env" || isSettings(subjectOf(manifest.value)))
      return route(manifest);
    const { value, diagnostics } = substitute(manifest, judging.host);
    if (hasErrors(diagnostics)) return { outcome: "invalid", diagnostics };
    const judged = route({ ...manifest, value });
    return { ...judged, substituted: value, diagnostics: [...diagnostics, ...judged.diagnostics] };
  }

  return (written, input) => {
    const manifest = kustomized.withNamespace(written, input);
    const judged = kustomized.withPatches(withTopics(manifest), input, judge);
    if (judged.diagnostics.length === 0) return judged;
    const diagnostics = reportedFor(manifest.value, judged.diagnostics, judging.silencer);
    return { ...judged, diagnostics, outcome: hasErrors(diagnostics) ? "invalid" : judged.outcome };
  };
}
