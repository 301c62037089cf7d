import type { Diagnostic } from "../../common/diagnostic.ts";
import type { Located } from "../../common/located.ts";
import type { Crd } from "../../crd/types.ts";
import { crdName } from "../../diff/index.ts";
import type { Change, LocatedChange, Sides } from "../../diff/types.ts";
import { FAILING, type FailOn, riskOf } from "../../report/changes.ts";
import { type CheckOptions, loadCheckSettings } from "../../workspace/check-settings.ts";
import { loadCrds } from "../../workspace/crds.ts";
import type { Host } from "../../workspace/host.ts";
import { documentsOf } from "../../workspace/policies.ts";
import { refuseSecondStdin } from "../../workspace/read.ts";
import { diffSides } from "./crds.ts";
import type { ObjectsResult } from "./objects.ts";
import { policyChanges, unjudgedPolicyWarnings } from "./policies.ts";
import { substanceOf } from "./substance.ts";
import { type Finding, waiverOf } from "./waivers.ts";

const DIGEST_LENGTH = 12;

export interface DiffRequest extends CheckOptions {
  objects?: readonly string[] | undefined;
  failOn?: FailOn | undefined;
  /** The reason with which to waive, in the config, the changes that fail. */
  waive?: string | undefined;
}

export interface DiffResult {
  changes: LocatedChange[];
  objects?: ObjectsResult | undefined;
  /** What is worth saying but is no change. */
  diagnostics: Diagnostic[];
  /** The files of the new CRDs. */
  files: string[];
  /** What `waive` did. */
  waivers?: { file: string; added: number } | undefined;
}

function findingsOf(
  host: Host,
  changes: readonly { change: Change; crd: Located<Crd> }[],
  crds: Sides<readonly Crd[]>,
): Finding[] {
  const [before, after] = [crds.old, crds.next].map((side) => new Map(side.map((crd) => [crdName(crd), crd])));
  return changes.map(({ change, crd }) => {
    const old = before?.get(change.crd);
    const substance = riskOf(change) && substanceOf(change, { old, next: after?.get(change.crd) });
    const digest = substance && host.hash(substance).slice(0, DIGEST_LENGTH);
    return { change: digest ? { ...change, digest } : change, crd, old };
  });
}

export async function diff(
  host: Host,
  oldArgument: string,
  newArgument: string,
  request: DiffRequest,
): Promise<DiffResult> {
  const { waive, failOn = "unknown" } = request;
  refuseSecondStdin([request.config, oldArgument, newArgument, ...(request.objects ?? [])]);
  const waivers =
    waive === undefined ? undefined : new (await import("./waive.ts")).WaiverFile(host, request.config, waive);
  const settings = await loadCheckSettings(host, { ...request, isConfigDue: waivers?.exists === false }, [newArgument]);
  const { kubernetes } = settings;
  const { crds: old, sources } = await loadCrds(host, [oldArgument]);
  const { crds: next, sources: nextSources } = await loadCrds(host, [newArgument]);
  const crds = { old: old.map(({ value }) => value), next: next.map(({ value }) => value) };
  const documents = documentsOf(sources);
  const ofPolicies = policyChanges(documents, { old, next }, kubernetes);
  const unjudged = request.objects
    ? []
    : unjudgedPolicyWarnings(documentsOf(nextSources), crds.old, kubernetes, documents);
  const found = diffSides({ old, next }, { kubernetes });
  const findings = findingsOf(host, [...ofPolicies.changes, ...found.changes], crds);
  const due = FAILING[failOn === "never" ? "unknown" : failOn];
  const isOpen = (one: Finding): boolean =>
    due.some((risk) => risk === riskOf(one.change)) && !waiverOf(one, settings.silencer).waived;
  const silencer = waivers && findings.some(isOpen) ? waivers.waive(findings.filter(isOpen)) : settings.silencer;
  const changes = findings.map((finding) => {
    const { at, ...change } = finding.change;
    return { ...change, ...waiverOf(finding, silencer), location: finding.crd.locate(at) };
  });
  const given = { old: sources, next: nextSources };
  const objects =
    request.objects &&
    (await (await import("./objects.ts")).diffObjects(host, request.objects, crds, given, { kubernetes, silencer }));
  return {
    changes,
    objects,
    diagnostics: [
      ...settings.diagnostics,
      ...silencer.heard([...found.diagnostics, ...ofPolicies.diagnostics, ...unjudged], []),
      ...(objects?.diagnostics ?? []),
      ...silencer.unusedWarnings("diff"),
    ],
    files: [...new Set(next.map(({ document }) => document.file))],
    waivers: waivers?.save(),
  };
}
