import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Paths are from the root of the repository, where the benchmarks run. */
export const BUILT_CLI = "dist/crdsmith.mjs";
export const CRD_GENERATE = "@kubernetes-models/crd-generate@5.1.0";

/** Runs a script under this Node, as a whole process, in `folder`. Throws if it fails. */
export function runNode(folder: string, script: string, args: readonly string[] = []): string {
  return execFileSync(process.execPath, [script, ...args], { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

export function filesIn(folder: string): string[] {
  return readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
}

/** Does `work` in a writable copy of a shared example, with these packages installed, and then removes it. */
export async function inScratchCopy<T>(
  example: string,
  packages: readonly string[],
  work: (folder: string) => T | Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "crdsmith-bench-"));
  try {
    cpSync(resolve("../shared/examples", example), folder, { recursive: true });
    for (const path of [".", ...readdirSync(folder, { recursive: true, encoding: "utf8" })]) {
      chmodSync(join(folder, path), 0o755);
    }
    writeFileSync(join(folder, "package.json"), '{ "private": true }\n');
    const install = ["install", "--ignore-scripts", "--no-audit", "--no-fund", ...packages];
    if (packages.length > 0) execFileSync("npm", install, { cwd: folder, stdio: "pipe" });
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
