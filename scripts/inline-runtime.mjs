// Makes the file that `runtime: inline` writes beside the models. It is one TypeScript file, so that a user's compiler
// needs no setting to take it along: the source of what models import, and then the validator as a bundle.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { licenceNotices } from "./licences.mjs";
import { root } from "./templates.mjs";

const ts = createRequire(import.meta.url)("typescript");

/** The one value that comes from the bundle. */
const BUNDLED = "createValidator";

function namesIn(node, names = new Set()) {
  if (ts.isIdentifier(node)) names.add(node.text);
  node.forEachChild((child) => void namesIn(child, names));
  return names;
}

/** What each top-level name of a file stands for: its statement, or the file that it comes from. */
function readScope(file) {
  const source = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest, true);
  const entries = source.statements.flatMap((statement) => {
    const { moduleSpecifier, importClause, exportClause, declarationList } = statement;
    if (!moduleSpecifier) return [[(declarationList?.declarations[0] ?? statement).name?.text, { statement }]];
    const { elements = [] } = importClause?.namedBindings ?? exportClause ?? {};
    return elements.map(({ name }) => [name.text, { from: join(dirname(file), moduleSpecifier.text) }]);
  });
  return new Map(entries);
}

/** The source of a file's exports from the runtime's folder, and of all that they name, each after what it needs. */
function gatherSource(entry) {
  const scopes = new Map();
  const scopeOf = (file) => scopes.get(file) ?? scopes.set(file, readScope(file)).get(file);
  const homes = new Map();
  const texts = [];
  const gather = (file, name) => {
    const { from, statement } = scopeOf(file).get(name) ?? {};
    if (name === BUNDLED) return;
    if (from) return gather(from, name);
    if (!statement || homes.get(name) === file) return;
    if (homes.has(name)) throw new Error(`the inline runtime would hold ${name} of ${file} and of ${homes.get(name)}`);
    homes.set(name, file);
    for (const used of namesIn(statement)) gather(file, used);
    texts.push(statement.getFullText().trim());
  };
  for (const [name, { from }] of scopeOf(entry)) if (dirname(from).endsWith("runtime")) gather(entry, name);
  return texts.join("\n\n");
}

/** The file's text, less its header. */
export async function inlineRuntimeText() {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    stdin: { contents: `export { ${BUNDLED} } from "./generator/runtime.ts";`, resolveDir: root },
    bundle: true,
    minify: true,
    lineLimit: 500,
    format: "iife",
    globalName: "bundle",
    target: "es2022",
    legalComments: "none",
    metafile: true,
    write: false,
  });
  return [
    "// @ts-nocheck\n/* eslint-disable */",
    licenceNotices(metafile),
    `${gatherSource(join(root, "generator/runtime.ts"))}\n`,
    `const ${BUNDLED} = /* @__PURE__ */ (() => {\n${outputFiles[0].text}return bundle.${BUNDLED};\n})();\n`,
  ].join("\n");
}

/** The module `#inline-runtime`. */
export async function inlineRuntimeModule() {
  return `export default ${JSON.stringify(await inlineRuntimeText())};\n`;
}
