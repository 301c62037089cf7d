import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type * as Morph from "ts-morph";
import type { Judge } from "../admission/types.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { isObject, type Json, type JsonObject, type JsonPath, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { formatJsonPath } from "../config/check-shape.ts";
import type { Config } from "../config/types.ts";
import { emitModels, modelNames, modelPath } from "../models/index.ts";
import { printLiteral } from "../models/literals.ts";
import { refusalCauses } from "../prove/causes.ts";
import type { Create } from "../prove/creates.ts";
import type { Crd } from "../schema/types.ts";

export interface TypeCheck {
  /** How many accepted fixtures were checked; undefined if the check was skipped. */
  checked: number | undefined;
  diagnostics: Diagnostic[];
}

interface Compiler {
  morph: typeof Morph;
  /** This package's folder, which holds the types of `crdsmith/runtime`. */
  root: string;
}

/** The types of `crdsmith/runtime`, in a checkout and in the installed package. */
const RUNTIME_TYPES = ["generator/runtime.ts", "dist/lib/runtime.d.ts"];

function packageRoot(folder: string): string | undefined {
  const manifest = join(folder, "package.json");
  if (existsSync(manifest)) return /"name":\s*"crdsmith"/.test(readFileSync(manifest, "utf8")) ? folder : undefined;
  return dirname(folder) === folder ? undefined : packageRoot(dirname(folder));
}

/** The single file, copied out of the package, has neither part. */
async function loadCompiler(): Promise<Compiler | undefined> {
  const root = packageRoot(dirname(fileURLToPath(import.meta.url)));
  const morph = root && (await import("ts-morph").catch(() => undefined));
  return root && morph ? { morph, root } : undefined;
}

/** The project reads the disk for the runtime's types, and is never saved. */
function createProject({ morph: { Project, ts }, root }: Compiler): Morph.Project {
  return new Project({
    compilerOptions: {
      strict: true,
      noEmit: true,
      skipLibCheck: true,
      allowImportingTsExtensions: true,
      target: ts.ScriptTarget.ES2022,
      lib: ["lib.es2023.d.ts"],
      types: [],
      module: ts.ModuleKind.ESNext,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      paths: { "crdsmith/runtime": RUNTIME_TYPES.map((path) => join(root, path)) },
    },
  });
}

/**
 * A value as it would be written in TypeScript: without the nulls that the server drops or replaces by a default, and
 * with every integer as a `number`.
 */
function asTyped(written: Json, stored: Json | undefined): Json {
  if (Array.isArray(written)) return written.map((item, index) => asTyped(item, valueAt(stored, [index])));
  if (typeof written === "bigint") return Number(written);
  if (!isObject(written)) return written ?? stored ?? null;
  const kept = Object.entries(written).filter(([key, field]) => field !== null || valueAt(stored, [key]) === null);
  return Object.fromEntries(kept.map(([key, field]) => [key, asTyped(field, valueAt(stored, [key]))]));
}

/** What the server judged of an object: it ignores the status of a new object, where that is a subresource. */
function judgedPart({ crd, version, manifest }: Create, stored: JsonObject): Json {
  const hasStatus = crd.spec.versions.find(({ name }) => name === version)?.subresources?.status;
  const { status: _status, ...rest } = manifest.value;
  return asTyped(hasStatus ? rest : manifest.value, stored);
}

function fixtureModule({ crd, version }: Create, value: Json): string {
  const from = JSON.stringify(`./models/${modelPath(crd, version)}`);
  const { type } = modelNames(crd.spec.names.kind);
  return `import type { ${type} as Model } from ${from};\nexport const fixture: Model = ${printLiteral(value, "")};\n`;
}

/** The place in the fixture of a position in its module. */
function pathAt({ Node }: typeof Morph, file: Morph.SourceFile, position: number): JsonPath {
  const path: (string | number)[] = [];
  for (let node = file.getDescendantAtPos(position); node; node = node.getParent()) {
    const parent = node.getParent();
    if (Node.isArrayLiteralExpression(parent)) path.unshift(parent.getElements().indexOf(node as Morph.Expression));
    if (Node.isPropertyAssignment(node)) path.unshift(node.getSymbolOrThrow().getName());
  }
  return path;
}

function messageOf({ ts }: typeof Morph, problem: Morph.Diagnostic): string {
  return ts.flattenDiagnosticMessageText(problem.compilerObject.messageText, " ").replace(/\s+/g, " ");
}

/** Compiles each accepted create as a value of its kind's model, in memory. */
export async function typeCheckFixtures(
  config: Config,
  crds: readonly Located<Crd>[],
  judge: Judge,
  creates: readonly Create[],
): Promise<TypeCheck> {
  const accepted = creates
    .map((create) => ({ create, verdict: judge.judge(create.manifest.value) }))
    .filter(({ verdict }) => refusalCauses(verdict).length === 0);
  if (accepted.length === 0) return { checked: 0, diagnostics: [] };
  const compiler = await loadCompiler();
  if (!compiler) {
    const message = "skipped the type check of the fixtures against the models: ts-morph is not available";
    const hint = "The npm package has it; the single-file build does not.";
    return { checked: undefined, diagnostics: [warning("type-check-skipped", message, { hint })] };
  }
  const used = crds.filter(({ value }) => accepted.some(({ create }) => create.crd === value));
  const emitted = emitModels(used, config);
  if (emitted.diagnostics.length > 0) return { checked: undefined, diagnostics: emitted.diagnostics };

  const { morph, root } = compiler;
  const project = createProject(compiler);
  const add = (path: string, text: string): Morph.SourceFile =>
    project.createSourceFile(join(root, ".unsaved", path), text);
  const models = emitted.files.map(({ path, text }) => ({ path, file: add(`models/${path}`, text) }));
  const modules = accepted.map(({ create, verdict }, index) => ({
    create,
    file: add(`fixture${index}.ts`, fixtureModule(create, judgedPart(create, verdict.object))),
  }));
  const program = project.getProgram();
  const errorsIn = (file: Morph.SourceFile): Morph.Diagnostic[] => [
    ...program.getSyntacticDiagnostics(file),
    ...program.getSemanticDiagnostics(file),
  ];
  // A model that does not compile would let any fixture through.
  const modelErrors = models.flatMap(({ path, file }) =>
    errorsIn(file).map((problem) => error("model-broken", `${path} does not compile: ${messageOf(morph, problem)}`)),
  );
  const misfits = modules.flatMap(({ create, file }) =>
    errorsIn(file).map((problem) => {
      const path = pathAt(morph, file, problem.getStart() ?? 0);
      const message = `${create.title} is accepted, but does not fit its model: ${messageOf(morph, problem)}`;
      return error("model-disagrees", message, { ...create.manifest.locate(path), field: formatJsonPath(path) });
    }),
  );
  return { checked: accepted.length, diagnostics: [...modelErrors, ...misfits] };
}
