import { append } from "../../admission/causes.ts";
import { refusalCauses } from "../../admission/diagnostics.ts";
import type { LocatedCause, RuleOutcome } from "../../admission/types.ts";
import { groupBy } from "../../common/group.ts";
import { type JsonObject, type JsonPath, stringifyJson, valueAt } from "../../common/json.ts";
import { reportProgress } from "../../common/progress.ts";
import type { VersionModel } from "../../crd/model.ts";
import { ParsedRule } from "../../crd/rules.ts";
import { structuralOf } from "../../crd/structural.ts";
import type { ValidationRule } from "../../crd/types.ts";
import type { Request } from "../../synthesis/requests.ts";
import { ruleRefuses } from "../../synthesis/rule-search.ts";
import { shrinkRequest } from "../../synthesis/shrink.ts";
import type { OfflineCluster } from "../cases/offline.ts";
import type { Check } from "../checks.ts";
import type { Coverage, Covered, Sighting } from "../coverage.ts";
import { blamedPlace, keywordCheck } from "../keywords.ts";
import type { Mutant } from "../mutants.ts";
import { baseOf, type Candidates, keywordCandidates, nodeFor, onBase, ruleCandidates } from "./candidates.ts";

/** The places at which a repeated check is tried, before it is taken to be out of reach. */
const MAX_PLACES = 3;
const RECENT_REPLIES = 16;

/** A request that gives a check one result, and what the server says to it. */
export interface Suggestion {
  check: Check;
  passes: boolean;
  request: Request;
  /** The value that it is about. */
  focus: JsonPath;
  causes: LocatedCause[];
  base: JsonObject;
}

/** A result for a check. With a mutant, that must give the opposite one. */
interface Goal {
  check: Check;
  passes: boolean;
  mutant?: Mutant | undefined;
}

interface Reply {
  request: Request;
  object: JsonObject;
  causes: LocatedCause[];
  /** Of one rule, or else of all checks. */
  sightingsOf(rule?: ValidationRule): Sighting[];
}

/** A reply that meets a goal. */
interface Hit extends Goal {
  reply: Reply;
  at: JsonPath;
  /** How many causes are beside the point. */
  noise: number;
}

class Search {
  readonly #offline: OfflineCluster;
  readonly #coverage: Coverage;
  readonly #bases = new Map<VersionModel["written"], JsonObject>();
  /** By request, the least recently used first. */
  readonly #recent = new Map<string, Reply>();

  constructor(offline: OfflineCluster, coverage: Coverage) {
    this.#offline = offline;
    this.#coverage = coverage;
  }

  baseOf({ version }: Check): JsonObject {
    const base = this.#bases.get(version.written) ?? baseOf(version, this.#offline);
    this.#bases.set(version.written, base);
    return base;
  }

  /** The candidate with the fewest other causes, made as small as it can be without gaining one. */
  best(goals: readonly Goal[]): Hit | undefined {
    let best: Hit | undefined;
    const aimed = goals.map((goal) => ({ goal, candidates: this.#candidates(goal) }));
    for (const effort of ["quick", "thorough"] as const) {
      for (const { goal, candidates } of aimed) {
        for (const request of onBase(this.baseOf(goal.check), candidates[effort]())) {
          const hit = this.hit(goal, this.#send(goal, request));
          if (hit?.noise === 0) return this.#shrunk(hit);
          if (hit && hit.noise < (best?.noise ?? Number.POSITIVE_INFINITY)) best = hit;
        }
      }
    }
    return best && this.#shrunk(best);
  }

  hit({ check, passes, mutant }: Goal, reply: Reply): Hit | undefined {
    const { causes } = reply;
    const own = reply.sightingsOf(check.rule).filter((one) => one.check === check);
    const wanted = own.find(({ result }) => result === (passes ? "passed" : "failed"));
    const isRefused = check.rule
      ? causes.some(({ rule }) => rule === check.rule)
      : own.some(({ result }) => result === "failed");
    // A failure that ratcheting forgives would make a case that notices nothing.
    if (!wanted || isRefused === passes) return undefined;
    if (mutant && own.some((sighting) => this.#refuses(mutant, sighting, reply)) !== passes) return undefined;
    return { check, passes, mutant, reply, at: wanted.at, noise: causes.length - Number(!passes) };
  }

  #shrunk(first: Hit): Hit {
    let best = first;
    shrinkRequest(first.reply.request, this.baseOf(first.check), (request) => {
      const hit = this.hit(first, this.#send(first, request));
      // A value that equals the default stays, so that the case shows it.
      if (hit && hit.noise <= best.noise && valueAt(request.object, hit.at) !== undefined) best = hit;
      return best === hit;
    });
    return best;
  }

  #candidates({ check, passes, mutant }: Goal): Candidates {
    const { rule, keyword } = check;
    if (keyword) return keywordCandidates(check, keyword, mutant, passes, this.#offline);
    if (!mutant?.rule) return ruleCandidates(check, rule, rule, passes, this.#offline);
    const [holding, failing] = passes ? [rule, mutant.rule] : [mutant.rule, rule];
    // A rule may end in a comment.
    const aim = { ...rule, rule: `!(${holding.rule}\n) || (${failing.rule}\n)` };
    return ruleCandidates(check, rule, aim, false, this.#offline);
  }

  #refuses({ rule, keyword }: Mutant, { check, at }: Sighting, { object, request }: Reply): boolean {
    const { path, schema } = check;
    const [self = null, oldSelf] = [object, request.old].map((whole) => valueAt(whole, at));
    if (!rule) return Boolean(keyword && keywordCheck(schema, keyword, this.#offline)(self)?.length);
    const parsed = new ParsedRule(rule);
    const placed = { rule: parsed, node: structuralOf(nodeFor(parsed, check)), path };
    return ruleRefuses(placed, { kubernetes: this.#offline.kubernetes })({
      self,
      ...(oldSelf !== undefined && { oldSelf }),
    });
  }

  /** Every rule of a node runs for each request, and the search comes back to some again and again, such as the base. */
  #send({ check }: Goal, request: Request): Reply {
    const key = stringifyJson(request);
    const reply = this.#recent.get(key) ?? this.#sendAnew(check, request);
    this.#recent.delete(key);
    this.#recent.set(key, reply);
    if (this.#recent.size > RECENT_REPLIES) this.#recent.delete(this.#recent.keys().next().value as string);
    return reply;
  }

  #sendAnew(check: Check, request: Request): Reply {
    const { judge, kubernetes } = this.#offline;
    const { object, old, subresource } = request;
    const outcomes: RuleOutcome[] = [];
    const verdict = judge.judge(object, { old, subresource, onRule: (outcome) => outcomes.push(outcome) });
    const sightingsOf = (rule?: ValidationRule): Sighting[] => {
      const own: Sighting[] = [];
      for (const outcome of outcomes) if (!rule || outcome.rule === rule) append(own, this.#coverage.ofRule(outcome));
      return rule ? own : own.concat(this.#coverage.ofKeywords(check.version.schema, verdict, kubernetes));
    };
    return { request, object: verdict.object, causes: refusalCauses(verdict), sightingsOf };
  }
}

/** The nearest places, since they make the shortest cases. The same path in another version would add nothing. */
function likelyPlaces({ places }: Covered): Check[] {
  const byPath = groupBy(places, ({ crd, path }) => JSON.stringify([crd.metadata.name, path]));
  const firsts = Array.from(byPath.values(), ([first]) => first as Check);
  const others = places.filter((check) => !firsts.includes(check));
  return [...firsts.sort((a, b) => a.path.length - b.path.length), ...others].slice(0, MAX_PLACES);
}

/**
 * Finds cases for the mutants that survive, and then for the results that nothing gives. Refusals come before passes,
 * since each also makes other rules pass. `coverage` gains what they reach. `missed` are the checks with a mutant
 * for which no case was found.
 */
export function findSuggestions(
  offline: OfflineCluster,
  coverage: Coverage,
  survivors: ReadonlyMap<Check, readonly Mutant[]>,
): { suggestions: Suggestion[]; missed: Set<Check> } {
  const search = new Search(offline, coverage);
  const found = new Map<Covered, Hit[]>(coverage.all.map((covered) => [covered, []]));
  const missed = new Set<Check>();

  function pursue(covered: Covered, results: readonly boolean[], mutant?: Mutant): void {
    const hits = found.get(covered) ?? [];
    const goals = likelyPlaces(covered).flatMap((check) => results.map((passes) => ({ check, passes, mutant })));
    if (goals.some((goal) => hits.some(({ reply }) => search.hit(goal, reply)))) return;
    const hit = search.best(goals);
    if (!hit && mutant) missed.add(covered.places[0]);
    if (!hit) return;
    const sightings = hit.reply.sightingsOf();
    coverage.record(sightings);
    // To keep those of all the other checks too would take memory by the square of their number.
    const own = sightings.filter(({ check }) => covered.places.includes(check));
    hits.push({ ...hit, reply: { ...hit.reply, sightingsOf: () => own } });
  }

  const aims: Record<string, (covered: Covered) => void> = {
    mutants(covered) {
      for (const mutant of survivors.get(covered.places[0]) ?? []) pursue(covered, [false, true], mutant);
    },
    failures: (covered) => covered.failures > 0 || pursue(covered, [false]),
    passes: (covered) => covered.passes > 0 || pursue(covered, [true]),
  };
  for (const [name, aim] of Object.entries(aims)) {
    for (const [index, covered] of coverage.all.entries()) {
      reportProgress(`Looking for ${name}: rule ${index + 1} of ${coverage.all.length}`);
      aim(covered);
    }
  }
  const suggestions = [...found.values()].flat().map(({ check, passes, at, reply: { request, causes } }) => {
    const focus = check.keyword ? blamedPlace(check.keyword, at) : at;
    return { check, passes, request, focus, causes, base: search.baseOf(check) };
  });
  return { suggestions, missed };
}
