import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const root = fileURLToPath(new URL("..", import.meta.url));

function readTemplates(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(
    paths.map((path) => [relative(folder, path).replaceAll(sep, "/"), readFileSync(path, "utf8")]),
  );
}

const embedTemplates = (folder) => ({
  name: "embed-templates",
  setup(bundler) {
    bundler.onLoad({ filter: /common[\\/]template-files\.ts$/ }, () => ({
      contents: `const texts = ${JSON.stringify(readTemplates(folder))};\nexport const templateText = (name) => texts[name];`,
    }));
  },
});

/** The CLI as one file that needs nothing but node. Only the type check of `test` looks for a package, ts-morph. */
export async function bundleCli(folder, templates = join(root, "templates")) {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const outfile = join(folder, "crdsmith.mjs");
  await build({
    absWorkingDir: root,
    entryPoints: ["generator/cli/main.ts"],
    outfile,
    bundle: true,
    minify: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    external: ["ts-morph"],
    // Its main entry hooks into require() and brings a file reader.
    alias: { handlebars: "handlebars/dist/cjs/handlebars.js" },
    define: { CRDSMITH_VERSION: JSON.stringify(version) },
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
    plugins: [embedTemplates(templates)],
    logLevel: "warning",
  });
  return outfile;
}
