import type { ApplyMode } from "../../admission/types.ts";
import type { Diagnostic } from "../../common/diagnostic.ts";
import type { Crd } from "../../crd/types.ts";
import { type CheckOptions, loadCheckSettings } from "../../workspace/check-settings.ts";
import type { Host } from "../../workspace/host.ts";
import { findManifestFiles } from "../../workspace/manifest-files.ts";
import { loadOldObjects } from "../../workspace/old-objects.ts";
import { refuseSecondStdin } from "../../workspace/read.ts";
import { checkUsedCrds, loadJudgingCrds } from "./crds.ts";
import { createFileJudge } from "./file.ts";
import { createManifestJudge } from "./manifest.ts";
import { NodeClassReferences } from "./node-classes.ts";
import type { Placeholders } from "./placeholders.ts";
import { asDeployed } from "./substitute.ts";
import { nothingJudgedErrors, type Tally, tally } from "./summary.ts";

export interface ValidateRequest extends CheckOptions {
  crds?: readonly string[] | undefined;
  old?: readonly string[] | undefined;
  exclude?: readonly string[] | undefined;
  subresource?: string | undefined;
  apply?: ApplyMode | undefined;
  fieldManager?: string | undefined;
  requireCrds?: boolean | undefined;
  placeholders?: Placeholders | undefined;
}

export interface ValidateResult extends Tally {
  diagnostics: Diagnostic[];
  /** A config whose rules were not applied, since it was only found and `--crds` names the CRDs. */
  unappliedConfig: string | undefined;
}

/** Manifests are judged one at a time and not kept. A check that needs them all notes what it needs as they pass. */
export async function validate(
  host: Host,
  patterns: readonly string[],
  request: ValidateRequest,
): Promise<ValidateResult> {
  const {
    crds: crdPatterns = [],
    old = [],
    exclude = [],
    subresource,
    apply,
    placeholders,
    requireCrds = true,
  } = request;
  refuseSecondStdin([request.config, ...crdPatterns, ...old, ...patterns]);
  const settings = await loadCheckSettings(host, request, crdPatterns);
  const { kubernetes, silencer, project } = settings;
  const inputs = await findManifestFiles(host, patterns, exclude);
  const loaded = await loadJudgingCrds(host, crdPatterns, settings, inputs);
  const { variants, configInputs, unappliedConfig } = loaded;
  const crds = loaded.crds.map(({ value }) => value);
  const olds = await loadOldObjects(host, old, crds, silencer, (one) => asDeployed(one, placeholders, host));

  const judgeManifest = createManifestJudge({
    ...{ crds, variants, configInputs, olds, kubernetes, silencer, subresource, apply, requireCrds },
    ...{ manager: request.fieldManager, earlierCrds: olds.crds, host, placeholders },
    config: project?.config ?? { domains: [], targets: [] },
  });
  const used = new Set<Crd | undefined>();
  const references = new NodeClassReferences(placeholders);
  const judgeFile = createFileJudge(host, { silencer, placeholders }, (manifest, input) => {
    const judged = judgeManifest(manifest);
    used.add(judged.crd);
    references.note(manifest, judged, input);
    return judged;
  });
  const files = inputs.map(judgeFile);

  const ofFiles = files.flatMap((file) => file.diagnostics);
  const total = tally(files);
  const diagnostics = [
    ...settings.diagnostics,
    ...loaded.diagnostics,
    ...checkUsedCrds(
      loaded.crds.filter(({ value }) => used.has(value)),
      settings,
      ofFiles,
    ),
    ...ofFiles,
    ...references.diagnostics(host, silencer),
    ...olds.diagnostics(),
    ...silencer.heard(nothingJudgedErrors(files, total, crds), []),
  ];
  return { ...total, diagnostics, unappliedConfig };
}
