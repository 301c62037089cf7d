import { groupBy } from "../../common/group.ts";
import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  jsonEquals,
  stringAt,
  valueAt,
} from "../../common/json.ts";
import type { WrittenPatch } from "../../config/patches.ts";
import { ruleIdentity } from "../../config/rule-identity.ts";
import type { FoundRule } from "../../config/written-rules.ts";
import { documentPathOf, formatPath, type PathStep, schemaPathOf } from "../../crd/path.ts";
import { sitesAt } from "../../crd/sites.ts";
import type { Crd } from "../../crd/types.ts";
import type { Wanted } from "./join.ts";
import { RULES } from "./survey.ts";

type WantedPatch = Wanted<WrittenPatch>;

/** The step to one item of a list, by a field that no other item shares; undefined if it has none. */
function stepToItem(list: readonly Json[], index: number): PathStep | undefined {
  const item = list[index];
  const field = ["name", ...Object.keys(isObject(item) ? item : {})].find((key) => {
    const value = stringAt(item, [key]);
    return value !== undefined && list.filter((other) => stringAt(other, [key]) === value).length === 1;
  });
  if (field !== undefined) return { kind: "select", field, value: stringAt(item, [field]) ?? "" };
  return list.length === 1 ? { kind: "items" } : undefined;
}

/** A place in a CRD as an `at`; undefined where no path picks it alone. */
export function stepsTo(crd: Crd, place: JsonPath): PathStep[] | undefined {
  const steps = place.map((step, depth): PathStep | undefined =>
    typeof step === "string"
      ? { kind: "property", name: step }
      : stepToItem(valueAt(crd, place.slice(0, depth)) as Json[], step),
  );
  return steps.every((step) => step !== undefined) ? steps : undefined;
}

/** The only lists on the way to a patch are those of versions and of rules, whose items can be told apart. */
function atOf(crd: Crd, place: JsonPath, ...more: PathStep[]): string {
  return formatPath([...(stepsTo(crd, place) ?? []), ...more]);
}

function patchAt(crd: Crd, place: JsonPath, action: WrittenPatch): WantedPatch {
  const node = schemaPathOf(place);
  if (!node || documentPathOf(0, node).length !== place.length)
    return { crd, entry: { at: atOf(crd, place), ...action } };
  return { crd, version: crd.spec.versions[Number(place[2])]?.name, entry: { path: formatPath(node), ...action } };
}

function removal(crd: Crd, list: JsonPath, field: string, value: string): WantedPatch {
  return { crd, entry: { at: atOf(crd, list, { kind: "select", field, value }), remove: true } };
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

/**
 * The patches, of one key each, that turn a CRD into another. Rules that a node keeps or gains are left aside, unless
 * `configRules` says what the config's own rules are known by. Then the others are patched one by one, never as a list,
 * so that whatever the config later does to that node still gets through.
 */
export function patchesBetween(crd: Crd, patched: Crd, configRules?: ReadonlySet<string>): WantedPatch[] {
  function ofRules(place: JsonPath, old: Json[], now: Json[]): WantedPatch[] {
    const [before, after] = [groupBy(old, ruleIdentity), groupBy(now, ruleIdentity)];
    const changes = [...before].flatMap(([name, rules]) => {
      const successors = after.get(name);
      if (configRules?.has(name) || jsonEquals(rules, successors)) return [];
      return rules.flatMap((rule, index) => {
        const successor = successors?.[index];
        if (successor)
          return ofObject([...place, RULES, old.indexOf(rule)], rule as JsonObject, successor as JsonObject);
        const field = !successors && stringAt(rule, ["message"]) ? "message" : "rule";
        const isRemoved = field === "message" && index > 0;
        return isRemoved ? [] : removal(crd, [...place, RULES], field, stringAt(rule, [field]) ?? "");
      });
    });
    const added = [...after].flatMap(([name, rules]) =>
      configRules?.has(name) ? [] : rules.slice(before.get(name)?.length),
    );
    return added.length > 0 ? [...changes, patchAt(crd, place, { append: { [RULES]: added } })] : changes;
  }

  function ofVersions(place: JsonPath, old: Json[], now: Json[]): WantedPatch[] {
    const [names, left] = [namesOf(old), namesOf(now)];
    const changes = old.flatMap((version, index) => {
      const successor = now[left.indexOf(names[index])];
      if (!successor) return removal(crd, [...place, "versions"], "name", names[index] ?? "");
      return ofObject([...place, "versions", index], version as JsonObject, successor as JsonObject);
    });
    const added = now.filter((_, index) => !names.includes(left[index]));
    return added.length > 0 ? [...changes, patchAt(crd, place, { append: { versions: added } })] : changes;
  }

  function ofList(place: JsonPath, key: string, old: Json[], now: Json[]): WantedPatch[] | undefined {
    if ((old as unknown) === crd.spec.versions && (configRules || jsonEquals(namesOf(old), namesOf(now)))) {
      return ofVersions(place, old, now);
    }
    const [removed, added] = [removedNames(old, now), appendedItems(old, now)];
    if (removed) return removed.map((name) => removal(crd, [...place, key], "name", name));
    return added && [patchAt(crd, place, { append: { [key]: added } })];
  }

  function ofObject(place: JsonPath, before: JsonObject, after: JsonObject): WantedPatch[] {
    const [oldRules = [], newRules = []] = [before[RULES], after[RULES]];
    const ofEach =
      configRules && Array.isArray(oldRules) && Array.isArray(newRules) && ofRules(place, oldRules, newRules);
    const gone = Object.keys(before).filter((key) => !Object.hasOwn(after, key) && !(ofEach && key === RULES));
    const changes = Object.entries(after).flatMap(([key, now]): WantedPatch[] => {
      const old = getOwn(before, key);
      if ((key === RULES && Array.isArray(now)) || jsonEquals(old, now)) return [];
      if (isObject(old) && isObject(now)) return ofObject([...place, key], old, now);
      const listed = Array.isArray(old) && Array.isArray(now) ? ofList(place, key, old, now) : undefined;
      return listed ?? [patchAt(crd, place, { set: { [key]: now } })];
    });
    return [...gone.map((key) => patchAt(crd, place, { remove: [key] })), ...changes, ...(ofEach || [])];
  }

  return ofObject([], crd as unknown as JsonObject, patched as unknown as JsonObject);
}

/** A patch that takes one of a base CRD's rules away, unless the whole list goes. */
export function ruleRemoval(found: FoundRule, patched: Crd): WantedPatch[] {
  const site = sitesAt(patched, found.path).find(({ version }) => version.name === found.version.name);
  const list = [...documentPathOf(found.version.index, found.path), RULES];
  return site?.schema[RULES] ? [removal(found.crd, list, "rule", found.rule.rule)] : [];
}
