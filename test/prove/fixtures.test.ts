import { basename } from "node:path";
import { describe, expect, it } from "vitest";
import { crdOf, inputFaults, proveProject, widget, widgetSpec } from "./support.ts";

const crds = [crdOf("Widget", widgetSpec, { versions: [{}, { served: false }] })];
const run = (fixture, files = {}) => proveProject({ crds, files: { "fixtures/a.yaml": fixture, ...files } });
const cases = (...tests) => ({ tests: tests.map((test) => ({ name: "it", ...test })) });
const tooBig = { field: "spec.size", message: "too big" };
const pod = { apiVersion: "v1", kind: "Pod" };

describe("judging fixtures", () => {
  it.each([
    { name: "a valid manifest", given: widget({ size: 1 }), want: [] },
    { name: "a broken rule", given: widget({ size: 11 }), want: ["rule-failed"] },
    { name: "a broken schema", given: widget({ shape: "flat" }), want: ["invalid"] },
    { name: "an unknown field", given: widget({ sise: 1 }), want: ["unknown-field"] },
    {
      name: "an item of a List",
      given: { ...pod, kind: "List", items: [widget({ size: 11 })] },
      want: ["rule-failed"],
    },
    { name: "a manifest with a field named tests", given: widget({}, { tests: [] }), want: ["unknown-field"] },
    { name: "an unknown kind", given: widget({}, { kind: "Widgit" }), want: ["unknown-kind"] },
    { name: "an unknown version", given: widget({}, { apiVersion: "example.com/v9" }), want: ["unknown-version"] },
    { name: "an unserved version", given: widget({}, { apiVersion: "example.com/v2" }), want: ["unknown-version"] },
    { name: "a forgotten version", given: widget({}, { apiVersion: "example.com" }), want: ["unknown-version"] },
    { name: "an expected refusal", given: cases({ object: widget({ size: 11 }), rejected: [tooBig] }), want: [] },
    {
      name: "a refusal that does not come",
      given: cases({ object: widget({}), rejected: [tooBig] }),
      want: ["missing-cause"],
    },
    {
      name: "a refusal at another field",
      given: cases({ object: widget({ size: 11 }), rejected: [{ ...tooBig, field: "spec" }] }),
      want: ["rule-failed", "missing-cause"],
    },
    {
      name: "a refusal in other words",
      given: cases({ object: widget({ size: 11 }), rejected: [{ ...tooBig, message: "too small" }] }),
      want: ["rule-failed", "missing-cause"],
    },
    {
      name: "a typo beside an expected refusal",
      given: cases({ object: widget({ size: 11, sise: 1 }), rejected: [tooBig] }),
      want: ["unknown-field"],
    },
    {
      name: "an expected unknown field",
      given: cases({ object: widget({ sise: 1 }), rejected: [{ field: "spec.sise", message: "unknown field" }] }),
      want: [],
    },
    {
      name: "the note about skipped rules",
      given: cases({ object: widget({ shape: "flat" }), rejected: [{ field: "spec.shape", message: "Unsupported" }] }),
      want: [],
    },
    {
      name: "a transition rule",
      given: cases({ object: widget({ color: "red" }), old: widget({ color: "blue" }) }),
      want: ["rule-failed"],
    },
    { name: "ratcheting", given: cases({ object: widget({ size: 11 }), old: widget({ size: 11 }) }), want: [] },
    {
      name: "a write to the status",
      given: cases({ object: widget({}, { status: { ready: -1 } }), old: widget({}), subresource: "status" }),
      want: ["invalid"],
    },
    { name: "a case of a foreign group", given: cases({ object: pod }), want: ["skipped-case"] },
    {
      name: "a refusal of a foreign group",
      given: cases({ object: pod, rejected: [tooBig] }),
      want: ["missing-cause"],
    },
    { name: "keys that hold anchors", given: { base: 1, ...cases({ object: widget({}) }) }, want: [] },
  ])("$name", async ({ given, want }) => {
    expect((await run(given)).diagnostics.map(({ code }) => code)).toEqual(want);
  });

  it("shows the file, the line, the field and the server's message", async () => {
    const text = "# note\n---\napiVersion: example.com/v1\nkind: Widget\nmetadata: { name: w }\nspec:\n  size: 11\n";
    const [diagnostic] = (await run(text)).diagnostics;
    expect(diagnostic).toMatchObject({ line: 7, column: 9, field: "spec.size", severity: "error" });
    expect(diagnostic.message).toMatch(/^Invalid value: .*too big$/);
    expect(basename(diagnostic.file)).toBe("a.yaml");
  });

  it("suggests the nearest kind", async () => {
    const [{ message }] = (await run(widget({}, { kind: "Widgit" }))).diagnostics;
    expect(message).toBe('example.com has no kind "Widgit"; did you mean "Widget"?');
  });

  it("counts what passed, failed and was skipped", async () => {
    const { summary } = await run([widget({}), widget({}), widget({ size: 11 }), pod]);
    expect(summary).toBe("2 fixtures passed, 1 failed, 1 skipped");
  });
});

describe("a case's file", () => {
  it("is relative to the case, may hold several manifests, and is listed", async () => {
    const { diagnostics, files } = await run(cases({ file: "../other/b.yaml", rejected: [tooBig] }), {
      "other/b.yaml": [widget({}), pod, widget({ size: 11 })],
    });
    expect(diagnostics).toEqual([]);
    expect(files.map((file) => basename(file))).toEqual(["a.yaml", "b.yaml"]);
  });

  it("is where a failure is shown", async () => {
    const { diagnostics } = await run(cases({ file: "../b.yaml" }), { "b.yaml": widget({ size: 11 }) });
    expect(diagnostics.map(({ file }) => basename(file))).toEqual(["b.yaml"]);
  });

  it("need not be accepted too when it lies among the fixtures", async () => {
    const result = await run(cases({ file: "b.yaml", rejected: [tooBig] }), {
      "fixtures/b.yaml": widget({ size: 11 }),
    });
    expect(result).toMatchObject({ diagnostics: [], summary: "1 fixture passed" });
  });

  it("has old apply to the manifest of the same name", async () => {
    const other = widget({ color: "red" }, { metadata: { name: "other" } });
    const { diagnostics } = await run(cases({ file: "../b.yaml", old: widget({ color: "blue" }) }), {
      "b.yaml": [other, widget({ color: "red" })],
    });
    expect(diagnostics.map(({ field }) => field)).toEqual(["spec.color"]);
  });
});

describe("malformed fixtures", () => {
  it.each([
    { given: "just text", want: "it is not a mapping" },
    { given: { test: [] }, want: "it needs apiVersion and kind" },
    { given: { tests: 1 }, want: "tests must be a list" },
    { given: { tests: [{ object: pod }] }, want: "tests[0].name is required" },
    { given: cases({}), want: "either object or file" },
    { given: cases({ object: pod, file: "a.yaml" }), want: "either object or file" },
    { given: cases({ object: pod, rejcted: [] }), want: 'did you mean "rejected"' },
    { given: cases({ object: { kind: "Widget" } }), want: "it needs apiVersion" },
    { given: cases({ object: widget({}), old: pod }), want: "old must have the kind of the object" },
    { given: cases({ object: pod, subresource: "scale" }), want: "subresource must be status" },
    { given: cases({ file: "missing.yaml" }), want: "cannot read" },
    { given: cases({ file: "../empty.yaml" }), want: "holds no manifest" },
    { given: "a: 1\na: 2\n", want: /duplicate|twice/ },
  ])("$want", async ({ given, want }) => {
    const errors = await inputFaults(run(given, { "empty.yaml": "# nothing\n" }));
    expect(errors.map(({ file }) => basename(file))).toEqual(["a.yaml"]);
    expect(errors[0].message).toMatch(want);
    expect(errors[0].line).toBeGreaterThan(0);
  });

  it("are all named in one run", async () => {
    expect(await inputFaults(run(cases({}, {}), { "fixtures/b.yaml": "text" }))).toHaveLength(3);
  });
});
