import { type Diagnostic, error, InputError } from "../../common/diagnostic.ts";
import { groupBy } from "../../common/group.ts";
import { compareText } from "../../common/json.ts";
import type { Silencer } from "../../config/ignore.ts";
import type { Crd } from "../../crd/types.ts";
import { unknownClassWarnings } from "../../karpenter/node-classes.ts";
import { loadCheckSettings } from "../../workspace/check-settings.ts";
import type { Host } from "../../workspace/host.ts";
import { installDiagnostics } from "../../workspace/install-check.ts";
import { documentsIn, type Input } from "../../workspace/manifest-files.ts";
import { OldObjects } from "../../workspace/old-objects.ts";
import { textOf } from "../../workspace/read.ts";
import { manifestsOf } from "../../yaml/manifests.ts";
import { impliedCrds, namedCrds } from "./crds.ts";
import { createFileJudge, type FileResult } from "./file.ts";
import type { ValidateRequest, ValidateResult } from "./index.ts";
import { about } from "./manifest.ts";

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

/** A fault in the config is told before one in `reading`. */
export async function judgeInputs(
  host: Host,
  reading: Promise<Input[]>,
  request: ValidateRequest,
): Promise<ValidateResult> {
  const { crds: crdPatterns = [], old = [], subresource, apply, requireCrds = false } = request;
  await Promise.allSettled([reading]);
  const settings = await loadCheckSettings(host, request, crdPatterns);
  const { kubernetes, silencer, project } = settings;
  const inputs = await reading;
  const loaded = crdPatterns.length > 0 ? await namedCrds(host, crdPatterns) : await impliedCrds(host, project, inputs);
  const crds = loaded.crds.map(({ value }) => value);
  const olds = await loadOldObjects(host, old, crds);

  // A verdict means little under a CRD that would not install, so each one in use is checked.
  const unused = new Map(loaded.crds.map((crd) => [crd.value, crd]));
  const ofUsedCrds: Diagnostic[][] = [];
  const onUse = (value: Crd): void => {
    const crd = unused.get(value);
    if (!crd) return;
    unused.delete(value);
    ofUsedCrds.push(installDiagnostics(crd, kubernetes, silencer).concat(crd.kubectlError ?? []));
  };
  const judgeFile = createFileJudge(host, {
    ...{ crds, kubernetes, silencer, subresource, apply, requireCrds, onUse },
    config: project?.config ?? { domains: [], targets: [] },
    predecessorOf: (object) => olds.predecessorOf(object),
  });
  const judged = inputs.map((input) => ({ ...judgeFile(input), input }));

  const classes = new Set(judged.flatMap(({ nodeClasses }) => nodeClasses));
  const diagnostics = [
    ...settings.diagnostics,
    ...loaded.diagnostics,
    ...ofUsedCrds.flat(),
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
