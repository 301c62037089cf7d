import { describe, expect, test } from "vitest";
import { Silencer } from "../../generator/config/ignore.ts";
import { parseConfig } from "../../generator/config/parse.ts";
import { changesText } from "../../generator/report/changes-text.ts";
import { printCompactYaml } from "../../generator/report/changes-yaml.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { crdsmith, tempProject } from "../support/cli.ts";
import { changesBetween, crdOf, integer, object, rules, string, versionOf, widget } from "./support.ts";

const OLD = widget(object({ label: string(), size: integer() }));
const NEXT = widget(object({ label: string({ maxLength: 5 }), size: integer() }));

function diff(files, ...flags) {
  const texts = Object.entries({ "old.yaml": OLD, "new.yaml": NEXT, ...files }).map(([name, value]) => [
    name,
    printYaml(value),
  ]);
  return crdsmith(["diff", "old.yaml", "new.yaml", ...flags], { cwd: tempProject(Object.fromEntries(texts)) });
}

describe("waivers", () => {
  const waiving = (entry) => ({ "crdsmith.yaml": { ignore: [{ code: "breaking-change", ...entry }] } });

  test.each([
    [{ groups: ["example.com"], kinds: ["Widget"], path: "spec", check: "size" }, true],
    [{ path: "spec.size" }, false],
    [{ groups: ["example.org"] }, false],
    [{ check: "pattern" }, false],
  ])("%j", (entry, waived) => {
    const { status, json } = diff(waiving(entry), "--format", "json");
    expect([status, json.changes]).toMatchObject([waived ? 0 : 1, [{ effect: "breaking", check: "size", waived }]]);
    expect(json.diagnostics.map(({ code }) => code)).toEqual(waived ? [] : ["breaking-change", "unused-ignore"]);
  });

  test("a waived break is shown with its reason", () => {
    expect(diff(waiving({ reason: "agreed" })).stdout).toMatch(/waived +v1 spec.label.*agreed.*1 change: 1 waived/s);
  });

  test("a field's waiver does not hide that the server refuses the CRD", () => {
    const next = widget(object({ label: string({ maxLength: "5" }), size: integer() }));
    expect(diff({ ...waiving({ path: "spec.label" }), "new.yaml": next }).status).toBe(1);
  });

  test("an entry is unused only for the command that could use it", () => {
    const codes = ["breaking-change", "duplicate-rule", "unknown-kind"];
    const silencer = new Silencer(
      parseConfig("crdsmith.yaml", printYaml({ ignore: codes.map((code) => ({ code })) })).config,
    );
    const unused = (command) => silencer.unusedWarnings(command).map(({ line }) => codes[line - 2]);
    expect([unused("diff"), unused("lint")]).toEqual([["breaking-change"], ["duplicate-rule"]]);
  });

  test("for a manifest, an entry's path is a field of the object", () => {
    const silencer = new Silencer(
      parseConfig("crdsmith.yaml", "ignore: [{ code: unknown-field, path: 'spec.a[]{}' }]").config,
    );
    const paths = [
      ["spec", "a", 0, "key", "b"],
      ["spec", "a", 0],
      ["spec", "b"],
    ];
    expect(paths.map((path) => silencer.silences({}, { code: "unknown-field", path }))).toEqual([true, false, false]);
  });
});

describe("--objects", () => {
  const named = (name, spec) => ({
    apiVersion: "example.com/v1",
    kind: "Widget",
    metadata: { name, namespace: "shop", uid: "1", resourceVersion: "2" },
    spec,
  });
  const root = (fields) => object({ spec: object(fields) });
  const next = crdOf([
    versionOf(root({ label: string({ maxLength: 5 }), size: integer() }), { storage: false }),
    versionOf(root({ label: string() }), { name: "v2" }),
  ]);
  const items = [
    named("fine", { label: "a" }),
    named("long", { label: "too long" }),
    named("sized", { size: 1 }),
    named("wrong", { label: 1 }),
    { apiVersion: "v1", kind: "Secret", metadata: { name: "other" } },
  ];
  const files = { "new.yaml": next, "live.yaml": { apiVersion: "v1", kind: "List", items } };

  test("lists what is refused or loses a value, and warns of what was never accepted", () => {
    const { objects, diagnostics } = diff(files, "--objects", "live.yaml", "--format", "json").json;
    const place = { kind: "Widget", namespace: "shop", file: "live.yaml" };
    expect(objects).toMatchObject([
      { ...place, name: "long", refusal: expect.stringContaining("spec.label: Too long"), ratcheted: true },
      { ...place, name: "sized", refusal: expect.stringContaining("spec.size: was 1, and is lost"), loss: true },
    ]);
    expect(diagnostics.at(-1)).toMatchObject({ code: "unjudged-object", object: { name: "wrong" } });
    expect(diff(files, "--objects", "live.yaml").stdout).toMatch(
      /Widget shop\/long.*Ratcheting.*2 of 3 objects broken, 2 skipped/s,
    );
  });

  test.each([
    ["a removed field", widget(object({ size: integer() })), "unknown field"],
    [
      "a rule that never ratchets",
      widget(
        object(
          { label: string(), size: integer() },
          rules({ rule: "has(self.size) || oldSelf.hasValue() && false", optionalOldSelf: true }),
        ),
      ),
      "failed rule",
    ],
    ["a removed version", crdOf([versionOf(root({}), { name: "v2" })]), "no longer served"],
  ])("ratcheting does not help with %s", (_, crd, want) => {
    const { objects } = diff({ "new.yaml": crd, "a.yaml": items[0] }, "--objects", "a.yaml", "--format", "json").json;
    expect(objects.map(({ refusal, ratcheted }) => [refusal, ratcheted])).toEqual([
      [expect.stringContaining(want), undefined],
    ]);
  });
});

test("changes of one pattern share a witness, and descriptions are folded", () => {
  const fields = (more, keys) =>
    widget(
      object({
        a: string(more),
        b: string(more),
        c: string({ maxLength: 9, ...rules({ rule: `self in ${JSON.stringify(keys)}`, message: "m" }) }),
      }),
    );
  const found = changesBetween([fields({}, ["x", "y", "z"])], [fields({ maxLength: 1, description: "d" }, ["x"])]);
  const text = changesText({ changes: found.map((change) => ({ ...change, location: {} })), diagnostics: [] });
  expect([found.length, text.match(/kind: Widget/g).length]).toEqual([6, 2]);
  expect(text).toMatch(/in v1 spec.a\n +in v1 spec.b\n.*no longer allows "y", "z"\n.*2 descriptions changed/s);
});

test("a compact witness reads back as the same object", () => {
  const long = "a: b, ".repeat(30);
  const witness = {
    metadata: { name: "no" },
    spec: { "a: b": [[{ long }, []], { on: [long, null], more: { long } }], b: {} },
  };
  expect(parseSource("a", printCompactYaml(witness)).documents[0].value).toEqual(witness);
});
