import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { githubReport } from "../../generator/report/github.ts";
import { jsonReport } from "../../generator/report/json.ts";
import { junitReport } from "../../generator/report/junit.ts";
import { markdownReport } from "../../generator/report/markdown.ts";
import { crdsmith, tempProject, writeFiles } from "../support/cli.ts";
import { widget, widgetYaml } from "../support/widgets.ts";

const finding = { severity: "warning", code: "c", message: "m", file: "a.yaml", line: 1 };

test.each([githubReport, jsonReport, junitReport, markdownReport])("%o passes on nothing that steers", (reporter) => {
  const text = "::stop-commands::a\x1b[2J\x9b\n  ::error::b\r::error::c ##[error]d ##vso[task.e]";
  const diagnostic = { ...finding, file: text, message: text, hint: text, object: { kind: text, name: text } };
  const output = [...reporter({ diagnostics: [diagnostic], summary: text, text, files: [`${text}2`] }, "title")].join(
    "",
  );
  expect(output.replace(/^::warning /, "")).not.toMatch(/(?!\n)\p{Cc}|^\s*::|##\w*\[/mu);
});

test("JSON's escapes keep the value", () => {
  const diagnostics = [{ ...finding, message: "\x9b\\##[a" }];
  expect(JSON.parse([...jsonReport({ diagnostics })].join(""))).toEqual({ diagnostics });
});

test("JUnit names are unique, and a warning fails where the run does", () => {
  const report = { diagnostics: [finding, finding, finding], files: ["a.yaml:1 c (2)"], failOn: "warning" };
  const xml = junitReport(report, "s");
  expect(new Set(xml.match(/<testcase classname="s" name="[^"]*"/g)).size).toBe(4);
  expect(xml).toContain('failures="3"');
});

test("Markdown fits a comment, and keeps the error", () => {
  const diagnostics = [...Array(5000).fill(finding), { ...finding, severity: "error", message: "<".repeat(70_000) }];
  const markdown = markdownReport({ diagnostics, summary: "@".repeat(70_000), text: "\x1b`".repeat(70_000) }, "t");
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/\| error \|.*And \d+ more.*The rest is cut off/s);
});

test("in a subfolder, an annotation has the path from the root; --crds reads git, and --fail-on fails", () => {
  const root = tempProject({ "deploy/crd.yaml": widgetYaml(), "deploy/m/a.yaml": widget("key:") });
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: root });
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "a", "--no-gpg-sign");
  writeFiles(root, { "deploy/crd.yaml": "" });
  const args = "validate --crds HEAD:./crd.yaml m --format github --fail-on warning".split(" ");
  expect(crdsmith(args, { cwd: join(root, "deploy") })).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^::warning file=deploy\/m\/a.yaml,line=6.*::deploy\/m\/a.yaml:6:\d+: Widget w: /),
  });
});
