import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { root, templatesModule } from "./templates.mjs";

/** TypeScript takes a declaration for CommonJS or for a module by the nearest package.json, so there are two copies. */
async function addCommonJs(dist) {
  const folder = join(dist, "cjs");
  cpSync(join(dist, "lib"), folder, { recursive: true, filter: (path) => !path.endsWith(".js") });
  writeFileSync(join(folder, "package.json"), '{ "type": "commonjs" }\n');
  writeFileSync(join(folder, "index.js"), 'module.exports = require("../lib/index.js");\n');
  // Models also run under loaders that cannot require a module, such as Jest's.
  await build({
    entryPoints: [join(dist, "lib/runtime.js")],
    outfile: join(folder, "runtime.js"),
    bundle: true,
    packages: "external",
    platform: "node",
    format: "cjs",
  });
}

export async function buildLibrary(dist) {
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--project", "tsconfig.build.json"], { cwd: root, stdio: "inherit" });
  writeFileSync(join(dist, "templates.js"), templatesModule());
  await addCommonJs(dist);
}
