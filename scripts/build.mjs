// Builds dist/: the single-file command, the library, and its types, which take most of the time.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { bundleCli } from "./bundle.mjs";
import { buildLibrary, buildTypes } from "./library.mjs";
import { root } from "./templates.mjs";

const { values } = parseArgs({ options: { "cli-only": { type: "boolean" }, "no-types": { type: "boolean" } } });
const dist = join(root, "dist");

if (!values["cli-only"]) {
  rmSync(dist, { recursive: true, force: true });
  await buildLibrary(dist);
  if (!values["no-types"]) buildTypes(dist);
}
await bundleCli(dist);
