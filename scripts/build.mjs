// Builds dist/: the single-file CLI, and the library with its types.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { bundleCli } from "./bundle.mjs";
import { buildLibrary } from "./library.mjs";
import { root } from "./templates.mjs";

const { values, positionals } = parseArgs({ options: { "cli-only": { type: "boolean" } }, allowPositionals: true });
const dist = join(root, "dist");

if (!values["cli-only"]) {
  rmSync(dist, { recursive: true, force: true });
  await buildLibrary(dist);
}
await bundleCli(positionals[0] ?? dist);
