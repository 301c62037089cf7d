// The single file holds the program in parts, each the text of one function. A run compiles only those that it uses.
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { build, transform } from "esbuild";
import { root } from "./templates.mjs";

export const FOR_NODE = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20.19",
  // Defining each field before its constructor sets it would double the cost of a small instance.
  tsconfigRaw: { compilerOptions: { strict: true, useDefineForClassFields: false } },
};

/** Costly to load, and needed by only some runs of a command that imports them. */
const DEFERRED = ["@marcbachmann/cel-js", "diff", "node:child_process", "re2js", "refa", "tinyglobby", "yaml"];

const require = createRequire(import.meta.url);

/** Nine tenths of refa are the Unicode tables of its parser for JavaScript's patterns, which crdsmith does not use. */
const trimRefa = {
  name: "trim-refa",
  setup(bundler) {
    bundler.onLoad({ filter: /node_modules[\\/]refa[\\/]index\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8")
        .replace(/exports\.JS=\w+,/, "")
        .replace(/(?:JSON\.parse|Object\.freeze)\(/g, "/* @__PURE__ */ $&"),
    }));
  },
};

/** Stands in for a module with one that loads it when one of its exports is first read. */
function deferModules(reached) {
  return {
    name: "defer-modules",
    setup(bundler) {
      bundler.onResolve({ filter: new RegExp(`^(?:${DEFERRED.join("|")})$`) }, ({ path }) => ({
        path,
        namespace: "deferred",
      }));
      bundler.onLoad({ filter: /./, namespace: "deferred" }, ({ path }) => {
        if (!isBuiltin(path)) reached.add(path);
        const contents = `let loaded;
          for (const name of ${JSON.stringify(Object.keys(require(path)))}) {
            const get = () => (loaded ??= loadPart(${JSON.stringify(path)}))[name];
            Object.defineProperty(exports, name, { enumerable: true, get });
          }`;
        return { contents };
      });
    },
  };
}

/** Minified code has line breaks only in template literals, where an escape means the same unless there is a tag. */
async function inOneLine(code) {
  const line = code.trimEnd().replaceAll("\n", "\\n");
  const [before, after] = await Promise.all([transform(code), transform(line)]);
  if (before.code !== after.code) throw new Error("a tagged template holds a line break");
  return line;
}

async function buildPart(name, entry, options) {
  const settings = { ...FOR_NODE, metafile: true, write: false, format: "cjs", legalComments: "none" };
  const define = { ...options.define, "import.meta.url": "meta.url" };
  const { metafile, outputFiles } = await build({ ...settings, entryPoints: [entry], ...options, define });
  const code = `(function (module, exports, require, loadPart, meta) {${await inOneLine(outputFiles[0].text)}})`;
  return { name, code, inputs: Object.keys(metafile.inputs) };
}

/** The part `main`, built with these options, and one for each deferred package that it imports. */
export async function buildParts(entry, options) {
  const reached = new Set();
  const main = await buildPart("main", entry, { ...options, plugins: [...options.plugins, deferModules(reached)] });
  const packages = [...reached].sort().map((name) => buildPart(name, name, { plugins: [trimRefa] }));
  return [main, ...(await Promise.all(packages))];
}

/** Each part as the comment of an empty function, since V8 passes over a comment faster than over a string. */
export function partsLiteral(parts) {
  const holders = parts.map(({ name, code }) => `${JSON.stringify(name)}() {//${code}\n}`);
  return `{${holders.join(",\n")}}`;
}
