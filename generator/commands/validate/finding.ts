import type { Code } from "../../common/codes/index.ts";
import type { Diagnostic } from "../../common/diagnostic.ts";
import { type Json, stringAt } from "../../common/json.ts";
import type { Silencer } from "../../config/ignore.ts";
import { subjectOf } from "../../crd/kinds.ts";
import type { Crd } from "../../crd/types.ts";
import type { Manifest } from "../../yaml/manifests.ts";

/** A built-in object is `checked`, and never `valid`, since the server has checks for it that crdsmith lacks. */
export type Outcome = "valid" | "invalid" | "checked" | "skipped";

/** Why a manifest is skipped, where it is not for want of a CRD. */
export type ManifestSkipReason = "built-in" | "settings" | "local-config";

/** What one manifest came to. */
export interface Judged {
  outcome: Outcome;
  diagnostics: Diagnostic[];
  /** The CRD that judged it. */
  crd?: Crd;
  /** The manifest as it was judged, if its variables were filled in. */
  substituted?: Json;
  reason?: ManifestSkipReason;
}

/** What the server or kubectl would answer, which no entry of `ignore` changes. */
const VERDICTS: readonly string[] = [
  "invalid",
  "rule-failed",
  "policy-denied",
  "policy-invalid",
  "unknown-field",
  "not-a-manifest",
  "no-old",
  "kubectl-syntax",
  "bad-substitution",
] satisfies Code[];

/** A manifest whose places bring their path along, so that `ignore` can tell what a diagnostic is about. */
export function withTopics(manifest: Manifest): Manifest {
  const { value, locate } = manifest;
  return {
    ...manifest,
    locate: (path = [], part) => ({ ...locate(path, part), about: [{ ...subjectOf(value), path }] }),
  };
}

/** Those of an object's diagnostics that the config does not ignore. */
export function heardFor(object: Json, diagnostics: readonly Diagnostic[], silencer: Silencer): Diagnostic[] {
  const subject = subjectOf(object);
  return diagnostics.filter(
    ({ code, about }) => VERDICTS.includes(code) || !silencer.silences(subject, { code, path: about?.[0]?.path ?? [] }),
  );
}

/** Diagnostics as the user gets them: less those that the config ignores, and each with the object that it is about. */
export function reportedFor(object: Json, diagnostics: readonly Diagnostic[], silencer: Silencer): Diagnostic[] {
  const { kind } = subjectOf(object);
  const [name, namespace] = ["name", "namespace"].map((key) => stringAt(object, ["metadata", key]) || undefined);
  const named = kind ? { object: { kind, name, namespace } } : {};
  return heardFor(object, diagnostics, silencer).map(({ about: _forIgnore, ...diagnostic }) => ({
    ...diagnostic,
    ...named,
  }));
}
