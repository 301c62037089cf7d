import { createHash } from "node:crypto";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import Handlebars from "handlebars";
import { buildParts, FOR_NODE, partsLiteral } from "./parts.mjs";
import { quickenJsYaml } from "./quicken-js-yaml.mjs";
import { readTemplates, root, templatesModule } from "./templates.mjs";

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
          `${JSON.stringify(name)}: () => (${Handlebars.precompile(text, { noEscape: true, strict: true })})`,
      );
    bundler.onResolve({ filter: /^#templates$/ }, ({ path }) => ({ path, namespace: "embedded" }));
    bundler.onLoad({ filter: /./, namespace: "embedded" }, () => ({ contents: templatesModule(texts) }));
    bundler.onLoad({ filter: /common[\\/]templates\.ts$/ }, () => ({
      contents: `const specs = { ${specs.join(",")} }, compiled = {};
        export const renderTemplate = (name, values) => 
          (compiled[name] ??= require("handlebars/runtime.js").template(specs[name]()))(values);`,
      resolveDir: root,
    }));
  },
};

/** One character past ASCII would put Node on its slow way of decoding the whole file. */
function asAscii(text) {
  return text.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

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
  const parts = await buildParts("generator/cli/main.ts", {
    external: ["ts-morph", "json-schema-to-typescript"],
    // Code from V8's cache cannot import, so a package is required.
    supported: { "dynamic-import": false },
    define: { CRDSMITH_VERSION: JSON.stringify(version) },
    plugins: [embedTemplates, quickenJsYaml],
  });
  const literal = asAscii(partsLiteral(parts));
  const hash = createHash("sha256").update(literal).digest("hex");
  await build({
    ...FOR_NODE,
    entryPoints: ["generator/cli/launch.ts"],
    outfile,
    format: "esm",
    banner: { js: `const CRDSMITH_PARTS = ${literal};` },
    define: { CRDSMITH_BUILD: JSON.stringify(hash) },
  });
  appendFileSync(outfile, asAscii(licenceNotices(parts.flatMap(({ inputs }) => inputs))));
  return outfile;
}
