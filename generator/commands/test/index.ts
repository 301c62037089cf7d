import { type Diagnostic, error, hasErrors } from "../../common/diagnostic.ts";
import { reportProgress } from "../../common/progress.ts";
import { type KeyProofs, proveKeys } from "../../prove/all-keys.ts";
import {
  type CoverageTotals,
  coverageTotals,
  coveredPercentage,
  describePercentage,
  emptyCoverage,
  uncoveredRules,
} from "../../prove/coverage.ts";
import { countOtherRequests, derivedCreates, fixtureCreates } from "../../prove/creates.ts";
import { lcovOf } from "../../prove/lcov.ts";
import { type MutantResults, runMutants } from "../../prove/mutants.ts";
import { prove } from "../../prove/proof.ts";
import { askSecondEngine } from "../../prove/second-engine.ts";
import { buildCrds, unusedIgnores } from "../../workspace/build.ts";
import type { Host } from "../../workspace/host.ts";
import { loadProject } from "../../workspace/project.ts";
import { loadSubject } from "../../workspace/prove.ts";
import { type Replay, replayOnCluster } from "./cluster-replay.ts";
import { writeReportFile } from "./report-file.ts";
import { checkSuggestionFile, type Suggested, withoutAwaitedFixtures, writeSuggestions } from "./suggest.ts";
import { type TypeCheck, typeCheckFixtures } from "./type-check.ts";

export interface TestOptions {
  config?: string | undefined;
  /** The percentage of rules that fixtures must make both pass and fail. */
  minCoverage?: number | undefined;
  /** Whether enums, patterns, bounds and required fields count as rules do. */
  keywords?: boolean | undefined;
  kubeconfig?: string | undefined;
  /** Where to write the coverage as LCOV. */
  lcov?: string | undefined;
  /** A new file to write cases for the uncovered rules to. */
  suggest?: string | undefined;
}

/** What each part of the proof found. */
export interface TestResults {
  /** Such as "48 fixtures passed, 2 skipped, 190 derived cases". */
  cases: string;
  files: string[];
  coverage: CoverageTotals;
  keys: KeyProofs;
  mutants: MutantResults;
  secondEngine: { evaluations: number; diagnostics: Diagnostic[] };
  types: TypeCheck;
  /** `notSent` counts the requests that no dry-run create stands for, if there are any. */
  cluster: (Replay & { notSent: number | undefined }) | undefined;
  suggested: Suggested | undefined;
}

const LCOV = { name: "LCOV", start: /^(?:TN|SF):/ };

function coverageShortfall(totals: CoverageTotals, minimum = 0): Diagnostic[] {
  if (coveredPercentage(totals) >= minimum) return [];
  const message = `rule coverage is ${describePercentage(totals)}, below the minimum of ${minimum}%`;
  return [error("min-coverage", message, { hint: "Add fixtures for the rules that are listed as uncovered." })];
}

/** All that `crdsmith test` does. It has no results where the generated CRDs could not be installed. */
export async function testProject(
  host: Host,
  options: TestOptions,
): Promise<{ diagnostics: Diagnostic[]; results?: TestResults }> {
  if (options.suggest !== undefined) checkSuggestionFile(host, options.suggest);
  const project = await loadProject(host, options.config);
  const { config } = project;
  const build = await buildCrds(project);
  const earlier = [...project.diagnostics, ...build.diagnostics];
  if (hasErrors(earlier)) return { diagnostics: earlier };
  const subject = loadSubject(
    options.suggest === undefined ? project : withoutAwaitedFixtures(project, options.suggest),
    build,
  );
  const connection = options.kubeconfig === undefined ? undefined : await host.connect(options.kubeconfig);

  reportProgress("Judging the fixtures");
  const covered = emptyCoverage(build.crds, options.keywords, subject.policies);
  const proof = prove(subject, covered);
  const { offline, derived } = proof;
  reportProgress("Proving the label rules for all keys");
  const keys = proveKeys(subject, proof);
  reportProgress("Trying mutants");
  const mutants = runMutants(subject, proof, covered);
  reportProgress("Checking with a second CEL engine and TypeScript");
  const secondEngine = askSecondEngine(config, derived);
  const creates = fixtureCreates(offline, subject.fixtures);
  const types = await typeCheckFixtures(host, config, build.crds, offline.judge, creates);
  const replayed = [...creates, ...derivedCreates(config, derived)];
  const cluster = connection && {
    ...(await replayOnCluster(connection, build.crds, config, replayed)),
    notSent: countOtherRequests(subject.fixtures) || undefined,
  };

  const suggested =
    options.suggest === undefined
      ? undefined
      : await writeSuggestions(project, options.suggest, { subject, proof, coverage: covered, mutants });
  const coverage = coverageTotals(covered);
  // The errors come last, so that a long list of uncovered rules does not push them off the screen.
  const found = [
    ...subject.diagnostics,
    ...(suggested?.diagnostics ?? [...uncoveredRules(covered), ...mutants.diagnostics]),
    ...[proof, keys, secondEngine, types, cluster].flatMap((part) => part?.diagnostics ?? []),
    ...coverageShortfall(coverage, options.minCoverage),
  ];
  const heard = build.silencer.heard(found, build.crds);
  const diagnostics = [...earlier, ...(await unusedIgnores(config, build, "test")), ...heard];
  if (options.lcov !== undefined) writeReportFile(host, options.lcov, lcovOf(covered), LCOV);
  const { files } = subject;
  return {
    diagnostics,
    results: { cases: proof.summary, files, coverage, keys, mutants, secondEngine, types, cluster, suggested },
  };
}
