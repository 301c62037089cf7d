import { type Diagnostic, InputError, warning } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { stringAt } from "../../common/json.ts";
import { type CrdEdits, isEmpty, type LockedFile, printLock, type Section } from "../../config/lock.ts";
import type { Build } from "../../workspace/build.ts";
import { crdManifestsOf } from "../../workspace/crds.ts";
import { currentText, type FileChange } from "../../workspace/file-change.ts";
import { findFiles } from "../../workspace/find.ts";
import {
  configExists,
  configName,
  journalPath,
  type Ledger,
  listedPath,
  loadLocal,
  type Records,
} from "../../workspace/lock-file.ts";
import { isInside, portable } from "../../workspace/paths.ts";
import { type Project, resolvePath } from "../../workspace/project.ts";
import { readText } from "../../workspace/read.ts";
import { writeChanges } from "../../workspace/write.ts";
import { parseSource } from "../../yaml/source.ts";
import type { PlannedFile } from "./outputs.ts";
import { hashOf } from "./own-files.ts";

/** What a run notes of itself. */
export interface NextRecords {
  committed: Section;
  local: Section;
  journals: string[];
  /** Whether the local record alone knows some file. */
  hasIgnored: boolean;
}

/** Whether a file was written under another value of a `${NAME}`. It is then left alone, and stays listed. */
export function isOfOtherValue(project: Project, key: string, { from }: LockedFile): boolean {
  return from !== undefined && listedPath(project, from) !== listedPath(project, key);
}

/** The edits of CRDs that have left the inputs, but still lie where they were patched. Nothing else can undo them. */
function editsLeftBehind(project: Project, build: Build, own: Section | undefined): [string, CrdEdits][] {
  const { host } = project;
  const read = new Set(build.inputs.flatMap(({ crds }) => crds.map(({ manifest }) => manifest.value.metadata.name)));
  const left = [...(own?.inPlace ?? [])].filter(([name]) => !read.has(name));
  if (left.length === 0) return [];
  const quietly = new InputErrors();
  const written = new Set([...(own?.files.keys() ?? [])].map((key) => listedPath(project, key)));
  const names = build.outputs
    .flatMap(({ output }) => quietly.attempt(() => findFiles(host, ".", resolvePath(project, output))) ?? [])
    .filter((path) => !written.has(path))
    .flatMap((path) => quietly.attempt(() => crdManifestsOf([parseSource(path, readText(host, path))])) ?? [])
    .map(({ value }) => stringAt(value, ["metadata", "name"]));
  return left.filter(([name]) => names.includes(name));
}

export function nextRecords(
  project: Project,
  build: Build,
  files: readonly PlannedFile[],
  records: Records,
  uncommitted: ReadonlySet<string>,
): NextRecords {
  const { host, root } = project;
  const isCommitted = (path: string): boolean => uncommitted.size === 0 || !uncommitted.has(host.disk.realPath(path));
  const sectionFor = (ledger: Ledger | undefined, isLocal: boolean): Section => {
    const entries = new Map(
      [...(ledger?.own?.files ?? [])].filter(
        ([key, file]) => isOfOtherValue(project, key, file) && host.disk.stat(listedPath(project, key)),
      ),
    );
    for (const { path, listedAs, text } of files) {
      if (listedAs === undefined || !(isLocal || isCommitted(path))) continue;
      const hashes = [hashOf(host, text)];
      // Outside the project, where a variable leads is a matter of the machine.
      const isFilledIn = listedAs.includes("${") && (isLocal || isInside(host, root, path));
      if (isFilledIn) entries.set(portable(host, host.path.relative(root, path)), { hashes, from: listedAs });
      else entries.set(listedAs, { hashes });
    }
    const inPlace = build.inputs
      .filter(({ path }) => isCommitted(path) !== isLocal)
      .flatMap(({ crds }) => crds)
      .flatMap(({ manifest, edits }): [string, CrdEdits][] => {
        const { name } = manifest.value.metadata;
        // An input that is no longer patched in place still holds the edits, and the lock alone what they replaced.
        const kept = edits ?? ledger?.own?.inPlace.get(name);
        return kept ? [[name, kept]] : [];
      });
    inPlace.push(...editsLeftBehind(project, build, ledger?.own));
    return { sources: isLocal ? [] : build.pins, files: entries, inPlace: new Map(inPlace) };
  };
  return {
    committed: sectionFor(records.committed, false),
    local: sectionFor(records.local, true),
    journals: records.journals.map(({ path }) => path),
    hasIgnored: !files.every(({ path }) => isCommitted(path)),
  };
}

/** The section of a config that has gone keeps only the files that are there and that this one does not write. */
function withoutStale(project: Project, section: Section, own: Section): Section {
  const isLeft = (key: string): boolean =>
    !own.files.has(key) && Boolean(project.host.disk.stat(listedPath(project, key)));
  return { ...section, files: new Map([...section.files].filter(([key]) => isLeft(key))) };
}

/** Undefined where there is no such file and nothing to say. */
export function ledgerChange(project: Project, ledger: Ledger, own: Section): FileChange | undefined {
  const { path, text: before, lock, others } = ledger;
  if (before === undefined && isEmpty(own)) return undefined;
  const configs = new Map([[configName(project), own]]);
  for (const [name, section] of others) {
    configs.set(name, configExists(project, name) ? section : withoutStale(project, section, own));
  }
  const after = printLock(configs);
  // A lock that says the same in another layout stays as it is.
  return { path, before, after: lock && lock.version > 1 && printLock(lock.configs) === after ? before : after };
}

/** Runs of two configs share a record, so the one that comes second starts over. */
export async function againIfOvertaken<T>(file: string, work: () => Promise<T> | T): Promise<T> {
  for (let left = 5; ; left--) {
    try {
      return await work();
    } catch (thrown) {
      const [cause] = thrown instanceof InputError ? thrown.diagnostics : [];
      if (left === 0 || cause?.code !== "changed-during-run" || !cause.file?.endsWith(file)) throw thrown;
    }
  }
}

async function writeLocal(project: Project, own: Section): Promise<Diagnostic[]> {
  const errors = new InputErrors();
  await againIfOvertaken(".lock", () => {
    const ledger = loadLocal(project);
    const change = ledger && ledgerChange(project, ledger, own);
    if (change && change.before !== change.after) writeChanges(project.host, [change], project.root);
  }).catch(errors.keep);
  const hint = "Without this record, the next change to an output that git ignores needs --force.";
  return errors.diagnostics.map(({ message }) => warning("unwritable", message, { hint }));
}

/**
 * Writes a run's changes. What they are is noted in a journal first, since the lock comes last: after a run that is
 * cut short, the next one still knows each file for its own, and what each patch replaced.
 */
export async function writeRecorded(
  project: Project,
  changes: readonly FileChange[],
  { committed, local, journals, hasIgnored }: NextRecords,
): Promise<Diagnostic[]> {
  const { host, root } = project;
  const due = changes.filter(({ before, after }) => before !== after);
  const path = journalPath(project);
  // A folder that takes no journal takes no lock either, and is no reason to stop where the lock need not change.
  const quietly = new InputErrors();
  const forget = (some: readonly string[]): void => {
    for (const one of some) quietly.attempt(() => host.disk.remove(one));
  };
  if (due.length > 0) {
    const whole = { files: local.files, inPlace: new Map([...committed.inPlace, ...local.inPlace]) };
    const after = printLock(new Map([[configName(project), whole]]));
    quietly.attempt(() => writeChanges(host, [{ path, before: currentText(host, path), after }], root));
  }
  try {
    writeChanges(host, changes, root);
  } catch (thrown) {
    const hasBegun = due.some((change) => quietly.attempt(() => currentText(host, change.path) === change.after));
    if (!hasBegun && !journals.includes(path)) forget([path]);
    throw thrown;
  }
  const warnings = await writeLocal(project, local);
  forget([path, ...journals]);
  return hasIgnored ? warnings : [];
}
