import { error, InputError } from "../common/diagnostic.ts";
import { reportProgress } from "../common/progress.ts";
import { currentText, type FileChange } from "./file-change.ts";
import { DiskError, type Host } from "./host.ts";
import { displayName, isInside } from "./paths.ts";

const TEMPORARY = /^\.crdsmith-(.+)-\d+\.tmp$/;

/** A killed run leaves its temporary files behind. Those of a run that is still going are its own. */
function sweep({ disk, path }: Host, folder: string): void {
  for (const { name } of disk.list(folder)) {
    const run = TEMPORARY.exec(name)?.[1];
    if (run && (run === disk.runId || disk.hasEnded(run))) disk.remove(path.join(folder, name));
  }
}

/** Only tidying: a folder that holds something, or that another run has taken away, ends it. */
function removeEmptyFolders(host: Host, folder: string, root: string): void {
  try {
    for (let at = folder; at !== root && isInside(host, root, at); at = host.path.dirname(at)) {
      host.disk.removeEmptyFolder(at);
    }
  } catch (thrown) {
    if (!(thrown instanceof DiskError)) throw thrown;
  }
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

/** A second run of the same job may have got there first, which does no harm. */
function refuseIfSaved(host: Host, { path, before, after }: FileChange): void {
  const now = currentText(host, path);
  if (now === before || now === after) return;
  const file = displayName(host, path);
  const message = `${file} changed while crdsmith ran, so it is left as it is`;
  throw new InputError(error("changed-during-run", message, { file, hint: "Run again." }));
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
      reportProgress(`Writing ${displayName(host, path)}`);
      attempt(host, path, () => disk.create(temporary, after, before === undefined ? undefined : target));
    }
    // Once for all, so that a save during the run changes nothing, and again at the last moment for each.
    for (const step of due) refuseIfSaved(host, step);
    for (const step of due) {
      const { path, target, temporary, after } = step;
      refuseIfSaved(host, step);
      attempt(host, path, () => (after === undefined ? disk.remove(path) : disk.rename(temporary, target)));
    }
  } catch (thrown) {
    for (const folder of folders) attempt(host, folder, () => sweep(host, folder));
    throw thrown;
  }
  for (const { path, after } of due) if (after === undefined) removeEmptyFolders(host, dirname(path), root);
}
