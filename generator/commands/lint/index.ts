import { type Diagnostic, InputError } from "../../common/diagnostic.ts";
import { installedCrds } from "../../crossplane/derive.ts";
import { listCosts, type VersionCost } from "../../lint/cost/list.ts";
import { type CheckOptions, loadCheckSettings } from "../../workspace/check-settings.ts";
import { crdManifestsOf, noCrdsIn } from "../../workspace/crds.ts";
import type { Host } from "../../workspace/host.ts";
import { emptyFileWarnings, readArguments } from "../../workspace/read.ts";
import { manifestsOf } from "../../yaml/manifests.ts";
import { kubectlErrors } from "../../yaml/source.ts";
import { isOutlined, lintLocated } from "./crds.ts";

export interface LintRequest extends CheckOptions {
  costs?: boolean | undefined;
}

export interface LintResult {
  diagnostics: Diagnostic[];
  files: string[];
  kubernetes: string;
  crds: number;
  /** Documents that are no CRD. */
  skipped: number;
  costs: VersionCost[] | undefined;
}

export async function lint(host: Host, patterns: readonly string[], request: LintRequest): Promise<LintResult> {
  const { kubernetes, silencer, diagnostics } = await loadCheckSettings(host, request, patterns);
  const sources = await readArguments(host, patterns);
  const manifests = crdManifestsOf(sources);
  if (manifests.length === 0) throw new InputError(noCrdsIn(patterns));
  const found = lintLocated(manifests, kubernetes, silencer);
  const outlined = manifests.filter(isOutlined);
  return {
    diagnostics: [
      ...diagnostics,
      ...emptyFileWarnings(sources),
      ...kubectlErrors(sources),
      ...found,
      ...silencer.unusedWarnings(),
    ],
    files: sources.map(({ file }) => file),
    kubernetes: String(kubernetes),
    crds: manifests.length,
    skipped: sources.flatMap(({ documents }) => manifestsOf(documents)).length - manifests.length,
    costs: request.costs
      ? outlined.flatMap(installedCrds).flatMap(({ value }) => listCosts(value, kubernetes))
      : undefined,
  };
}
