import type { Judge, JudgeOptions, LocatedCause } from "../admission/types.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import type { Json } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { ExpectedCause } from "../config/fixture-shape.ts";
import { causeDiagnostic, refusalCauses, verdictDiagnostics } from "./causes.ts";
import type { Lookup } from "./lookup.ts";

/** One write to the API server. */
interface Request {
  manifest: Located;
  old: Json | undefined;
  subresource: string | undefined;
}

/** A manifest that must be accepted, or a case of a `tests` list. */
export interface Fixture {
  /** Only a case has one. */
  name: string | undefined;
  source: Located;
  /** Several where a case's `file` holds several manifests. */
  requests: Request[];
  rejected: readonly ExpectedCause[];
}

/** The stand-in for a cluster that has the generated CRDs. */
export interface OfflineCluster {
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
  const sameField = expected.field === field || (ROOT_FIELDS.has(expected.field) && ROOT_FIELDS.has(field));
  return sameField && message.includes(expected.message);
}

function missingCause(fixture: Fixture, expected: ExpectedCause, instead: string): Diagnostic {
  return error("missing-cause", `expected a refusal with ${JSON.stringify(expected.message)}, but ${instead}`, {
    ...fixture.source.locate(["rejected", fixture.rejected.indexOf(expected)]),
    field: expected.field,
  });
}

function describeAbsence(judged: number, causes: number): string {
  if (judged === 0) return "no loaded CRD judges the object";
  return causes === 0 ? "the object is accepted" : "no cause has this field and message";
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

export function runFixture(offline: OfflineCluster, fixture: Fixture, onRule?: JudgeOptions["onRule"]): FixtureResult {
  const { rejected } = fixture;
  const errors: Explanation[] = [];
  const seen: LocatedCause[] = [];
  let judged = 0;
  for (const { manifest, old, subresource } of fixture.requests) {
    const found = offline.lookup(manifest);
    if ("diagnostic" in found) errors.push(() => [found.diagnostic]);
    if (found.outcome !== "judge") continue;
    judged++;
    const verdict = offline.judge.judge(manifest.value, { old, subresource, onRule });
    const objections = refusalCauses(verdict);
    for (const cause of new Set([...verdict.causes, ...objections])) seen.push(cause);
    const unexpected = objections.filter((objection) => !rejected.some((expected) => matches(expected, objection)));
    if (unexpected.length === 0) continue;
    if (rejected.length === 0) errors.push(() => verdictDiagnostics(verdict, manifest));
    else errors.push(() => unexpected.map((objection) => causeDiagnostic(objection, manifest)));
  }
  for (const expected of rejected) {
    if (seen.some((cause) => matches(expected, cause))) continue;
    errors.push(() => [missingCause(fixture, expected, describeAbsence(judged, seen.length))]);
  }
  if (errors.length > 0) {
    return { status: "failed", explain: () => errors.flatMap((fault) => fault()).map((one) => named(fixture, one)) };
  }
  return judged > 0
    ? { status: "passed", explain: () => [] }
    : { status: "skipped", explain: () => skippedCase(fixture) };
}
