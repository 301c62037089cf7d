import type { RuleOutcome } from "../admission/types.ts";
import { type Diagnostic, type Location, warning } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { compareText } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { aboutNode } from "../config/ignore.ts";
import { rulesOf } from "../config/written-rules.ts";
import { formatPath } from "../crd/path.ts";
import { ruleName } from "../crd/rules.ts";
import type { SchemaSite } from "../crd/sites.ts";
import type { Crd, ValidationRule } from "../crd/types.ts";
import type { Fixture } from "./cases/fixture.ts";
import { describePlace } from "./wording.ts";

/** A rule of a served version, and what the fixtures made of it. */
export interface RuleCoverage {
  place: SchemaSite;
  rule: ValidationRule;
  locate: () => Location;
  passes: number;
  /** The times that it was false. An evaluation that ends in an error is neither a pass nor a failure. */
  failures: number;
  /** The fixtures that made it run. */
  reachedBy: Set<Fixture>;
}

export type Coverage = ReadonlyMap<ValidationRule, RuleCoverage>;

function unreachedRules(crd: Located<Crd>): RuleCoverage[] {
  return rulesOf(crd)
    .filter(({ version }) => version.isServed)
    .map(({ rule, locate, ...place }) => ({
      place,
      rule,
      locate,
      passes: 0,
      failures: 0,
      reachedBy: new Set<Fixture>(),
    }));
}

/** Every rule of the served versions, none of them reached yet. */
export function emptyCoverage(crds: readonly Located<Crd>[]): Coverage {
  return new Map(crds.flatMap(unreachedRules).map((covered) => [covered.rule, covered]));
}

export function countOutcome(coverage: Coverage, { rule, result }: RuleOutcome): void {
  const covered = coverage.get(rule);
  if (covered && result === "passed") covered.passes++;
  if (covered && result === "failed") covered.failures++;
}

export function recordOutcome(coverage: Coverage, outcome: RuleOutcome, fixture: Fixture): void {
  coverage.get(outcome.rule)?.reachedBy.add(fixture);
  countOutcome(coverage, outcome);
}

export interface CoverageTotals {
  rules: number;
  passed: number;
  failed: number;
  both: number;
}

export function coverageTotals(coverage: Coverage): CoverageTotals {
  const rules = [...coverage.values()];
  return {
    rules: rules.length,
    passed: rules.filter(({ passes }) => passes > 0).length,
    failed: rules.filter(({ failures }) => failures > 0).length,
    both: rules.filter(({ passes, failures }) => passes > 0 && failures > 0).length,
  };
}

/** The share of rules seen both to pass and to fail. With no rule, nothing is left uncovered. */
export function coveredPercentage({ rules, both }: CoverageTotals): number {
  return rules === 0 ? 100 : (100 * both) / rules;
}

/** Rounded down, so that a project that falls short of a threshold never seems to meet it. */
export function describePercentage({ rules, both }: CoverageTotals): string {
  return `${rules === 0 ? 100 : Math.floor((1000 * both) / rules) / 10}%`;
}

interface CoverageGap {
  /** In the first version that has the gap. */
  first: RuleCoverage;
  name: string;
  /** "pass", "fail" or "pass or fail" */
  lacking: string;
  /** "Widget v1, v2 spec.size" */
  where: string;
}

function lackOf({ passes, failures }: RuleCoverage): string {
  return [passes === 0 && "pass", failures === 0 && "fail"].filter(Boolean).join(" or ");
}

/** What the fixtures lack, with a rule once for all the versions that have it. */
export function coverageGaps(coverage: Coverage): CoverageGap[] {
  const alike = groupBy([...coverage.values()].filter(lackOf), ({ place, rule }) =>
    JSON.stringify([place.crd.metadata.name, formatPath(place.path), rule.rule, rule.message]),
  );
  return Array.from(alike.values(), (group) => {
    const first = group[0] as RuleCoverage;
    const least = (count: "passes" | "failures"): number => Math.min(...group.map((one) => one[count]));
    const versions = [...new Set(group.map(({ place }) => place.version.name))].join(", ");
    return {
      first,
      name: `the ${ruleName(first.rule)}`,
      lacking: lackOf({ ...first, passes: least("passes"), failures: least("failures") }),
      where: describePlace(first.place, versions),
    };
  });
}

export function uncoveredRules(coverage: Coverage, lead = "no fixture makes"): Diagnostic[] {
  return coverageGaps(coverage).map(({ first, name, lacking, where }) =>
    warning("uncovered-rule", `${lead} ${name} ${lacking} at ${where}`, {
      ...first.locate(),
      field: formatPath(first.place.path),
      about: aboutNode(first.place),
    }),
  );
}

function lcovRecord(file: string, lines: ReadonlyMap<number, RuleCoverage[]>): string[] {
  const sorted = [...lines].sort(([a], [b]) => a - b);
  const runs = ({ passes, failures }: RuleCoverage): number => passes + failures;
  const branches = sorted.flatMap(([line, rules]) =>
    rules.flatMap((covered, block) =>
      [covered.passes, covered.failures].map((taken, branch) => ({
        taken,
        text: `BRDA:${line},${block},${branch},${runs(covered) > 0 ? taken : "-"}`,
      })),
    ),
  );
  const hits = sorted.map(([line, rules]) => ({ line, count: rules.reduce((sum, one) => sum + runs(one), 0) }));
  return [
    "TN:",
    // The format has no escape for a line break.
    `SF:${file.replace(/[\r\n]/g, " ")}`,
    ...branches.map(({ text }) => text),
    `BRF:${branches.length}`,
    `BRH:${branches.filter(({ taken }) => taken > 0).length}`,
    ...hits.map(({ line, count }) => `DA:${line},${count}`),
    `LF:${hits.length}`,
    `LH:${hits.filter(({ count }) => count > 0).length}`,
    "end_of_record",
  ];
}

/** LCOV text, in which a rule is a line with two branches: it passed, and it failed. */
export function lcovOf(coverage: Coverage): string {
  const files = new Map<string, Map<number, RuleCoverage[]>>();
  for (const covered of coverage.values()) {
    const { file = "", line = 1 } = covered.locate();
    const lines = files.get(file) ?? new Map<number, RuleCoverage[]>();
    files.set(file, lines.set(line, [...(lines.get(line) ?? []), covered]));
  }
  return [...files]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([file, lines]) => lcovRecord(file, lines).map((line) => `${line}\n`))
    .join("");
}
