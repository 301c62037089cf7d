import { isRulesNotCheckedNote } from "../admission/causes.ts";
import { causeDiagnostic, refusalCauses, verdictDiagnostics } from "../admission/diagnostics.ts";
import type { Judge, JudgeOptions, LocatedCause, LocatedVerdict, RuleOutcome } from "../admission/types.ts";
import { explainOutcome } from "../analysis/explain.ts";
import { createJudge } from "../cluster/judge.ts";
import { type Diagnostic, error, type Topic } from "../common/diagnostic.ts";
import type { Json, JsonPath } from "../common/json.ts";
import { type Located, within } from "../common/located.ts";
import type { ExpectedCause } from "../config/fixture-shape.ts";
import { subjectOf } from "../crd/kinds.ts";
import { createLookup, isOneSlipFrom, type Lookup } from "../crd/lookup.ts";
import { startsWith } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import { BuiltInKinds } from "../kube/built-in-kinds.ts";
import { type Kubernetes, kubernetesOf } from "../kube/versions.ts";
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
  /** The folders of the outputs that it alone holds for. Undefined where it holds everywhere. */
  outputs: readonly string[] | undefined;
  /** A part that each request must leave in storage. */
  stored: Located | undefined;
}

/** The stand-in for a cluster that has the generated CRDs. */
export interface OfflineCluster {
  kubernetes?: Kubernetes;
  crds: readonly Crd[];
  judge: Judge;
  lookup: (manifest: Located) => Lookup;
}

export function createOfflineCluster(crds: readonly Crd[], kubernetes: Kubernetes): OfflineCluster {
  return { crds, judge: createJudge(crds, { kubernetes }), lookup: createLookup(crds), kubernetes };
}

export interface FixtureResult {
  status: "passed" | "failed" | "skipped";
  /** A function because positions cost a parse. It has errors also where a pass or a skip shows nothing. */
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

export function topicOfObject(object: Json, path: JsonPath = []): Topic {
  return { ...subjectOf(object), path };
}

/** A skipped manifest is routine, unless its kind is loaded, or `isAwaited` since a case has nothing else to judge. */
function skipErrors(offline: OfflineCluster, manifest: Located, isAwaited: boolean): Diagnostic[] {
  const topic = topicOfObject(manifest.value);
  const namesake =
    !new BuiltInKinds(kubernetesOf(offline)).has(topic) &&
    offline.crds.find(({ spec }) => spec.names.kind === topic.kind);
  if (!namesake && !isAwaited) return [];
  const cause = namesake
    ? `the loaded ${topic.kind} is in ${namesake.spec.group}`
    : "no loaded CRD defines its API group";
  const details = { ...manifest.locate(["apiVersion"]), field: "apiVersion", about: [topic] };
  return [error("skipped-case", `this ${topic.kind} is skipped and proves nothing, since ${cause}`, details)];
}

/** Whether a cause is that a field is missing, which an unknown field beside it is a misspelling of. */
function isMisspelt({ reason, field }: LocatedCause, { unknownFields }: LocatedVerdict): boolean {
  return reason === "FieldValueRequired" && unknownFields.some((unknown) => isOneSlipFrom(unknown.field, field));
}

/** The unknown fields that a case does not name and that it passes by: those of its refusal, and any in `old`. */
function strayFields(
  offline: OfflineCluster,
  { rejected, source }: Fixture,
  { manifest, old }: Request,
  verdict: LocatedVerdict,
): Diagnostic[] {
  const unnamed = ({ unknownFields }: LocatedVerdict): LocatedVerdict["unknownFields"] =>
    unknownFields.filter(
      ({ field, path }) =>
        rejected === true || !rejected.some((one) => one.field === field || one.message.includes(String(path.at(-1)))),
    );
  const stray = (object: Located, { field, path }: { field: string; path: JsonPath }, message: string): Diagnostic =>
    error("stray-field", `${message} ${JSON.stringify(field)}`, {
      ...object.locate(path, "key"),
      field,
      hint: "Correct its spelling or, if the case is about that field, name it under `rejected`.",
      about: [topicOfObject(object.value, path)],
    });
  const hasOtherCause =
    rejected === true && verdict.causes.some((cause) => !isRulesNotCheckedNote(cause) && !isMisspelt(cause, verdict));
  const stored = old === undefined ? undefined : within(source, ["old"]);
  const inOld = stored && offline.lookup(stored).outcome === "judge" ? unnamed(offline.judge.judge(stored.value)) : [];
  return [
    ...(hasOtherCause ? [] : unnamed(verdict)).map((one) =>
      stray(manifest, one, "the refusal rests on the unknown field"),
    ),
    ...inOld.map((one) => stray(stored as Located, one, "old has the unknown field")),
  ];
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
  const doubts: Explanation[] = [];
  const seen: LocatedCause[] = [];
  let judged = 0;
  for (const request of fixture.requests) {
    const { manifest, ...options } = request;
    const found = offline.lookup(manifest);
    // A misspelt kind is refused too, but a case that passed for it would test nothing.
    if ("diagnostic" in found) errors.push(() => [found.diagnostic]);
    else if (found.outcome !== "judge" && rejected === true) errors.push(notRefused(manifest, describeAbsence(0, 0)));
    if (found.outcome === "skipped")
      doubts.push(() => skipErrors(offline, manifest, judged === 0 && fixture.name !== undefined));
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
    doubts.push(() => strayFields(offline, fixture, request, verdict));
  }
  for (const [index, expected] of rejected === true ? [] : rejected.entries()) {
    if (seen.some((cause) => matches(expected, cause))) continue;
    errors.push(() => [missingCause(fixture, expected, index, describeAbsence(judged, seen.length))]);
  }
  const explanations = errors.length > 0 ? errors : doubts;
  return {
    status: errors.length > 0 ? "failed" : judged > 0 ? "passed" : "skipped",
    explain: () => explanations.flatMap((explain) => explain()).map((one) => named(fixture, one)),
  };
}
