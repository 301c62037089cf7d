import { withoutCredentials } from "../common/credentials.ts";
import { error, InputError, type Location } from "../common/diagnostic.ts";
import { compareText } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { DiskError, type Host } from "./host.ts";
import { isUrl, STDIN } from "./paths.ts";

export const MANIFEST_EXTENSION = /\.(?:ya?ml|json)$/i;
const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);

type PathTest = (path: string) => boolean;

function isFolder({ disk }: Host, path: string): boolean {
  return disk.stat(path)?.isFolder ?? false;
}

/** Emacs marks a file with unsaved edits by a link beside it that leads nowhere. */
function isEditorLock({ disk, path: { basename } }: Host, path: string): boolean {
  return basename(path).startsWith(".#") && disk.entryAt(path) === "link" && !disk.stat(path);
}

/** A pipe is read only where it is named, since one that nobody writes to would hang the run. */
function unlessSpecial({ disk }: Host, path: string, isExcluded?: PathTest): string {
  const found = isExcluded?.(path) ? undefined : disk.stat(path);
  if (found && !found.isFile) throw new DiskError("it is not a regular file", undefined, path);
  return path;
}

/** Not a glob, which would pass over an unreadable folder or a broken link without a word. */
function filesUnder(host: Host, folder: string, visited: Set<string>, options: FindOptions): string[] {
  const { isExcluded, realPaths } = options;
  // It stands for its files, unopened, so that it counts as a match.
  if (isExcluded?.(folder)) return [folder];
  const real = host.disk.realPath(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  return host.disk.list(folder).flatMap(({ name, kind }) => {
    const path = host.path.join(folder, name);
    if (kind === "folder" || (kind === "link" && isFolder(host, path))) {
      return SKIPPED_FOLDERS.has(name) ? [] : filesUnder(host, path, visited, options);
    }
    if (!MANIFEST_EXTENSION.test(name) || isEditorLock(host, path)) return [];
    if (kind !== "file") return unlessSpecial(host, path, isExcluded);
    realPaths?.set(path, real === folder ? path : host.path.join(real, name));
    return path;
  });
}

/** The files, or why there are none. */
function matches(host: Host, text: string, cwd: string, options: FindOptions): string[] | string {
  const { isExcluded } = options;
  const { resolve, dirname, basename } = host.path;
  const path = resolve(cwd, text);
  const exists = host.disk.stat(path) !== undefined;
  if (exists && !isFolder(host, path)) return [path];
  const named = exists ? [path] : host.disk.glob(text, cwd);
  const files = named?.flatMap((match) => {
    if (isFolder(host, match)) return filesUnder(host, match, new Set(), options);
    return MANIFEST_EXTENSION.test(match) && !isEditorLock(host, match) ? unlessSpecial(host, match, isExcluded) : [];
  });
  if (files?.length) return files;
  if (exists) return "the folder holds no .yaml, .yml or .json file";
  if (named) return "no .yaml, .yml or .json file fits the glob";
  const siblings = isFolder(host, dirname(path)) ? host.disk.list(dirname(path)).map(({ name }) => name) : [];
  return `there is no such file or folder${didYouMean(basename(path), siblings.sort(compareText))}`;
}

interface FindOptions {
  namedAt?: () => Location;
  /** What to leave out of the matches. Leaving out all of them is no error. */
  isExcluded?: PathTest | undefined;
  /** Gets the real path of each file whose folder shows it, which spares asking the disk for it. */
  realPaths?: Map<string, string>;
}

/** The YAML and JSON files of a file, folder or glob, as sorted absolute paths. Finding none is an error. */
export function findFiles(host: Host, pattern: string, cwd: string, options: FindOptions = {}): string[] {
  const { namedAt, isExcluded } = options;
  if (isUrl(pattern)) {
    const message = `${withoutCredentials(pattern)} is a URL, and no path`;
    const hint = 'Download it first. For CRDs, the config\'s "crds" also takes { url: URL }.';
    throw new InputError(error("no-match", message, { ...namedAt?.(), hint }));
  }
  let found: string[] | string;
  try {
    found = matches(host, pattern, cwd, options);
  } catch (thrown) {
    if (!(thrown instanceof DiskError)) throw thrown;
    throw new InputError(error("unreadable", `cannot read ${thrown.path ?? pattern}: ${thrown.message}`, namedAt?.()));
  }
  if (typeof found !== "string") return found.filter((path) => !isExcluded?.(path)).sort(compareText);
  const message = `${JSON.stringify(pattern)} matches nothing: ${found}`;
  throw new InputError(
    error("no-match", message, { ...namedAt?.(), hint: `Correct the path. It is taken from ${cwd}.` }),
  );
}

/** Drops the second mention of a file, under whatever name. */
export function distinctFiles(
  { disk }: Host,
  paths: readonly string[],
  realPaths?: ReadonlyMap<string, string>,
): string[] {
  const byIdentity = new Map<string, string>();
  for (const path of paths) {
    const identity = path === STDIN ? path : (realPaths?.get(path) ?? disk.realPath(path));
    if (!byIdentity.has(identity)) byIdentity.set(identity, path);
  }
  return [...byIdentity.values()];
}

/** The files that command-line arguments name. `-` stays as it is. */
export function findArguments(host: Host, patterns: readonly string[], isExcluded?: PathTest): string[] {
  const cwd = host.path.resolve();
  const realPaths = new Map<string, string>();
  const paths = patterns.flatMap((text) =>
    text === STDIN ? [STDIN] : findFiles(host, text, cwd, { isExcluded, realPaths }),
  );
  return distinctFiles(host, paths, realPaths);
}
