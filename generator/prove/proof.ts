import { createJudge } from "../admission/index.ts";
import type { RuleOutcome } from "../admission/types.ts";
import type { Diagnostic } from "../common/diagnostic.ts";
import { counted } from "../common/wording.ts";
import { createLookup } from "../crd/lookup.ts";
import type { Crd } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { type DerivedRun, runDerivedCases } from "./derived.ts";
import { type Fixture, type FixtureResult, type OfflineCluster, runFixture } from "./fixtures.ts";
import { type Generated, labelSites } from "./label-sites.ts";
import { type NamedRun, runNamedCases } from "./named-cases.ts";

/** What is to be proved. */
export interface Subject extends Generated {
  fixtures: readonly Fixture[];
}

export interface Proof {
  offline: OfflineCluster;
  /** The fixtures that were judged and came out as they say. */
  passed: Fixture[];
  derived: DerivedRun[];
  named: NamedRun[];
  diagnostics: Diagnostic[];
  /** Such as "48 fixtures passed, 2 skipped, 190 derived cases". */
  summary: string;
}

export function createOfflineCluster(crds: readonly Crd[], kubernetes: Kubernetes): OfflineCluster {
  return { judge: createJudge(crds, { kubernetes }), lookup: createLookup(crds), kubernetes };
}

function summarize(results: readonly FixtureResult[], cases: number): string {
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

/** Judges the fixtures and the derived cases. `onRule` hears of each rule that a fixture makes run. */
export function prove(subject: Subject, onRule?: (outcome: RuleOutcome, fixture: Fixture) => void): Proof {
  const { config, crds, injected, fixtures } = subject;
  const offline = createOfflineCluster(crds, config.kubernetes);
  const results = fixtures.map((fixture) =>
    runFixture(offline, fixture, onRule && ((outcome) => onRule(outcome, fixture))),
  );
  const derived = labelSites(subject).map((site) => runDerivedCases(config, offline.judge, site));
  const named = runNamedCases(config, injected);
  const counts = [...derived.map(({ cases }) => cases.length), ...named.map((run) => run.results.size)];
  const runs = [...derived, ...named];
  return {
    offline,
    named,
    passed: fixtures.filter((_, index) => results[index]?.status === "passed"),
    derived,
    diagnostics: [...results.flatMap(({ explain }) => explain()), ...runs.flatMap((run) => run.diagnostics)],
    summary: summarize(
      results,
      counts.reduce((sum, count) => sum + count, 0),
    ),
  };
}
