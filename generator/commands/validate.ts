import { createJudge } from "../admission/index.ts";
import { type Diagnostic, error, hasErrors, InputError } from "../common/diagnostic.ts";
import { InputErrors } from "../common/input-errors.ts";
import { reportProgress } from "../common/progress.ts";
import { verdictDiagnostics } from "../prove/causes.ts";
import { createLookup } from "../prove/lookup.ts";
import { type Manifest, manifestsOf } from "../yaml/manifests.ts";
import { readDocuments } from "../yaml/source.ts";
import { type CheckOptions, loadCheckSettings } from "./check-settings.ts";
import { loadCrds } from "./crds.ts";
import { findArguments } from "./find.ts";
import type { Host } from "./host.ts";
import { installDiagnostics } from "./install-check.ts";
import { OldObjects } from "./old-objects.ts";
import { displayName } from "./paths.ts";
import { emptyFileWarning, readInput, refuseSecondStdin } from "./read.ts";

export interface ValidateRequest extends CheckOptions {
  crds: readonly string[];
  old?: readonly string[] | undefined;
  subresource?: string | undefined;
}

type Outcome = "valid" | "invalid" | "skipped";

export interface ValidateResult {
  diagnostics: Diagnostic[];
  files: string[];
  counts: Record<Outcome, number>;
}

/** Hands over one manifest at a time, so that memory does not grow with their number. Returns the files' faults. */
async function forEachManifest(
  host: Host,
  paths: readonly string[],
  visit: (manifest: Manifest) => void,
): Promise<Diagnostic[]> {
  const errors = new InputErrors();
  const visitFile = async (path: string): Promise<void> => {
    const file = displayName(host, path);
    let isEmpty = true;
    for (const document of readDocuments(file, await readInput(host, path))) {
      isEmpty &&= document.value === null;
      manifestsOf([document]).forEach(visit);
    }
    if (isEmpty) errors.diagnostics.push(emptyFileWarning(file));
  };
  for (const path of paths) await visitFile(path).catch(errors.keep);
  return errors.diagnostics;
}

export async function validate(
  host: Host,
  patterns: readonly string[],
  request: ValidateRequest,
): Promise<ValidateResult> {
  refuseSecondStdin([request.config, ...request.crds, ...(request.old ?? []), ...patterns]);
  const { kubernetes, silencer, diagnostics } = await loadCheckSettings(host, request, request.crds);
  const paths = findArguments(host, patterns);
  const unchecked = new Map((await loadCrds(host, request.crds)).map((crd) => [crd.value, crd]));
  const crds = [...unchecked.keys()];
  const clusterScoped = crds.filter(({ spec }) => spec.scope === "Cluster");
  const olds = new OldObjects(new Set(clusterScoped.map(({ spec }) => `${spec.names.kind}.${spec.group}`)));
  await olds.load(host, request.old ?? []);
  const [lookUp, judge] = [createLookup(crds), createJudge(crds, { kubernetes })];
  const counts = { valid: 0, invalid: 0, skipped: 0 };

  function judgeManifest(manifest: Manifest): Diagnostic[] | undefined {
    const old = olds.predecessorOf(manifest.value);
    const found = lookUp(manifest);
    if (found.outcome !== "judge") return found.outcome === "skipped" ? undefined : [found.diagnostic];
    // A verdict means little under a CRD that would not install, so each one in use is checked, once.
    const crd = unchecked.get(found.crd);
    if (crd) diagnostics.push(...installDiagnostics(crd, kubernetes, silencer));
    unchecked.delete(found.crd);
    if (request.subresource && old === undefined) {
      return [error("no-old", "a subresource can only be updated, but --old lacks this object", manifest.locate())];
    }
    return verdictDiagnostics(judge.judge(manifest.value, { old, subresource: request.subresource }), manifest);
  }

  const fileErrors = await forEachManifest(host, paths, (manifest) => {
    const errors = judgeManifest(manifest);
    if (errors) counts[errors.length > 0 ? "invalid" : "valid"]++;
    else counts.skipped++;
    for (const fault of errors ?? []) diagnostics.push(fault);
    reportProgress(`${counts.valid + counts.invalid} validated: ${manifest.document.file}`);
  });
  if (hasErrors(fileErrors)) throw new InputError(...fileErrors, ...diagnostics);
  return {
    diagnostics: [...fileErrors, ...diagnostics, ...olds.unpairedWarnings()],
    files: paths.map((path) => displayName(host, path)),
    counts,
  };
}
