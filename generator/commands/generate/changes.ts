import { type Diagnostic, InputError } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { outputFolders } from "../../config/output.ts";
import { configError } from "../../config/reader.ts";
import { withoutGuards } from "../../emit/helm-keys.ts";
import { templateLines } from "../../emit/template-lines.ts";
import { type Build, outputsOfInputs } from "../../workspace/build.ts";
import { neverCommitted } from "../../workspace/checkout.ts";
import { changeTo, currentText, type FileChange, statusOf } from "../../workspace/file-change.ts";
import type { Host } from "../../workspace/host.ts";
import { listedPath, loadRecords, lockPath, ownSection, type Records } from "../../workspace/lock-file.ts";
import { displayName, isInside } from "../../workspace/paths.ts";
import { type Project, resolvePath } from "../../workspace/project.ts";
import { createCrdEmitter } from "./crd-files.ts";
import type { PlannedFile } from "./outputs.ts";
import { Ownership, staysWarning } from "./own-files.ts";
import { isOfOtherValue, ledgerChange, type NextRecords, nextRecords } from "./records.ts";

export interface Plan {
  /** The lock comes last. */
  changes: FileChange[];
  /** The lock's change, where all that it does is to bring an earlier release's project to the present format. */
  migration: FileChange | undefined;
  /** An error for each file whose text would be lost. */
  foreign: Diagnostic[];
  warnings: Diagnostic[];
  records: NextRecords;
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
      return clash(`${pair} would both be written to ${name}`, 'Rename one of them, or give the output a "name".');
    }
    const isSecondWay = first.path !== file.path || (first.mayRepeat && file.mayRepeat);
    if (first.text === file.text && isSecondWay) return [];
    return clash(`two outputs would be written to ${name}`, "Give each a folder or name of its own.");
  });
  errors.push(...filesInTheWay(project, byIdentity));
  if (errors.length > 0) throw new InputError(...errors);
  return [...byIdentity.values()];
}

/** The real paths, among some, that will never be committed with the lock. A lock that git ignores takes them all. */
async function uncommittedAmong(project: Project, records: Records, paths: readonly string[]): Promise<Set<string>> {
  const { host } = project;
  if (!records.local) return new Set();
  const lock = host.disk.realPath(lockPath(project));
  const found = await neverCommitted(host, [...new Set([lock, ...paths.map(host.disk.realPath)])]);
  return found.has(lock) ? new Set() : found;
}

/** The texts that exist in the inputs too: their own, and what an output's entry makes of them with no rule added. */
function copiesOfInputs(project: Project, build: Build): string[] {
  const made = new InputErrors().attempt(() =>
    outputsOfInputs(project, build)
      .flatMap(createCrdEmitter(project, build.inputs))
      .filter((one) => !one.inPlace),
  );
  // A script's template lacks the conditions with which ours keep a key from coming out twice.
  const plain = (text: string): string =>
    withoutGuards(templateLines(text))
      .map((line) => `${line.text}\n`)
      .join("");
  const texts = (made ?? []).flatMap(({ text, rendered }) => (rendered === undefined ? text : [text, plain(text)]));
  return [...build.inputs.map(({ asRead }) => asRead), ...texts];
}

/** The listed files that are no longer asked for. A lock can be edited, so it is not trusted with the whole disk. */
async function removals(
  project: Project,
  ownership: Ownership,
  stale: readonly string[],
): Promise<{ changes: FileChange[]; findings: Diagnostic[] }> {
  const { host, config } = project;
  const { disk, path: paths } = host;
  const reach = [project.root, ...outputFolders(config).map((entry) => resolvePath(project, entry))].map(disk.realPath);
  const [changes, findings]: [FileChange[], Diagnostic[]] = [[], []];
  for (const path of stale) {
    if (!ownership.isListed(path) || ownership.isWrittenByAnother(path) || !disk.stat(path)?.isFile) continue;
    if (!reach.some((folder) => isInside(host, folder, disk.realPath(paths.dirname(path))))) {
      findings.push(staysWarning(project, "stale-outside", path));
      continue;
    }
    const before = currentText(host, path);
    const finding = before === undefined ? undefined : await ownership.ofRemoving(path, before);
    if (finding) findings.push(finding);
    if (finding?.code !== "stale-foreign") changes.push({ path, before, after: undefined });
  }
  return { changes, findings };
}

/** Compares the files that the config asks for with the disk. */
export async function planChanges(
  project: Project,
  build: Build,
  files: readonly PlannedFile[],
  otherInputs: readonly string[],
): Promise<Plan> {
  const { host } = project;
  const { realPath } = host.disk;
  // What is patched in place is compared with what was read, so that a save since then is not taken for our change.
  const asRead = new Map(build.inputs.flatMap(({ path, asRead, isFetched }) => (isFetched ? [] : [[path, asRead]])));
  const inputs = [
    ...build.inputs.map(({ path }) => path),
    ...otherInputs,
    host.path.resolve(project.file),
    lockPath(project),
  ];
  const outputs = distinctOutputs(project, files, new Set(inputs.map((path) => identityOf(host, path))));
  // Read anew, since a run of another config may have written the lock by now.
  const records = await loadRecords(project);
  const listed = [...ownSection(records).files].flatMap(([key, file]) =>
    isOfOtherValue(project, key, file) ? [] : listedPath(project, key),
  );
  const planned = files.map(({ path }) => path);
  const uncommitted = await uncommittedAmong(project, records, [...planned, ...listed, ...asRead.keys()]);
  const ownership = new Ownership(project, records, uncommitted, () => copiesOfInputs(project, build));
  const inUse = new Set([...inputs, ...planned].map(realPath));
  const stale = [...new Set(listed)].filter((path) => !inUse.has(realPath(path)));
  const [writes, findings]: [FileChange[], Diagnostic[]] = [[], []];
  for (const file of outputs) {
    const change = changeTo(file.path, asRead.get(file.path) ?? currentText(host, file.path), file.text);
    const isReplaced = file.listedAs !== undefined && statusOf(change) === "updated";
    const finding = isReplaced ? await ownership.ofReplacing(file, change.before ?? "") : undefined;
    writes.push(change);
    if (finding) findings.push(finding);
  }
  const removed = await removals(project, ownership, stale);
  findings.push(...removed.findings);
  const next = nextRecords(project, build, files, records, uncommitted);
  const lock = ledgerChange(project, records.committed, next.committed);
  // An earlier release wrote no lock for a project that has only patches in place.
  const isEarlier =
    records.committed.text === undefined
      ? next.committed.files.size === 0 && [...next.committed.inPlace.values()].every(({ rules }) => !rules?.length)
      : records.committed.own?.fromFormat1 || records.committed.lock?.version === 1;
  return {
    changes: [...writes, ...removed.changes, ...(lock ? [lock] : [])],
    migration: isEarlier && build.pins.length === 0 ? lock : undefined,
    foreign: findings.filter(({ severity }) => severity === "error"),
    warnings: findings.filter(({ severity }) => severity === "warning"),
    records: next,
  };
}
