import { createHash } from "node:crypto";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import Handlebars from "handlebars";
import { readTemplates, root, templatesModule } from "./templates.mjs";

const FOR_NODE = { absWorkingDir: root, bundle: true, minify: true, platform: "node", target: "node20.19" };

/** Stands in for the module that compiles `templates/`, with the same options. */
const embedTemplates = {
  name: "embed-templates",
  setup(bundler) {
    const templates = readTemplates();
    const texts = templates.filter(([name]) => !name.endsWith(".hbs"));
    const specs = templates
      .filter(([name]) => name.endsWith(".hbs"))
      .map(
        ([name, text]) =>
          `${JSON.stringify(name)}: template(${Handlebars.precompile(text, { noEscape: true, strict: true })})`,
      );
    bundler.onResolve({ filter: /^#templates$/ }, ({ path }) => ({ path, namespace: "embedded" }));
    bundler.onLoad({ filter: /./, namespace: "embedded" }, () => ({ contents: templatesModule(texts) }));
    bundler.onLoad({ filter: /common[\\/]templates\.ts$/ }, () => ({
      contents: `import { template } from "handlebars/runtime.js"; const compiled = { ${specs.join(",")} };
        export const renderTemplate = (name, values) => compiled[name](values);`,
    }));
  },
};

/** refa is half of the bundle, and only `test` and `diff` use it. As a string, the other commands need not parse it. */
const deferRefa = {
  name: "defer-refa",
  setup(bundler) {
    bundler.onLoad({ filter: /node_modules[\\/]refa[\\/]index\.js$/ }, async ({ path }) => {
      const { outputFiles } = await build({ ...FOR_NODE, entryPoints: [path], format: "cjs", write: false });
      const code = JSON.stringify(outputFiles[0].text);
      return { contents: `require("node:vm").compileFunction(${code}, ["module", "exports"])(module, exports);` };
    });
  },
};

const REFA_DEPENDENCY = "node_modules/@eslint-community/regexpp/";

/** The file is copied into other repositories, and the licences of the packages in it ask to go along. */
function licenceNotices(inputs) {
  const folders = new Set(inputs.flatMap((input) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(root, folder, file), "utf8")}`;
  });
  return `/*\ncrdsmith is licensed under Apache-2.0. It includes:\n\n${notices.join("\n").replaceAll("*/", "* /")}*/\n`;
}

/** The CLI as one file that needs nothing but node. Only the type check of `test` and `output.types` look for a package. */
export async function bundleCli(folder) {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const outfile = join(folder, "crdsmith.mjs");
  const { metafile, outputFiles } = await build({
    ...FOR_NODE,
    metafile: true,
    write: false,
    entryPoints: ["generator/cli/main.ts"],
    format: "cjs",
    external: ["ts-morph", "json-schema-to-typescript"],
    // Code from V8's cache cannot import, so a package is required.
    supported: { "dynamic-import": false },
    define: { CRDSMITH_VERSION: JSON.stringify(version), "import.meta.url": "ownUrl" },
    plugins: [embedTemplates, deferRefa],
  });
  const program = `(function (require, ownUrl) {${outputFiles[0].text}})`;
  const hash = createHash("sha256").update(program).digest("hex");
  await build({
    ...FOR_NODE,
    entryPoints: ["generator/cli/launch.ts"],
    outfile,
    format: "esm",
    define: { CRDSMITH_PROGRAM: JSON.stringify(program), CRDSMITH_BUILD: JSON.stringify(hash) },
  });
  appendFileSync(outfile, licenceNotices([...Object.keys(metafile.inputs), REFA_DEPENDENCY]));
  return outfile;
}
