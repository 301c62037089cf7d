import type { Diagnostic } from "../common/diagnostic.ts";
import { cloneJson, getOwn, isObject, type JsonObject, jsonEquals, valueAt } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { fillPatchText, placeholdersOf, withTexts } from "../config/placeholders.ts";
import { configError } from "../config/reader.ts";
import { groupKindOf, type Selection, selects } from "../config/selection.ts";
import type { Config, Patch } from "../config/types.ts";
import { outlineGap } from "../crd/outline.ts";
import { formatJsonPath, formatPath, type PathPattern, type PathStep, startsWithPath } from "../crd/path.ts";
import type { Draft } from "./draft.ts";
import { SCOPES } from "./places.ts";
import { declareNames } from "./resource-names.ts";
import { type Match, select, selected } from "./select.ts";

type Path = readonly PathStep[];

/** The paths that are no longer there once a patch has run. */
function pathsTakenBy(patch: Patch): Path[] {
  return patch.paths.flatMap(({ value: path }): Path[] => {
    const last = path.at(-1);
    if (patch.remove === true) return [path];
    const changed = [...patch.remove, ...Object.keys(patch.set)];
    if (last?.kind === "select" && changed.includes(last.field)) return [path];
    return patch.scope === "document" ? patch.remove.map((name) => [...path, { kind: "property", name }]) : [];
  });
}

/** Whether an earlier run of the config would have taken a path away. What held the removed node must be there. */
function wasTaken(patches: readonly Patch[], { scope }: Patch, draft: Draft, path: Path): boolean {
  const taken = patches
    .filter((other) => other.scope === scope && selects(other, groupKindOf(draft.input.value)))
    .flatMap(pathsTakenBy);
  return taken.some(
    (gone) => startsWithPath(path, gone) && SCOPES[scope].find(draft.value, gone.slice(0, -1), undefined).length > 0,
  );
}

function removeNodes(matches: readonly Match[]): void {
  // Parents are found first, and each list is cut from its end, since a removal moves the later items.
  const doomed = new Map<unknown, { draft: Draft; keys: Set<string | number | undefined> }>();
  for (const { draft, place } of matches) {
    const parent = valueAt(draft.value, place.slice(0, -1));
    doomed.set(parent, {
      draft,
      keys: (doomed.get(parent)?.keys ?? new Set<string | number | undefined>()).add(place.at(-1)),
    });
  }
  for (const [parent, { draft, keys }] of doomed) {
    if (isObject(parent)) for (const key of keys) delete parent[String(key)];
    if (!Array.isArray(parent)) continue;
    for (const index of [...keys].map(Number).sort((a, b) => b - a)) draft.removeItem(parent, index);
  }
}

/** `set` at metadata.annotations or metadata.labels also holds for a CRD that has no such map yet. */
function createMetadataMaps(patch: Patch, drafts: readonly Draft[]): void {
  if (patch.scope !== "document" || Object.keys(patch.set).length === 0) return;
  for (const { value: path, at } of patch.paths) {
    const section = /^metadata\.(annotations|labels)$/.exec(formatPath(path))?.[1];
    if (!section) continue;
    for (const draft of selected(drafts, patch)) {
      const metadata = draft.value.metadata as unknown as JsonObject;
      if ((metadata[section] ?? null) === null) draft.set(metadata, section, {}, at);
    }
  }
}

/** The patch for one CRD, with `$(plural)` and its like filled in. */
function filledIn(patch: Patch, { value: crd, stem }: Draft): Patch {
  const placeholders = placeholdersOf(crd, stem);
  return withTexts(patch, ({ value }) => fillPatchText(value, placeholders));
}

/** Returns what is wrong, if the patch does not suit the node. */
function editNode(patch: Patch, draft: Draft, node: JsonObject): string | undefined {
  for (const key of patch.remove === true ? [] : patch.remove) delete node[key];
  for (const [key, value] of Object.entries(patch.set))
    draft.set(node, key, cloneJson(value), [...patch.at, "set", key]);
  for (const [key, items] of Object.entries(patch.append)) {
    const list = getOwn(node, key) ?? [];
    if (!Array.isArray(list)) return `cannot append to "${key}", which is no list`;
    if (items.length > 0) draft.set(node, key, list);
    for (const [index, item] of items.entries()) {
      const isPresent = list.some((present) => jsonEquals(present, item));
      if (!isPresent) draft.insert(list, list.length, cloneJson(item), [...patch.at, "append", key, index]);
    }
  }
  return undefined;
}

/** Whether an earlier run has made a removal in a CRD. The lock keeps these words. */
type IsGone = (draft: Draft, removal: string) => boolean;

function removalOf({ scope }: Patch, path: Path, key?: string): string {
  return `${scope === "schema" ? "path" : "at"} ${formatPath(path)}${key === undefined ? "" : ` key ${key}`}`;
}

function unknownKeys(config: Config, patch: Patch, matches: readonly Match[], isGone: IsGone): Diagnostic[] {
  const present = matches.flatMap(({ draft, place }) => Object.keys(valueAt(draft.value, place) ?? {}));
  return (patch.remove === true ? [] : patch.remove).flatMap((key, index) => {
    if (present.includes(key)) return [];
    if (matches.filter(({ draft, path }) => isGone(draft, removalOf(patch, path.value, key))).length > 0) return [];
    const message = `there is no key "${key}" to remove${didYouMean(key, present)}`;
    return configError(config, "unknown-path", [...patch.at, "remove", index], message);
  });
}

function applyPatch(config: Config, patch: Patch, matches: readonly Match[]): Diagnostic[] {
  if (patch.remove === true) removeNodes(matches);
  for (const { draft, path, place } of matches) {
    const node = valueAt(draft.value, place);
    let fault: string | undefined;
    if (patch.remove !== true)
      fault = isObject(node) ? editNode(filledIn(patch, draft), draft, node) : "it is no mapping, so it has no keys";
    const gap = outlineGap(draft.value);
    if (gap) fault = `the patch leaves the CRD without ${gap.wanted} at ${formatJsonPath(gap.path)}`;
    if (fault) return [configError(config, "bad-patch", path.at, `${draft.kind} ${formatPath(path.value)}: ${fault}`)];
  }
  return [];
}

/** Applies the patches in order. Finding nothing to remove is an error, unless it `isGone`. */
export function applyPatches(config: Config, drafts: readonly Draft[], isGone: IsGone): Diagnostic[] {
  const errors: Diagnostic[] = [];
  for (const [index, patch] of config.patches.entries()) {
    const mayLack = (draft: Draft, path: Path): boolean =>
      wasTaken(config.patches.slice(index), patch, draft, path) && isGone(draft, removalOf(patch, path));
    createMetadataMaps(patch, drafts);
    if (patch.scope === "schema" && Object.keys({ ...patch.set, ...patch.append }).length > 0)
      declareNames(drafts, patch as Selection<PathPattern>);
    const found = select(config, drafts, patch, SCOPES[patch.scope], mayLack);
    errors.push(...found.errors);
    if (found.matches.length > 0) errors.push(...unknownKeys(config, patch, found.matches, isGone));
    const failure = applyPatch(config, patch, found.matches);
    if (failure.length > 0) return [...errors, ...failure];
  }
  return errors;
}
