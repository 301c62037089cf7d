import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { stringAt } from "../../common/json.ts";
import { reportProgress } from "../../common/progress.ts";
import type { Silencer } from "../../config/ignore.ts";
import { splitApiVersion } from "../../crd/kinds.ts";
import type { Crd } from "../../crd/types.ts";
import { ObjectComparer } from "../../diff/objects.ts";
import type { BrokenObject, Sides } from "../../diff/types.ts";
import type { VersionOptions } from "../../kube/versions.ts";
import type { Host } from "../../workspace/host.ts";
import { documentsIn, findManifestFiles } from "../../workspace/manifest-files.ts";
import { emptyFileWarning, textOf } from "../../workspace/read.ts";
import { type Manifest, manifestsOf } from "../../yaml/manifests.ts";

export interface ObjectsResult {
  broken: BrokenObject[];
  /** Those that the old CRDs accept. */
  compared: number;
  /** Documents of no old CRD's kind, objects that the old CRDs refuse, and files of templates and patches. */
  skipped: number;
}

/** Which of the objects in some files an upgrade breaks. */
export async function diffObjects(
  host: Host,
  patterns: readonly string[],
  crds: Sides<readonly Crd[]>,
  { silencer, ...options }: VersionOptions & { silencer: Silencer },
): Promise<ObjectsResult & { diagnostics: Diagnostic[] }> {
  const comparer = new ObjectComparer(crds, options);
  const result = { broken: [] as BrokenObject[], compared: 0, skipped: 0, diagnostics: [] as Diagnostic[] };
  const visit = ({ value, locate, document }: Manifest): void => {
    reportProgress(`${result.compared} objects compared: ${document.file}`);
    const found = comparer.compare(value);
    result[found.outcome === "fine" || found.outcome === "broken" ? "compared" : "skipped"]++;
    if (!("at" in found)) return;
    const { outcome, at, ...breakage } = found;
    const [name, namespace] = ["name", "namespace"].map((key) => stringAt(value, ["metadata", key]));
    const object = { kind: stringAt(value, ["kind"]) ?? "", name, namespace };
    const [group] = splitApiVersion(stringAt(value, ["apiVersion"]) ?? "");
    const code = outcome === "broken" ? "broken-object" : "unjudged-object";
    if (silencer.silences({ group, kind: object.kind }, { code, path: at })) return;
    if (outcome === "broken") result.broken.push({ ...breakage, object, location: locate(at) });
    else
      result.diagnostics.push(warning(code, `the old CRDs refuse it too: ${found.refusal}`, { ...locate(at), object }));
  };
  const errors = new InputErrors();
  for (const input of await findManifestFiles(host, patterns, [])) {
    const before = result.compared + result.skipped;
    errors.attempt(() => {
      if (input.skipReason) result.skipped++;
      else for (const document of documentsIn(input, textOf(host, input))) manifestsOf([document]).forEach(visit);
    });
    if (before === result.compared + result.skipped) result.diagnostics.push(emptyFileWarning(input.file));
  }
  errors.throwIfAny();
  return result;
}
