import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Silencer } from "../../generator/config/ignore.ts";
import { parseConfig } from "../../generator/config/parse.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { crdsmith, readTree, tempProject } from "../support/cli.ts";
import {
  domainOf,
  KEY_TARGET,
  project,
  RULES,
  readData,
  SPEC,
  specWith,
  TO_OUT,
  widget,
  widgetCrd,
  widgetYaml,
} from "../support/widgets.ts";

const object = (spec, more = {}) => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: { name: "w" },
  spec,
  ...more,
});
const cases = (...tests) => ({ "f.yaml": printYaml({ tests: tests.map((one) => ({ name: "case", ...one })) }) });
const FIXTURES = `${TO_OUT}fixtures: f.yaml\n`;
const patchedOutput = (patch) => `crds: crds\noutput: { crds: [out, { dir: strict, patches: [${patch}] }] }\n`;
const CAPPED = `${patchedOutput("{ path: spec.size, set: { maximum: 5 } }")}fixtures: f.yaml\n`;
const ESCAPED = { "crds/w.yaml": widgetYaml({ v1: { ...SPEC, title: "TITLE" } }).replace("TITLE", '"a\\/b"') };

async function said(config, files = {}) {
  const { run } = project(config, { "crds/w.yaml": widgetYaml(), ...files });
  return (await run()).diagnostics.map(({ severity, code }) => `${severity} ${code}`);
}

test.each([
  {
    code: "unknown-keyword",
    config: `${TO_OUT}patches: [{ path: spec.key, set: { maxLenght: 5 } }]\n`,
    path: "spec.key",
  },
  { code: "unknown-keyword", config: patchedOutput("{ path: spec.key, set: { maxLenght: 5 } }") },
  { code: "unknown-keyword", config: `${TO_OUT}patches: [{ path: "spec.labels{}", set: { maxLenght: 5 } }]\n` },
  { code: "kubectl-syntax", config: TO_OUT, files: ESCAPED },
  {
    code: "name-clash",
    config: `${TO_OUT}patches: [{ at: spec.names, set: { shortNames: [w] } }]\n`,
    files: { "crds/g.yaml": widgetYaml(undefined, "Gadget") },
  },
  ...[
    "rules: [{ versions: [v1, v2], path: spec.size, rule: self < 5 }]",
    "patches: [{ versions: [v1, v2], path: spec.size, set: { maximum: 5 } }]",
  ].map((entry) => ({
    code: "version-passed-over",
    config: `${TO_OUT}${entry}\n`,
    files: { "crds/w.yaml": widgetYaml({ v1: SPEC, v2: { type: "object" } }) },
    path: "spec.size",
  })),
  { code: "empty-output", config: "crds: crds\noutput: { crds: out, policies: policies }\n" },
  { code: "empty-file", config: TO_OUT, files: { "crds/failed-download.yaml": "" } },
  {
    code: "rule-options",
    config: `${TO_OUT}rules: [{ path: spec.size, rule: self < 5, message: m, reason: FieldValueForbidden }]\n`,
    files: { "crds/w.yaml": widgetYaml({ v1: specWith("size", { [RULES]: [{ rule: "self < 5", message: "m" }] }) }) },
    path: "spec.size",
  },
  ...["${VERSION}", "$(plurl)"].map((text) => ({
    code: "literal-template",
    config: `${TO_OUT}patches: [{ path: spec.key, set: { title: "${text}" } }]\n`,
    path: "spec.key",
  })),
  {
    code: "label-refused",
    config: TO_OUT + KEY_TARGET + domainOf("team"),
    files: { "crds/w.yaml": widgetYaml({ v1: specWith("key", { [RULES]: [{ rule: "self != 'acme.io/team'" }] }) }) },
    path: "spec.key",
  },
  {
    code: "skipped-case",
    config: FIXTURES,
    files: { "f.yaml": widget("size: 1").replace("example.com", "w.example.com") },
  },
  { code: "skipped-case", config: FIXTURES, files: { "f.yaml": widget("size: 1").replace("example.com/", "") } },
  { code: "kubectl-syntax", config: FIXTURES, files: { "f.yaml": widget('key: "a\\/b"') } },
  ...[
    { object: object({ sise: 1 }), rejected: true },
    { object: object({ sise: 1 }), rejected: [{ message: "unknown field" }] },
    { object: object({ size: 1 }), old: object({ sise: 1 }) },
  ].map((one) => ({ code: "stray-field", config: FIXTURES, files: cases(one), path: "spec.sise" })),
  {
    code: "stray-field",
    config: FIXTURES,
    files: {
      "crds/w.yaml": widgetYaml({ v1: { ...SPEC, required: ["size"] } }),
      ...cases({ object: object({ sise: 1 }), rejected: true }),
    },
  },
  { code: "invalid", config: CAPPED, files: { "f.yaml": widget("size: 9") } },
  {
    code: "derived-case",
    config: patchedOutput(`{ path: spec.key, remove: [${RULES}] }`) + KEY_TARGET + domainOf("team"),
  },
  {
    code: "derived-case",
    config: `${patchedOutput(`{ path: spec, remove: [${RULES}] }`)}rules: [{ path: spec, atMostOneOf: [key, size] }]\n`,
  },
])("%#: $code is an error until it is ignored for its kind", async ({ code, config, files, path }) => {
  expect(await said(config, files)).toEqual([`error ${code}`]);
  const ignoring = (more) => said(`${config}ignore: [{ code: ${code}, reason: known, ${more} }]\n`, files);
  expect(await ignoring(`kinds: [Widget, Gadget]${path ? `, path: ${path}` : ""}`)).toEqual([]);
  expect(await ignoring(path ? "path: spec.labels" : "kinds: [Other]")).toContain(`error ${code}`);
});

test.each([
  {
    config: "crds: crds\noutput: { crds: { dir: out, name: w.json } }\n",
    files: ESCAPED,
    want: ["warning kubectl-syntax"],
  },
  {
    config: FIXTURES,
    files: cases({ object: object({ sise: 1 }), rejected: [{ message: 'unknown field "spec.sise"' }] }),
  },
  { config: FIXTURES, files: cases({ object: object({ sise: 1, size: "x" }), rejected: true }) },
  {
    config: FIXTURES,
    files: { "crds/s.yaml": widgetYaml(undefined, "Service"), "f.yaml": "apiVersion: v1\nkind: Service\n" },
  },
  {
    config: `${patchedOutput(`{ path: spec, remove: [${RULES}] }, { path: spec.key, remove: true }`)}rules: [{ path: spec, atMostOneOf: [key, size] }]\n`,
  },
])("%#: what is right is no error", async ({ config, files, want = [] }) => {
  expect(await said(config, files)).toEqual(want);
});

describe("a case with an output", () => {
  const big = object({ size: 9 });

  test("holds for that output alone", async () => {
    const right = cases({ object: big, output: "./out/" }, { object: big, output: "strict", rejected: true });
    expect(await said(CAPPED, right)).toEqual([]);
    expect(await said(CAPPED, cases({ object: big, output: "strict" }))).toEqual(["error invalid"]);
    expect(await said(CAPPED, cases({ object: big, output: "out", rejected: true }))).toEqual(["error missing-cause"]);
  });

  test("must name one of the config's", async () => {
    const { run } = project(CAPPED, { "crds/w.yaml": widgetYaml(), ...cases({ object: big, output: "strikt" }) });
    expect((await run()).diagnostics).toMatchObject([
      { code: "fixture", message: expect.stringContaining('did you mean "strict"') },
    ]);
  });
});

test("set creates the metadata maps, with placeholders filled in for each CRD", async () => {
  const patch = '{ at: [metadata.annotations, metadata.labels], set: { $(group)/of: "$(plural).$(file)" } }';
  const kept = '{ at: metadata.annotations, set: { text: "$$(kind) $(HOME)" } }';
  const gadget = widgetCrd(undefined, "Gadget");
  gadget.metadata.labels = { own: "x" };
  const { run, read } = project(`${TO_OUT}patches: [${patch}, ${kept}]\n`, {
    "crds/w.yaml": widgetYaml(),
    "crds/g.yaml": printYaml(gadget),
  });
  expect((await run()).diagnostics).toEqual([]);
  expect(readData(read("out/w.yaml")).metadata.annotations).toEqual({
    "example.com/of": "widgets.w",
    text: "$(kind) $(HOME)",
  });
  expect(readData(read("out/g.yaml")).metadata.labels).toEqual({ own: "x", "example.com/of": "gadgets.g" });
});

test("a CRD's key gives way to the same key of a Helm snippet", async () => {
  const crd = widgetCrd();
  Object.assign(crd.metadata, { labels: { team: "upstream", tier: "a" }, annotations: { by: "hand" } });
  const { run, read } = project('crds: crds\noutput: { helm: { dir: out, labels: "team: mine" } }\n', {
    "crds/w.yaml": printYaml(crd),
  });
  await run();
  expect(read("out/w.yaml")).toContain("  labels:\n    team: mine\n    tier: a\n");
  expect(read("out/w.yaml")).toContain('{{- if not (hasKey $givenAnnotations "by") }}\n    by: hand\n    {{- end }}\n');
});

test("init reads a template with such conditions, or without them, as the same config", async () => {
  const crd = widgetCrd();
  crd.metadata.annotations = { by: "hand" };
  const { run, read } = project("crds: crds\noutput: { helm: out }\n", { "crds/w.yaml": printYaml(crd) });
  await run();
  const guarded = read("out/w.yaml");
  const bare = guarded.replace(/.*\$given.*\n/g, "").replace(/(by: hand\n).*\n/, "$1");
  for (const template of [guarded, bare]) {
    const cwd = tempProject({ "crds/w.yaml": printYaml(crd), "out/w.yaml": template });
    const { diagnostics } = crdsmith(["init", "crds", "out", "--format", "json"], { cwd }).json;
    expect(diagnostics.map(({ code }) => code)).not.toContain("not-expressed");
    expect(readData(readTree(cwd)["crdsmith.yaml"]).output.helm).toEqual("out");
  }
});

test.each(["generate", "test"])("%s --fail-on warning fails on a warning, and writes nothing", (command) => {
  const { dir } = project(`${TO_OUT}patches: [{ path: spec.key, set: { title: "{{ x }}" } }]\n`);
  expect(crdsmith([command, "--fail-on", "warning"], { cwd: dir }).status).toBe(1);
  expect(existsSync(join(dir, "out"))).toBe(false);
  expect(crdsmith([command], { cwd: dir }).status).toBe(0);
});

describe("ignore", () => {
  test.each([
    ["crd-malformed", "malformed-crd"],
    ["rule-compyle", "rule-compile"],
  ])("the unknown code %s is a warning that offers %s", (code, meant) => {
    expect(parseConfig("c.yaml", `ignore: [{ code: ${code} }]`).diagnostics).toMatchObject([
      { severity: "warning", message: expect.stringContaining(`did you mean "${meant}"`) },
    ]);
  });

  test("a path for lost-in-storage fits a field of a manifest and of a schema", () => {
    const silencer = new Silencer(parseConfig("c.yaml", "ignore: [{ code: lost-in-storage, path: spec.size }]").config);
    const silences = (path) =>
      silencer.silences({ group: "example.com", kind: "Widget" }, { code: "lost-in-storage", path });
    const inSchema = ["spec", "versions", 1, "schema", "openAPIV3Schema", "properties", "spec", "properties"];
    const paths = ["size", "key"].flatMap((field) => [
      ["spec", field],
      [...inSchema, field],
    ]);
    expect(paths.map(silences)).toEqual([true, true, false, false]);
  });
});
