import { type Diagnostic, error, hasErrors, warning } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { stringAt } from "../../common/json.ts";
import { reportProgress } from "../../common/progress.ts";
import { type Silencer, topicOf } from "../../config/ignore.ts";
import { subjectOf } from "../../crd/kinds.ts";
import type { Crd } from "../../crd/types.ts";
import { ObjectComparer } from "../../diff/objects.ts";
import type { BrokenObject, Sides } from "../../diff/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { Host } from "../../workspace/host.ts";
import { blankInputError, documentsIn, findManifestFiles } from "../../workspace/manifest-files.ts";
import { emptyFileWarning, textOf } from "../../workspace/read.ts";
import { type Manifest, manifestsIn } from "../../yaml/manifests.ts";
import type { SourceFile } from "../../yaml/source.ts";
import { policiesOnObjects } from "./policies.ts";

export interface ObjectsResult {
  broken: BrokenObject[];
  /** Those that the old CRDs accept. */
  compared: number;
  /** Documents of no old CRD's kind, objects that the old CRDs refuse, and files of templates and patches. */
  skipped: number;
}

const CODES = { broken: "broken-object", unjudged: "unjudged-object", undecided: "policy-undecided" } as const;

/** Which of the objects in some files an upgrade breaks. */
export async function diffObjects(
  host: Host,
  patterns: readonly string[],
  crds: Sides<readonly Crd[]>,
  sources: Sides<readonly SourceFile[]>,
  { silencer, kubernetes }: { silencer: Silencer; kubernetes: Kubernetes },
): Promise<ObjectsResult & { diagnostics: Diagnostic[] }> {
  const { policies, diagnostics } = policiesOnObjects(sources, crds, kubernetes);
  const comparer = new ObjectComparer(crds, { kubernetes, policies });
  const result = {
    broken: [] as BrokenObject[],
    compared: 0,
    skipped: 0,
    diagnostics: silencer.heard(diagnostics, []),
  };
  const visit = ({ value, locate, document }: Manifest): void => {
    reportProgress(`${result.compared} objects compared: ${document.file}`);
    const found = comparer.compare(value);
    result[found.outcome === "skipped" || found.outcome === "unjudged" ? "skipped" : "compared"]++;
    if (!("at" in found)) return;
    const { outcome, at, ...breakage } = found;
    const [name, namespace] = ["name", "namespace"].map((key) => stringAt(value, ["metadata", key]));
    const object = { kind: stringAt(value, ["kind"]) ?? "", name, namespace };
    const code = CODES[outcome];
    const versions = stringAt(value, ["apiVersion"])?.split("/").slice(1);
    if (silencer.silences(subjectOf(value), { code, path: at, versions })) return;
    if (outcome === "broken") result.broken.push({ ...breakage, object, location: locate(at) });
    else if (outcome === "undecided") {
      const hint = "Put what is lacking beside the policy, or `ignore` this code for the kind.";
      result.diagnostics.push(error(code, `after the upgrade, ${found.refusal}`, { ...locate(at), object, hint }));
    } else
      result.diagnostics.push(warning(code, `the old CRDs refuse it too: ${found.refusal}`, { ...locate(at), object }));
  };
  const errors = new InputErrors();
  const about = crds.old.map((crd) => topicOf(crd));
  const empty: Diagnostic[] = [];
  for (const input of await findManifestFiles(host, patterns, [])) {
    const text = input.skipReason ? undefined : errors.attempt(() => textOf(host, input));
    let isEmpty = true;
    for (const document of text === undefined ? [] : documentsIn(input, text, errors)) {
      isEmpty &&= document.value === null;
      manifestsIn(document).forEach(visit);
    }
    if (text === undefined) result.skipped++;
    else if (input.isNamed && text.trim() === "") empty.push(blankInputError(input.file, about));
    else if (isEmpty) empty.push(emptyFileWarning(input.file));
  }
  errors.throwIfAny();
  if (result.compared === 0 && !hasErrors(empty)) {
    const hint = "Check the command or path that gave them. If there may be none, `ignore` this code.";
    empty.push(error("nothing-judged", "--objects has no object that the old CRDs accept", { hint, about }));
  }
  return { ...result, diagnostics: [...result.diagnostics, ...silencer.heard(empty, [])] };
}
