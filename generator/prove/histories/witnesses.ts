import type { LocatedCause } from "../../admission/types.ts";
import { Life } from "../../cluster/life.ts";
import { groupBy } from "../../common/group.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../../common/json.ts";
import { CrdModel, type VersionModel } from "../../crd/model.ts";
import { formatPath } from "../../crd/path.ts";
import type { Crd, ValidationRule } from "../../crd/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { present } from "../../synthesis/field-goals.ts";
import type { Claim } from "./claims.ts";
import { spread } from "./plans.ts";
import type { Made } from "./stage.ts";
import { WholeCrd } from "./whole.ts";

/** A node that was given a value in no object that the server takes. */
export interface Unmet {
  claim: Claim;
  /** Why the simplest object is refused. */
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

function withoutRules(crd: Crd, rules: ReadonlySet<ValidationRule>): CrdModel {
  const copy = (value: Json): Json => {
    if (Array.isArray(value)) return value.filter((item) => !rules.has(item as unknown as ValidationRule)).map(copy);
    return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, one]) => [key, copy(one)])) : value;
  };
  return new CrdModel(copy(crd as unknown as Json) as unknown as Crd);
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

/** Looks, for each node of one version that has named rules, for an object with that node which the server takes. */
export function unmetAmong(claims: readonly Claim[], whole: WholeCrd, kubernetes: Kubernetes): Unmet[] {
  const { name } = (claims[0] as Claim).site.version;
  const owners = new Map(claims.flatMap((claim) => claim.rules.map((rule) => [rule, claim])));
  // The search is slow where many rules fail at once, so objects start from the CRD without them, and the cases.
  const control = new WholeCrd(withoutRules(whole.crd.document, new Set(owners.keys())), kubernetes);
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

  return nodes.flatMap(({ own, path }) => {
    const simplest = control.builder(plain).withSample(path);
    const isTaken = (object: Json | undefined): boolean =>
      isObject(object) && refusalOf(object, version, kubernetes).length === 0;
    const repaired = (object: JsonObject): Json | undefined => {
      const { root, solver } = whole.builder(version);
      return solver.repair(root, object, { held: [present(simplest?.at ?? [])] });
    };
    const first = simplest && draft(simplest, own, 0);
    const causes = first ? refusalOf(first, version, kubernetes) : [];
    if (simplest && first) {
      if (causes.length === 0 || isTaken(repaired(first)) || isTaken(whole.builder(version).withSample(path)?.object))
        return [];
      for (let round = 1; round < CASES_TRIED; round++) if (isTaken(repaired(draft(simplest, own, round)))) return [];
    }
    const isTheirFault = simplest !== undefined && refusalOf(simplest.object, plain, kubernetes).length === 0;
    const blamed = causes.flatMap(({ rule }) => (rule && owners.get(rule)) || [])[0];
    return { claim: blamed ?? (own[0] as Claim), causes, isTheirFault };
  });
}
