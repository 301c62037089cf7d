import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { cliPath, crdsmith, readTree, tempProject, writeFiles } from "../support/cli.ts";
import { blocksOf } from "./pages.ts";

const README = blocksOf("README.md");
const TUTORIAL = blocksOf("docs/tutorial.md");

function shell(script: string, cwd: string) {
  const env = { ...process.env, NO_COLOR: "1", NODE: process.execPath, CLI: cliPath() };
  const npx = 'npx() { [ "$1" = crdsmith ] && shift && "$NODE" "$CLI" "$@"; }';
  return spawnSync("sh", ["-c", `exec 2>&1\n${npx}\n${script}`], { cwd, env, encoding: "utf8" });
}

/** Types each `$ ` line of a transcript into one shell, and gives the transcript that results. */
function replay(transcript: string, cwd: string): string {
  const steps = [...transcript.matchAll(/^\$ (.*)$/gm)].map(
    ([line, command]) => `last=$?\ncat <<'TYPED'\n${line}\nTYPED\n(exit $last)\n${command}`,
  );
  return shell(steps.join("\n"), cwd).stdout;
}

/** Saves a page's files and runs its transcripts, in order, as a reader would. */
function follow(blocks, cwd: string) {
  expect(blocks.some(({ language }) => language === "console")).toBe(true);
  for (const { language, text, file } of blocks) {
    if (file) writeFiles(cwd, { [file]: text });
    if (language === "console") expect(replay(text, cwd)).toBe(text);
  }
}

/** The first form of each file that the tutorial has the reader save. */
const tutorialFiles = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, TUTORIAL.find(({ file }) => file === name).text]));

test("the tutorial's commands print what it shows", () => {
  follow(TUTORIAL, tempProject());
});

describe("the README", () => {
  test("shows a real run", () => {
    follow(README, tempProject(tutorialFiles("crds/backups.yaml", "fixtures/nightly.yaml")));
  });

  test("starts each reader with commands that succeed", () => {
    const under = (folder: string, source: string) =>
      Object.entries(readTree(source)).map(([name, text]) => [`${folder}/${name}`, text]);
    const cwd = tempProject({
      ...Object.fromEntries([...under("config/crd", "out/crds"), ...under("manifests", "test/fixtures/examples")]),
      "crds.yaml": Object.values(readTree("out/crds")).join("---\n"),
    });
    const scripts = README.filter(({ language, text }) => language === "sh" && text.startsWith("npx "));
    expect(scripts).toHaveLength(2);
    for (const { text } of scripts) expect(shell(`set -e\n${text}`, cwd)).toMatchObject({ status: 0 });
  });

  test("has a program that prints what its comment says", async () => {
    const program = README.find(({ language }) => language === "ts").text;
    const files = tutorialFiles("crds/backups.yaml", "crdsmith.yaml");
    files["crdsmith.yaml"] = files["crdsmith.yaml"].replace("crds: out", "models: src/models");
    const cwd = tempProject({ ...files, "main.ts": program });
    expect(crdsmith(["generate"], { cwd }).status).toBe(0);
    await build({
      entryPoints: [join(cwd, "main.ts")],
      outfile: join(cwd, "main.cjs"),
      bundle: true,
      alias: { "crdsmith/runtime": resolve("generator/runtime.ts") },
    });
    expect(shell('"$NODE" main.cjs', cwd).stdout).toBe(/\/\/ (.*\n)$/.exec(program)[1]);
  });
});
