import type { LocatedCause } from "../../admission/types.ts";
import { valueClues } from "../../analysis/clues.ts";
import { Life } from "../../cluster/life.ts";
import { groupBy } from "../../common/group.ts";
import { isObject, type Json, type JsonObject, type JsonPath, valueAt } from "../../common/json.ts";
import { nodeAt } from "../../crd/documents.ts";
import { CrdModel, type VersionModel } from "../../crd/model.ts";
import { formatPath, type SchemaPath } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { present } from "../../synthesis/field-goals.ts";
import type { ObjectBuilder } from "../../synthesis/objects.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import type { Claim } from "./claims.ts";
import { spread } from "./plans.ts";
import { placeOf } from "./sketch.ts";
import type { Made } from "./stage.ts";
import { WholeCrd } from "./whole.ts";

/** A node that was given a value in no object that the server takes. */
export interface Unmet {
  claim: Claim;
  /** Why the likeliest object is refused. */
  causes: readonly LocatedCause[];
  /** Whether an object was found once the config's named rules were left out. */
  isTheirFault: boolean;
}

const CASES_TRIED = 12;

/** Why the server refuses to hold an object; nothing if it does. */
function refusalOf(object: JsonObject, version: VersionModel, kubernetes: Kubernetes): readonly LocatedCause[] {
  const life = new Life(version.crd, kubernetes);
  return life.write(object, version) ? [] : (life.refusal?.causes ?? []);
}

/** A copy that shares the rules that stay, by which causes are traced to their claims. */
function withoutRulesOf(claims: readonly Claim[], { crd }: WholeCrd, kubernetes: Kubernetes): WholeCrd {
  const gone = new Set<unknown>(claims.flatMap(({ rules }) => rules));
  const copy = (value: Json, key?: string): Json => {
    if (Array.isArray(value))
      return key === "x-kubernetes-validations"
        ? value.filter((rule) => !gone.has(rule))
        : value.map((item) => copy(item));
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([name, one]) => [name, copy(one, name)]))
      : value;
  };
  return new WholeCrd(new CrdModel(copy(crd.document as unknown as Json) as unknown as Crd), kubernetes);
}

/** An object with a case that holds for each claim. In round 0, only for those that do not hold of it yet. */
function withCases(start: Made, claims: readonly Claim[], round: number, stage: WholeCrd, version: VersionModel): Made {
  return claims.reduce((made, claim) => {
    const { holds } = claim.meaning;
    if (round === 0 && holds({ value: valueAt(made.object, made.at) ?? null })) return made;
    const goods = spread(claim.cases.filter(holds), CASES_TRIED);
    const write = goods[round] ?? goods[0];
    return write ? stage.drafted(version, claim, write.value, made) : made;
  }, start);
}

const VALUES_PER_FIELD = 16;
const MOST_ASSIGNMENTS = 2000;

/**
 * An object in which the plain fields that a claim reads have valid values of which it holds. They are chosen in turn,
 * each near the one before. The solver changes one field at a time, and loses its way in a long chain.
 */
function fieldByField({ object, at }: Made, { meaning }: Claim, { root, solver }: ObjectBuilder): Json | undefined {
  const places = meaning.reads
    .map((read) => [...at, ...placeOf(read)])
    .filter((place) => isScalarNode(nodeAt(root, place)) && valueAt(object, place) !== undefined);
  const put = (into: Json, place: JsonPath, value?: Json): Json => solver.samples.put(root, into, place, value) as Json;
  let left = MOST_ASSIGNMENTS;
  const assign = (draft: Json, [place, ...rest]: readonly JsonPath[], before: Json[]): Json | undefined => {
    if (!place) return draft;
    const node = nodeAt(root, place);
    let tried = 0;
    for (const value of solver.samples.candidates(node, valueClues(...before), undefined)) {
      if (left-- <= 0 || tried === VALUES_PER_FIELD) break;
      const next = put(draft, place, value);
      if (!meaning.holds({ value: valueAt(next, at) ?? null }) || !solver.isValid(node, value)) continue;
      tried++;
      const whole = assign(next, rest, [value]);
      if (whole) return whole;
    }
    return undefined;
  };
  return assign(
    places.reduce<Json>((draft, place) => put(draft, place), object),
    places,
    [],
  );
}

/** Looks, for each node of one version that has named rules, for an object with that node which the server takes. */
function unmetNodes(claims: readonly Claim[], whole: WholeCrd, kubernetes: Kubernetes): Unmet[] {
  const { name } = (claims[0] as Claim).site.version;
  const owners = new Map(claims.flatMap((claim) => claim.rules.map((rule) => [rule, claim])));
  // The search is slow where many rules fail at once, so objects start from the CRD without them, and the cases.
  const control = withoutRulesOf(claims, whole, kubernetes);
  const [version, plain] = [whole, control].map(({ crd }) => crd.version(name)) as [VersionModel, VersionModel];
  const nodes = [...groupBy(claims, ({ meaning }) => formatPath(meaning.path))].map(([, own]) => ({
    own,
    path: (own[0] as Claim).meaning.path,
  }));
  nodes.sort((a, b) => a.path.length - b.path.length);

  /** The simplest object with a node, which meets the claims on each node that it has, as far as cases can. */
  const draft = (simplest: Made, own: readonly Claim[], round: number): JsonObject =>
    nodes.reduce((object, node) => {
      const at = node.own === own ? simplest.at : control.placeOf(plain, node.path);
      if ((valueAt(object, at) ?? null) === null) return object;
      return withCases({ object, at }, node.own, node.own === own ? round : 0, control, plain).object;
    }, simplest.object);

  /** The cheapest first. */
  function* candidates(simplest: Made, own: readonly Claim[], path: SchemaPath): Generator<Json | undefined> {
    yield draft(simplest, own, 0);
    const builder = whole.builder(version);
    const repaired = (object: Json | undefined): Json | undefined =>
      object && builder.solver.repair(builder.root, object, { held: [present(simplest.at)] });
    yield repaired(draft(simplest, own, 0));
    yield builder.withSample(path)?.object;
    for (const claim of spread(own, CASES_TRIED)) yield repaired(fieldByField(simplest, claim, control.builder(plain)));
    for (let round = 1; round < CASES_TRIED; round++) yield repaired(draft(simplest, own, round));
  }

  return nodes.flatMap(({ own, path }) => {
    const simplest = control.builder(plain).withSample(path);
    if (!simplest) return { claim: own[0] as Claim, causes: [], isTheirFault: false };
    for (const object of candidates(simplest, own, path)) {
      if (isObject(object) && refusalOf(object, version, kubernetes).length === 0) return [];
    }
    const others = refusalOf(simplest.object, plain, kubernetes);
    const theirs = [draft(simplest, own, 0), simplest.object]
      .flatMap((object) => refusalOf(object, version, kubernetes))
      .filter(({ rule }) => rule);
    const [blamed = own[0] as Claim] = theirs.flatMap(({ rule }) => (rule && owners.get(rule)) || []);
    if (others.length > 0) return { claim: own[0] as Claim, causes: others, isTheirFault: false };
    return { claim: blamed, causes: theirs, isTheirFault: true };
  });
}

const SUSPECTS = 16;

/**
 * The claims of one version that no object was found to meet. One rule that every object must meet fails the nodes of
 * all the others with it, so where one cannot be met alone, that one is named.
 */
export function unmetAmong(claims: readonly Claim[], whole: WholeCrd, kubernetes: Kubernetes): Unmet[] {
  const found = unmetNodes(claims, whole, kubernetes);
  const faults = found.filter(({ isTheirFault }) => isTheirFault);
  const doubts = found.filter(({ isTheirFault }) => !isTheirFault);
  if (faults.length === 0) return doubts;
  const nearest = claims.toSorted((a, b) => a.meaning.path.length - b.meaning.path.length);
  for (const claim of [...new Set([...faults.map((fault) => fault.claim), ...nearest])].slice(0, SUSPECTS)) {
    const others = claims.filter((other) => other !== claim);
    const [alone] = unmetNodes([claim], withoutRulesOf(others, whole, kubernetes), kubernetes);
    if (alone?.isTheirFault) return [...doubts, alone];
  }
  return [...doubts, ...faults.slice(0, 1)];
}
