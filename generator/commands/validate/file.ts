import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { isObject, type Json, stringAt } from "../../common/json.ts";
import { reportProgress } from "../../common/progress.ts";
import type { Silencer } from "../../config/ignore.ts";
import { isOneSlipFrom, manifestError } from "../../crd/lookup.ts";
import type { Host } from "../../workspace/host.ts";
import { documentsIn, type Input, type SkipReason } from "../../workspace/manifest-files.ts";
import { emptyFileWarning, textOf } from "../../workspace/read.ts";
import { type Manifest, manifestsIn } from "../../yaml/manifests.ts";
import type { SourceDocument } from "../../yaml/source.ts";
import { type Judged, type ManifestSkipReason, type Outcome, reportedFor } from "./finding.ts";
import { type Placeholders, withPlaceholderHint } from "./placeholders.ts";
import { isWhollyEncrypted } from "./sops.ts";

/** What one file came to. A document that cannot be read counts as invalid. */
export interface FileResult extends Record<Exclude<Outcome, "skipped">, number> {
  file: string;
  diagnostics: Diagnostic[];
  skipped: { apiVersion: string; kind: string; reason: ManifestSkipReason | undefined }[];
  skipReason: SkipReason | undefined;
  /** It was named itself and has no text at all, which is what a failed command leaves. */
  isBlank: boolean;
}

// A folder holds other YAML too: values files, workflows, programs' settings. The next two functions tell a manifest
// with a slip in it from those, since to skip one would let it pass.

const MANIFEST_KEY = /(?:^|[{,])[ \t]*["']?(apiVersion|kind|metadata|spec)["']?[ \t]*:/gm;

/** For text that does not parse. UTF-16 without its byte-order mark is read as text with a NUL for every letter. */
function textResemblesManifest(text: string): boolean {
  const keys = new Set(Array.from(text.replaceAll("\0", "").matchAll(MANIFEST_KEY), ([, key]) => key));
  return keys.size >= 2 && (keys.has("apiVersion") || keys.has("kind"));
}

function resemblesManifest(value: Json): boolean {
  if (typeof value === "string") return /\bapiVersion\b/.test(value);
  if (Array.isArray(value)) return value.some(resemblesManifest);
  if (!isObject(value)) return false;
  const field = (name: string): Json | undefined =>
    Object.hasOwn(value, name) ? value[name] : Object.entries(value).find(([key]) => isOneSlipFrom(key, name))?.[1];
  const apiVersion = field("apiVersion");
  // SOPS may have encrypted this too. A chart and Talos have an apiVersion without a group.
  if (typeof apiVersion === "string" && apiVersion.startsWith("ENC[")) return false;
  if (typeof apiVersion === "string" && /^[\w.-]+\/v\d/.test(apiVersion)) return true;
  const hasKind = field("kind") !== undefined;
  if (apiVersion === "v1" && hasKind) return true;
  const parts = [apiVersion !== undefined || hasKind, isObject(field("metadata")), isObject(field("spec"))];
  return parts.filter(Boolean).length >= 2;
}

function emptyResult({ file }: Input, skipReason?: SkipReason): FileResult {
  return { file, diagnostics: [], valid: 0, invalid: 0, checked: 0, skipped: [], skipReason, isBlank: false };
}

function count(result: FileResult, { outcome, reason }: Judged, { value }: Manifest): void {
  const textAt = (key: string): string => stringAt(value, [key]) ?? "";
  if (outcome !== "skipped") result[outcome]++;
  else result.skipped.push({ apiVersion: textAt("apiVersion"), kind: textAt("kind"), reason });
}

function encryptedWarning(document: SourceDocument): Diagnostic {
  const hint = "Validate it decrypted, or encrypt only its secrets, with `encrypted_regex` in .sops.yaml.";
  const message = "this document is wholly encrypted by SOPS, its kind included, so it is not judged";
  return warning("encrypted-value", message, { ...document.locate(), hint });
}

/** A report often ends up in a log. */
function withoutSecret(diagnostic: Diagnostic): Diagnostic {
  return diagnostic.object?.kind === "Secret" ? { ...diagnostic, sourceLine: undefined } : diagnostic;
}

export function createFileJudge(
  host: Host,
  { silencer, placeholders }: { silencer: Silencer; placeholders: Placeholders | undefined },
  judge: (manifest: Manifest, input: Input) => Judged,
): (input: Input) => FileResult {
  let judged = 0;

  /** Undefined for a file that holds no manifest. */
  function judgeText(input: Input, text: string, errors: InputErrors): FileResult | undefined {
    const result = emptyResult(input);
    const encrypted: Diagnostic[] = [];
    let isEmpty = true;
    let holdsManifest = input.isNamed;
    for (const document of documentsIn(input, text, errors)) {
      isEmpty &&= document.value === null;
      if (isWhollyEncrypted(document.value)) {
        encrypted.push(encryptedWarning(document));
        continue;
      }
      const { kubectlError } = document;
      if (kubectlError) result.diagnostics.push(...reportedFor(document.value, [kubectlError], silencer));
      for (const manifest of manifestsIn(document)) {
        holdsManifest ||= input.isKustomization ? !manifestError(manifest) : resemblesManifest(manifest.value);
        const found = judge(manifest, input);
        count(result, kubectlError ? { ...found, outcome: "invalid" } : found, manifest);
        for (const diagnostic of found.diagnostics) result.diagnostics.push(diagnostic);
        reportProgress(`${++judged} validated: ${input.file}`);
      }
    }
    if (errors.diagnostics.length > 0) holdsManifest ||= input.isKustomization || textResemblesManifest(text);
    else if (isEmpty) {
      const isBlank = text.trim() === "";
      holdsManifest ||= isBlank;
      result.isBlank = isBlank && input.isNamed;
      if (!result.isBlank) result.diagnostics.push(...silencer.heard([emptyFileWarning(input.file)], []));
    }
    if (encrypted.length === 0) return holdsManifest ? result : undefined;
    const { valid, invalid, checked, skipped } = result;
    if (valid + invalid + checked + skipped.length + errors.diagnostics.length === 0) result.skipReason = "encrypted";
    result.diagnostics.push(...silencer.heard(encrypted, []));
    return result;
  }

  return (input) => {
    if (input.skipReason) return emptyResult(input, input.skipReason);
    const errors = new InputErrors();
    const text = errors.attempt(() => textOf(host, input));
    const result = text === undefined ? emptyResult(input) : judgeText(input, text, errors);
    if (!result) return emptyResult(input, "no-manifest");
    result.invalid += errors.diagnostics.length;
    result.diagnostics = [...errors.diagnostics, ...result.diagnostics].map((one) =>
      withoutSecret(withPlaceholderHint(one, placeholders)),
    );
    return result;
  };
}
