import type { ApplyMode } from "../../admission/types.ts";
import { type Diagnostic, InputError } from "../../common/diagnostic.ts";
import type { Crd } from "../../crd/types.ts";
import { type CheckOptions, loadCheckSettings } from "../../workspace/check-settings.ts";
import type { Host } from "../../workspace/host.ts";
import { findManifestFiles } from "../../workspace/manifest-files.ts";
import { loadOldObjects } from "../../workspace/old-objects.ts";
import {
  aboutObjectsOf,
  configPolicies,
  documentsOf,
  isPolicyOrBinding,
  namedPolicies,
  noPoliciesIn,
  notRunWarnings,
  policySetOf,
  withOwnPolicy,
} from "../../workspace/policies.ts";
import { refuseSecondStdin } from "../../workspace/read.ts";
import { checkUsedCrds, loadJudgingCrds } from "./crds.ts";
import { createFileJudge } from "./file.ts";
import { Kustomized } from "./kustomized.ts";
import { createManifestJudge } from "./manifest.ts";
import { NodeClassReferences } from "./node-classes.ts";
import { Overlays } from "./overlays.ts";
import type { Placeholders } from "./placeholders.ts";
import { type NotRun, PolicyChecks } from "./policies.ts";
import { InputSearch } from "./policy-inputs.ts";
import { asDeployed } from "./substitute.ts";
import { nothingJudgedErrors, type Tally, tally } from "./summary.ts";

export interface ValidateRequest extends CheckOptions {
  crds?: readonly string[] | undefined;
  policies?: readonly string[] | undefined;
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
  /** A config whose rules were not applied, since it was only found and does not list the CRDs. */
  unappliedConfig: string | undefined;
  policiesNotRun: NotRun[];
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
  refuseSecondStdin([request.config, ...crdPatterns, ...old, ...patterns, ...(request.policies ?? [])]);
  const settings = await loadCheckSettings(host, request, crdPatterns);
  const { kubernetes, silencer, project } = settings;
  const inputs = await findManifestFiles(host, patterns, exclude);
  const search = new InputSearch(host, inputs, placeholders);
  const given = [...search.admission(), ...(await namedPolicies(host, request.policies)), ...configPolicies(project)];
  const loaded = await loadJudgingCrds(host, crdPatterns, settings, inputs);
  const { variants, rivals, configInputs, unappliedConfig } = loaded;
  const crds = loaded.crds.map(({ value }) => value);
  const olds = await loadOldObjects(host, old, crds, silencer, (one) => asDeployed(one, placeholders, host));
  const admission = withOwnPolicy([...given, ...aboutObjectsOf(crds, documentsOf(loaded.sources))], loaded.policy);
  const set = policySetOf([...admission, ...search.readBy(admission.filter(isPolicyOrBinding))], crds, kubernetes);
  if (!set && request.policies?.length) throw new InputError(noPoliciesIn(request.policies));
  const policies = set && new PolicyChecks(set, crds, olds.crds);

  const judgeManifest = createManifestJudge({
    ...{ crds, variants, rivals, configInputs, olds, kubernetes, silencer, subresource, apply, requireCrds },
    ...{ manager: request.fieldManager, earlierCrds: olds.crds, host, placeholders, policies },
    kustomized: new Kustomized(host, inputs),
    config: project?.config ?? { domains: [], targets: [] },
  });
  const used = new Set<Crd | undefined>();
  const references = new NodeClassReferences(placeholders);
  const overlays = new Overlays(placeholders);
  const judgeFile = createFileJudge(host, { silencer, placeholders }, (manifest, input) => {
    const judged = judgeManifest(manifest, input);
    used.add(judged.crd);
    references.note(manifest, judged, input);
    overlays.note(manifest, judged);
    return judged;
  });
  const files = inputs.map(judgeFile);
  overlays.addConflicts(files, silencer);

  const ofFiles = files.flatMap((file) => file.diagnostics);
  const total = tally(files);
  const diagnostics = [
    ...settings.diagnostics,
    ...loaded.diagnostics,
    ...checkUsedCrds(
      loaded.crds.filter((crd) => used.has(crd.value) || olds.pair(crd).old),
      settings,
      ofFiles,
      olds,
    ),
    ...ofFiles,
    ...silencer.heard(
      [
        ...(policies?.diagnostics() ?? []),
        ...notRunWarnings(
          admission,
          crds.filter((crd) => used.has(crd)),
        ),
      ],
      [],
    ),
    ...references.diagnostics(host, silencer),
    ...olds.diagnostics(),
    ...silencer.heard(nothingJudgedErrors(files, total, crds), []),
  ];
  return { ...total, diagnostics, unappliedConfig, policiesNotRun: policies?.notRun ?? [] };
}
