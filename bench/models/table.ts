import { appendFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { Project, ts } from "ts-morph";
import { BUILT_CLI, inScratchCopy, runNode } from "../scratch.ts";
import { type Kind, MISTAKES, type Sample, SOUND } from "./mistakes.ts";
import { PACKAGES, TOOLS, type Tool } from "./tools.ts";

const RUNTIME = resolve("generator/runtime.ts");

/** What a tool said against a sample, at each stage. */
interface Outcome {
  compile: string | undefined;
  run: string | undefined;
}

function compileErrors(paths: readonly string[]): (string | undefined)[] {
  const project = new Project({
    compilerOptions: {
      strict: true,
      target: ts.ScriptTarget.ES2023,
      module: ts.ModuleKind.ESNext,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      allowImportingTsExtensions: true,
      noEmit: true,
      paths: { "crdsmith/runtime": [RUNTIME] },
    },
  });
  const files = paths.map((path) => project.addSourceFileAtPath(path));
  return files.map((file) => {
    const [first] = project.getProgram().getSemanticDiagnostics(file);
    return first && ts.flattenDiagnosticMessageText(first.compilerObject.messageText, " ");
  });
}

/** Bundling drops the types unchecked, so a sample that does not compile is still run. */
async function runErrors(paths: readonly string[], outfile: string, folder: string): Promise<(string | undefined)[]> {
  const contents = `export const runs = [${paths.map((path) => `require(${JSON.stringify(path)}).run`)}];`;
  await build({
    stdin: { contents, resolveDir: folder },
    alias: { "crdsmith/runtime": RUNTIME },
    external: ["cdk8s", "constructs"],
    bundle: true,
    platform: "node",
    outfile,
    logLevel: "error",
  });
  const { runs } = createRequire(outfile)(outfile) as { runs: (() => unknown)[] };
  return runs.map((run) => {
    try {
      run();
      return undefined;
    } catch (thrown) {
      return String(thrown);
    }
  });
}

/** A tool's outcome for each mistake. Throws if it refuses a sound manifest, since its catches would then mean nothing. */
async function outcomesOf(tool: Tool, folder: string): Promise<Outcome[]> {
  const sound = Object.entries(SOUND).map(([kind, object]): Sample => ({ name: kind, kind: kind as Kind, object }));
  const print = tool.prepare(folder);
  const paths = [...sound, ...MISTAKES].map((sample, index) => {
    const path = join(folder, `${tool.name}-${index}.ts`);
    writeFileSync(path, print(sample));
    return path;
  });
  const runs = await runErrors(paths, join(folder, `${tool.name}.cjs`), folder);
  const outcomes = compileErrors(paths).map((compile, index) => ({ compile, run: runs[index] }));
  for (const { compile, run } of outcomes.slice(0, sound.length)) {
    if (compile ?? run) throw new Error(`${tool.name} refuses a sound manifest: ${compile ?? run}`);
  }
  return outcomes.slice(sound.length);
}

function cell({ compile, run }: Outcome): string {
  return [compile && "compile", run && "run"].filter(Boolean).join(", ") || "–";
}

function table(columns: readonly Outcome[][]): string {
  const total = (name: string, isCaught: (outcome: Outcome) => unknown): string[] => [
    `**${name}**`,
    ...columns.map((outcomes) => String(outcomes.filter(isCaught).length)),
  ];
  const header = ["Mistake", ...TOOLS.map(({ name }) => name)];
  const rows = [
    header,
    header.map(() => "---"),
    ...MISTAKES.map(({ name }, index) => [name, ...columns.map((outcomes) => cell(outcomes[index] as Outcome))]),
    total("Caught at compile time", ({ compile }) => compile),
    total("Caught at run time", ({ run }) => run),
    total(`Caught, of ${MISTAKES.length}`, ({ compile, run }) => compile ?? run),
  ];
  return rows.map((row) => `| ${row.join(" | ")} |\n`).join("");
}

/** Which tool catches which mistake in Karpenter's manifests, and when, as a Markdown table. */
export async function benchMistakes(cli: string = BUILT_CLI): Promise<string> {
  return inScratchCopy("karpenter-aws", PACKAGES, async (folder) => {
    appendFileSync(join(folder, "crdsmith.yaml"), "\ndeniedLabels: [agentpool]\n");
    runNode(folder, resolve(cli), ["generate"]);
    const columns: Outcome[][] = [];
    for (const tool of TOOLS) columns.push(await outcomesOf(tool, folder));
    return table(columns);
  });
}
