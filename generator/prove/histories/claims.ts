import { groupBy } from "../../common/group.ts";
import { isObject, type JsonPath } from "../../common/json.ts";
import { labelKeyError } from "../../config/label-syntax.ts";
import type { Meaning, Write } from "../../config/rule-origin.ts";
import type { InjectedRule } from "../../config/targets.ts";
import { formatPath } from "../../crd/path.ts";
import type { SchemaSite } from "../../crd/sites.ts";
import type { ValidationRule } from "../../crd/types.ts";
import type { DerivedRun } from "../derived.ts";
import type { NamedRun } from "../named-cases.ts";

/** What a named rule, or the label rules of a target, promise of the objects of one version. */
export interface Claim {
  /** The node that the config names. */
  site: SchemaSite;
  /** The entry in the config. */
  at: JsonPath;
  /** "the rule" or "the label rules". */
  noun: string;
  meaning: Omit<Meaning, "cases">;
  cases: readonly Write[];
  rules: readonly ValidationRule[];
}

export function namedClaim({ meaning, injected, results }: NamedRun): Claim[] {
  const { origin, ...site } = injected[0] as InjectedRule;
  if (origin.kind !== "named") return [];
  const rules = injected.map(({ rule }) => rule);
  const cases = [...results.keys()].filter(({ old }) => meaning.isAboutUpdates || old === undefined);
  return [{ site: { ...site, path: origin.subject }, at: origin.entry.at, noun: "the rule", meaning, cases, rules }];
}

/** Its cases are keys that a real label could have: one that is allowed, and one that each entry refuses. */
export function labelClaim({ site, cases }: DerivedRun): Claim[] {
  const { demands, path } = site;
  const allows = (key: string): boolean => demands.every((demand) => demand.allows(key));
  const tests = [allows, ...demands.slice(0, 2).map((demand) => (key: string) => !demand.allows(key))];
  const chosen = tests.flatMap((test) => cases.find(({ key }) => test(key) && !labelKeyError(key)) ?? []);
  if (!demands[0] || chosen.length === 0) return [];
  const holds = ({ value }: Write): boolean => (isObject(value) ? Object.keys(value) : [String(value)]).every(allows);
  const rules = demands.flatMap(({ rule }) => rule ?? []);
  const meaning = { path, reads: [[]], holds };
  return [{ site, at: demands[0].entry.at, noun: "the label rules", meaning, cases: chosen, rules }];
}

/** The claims of one CRD that are about the same nodes, in whichever version. */
export function peersAmong(claims: readonly Claim[]): Claim[][] {
  const keyOf = ({ noun, meaning }: Claim): string =>
    [noun, ...[meaning.path, ...meaning.reads].map(formatPath)].join("\n");
  return [...groupBy(claims, ({ site }) => site.crd).values()].flatMap((own) => [...groupBy(own, keyOf).values()]);
}
