import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { getSystemErrorMap } from "node:util";
import { type Diagnostic, error, InputError, type Location, warning } from "../common/diagnostic.ts";
import type { Dialect } from "../yaml/dialects.ts";
import { LIMITS } from "../yaml/limits.ts";
import { parseSource, type SourceFile } from "../yaml/source.ts";
import { countLineBreaks } from "../yaml/split.ts";

export const STDIN = "-";

export function portable(path: string): string {
  return path.replaceAll(sep, "/");
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** How a file is named in a report: from the working folder if it lies there. */
export function displayName(path: string): string {
  if (path === STDIN) return "<stdin>";
  return portable(isInside(".", path) ? relative(".", path) || "." : path);
}

/** "permission denied", without the call and the path that Node adds. */
export function describeFailure(problem: unknown): string {
  const { errno, message } = problem as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}

function tooLarge(file: string): InputError {
  const message = `the file is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`;
  return new InputError(error("limit-exceeded", message, { file, line: 1, hint: "Split it into several files." }));
}

/** Bytes as text, with a byte-order mark kept so that an edit can keep it too. */
export function decodeText(file: string, bytes: Buffer): string {
  if (bytes.length > LIMITS.fileBytes) throw tooLarge(file);
  const text = bytes.toString();
  if (isUtf8(bytes)) return text;
  const line = countLineBreaks(text.slice(0, text.indexOf("\uFFFD"))) + 1;
  throw new InputError(error("not-utf8", "the file is not UTF-8 text", { file, line, hint: "Save it as UTF-8." }));
}

/** Reads a file. `namedAt` is where the user named it, for when it cannot be read. */
export function readText(path: string, namedAt?: Location): string {
  const file = displayName(path);
  try {
    if (statSync(path).size > LIMITS.fileBytes) throw tooLarge(file);
    return decodeText(file, readFileSync(path));
  } catch (thrown) {
    if (thrown instanceof InputError) throw thrown;
    throw new InputError(error("unreadable", `cannot read ${file}: ${describeFailure(thrown)}`, namedAt ?? { file }));
  }
}

async function readStdin(): Promise<string> {
  const file = displayName(STDIN);
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of process.stdin) {
    size += part.length;
    if (size > LIMITS.fileBytes) throw tooLarge(file);
    parts.push(part);
  }
  return decodeText(file, Buffer.concat(parts));
}

/** An empty file is what a failed export or download leaves, so it does not pass without a word. */
export function emptyFileWarning(file: string): Diagnostic {
  return warning("empty-file", "this file holds no document", { file, line: 1 });
}

export function emptyFileWarnings(sources: readonly Omit<SourceFile, "text">[]): Diagnostic[] {
  return sources.flatMap(({ file, documents }) =>
    documents.some(({ value }) => value !== null) ? [] : emptyFileWarning(file),
  );
}

export function refuseSecondStdin(paths: readonly (string | undefined)[]): void {
  if (paths.filter((path) => path === STDIN).length < 2) return;
  throw new InputError(error("usage", "standard input can be read only once, but - is given twice"));
}

/** Reads a file, or standard input for `-`. */
export async function readInput(path: string): Promise<string> {
  return path === STDIN ? readStdin() : readText(path);
}

export async function readSource(path: string, dialect?: Dialect): Promise<SourceFile> {
  return parseSource(displayName(path), await readInput(path), dialect);
}

/** Reads them all, so that one `InputError` names every file that is unreadable. */
export async function readSources(paths: readonly string[]): Promise<SourceFile[]> {
  const sources: SourceFile[] = [];
  const failures: InputError[] = [];
  for (const path of paths) {
    try {
      sources.push(await readSource(path));
    } catch (thrown) {
      if (!(thrown instanceof InputError)) throw thrown;
      failures.push(thrown);
    }
  }
  if (failures.length > 0) throw new InputError(...failures.flatMap((failure) => failure.diagnostics));
  return sources;
}
