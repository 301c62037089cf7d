import { type Diagnostic, error, InputError, warning } from "../../common/diagnostic.ts";
import { printLock } from "../../config/lock.ts";
import { outputFolders } from "../../config/output.ts";
import { configError } from "../../config/reader.ts";
import type { Build } from "../../workspace/build.ts";
import { changeTo, currentText, type FileChange, statusOf } from "../../workspace/file-change.ts";
import type { Host } from "../../workspace/host.ts";
import { listedPath, lockPath } from "../../workspace/lock-file.ts";
import { displayName, isInside } from "../../workspace/paths.ts";
import { type Project, resolvePath } from "../../workspace/project.ts";
import type { PlannedFile } from "./outputs.ts";
import { mayRemove, mayReplace } from "./own-files.ts";

export interface Plan {
  /** The lock comes last, so that a run that is cut short can be done again. */
  changes: FileChange[];
  /** An error for each file that would be replaced, but is not plainly this job's output. */
  foreign: Diagnostic[];
  warnings: Diagnostic[];
}

/** Names that differ in case alone are one file on macOS and Windows. */
function identityOf(host: Host, path: string): string {
  return host.disk.realPath(path).toLowerCase();
}

/** An error for each output file whose path another output needs as a folder. */
function filesInTheWay({ host, config }: Project, byIdentity: ReadonlyMap<string, PlannedFile>): Diagnostic[] {
  const { dirname } = host.path;
  const folders = new Set<string>();
  for (const path of byIdentity.keys())
    for (let at = dirname(path); !folders.has(at); at = dirname(at)) folders.add(at);
  return [...byIdentity].flatMap(([identity, { path, folder }]) => {
    if (!folders.has(identity)) return [];
    const message = `${displayName(host, path)} would be both a file and a folder of the output`;
    return configError(config, "output-clash", folder.at, message, "Give each a folder or name of its own.");
  });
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
    if (first === file) return [];
    if (first.input && file.input && first.input !== file.input) {
      const pair = `${displayName(host, first.input)} and ${displayName(host, file.input)}`;
      return clash(`${pair} would both be written to ${name}`, "Rename one of them.");
    }
    const isSecondWay = first.path !== file.path || (first.mayRepeat && file.mayRepeat);
    if (first.text === file.text && isSecondWay) return [];
    return clash(`two outputs would be written to ${name}`, "Give each a folder or name of its own.");
  });
  errors.push(...filesInTheWay(project, byIdentity));
  if (errors.length > 0) throw new InputError(...errors);
  return [...byIdentity.values()];
}

/** The lock's files that are no longer asked for. A lock can be edited, so it is not trusted with the whole disk. */
function removals(project: Project, stale: readonly string[]): Omit<Plan, "foreign"> {
  const { host, config } = project;
  const { disk, path: paths } = host;
  const reach = [project.root, ...outputFolders(config).map((entry) => resolvePath(project, entry))].map(disk.realPath);
  const plan: Omit<Plan, "foreign"> = { changes: [], warnings: [] };
  for (const path of stale.filter((one) => disk.stat(one)?.isFolder === false)) {
    const stays = (code: "stale-outside" | "stale-foreign", reason: string): Diagnostic =>
      warning(code, `${displayName(host, path)} is no longer generated, but ${reason}, so it stays`, {
        file: displayName(host, lockPath(project)),
        hint: "Remove it yourself if it is not needed.",
      });
    const isInReach = reach.some((folder) => isInside(host, folder, disk.realPath(paths.dirname(path))));
    const before = isInReach ? currentText(host, path) : undefined;
    if (!isInReach) plan.warnings.push(stays("stale-outside", "lies outside the project"));
    else if (before === undefined || mayRemove(before)) plan.changes.push({ path, before, after: undefined });
    else plan.warnings.push(stays("stale-foreign", "holds what crdsmith may not have written"));
  }
  return plan;
}

function lockChange(project: Project, build: Build, files: readonly PlannedFile[]): FileChange[] {
  const lock = { files: files.flatMap(({ listedAs }) => listedAs ?? []), rules: build.owned };
  if (!build.lock && lock.files.length + lock.rules.length === 0) return [];
  const path = lockPath(project);
  const [before, after] = [currentText(project.host, path), printLock(lock)];
  // A lock that says the same in another layout stays as it is.
  return [{ path, before, after: build.lock && printLock(build.lock) === after ? before : after }];
}

function foreignFile(host: Host, path: string): Diagnostic {
  const file = displayName(host, path);
  return error("foreign-file", `${file} would be replaced, but is not plainly crdsmith's output`, {
    file,
    line: 1,
    hint: "Move the file, or choose another output folder. `generate --force` replaces it.",
  });
}

/** Compares the files that the config asks for with the disk. */
export function planChanges(
  project: Project,
  build: Build,
  files: readonly PlannedFile[],
  otherInputs: readonly string[],
): Plan {
  const { host } = project;
  const { realPath } = host.disk;
  // What is patched in place is compared with what was read, so that a save since then is not taken for our change.
  const asRead = new Map(build.inputs.map(({ path, source }) => [path, source.text]));
  const inputs = [...asRead.keys(), ...otherInputs, host.path.resolve(project.file), lockPath(project)];
  const outputs = distinctOutputs(project, files, new Set(inputs.map((path) => identityOf(host, path))));
  const listed = new Set(build.lock?.files.map((file) => listedPath(project, file)));
  const foreign: Diagnostic[] = [];
  const writes = outputs.map((file) => {
    const { path, text, listedAs } = file;
    const change = changeTo(path, asRead.get(path) ?? currentText(host, path), text);
    const isReplaced = listedAs !== undefined && statusOf(change) === "updated";
    if (isReplaced && !mayReplace(change.before ?? "", file, listed.has(path))) foreign.push(foreignFile(host, path));
    return change;
  });
  const inUse = new Set([...inputs, ...outputs.map(({ path }) => path)].map(realPath));
  const { changes, warnings } = removals(
    project,
    [...listed].filter((path) => !inUse.has(realPath(path))),
  );
  return { changes: [...writes, ...changes, ...lockChange(project, build, files)], foreign, warnings };
}
