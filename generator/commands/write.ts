import { error, InputError } from "../common/diagnostic.ts";
import type { FileChange } from "./changes.ts";
import { DiskError, type Host } from "./host.ts";
import { displayName, isInside } from "./paths.ts";

const TEMPORARY = /^\.crdsmith-(\d+)-\d+\.tmp$/;

/** A killed run leaves its temporary files behind, and Helm would take them for templates. */
function sweep({ disk, path }: Host, folder: string): void {
  for (const { name } of disk.list(folder)) {
    const owner = Number(TEMPORARY.exec(name)?.[1]);
    if (owner === disk.runId || (owner >= 0 && !disk.isRunning(owner))) disk.remove(path.join(folder, name));
  }
}

function removeEmptyFolders(host: Host, folder: string, root: string): void {
  if (folder === root || !isInside(host, root, folder) || host.disk.entryAt(folder) !== "folder") return;
  if (host.disk.list(folder).length > 0) return;
  host.disk.removeEmptyFolder(folder);
  removeEmptyFolders(host, host.path.dirname(folder), root);
}

function attempt(host: Host, path: string, action: () => void): void {
  try {
    action();
  } catch (thrown) {
    if (!(thrown instanceof DiskError)) throw thrown;
    const file = displayName(host, path);
    const hint = "Every file is whole. Correct this and run again.";
    throw new InputError(error("unwritable", `cannot write ${file}: ${thrown.message}`, { file, hint }));
  }
}

/**
 * Writes every new text beside its file first, and only then renames them, so that a full disk or a read-only
 * folder changes no file at all. A library that writes one file at a time cannot promise that.
 */
export function writeChanges(host: Host, changes: readonly FileChange[], root: string): void {
  const { disk } = host;
  const { dirname, join } = host.path;
  const steps = changes.map((change, index) => {
    const target = disk.realPath(change.path);
    return { ...change, target, temporary: join(dirname(target), `.crdsmith-${disk.runId}-${index}.tmp`) };
  });
  const due = steps.filter(({ before, after }) => before !== after);
  const folders = new Set(steps.filter(({ after }) => after !== undefined).map(({ target }) => dirname(target)));
  for (const folder of folders) {
    attempt(host, folder, () => {
      disk.makeFolder(folder);
      sweep(host, folder);
    });
  }
  try {
    for (const { path, target, temporary, before, after } of due) {
      if (after === undefined) continue;
      attempt(host, path, () => disk.create(temporary, after, before === undefined ? undefined : target));
    }
    for (const { path, target, temporary, after } of due) {
      attempt(host, path, () => {
        if (after !== undefined) return disk.rename(temporary, target);
        disk.remove(path);
        removeEmptyFolders(host, dirname(path), root);
      });
    }
  } catch (thrown) {
    for (const folder of folders) sweep(host, folder);
    throw thrown;
  }
}
