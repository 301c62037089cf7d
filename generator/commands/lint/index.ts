import { type Diagnostic, InputError } from "../../common/diagnostic.ts";
import { installedCrds } from "../../crossplane/derive.ts";
import { listCosts, type VersionCost } from "../../lint/cost/list.ts";
import { type CheckOptions, loadCheckSettings } from "../../workspace/check-settings.ts";
import { crdManifestsOf, noCrdsIn } from "../../workspace/crds.ts";
import type { Host } from "../../workspace/host.ts";
import { documentsOf, isPolicyOrBinding, namedPolicies, noPoliciesIn } from "../../workspace/policies.ts";
import { emptyFileWarnings, readArguments, refuseSecondStdin } from "../../workspace/read.ts";
import { kubectlErrors } from "../../yaml/source.ts";
import { isOutlined, lintLocated } from "./crds.ts";
import { lintWithPolicies } from "./policies.ts";

export interface LintRequest extends CheckOptions {
  costs?: boolean | undefined;
  policies?: readonly string[] | undefined;
}

export interface LintResult {
  diagnostics: Diagnostic[];
  files: string[];
  kubernetes: string;
  crds: number;
  policies: number;
  /** Documents that are no CRD, policy or binding. */
  skipped: number;
  costs: VersionCost[] | undefined;
}

export async function lint(host: Host, patterns: readonly string[], request: LintRequest): Promise<LintResult> {
  refuseSecondStdin([request.config, ...patterns, ...(request.policies ?? [])]);
  const settings = await loadCheckSettings(host, request, patterns);
  const { kubernetes, silencer, diagnostics, project } = settings;
  const sources = await readArguments(host, patterns);
  const manifests = crdManifestsOf(sources);
  const documents = documentsOf(sources);
  const ofPolicies = documents.filter(isPolicyOrBinding).length;
  if (manifests.length + ofPolicies === 0) throw new InputError(noCrdsIn(patterns));
  const found = lintLocated(manifests, kubernetes, silencer);
  const outlined = manifests.filter(isOutlined);
  const named = await namedPolicies(host, request.policies);
  if (request.policies?.length && ![...documents, ...named].some(isPolicyOrBinding))
    throw new InputError(noPoliciesIn(request.policies));
  const policies =
    ofPolicies + named.length > 0 || project?.config.policies.length
      ? await lintWithPolicies({ documents, named, crds: outlined.flatMap(installedCrds) }, settings)
      : { diagnostics: [], count: 0 };
  return {
    diagnostics: [
      ...diagnostics,
      ...emptyFileWarnings(sources),
      ...kubectlErrors(sources),
      ...found,
      ...policies.diagnostics,
      ...silencer.unusedWarnings(),
    ],
    files: sources.map(({ file }) => file),
    kubernetes: String(kubernetes),
    crds: manifests.length,
    policies: policies.count,
    skipped: documents.length - manifests.length - ofPolicies,
    costs: request.costs
      ? outlined.flatMap(installedCrds).flatMap(({ value }) => listCosts(value, kubernetes))
      : undefined,
  };
}
