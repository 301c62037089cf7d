import { type Diagnostic, error, InputError, warning } from "../common/diagnostic.ts";
import { printLock } from "../config/lock.ts";
import { configError } from "../config/reader.ts";
import type { Build } from "./build.ts";
import { DiskError, type Host } from "./host.ts";
import { listedPath, lockPath } from "./lock-file.ts";
import type { PlannedFile } from "./outputs.ts";
import { displayName, isInside } from "./paths.ts";
import { type Project, resolvePath } from "./project.ts";

/** A file as it is and as it should be. Undefined text is a file that is not there. */
export interface FileChange {
  /** Absolute. */
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export function currentText(host: Host, path: string): string | undefined {
  try {
    return host.disk.readText(path, displayName(host, path));
  } catch (thrown) {
    if (!(thrown instanceof DiskError)) throw thrown;
    if (thrown.code === "ENOENT") return undefined;
    const file = displayName(host, path);
    throw new InputError(error("unwritable", `cannot use ${file} for output: ${thrown.message}`, { file }));
  }
}

/** Names that differ in case alone are one file on macOS and Windows. */
function identityOf(host: Host, path: string): string {
  return host.disk.realPath(path).toLowerCase();
}

/** Drops the second way to a file, such as a link from one output folder into another, and refuses a clash. */
function distinctOutputs(project: Project, files: readonly PlannedFile[], inputs: ReadonlySet<string>): PlannedFile[] {
  const { host } = project;
  const byIdentity = new Map<string, PlannedFile>();
  const errors = files.flatMap((file) => {
    const clash = (message: string, hint: string): Diagnostic =>
      configError(project.config, "output-clash", file.folder.at, message, hint);
    const identity = identityOf(host, file.path);
    const name = displayName(host, file.path);
    if (file.listedAs !== undefined && inputs.has(identity)) {
      return clash(`this output would overwrite the input ${name}`, "Choose another output folder.");
    }
    const first = byIdentity.get(identity) ?? file;
    byIdentity.set(identity, first);
    if (first.input && file.input && first.input !== file.input) {
      const pair = `${displayName(host, first.input)} and ${displayName(host, file.input)}`;
      return clash(`${pair} would both be written to ${name}`, "Rename one of them.");
    }
    return first.text === file.text
      ? []
      : clash(`two outputs would be written to ${name}`, "Give each a folder of its own.");
  });
  if (errors.length > 0) throw new InputError(...errors);
  return [...byIdentity.values()];
}

/** The lock's files that are no longer asked for. A lock can be edited, so it is not trusted with the whole disk. */
function staleFiles(
  project: Project,
  build: Build,
  inUse: ReadonlySet<string>,
): { stale: string[]; diagnostics: Diagnostic[] } {
  const { host } = project;
  const { crds, helm, models, policies } = project.config.output;
  const folders = [...crds, helm, models, policies].flatMap((entry) => (entry ? resolvePath(project, entry) : []));
  const reach = [project.root, ...folders].map(host.disk.realPath);
  const stale: string[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const path of new Set(build.lock?.files.map((file) => listedPath(project, file)))) {
    if (inUse.has(host.disk.realPath(path)) || (host.disk.entryAt(path) ?? "folder") === "folder") continue;
    if (
      reach.some((folder) =>
        isInside(host, folder, host.path.join(host.disk.realPath(host.path.dirname(path)), host.path.basename(path))),
      )
    )
      stale.push(path);
    else {
      const message = `${displayName(host, path)} is no longer generated, but lies outside the project, so it stays`;
      diagnostics.push(
        warning("stale-outside", message, { file: displayName(host, lockPath(project)), hint: "Remove it yourself." }),
      );
    }
  }
  return { stale, diagnostics };
}

function lockChange(project: Project, build: Build, files: readonly PlannedFile[]): FileChange[] {
  const lock = { files: files.flatMap(({ listedAs }) => listedAs ?? []), rules: build.owned };
  if (!build.lock && lock.files.length + lock.rules.length === 0) return [];
  const path = lockPath(project);
  const [before, after] = [currentText(project.host, path), printLock(lock)];
  // A lock that says the same, perhaps with the line endings of another checkout, stays as it is.
  return [{ path, before, after: build.lock && printLock(build.lock) === after ? before : after }];
}

/** Compares the plan with the disk. The lock comes last, so that a run that is cut short can be done again. */
export function planChanges(
  project: Project,
  build: Build,
  files: readonly PlannedFile[],
  otherInputs: readonly string[],
): { changes: FileChange[]; diagnostics: Diagnostic[] } {
  const { host } = project;
  const inputs = [
    ...build.inputs.map(({ path }) => path),
    ...otherInputs,
    host.path.resolve(project.file),
    lockPath(project),
  ];
  const outputs = distinctOutputs(project, files, new Set(inputs.map((path) => identityOf(host, path))));
  const inUse = new Set([...inputs, ...outputs.map(({ path }) => path)].map(host.disk.realPath));
  const { stale, diagnostics } = staleFiles(project, build, inUse);
  const changes = [
    ...outputs.map(({ path, text }) => ({ path, before: currentText(host, path), after: text })),
    ...stale.map((path) => ({ path, before: currentText(host, path) ?? "", after: undefined })),
    ...lockChange(project, build, files),
  ];
  return { changes, diagnostics };
}
