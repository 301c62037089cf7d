import { type Diagnostic, error, InputError, type Location, warning } from "../common/diagnostic.ts";
import { InputErrors } from "../common/input-errors.ts";
import type { Dialect } from "../yaml/dialects.ts";
import { parseSource, type SourceFile } from "../yaml/source.ts";
import { findArguments } from "./find.ts";
import { DiskError, type Host } from "./host.ts";
import { displayName, STDIN } from "./paths.ts";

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

/** Reads a file, folder or glob, or else `REV:PATH` from git. A file with a colon in its name comes first. */
export async function readPathOrRevision(host: Host, argument: string): Promise<SourceFile[]> {
  const isInGit = argument.includes(":") && !host.path.isAbsolute(argument) && !host.disk.stat(argument);
  return isInGit ? host.readRevision(argument) : readSources(host, findArguments(host, [argument]));
}
