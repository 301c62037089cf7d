import type { Code } from "../../common/codes/index.ts";
import type { Diagnostic } from "../../common/diagnostic.ts";
import { type Json, type JsonPath, stringAt } from "../../common/json.ts";
import type { Silencer } from "../../config/ignore.ts";
import { subjectOf } from "../../crd/kinds.ts";
import type { Crd } from "../../crd/types.ts";
import { withPlaceholderHint } from "./placeholders.ts";

/** A built-in object is `checked`, and never `valid`, since the server has checks for it that crdsmith lacks. */
export type Outcome = "valid" | "invalid" | "checked" | "skipped";

/** What one manifest came to. */
export interface Judged {
  outcome: Outcome;
  diagnostics: Diagnostic[];
  /** The CRD that judged it. */
  crd?: Crd;
}

/** What the server or kubectl would answer, which no entry of `ignore` changes. */
const VERDICTS: readonly string[] = [
  "invalid",
  "rule-failed",
  "unknown-field",
  "not-a-manifest",
  "no-old",
  "kubectl-syntax",
] satisfies Code[];

/** A map's key with a dot in it gives several steps, which an `ignore` entry for the map still covers. */
function pathOf(field = ""): JsonPath {
  return Array.from(field.matchAll(/\[(\d+)\]|[^.[\]]+/g), ([name, index]) => (index ? Number(index) : name));
}

/** Diagnostics as the user gets them: less those that the config ignores, and each with the object that it is about. */
export function reportedFor(object: Json, diagnostics: readonly Diagnostic[], silencer: Silencer): Diagnostic[] {
  const subject = subjectOf(object);
  const [name, namespace] = ["name", "namespace"].map((key) => stringAt(object, ["metadata", key]) || undefined);
  const named = subject.kind ? { object: { kind: subject.kind, name, namespace } } : {};
  return diagnostics
    .filter(({ code, field }) => VERDICTS.includes(code) || !silencer.silences(subject, { code, path: pathOf(field) }))
    .map((diagnostic) => ({ ...withPlaceholderHint(diagnostic), ...named }));
}
