import { type Lock, parseLock } from "../config/lock.ts";
import { VARIABLE } from "../config/placeholders.ts";
import { displayName } from "./paths.ts";
import type { Project } from "./project.ts";
import { readText } from "./read.ts";

export function lockPath(project: Project): string {
  return project.host.path.join(project.root, "crdsmith.lock");
}

export function loadLock(project: Project): Lock | undefined {
  const { host } = project;
  const path = lockPath(project);
  return host.disk.stat(path) ? parseLock(displayName(host, path), readText(host, path)) : undefined;
}

/** Where a file of the lock is. Its folder may be one that the config has dropped, variable and all. */
export function listedPath(project: Project, listed: string): string {
  const { host } = project;
  return host.path.resolve(
    project.root,
    listed.replace(VARIABLE, (written, name: string) => host.variable(name) || written),
  );
}
