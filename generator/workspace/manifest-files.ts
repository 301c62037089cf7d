import { InputErrors } from "../common/input-errors.ts";
import { type Json, stringAt, valueAt } from "../common/json.ts";
import { type ParsedAhead, parseSource, readDocuments, type SourceDocument } from "../yaml/source.ts";
import { findArguments } from "./find.ts";
import type { Host } from "./host.ts";
import { displayName, STDIN } from "./paths.ts";
import { readText } from "./read.ts";

const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/** Why a whole file is passed over. */
export type SkipReason = "no-manifest" | "chart-template" | "patch";

export interface Input {
  /** Absolute, or `-`. */
  path: string;
  /** Its name in a report. */
  file: string;
  /** Whether it was named itself, and not through a folder or glob. Such a file is always judged. */
  isNamed: boolean;
  /** It may lack `apiVersion` or `kind`, but must parse, or its patches are not known. */
  isKustomization: boolean;
  skipReason?: SkipReason | undefined;
  /** The text of standard input or of a pipe, which can be read only once, or of a file that is read ahead. */
  text?: string | undefined;
  /** Where the search for CRDs has parsed it already. */
  documents?: readonly SourceDocument[] | undefined;
  parsedAhead?: ParsedAhead | undefined;
}

export function textOf(host: Host, { text, path }: Input): string {
  return text ?? readText(host, path);
}

/** One at a time, so that memory does not grow with their number. */
export function documentsIn({ file, documents, parsedAhead }: Input, text: string): Iterable<SourceDocument> {
  return documents ?? readDocuments(file, text, "kubectl", parsedAhead);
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

/** An entry is a path, or a mapping with one. An inline patch is text too, but names no file. */
function listedPaths(kustomization: Json, keys: readonly string[]): string[] {
  return keys
    .flatMap((key) => valueAt(kustomization, [key]) ?? [])
    .flatMap((entry) => (typeof entry === "string" ? entry : (stringAt(entry, ["path"]) ?? [])));
}

/** The files that the kustomizations in some folders name as patches, and none of them as a resource. */
function patchFiles(host: Host, folders: Iterable<string>): Set<string> {
  const { resolve, join } = host.path;
  const [patches, resources] = [new Set<string>(), new Set<string>()];
  // One that is among the inputs has its errors reported when it is judged.
  const errors = new InputErrors();
  for (const folder of folders) {
    const path = KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find((one) => host.disk.stat(one));
    const documents = path === undefined ? [] : errors.attempt(() => parseSource(path, readText(host, path)).documents);
    for (const { value } of documents ?? []) {
      const named = (...keys: string[]): string[] => listedPaths(value, keys).map((one) => resolve(folder, one));
      for (const patch of named("patches", "patchesStrategicMerge", "patchesJson6902")) patches.add(patch);
      for (const resource of named("resources")) resources.add(resource);
    }
  }
  return new Set([...patches].filter((patch) => !resources.has(patch)));
}

/** The files that the arguments name, less those excluded, with what a file's place alone says of it. */
export async function findManifestFiles(
  host: Host,
  patterns: readonly string[],
  exclude: readonly string[],
): Promise<Input[]> {
  const { resolve, basename, join } = host.path;
  const paths = findArguments(host, patterns, exclude.length > 0 ? excludedBy(host, exclude) : undefined);
  const named = new Set(patterns.map((pattern) => (pattern === STDIN ? STDIN : resolve(pattern))));
  const found = paths.filter((path) => !named.has(path));
  const patches = patchFiles(host, foldersAround(host, found));
  const isBesideChart = (path: string): boolean => host.disk.stat(join(path, "..", "Chart.yaml")) !== undefined;
  const isTemplate = atOrUnder(host, (path) => basename(path) === "templates" && isBesideChart(path));
  const skipReason = (path: string): SkipReason | undefined => {
    if (patches.has(path)) return "patch";
    // Values may well have the keys `kind` and `metadata`.
    if (/^values\b/.test(basename(path)) && isBesideChart(path)) return "no-manifest";
    return isTemplate(path) ? "chart-template" : undefined;
  };
  const stdin = named.has(STDIN) ? await host.readStdin() : undefined;
  const pipedText = (path: string): string | undefined =>
    named.has(path) && host.disk.stat(path)?.isFile === false ? readText(host, path) : undefined;
  return paths.map((path) => ({
    path,
    file: displayName(host, path),
    isNamed: named.has(path),
    isKustomization: KUSTOMIZATION_NAMES.includes(basename(path)),
    skipReason: named.has(path) ? undefined : skipReason(path),
    text: path === STDIN ? stdin : pipedText(path),
  }));
}
