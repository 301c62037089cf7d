import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { Project, ts } from "ts-morph";
import { parseConfig } from "../../generator/config/parse.ts";
import { emitModels } from "../../generator/models/index.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const RUNTIME = join(ROOT, "generator/runtime.ts");
/** Files exist only in memory, but here they find the project's packages. */
const FOLDER = join(ROOT, "test/models/virtual");

export function crdOf(kind, schema, { group = "example.com", versions = [{}] } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const version = { name: "v1", served: true, schema: { openAPIV3Schema: schema } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Cluster",
      names: { kind, plural },
      versions: versions.map((own, index) => ({ ...version, storage: index === 0, ...own })),
    },
  };
}

export const text = { type: "string" };
export const object = (properties, more = {}) => ({ type: "object", properties, ...more });
export const list = (items, more = {}) => ({ type: "array", items, ...more });
export const map = (additionalProperties) => ({ type: "object", additionalProperties });
export const withSpec = (properties, more = {}) => object({ spec: object(properties, more) });

export function emit(crds, config = {}) {
  const located = crds.map((value) => ({ value, locate: (path = []) => ({ file: path.join(".") }) }));
  return emitModels(located, parseConfig("crdsmith.yaml", JSON.stringify(config)).config);
}

/** The emitted files by path. */
export function modelsOf(crds, config = {}) {
  const { files, diagnostics } = emit(crds, config);
  if (diagnostics.length > 0) throw new Error(diagnostics[0].message);
  return Object.fromEntries(files.map(({ path, text }) => [path, text]));
}

export const NODENEXT = { module: ts.ModuleKind.NodeNext, moduleResolution: ts.ModuleResolutionKind.NodeNext };
export const BUNDLER = { module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler };

/** A compiler, at its strictest, over these files, with `crdsmith/runtime` read from the source. */
export function compilerFor(files, options = NODENEXT) {
  const project = new Project({
    compilerOptions: {
      target: ts.ScriptTarget.ES2022,
      lib: ["lib.es2023.d.ts"],
      types: [],
      strict: true,
      exactOptionalPropertyTypes: true,
      verbatimModuleSyntax: true,
      isolatedModules: true,
      noUnusedLocals: true,
      noUncheckedIndexedAccess: true,
      allowImportingTsExtensions: true,
      declaration: true,
      noEmit: true,
      paths: { "crdsmith/runtime": [RUNTIME] },
      ...options,
    },
  });
  for (const [path, source] of Object.entries(files)) project.createSourceFile(join(FOLDER, path), source);
  const fileAt = (path) => project.getSourceFileOrThrow(join(FOLDER, path));
  const errorsIn = (path) => {
    const program = project.getProgram().compilerObject;
    const file = fileAt(path).compilerNode;
    const found = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
    return found.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"));
  };
  return {
    project,
    fileAt,
    errorsIn,
    allErrors: () => Object.keys(files).flatMap((path) => errorsIn(path).map((message) => `${path}: ${message}`)),
  };
}

/** `entry` and the files that it imports, as one module for a browser. */
export async function bundle(files, entry) {
  const sources = new Map(Object.entries(files).map(([path, source]) => [join(FOLDER, path), source]));
  const inMemory = {
    name: "models",
    setup(plugin) {
      plugin.onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
        const file = join(resolveDir, path).replace(/js$/, "ts");
        return sources.has(file) ? { path: file } : undefined;
      });
      plugin.onLoad({ filter: /virtual/ }, ({ path }) => ({ contents: sources.get(path), loader: "ts" }));
    },
  };
  const { outputFiles } = await build({
    stdin: { contents: entry, resolveDir: FOLDER, loader: "ts" },
    alias: { "crdsmith/runtime": RUNTIME },
    plugins: [inMemory],
    bundle: true,
    platform: "browser",
    format: "iife",
    globalName: "exported",
    write: false,
  });
  return outputFiles[0].text;
}
