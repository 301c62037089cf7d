import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { crdValuesOf as derive } from "../../generator/crossplane/derive.ts";
import { createValidator, diffCrds, lintCrds } from "../../generator/index.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { crdsmith, tempProject, writeFiles } from "../support/cli.ts";
import { IN_PLACE, project, RULES, SPEC, specOf, specWith, widget } from "../support/widgets.ts";

const CLAIM = { claimNames: { kind: "Widget", plural: "widgets" } };

function xrd(version: "v1" | "v2", more: object = {}, spec: object = SPEC, root: object = {}) {
  const schema = { openAPIV3Schema: { type: "object", properties: { spec }, ...root } };
  return structuredClone({
    apiVersion: `apiextensions.crossplane.io/${version}`,
    kind: "CompositeResourceDefinition",
    metadata: { name: "xwidgets.example.com" },
    spec: {
      group: "example.com",
      names: { kind: "XWidget", plural: "xwidgets" },
      versions: [{ name: "v1", served: true, referenceable: true, schema }],
      ...more,
    },
  });
}

const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const object = (kind: string, spec?: object, name = "w") => ({
  apiVersion: "example.com/v1",
  kind,
  metadata: { name },
  ...(spec && { spec }),
});

describe("the derived CRDs", () => {
  test.each([
    ["v1", {}, ["Cluster"], "claimRef"],
    ["v1", CLAIM, ["Cluster", "Namespaced"], "writeConnectionSecretToRef"],
    ["v1", { scope: "Namespaced" }, ["Namespaced"], "crossplane"],
    ["v2", {}, ["Namespaced"], "crossplane"],
    ["v2", { scope: "Cluster" }, ["Cluster"], "crossplane"],
  ])("of a %s XRD with %j", (version, more, scopes, field) => {
    const crds = derive(xrd(version, more));
    expect(crds.map(({ spec }) => spec.scope)).toEqual(scopes);
    const { properties } = crds[0].spec.versions[0].schema.openAPIV3Schema.properties.spec;
    expect(properties).toHaveProperty(field);
    expect("compositionRef" in properties).toBe(field !== "crossplane");
    expect(codesOf(lintCrds([xrd(version, more)]))).toEqual([]);
  });

  test("have Crossplane's defaults, need a spec and limit the name", () => {
    const { validate } = createValidator(derive(xrd("v1", { ...CLAIM, defaultCompositionUpdatePolicy: "Manual" })));
    expect(validate(object("XWidget", {})).object.spec).toEqual({ compositionUpdatePolicy: "Manual" });
    expect(validate(object("Widget", {})).object.spec).toEqual({ compositeDeletePolicy: "Background" });
    expect(validate(object("Widget")).causes[0].field).toBe("spec");
    expect(validate(object("Widget", {}, "w".repeat(64))).causes[0].field).toBe("metadata.name");
    const secret = { writeConnectionSecretToRef: { name: "s" } };
    expect(["Widget", "XWidget"].map((kind) => validate(object(kind, secret)).ok)).toEqual([true, false]);
  });

  test("are what the library's validator makes of an XRD", () => {
    const { validate } = createValidator([xrd("v1", CLAIM)]);
    expect(validate(object("Widget", { size: 1, compositionRef: { name: "a" } })).ok).toBe(true);
    expect(validate(object("XWidget", { size: "big" })).causes[0].field).toBe("spec.size");
  });
});

describe("lint", () => {
  test("shows a rule's fault once, at its line in the XRD", () => {
    const text = printYaml(xrd("v1", CLAIM, { ...SPEC, [RULES]: [{ rule: "self.sise > 0" }] }));
    const { json } = crdsmith(["lint", "-", "--format", "json"], { input: text });
    const line = text.split("\n").findIndex((one) => one.includes("sise")) + 1;
    expect(json.diagnostics).toMatchObject([{ code: "rule-compile", line }]);
  });

  test("finds a rule that only the claim refuses", () => {
    const spec = { ...SPEC, [RULES]: [{ rule: "!has(self.claimRef)" }] };
    expect([{}, CLAIM].map((more) => codesOf(lintCrds([xrd("v1", more, spec)])))).toEqual([[], ["rule-compile"]]);
  });

  test.each([
    ["bad-xrd", xrd("v2", CLAIM)],
    ["bad-xrd", xrd("v2", { scope: "LegacyCluster" })],
    ["bad-xrd", xrd("v1", { claimNames: { kind: "XWidget", plural: "widgets" } })],
    ["bad-xrd", xrd("v1", { versions: [{ ...xrd("v1").spec.versions[0], referenceable: false }] })],
    ["crd-api-version", xrd("v1beta1")],
    ["unknown-keyword", xrd("v1", { claimName: {} })],
    ["crossplane-drops", xrd("v2", {}, { ...SPEC, default: {} })],
    ["crossplane-drops", xrd("v2", {}, { ...SPEC, anyOf: [{ required: ["size"] }] })],
    ["crossplane-drops", xrd("v1", {}, { type: "object", properties: { resourceRefs: { type: "string" } } })],
    ["crossplane-version", xrd("v2", {}, SPEC, { [RULES]: [{ rule: "self.metadata.name != 'a'" }] })],
  ])("reports %s (%#)", (code, value) => {
    expect([...new Set(codesOf(lintCrds([value])))]).toEqual([code]);
  });
});

test("validate judges claims by an XRD among the manifests", () => {
  const cwd = tempProject({
    "xrd.yaml": printYaml(xrd("v1", CLAIM)),
    "crossplane.yaml": "apiVersion: meta.pkg.crossplane.io/v1\nkind: Configuration\nmetadata: { name: p }\n",
    "bad.yaml": widget("size: big"),
    "old.yaml": widget("publishConnectionDetailsTo: { name: a }", "old"),
  });
  expect(crdsmith(["validate", ".", "--format", "json"], { cwd }).json.diagnostics).toMatchObject([
    { file: "bad.yaml", code: "invalid", field: "spec.size" },
    { file: "old.yaml", code: "crossplane-version" },
  ]);
});

test("an XRD among the old objects says how they were stored", () => {
  const fixed = (more: object) => specWith("size", { [RULES]: [{ rule: "self == oldSelf" }], ...more });
  const cwd = tempProject({
    "new/xrd.yaml": printYaml(xrd("v1", CLAIM, fixed({ default: 2 }))),
    "old/xrd.yaml": printYaml(xrd("v1", CLAIM, fixed({ default: 1 }))),
    "w.yaml": widget("key: a"),
  });
  const statusWith = (...more: string[]) =>
    crdsmith(["validate", "--crds", "new", "--old", "w.yaml", ...more, "w.yaml"], { cwd }).status;
  expect([statusWith(), statusWith("--old", "old")]).toEqual([0, 1]);
});

test("diff compares the composite and the claim, and knows what an XRD cannot change", () => {
  const breaks = (next) => diffCrds([xrd("v1", CLAIM)], [next]).changes.filter(({ effect }) => effect === "breaking");
  const crdsOf = (next) => breaks(next).map(({ crd }) => crd);
  expect(crdsOf(xrd("v1", CLAIM, specWith("size", { maximum: 9 }))).sort()).toEqual([
    "widgets.example.com",
    "xwidgets.example.com",
  ]);
  expect(crdsOf(xrd("v1"))).toEqual(["widgets.example.com"]);
  expect(codesOf(diffCrds([xrd("v1")], [xrd("v2")]))).toContain("bad-xrd");
});

test("init adopts an XRD as it is", () => {
  const cwd = tempProject({ "apis/x.yaml": printYaml(xrd("v1", CLAIM, { ...SPEC, [RULES]: [{ rule: "true" }] })) });
  const { stdout, stderr } = crdsmith(["init", "apis"], { cwd });
  expect(stdout + stderr).not.toContain("warning");
  expect(crdsmith(["generate", "--check"], { cwd }).status).toBe(0);
});

describe("generate", () => {
  const files = { "crds/x.yaml": `# Ours.\n${printYaml(xrd("v1", CLAIM))}` };
  const rule = "rules: [{ kinds: [Widget], path: spec.size, rule: self < 5, message: small }]\n";

  test("writes a rule into the XRD itself, and takes it out again", async () => {
    const { run, read, dir } = project(IN_PLACE + rule, files);
    expect(codesOf(await run())).toEqual([]);
    expect(specOf(read("crds/x.yaml")).properties).toEqual(
      specWith("size", { [RULES]: [{ rule: "self < 5", message: "small" }] }).properties,
    );
    writeFiles(dir, { "crdsmith.yaml": IN_PLACE });
    await run();
    expect(read("crds/x.yaml")).toBe(files["crds/x.yaml"]);
  });

  test("proves fixtures, and writes models and schemas for both kinds", async () => {
    const config = `crds: crds\nfixtures: fx\noutput: { models: m, schemas: s }\n${rule}`;
    const { run, dir } = project(config, { ...files, "fx/a.yaml": widget("size: 4") });
    expect(codesOf(await run())).toEqual([]);
    for (const folder of ["m", "s"]) {
      const names = readdirSync(join(dir, folder), { recursive: true }).join(" ");
      expect(names).toMatch(/\bxwidget/i);
      expect(names).toMatch(/\bwidget/i);
    }
    writeFiles(dir, { "fx/a.yaml": widget("size: 5") });
    expect((await run()).diagnostics).toMatchObject([{ severity: "error", message: expect.stringContaining("small") }]);
  });

  test("a named rule holds in the derived CRDs", async () => {
    const { run, read } = project(`${IN_PLACE}rules: [{ path: spec.size, immutable: true }]\n`, files);
    expect(codesOf(await run())).toEqual([]);
    const written = crdsmith(["validate", "--crds", "-", "--old", "old.yaml", "new.yaml"], {
      cwd: tempProject({ "old.yaml": widget("size: 1"), "new.yaml": widget("key: a") }),
      input: read("crds/x.yaml"),
    });
    expect(written.stdout).toContain("immutable");
    expect(written.status).toBe(1);
  });

  test.each(["crd", "policy"])("enforced by a %s, a named rule leaves Crossplane's fields free", async (by) => {
    const spec = { type: "object", properties: { zone: { type: "object", properties: { name: { type: "string" } } } } };
    const output = `output: { crds: out${by === "policy" ? ", policies: policies" : ""} }`;
    const codesAt = async (path) => {
      const config = `crds: crds\n${output}\nenforcedBy: ${by}\nrules: [{ path: "${path}", immutable: true }]\n`;
      return [...new Set(codesOf(await project(config, { "crds/x.yaml": printYaml(xrd("v1", CLAIM, spec)) }).run()))];
    };
    expect([await codesAt("spec.**.name"), await codesAt("spec")]).toEqual([[], ["rule-freezes"]]);
  });

  test.each([
    ["crossplane-drops", "patches: [{ path: spec, set: { minProperties: 1 } }]"],
    ["unknown-path", "rules: [{ path: spec.compositionRef, rule: 'true' }]"],
  ])("what would not reach a cluster is an error: %s", async (code, config) => {
    expect((await project(IN_PLACE + config, files).run()).diagnostics).toMatchObject([{ severity: "error", code }]);
  });
});
