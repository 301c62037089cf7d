import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { crdsmith, tempProject, writeFiles } from "../support/cli.ts";
import { RULES, specWith, widget, widgetYaml } from "../support/widgets.ts";

const FILES = { "crds/w.yaml": widgetYaml(), "m.yaml": widget("size: 9") };
const run = (args: string, files = {}, input = "") =>
  crdsmith(args.split(" "), { cwd: tempProject({ ...FILES, ...files }), input });
const ignoring = (entry: string, rest = "") => ({ "crdsmith.yaml": `${rest}ignore: [{ ${entry}, reason: Known }]` });

function committed(files: Record<string, string>): string {
  const cwd = tempProject(files);
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd });
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "--message", "First");
  return cwd;
}

test("validate says that a config which was only found was not applied", () => {
  expect(
    run("validate --crds crds m.yaml", { "crdsmith.yaml": "rules: [{ path: spec.size, rule: self < 5 }]" }),
  ).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("the rules of crdsmith.yaml were not applied"),
  });
});

test("init takes from a base in git which rules are the user's", () => {
  const rules = (...texts: string[]) =>
    widgetYaml({ v1: specWith("size", { [RULES]: texts.map((rule) => ({ rule })) }) });
  const cwd = committed({ "crds/w.yaml": rules("self != 1") });
  writeFiles(cwd, { "crds/w.yaml": rules("self != 1", "self != 2") });
  expect(crdsmith(["init", "--base", "HEAD:crds", "crds"], { cwd }).status).toBe(0);
  expect(readFileSync(join(cwd, "crdsmith.yaml"), "utf8").match(/self != \d/g)).toEqual(["self != 2"]);
  expect(crdsmith(["generate"], { cwd }).status).toBe(0);
});

test("validate requires CRDs unless told not to", () => {
  const input = `${FILES["m.yaml"]}---\napiVersion: a.io/v1\nkind: Gadget\n`;
  expect(run("validate --crds crds -", {}, input).status).toBe(1);
  expect(run("validate --crds crds --no-require-crds -", {}, input).status).toBe(0);
  expect(run("validate --help").stdout).toMatch(/--require-crds.*--no-require-crds/s);
});

test.each(["", "{ apiVersion: v1, kind: List, items: [] }"])("diff fails on the objects %j", (input) => {
  const args = "diff --objects - crds crds";
  expect(run(args, {}, input)).toMatchObject({ status: 1, stdout: expect.stringContaining("[nothing-judged]") });
  expect(run(args, ignoring("code: nothing-judged, kinds: [Widget]"), input).status).toBe(0);
});

test("place prints nothing where it would have to guess a namespace", () => {
  const pod = "apiVersion: v1\nkind: Pod\nmetadata: { name: p }\nspec: {}\n";
  const policy = "{ name: p, when: { namespaces: [prod] }, require: { key: a, operator: Exists } }";
  const config = `placement: { policies: [${policy}] }\n`;
  expect(run("place", { "crdsmith.yaml": config }, pod)).toMatchObject({ status: 1, stdout: "" });
  expect(run("place -n prod", { "crdsmith.yaml": config }, pod).stdout).toContain("nodeAffinity");
  expect(run("place", ignoring("code: assumed-namespace, kinds: [Pod]", config), pod)).toMatchObject({
    status: 0,
    stdout: pod,
  });
});

describe("REV:PATH", () => {
  const cwd = committed({
    "crds/w.yaml": widgetYaml({ v1: specWith("size", { maximum: 9 }) }),
    "deploy/m.yaml": widget("size: 9"),
    "deploy/chart/Chart.yaml": "name: c\n",
    "deploy/chart/templates/w.yaml": widget("size: {{ .Values.size }}"),
  });
  writeFiles(cwd, {
    "crds/w.yaml": widgetYaml({ v1: specWith("size", { maximum: 5 }) }),
    "deploy/m.yaml": widget("size: 1"),
  });

  test.each([
    { args: "lint HEAD:crds", want: "1 CRD" },
    { args: "validate --crds crds HEAD:deploy", want: "0 valid, 1 invalid, 2 skipped" },
    { args: "validate --crds crds --old HEAD:deploy/m.yaml HEAD:deploy/m.yaml", want: "1 valid" },
    {
      args: "eval --crds HEAD:crds --kind Widget --path spec.size --old HEAD:deploy/m.yaml oldSelf deploy/m.yaml",
      want: "spec.size: 9",
    },
    { args: "diff --objects HEAD:deploy HEAD:crds crds", want: "HEAD:deploy/m.yaml:6" },
  ])("$args", ({ args, want }) => expect(crdsmith(args.split(" "), { cwd }).stdout).toContain(want));
});
