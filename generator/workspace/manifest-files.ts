import { type Diagnostic, error, type Topic } from "../common/diagnostic.ts";
import type { InputErrors } from "../common/input-errors.ts";
import { readDocuments, type SourceDocument } from "../yaml/source.ts";
import type { Host } from "./host.ts";
import { type FileAt, KUSTOMIZATION_NAMES, type KustomizeRole, unemittedFiles } from "./kustomize.ts";
import { findNamedFiles, type NamedFile } from "./read.ts";

/** Why a whole file is passed over. */
export type SkipReason = "no-manifest" | "chart-template" | "encrypted" | KustomizeRole;

/** A file that may hold manifests. One that was named itself is always judged. */
export interface Input extends NamedFile {
  /** It may lack `apiVersion` or `kind`, but must parse, or its patches are not known. */
  isKustomization: boolean;
  skipReason?: SkipReason | undefined;
  /** Where the search for CRDs has parsed it already. */
  documents?: readonly SourceDocument[] | undefined;
}

/** One at a time, so that memory does not grow with their number. One that cannot be read goes to `errors`. */
export function documentsIn({ file, documents }: Input, text: string, errors: InputErrors): Iterable<SourceDocument> {
  return documents ?? readDocuments(file, text, "kubectl", errors.keep);
}

/** For a file that was named itself, or a pipe. Other inputs do not make up for it. */
export function blankInputError(file: string, about: readonly Topic[]): Diagnostic {
  const hint = "Check the command that wrote it. If it may be empty, `ignore` this code.";
  return error("nothing-judged", "this input is empty, so nothing of it was judged", { file, line: 1, hint, about });
}

/** Whether a path or a folder above it passes a test. Each folder is tested once. */
function atOrUnder({ path: { dirname } }: Host, test: (path: string) => boolean): (path: string) => boolean {
  const answers = new Map<string, boolean>();
  return function holds(path: string): boolean {
    const answer = answers.get(path) ?? (test(path) || (dirname(path) !== path && holds(dirname(path))));
    answers.set(path, answer);
    return answer;
  };
}

function excludedBy(host: Host, globs: readonly string[]): (path: string) => boolean {
  const cwd = host.path.resolve();
  const matches = new Set(
    globs.flatMap((glob) => [host.path.resolve(glob), ...(host.disk.glob(glob, cwd, { dot: true }) ?? [])]),
  );
  return atOrUnder(host, (path) => matches.has(path));
}

/** The folders of some files, and all those above them. */
function foldersAround({ path: { dirname } }: Host, paths: readonly string[]): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  return folders;
}

/** The files that the arguments name, less those excluded, with what a file's place alone says of it. */
export async function findManifestFiles(
  host: Host,
  patterns: readonly string[],
  exclude: readonly string[],
): Promise<Input[]> {
  const { basename, join } = host.path;
  const files = await findNamedFiles(host, patterns, exclude.length > 0 ? excludedBy(host, exclude) : undefined);
  const offDisk = new Map(files.flatMap((file) => (file.text === undefined ? [] : [[file.path, file] as const])));
  const fileAt: FileAt = (path) => offDisk.get(path) ?? (host.disk.stat(path)?.isFile ? { path } : undefined);
  const found = files.flatMap(({ path, isNamed }) => (isNamed ? [] : path));
  const roles = unemittedFiles(host, foldersAround(host, found), fileAt);
  const isBesideChart = (path: string): boolean => fileAt(join(path, "..", "Chart.yaml")) !== undefined;
  const isTemplate = atOrUnder(host, (path) => basename(path) === "templates" && isBesideChart(path));
  const skipReason = (path: string): SkipReason | undefined => {
    if (roles.has(path)) return roles.get(path);
    // Values may well have the keys `kind` and `metadata`.
    if (/^values\b/.test(basename(path)) && isBesideChart(path)) return "no-manifest";
    return isTemplate(path) ? "chart-template" : undefined;
  };
  return files.map(({ path, file, isNamed, text }) => ({
    path,
    file,
    isNamed,
    text,
    isKustomization: KUSTOMIZATION_NAMES.includes(basename(path)),
    skipReason: isNamed ? undefined : skipReason(path),
  }));
}
