import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import { error, InputError, type Location } from "../common/diagnostic.ts";
import { compareText } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { describeFailure, STDIN } from "./read.ts";

export const MANIFEST_EXTENSION = /\.(?:ya?ml|json)$/i;
const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** Not a glob, which would pass over an unreadable folder or a broken link without a word. */
function filesUnder(folder: string, visited: Set<string>): string[] {
  const real = realpathSync(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory() || (entry.isSymbolicLink() && isFolder(path))) {
      return SKIPPED_FOLDERS.has(entry.name) ? [] : filesUnder(path, visited);
    }
    return MANIFEST_EXTENSION.test(entry.name) ? [path] : [];
  });
}

function matches(pattern: string, cwd: string): string[] {
  const path = resolve(cwd, pattern);
  if (existsSync(path)) return isFolder(path) ? filesUnder(path, new Set()) : [path];
  if (!isDynamicPattern(pattern)) return [];
  return globSync(pattern, { cwd, absolute: true, onlyFiles: false, expandDirectories: false }).flatMap((match) => {
    if (isFolder(match)) return filesUnder(resolve(match), new Set());
    return MANIFEST_EXTENSION.test(match) ? [resolve(match)] : [];
  });
}

function describeNoMatch(pattern: string, cwd: string): string {
  const path = resolve(cwd, pattern);
  const start = `${JSON.stringify(pattern)} matches nothing`;
  if (existsSync(path)) return `${start}: the folder holds no .yaml, .yml or .json file`;
  if (isDynamicPattern(pattern)) return `${start}: no .yaml, .yml or .json file fits the glob`;
  const siblings = isFolder(dirname(path)) ? readdirSync(dirname(path)).sort(compareText) : [];
  return `${start}: there is no such file or folder${didYouMean(basename(path), siblings)}`;
}

/** The YAML and JSON files of a file, folder or glob, as sorted absolute paths. Finding none is an error. */
export function findFiles(pattern: string, cwd: string, namedAt: () => Location = () => ({})): string[] {
  let message: string;
  try {
    const found = matches(pattern, cwd);
    if (found.length > 0) return found.sort(compareText);
    message = describeNoMatch(pattern, cwd);
  } catch (thrown) {
    const { path = pattern } = thrown as NodeJS.ErrnoException;
    throw new InputError(error("unreadable", `cannot read ${path}: ${describeFailure(thrown)}`, namedAt()));
  }
  throw new InputError(
    error("no-match", message, { ...namedAt(), hint: `Correct the path. It is taken from ${cwd}.` }),
  );
}

/** Where a path really leads, links followed, even if its end does not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (thrown) {
    // Any other failure is reported by whatever goes on to use the path.
    if ((thrown as NodeJS.ErrnoException).code !== "ENOENT" || dirname(path) === path) return path;
  }
  const folder = realPath(dirname(path));
  const isDangling = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isDangling ? realPath(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

/** Drops the second mention of a file, under whatever name. */
export function distinctFiles(paths: readonly string[]): string[] {
  const byIdentity = new Map<string, string>();
  for (const path of paths) {
    const identity = path === STDIN ? path : realPath(path);
    if (!byIdentity.has(identity)) byIdentity.set(identity, path);
  }
  return [...byIdentity.values()];
}

/** The files that command-line arguments name. `-` stays as it is. */
export function findArguments(patterns: readonly string[]): string[] {
  return distinctFiles(
    patterns.flatMap((pattern) => (pattern === STDIN ? [STDIN] : findFiles(pattern, process.cwd()))),
  );
}
