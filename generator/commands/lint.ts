import { type Diagnostic, InputError, warning } from "../common/diagnostic.ts";
import type { Located } from "../common/located.ts";
import { reportProgress } from "../common/progress.ts";
import { formatJsonPath } from "../config/check-shape.ts";
import type { Silencer } from "../config/ignore.ts";
import { groupKindOf } from "../config/selection.ts";
import { lintCrd } from "../lint/index.ts";
import { outlineGap } from "../schema/outline.ts";
import { formatPath, schemaPathOf } from "../schema/path.ts";
import type { Crd } from "../schema/types.ts";
import { manifestsOf } from "../yaml/manifests.ts";
import { type CheckOptions, loadCheckSettings } from "./check-settings.ts";
import { apiVersionError, type CrdManifest, crdManifestsOf, duplicateErrors, noCrdsIn } from "./crds.ts";
import { findArguments } from "./find.ts";
import type { Host } from "./host.ts";
import { installDiagnostics } from "./install-check.ts";
import { emptyFileWarnings, readSources } from "./read.ts";

export interface LintResult {
  diagnostics: Diagnostic[];
  files: string[];
  kubernetes: string;
  crds: number;
  /** Documents that are no CRD. */
  skipped: number;
}

export function lintWarnings(crd: Located<Crd>, silencer: Silencer): Diagnostic[] {
  return lintCrd(crd.value)
    .filter((finding) => !silencer.silences(groupKindOf(crd.value), finding))
    .map(({ code, message, path, hint }) => {
      const node = schemaPathOf(path);
      return warning(code, message, {
        ...crd.locate(path),
        field: node ? formatPath(node) : formatJsonPath(path),
        hint,
      });
    });
}

export async function lint(host: Host, patterns: readonly string[], options: CheckOptions): Promise<LintResult> {
  const { kubernetes, silencer, diagnostics } = await loadCheckSettings(host, options, patterns);
  const sources = await readSources(host, findArguments(host, patterns));
  const manifests = crdManifestsOf(sources);
  if (manifests.length === 0) throw new InputError(noCrdsIn(patterns));
  const outlined = new Set<unknown>(manifests.filter(({ value }) => !outlineGap(value)));
  const findings = manifests.flatMap((manifest) => {
    reportProgress(`Checking ${manifest.document.file}`);
    const wrongVersion = apiVersionError(manifest);
    if (wrongVersion) return [wrongVersion];
    const warnings = outlined.has(manifest) ? lintWarnings(manifest as unknown as CrdManifest, silencer) : [];
    return [...installDiagnostics(manifest, kubernetes, silencer), ...warnings].sort(
      (a, b) => (a.line ?? 0) - (b.line ?? 0),
    );
  });
  return {
    diagnostics: [
      ...diagnostics,
      ...emptyFileWarnings(sources),
      ...findings,
      ...duplicateErrors([...outlined] as CrdManifest[]),
      ...silencer.unusedWarnings(),
    ],
    files: sources.map(({ file }) => file),
    kubernetes,
    crds: manifests.length,
    skipped: sources.flatMap(({ documents }) => manifestsOf(documents)).length - manifests.length,
  };
}
