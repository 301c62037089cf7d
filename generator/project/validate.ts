import { createJudge } from "../admission/index.ts";
import { type Diagnostic, error, InputError } from "../common/diagnostic.ts";
import { verdictDiagnostics } from "../prove/causes.ts";
import { createLookup } from "../prove/lookup.ts";
import { type Manifest, manifestsOf } from "../yaml/manifests.ts";
import { readDocuments } from "../yaml/source.ts";
import { loadCrds } from "./crds.ts";
import { findArguments } from "./find.ts";
import { type CheckOptions, installErrors, loadCheckSettings } from "./findings.ts";
import { OldObjects } from "./old-objects.ts";
import { reportProgress } from "./progress.ts";
import { displayName, readInput, refuseSecondStdin } from "./read.ts";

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

/** Hands over one manifest at a time, so that memory does not grow with their number. Returns what was unreadable. */
async function forEachManifest(paths: readonly string[], visit: (manifest: Manifest) => void): Promise<Diagnostic[]> {
  const failures: Diagnostic[] = [];
  for (const path of paths) {
    try {
      for (const document of readDocuments(displayName(path), await readInput(path)))
        manifestsOf([document]).forEach(visit);
    } catch (problem) {
      if (!(problem instanceof InputError)) throw problem;
      failures.push(...problem.diagnostics);
    }
  }
  return failures;
}

export async function validate(patterns: readonly string[], request: ValidateRequest): Promise<ValidateResult> {
  refuseSecondStdin([request.config, ...request.crds, ...(request.old ?? []), ...patterns]);
  const { kubernetes, silencer, diagnostics } = await loadCheckSettings(request);
  const paths = findArguments(patterns);
  const unchecked = new Map((await loadCrds(request.crds)).map((crd) => [crd.value, crd]));
  const crds = [...unchecked.keys()];
  const clusterScoped = crds.filter(({ spec }) => spec.scope === "Cluster");
  const olds = new OldObjects(new Set(clusterScoped.map(({ spec }) => `${spec.names.kind}.${spec.group}`)));
  await olds.load(request.old ?? []);
  const [lookUp, judge] = [createLookup(crds), createJudge(crds, { kubernetes })];
  const counts = { valid: 0, invalid: 0, skipped: 0 };

  function judgeManifest(manifest: Manifest): Diagnostic[] | undefined {
    const old = olds.predecessorOf(manifest.value);
    const found = lookUp(manifest);
    if (found.outcome !== "judge") return found.outcome === "skipped" ? undefined : [found.diagnostic];
    // A verdict means little under a CRD that would not install, so each one in use is checked, once.
    const crd = unchecked.get(found.crd);
    if (crd) diagnostics.push(...installErrors(crd, kubernetes, silencer));
    unchecked.delete(found.crd);
    if (request.subresource && old === undefined) {
      return [error("no-old", "a subresource can only be updated, but --old lacks this object", manifest.locate())];
    }
    return verdictDiagnostics(judge.judge(manifest.value, { old, subresource: request.subresource }), manifest);
  }

  const failures = await forEachManifest(paths, (manifest) => {
    const faults = judgeManifest(manifest);
    if (faults) counts[faults.length > 0 ? "invalid" : "valid"]++;
    else counts.skipped++;
    for (const fault of faults ?? []) diagnostics.push(fault);
    reportProgress(`${counts.valid + counts.invalid} validated: ${manifest.document.file}`);
  });
  if (failures.length > 0) throw new InputError(...failures, ...diagnostics);
  return { diagnostics: [...diagnostics, ...olds.unpairedWarnings()], files: paths.map(displayName), counts };
}
