import { type Diagnostic, error } from "../common/diagnostic.ts";
import type { Located } from "../common/located.ts";
import { isRulesNotCheckedNote, isUnknowable } from "./causes.ts";
import type { LocatedCause, LocatedVerdict, PolicyOutcome } from "./types.ts";

/** The reason of a cause to a field that the schema lacks. The server gives no cause for one. */
const UNKNOWN_FIELD = "UnknownField";

/** All that a verdict holds against an object: its causes, less the note about skipped rules, and unknown fields. */
export function refusalCauses({ causes, unknownFields }: LocatedVerdict): LocatedCause[] {
  return [
    ...causes.filter((cause) => !isRulesNotCheckedNote(cause)),
    ...unknownFields.map(({ field, path }) => ({
      field,
      path,
      reason: UNKNOWN_FIELD,
      message: `unknown field ${JSON.stringify(field)}`,
    })),
  ];
}

function policyDiagnostic(
  { path, message, hint }: LocatedCause,
  policy: PolicyOutcome,
  manifest: Located<unknown>,
): Diagnostic {
  const { file, line } = policy.document?.locate(policy.path) ?? {};
  const isUndecided = policy.result === "undecided";
  const lines = [
    policy.ifApplied && `It may say: ${policy.ifApplied}`,
    hint,
    file && `The policy is at ${file}:${line}.`,
    isUndecided && "Add what is lacking, if it can be given, or `ignore` this code to accept the doubt.",
  ];
  const details = { ...manifest.locate(path), hint: lines.filter(Boolean).join("\n") || undefined };
  return error(isUndecided ? "policy-undecided" : "policy-denied", message, details);
}

export function causeDiagnostic(cause: LocatedCause, manifest: Located<unknown>): Diagnostic {
  const { field, path, reason, message, rule, hint } = cause;
  if (cause.policy) return policyDiagnostic(cause, cause.policy, manifest);
  if (reason === UNKNOWN_FIELD) return error("unknown-field", message, { ...manifest.locate(path, "key"), field });
  const code = isUnknowable(cause) ? "no-verdict" : rule ? "rule-failed" : "invalid";
  return error(code, message, { ...manifest.locate(path), field, ...(hint && { hint }) });
}

/** One error for each cause to a manifest, at its line. An accepted manifest has none and costs no parse. */
export function verdictDiagnostics(verdict: LocatedVerdict, manifest: Located<unknown>): Diagnostic[] {
  if (verdict.causes.length + verdict.unknownFields.length === 0) return [];
  const diagnostics = refusalCauses(verdict).map((cause) => causeDiagnostic(cause, manifest));
  const last = diagnostics.at(-1);
  if (last && verdict.causes.some(isRulesNotCheckedNote)) {
    last.hint ??= "The server runs the CEL rules only once this is corrected, so more errors may follow.";
  }
  return diagnostics;
}
