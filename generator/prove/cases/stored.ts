import { type Diagnostic, error } from "../../common/diagnostic.ts";
import { getOwn, isObject, type Json, type JsonPath, stringifyJson } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { truncate } from "../../common/wording.ts";
import { formatJsonPath } from "../../crd/path.ts";

const MAX_SHOWN = 120;

interface Mismatch {
  path: JsonPath;
  wanted: Json;
  found: Json | undefined;
}

/** A mapping may leave keys out, a list needs every item, and null also stands for a field that is absent. */
export function mismatches(wanted: Json, found: Json | undefined, path: JsonPath = []): Mismatch[] {
  if (isObject(wanted) && isObject(found)) {
    return Object.entries(wanted).flatMap(([key, part]) => mismatches(part, getOwn(found, key), [...path, key]));
  }
  if (Array.isArray(wanted) && Array.isArray(found) && wanted.length === found.length) {
    return wanted.flatMap((item, index) => mismatches(item, found[index], [...path, index]));
  }
  return wanted === (found ?? null) ? [] : [{ path, wanted, found }];
}

export function mismatchError({ path, wanted, found }: Mismatch, stored: Located): Diagnostic {
  const show = (value: Json | undefined): string =>
    value === undefined ? "nothing" : truncate(stringifyJson(value), MAX_SHOWN);
  const message = `expected ${show(wanted ?? undefined)} to be stored here, but the server stores ${show(found)}`;
  return error("not-stored", message, { ...stored.locate(path), field: formatJsonPath(path) });
}
