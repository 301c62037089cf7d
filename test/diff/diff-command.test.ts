import { execFileSync } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { changesMarkdown } from "../../generator/report/changes-markdown.ts";
import { markdownReport } from "../../generator/report/markdown.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { crdsmith, tempProject, writeFiles } from "../support/cli.ts";
import { list, object, rules, string, widget } from "./support.ts";

const yaml = (fields) => printYaml(widget(object(fields)));
const OLD = yaml({ size: string({ enum: ["S", "M"] }) });
const BREAKING = yaml({ size: string({ enum: ["S", "L"] }) });
const UNKNOWN = yaml({ size: string({ enum: ["S", "M"], "x-new": 1 }) });

function diff(next, ...flags) {
  return crdsmith(["diff", "old.yaml", "new.yaml", ...flags], {
    cwd: tempProject({ "old.yaml": OLD, "new.yaml": next }),
  });
}

test.each([
  [BREAKING, [], 1],
  [BREAKING, ["--fail-on", "never"], 0],
  [UNKNOWN, [], 1],
  [UNKNOWN, ["--fail-on", "breaking"], 0],
])("--fail-on moves the line: %#", (next, flags, want) => {
  expect(diff(next, ...flags).status).toBe(want);
});

test("JSON has every change, and a diagnostic at the line of each that is not compatible", () => {
  const { changes, diagnostics } = diff(BREAKING, "--format", "json").json;
  const place = { crd: "widgets.example.com", version: "v1", path: "spec.size" };
  expect(changes).toMatchObject([
    { ...place, effect: "breaking", witness: { apiVersion: "example.com/v1", kind: "Widget", spec: { size: "M" } } },
    { ...place, effect: "compatible", message: 'enum now also has "L"' },
  ]);
  const line = BREAKING.split("\n").findIndex((text) => text.includes("enum:")) + 1;
  expect(diagnostics).toMatchObject([
    { severity: "error", code: "breaking-change", file: "new.yaml", line, field: "spec.size" },
  ]);
});

test("text shows the witness, and layout alone is no change", () => {
  expect(diff(BREAKING).stdout).toMatch(
    /breaking +v1 spec.size: enum no longer has "M"\n.*\| {3}size: M\n.*2 changes: 1 breaking, 1 compatible\n$/s,
  );
  expect(diff(JSON.stringify(widget(object({ size: string({ enum: ["M", "S"] }) }))))).toMatchObject({
    status: 0,
    stdout: "no changes\n",
  });
});

test("a looser CRD that would no longer install is breaking", () => {
  const names = (more) => list(string(more), { ...more, ...rules("self.all(a, self.exists_one(b, a.contains(b)))") });
  const cwd = tempProject({ a: yaml({ names: names({ maxLength: 9, maxItems: 9 }) }), b: yaml({ names: names({}) }) });
  const { status, json } = crdsmith(["diff", "a", "b", "--format", "json"], { cwd });
  expect([status, json.diagnostics[0].message]).toEqual([1, expect.stringContaining("the server refuses the upgrade")]);
});

describe("Markdown", () => {
  const change = { crd: "a", version: "v1", path: "spec", effect: "breaking", message: "m", location: {} };
  const evidenceOf = (text) => ({ outcome: text, history: ["upgrade", { verb: "create", object: { text } }] });
  const markdownOf = (changes) => changesMarkdown({ changes, diagnostics: [] });

  test("leads with the verdict", () => {
    expect(diff(BREAKING, "--format", "markdown").stdout).toMatch(
      /^### crdsmith diff: 2 changes: 1 breaking, 1 compatible\n\n#### Breaking\n/,
    );
  });

  test("keeps users' text as text", () => {
    const text = "a|b\n`</details>`@team ```";
    const page = markdownOf([{ ...change, crd: text, version: text, path: text, message: text, ...evidenceOf(text) }]);
    const outsideCode = page.replace(/^(`{4,})yaml\n.*?\n\1$/gms, "").replace(/(?<!\\)(`+) .*? \1/g, "");
    expect(outsideCode.match(/<\/details>|@team/g)).toEqual(["</details>"]);
    expect(
      page
        .split("\n")
        .find((line) => line.startsWith("| 1 |"))
        .match(/(?<!\\)\|/g),
    ).toHaveLength(5);
  });

  test("shows a change of several versions once, and fits in a comment", () => {
    expect(markdownOf([change, { ...change, version: "v2" }])).toContain("| 1 | `a` v1, v2 | `spec` | m |");
    const sorts = [
      {},
      { effect: "unknown" },
      { effect: "compatible" },
      { effect: "compatible", loosened: true },
      { waived: true },
      { check: "description" },
    ];
    const texts = Array.from({ length: 500 }, (_, index) => `${index} ##[ ${"<@".repeat(index)}`);
    const page = changesMarkdown({
      changes: sorts.flatMap((sort, at) =>
        texts.map((text) => ({
          ...change,
          ...sort,
          path: `[${JSON.stringify(text)}]`,
          message: at + text,
          ...evidenceOf(text),
        })),
      ),
      objects: { broken: texts.map((name) => ({ object: { kind: "A", name }, refusal: name, location: {} })) },
      diagnostics: texts.map((message) => ({ message })),
    });
    const comment = markdownReport({ diagnostics: [], replaces: { markdown: page } }, "");
    expect([comment.length < 62_000, comment.match(/And \d+ more/g).length]).toEqual([true, 9]);
  });
});

describe("REV:PATH", () => {
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_SYSTEM: "/dev/null" };
  let cwd = "";

  beforeAll(() => {
    cwd = tempProject({ "é crds/sub/widget.yaml": OLD, "é crds/notes.txt": "{", "chart/README": "" });
    symlinkSync("../é crds/sub/widget.yaml", join(cwd, "chart/link.yaml"));
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
        cwd,
        env: { ...process.env, ...env },
        stdio: "pipe",
      });
    git("init");
    git("add", ".");
    git("commit", "-m", "Start");
    writeFiles(cwd, { "é crds/sub/widget.yaml": BREAKING, "HEAD:file.yaml": OLD });
  });

  test.each([
    ["HEAD:é crds/sub/widget.yaml", "."],
    ["HEAD:é crds/", "chart"],
    ["HEAD:./sub", "é crds"],
    ["HEAD:chart", "."],
    ["HEAD:", "."],
    ["HEAD:file.yaml", "."],
  ])("%s from %s", (side, folder) => {
    const { json } = crdsmith(["diff", side, join(cwd, "é crds"), "--format", "json"], { cwd: join(cwd, folder), env });
    expect(json.changes.map(({ effect }) => effect)).toEqual(["breaking", "compatible"]);
  });

  test.each([
    ["nowhere:chart", 'git knows no revision "nowhere"'],
    ["HEAD:missing", 'there is no file or folder "missing" in the revision "HEAD"'],
    ["HEAD:chart/README", "there is no CustomResourceDefinition in HEAD:chart/README"],
    ["--output=written:chart", '"--output=written" is not a git revision'],
  ])("%s is refused", (side, want) => {
    expect(crdsmith(["diff", "--", side, "chart"], { cwd, env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(want),
    });
    expect(existsSync(join(cwd, "written"))).toBe(false);
  });

  test("outside a repository", () => {
    const run = crdsmith(["diff", "HEAD:a", "a"], { cwd: tempProject(), env: { ...env, LC_ALL: "C" } });
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("not a git repository") });
  });
});
