import { diffArrays } from "diff";
import {
  cloneJson,
  compareText,
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  jsonEquals,
  stringAt,
  valueAt,
} from "../common/json.ts";
import type { PatchEdit } from "../config/lock.ts";
import { formatPath, type PathStep, parseDocumentPath } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import type { Draft } from "./draft.ts";
import { SCOPES } from "./places.ts";

type Path = readonly PathStep[];

/** Maps that other tools add keys to, so that one which a patch creates is recorded key by key. */
const SHARED_MAP = /^metadata\.(?:annotations|labels)$/;

export function placeOf(crd: Crd, path: Path): JsonPath | undefined {
  return SCOPES.document.find(crd, path, undefined)[0];
}

export function nodeAt(crd: Crd, path: Path): Json | undefined {
  const place = placeOf(crd, path);
  return place && valueAt(crd, place);
}

function nameOf(item: Json | undefined): string | undefined {
  return stringAt(item, ["name"]);
}

function listEdits(path: Path, before: Json[], after: Json[]): PatchEdit[] {
  const at = formatPath(path);
  const areNamed = [before, after].every(
    (list) => new Set(list.flatMap((item) => nameOf(item) ?? [])).size === list.length,
  );
  const comparator = areNamed ? (a: Json, b: Json): boolean => nameOf(a) === nameOf(b) : jsonEquals;
  const [removed, others]: [PatchEdit[], PatchEdit[]] = [[], []];
  let [old, now] = [0, 0];
  for (const change of diffArrays(before, after, { comparator })) {
    for (let left = change.count; left > 0; left--) {
      if (change.removed) removed.push({ at, removed: before[old], index: old++ });
      else if (change.added) others.push({ at, added: after[now++] });
      else {
        const item: PathStep = { kind: "select", field: "name", value: nameOf(before[old]) ?? "" };
        others.push(...editsBetween(before[old++], after[now++], [...path, item]));
      }
    }
  }
  return [...removed, ...others];
}

/** What turns one value into another, in parts small enough to be undone beside other people's changes. */
export function editsBetween(before: Json | undefined, after: Json | undefined, path: Path = []): PatchEdit[] {
  if (jsonEquals(before, after)) return [];
  // What was empty is recorded whole, since undoing the parts of a list or a shared map takes it away.
  const old = before === undefined ? undefined : Object.keys(before ?? {}).length > 0 ? before : null;
  const hasParts = old !== undefined || Object.keys(after ?? {}).length > 0;
  const isSharedMap = SHARED_MAP.test(formatPath(path));
  if (isObject(after) && hasParts && (isSharedMap ? old === undefined || isObject(old) : isObject(before))) {
    const from = (before ?? {}) as JsonObject;
    return Object.keys({ ...from, ...after })
      .sort(compareText)
      .flatMap((name) => editsBetween(getOwn(from, name), getOwn(after, name), [...path, { kind: "property", name }]));
  }
  if (Array.isArray(after) && hasParts && (old === undefined || Array.isArray(old))) {
    const from = old ?? [];
    if (from.every(isObject) || jsonEquals(after.slice(0, from.length), from)) return listEdits(path, from, after);
  }
  return [cloneJson({ at: formatPath(path), set: after, was: before })];
}

/** Takes one edit back, if the CRD still holds what it left. */
function undoEdit(draft: Draft, { at, set, was, added, removed, index = 0 }: PatchEdit): boolean {
  const path = parseDocumentPath(at);
  const [parent, last] = [nodeAt(draft.value, path.slice(0, -1)), path.at(-1)];
  if (!isObject(parent) || last?.kind !== "property") return false;
  const now = getOwn(parent, last.name);
  if (added === undefined && removed === undefined) {
    if (!jsonEquals(now, set)) return false;
    if (was === undefined) delete parent[last.name];
    else draft.set(parent, last.name, cloneJson(was));
    return true;
  }
  if (!Array.isArray(now)) return false;
  if (removed === undefined) {
    const position = now.findLastIndex((item) => jsonEquals(item, added));
    if (position >= 0) draft.removeItem(now, position);
    return position >= 0;
  }
  const name = nameOf(removed);
  if (now.some((item) => (name === undefined ? jsonEquals(item, removed) : nameOf(item) === name))) return false;
  draft.insert(now, Math.min(index, now.length), cloneJson(removed), []);
  return true;
}

/** Takes back the edits that the CRD still holds, and returns them. */
export function undoPatches(draft: Draft, edits: readonly PatchEdit[]): PatchEdit[] {
  const isTaking = ({ set, added }: PatchEdit): boolean => set === undefined && added === undefined;
  const ordered = [...edits.filter((edit) => !isTaking(edit)), ...edits.filter(isTaking)];
  const undone = ordered.filter((edit) => undoEdit(draft, edit));
  for (const { at, added } of undone) {
    const path = parseDocumentPath(at).slice(0, added === undefined ? -1 : undefined);
    const [node, parent, last] = [nodeAt(draft.value, path), nodeAt(draft.value, path.slice(0, -1)), path.at(-1)];
    const isEmptied =
      (added !== undefined || SHARED_MAP.test(formatPath(path))) && Object.keys(node ?? {}).length === 0;
    if (isEmptied && isObject(parent) && last?.kind === "property") delete parent[last.name];
  }
  return undone;
}
