import { type Diagnostic, error, InputError, type Location, warning } from "../common/diagnostic.ts";
import { InputErrors, readEach } from "../common/input-errors.ts";
import type { Dialect } from "../yaml/scalars.ts";
import { parseSource, type SourceFile } from "../yaml/source.ts";
import { distinctFiles, findArguments } from "./find.ts";
import { DiskError, type Host } from "./host.ts";
import { displayName, isUrl, STDIN } from "./paths.ts";

/** Reads a file. `namedAt` is where the user named it, for when it cannot be read. */
export function readText(host: Host, path: string, namedAt?: () => Location): string {
  const file = displayName(host, path);
  try {
    return host.disk.readText(path, file);
  } catch (thrown) {
    if (!(thrown instanceof DiskError)) throw thrown;
    throw new InputError(error("unreadable", `cannot read ${file}: ${thrown.message}`, namedAt?.() ?? { file }));
  }
}

/** An empty file is what a failed export or download leaves, so it does not pass without a word. */
export function emptyFileWarning(file: string): Diagnostic {
  return warning("empty-file", "this file holds no document", { file, line: 1 });
}

export function emptyFileWarnings(sources: readonly Pick<SourceFile, "file" | "documents">[]): Diagnostic[] {
  return sources.flatMap(({ file, documents }) =>
    documents.some(({ value }) => value !== null) ? [] : emptyFileWarning(file),
  );
}

export function refuseSecondStdin(paths: readonly (string | undefined)[]): void {
  if (paths.filter((path) => path === STDIN).length < 2) return;
  throw new InputError(error("usage", "standard input can be read only once, but - is given twice"));
}

/** Reads a file, or standard input for `-`. */
export async function readInput(host: Host, path: string): Promise<string> {
  return path === STDIN ? host.readStdin() : readText(host, path);
}

export async function readSource(host: Host, path: string, dialect?: Dialect): Promise<SourceFile> {
  return parseSource(displayName(host, path), await readInput(host, path), dialect);
}

/** Reads them all, so that one `InputError` names every file that is unreadable. */
export async function readSources(host: Host, paths: readonly string[]): Promise<SourceFile[]> {
  const errors = new InputErrors();
  const sources: SourceFile[] = [];
  for (const path of paths) await readSource(host, path).then((source) => sources.push(source), errors.keep);
  errors.throwIfAny();
  return sources;
}

/** A file that an argument names: on disk, in git, or standard input. */
export interface NamedFile {
  /** Absolute, or `-`. A revision stands as a folder, `REV:`, that is not on the disk. */
  path: string;
  /** Its name in a report. */
  file: string;
  /** Whether it was named itself, and not through a folder or glob. */
  isNamed: boolean;
  /** Where it cannot be read from its path, or only once. */
  text?: string | undefined;
}

export function textOf(host: Host, { text, path }: Pick<NamedFile, "path" | "text">): string {
  return text ?? readText(host, path);
}

/** Files with a colon in their names come first. */
export function isRevision({ path, disk }: Host, argument: string): boolean {
  if (!argument.includes(":") || argument.startsWith(".") || isUrl(argument) || path.isAbsolute(argument)) return false;
  return !disk.stat(argument) && !disk.glob(argument, path.resolve())?.length;
}

async function filesInGit(host: Host, argument: string): Promise<NamedFile[]> {
  const pathOf = (name: string): string => host.path.resolve(name.replace(":", ":/"));
  const named = host.path.basename(pathOf(argument));
  return (await host.readRevision(argument)).map(({ file, text }) => {
    const path = pathOf(file);
    return { path, file, text, isNamed: host.path.basename(path) === named };
  });
}

/** The files of some arguments, in order and each once. An argument is a file, folder, glob, `REV:PATH` or `-`. */
export async function findNamedFiles(
  host: Host,
  patterns: readonly string[],
  isExcluded?: (path: string) => boolean,
): Promise<NamedFile[]> {
  const named = new Set(patterns.map((pattern) => host.path.resolve(pattern)));
  const onDisk = (path: string): NamedFile => ({ path, file: displayName(host, path), isNamed: named.has(path) });
  const groups: NamedFile[][] = [];
  for (const pattern of patterns) {
    if (pattern === STDIN) groups.push([{ ...onDisk(STDIN), isNamed: true }]);
    else if (isRevision(host, pattern)) groups.push(await filesInGit(host, pattern));
    else groups.push(findArguments(host, [pattern], isExcluded).map(onDisk));
  }
  let files = groups.flat();
  if (groups.length > 1) {
    const firsts = new Set(
      distinctFiles(
        host,
        files.map(({ path }) => path),
      ),
    );
    files = files.filter(({ path }) => firsts.delete(path));
  }
  for (const file of files.filter(({ isNamed }) => isNamed)) {
    if (file.path === STDIN || host.disk.stat(file.path)?.isFile === false)
      file.text = await readInput(host, file.path);
  }
  return files;
}

/** Reads all the files of some arguments, so that one `InputError` names every file that is unreadable. */
export async function readArguments(host: Host, patterns: readonly string[]): Promise<SourceFile[]> {
  return readEach(await findNamedFiles(host, patterns), (named) => parseSource(named.file, textOf(host, named)));
}
