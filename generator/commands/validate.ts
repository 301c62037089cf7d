import type { ApplyMode } from "../admission/types.ts";
import { type Diagnostic, error, InputError } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { compareText } from "../common/json.ts";
import type { Silencer } from "../config/ignore.ts";
import { unknownClassWarnings } from "../karpenter/node-classes.ts";
import type { Crd } from "../schema/types.ts";
import { manifestsOf } from "../yaml/manifests.ts";
import { type CheckOptions, loadCheckSettings } from "./check-settings.ts";
import type { Host } from "./host.ts";
import { installDiagnostics } from "./install-check.ts";
import { refuseSecondStdin } from "./read.ts";
import { impliedCrds, type LoadedCrd, namedCrds } from "./validate/crds.ts";
import { createFileJudge, type FileResult } from "./validate/file.ts";
import { documentsIn, findManifestFiles, type Input, type SkipReason, textOf } from "./validate/inputs.ts";
import { about, type Outcome } from "./validate/manifest.ts";
import { OldObjects } from "./validate/old-objects.ts";
import { ReadAhead } from "./validate/read-ahead.ts";

export interface ValidateRequest extends CheckOptions {
  crds?: readonly string[] | undefined;
  old?: readonly string[] | undefined;
  exclude?: readonly string[] | undefined;
  subresource?: string | undefined;
  apply?: ApplyMode | undefined;
  requireCrds?: boolean | undefined;
}

export interface ValidateResult {
  diagnostics: Diagnostic[];
  /** Those that were not skipped whole. */
  files: string[];
  /** A file that is skipped whole counts as one. */
  counts: Record<Outcome, number>;
  skipped: { apiVersion: string; kind: string; count: number }[];
  skippedFiles: { file: string; reason: SkipReason }[];
}

type JudgedFile = FileResult & { input: Input };

/** Which node classes there are is known only at the end, so the few files with a loose reference are read again. */
function looseReferences(host: Host, file: JudgedFile, classes: ReadonlySet<string>, silencer: Silencer): Diagnostic[] {
  const { input, references } = file;
  const isLoose = (reference: string | undefined): boolean => reference !== undefined && !classes.has(reference);
  if (classes.size === 0 || ![...references.values()].some(isLoose)) return [];
  const warnings: Diagnostic[] = [];
  let index = 0;
  for (const document of documentsIn(input, textOf(host, input))) {
    for (const pool of manifestsOf([document]).filter(() => isLoose(references.get(index++)))) {
      warnings.push(...about(pool.value, unknownClassWarnings(pool, classes), silencer));
    }
  }
  return warnings;
}

function tally(judged: readonly JudgedFile[]): Omit<ValidateResult, "diagnostics"> {
  const sum = (outcome: "valid" | "invalid"): number => judged.reduce((total, file) => total + file[outcome], 0);
  const manifests = judged.flatMap(({ skipped }) => skipped);
  const skipped = [...groupBy(manifests, ({ apiVersion, kind }) => `${apiVersion} ${kind}`)]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, alike]) => alike.slice(0, 1).map((type) => ({ ...type, count: alike.length })));
  const skippedFiles = judged.flatMap(({ input: { file }, skipReason: reason }) => (reason ? { file, reason } : []));
  return {
    files: judged.flatMap(({ input, skipReason }) => (skipReason ? [] : input.file)),
    counts: { valid: sum("valid"), invalid: sum("invalid"), skipped: manifests.length + skippedFiles.length },
    skipped,
    skippedFiles,
  };
}

async function loadOldObjects(host: Host, patterns: readonly string[], crds: readonly Crd[]): Promise<OldObjects> {
  const clusterScoped = crds.filter(({ spec }) => spec.scope === "Cluster");
  const olds = new OldObjects(new Set(clusterScoped.map(({ spec }) => `${spec.names.kind}.${spec.group}`)));
  await olds.load(host, patterns);
  return olds;
}

export async function validate(
  host: Host,
  patterns: readonly string[],
  request: ValidateRequest,
): Promise<ValidateResult> {
  const { crds: crdPatterns = [], old = [], exclude = [], subresource, apply, requireCrds = false } = request;
  refuseSecondStdin([request.config, ...crdPatterns, ...old, ...patterns]);
  const settings = await loadCheckSettings(host, request, crdPatterns);
  const { kubernetes, silencer, project } = settings;
  const inputs = await findManifestFiles(host, patterns, exclude);
  const ahead = new ReadAhead(host, inputs);
  const loaded = crdPatterns.length > 0 ? await namedCrds(host, crdPatterns) : await impliedCrds(host, project, inputs);
  const crds = loaded.crds.map(({ value }) => value);
  const olds = await loadOldObjects(host, old, crds);

  const judgeFile = createFileJudge(host, {
    ...{ crds, kubernetes, silencer, subresource, apply, requireCrds },
    config: project?.config ?? { domains: [], targets: [] },
    predecessorOf: (object) => olds.predecessorOf(object),
  });
  const judged = inputs.map((input, index) => ({ ...judgeFile(ahead.take(index)), input }));
  ahead.stop();

  // A verdict means little under a CRD that would not install, so each one in use is checked.
  const used = [...new Set(judged.flatMap(({ usedCrds }) => [...usedCrds]))].map(
    (index) => loaded.crds[index] as LoadedCrd,
  );
  const classes = new Set(judged.flatMap(({ nodeClasses }) => nodeClasses));
  const diagnostics = [
    ...settings.diagnostics,
    ...loaded.diagnostics,
    ...used.flatMap((crd) => installDiagnostics(crd, kubernetes, silencer).concat(crd.kubectlError ?? [])),
    ...judged.flatMap((file) => [...file.diagnostics, ...looseReferences(host, file, classes, silencer)]),
  ];
  const inputErrors = judged.flatMap((file) => file.inputErrors);
  if (crds.length === 0 && inputs.length > 0) {
    const message = "there is no CustomResourceDefinition to judge by, in a config or among the manifests";
    throw new InputError(
      ...inputErrors,
      ...loaded.diagnostics,
      error("no-crds", message, { hint: "Name them with --crds." }),
    );
  }
  if (inputErrors.length > 0) throw new InputError(...inputErrors, ...diagnostics);
  return { diagnostics: [...diagnostics, ...olds.unpairedWarnings()], ...tally(judged) };
}
