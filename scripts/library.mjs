import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { inlineRuntimeModule } from "./inline-runtime.mjs";
import { root, templatesModule } from "./templates.mjs";

const SETTINGS = { absWorkingDir: root, bundle: true, packages: "external", external: ["#*"], target: "es2023" };
const ENTRIES = ["generator/index.ts", "generator/browser.ts", "generator/runtime.ts"];

/** The library keeps its modules apart, so that a user's bundler can leave out those that are not imported. */
const keepImports = {
  name: "keep-imports",
  setup(bundler) {
    bundler.onResolve({ filter: /\.ts$/ }, ({ path, kind }) =>
      kind === "entry-point" ? undefined : { path: path.replace(/ts$/, "js"), external: true },
    );
  },
};

export async function buildLibrary(dist) {
  const modules = { ...SETTINGS, format: "esm", outbase: "generator", outdir: join(dist, "lib") };
  const { metafile } = await build({ ...modules, entryPoints: ENTRIES, metafile: true, write: false });
  await build({ ...modules, entryPoints: Object.keys(metafile.inputs), plugins: [keepImports] });
  writeFileSync(join(dist, "templates.js"), templatesModule());
  writeFileSync(join(dist, "inline-runtime.js"), await inlineRuntimeModule());

  // Models also run under loaders that cannot require a module, such as Jest's.
  const commonJs = { ...SETTINGS, platform: "node", format: "cjs", outdir: join(dist, "cjs") };
  await build({ ...commonJs, entryPoints: ["generator/runtime.ts"] });
  writeFileSync(join(dist, "cjs/package.json"), '{ "type": "commonjs" }\n');
  writeFileSync(join(dist, "cjs/index.js"), 'module.exports = require("../lib/index.js");\n');
}

/** TypeScript takes a declaration for CommonJS or for a module by the nearest package.json, so there are two copies. */
export function buildTypes(dist) {
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--project", "tsconfig.build.json"], { cwd: root, stdio: "inherit" });
  cpSync(join(dist, "lib"), join(dist, "cjs"), { recursive: true, filter: (path) => !path.endsWith(".js") });
}
