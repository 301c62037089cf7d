import { spawn, spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { cliPath, crdsmith, tempProject, writeFiles } from "../support/cli.ts";
import { domainOf, KEY_TARGET, project, TO_OUT, widget, widgetYaml } from "../support/widgets.ts";

test("--version is the package's", () => {
  expect(crdsmith(["--version"])).toMatchObject({
    status: 0,
    stdout: `${JSON.parse(readFileSync("package.json", "utf8")).version}\n`,
  });
});

test.each(["generate", "test", "validate", "lint", "diff", "place", "taints", "init"])(
  "%s --help has an example",
  (command) => {
    expect(crdsmith([command, "--help"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(new RegExp(`Examples?:\n.*crdsmith ${command}`)),
    });
  },
);

test.each(["", "genrate", "validate x", "lint x --format xml", "lint x --kubernetes 1.29", "generate"])(
  "`%s` is exit 2",
  (args) => {
    const { status, stdout, stderr } = crdsmith(args.split(" ").filter(Boolean), { cwd: tempProject() });
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
    expect(stderr).toMatch(/error|Usage/);
    expect(stderr).not.toMatch(/^\s+at /m);
  },
);

test.each([
  { terminal: true, NO_COLOR: "", want: true },
  { terminal: true, NO_COLOR: "1", want: false },
  { terminal: false, NO_COLOR: "", want: false },
])("colour on a terminal ($terminal) with NO_COLOR=$NO_COLOR: $want", ({ terminal, NO_COLOR, want }) => {
  const cwd = tempProject({ "terminal.mjs": `process.stderr.isTTY = ${terminal};` });
  const env = {
    NO_COLOR,
    CI: "true",
    TERM: "xterm",
    NODE_OPTIONS: `--import=${pathToFileURL(join(cwd, "terminal.mjs"))}`,
  };
  expect(crdsmith(["generate"], { cwd, env }).stderr.includes("\x1b[")).toBe(want);
});

test("the single file needs nothing but node, and says what it skipped", () => {
  const { dir: cwd, read } = project(
    `crds: crds\nfixtures: f.yaml\noutput: { helm: helm, models: models }\n${KEY_TARGET}${domainOf("a")}`,
  );
  cpSync(cliPath(), join(cwd, "crdsmith.mjs"));
  writeFiles(cwd, { "f.yaml": widget("key: acme.io/a") });
  const alone = (command: string) => spawnSync(process.execPath, ["crdsmith.mjs", command], { cwd, encoding: "utf8" });
  expect(alone("generate").status).toBe(0);
  expect(read("helm/w.yaml")).toContain("acme.io/a");
  expect(alone("test")).toMatchObject({ status: 0, stdout: expect.stringContaining("ts-morph") });
});

test("--watch follows the config and new files, and outlives an error", async () => {
  const { dir, read } = project(TO_OUT);
  const child = spawn(process.execPath, [cliPath(), "generate", "--watch"], { cwd: dir });
  onTestFinished(() => void child.kill());
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const until = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000 });
  await until(() => expect(log).toContain("Watching"));
  writeFiles(dir, { "crdsmith.yaml": "crdz: crds" });
  await until(() => expect(log).toContain("unknown key"));
  writeFiles(dir, { "crdsmith.yaml": TO_OUT + KEY_TARGET + domainOf("a") });
  await until(() => expect(read("out/w.yaml")).toContain("acme.io/a"));
  writeFiles(dir, { "crds/g.yaml": widgetYaml(undefined, "Gadget") });
  await until(() => expect(read("out/g.yaml")).toContain("Gadget"));
});
