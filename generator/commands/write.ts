import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { error, InputError } from "../common/diagnostic.ts";
import type { FileChange } from "./changes.ts";
import { realPath } from "./find.ts";
import { describeFailure, displayName, isInside } from "./read.ts";

const TEMPORARY = /^\.crdsmith-\d+-\d+\.tmp$/;

/** A killed run leaves its temporary files behind, and Helm would take them for templates. */
function sweep(folder: string): void {
  for (const name of readdirSync(folder)) if (TEMPORARY.test(name)) rmSync(join(folder, name), { force: true });
}

function removeEmptyFolders(folder: string, root: string): void {
  if (folder === root || !isInside(root, folder) || lstatSync(folder).isSymbolicLink()) return;
  if (readdirSync(folder).length > 0) return;
  rmdirSync(folder);
  removeEmptyFolders(dirname(folder), root);
}

function attempt(path: string, action: () => void): void {
  try {
    action();
  } catch (thrown) {
    const file = displayName(path);
    const hint = "Every file is whole. Correct this and run again.";
    throw new InputError(error("unwritable", `cannot write ${file}: ${describeFailure(thrown)}`, { file, hint }));
  }
}

/**
 * Writes every new text beside its file first, and only then renames them, so that a full disk or a read-only
 * folder changes no file at all. A library that writes one file at a time cannot promise that.
 */
export function writeChanges(changes: readonly FileChange[], root: string): void {
  const steps = changes.map((change, index) => {
    const target = realPath(change.path);
    return { ...change, target, temporary: join(dirname(target), `.crdsmith-${process.pid}-${index}.tmp`) };
  });
  const due = steps.filter(({ before, after }) => before !== after);
  const folders = new Set(steps.filter(({ after }) => after !== undefined).map(({ target }) => dirname(target)));
  for (const folder of folders) {
    attempt(folder, () => {
      mkdirSync(folder, { recursive: true });
      sweep(folder);
    });
  }
  try {
    for (const { path, target, temporary, before, after } of due) {
      if (after === undefined) continue;
      attempt(path, () => {
        writeFileSync(temporary, after, { flush: true });
        if (before !== undefined) chmodSync(temporary, statSync(target).mode);
      });
    }
    for (const { path, target, temporary, after } of due) {
      attempt(path, () => {
        if (after !== undefined) return renameSync(temporary, target);
        rmSync(path, { force: true });
        removeEmptyFolders(dirname(path), root);
      });
    }
  } catch (thrown) {
    folders.forEach(sweep);
    throw thrown;
  }
}
