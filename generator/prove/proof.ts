import { type Diagnostic, hasErrors } from "../common/diagnostic.ts";
import { counted } from "../common/wording.ts";
import type { Fixture } from "./cases/fixture.ts";
import { createOfflineCluster, type OfflineCluster, type Setting } from "./cases/offline.ts";
import { type FixtureResult, runFixture } from "./cases/run.ts";
import type { Coverage } from "./coverage.ts";
import { type DerivedRun, runDerivedCases } from "./derived.ts";
import { checkHistories } from "./histories/index.ts";
import { type Generated, labelSites } from "./label-sites.ts";
import { type NamedRun, runNamedCases } from "./named-cases.ts";
import { OutputProofs, type WrittenCrds } from "./outputs.ts";

/** What is to be proved. */
export interface Subject extends Generated, Setting {
  fixtures: readonly Fixture[];
  outputs: readonly WrittenCrds[];
}

export interface Proof {
  offline: OfflineCluster;
  outputs: OutputProofs;
  /** The fixtures that the generated CRDs judged, and that came out as they say. */
  passed: Fixture[];
  derived: DerivedRun[];
  named: NamedRun[];
  diagnostics: Diagnostic[];
  /** Such as "48 fixtures passed, 2 skipped, 190 derived cases". */
  summary: string;
}

function summarize(results: readonly Pick<FixtureResult, "status">[], cases: number): string {
  const count = (wanted: FixtureResult["status"]): number => results.filter(({ status }) => status === wanted).length;
  return [
    `${counted(count("passed"), "fixture")} passed`,
    count("failed") > 0 && `${count("failed")} failed`,
    count("skipped") > 0 && `${count("skipped")} skipped`,
    cases > 0 && counted(cases, "derived case"),
  ]
    .filter(Boolean)
    .join(", ");
}

/** Judges the fixtures and the derived cases. What the fixtures reach is added to `coverage`. */
export function prove(subject: Subject, coverage?: Coverage): Proof {
  const { config, crds, injected, fixtures } = subject;
  const offline = createOfflineCluster(crds, subject);
  const outputs = new OutputProofs(subject, subject.outputs);
  const runsOf = (fixture: Fixture): FixtureResult[] => {
    if (fixture.outputs) return outputs.ofOwnCase(fixture);
    return [runFixture(offline, fixture, coverage)];
  };
  const results = fixtures.map((fixture): Pick<FixtureResult, "status"> & { diagnostics: Diagnostic[] } => {
    const explain = (runs: readonly FixtureResult[]): Diagnostic[] =>
      subject.heard(runs.flatMap((run) => run.explain()));
    const runs = runsOf(fixture);
    const diagnostics = explain(runs);
    // An output would only repeat the warnings.
    if (!fixture.outputs && !hasErrors(diagnostics))
      diagnostics.push(...explain(outputs.ofSharedFixture(offline, fixture)).filter((one) => hasErrors([one])));
    if (hasErrors(diagnostics)) return { status: "failed", diagnostics };
    return { status: runs.some(({ status }) => status === "passed") ? "passed" : "skipped", diagnostics };
  });
  const derived = labelSites(subject).map((site) => runDerivedCases(config, offline.judge, site));
  const named = runNamedCases(config, injected);
  const counts = [...derived.map(({ cases }) => cases.length), ...named.map((run) => run.results.size)];
  const found = [
    ...[...derived, ...named].flatMap((run) => run.diagnostics),
    ...checkHistories(config, derived, named),
  ];
  return {
    offline,
    outputs,
    named,
    passed: fixtures.filter((fixture, index) => !fixture.outputs && results[index]?.status === "passed"),
    derived,
    diagnostics: [
      ...results.flatMap(({ diagnostics }) => diagnostics),
      ...subject.heard([...found, ...outputs.ofDerivedCases(found)]),
    ],
    summary: summarize(
      results,
      counts.reduce((sum, count) => sum + count, 0),
    ),
  };
}
