import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { inject } from "vitest";

export const cliPath = (): string => inject("cli");

/** Runs the built CLI as a user would. `json` is its standard output, for `--format json`. */
export function crdsmith(args: string[], { cwd = process.cwd(), input = "" as string | Buffer, env = {} } = {}) {
  const options = { cwd, input, env: { ...process.env, ...env }, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [cliPath(), ...args], options);
  return {
    status,
    stdout,
    stderr,
    get json() {
      return JSON.parse(stdout);
    },
  };
}

export function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** A new folder with these files, which is removed when the run ends. */
export function tempProject(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(inject("scratch"), "project-"));
  writeFiles(folder, files);
  return folder;
}

/** Every file under a folder, by its relative path. */
export function readTree(folder: string): Record<string, string> {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
}
