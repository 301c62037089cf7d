import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import {
  cloneJson,
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  jsonEquals,
  setOwn,
  stringAt,
} from "../common/json.ts";
import { type CrdEdits, type PatchEdit, type RuleEdit, ruleKey } from "../config/lock.ts";
import { configError } from "../config/reader.ts";
import { canonicalCel, ruleFingerprint, ruleIdentity, ruleOptions } from "../config/rule-identity.ts";
import type { InjectedRule } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { documentPathOf, formatPath, type PathStep, parseDocumentPath, parseSchemaPath } from "../crd/path.ts";
import type { SchemaSite } from "../crd/sites.ts";
import type { Crd } from "../crd/types.ts";
import type { EntryLayout } from "../yaml/entry-layout.ts";
import type { Draft } from "./draft.ts";
import { editsBetween, nodeAt, placeOf, undoPatches } from "./undo-patches.ts";

const RULES = "x-kubernetes-validations";

/** What is known of a CRD that is patched in place. */
export interface History {
  edits?: CrdEdits | undefined;
  /** The edits of the other configs that patch it, by their names. */
  others?: ReadonlyMap<string, CrdEdits>;
  /** Where the lock does not keep what the patches removed: it is of format 1, or there is none. */
  unrecorded?: "format 1" | "no lock" | undefined;
  layoutAt?(place: JsonPath, isTaken: boolean): EntryLayout;
}

/** An entry that is back as it was before a patch, and whose text is still to be put back. */
export interface Restored {
  place: JsonPath;
  layout: EntryLayout;
}

export function ruleEditAt({ version, path }: SchemaSite, rule: unknown): RuleEdit {
  return { version: version.name, path: formatPath(path), knownBy: ruleIdentity(rule) };
}

function listPathOf({ version, path }: RuleEdit): PathStep[] {
  return [...documentPathOf(0, parseSchemaPath(path)), RULES].map((name) =>
    typeof name === "string" ? { kind: "property", name } : { kind: "select", field: "name", value: version },
  );
}

function listAt(crd: Crd, path: readonly PathStep[]): Json[] | undefined {
  const list = nodeAt(crd, path);
  return Array.isArray(list) ? list : undefined;
}

function namesakesIn(crd: Crd, edit: RuleEdit): Json[] {
  return listAt(crd, listPathOf(edit))?.filter((rule) => ruleIdentity(rule) === edit.knownBy) ?? [];
}

/** Where the entry that an edit replaced or removed stands in a CRD, if it is there as it was. */
function placeOfOriginal(crd: Crd, { at, was, removed }: PatchEdit): JsonPath | undefined {
  const path = parseDocumentPath(at);
  const place = placeOf(crd, path);
  if (removed === undefined) return jsonEquals(nodeAt(crd, path), was) ? place : undefined;
  const index = listAt(crd, path)?.findIndex((item) => jsonEquals(item, removed)) ?? -1;
  return place && index >= 0 ? [...place, index] : undefined;
}

function layoutOf({ text, after, below }: PatchEdit): EntryLayout {
  return cloneJson({ text, after, below });
}

/**
 * A CRD that is patched in place. What the last run did to it is undone first, so that the config meets the CRD as
 * it would be without crdsmith. What the config then does is recorded for the next run.
 */
export class InPlace {
  readonly diagnostics: Diagnostic[] = [];
  readonly #draft: Draft;
  readonly #history: History;
  readonly #takesAsDone: boolean;
  /** The keys of the rules that are as the lock knows them, and so the config's to change. */
  readonly #followed = new Set<string>();
  readonly #undoneRules: RuleEdit[];
  readonly #undonePatches: PatchEdit[];
  readonly #gone = new Set<string>();
  #patches: PatchEdit[] = [];
  /** The CRD before the step that is under way: the patches, then the rules. */
  #before: Crd;

  /** `mayBeOutput` is for a CRD that looks as if this config had been run on it. */
  constructor(draft: Draft, history: History, mayBeOutput: boolean) {
    this.#draft = draft;
    this.#history = history;
    this.#takesAsDone = history.unrecorded === "format 1" || (history.unrecorded === "no lock" && mayBeOutput);
    this.#undoneRules = (history.edits?.rules ?? []).filter((edit) => this.#undoRule(edit));
    this.#undonePatches = undoPatches(draft, history.edits?.patches ?? []);
    this.#before = cloneJson(draft.value);
  }

  /** Whether a patch had removed something before any lock could keep it. */
  isGone(removal: string): boolean {
    const isGone = this.#takesAsDone || (this.#history.edits?.gone?.includes(removal) ?? false);
    if (isGone) this.#gone.add(removal);
    return isGone;
  }

  mayReplace(site: SchemaSite, rule: unknown): boolean {
    return this.#followed.has(ruleKey(ruleEditAt(site, rule)));
  }

  /** Call it between the patches and the rules. Returns an error for each patch that would undo another config's. */
  recordPatches(config: Config): Diagnostic[] {
    const { value, kind } = this.#draft;
    const edits = editsBetween(this.#before as unknown as Json, value as unknown as Json);
    this.#patches = edits.map((edit) => cloneJson({ ...edit, ...this.#layoutFor(edit) }));
    this.#before = cloneJson(value);
    const undoes = (ours: PatchEdit, theirs: PatchEdit): boolean =>
      ours.at === theirs.at &&
      jsonEquals([ours.was, ours.removed], [theirs.set, theirs.added]) &&
      (ours.added === undefined || jsonEquals(ours.added, theirs.removed));
    return [...(this.#history.others ?? [])].flatMap(([name, { patches = [] }]) =>
      edits
        .filter((ours) => patches.some((theirs) => undoes(ours, theirs)))
        .map(({ at }) => {
          const message = `${kind} ${at}: a patch here would undo one of ${name}, which patches this CRD in place too`;
          return configError(config, "output-clash", ["patches"], message, "Give one of them an output folder.");
        }),
    );
  }

  /** Call it last. */
  finish(
    requests: readonly { site: SchemaSite; rule: unknown }[],
    injected: readonly InjectedRule[],
  ): { edits: CrdEdits; restored: Restored[] } {
    const asked = new Set(requests.map(({ site, rule }) => ruleKey(ruleEditAt(site, rule))));
    const standing = groupBy(injected, (one) => ruleKey(ruleEditAt(one, one.rule)));
    const rules = [...standing.values()].flatMap((same) => this.#recordRule(same));
    for (const [key, [edit]] of groupBy(this.#history.edits?.rules ?? [], ruleKey)) {
      if (edit && !asked.has(key)) this.#release(edit);
    }
    this.#keepOrder();
    const restored = this.#undonePatches.flatMap((edit) => {
      const [place, layout] = [placeOfOriginal(this.#draft.value, edit), layoutOf(edit)];
      return place && Object.keys(layout).length > 0 ? { place, layout } : [];
    });
    return { edits: { patches: this.#patches, gone: [...this.#gone], rules }, restored };
  }

  #undoRule(edit: RuleEdit): boolean {
    const standing = namesakesIn(this.#draft.value, edit);
    if (standing.length === 0) return false;
    const hash = ruleFingerprint(standing);
    const isAsLeft = (edit.hash ?? hash) === hash;
    // The second is a file that controller-gen has written anew.
    if (isAsLeft || ruleFingerprint(edit.was ?? []) === hash) this.#followed.add(ruleKey(edit));
    if (!isAsLeft || edit.found) return false;
    this.#setNamesakes(edit, edit.was);
    return true;
  }

  /** Puts some rules in place of those of a message. With none at all, a list that is left empty goes. */
  #setNamesakes(edit: RuleEdit, rules: readonly Json[] | undefined): void {
    const draft = this.#draft;
    const node = nodeAt(draft.value, listPathOf(edit).slice(0, -1));
    if (!isObject(node)) return;
    const list = listAt(draft.value, listPathOf(edit)) ?? [];
    const standing = namesakesIn(draft.value, edit);
    const position = standing[0] === undefined ? list.length : list.indexOf(standing[0]);
    for (const rule of standing) draft.removeItem(list, list.indexOf(rule));
    for (const [index, rule] of (rules ?? []).entries()) draft.insert(list, position + index, cloneJson(rule), []);
    if (list.length > 0 || rules) draft.set(node, RULES, list);
    else delete node[RULES];
  }

  #layoutFor(edit: PatchEdit): EntryLayout | undefined {
    const same = this.#undonePatches.find(({ at, was, removed }) =>
      jsonEquals([at, was, removed], [edit.at, edit.was, edit.removed]),
    );
    if (same) return layoutOf(same);
    const place = placeOfOriginal(this.#draft.input.value, edit);
    return place && this.#history.layoutAt?.(place, edit.set === undefined);
  }

  #ofAnotherConfig(edit: RuleEdit, hash: string): RuleEdit | undefined {
    return [...(this.#history.others?.values() ?? [])]
      .flatMap(({ rules = [] }) => rules)
      .find((other) => ruleKey(other) === ruleKey(edit) && other.hash === hash);
  }

  #recordRule(same: readonly InjectedRule[]): RuleEdit[] {
    const first = same[0] as InjectedRule;
    const edit = ruleEditAt(first, first.rule);
    const [was = [], now = [], inFile = []] = [this.#before, this.#draft.value, this.#draft.input.value].map((crd) =>
      namesakesIn(crd, edit),
    );
    const hash = ruleFingerprint(now);
    if (hash === ruleFingerprint(was)) {
      // To follow it among others of its message would be to follow those too.
      if (now.length > new Set(same.map(({ rule }) => rule)).size) return [];
      return [this.#ofAnotherConfig(edit, hash) ?? { ...edit, hash, found: true }];
    }
    const meaningOf = (rule: Json): unknown => [canonicalCel(stringAt(rule, ["rule"]) ?? ""), ruleOptions(rule)];
    if (!jsonEquals(now, inFile) && jsonEquals(now.map(meaningOf), inFile.map(meaningOf))) {
      // The file's own spelling stays. These objects are known elsewhere, so they are refilled and not replaced.
      for (const [index, rule] of (now as JsonObject[]).entries()) {
        for (const key of Object.keys(rule)) delete rule[key];
        Object.assign(rule, inFile[index]);
      }
    }
    const hadSome = was.length > 0 || listAt(this.#before, listPathOf(edit))?.length === 0;
    return [{ ...edit, hash: ruleFingerprint(now), ...(hadSome && { was }) }];
  }

  /** For a rule that the config no longer has. */
  #release(edit: RuleEdit): void {
    const { input, kind } = this.#draft;
    const inFile = namesakesIn(input.value, edit);
    if (inFile.length === 0 || edit.found) return;
    if (this.#ofAnotherConfig(edit, ruleFingerprint(inFile))) this.#setNamesakes(edit, inFile);
    else if (!this.#followed.has(ruleKey(edit))) {
      const rule = `${kind} ${edit.version} at ${edit.path}: the rule known by ${JSON.stringify(edit.knownBy)}`;
      this.diagnostics.push(
        warning("stale-foreign", `${rule} has left the config, but it is not as crdsmith wrote it, so it stays`, {
          ...input.locate(placeOf(input.value, listPathOf(edit))),
          hint: "Remove it yourself if it is not needed.",
        }),
      );
    }
  }

  /** What was undone and done again has come last. It goes back to where the file has it. */
  #keepOrder(): void {
    const { value, input } = this.#draft;
    const paths = [...this.#undoneRules.map(listPathOf), ...this.#undonePatches.map(({ at }) => parseDocumentPath(at))];
    for (const [at, [path = []]] of groupBy(paths, formatPath)) {
      const [node, old] = [value, input.value].map((crd) => nodeAt(crd, path.slice(0, -1)));
      if (isObject(node) && isObject(old)) {
        for (const key of Object.keys({ ...old, ...node })) {
          const field = getOwn(node, key);
          delete node[key];
          if (field !== undefined) setOwn(node, key, field);
        }
      }
      const [list, inFile] = [value, input.value].map((crd) => listAt(crd, path));
      if (!list || !inFile) continue;
      const edits = this.#undonePatches.filter((edit) => edit.at === at);
      const ours = inFile.map((item) => edits.some(({ added }) => jsonEquals(added, item)));
      const isFollowed = ours.includes(true) && ours.lastIndexOf(false) > ours.indexOf(true);
      if (edits.some(({ added }) => added === undefined)) continue;
      if (at.endsWith(RULES)) this.#draft.sort(list, rulePositions(list, inFile));
      else if (isFollowed)
        this.#draft.sort(
          list,
          list.map((item) => inFile.findIndex((one) => jsonEquals(one, item))),
        );
    }
  }
}

/** Where the file has each rule, or else its first namesake; -1 for a new one. */
function rulePositions(list: readonly Json[], inFile: readonly Json[]): number[] {
  const [now, old] = [groupBy(list, ruleIdentity), groupBy(inFile, ruleIdentity)];
  return list.map((rule) => {
    const [namesakes = [], earlier = []] = [now, old].map((groups) => groups.get(ruleIdentity(rule)));
    return inFile.indexOf(earlier[namesakes.length === earlier.length ? namesakes.indexOf(rule) : 0] ?? null);
  });
}
