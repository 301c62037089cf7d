import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Paths are from the root of the repository, where the benchmarks run. */
export const BUILT_CLI = "dist/crdsmith.mjs";
export const CRD_GENERATE = "@kubernetes-models/crd-generate@5.1.0";

const SHARED_EXAMPLES = "../shared/examples";
export const HAS_SHARED = existsSync(SHARED_EXAMPLES);

/** The repository's sample project, laid out like the AWS example, stands in for that where there is none. */
const SAMPLE = "the sample project";
const SAMPLE_PARTS = {
  "crdsmith.yaml": "crdsmith.yaml",
  crds: "crds",
  "expected/crds": "out/crds",
  fixtures: "test/fixtures",
  "test/fixtures": "test/fixtures",
};
export const KARPENTER_EXAMPLE = HAS_SHARED ? "karpenter-aws" : SAMPLE;

/** Runs a script under this Node, as a whole process, in `folder`. Throws if it fails. */
export function runNode(folder: string, script: string, args: readonly string[] = []): string {
  return execFileSync(process.execPath, [script, ...args], { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

export function filesIn(folder: string): string[] {
  return readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
}

/** Does `work` in a writable copy of an example, with these packages installed, and then removes it. */
export async function inScratchCopy<T>(
  example: string,
  packages: readonly string[],
  work: (folder: string) => T | Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "crdsmith-bench-"));
  try {
    const parts = example === SAMPLE ? SAMPLE_PARTS : { ".": join(SHARED_EXAMPLES, example) };
    for (const [to, from] of Object.entries(parts)) cpSync(resolve(from), join(folder, to), { recursive: true });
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
