import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  jsonEquals,
  setOwn,
  stringAt,
} from "../../common/json.ts";
import type { ConfigFile } from "../../config/shape.ts";
import type { FoundRule } from "../../config/written-rules.ts";
import { documentPathOf, formatPath, type PathStep, schemaPathOf } from "../../schema/path.ts";
import type { Crd } from "../../schema/types.ts";

type WrittenPatch = NonNullable<ConfigFile["patches"]>[number];

/** A place in the base CRD as an `at`. The only list on the way is that of the versions. */
function stepsTo(crd: Crd, place: JsonPath): PathStep[] {
  return place.map((step) =>
    typeof step === "string"
      ? { kind: "property", name: step }
      : { kind: "select", field: "name", value: crd.spec.versions[step]?.name ?? "" },
  );
}

function addressOf(crd: Crd, place: JsonPath): WrittenPatch {
  const kinds = [crd.spec.names.kind];
  const node = schemaPathOf(place);
  if (!node || documentPathOf(0, node).length !== place.length) return { kinds, at: formatPath(stepsTo(crd, place)) };
  const { versions } = crd.spec;
  return {
    kinds,
    ...(versions.length > 1 && { versions: [versions[Number(place[2])]?.name ?? ""] }),
    path: formatPath(node),
  };
}

function removal(crd: Crd, list: JsonPath, field: string, value: string): WrittenPatch {
  return {
    kinds: [crd.spec.names.kind],
    at: formatPath([...stepsTo(crd, list), { kind: "select", field, value }]),
    remove: true,
  };
}

function namesOf(list: Json[]): (string | undefined)[] {
  return list.map((item) => stringAt(item, ["name"]));
}

/** The names of the items that were taken out, if that is all that happened to a list. */
function removedNames(before: Json[], after: Json[]): string[] | undefined {
  const [names, left] = [namesOf(before), namesOf(after)];
  if (!names.every((name) => name !== undefined)) return undefined;
  const kept = before.filter((_, index) => left.includes(names[index]));
  return jsonEquals(kept, after) ? [...new Set(names.filter((name) => !left.includes(name)))] : undefined;
}

function appendedItems(before: Json[], after: Json[]): Json[] | undefined {
  const added = after.slice(before.length);
  const areNew = added.every((item) => after.filter((other) => jsonEquals(other, item)).length === 1);
  return areNew && jsonEquals(after.slice(0, before.length), before) ? added : undefined;
}

function patchesAt(crd: Crd, place: JsonPath, before: JsonObject, after: JsonObject): WrittenPatch[] {
  const isCompared = (key: string): boolean => key !== "x-kubernetes-validations" || place.at(-1) === "properties";
  const [set, append]: [JsonObject, Record<string, Json[]>] = [{}, {}];
  const nested = Object.entries(after).flatMap(([key, now]): WrittenPatch[] => {
    const old = getOwn(before, key);
    if (!isCompared(key) || jsonEquals(old, now)) return [];
    if (isObject(old) && isObject(now)) return patchesAt(crd, [...place, key], old, now);
    if (Array.isArray(old) && Array.isArray(now)) {
      if ((old as unknown) === crd.spec.versions && jsonEquals(namesOf(old), namesOf(now))) {
        return old.flatMap((version, index) =>
          patchesAt(crd, [...place, key, index], version as JsonObject, now[index] as JsonObject),
        );
      }
      const [removed, added] = [removedNames(old, now), appendedItems(old, now)];
      if (removed) return removed.map((name) => removal(crd, [...place, key], "name", name));
      if (added) setOwn(append, key, added);
      if (added) return [];
    }
    setOwn(set, key, now);
    return [];
  });
  const remove = Object.keys(before).filter((key) => isCompared(key) && !Object.hasOwn(after, key));
  const actions = Object.entries({ remove, set, append }).filter(([, action]) => Object.keys(action).length > 0);
  return actions.length > 0 ? [{ ...addressOf(crd, place), ...Object.fromEntries(actions) }, ...nested] : nested;
}

/** The patches that turn a base CRD into the patched one, rules aside. */
export function patchesBetween(base: Crd, patched: Crd): WrittenPatch[] {
  return patchesAt(base, [], base as unknown as JsonObject, patched as unknown as JsonObject);
}

/** A patch that takes one of a base CRD's rules away. */
export function ruleRemoval(found: FoundRule): WrittenPatch {
  const list = [...documentPathOf(found.versionIndex, found.path), "x-kubernetes-validations"];
  return removal(found.crd, list, "rule", found.rule.rule);
}
