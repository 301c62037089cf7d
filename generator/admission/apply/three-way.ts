import { getOwn, isObject, type Json, type JsonObject, jsonEquals, setOwn } from "../../common/json.ts";

const isEmpty = (object: JsonObject): boolean => Object.keys(object).length === 0;

/** A copy without null fields, in lists' items too. Null items stay. */
export function withoutNulls<T extends Json>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutNulls) as T;
  if (!isObject(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(fields.map(([key, field]) => [key, withoutNulls(field)])) as T;
}

/** The JSON merge patch from one object to another. */
function patchBetween(from: JsonObject, to: JsonObject): JsonObject {
  const patch: JsonObject = {};
  for (const key of Object.keys(from)) if (!Object.hasOwn(to, key)) setOwn(patch, key, null);
  for (const [key, value] of Object.entries(to)) {
    const before = getOwn(from, key);
    if (!jsonEquals(before, value))
      setOwn(patch, key, isObject(before) && isObject(value) ? patchBetween(before, value) : value);
  }
  return patch;
}

/** The part of a patch that removes, or the part that sets. */
function partOf(patch: JsonObject, removes: boolean): JsonObject {
  const part: JsonObject = {};
  for (const [key, value] of Object.entries(patch)) {
    if (isObject(value) && !isEmpty(value)) {
      const inside = partOf(value, removes);
      if (!isEmpty(inside)) setOwn(part, key, inside);
    } else if ((value === null) === removes) {
      setOwn(part, key, value);
    }
  }
  return part;
}

export function applyPatch(object: JsonObject, patch: JsonObject): JsonObject {
  const result = { ...object };
  for (const [key, value] of Object.entries(patch)) {
    const before = getOwn(object, key);
    if (value === null) delete result[key];
    else if (!isObject(before)) setOwn(result, key, withoutNulls(value));
    // A list that takes the place of an object keeps its nulls.
    else setOwn(result, key, isObject(value) ? applyPatch(before, value) : value);
  }
  return result;
}

/** What kubectl sends: it removes what the manifest dropped since `last`, and sets what differs from `live`. */
export function threeWayPatch(last: JsonObject, manifest: JsonObject, live: JsonObject): JsonObject {
  return applyPatch(partOf(patchBetween(last, manifest), true), partOf(patchBetween(live, manifest), false));
}
