// Each folder here is a project as that release wrote or took it. None of its files may ever be brought up to date.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { Project, ts } from "ts-morph";
import { describe, expect, test } from "vitest";
import { crdsmith, readTree, tempProject, writeFiles } from "../support/cli.ts";
import { readData } from "../support/widgets.ts";

const ENTRIES = { crdsmith: resolve("generator/index.ts"), "crdsmith/runtime": resolve("generator/runtime.ts") };

function typeErrors(folders: string[]) {
  const project = new Project({
    compilerOptions: {
      strict: true,
      noEmit: true,
      skipLibCheck: true,
      allowImportingTsExtensions: true,
      target: ts.ScriptTarget.ESNext,
      module: ts.ModuleKind.ESNext,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      paths: Object.fromEntries(Object.entries(ENTRIES).map(([name, path]) => [name, [path]])),
    },
  });
  const files = project.addSourceFilesAtPaths(folders.map((folder) => `${folder}/**/*.ts`));
  expect(files.length).toBeGreaterThan(folders.length);
  const errors = files.flatMap((file) => project.getProgram().getSemanticDiagnostics(file));
  return project.formatDiagnosticsWithColorAndContext(errors);
}

async function runProgram(folder: string) {
  const outfile = join(folder, "program.mjs");
  const external = {
    name: "entries",
    setup: (plugin) =>
      plugin.onResolve({ filter: /^crdsmith/ }, ({ path }) => ({ path: ENTRIES[path], external: true })),
  };
  await build({ entryPoints: [join(folder, "program.ts")], outfile, bundle: true, format: "esm", plugins: [external] });
  const { run } = await import(pathToFileURL(outfile).href);
  return run(readData(readFileSync(join(folder, "crds/shelves.yaml"), "utf8")), join(folder, "crdsmith.yaml"));
}

const without = (tree, pattern) => Object.entries(tree).filter(([name]) => !pattern.test(name));

test.each([
  { release: "8af4022", proof: "4 fixtures passed" },
  { release: "5b5822c", proof: "2 fixtures passed" },
])(
  "a project of $release opens whole: its fixtures pass, and its CRDs, chart and policies stay",
  ({ release, proof }) => {
    const files = readTree(join("test/promises", release));
    const cwd = tempProject(files);
    const { status, stdout } = crdsmith(["generate"], { cwd });
    expect([status, stdout]).toEqual([0, expect.stringContaining(proof)]);
    expect(without(readTree(cwd), /models|\.lock$/)).toEqual(without(files, /models|\.lock$/));
    expect(readTree(cwd)["crdsmith.lock"]).toContain("version: 2");
    expect(crdsmith(["generate", "--check"], { cwd }).status).toBe(0);
  },
);

describe("the lock of release 5b5822c", () => {
  const files = readTree("test/promises/5b5822c");
  const config = files["crdsmith.yaml"];

  test("passes --check as it is", () => {
    const cwd = tempProject(files);
    expect([crdsmith(["generate", "--check"], { cwd }).status, readTree(cwd)]).toEqual([0, files]);
  });

  test.each([{ isMigrated: false }, { isMigrated: true }])(
    "lets rules change and go; migrated: $isMigrated",
    ({ isMigrated }) => {
      const cwd = tempProject(files);
      if (isMigrated) crdsmith(["generate"], { cwd });
      writeFiles(cwd, { "crdsmith.yaml": config.replace("[team]", "[crew]").replace(/.*immutable.*\n/, "") });
      expect(crdsmith(["generate"], { cwd }).status).toBe(0);
      for (const name of ["crds/racks.yaml", "out/helm/racks.yaml"]) {
        expect(readTree(cwd)[name]).toMatch(/acme\.io\/crew/);
        expect(readTree(cwd)[name]).not.toMatch(/acme\.io\/team|oldSelf/);
      }
    },
  );

  test("excuses only the removals that it was migrated with", () => {
    const cwd = tempProject(files);
    crdsmith(["generate"], { cwd });
    writeFiles(cwd, { "crdsmith.yaml": config.replace("spec.legacy", "spec.legcay") });
    expect(crdsmith(["generate"], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining("legcay") });
  });
});

describe.each(["8af4022"])("a project of release %s", (release) => {
  const files = readTree(join("test/promises", release));

  test("has a program that compiles and gives the same, with its own models and with new ones", async () => {
    const folders = [tempProject(files), tempProject(files)];
    crdsmith(["generate"], { cwd: folders[1] });
    expect(typeErrors(folders)).toBe("");
    const { exports, ...want } = JSON.parse(files["result.json"]);
    for (const folder of folders) {
      expect(await runProgram(folder)).toMatchObject({ ...want, exports: expect.arrayContaining(exports) });
    }
  });

  test.each(files["flags.txt"].trim().split("\n"))("keeps the flags of: %s", (line) => {
    const [command, ...flags] = line.split(" ");
    expect(crdsmith([command, "--help"]).stdout.match(/--[a-z-]+/g)).toEqual(expect.arrayContaining(flags));
  });
});
