import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { build } from "esbuild";
import Handlebars from "handlebars";
import { inlineRuntimeText } from "./inline-runtime.mjs";
import { licenceNotices } from "./licences.mjs";
import { readTemplates, root, templatesModule } from "./templates.mjs";

const LINE_BREAK = "\\u{a}";

const FOR_NODE = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20.19",
  // Defining each field before its constructor sets it would double the cost of a small instance.
  tsconfigRaw: { compilerOptions: { strict: true, useDefineForClassFields: false } },
};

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

/** Packed, since every run has to read past it and few need it. */
const embedInlineRuntime = {
  name: "embed-inline-runtime",
  setup(bundler) {
    bundler.onResolve({ filter: /^#inline-runtime$/ }, ({ path }) => ({ path, namespace: "built" }));
    bundler.onLoad({ filter: /./, namespace: "built" }, async () => {
      const packed = deflateSync(await inlineRuntimeText()).toString("base64");
      return {
        contents: `export default require("node:zlib").inflateSync(Buffer.from("${packed}", "base64")).toString();`,
      };
    });
  },
};

/** One character past ASCII would put Node on its slow way of decoding the whole file. */
function asAscii(text) {
  return text.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** esbuild escapes such characters everywhere but in patterns. Doing it afterwards would shift the source map. */
const readAsAscii = {
  name: "read-as-ascii",
  setup(bundler) {
    bundler.onLoad({ filter: /\.[jt]s$/, namespace: "file" }, ({ path }) => ({
      contents: asAscii(readFileSync(path, "utf8")),
      loader: "default",
    }));
  },
};

/** These are costly to load, and only some runs need them. So each is loaded when one of its exports is first read. */
const deferModules = {
  name: "defer-modules",
  setup(bundler) {
    const filter = /^(?:diff|node:child_process|re2js|refa|tinyglobby)$/;
    bundler.onResolve({ filter, namespace: "file" }, ({ path }) => ({ path, namespace: "deferred" }));
    bundler.onLoad({ filter, namespace: "deferred" }, ({ path }) => ({
      contents: `let loaded;
        for (const name of ${JSON.stringify(Object.keys(createRequire(import.meta.url)(path)))}) {
          Object.defineProperty(exports, name, { enumerable: true, get: () => (loaded ??= require("${path}"))[name] });
        }`,
      resolveDir: root,
    }));
  },
};

/**
 * The program as a function on one line, which a comment can hold. Its only line breaks are in template literals, and
 * get an escape of their own, by which launch.ts puts them back for the source map.
 */
function onOneLine(program) {
  if (program.includes(LINE_BREAK)) throw new Error(`the program already has ${LINE_BREAK}`);
  if (/\.raw`[^`]*\n/.test(program)) throw new Error("a String.raw has a line break, and would keep its escape");
  return `(function (require, moduleUrl) {${program.trim().replaceAll("\n", LINE_BREAK)}})`;
}

/** The CLI as one file that needs nothing but node. Only the type check of `test` and `output.types` look for a package. */
export async function bundleCli(folder) {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const outfile = join(folder, "crdsmith.mjs");
  const { metafile, outputFiles } = await build({
    ...FOR_NODE,
    entryPoints: ["generator/cli/main.ts"],
    outfile,
    format: "cjs",
    external: ["ts-morph", "json-schema-to-typescript"],
    // Code from V8's cache cannot import.
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "moduleUrl", CRDSMITH_VERSION: JSON.stringify(version) },
    plugins: [embedTemplates, embedInlineRuntime, deferModules, readAsAscii],
    legalComments: "none",
    // The line for the head of the function around the program, which launch.ts splits off for the source map.
    banner: { js: " " },
    sourcemap: "external",
    sourcesContent: false,
    metafile: true,
    write: false,
  });
  const [map, program] = outputFiles.map(({ text }) => text);
  await build({
    ...FOR_NODE,
    entryPoints: ["generator/cli/launch.ts"],
    outfile,
    format: "esm",
    banner: { js: `function CRDSMITH_PROGRAM() {//${onOneLine(program)}\n}` },
    footer: { js: asAscii(licenceNotices(metafile)) },
    define: { CRDSMITH_BUILD: JSON.stringify(createHash("sha256").update(program).digest("hex")) },
  });
  writeFileSync(`${outfile}.map`, map);
  return outfile;
}
