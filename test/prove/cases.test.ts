import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { testProject } from "../../generator/commands/test/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { crdsmith, readTree, tempProject } from "../support/cli.ts";
import { crdOf, inputFaults, projectOf, proveProject, widget, withCode } from "./support.ts";

const rules = (...texts) => ({ "x-kubernetes-validations": texts.map((rule) => ({ rule, message: `not ${rule}` })) });
const port = { type: "object", properties: { protocol: { type: "string", default: "TCP" } } };
const spec = {
  properties: {
    min: { type: "integer", default: 1 },
    max: { type: "integer", maximum: 10, default: 5 },
    ports: { type: "array", items: port },
    tags: { type: "array", items: { type: "string" } },
  },
  ...rules("self.min >= 0 && self.min <= self.max"),
};
const withCases = (tests, files = {}) => ({
  crds: [crdOf("Widget", spec)],
  files: { "fixtures/cases.yaml": { tests: tests.map((one) => ({ name: "c", ...one })) }, ...files },
});
const codesOf = async (tests, files?) =>
  (await proveProject(withCases(tests, files))).diagnostics.map(({ code }) => code);

test.each([
  { given: { object: widget({ max: 11 }), rejected: true }, want: [] },
  { given: { object: widget({}), rejected: true }, want: ["missing-cause"] },
  { given: { object: widget({}), rejected: false }, want: [] },
  { given: { object: widget({}, { kind: "Widgte" }), rejected: true }, want: ["unknown-kind"] },
  { given: { object: widget({}, { apiVersion: "other.io/v1" }), rejected: true }, want: ["missing-cause"] },
  { given: { object: widget({ min: 6 }), rejected: [{ message: "not self.min" }] }, want: [] },
  { given: { object: widget({ min: 6 }), rejected: [{ message: "other" }] }, want: ["rule-failed", "missing-cause"] },
  { given: { object: widget({ ports: [{}] }), stored: { spec: { min: 1, ports: [{ protocol: "TCP" }] } } }, want: [] },
  {
    given: { object: widget({}), stored: { spec: { min: 2, tags: null, max: null } } },
    want: ["not-stored", "not-stored"],
  },
  { given: { object: widget({ ports: [{}] }), stored: { spec: { ports: [] } } }, want: ["not-stored"] },
  { given: { object: widget({ tags: null }) }, want: [] },
  { given: { object: widget({ tags: null }), apply: "server", rejected: true }, want: [] },
])("the case $given gives $want", async ({ given, want }) => expect(await codesOf([given])).toEqual(want));

test("a failing fixture shows the part of the rule that was false, with the values", async () => {
  const [{ hint }] = (await proveProject(withCases([{ object: widget({ min: 6 }) }]))).diagnostics;
  expect(hint).toMatch(/^self.min <= self.max is false.*6.*5/);
});

describe("a folder of invalid examples", () => {
  const bad = { "fixtures/bad/a.yaml": widget({ max: 11 }), "fixtures/bad/deep/b.yaml": widget({ min: 6 }) };

  test.each(["bad", "bad/**/*.yaml", "."])("%s has each manifest refused, and none judged twice", async (file) => {
    const { diagnostics, summary } = await proveProject(withCases([{ file, rejected: true }], bad));
    expect([diagnostics, summary]).toEqual([[], "2 fixtures passed"]);
  });

  test("names the manifest that is accepted", async () => {
    const files = { ...bad, "fixtures/bad/c.yaml": [widget({ max: 11 }), widget({})] };
    expect((await proveProject(withCases([{ file: "bad", rejected: true }], files))).diagnostics).toMatchObject([
      { code: "missing-cause", file: expect.stringMatching(/c\.yaml$/), line: 12 },
    ]);
  });

  test.each([
    { given: { file: "bad" }, want: "needs `rejected: true`" },
    { given: { file: "none/*.yaml", rejected: true }, want: "matches nothing" },
    { given: { file: "bad", rejected: true, stored: {} }, want: "is not stored" },
  ])("$given is an error", async ({ given, want }) => {
    expect(await inputFaults(proveProject(withCases([given], bad)))).toMatchObject([
      { message: expect.stringContaining(want), line: expect.any(Number) },
    ]);
  });
});

describe("--suggest", () => {
  const short = { type: "array", maxItems: 3, items: { type: "integer" } };
  const properties = {
    name: { type: "string", maxLength: 20, ...rules("!self.contains('#: \"')", "self == oldSelf") },
    level: { type: "integer", ...rules("self == self") },
    a: short,
    b: short,
  };
  const sum = "(has(self.a) ? self.a.size() : 0) + (has(self.b) ? self.b.size() : 0) <= 5";
  const crds = [crdOf("Widget", { properties, ...rules(sum) }, { versions: [{}, {}] })];

  test("writes cases that pass and cover what can be covered, and lists the rest once", async () => {
    const config = projectOf({ crds, files: { "fixtures/empty.yaml": { tests: [] } } });
    const file = join(dirname(config), "fixtures/suggested.yaml");
    const first = await testProject(nodeHost, { config, suggest: file });
    expect(first.diagnostics).toMatchObject([
      { message: expect.stringMatching(/self == self' fail at Widget v1, v2 /) },
    ]);
    expect(readFileSync(file, "utf8")).toMatch(/^# .*record what the rules do today.*\n# No case .*self == self/s);
    const second = await testProject(nodeHost, { config });
    expect(second.diagnostics).toEqual(withCode(second.diagnostics, "uncovered-rule"));
    expect(second.results.coverage).toEqual({ rules: 4, passed: 4, failed: 3, both: 3 });
    expect(first.results.suggested).toMatchObject({ coverage: second.results.coverage, isListed: true });
  });

  test.each(["first", "first/*.yaml", "first/new.yaml"])(
    "may write the first file of the fixtures %s",
    async (entry) => {
      const cwd = tempProject({
        "crd.json": JSON.stringify(crds[0]),
        "crdsmith.yaml": `crds: crd.json\nfixtures: ${entry}`,
      });
      const suggest = (name) => testProject(nodeHost, { config: join(cwd, "crdsmith.yaml"), suggest: join(cwd, name) });
      await expect(suggest("other.yaml")).rejects.toThrow(/matches nothing/);
      await expect(suggest("first/new.json")).rejects.toThrow(/writes a YAML file/);
      expect((await suggest("first/new.yaml")).results.suggested.isListed).toBe(true);
    },
  );

  test.each(["1.30", "1.34"])("a computed message is recorded without the words of server %s", async (kubernetes) => {
    const rule = { rule: "self != 'a: b'", messageExpression: "'not ' + self" };
    const name = { type: "string", maxLength: 9, "x-kubernetes-validations": [rule] };
    const cwd = tempProject({
      "crd.json": JSON.stringify(crdOf("Widget", { properties: { name } })),
      "crdsmith.yaml": `crds: crd.json\nkubernetes: "${kubernetes}"`,
    });
    await testProject(nodeHost, { config: join(cwd, "crdsmith.yaml"), suggest: join(cwd, "new.yaml") });
    expect(readFileSync(join(cwd, "new.yaml"), "utf8")).toContain('message: "not a: b"');
  });

  test("reaches rules on a string of fixed length", async () => {
    const texts = ["self.matches('^[a-z0-9-]*$')", "!self.startsWith('id-') || self.matches('[0-9a-f]{5}$')"];
    const id = { type: "string", minLength: 8, maxLength: 8, ...rules(...texts) };
    const config = projectOf({ crds: [crdOf("Widget", { properties: { id } })] });
    const { results } = await testProject(nodeHost, { config, suggest: join(dirname(config), "new.yaml") });
    expect(results.suggested.coverage).toMatchObject({ rules: 2, both: 2 });
  });

  test("overwrites nothing, and the report ends with what to do next", () => {
    const cwd = dirname(projectOf({ crds }));
    expect(crdsmith(["test"], { cwd }).stdout).toMatch(/\nNext: `crdsmith test --suggest FILE`.*\n$/);
    expect(crdsmith(["test", "--suggest", "new.yaml"], { cwd }).stdout).toMatch(
      /add the file to the config's `fixtures`/,
    );
    const before = readTree(cwd);
    expect(crdsmith(["test", "--suggest", "new.yaml"], { cwd }).status).toBe(2);
    expect(readTree(cwd)).toEqual(before);
  });
});
