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

/** Objects that have the node of some claims: the simplest, then some with a case of each that holds. */
function* candidates(whole: WholeCrd, version: VersionModel, claims: readonly Claim[], start?: Made): Generator<Made> {
  const { path } = (claims[0] as Claim).meaning;
  const builder = whole.builder(version);
  const { root, solver } = builder;
  const simplest = builder.withSample(path);
  if (!simplest) return;
  yield simplest;
  const { at } = simplest;
  const repaired = (draft: Json): Made[] => {
    const object = solver.repair(root, draft, { held: [present(at)] });
    return isObject(object) ? [{ object, at }] : [];
  };
  const base = solver.samples.put(root, start?.object, at, valueAt(start?.object, at) ?? valueAt(simplest.object, at));
  const first = { object: start ? (base as JsonObject) : simplest.object, at };
  yield* repaired(first.object);
  const goods = claims.map((claim) => spread(claim.cases.filter(claim.meaning.holds), CASES_TRIED));
  for (let round = 0; round < Math.max(...goods.map(({ length }) => length)); round++) {
    const draft = claims.reduce((made, claim, index) => {
      const write = goods[index]?.[round] ?? goods[index]?.[0];
      const now = valueAt(made.object, at) ?? null;
      return write && (round > 0 || !claim.meaning.holds({ value: now }))
        ? whole.drafted(version, claim, write.value, made)
        : made;
    }, first);
    yield* repaired(draft.object);
  }
}

/** Looks, for each node of one version that has named rules, for an object with that node which the server takes. */
export function unmetAmong(claims: readonly Claim[], whole: WholeCrd, kubernetes: Kubernetes): Unmet[] {
  const { name } = (claims[0] as Claim).site.version;
  const version = whole.crd.version(name) as VersionModel;
  const owners = new Map(claims.flatMap((claim) => claim.rules.map((rule) => [rule, claim])));
  const sorted = claims.toSorted((a, b) => a.meaning.path.length - b.meaning.path.length);
  let control: WholeCrd | undefined;
  // What satisfies the nodes above is the start for those below.
  let witness: Made | undefined;
  return [...groupBy(sorted, ({ meaning }) => formatPath(meaning.path)).values()].flatMap((own) => {
    let causes: readonly LocatedCause[] | undefined;
    for (const made of candidates(whole, version, own, witness)) {
      const found = refusalOf(made.object, version, kubernetes);
      if (found.length === 0) {
        witness ??= made;
        return [];
      }
      causes ??= found;
    }
    control ??= new WholeCrd(withoutRules(whole.crd.document, new Set(owners.keys())), kubernetes);
    const plain = control.crd.version(name) as VersionModel;
    const sample = control.builder(plain).withSample((own[0] as Claim).meaning.path);
    const isTheirFault = sample !== undefined && refusalOf(sample.object, plain, kubernetes).length === 0;
    const blamed = causes?.flatMap(({ rule }) => (rule && owners.get(rule)) || [])[0];
    return { claim: blamed ?? (own[0] as Claim), causes: causes ?? [], isTheirFault };
  });
}
