import { error, InputError } from "../common/diagnostic.ts";
import { DiskError, type Host } from "./host.ts";
import { displayName } from "./paths.ts";

/** A file as it is and as it should be. Undefined text is a file that is not there. */
export interface FileChange {
  /** Absolute. */
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** Stands for the content of a file that is no text, or too large to read. */
const NO_TEXT = "\uFFFD\n";

export function currentText(host: Host, path: string): string | undefined {
  const file = displayName(host, path);
  try {
    // Reading a pipe would wait for ever, and renaming a file over a device would destroy the device.
    const found = host.disk.stat(path);
    if (found && !found.isFile && !found.isFolder) throw new DiskError("it is not a regular file");
    return host.disk.readText(path, file);
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    if (!(thrown instanceof DiskError)) return NO_TEXT;
    if (thrown.code === "ENOENT") return undefined;
    throw new InputError(error("unwritable", `cannot use ${file} for output: ${thrown.message}`, { file }));
  }
}

export function withLineFeeds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** A file that differs only in its line endings stays as it is, since git changes them in a checkout. */
export function changeTo(path: string, before: string | undefined, after: string): FileChange {
  const isSame = before !== undefined && (before === after || withLineFeeds(before) === withLineFeeds(after));
  return { path, before, after: isSame ? before : after };
}

export function statusOf({ before, after }: FileChange): "created" | "updated" | "unchanged" | "removed" {
  if (before === after) return "unchanged";
  if (after === undefined) return "removed";
  return before === undefined ? "created" : "updated";
}
