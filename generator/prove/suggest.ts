import { refusalCauses } from "../admission/diagnostics.ts";
import type { Judge, LocatedCause, RuleOutcome } from "../admission/types.ts";
import { stringifyJson } from "../common/json.ts";
import { reportProgress } from "../common/progress.ts";
import type { VersionModel } from "../crd/model.ts";
import { formatPath } from "../crd/path.ts";
import { ParsedRule } from "../crd/rules.ts";
import type { ValidationRule } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { fullListsRequests } from "../synthesis/full-lists.ts";
import type { Request } from "../synthesis/requests.ts";
import { ruleRequests } from "../synthesis/rule-search.ts";
import { shrinkRequest } from "../synthesis/shrink.ts";
import { type Coverage, countOutcome, type RuleCoverage } from "./coverage.ts";

type Result = "passed" | "failed";

/** A request that gives a rule one result, and what the server says to it. */
export interface Suggestion {
  covered: RuleCoverage;
  result: Result;
  request: Request;
  causes: LocatedCause[];
}

export interface Suggestions {
  cases: Suggestion[];
  /** The coverage that the fixtures and these cases have together. */
  coverage: Coverage;
}

interface Answer {
  request: Request;
  causes: LocatedCause[];
  outcomes: RuleOutcome[];
}

function answerTo(judge: Judge, request: Request): Answer {
  const outcomes: RuleOutcome[] = [];
  const { object, old, subresource } = request;
  const verdict = judge.judge(object, { old, subresource, onRule: (outcome) => outcomes.push(outcome) });
  return { request, causes: refusalCauses(verdict), outcomes };
}

/** How many causes are beside the point; undefined if the rule does not give the result. */
function noiseOf({ causes, outcomes }: Answer, rule: ValidationRule, result: Result): number | undefined {
  if (!outcomes.some((outcome) => outcome.rule === rule && outcome.result === result)) return undefined;
  // A failure that ratcheting forgives would make a case that notices nothing.
  if (result === "failed" && !causes.some((cause) => cause.rule === rule)) return undefined;
  return causes.length - Number(result === "failed");
}

function inVersion({ object, old, ...rest }: Request, apiVersion: string): Request {
  return { ...rest, object: { ...object, apiVersion }, ...(old && { old: { ...old, apiVersion } }) };
}

/** The version without those checks of a rule's node that the server lets fail beside the rule. */
function withRuleAlone({ place: { version, path, schema }, rule }: RuleCoverage): VersionModel {
  const { "x-kubernetes-list-type": _type, "x-kubernetes-list-map-keys": _keys, pattern: _pattern, ...rest } = schema;
  const { pattern: _itemPattern, ...items } = schema.items ?? {};
  const alone = { ...rest, ...(schema.items && { items }), "x-kubernetes-validations": [rule] };
  return version.withSchemaAt(path, alone);
}

/** Some rules fail only together with another, such as a second one about the same list's duplicates. */
function* candidatesFor(covered: RuleCoverage, result: Result, kubernetes: Kubernetes): Generator<Request> {
  const site = { ...covered.place, rule: new ParsedRule(covered.rule) };
  if (result === "failed") yield* fullListsRequests(site, site.rule, { kubernetes });
  yield* ruleRequests(site, result === "passed", { kubernetes });
  yield* ruleRequests({ ...site, version: withRuleAlone(covered) }, result === "passed", { kubernetes });
}

/** The candidate with the fewest other causes, made as small as it can be without gaining one. */
function bestAnswer(
  judge: Judge,
  candidates: Iterable<Request>,
  rule: ValidationRule,
  result: Result,
): Answer | undefined {
  let best: Request | undefined;
  let least = Number.POSITIVE_INFINITY;
  const isAtLeastAsGood = (request: Request): boolean => {
    const noise = noiseOf(answerTo(judge, request), rule, result);
    if (noise === undefined || noise > least) return false;
    least = noise;
    return true;
  };
  for (const request of candidates) {
    const before = least;
    if (isAtLeastAsGood(request) && least < before) best = request;
    if (least === 0) break;
  }
  return best && answerTo(judge, shrinkRequest(best, isAtLeastAsGood));
}

/** Finds cases for the results that no fixture gives. Refusals come first, since each also makes other rules pass. */
export function suggestCases(judge: Judge, existing: Coverage, kubernetes: Kubernetes): Suggestions {
  const coverage = new Map(Array.from(existing, ([rule, covered]) => [rule, { ...covered }]));
  const cases: Suggestion[] = [];
  // What was found for a rule in one version nearly always serves in the next.
  const found = new Map<string, Answer | undefined>();

  function search(covered: RuleCoverage, result: Result): Answer | undefined {
    const { place, rule } = covered;
    const { crd, version, path } = place;
    const key = stringifyJson([crd.metadata.name, formatPath(path), rule, result]);
    const earlier = found.get(key);
    const reused = earlier && answerTo(judge, inVersion(earlier.request, version.apiVersion));
    if (reused && noiseOf(reused, rule, result) !== undefined && reused.causes.length <= earlier.causes.length) {
      return reused;
    }
    const answer = bestAnswer(judge, candidatesFor(covered, result, kubernetes), rule, result);
    found.set(key, answer);
    return answer;
  }

  for (const [result, count] of [
    ["failed", "failures"],
    ["passed", "passes"],
  ] as const) {
    for (const [index, covered] of [...coverage.values()].entries()) {
      if (covered[count] > 0) continue;
      reportProgress(`Looking for ${count}: rule ${index + 1} of ${coverage.size}`);
      const answer = search(covered, result);
      if (!answer) continue;
      cases.push({ covered, result, request: answer.request, causes: answer.causes });
      for (const outcome of answer.outcomes) countOutcome(coverage, outcome);
    }
  }
  const order = new Map([...coverage.values()].map((covered, index) => [covered, index]));
  return { cases: cases.sort((a, b) => (order.get(a.covered) ?? 0) - (order.get(b.covered) ?? 0)), coverage };
}
