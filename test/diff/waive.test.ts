import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { diff } from "../../generator/commands/diff/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { crdsmith, tempProject, writeFiles } from "../support/cli.ts";
import { crdOf, integer, object, rules, string, versionOf, widget } from "./support.ts";

const withField = (a, more = {}) => widget(object({ a, ...more }));

function project(old, next, config) {
  const cwd = tempProject({ old: printYaml(old), new: printYaml(next), ...(config && { "crdsmith.yaml": config }) });
  const path = (name) => join(cwd, name);
  return {
    path,
    run: (...flags) => crdsmith(["diff", "old", "new", ...flags], { cwd }),
    /** Whether each change that is not plainly compatible is waived. */
    async waived(request = {}, crd = next) {
      writeFiles(cwd, { new: printYaml(crd) });
      const { changes } = await diff(nodeHost, path("old"), path("new"), { config: path("crdsmith.yaml"), ...request });
      return changes.filter((one) => one.effect !== "compatible" || one.loosened).map((one) => one.waived);
    },
  };
}

describe("--waive", () => {
  const [OLD, NEXT] = [withField(string()), withField(string({ maxLength: 253 }))];

  test("writes a config where there is none, passes, and adds nothing the second time", () => {
    const { run, path } = project(OLD, NEXT);
    expect(run("--waive", "DNS names")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("1 change: 1 waived; 1 waiver added to crdsmith.yaml"),
    });
    expect(run("--waive", "again")).toMatchObject({ status: 0, stdout: expect.stringContaining("nothing to waive") });
    expect(readFileSync(path("crdsmith.yaml"), "utf8")).toBe(`ignore:
  - code: breaking-change
    groups: [example.com]
    kinds: [Widget]
    versions: [v1]
    path: spec.a
    change: maxLength 253 was added
    reason: DNS names
`);
  });

  test.each([[["--waive", " "]], [["--waive", "r", "--config", "-"]], [["--waive", "r", "--objects", "missing"]]])(
    "%j writes nothing",
    (flags) => {
      const { run, path } = project(OLD, NEXT);
      expect([run(...flags).status, existsSync(path("crdsmith.yaml"))]).toEqual([2, false]);
    },
  );

  const long = "(abc)?".repeat(30);
  const ruled = (rule) => integer(rules({ rule, message: "too large" }));
  const pair = (more) => object({ x: string(), y: string() }, more);
  test.each([
    ["a limit", string(), string({ maxLength: 253 }), string({ maxLength: 3 })],
    ["a long pattern", string(), string({ pattern: `^${long}a+$` }), string({ pattern: `^${long}a$` })],
    ["a long enum", string(), string({ enum: [long, "a", "b"] }), string({ enum: [long, "a"] })],
    ["a new rule", integer(), ruled("self < 100"), ruled("self < 3")],
    ["a changed rule", ruled("self < 200"), ruled("self < 100"), ruled("self < 3")],
    ["a combination", pair(), pair({ anyOf: [{ required: ["x"] }] }), pair({ anyOf: [{ required: ["x", "y"] }] })],
    ["an unknown change", string(), string({ "x-new": 1 }), string({ "x-new": 2 })],
    [
      "a removed check",
      pair({ minProperties: 1, maxProperties: 1 }),
      pair({ minProperties: 1 }),
      pair({ maxProperties: 1 }),
    ],
  ])("the waiver of %s outlasts other edits, and covers no other change", async (_, old, next, later) => {
    const { waived } = project(withField(old), withField(next));
    expect(new Set(await waived({ waive: "agreed", failOn: "loosened" }))).toEqual(new Set([true]));
    const edited = withField({ description: "New words", ...next }, { b: string() });
    expect(new Set(await waived({}, edited))).toEqual(new Set([true]));
    expect(await waived({}, withField(later))).toContain(false);
  });

  test("covers neither the same change under its field, nor that in another version", async () => {
    const crd = (outer, inner, second) =>
      crdOf(
        [outer, second].map((more, index) =>
          versionOf(object({ spec: object({ a: object({ x: string(), y: string() }, inner), b: string() }, more) }), {
            name: `v${index + 1}`,
            storage: index === 0,
          }),
        ),
      );
    const limit = { maxProperties: 1 };
    const { waived } = project(crd(), crd(limit));
    expect(await waived({ waive: "agreed" })).toEqual([true]);
    expect(await waived({}, crd(limit, limit, limit))).toEqual([true, false, false, false]);
  });

  test("one entry has all the places of a change", async () => {
    const { waived, path } = project(
      withField(string(), { "b.c": string() }),
      withField(string({ minLength: 1 }), { "b.c": string({ minLength: 1 }) }),
    );
    expect(await waived({ waive: "agreed" })).toEqual([true, true]);
    expect(readFileSync(path("crdsmith.yaml"), "utf8").match(/code:/g)).toHaveLength(1);
  });

  test("waives only what --fail-on fails on", async () => {
    const old = withField(string(), { b: string(), c: string({ maxLength: 1 }) });
    const { waived } = project(old, withField(string({ minLength: 1 }), { b: string({ "x-new": 1 }), c: string() }));
    const counts = [];
    for (const failOn of ["breaking", "unknown", "loosened"])
      counts.push((await waived({ waive: "r", failOn })).filter((is) => !is).length);
    expect(counts).toEqual([2, 1, 0]);
  });
});

describe("a waiver with versions", () => {
  const CONFIG = "ignore: [{ code: breaking-change, versions: [v1alpha1] }]";
  const version = (name, a, storage = false) => versionOf(object({ spec: object(a ? { a } : {}) }), { name, storage });
  const both = (alpha, stable = string()) => crdOf([version("v1alpha1", alpha), version("v1", stable, true)]);
  const short = string({ maxLength: 3 });
  const storedInAlpha = (a) => crdOf([version("v1alpha1", a, true), version("v1", string())]);
  const onlyAlpha = crdOf([version("v1alpha1", string(), true)]);
  const scoped = (crd) => ({ ...crd, spec: { ...crd.spec, names: { ...crd.spec.names, shortNames: ["w"] } } });

  test.each([
    ["covers its version alone", both(string()), both(short, short), [true, false]],
    ["covers its removal", both(string()), crdOf([version("v1", string(), true)]), [true]],
    ["does not cover a CRD that no longer installs", both(string()), both(string(rules("self.x"))), [false, true]],
    ["does not cover what another version loses in storage", storedInAlpha(string()), storedInAlpha(), [true, false]],
    ["does not cover a change to a CRD that has others", scoped(both(string())), both(string()), [false]],
    ["covers a change to a CRD that has no other", scoped(onlyAlpha), onlyAlpha, [true]],
  ])("%s", async (_, old, next, want) => {
    expect(await project(old, next, CONFIG).waived()).toEqual(want);
  });

  test("is an error for a code that has none", () => {
    const { run } = project(onlyAlpha, onlyAlpha, "ignore: [{ code: duplicate-rule, versions: [v1] }]");
    expect(run()).toMatchObject({ status: 2, stderr: expect.stringContaining('takes no "versions"') });
  });
});
