import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type * as Morph from "ts-morph";
import type { JsonPath } from "../common/json.ts";
import type { OutputFile } from "../common/output.ts";
import type { CompilerMessage } from "../workspace/host.ts";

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

/** The way through object and list literals to a position. */
function pathAt({ Node }: typeof Morph, file: Morph.SourceFile, position: number): JsonPath {
  const path: (string | number)[] = [];
  for (let node = file.getDescendantAtPos(position); node; node = node.getParent()) {
    const parent = node.getParent();
    if (Node.isArrayLiteralExpression(parent)) path.unshift(parent.getElements().indexOf(node as Morph.Expression));
    if (Node.isPropertyAssignment(node)) path.unshift(node.getSymbolOrThrow().getName());
  }
  return path;
}

function messageOf({ ts }: typeof Morph, diagnostic: Morph.Diagnostic): string {
  return ts.flattenDiagnosticMessageText(diagnostic.compilerObject.messageText, " ").replace(/\s+/g, " ");
}

export async function typeCheck(files: readonly OutputFile[]): Promise<CompilerMessage[] | undefined> {
  const compiler = await loadCompiler();
  if (!compiler) return undefined;
  const { morph, root } = compiler;
  const project = createProject(compiler);
  const added = files.map(({ path, text }) => ({
    file: path,
    source: project.createSourceFile(join(root, ".unsaved", path), text),
  }));
  const program = project.getProgram();
  return added.flatMap(({ file, source }) =>
    [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map((diagnostic) => ({
      file,
      message: messageOf(morph, diagnostic),
      path: pathAt(morph, source, diagnostic.getStart() ?? 0),
    })),
  );
}
