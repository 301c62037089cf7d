import type { LocatedVerdict, RuleOutcome } from "../admission/types.ts";
import type { PolicySet } from "../cluster/policies/set.ts";
import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { isObject, type Json, type JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { counted } from "../common/wording.ts";
import { aboutNode } from "../config/ignore.ts";
import { childSchema, formatPath } from "../crd/path.ts";
import type { Crd, Schema, ValidationRule } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import type { Fixture } from "./cases/fixture.ts";
import { type Check, checkName, distinctChecks } from "./checks.ts";
import { blamedPlace, isAmong, keywordCheck } from "./keywords.ts";
import type { Result } from "./results.ts";
import { type CoveredValidation, validationsOf } from "./validations.ts";
import { describePlace } from "./wording.ts";

/** A check with all the places that repeat it, and what the fixtures made of it. */
export interface Covered {
  places: readonly [Check, ...Check[]];
  passes: number;
  /** The times that it was false. An evaluation that ends in an error is neither a pass nor a failure. */
  failures: number;
}

/** One evaluation of a check. */
export interface Sighting {
  check: Check;
  /** The place in the object of the value that it judged. */
  at: JsonPath;
  value?: Json;
  result: Result;
}

/** The fixtures that reached a check, in order, and the values that it judged in each if it is a keyword. */
interface Reach {
  fixtures: Fixture[];
  values: Map<Fixture, readonly Json[]>;
}

/** What fixtures have made of the checks of some CRDs. */
export class Coverage {
  readonly all: readonly Covered[];
  readonly validations: readonly CoveredValidation[];
  readonly #covered = new Map<Check, Covered>();
  readonly #rules = new Map<Schema, Map<ValidationRule, Check>>();
  readonly #keywords: Map<Schema, Check[]>;
  readonly #reached = new Map<Check, Reach>();

  constructor(all: readonly Covered[], validations: readonly CoveredValidation[] = []) {
    this.validations = validations;
    this.all = all;
    for (const covered of all) for (const check of covered.places) this.#covered.set(check, covered);
    const checks = [...this.#covered.keys()];
    this.#keywords = groupBy(
      checks.filter(({ keyword }) => keyword),
      ({ schema }) => schema,
    );
    for (const check of checks)
      if (check.rule)
        this.#rules.set(check.schema, (this.#rules.get(check.schema) ?? new Map()).set(check.rule, check));
  }

  /** One that goes on from here. */
  copy(): Coverage {
    const copy = new Coverage(
      this.all.map((covered) => ({ ...covered })),
      this.validations.map((covered) => ({ ...covered })),
    );
    for (const [check, { fixtures, values }] of this.#reached)
      copy.#reached.set(check, { fixtures: [...fixtures], values: new Map(values) });
    return copy;
  }

  reachedBy(check: Check): [Fixture, readonly Json[]][] {
    const reach = this.#reached.get(check);
    return reach?.fixtures.map((fixture) => [fixture, reach.values.get(fixture) ?? []]) ?? [];
  }

  ofRule({ schema, rule, path, result }: RuleOutcome): Sighting[] {
    const check = this.#rules.get(schema)?.get(rule);
    return check ? [{ check, at: path, result }] : [];
  }

  /** What the keywords made of an object. A failure counts only if the server gave it as a cause. */
  ofKeywords(root: Schema, { object, causes }: LocatedVerdict, kubernetes: Kubernetes): Sighting[] {
    const sightings: Sighting[] = [];
    const visit = (schema: Schema | undefined, value: Json, at: JsonPath): void => {
      if (!schema) return;
      for (const check of this.#keywords.get(schema) ?? []) {
        const own = check.keyword && keywordCheck(schema, check.keyword, { kubernetes })(value);
        if (own?.length === 0) sightings.push({ check, at, value, result: "passed" });
        else if (check.keyword && own?.[0] && isAmong(own[0], blamedPlace(check.keyword, at), causes))
          sightings.push({ check, at, value, result: "failed" });
      }
      if (Array.isArray(value)) for (const [index, item] of value.entries()) visit(schema.items, item, [...at, index]);
      for (const [name, field] of isObject(value) ? Object.entries(value) : []) {
        const child = childSchema(schema, { kind: "property", name }) ?? childSchema(schema, { kind: "values" });
        visit(child, field, [...at, name]);
      }
    };
    if (this.#keywords.size > 0) visit(root, object, []);
    return sightings;
  }

  /** All the sightings of one fixture must come before those of the next. */
  record(sightings: readonly Sighting[], fixture?: Fixture): void {
    for (const { check, value, result } of sightings) {
      const covered = this.#covered.get(check) as Covered;
      if (result === "passed") covered.passes++;
      if (result === "failed") covered.failures++;
      if (!fixture) continue;
      const reach: Reach = this.#reached.get(check) ?? { fixtures: [], values: new Map() };
      if (reach.fixtures.length === 0) this.#reached.set(check, reach);
      if (reach.fixtures.at(-1) !== fixture) reach.fixtures.push(fixture);
      if (value !== undefined) reach.values.set(fixture, [...(reach.values.get(fixture) ?? []), value]);
    }
  }
}

/** Every rule of the served versions, every validation of their policies, and every keyword if asked, none of them reached yet. */
export function emptyCoverage(crds: readonly Located<Crd>[], withKeywords = false, policies?: PolicySet): Coverage {
  const groups = distinctChecks(crds, withKeywords) as [Check, ...Check[]][];
  return new Coverage(
    groups.map((places) => ({ places, passes: 0, failures: 0 })),
    validationsOf(
      policies,
      crds.map(({ value }) => value),
    ),
  );
}

export interface CoverageTotals {
  rules: number;
  passed: number;
  failed: number;
  both: number;
}

export function coverageTotals(coverage: Coverage): CoverageTotals {
  const rules = [...coverage.all, ...coverage.validations];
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

/** "Widget v1, v2 spec.size or its 3 other places" */
export function describePlaces(places: Covered["places"]): string {
  const [here = [], ...others] = groupBy(
    places,
    ({ crd, path }) => `${crd.metadata.name} ${formatPath(path)}`,
  ).values();
  const first = describePlace(places[0], [...new Set(here.map(({ version }) => version.name))].join(", "));
  return others.length > 0 ? `${first} or its ${counted(others.length, "other place")}` : first;
}

function lackOf({ passes, failures }: Omit<Covered, "places">): string {
  return [passes === 0 && "pass", failures === 0 && "fail"].filter(Boolean).join(" or ");
}

/** What the fixtures lack, such as "the rule 'too big' pass or fail at Widget v1 spec.size". */
export function coverageGaps({ all }: Coverage): { places: Covered["places"]; lack: string }[] {
  return all.flatMap(({ places, ...counts }) => {
    const results = lackOf(counts);
    return results ? { places, lack: `${checkName(places[0])} ${results} at ${describePlaces(places)}` } : [];
  });
}

export function uncoveredRules(coverage: Coverage, lead = "no fixture makes"): Diagnostic[] {
  const ofPolicies = coverage.validations.filter(lackOf).map((one) =>
    warning("uncovered-rule", `${lead} ${one.name} ${lackOf(one)}`, {
      ...one.document.locate(one.path),
      about: one.about,
    }),
  );
  const ofCrds = coverageGaps(coverage).map(({ places, lack }) =>
    warning("uncovered-rule", `${lead} ${lack}`, {
      ...places[0].locate(),
      field: formatPath(places[0].path),
      about: places.flatMap(aboutNode),
    }),
  );
  return [...ofCrds, ...ofPolicies];
}
