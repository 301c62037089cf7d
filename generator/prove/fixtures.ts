import { causeDiagnostic, refusalCauses, verdictDiagnostics } from "../admission/diagnostics.ts";
import type { Judge, JudgeOptions, LocatedCause, LocatedVerdict, RuleOutcome } from "../admission/types.ts";
import { explainOutcome } from "../analysis/explain.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import type { Json } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { ExpectedCause } from "../config/fixture-shape.ts";
import { startsWith } from "../crd/documents.ts";
import type { Lookup } from "../crd/lookup.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { mismatchError, mismatches } from "./stored.ts";

/** One write to the API server. */
interface Request {
  manifest: Located;
  old: Json | undefined;
  subresource: string | undefined;
  apply: JudgeOptions["apply"];
}

/** A manifest that must be accepted, or a case of a `tests` list. */
export interface Fixture {
  /** Only a case has one. */
  name: string | undefined;
  source: Located;
  /** Several where a case's `file` holds several manifests. */
  requests: Request[];
  /** True where any refusal of each request will do. */
  rejected: readonly ExpectedCause[] | true;
  /** A part that each request must leave in storage. */
  stored: Located | undefined;
}

/** The stand-in for a cluster that has the generated CRDs. */
export interface OfflineCluster {
  kubernetes?: Kubernetes;
  judge: Judge;
  lookup: (manifest: Located) => Lookup;
}

export interface FixtureResult {
  status: "passed" | "failed" | "skipped";
  /** A function because positions cost a parse. */
  explain: () => Diagnostic[];
}

type Explanation = () => Diagnostic[];

const ROOT_FIELDS = new Set(["", ".", "<nil>"]);

function matches(expected: ExpectedCause, { field, message }: LocatedCause): boolean {
  const wanted = expected.field ?? field;
  return (
    (wanted === field || (ROOT_FIELDS.has(wanted) && ROOT_FIELDS.has(field))) && message.includes(expected.message)
  );
}

function missingCause({ source }: Fixture, expected: ExpectedCause, index: number, instead: string): Diagnostic {
  return error("missing-cause", `expected a refusal with ${JSON.stringify(expected.message)}, but ${instead}`, {
    ...source.locate(["rejected", index]),
    field: expected.field,
  });
}

function describeAbsence(judged: number, causes: number): string {
  if (judged === 0) return "no loaded CRD judges the object";
  return causes === 0 ? "the object is accepted" : "no cause matches this entry";
}

function named({ name }: Fixture, diagnostic: Diagnostic): Diagnostic {
  if (name === undefined) return diagnostic;
  return { ...diagnostic, message: `${diagnostic.message} (in the case ${JSON.stringify(name)})` };
}

/** A skipped manifest is routine, but someone wrote a case in order to have it judged. */
function skippedCase({ name, source }: Fixture): Diagnostic[] {
  const message = `the case ${JSON.stringify(name)} is skipped, since no loaded CRD defines its API group`;
  return name === undefined ? [] : [warning("skipped-case", message, source.locate())];
}

function notRefused(manifest: Located, instead: string): Explanation {
  return () => [error("missing-cause", `expected a refusal, but ${instead}`, manifest.locate())];
}

/** How the verdict on one request differs from the fixture, apart from the expected causes that it lacks. */
function surprises(
  { rejected, stored }: Fixture,
  { manifest }: Request,
  verdict: LocatedVerdict,
  withParts: (cause: LocatedCause) => LocatedCause,
): Explanation[] {
  const causes = refusalCauses(verdict);
  if (rejected === true) return causes.length > 0 ? [] : [notRefused(manifest, "the object is accepted")];
  const unexpected = causes.filter((cause) => !rejected.some((expected) => matches(expected, cause)));
  if (unexpected.length > 0) {
    if (rejected.length === 0)
      return [() => verdictDiagnostics({ ...verdict, causes: verdict.causes.map(withParts) }, manifest)];
    return [() => unexpected.map((cause) => causeDiagnostic(withParts(cause), manifest))];
  }
  return stored ? mismatches(stored.value, verdict.object).map((one) => () => [mismatchError(one, stored)]) : [];
}

export function runFixture(offline: OfflineCluster, fixture: Fixture, onRule?: JudgeOptions["onRule"]): FixtureResult {
  const { rejected } = fixture;
  const errors: Explanation[] = [];
  const seen: LocatedCause[] = [];
  let judged = 0;
  for (const request of fixture.requests) {
    const { manifest, ...options } = request;
    const found = offline.lookup(manifest);
    // A misspelt kind is refused too, but a case that passed for it would test nothing.
    if ("diagnostic" in found) errors.push(() => [found.diagnostic]);
    else if (found.outcome !== "judge" && rejected === true) errors.push(notRefused(manifest, describeAbsence(0, 0)));
    if (found.outcome !== "judge") continue;
    judged++;
    const unmet: RuleOutcome[] = [];
    const verdict = offline.judge.judge(manifest.value, {
      ...options,
      onRule(outcome) {
        if (outcome.result !== "passed") unmet.push(outcome);
        onRule?.(outcome);
      },
    });
    const withParts = (cause: LocatedCause): LocatedCause => {
      const outcome = unmet.find(({ rule, path }) => rule === cause.rule && startsWith(cause.path, path));
      if (!outcome) return cause;
      const parts = explainOutcome(
        outcome,
        { root: found.version.root, object: verdict.object, old: request.old },
        offline,
      );
      return { ...cause, hint: [...parts, cause.hint ?? []].flat().join("\n") };
    };
    for (const cause of new Set([...verdict.causes, ...refusalCauses(verdict)])) seen.push(cause);
    errors.push(...surprises(fixture, request, verdict, withParts));
  }
  for (const [index, expected] of rejected === true ? [] : rejected.entries()) {
    if (seen.some((cause) => matches(expected, cause))) continue;
    errors.push(() => [missingCause(fixture, expected, index, describeAbsence(judged, seen.length))]);
  }
  if (errors.length > 0) {
    return {
      status: "failed",
      explain: () => errors.flatMap((explain) => explain()).map((one) => named(fixture, one)),
    };
  }
  return judged > 0
    ? { status: "passed", explain: () => [] }
    : { status: "skipped", explain: () => skippedCase(fixture) };
}
