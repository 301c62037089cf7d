import type { Diagnostic } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { stringAt } from "../../common/json.ts";
import { reportProgress } from "../../common/progress.ts";
import { manifestError } from "../../crd/lookup.ts";
import { isNodePool } from "../../karpenter/checks.ts";
import { nodeClassOf, referenceOf } from "../../karpenter/node-classes.ts";
import type { Host } from "../../workspace/host.ts";
import { documentsIn, type Input, type SkipReason } from "../../workspace/manifest-files.ts";
import { emptyFileWarning, textOf } from "../../workspace/read.ts";
import { type Manifest, manifestsIn } from "../../yaml/manifests.ts";
import { about, createManifestJudge, type Judging } from "./manifest.ts";
import { withPlaceholderHint } from "./placeholders.ts";
import { resemblesManifest, textResemblesManifest } from "./resemblance.ts";

/** What one file came to. */
export interface FileResult {
  /** Why the file cannot be read, or not to its end. */
  inputErrors: Diagnostic[];
  diagnostics: Diagnostic[];
  skipReason?: SkipReason | undefined;
  valid: number;
  invalid: number;
  skipped: { apiVersion: string; kind: string }[];
  nodeClasses: string[];
  /** The node class that each valid NodePool names, by the pool's index among the file's manifests. */
  references: Map<number, string>;
}

function emptyResult(skipReason?: SkipReason): FileResult {
  const references = new Map<number, string>();
  return {
    inputErrors: [],
    diagnostics: [],
    skipReason,
    valid: 0,
    invalid: 0,
    skipped: [],
    nodeClasses: [],
    references,
  };
}

export function createFileJudge(host: Host, judging: Judging): (input: Input) => FileResult {
  const judgeManifest = createManifestJudge(judging);
  let judged = 0;

  function add(result: FileResult, manifest: Manifest, index: number, isUnparsable: boolean): void {
    const { outcome: judgedAs, diagnostics, crd } = judgeManifest(manifest);
    const outcome = isUnparsable ? "invalid" : judgedAs;
    const apiVersion = stringAt(manifest.value, ["apiVersion"]) ?? "";
    const kind = stringAt(manifest.value, ["kind"]) ?? "";
    if (outcome === "skipped") result.skipped.push({ apiVersion, kind });
    else result[outcome]++;
    for (const diagnostic of diagnostics) result.diagnostics.push(diagnostic);
    if (crd) judging.onUse(crd);
    const nodeClass = nodeClassOf(manifest.value, apiVersion, kind);
    if (nodeClass) result.nodeClasses.push(nodeClass);
    const reference = outcome === "valid" && crd && isNodePool(crd) && referenceOf(manifest.value);
    if (reference) result.references.set(index, reference);
    reportProgress(`${++judged} validated: ${manifest.document.file}`);
  }

  function judgeText(input: Input, text: string): FileResult {
    const result = emptyResult();
    const errors = new InputErrors();
    let count = 0;
    let isEmpty = true;
    let holdsManifest = input.isNamed;
    errors.attempt(() => {
      for (const document of documentsIn(input, text)) {
        isEmpty &&= document.value === null;
        const { kubectlError } = document;
        if (kubectlError) result.diagnostics.push(...about(document.value, [kubectlError], judging.silencer));
        for (const manifest of manifestsIn(document)) {
          holdsManifest ||= input.isKustomization ? !manifestError(manifest) : resemblesManifest(manifest.value);
          add(result, manifest, count++, kubectlError !== undefined);
        }
      }
    });
    if (errors.diagnostics.length > 0) {
      holdsManifest ||= input.isKustomization || textResemblesManifest(text);
      result.inputErrors = errors.diagnostics.map(withPlaceholderHint);
    } else if (isEmpty) {
      holdsManifest ||= text.trim() === "";
      result.diagnostics.push(emptyFileWarning(input.file));
    }
    return holdsManifest ? result : emptyResult("no-manifest");
  }

  return (input) => {
    if (input.skipReason) return emptyResult(input.skipReason);
    const errors = new InputErrors();
    const result = errors.attempt(() => judgeText(input, textOf(host, input)));
    return result ?? { ...emptyResult(), inputErrors: errors.diagnostics };
  };
}
