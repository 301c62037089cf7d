// Builds dist/: the single-file CLI, the library with its types, and the JSON Schemas.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { bundleCli, root } from "./bundle.mjs";

const { values, positionals } = parseArgs({ options: { "cli-only": { type: "boolean" } }, allowPositionals: true });
const dist = join(root, "dist");

if (!values["cli-only"]) {
  rmSync(dist, { recursive: true, force: true });
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--project", "tsconfig.build.json"], { cwd: root, stdio: "inherit" });
}
await bundleCli(positionals[0] ?? dist);
