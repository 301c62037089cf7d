import { isUnknowable } from "../../admission/causes.ts";
import { causeDiagnostic, refusalCauses, verdictDiagnostics } from "../../admission/diagnostics.ts";
import { policyCause } from "../../admission/policy-outcomes.ts";
import type { Judgement, JudgeOptions, LocatedCause, PolicyOutcome, RuleOutcome } from "../../admission/types.ts";
import { explainOutcome } from "../../analysis/explain.ts";
import { explainDenial, outcomeDiagnostics } from "../../analysis/explain-policy.ts";
import { type Diagnostic, error } from "../../common/diagnostic.ts";
import type { Located } from "../../common/located.ts";
import type { ExpectedCause } from "../../config/fixture-shape.ts";
import type { VersionModel } from "../../crd/model.ts";
import { startsWith } from "../../crd/path.ts";
import { type Expectation, type Request, topicOfObject } from "./fixture.ts";
import { causeOf, type OfflineCluster } from "./offline.ts";
import { mismatchError, mismatches } from "./stored.ts";

/** A function because positions cost a parse. */
export type Explanation = () => Diagnostic[];

/** All that is said to one request: by the server and, if that accepts, by the further checks of `validate`. */
export interface Answer {
  request: Request;
  version: VersionModel;
  verdict: Judgement;
  causes: LocatedCause[];
  warnings: Diagnostic[];
  ofPolicies: PolicyOutcome[];
  /** The rules that were false, or ended in an error. */
  unmet: readonly RuleOutcome[];
  /** Some of the causes, as errors. */
  explain(causes: readonly LocatedCause[]): Diagnostic[];
}

export interface Asking {
  offline: OfflineCluster;
  onRule?: JudgeOptions["onRule"];
}

const ROOT_FIELDS = new Set(["", ".", "<nil>"]);

/** A verdict with a cause for each policy that is undecided, unless `ignore` accepts that, and the policies' warnings. */
function withPolicies(
  verdict: Judgement,
  outcomes: readonly PolicyOutcome[],
  manifest: Located,
  { heard, kubernetes }: OfflineCluster,
): { verdict: Judgement; warnings: Diagnostic[] } {
  if (verdict.causes.length > 0 || outcomes.every(({ action }) => action === "none")) return { verdict, warnings: [] };
  const told = (some: readonly PolicyOutcome[]): Diagnostic[] =>
    heard(
      outcomeDiagnostics(some, manifest, kubernetes).map((one) => ({ ...one, about: [topicOfObject(manifest.value)] })),
    );
  const doubts = outcomes.filter((one) => one.action === "deny" && told([one]).length > 0);
  return {
    verdict: { ...verdict, causes: doubts.map(policyCause) },
    warnings: told(outcomes.filter(({ action }) => action === "warn")),
  };
}

/** `send` gives the server's verdict. A finding that is expected among `warnings` is no cause, even if it is an error. */
export function answerTo(
  request: Request,
  version: VersionModel,
  { offline, onRule, warnings: awaited }: Asking & Partial<Pick<Expectation, "warnings">>,
  send = (listeners: Pick<JudgeOptions, "onRule" | "onPolicy">): Judgement => {
    const { manifest, old, subresource, apply } = request;
    return offline.policed.judge(manifest.value, { old, subresource, apply, ...listeners });
  },
): Answer {
  const { manifest, old, subresource, apply } = request;
  const unmet: RuleOutcome[] = [];
  const ofPolicies: PolicyOutcome[] = [];
  const sent = send({
    onRule(outcome) {
      if (outcome.result !== "passed") unmet.push(outcome);
      onRule?.(outcome);
    },
    onPolicy: (outcome) => ofPolicies.push(outcome),
  });
  const { verdict, warnings } = withPolicies(sent, ofPolicies, manifest, offline);
  const refusals = refusalCauses(verdict);
  const resource = { ...manifest, version, request: { old, subresource, apply } };
  const findings = refusals.length > 0 ? [] : [...warnings, ...offline.findings(resource, awaited && verdict.warnings)];
  const isWarning = ({ severity, code }: Diagnostic): boolean => severity === "warning" || !!awaited?.includes(code);
  const errors = new Map(findings.filter((one) => !isWarning(one)).map((one) => [causeOf(one), one]));
  const withParts = (cause: LocatedCause): LocatedCause => {
    const outcome = unmet.find(({ rule, path }) => rule === cause.rule && startsWith(cause.path, path));
    if (!outcome) return explainDenial(cause, offline.kubernetes);
    const parts = explainOutcome(outcome, { root: version.root, object: verdict.object, old }, offline);
    return { ...cause, hint: [...parts, cause.hint ?? []].flat().join("\n") };
  };
  return {
    request,
    version,
    verdict,
    ofPolicies,
    unmet,
    causes: [...refusals, ...errors.keys()],
    warnings: findings.filter(isWarning),
    explain: (causes) =>
      causes.length === refusals.length
        ? verdictDiagnostics({ ...verdict, causes: verdict.causes.map(withParts) }, manifest)
        : causes.map((cause) => errors.get(cause) ?? causeDiagnostic(withParts(cause), manifest)),
  };
}

function matches(expected: ExpectedCause, { field, message }: LocatedCause): boolean {
  const wanted = expected.field ?? field;
  return (
    (wanted === field || (ROOT_FIELDS.has(wanted) && ROOT_FIELDS.has(field))) && message.includes(expected.message)
  );
}

export function notRefused({ manifest }: Request, instead: string): Explanation {
  return () => [error("missing-cause", `expected a refusal, but ${instead}`, manifest.locate())];
}

export const NOT_JUDGED = "no loaded CRD judges the object";

/** What one answer has that was not expected. */
function surprises({ rejected, stored, warnings }: Expectation, answer: Answer): Explanation[] {
  const { request, causes, verdict } = answer;
  if (causes.some(isUnknowable)) return [() => answer.explain(causes)];
  if (rejected === true && causes.length === 0) return [notRefused(request, "the object is accepted")];
  const unexpected = causes.filter((cause) => rejected !== true && !rejected.some((one) => matches(one, cause)));
  if (unexpected.length > 0) return [() => answer.explain(unexpected)];
  const unlisted = answer.warnings.filter(({ code }) => warnings && !warnings.includes(code));
  return [
    ...(stored ? mismatches(stored.value, verdict.object).map((one) => () => [mismatchError(one, stored)]) : []),
    ...unlisted.map(({ severity: _, code, message, ...place }) => () => [
      error("other-warnings", `warnings lacks ${code}: ${message}`, place),
    ]),
  ];
}

/** What was expected that no answer has. */
function absences({ source, rejected, warnings = [] }: Expectation, answers: readonly Answer[]): Explanation[] {
  const causes = answers.flatMap(({ verdict, causes }) => [...verdict.causes, ...causes]);
  const instead =
    answers.length === 0 ? NOT_JUDGED : causes.length === 0 ? "the object is accepted" : "no cause matches this entry";
  const lackedCauses = (rejected === true ? [] : rejected).flatMap((expected, index) => {
    if (causes.some((cause) => matches(expected, cause))) return [];
    const message = `expected a refusal with ${JSON.stringify(expected.message)}, but ${instead}`;
    return () => [error("missing-cause", message, { ...source.locate(["rejected", index]), field: expected.field })];
  });
  const lackedWarnings = warnings.flatMap((code, index) => {
    if (answers.some((answer) => answer.warnings.some((one) => one.code === code))) return [];
    return () => [error("other-warnings", `expected ${code}, which did not come`, source.locate(["warnings", index]))];
  });
  return [...lackedCauses, ...lackedWarnings];
}

/** How some answers, taken together, differ from what was expected. */
export function differences(expectation: Expectation, answers: readonly Answer[]): Explanation[] {
  return [...answers.flatMap((answer) => surprises(expectation, answer)), ...absences(expectation, answers)];
}
