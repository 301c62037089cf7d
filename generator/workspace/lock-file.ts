import { InputError } from "../common/diagnostic.ts";
import { InputErrors } from "../common/input-errors.ts";
import { type Lock, mergeSections, parseLock, parseMergedLock, type Section } from "../config/lock.ts";
import { outputFolders } from "../config/output.ts";
import { VARIABLE } from "../config/placeholders.ts";
import { checkoutOf, conflictSides, gitFolderOf, heldByGit, mergeSidesOf } from "./checkout.ts";
import { currentText } from "./file-change.ts";
import { displayName, isInside, portable, STDIN } from "./paths.ts";
import { findConfig, type Project } from "./project.ts";
import { readText } from "./read.ts";

const JOURNAL = /^\.crdsmith-.+\.lock$/;

/** A lock, or the uncommitted record, as one config sees it. */
export interface Ledger {
  path: string;
  /** Undefined if there is no such file. */
  text: string | undefined;
  /** Undefined too while it has conflict markers. */
  lock: Lock | undefined;
  own: Section | undefined;
  others: Map<string, Section>;
}

/** All that earlier runs have noted. */
export interface Records {
  committed: Ledger;
  /** What was written in this checkout, kept in git's own folder. Undefined outside a checkout. */
  local: Ledger | undefined;
  /** What runs of this config were about to write, when they were cut short. */
  journals: { path: string; section: Section }[];
}

export function lockPath(project: Project): string {
  return project.host.path.join(project.root, "crdsmith.lock");
}

export function journalPath({ host, root }: Project): string {
  return host.path.join(root, `.crdsmith-${host.disk.runId}.lock`);
}

/** The key of a config's section. */
export function configName({ host, file }: Project): string {
  return host.path.basename(file);
}

/** False for a config that has been renamed or deleted. */
export function configExists({ host, root }: Project, name: string): boolean {
  return name === STDIN || host.disk.stat(host.path.join(root, name)) !== undefined;
}

/** Where a file of the lock is. Its folder may be one that the config has dropped, variable and all. */
export function listedPath(project: Project, listed: string): string {
  const { host } = project;
  return host.path.resolve(
    project.root,
    listed.replace(VARIABLE, (written, name: string) => host.variable(name) || written),
  );
}

/** The name under which a config has its section: that of a config which has gone, if it writes where that one did. */
function sectionName(project: Project, configs: Lock["configs"]): string {
  const name = configName(project);
  if (configs.has(name)) return name;
  const folders = outputFolders(project.config).map(({ value }) => listedPath(project, value));
  const isOurs = (file: string): boolean =>
    folders.some((folder) => isInside(project.host, folder, listedPath(project, file)));
  const former = [...configs].find(
    ([other, { files }]) => !configExists(project, other) && (files.size === 0 || [...files.keys()].some(isOurs)),
  );
  return former?.[0] ?? name;
}

function ledgerOf(project: Project, path: string, text: string | undefined, lock: Lock | undefined): Ledger {
  const others = new Map(lock?.configs);
  const name = sectionName(project, others);
  const own = others.get(name);
  others.delete(name);
  return { path, text, lock, own, others };
}

async function loadCommitted(project: Project): Promise<Ledger> {
  const { host } = project;
  const path = lockPath(project);
  const found = host.disk.stat(path);
  const text = found?.isFile ? readText(host, path) : currentText(host, path);
  if (text === undefined) return ledgerOf(project, path, text, undefined);
  const [file, soleConfig] = [displayName(host, path), findConfig(host, project.root) ?? configName(project)];
  try {
    const marked = conflictSides(text);
    if (marked.length === 0) {
      // Whoever takes one side of the lock still has the other side's edits in the CRDs.
      const lock = parseLock(file, text, soleConfig);
      const sides = await mergeSidesOf(host, path);
      const merged = new InputErrors().attempt(() => parseMergedLock(file, sides, soleConfig));
      const configs = [...lock.configs].map(([name, section]): [string, Section] => {
        const inPlace = merged?.configs.get(name)?.inPlace;
        return [name, inPlace ? mergeSections(section, { files: new Map(), inPlace }) : section];
      });
      return { ...ledgerOf(project, path, text, { ...lock, configs: new Map(configs) }), lock };
    }
    // Git's own copies are whole locks. Between the markers, two formats may be mixed.
    const staged = await heldByGit(host, path, text);
    const merged = parseMergedLock(file, staged.length > 1 ? staged : marked, soleConfig);
    return { ...ledgerOf(project, path, text, merged), lock: undefined };
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    const hint = "Restore it from git. If you delete it, crdsmith forgets what it wrote and what its patches replaced.";
    throw new InputError(...thrown.diagnostics.map((diagnostic) => ({ ...diagnostic, hint })));
  }
}

/** For the files that no user keeps. One that cannot be read vouches for nothing, which is safe. */
function readQuietly(project: Project, path: string): { text: string | undefined; lock: Lock | undefined } {
  const errors = new InputErrors();
  const text = errors.attempt(() => currentText(project.host, path));
  return { text, lock: text ? errors.attempt(() => parseLock(path, text, configName(project))) : undefined };
}

export function loadLocal(project: Project): Ledger | undefined {
  const { host } = project;
  const root = host.disk.realPath(project.root);
  const top = checkoutOf(host, root);
  const folder = top && gitFolderOf(host, top);
  if (!top || !folder) return undefined;
  const name = host.hash(portable(host, host.path.relative(top, root))).slice(0, 16);
  const path = host.path.join(folder, "crdsmith", `${name}.lock`);
  const { text, lock } = readQuietly(project, path);
  return ledgerOf(project, path, text, lock);
}

export async function loadRecords(project: Project): Promise<Records> {
  const { host, root } = project;
  const journals = (new InputErrors().attempt(() => host.disk.list(root)) ?? [])
    .filter(({ name }) => JOURNAL.test(name))
    .flatMap(({ name }) => {
      const path = host.path.join(root, name);
      const section = readQuietly(project, path).lock?.configs.get(configName(project));
      return section ? { path, section } : [];
    });
  return { journals, committed: await loadCommitted(project), local: loadLocal(project) };
}

/** All that is noted of this config, the latest first. */
export function ownSection({ journals, local, committed }: Records): Section {
  const sections = [...journals.map(({ section }) => section), local?.own, committed.own];
  return mergeSections(...sections.filter((section) => section !== undefined));
}
