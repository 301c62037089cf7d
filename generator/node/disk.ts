import {
  chmodSync,
  closeSync,
  type Dirent,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import { type Disk, DiskError, type EntryKind } from "../workspace/host.ts";
import { describeFailure } from "./failure.ts";
import { decodeText, refuseTooLarge } from "./text.ts";

function attempt<T>(call: () => T): T {
  try {
    return call();
  } catch (thrown) {
    const { errno, code, path } = thrown as NodeJS.ErrnoException;
    if (code === "ERR_INVALID_ARG_VALUE") throw new DiskError("no path can hold a NUL character", code);
    throw errno === undefined ? thrown : new DiskError(describeFailure(thrown), code, path);
  }
}

/** Nothing is under a file, either. */
function statsOf(path: string, read: typeof statSync): Stats | undefined {
  try {
    return attempt(() => read(path, { throwIfNoEntry: false }));
  } catch (thrown) {
    if (thrown instanceof DiskError && thrown.code === "ENOTDIR") return undefined;
    throw thrown;
  }
}

function kindOf(entry: Stats | Dirent): EntryKind {
  if (entry.isSymbolicLink()) return "link";
  if (entry.isDirectory()) return "folder";
  return entry.isFile() ? "file" : "special";
}

function realPath(path: string): string {
  let isDangling = false;
  try {
    // Most outputs of a first run are missing, and to ask costs far less than an error does.
    const entry = lstatSync(path, { throwIfNoEntry: false });
    isDangling = entry?.isSymbolicLink() === true && !statSync(path, { throwIfNoEntry: false });
    if (entry && !isDangling) return realpathSync.native(path);
  } catch {
    // Any other failure is reported by whatever goes on to use the path.
    return path;
  }
  if (dirname(path) === path) return path;
  const folder = realPath(dirname(path));
  return isDangling ? realPath(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

/** Containers that share a folder do not see each other's processes. */
const MACHINE = hostname().replace(/\W/g, "").slice(0, 64);

function hasEnded(runId: string): boolean {
  const [pid, machine] = runId.split("@");
  if (machine !== MACHINE) return false;
  try {
    // Signal 0 sends nothing: it only asks whether the process is there.
    return !process.kill(Number(pid), 0);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Not `recursive`, which reports a read-only disk as a missing folder. */
function makeFolder(path: string): void {
  if (statsOf(path, statSync)?.isDirectory()) return;
  if (dirname(path) !== path) makeFolder(dirname(path));
  try {
    mkdirSync(path);
  } catch (thrown) {
    if (!statsOf(path, statSync)?.isDirectory()) throw thrown;
  }
}

/** As in `copy (1)`: they hold no alternatives, and follow no extglob's sign and no escape. */
const PLAIN_PARENTHESES = /(?<![\\?*+@!])\(([^()|\\]*)\)/g;

/** Leading folders that exist are taken by name, though it be `copy (1)` or `[old]`. */
function glob(pattern: string, cwd: string, options?: { dot: boolean }): string[] | undefined {
  const [, first, rest] = /^([^/]*\/)(.+)$/s.exec(pattern) ?? [];
  if (first && rest && statsOf(resolve(cwd, first), statSync)) return glob(rest, resolve(cwd, first), options);
  if (!isDynamicPattern(pattern)) return undefined;
  const settings = { cwd, absolute: true, onlyFiles: false, expandDirectories: false, ...options };
  return globSync(pattern.replace(PLAIN_PARENTHESES, "\\($1\\)"), settings).map((path) => resolve(path));
}

/** A pipe has no size to ask for, and may have no end. */
function readPipe(path: string, shownAs: string): Buffer {
  const pipe = openSync(path, "r");
  try {
    const parts: Buffer[] = [];
    const part = Buffer.allocUnsafe(2 ** 16);
    for (let size = 0, count = readSync(pipe, part); count > 0; count = readSync(pipe, part)) {
      size += count;
      refuseTooLarge(shownAs, size);
      parts.push(Buffer.from(part.subarray(0, count)));
    }
    return Buffer.concat(parts);
  } finally {
    closeSync(pipe);
  }
}

function readText(path: string, shownAs: string): string {
  const stats = statSync(path);
  if (!stats.isFile()) return decodeText(shownAs, readPipe(path, shownAs));
  refuseTooLarge(shownAs, stats.size);
  return decodeText(shownAs, readFileSync(path));
}

export const nodeDisk: Disk = {
  entryAt(path) {
    const stats = statsOf(path, lstatSync);
    return stats && kindOf(stats);
  },
  stat(path) {
    const stats = statsOf(path, statSync);
    if (!stats) return undefined;
    const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    return { isFolder: stats.isDirectory(), isFile: stats.isFile(), size: stats.size, stamp };
  },
  realPath,
  list: (folder) =>
    attempt(() => readdirSync(folder, { withFileTypes: true })).map((entry) => ({
      name: entry.name,
      kind: kindOf(entry),
    })),
  glob,
  readText: (path, shownAs) => attempt(() => readText(path, shownAs)),
  makeFolder: (path) => attempt(() => makeFolder(path)),
  create: (path, text, like) =>
    attempt(() => {
      writeFileSync(path, text, { flag: "wx", flush: true });
      if (like !== undefined) chmodSync(path, statSync(like).mode);
    }),
  rename: (from, to) => attempt(() => renameSync(from, to)),
  remove: (path) => attempt(() => rmSync(path, { force: true })),
  removeEmptyFolder: (path) => attempt(() => rmdirSync(path)),
  runId: `${process.pid}@${MACHINE}`,
  hasEnded,
};
