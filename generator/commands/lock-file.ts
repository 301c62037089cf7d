import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Lock, parseLock } from "../config/lock.ts";
import type { Project } from "./project.ts";
import { displayName, readText } from "./read.ts";

export function lockPath(project: Project): string {
  return join(project.root, "crdsmith.lock");
}

export function loadLock(project: Project): Lock | undefined {
  const path = lockPath(project);
  return existsSync(path) ? parseLock(displayName(path), readText(path)) : undefined;
}

/** Where a file of the lock is. Its folder may be one that the config has dropped, variable and all. */
export function listedPath(project: Project, listed: string): string {
  return resolve(
    project.root,
    listed.replace(/\$\{(\w+)\}/g, (written, name: string) => process.env[name] || written),
  );
}
