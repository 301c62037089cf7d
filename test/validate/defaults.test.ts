import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lintCrds } from "../../generator/commands/lint/crds.ts";
import { validate } from "../../generator/commands/validate/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { tempProject } from "../support/cli.ts";
import { RULES, SPEC, specWith, widget, widgetCrd, widgetYaml } from "../support/widgets.ts";

const CRD = widgetYaml({ v1: specWith("key", { [RULES]: [{ rule: "self == oldSelf" }] }) });
const GOOD = widget("size: 1");
const stream = (...texts: string[]) => texts.join("---\n");
const of = (apiVersion: string, kind: string) => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: a }\n`;
const within = (namespace: string, key: string) => widget(`key: ${key}`, `w\n  namespace: "${namespace}"`);

/** Validates `m.yaml` by `crd.yaml`, with `old.yaml` if there is one. */
async function run(files, { config = "{}", crds = ["crd.yaml"], paths = ["m.yaml"], ...request } = {}) {
  const dir = tempProject({ "crd.yaml": CRD, "m.yaml": GOOD, "crdsmith.yaml": config, ...files });
  const inDir = (names: string[]) => names.map((name) => join(dir, name));
  const old = inDir("old.yaml" in files ? ["old.yaml"] : []);
  const options = { ...request, config: join(dir, "crdsmith.yaml"), crds: inDir(crds), old };
  const result = await validate(nodeHost, inDir(paths), options);
  const codesOf = (wanted) => result.diagnostics.filter(({ severity }) => severity === wanted).map(({ code }) => code);
  return { ...result, errors: codesOf("error"), warnings: codesOf("warning") };
}

const narrowStorage = widgetCrd({ v0: { type: "object", properties: { key: SPEC.properties.key } }, v1: SPEC });
const OPEN = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const poolCrd = widgetCrd({ v1: OPEN }, "NodePool");
[poolCrd.metadata.name, poolCrd.spec.group] = ["nodepools.karpenter.sh", "karpenter.sh"];
const pool = (spec: string) => ({
  "crd.yaml": printYaml(poolCrd),
  "m.yaml": `${of("karpenter.sh/v1", "NodePool")}spec: ${spec}\n`,
});
const needing = (requirements: string) => pool(`{ template: { spec: { requirements: [${requirements}] } } }`);
const gadgets = (spec) => widgetYaml({ v1: spec }, "Gadget");

test.each([
  { code: "nothing-judged", files: { "m.yaml": "" } },
  { code: "nothing-judged", files: { "m.yaml": "# nothing\n---\n" } },
  { code: "nothing-judged", files: { "m.yaml": "{ apiVersion: v1, kind: List, items: [] }" } },
  { code: "nothing-judged", files: { "m.yaml": of("v1", "Config") }, kind: "Config" },
  { code: "nothing-judged", files: { "e.yaml": "\n" }, paths: ["m.yaml", "e.yaml"] },
  { code: "missing-crd", files: { "m.yaml": stream(GOOD, of("a.io/v1", "Gadget")) }, kind: "Gadget" },
  { code: "unknown-group", files: { "m.yaml": stream(GOOD, of("other.io/v1", "Widget")) }, requireCrds: false },
  { code: "unknown-group", files: { "m.yaml": stream(GOOD, of("exmaple.com/v1", "Widget")) } },
  { code: "unknown-group", files: { "m.yaml": stream(GOOD, of("apps/v1", "Widget")) } },
  { code: "invalid-schema", files: { "m.yaml": gadgets({ properties: {} }) }, kind: "Gadget" },
  { code: "unknown-keyword", files: { "m.yaml": gadgets({ ...SPEC, maxLenght: 1 }) }, kind: "Gadget" },
  { code: "crd-api-version", files: { "m.yaml": CRD.replace("k8s.io/v1", "k8s.io/v1beta1") } },
  { code: "lost-in-storage", files: { "crd.yaml": printYaml(narrowStorage) } },
  { code: "karpenter-refuses", files: needing("{ key: a, operator: In }"), kind: "NodePool" },
  {
    code: "contradictory-requirements",
    files: needing("{ key: a, operator: Exists }, { key: a, operator: DoesNotExist }"),
    kind: "NodePool",
  },
  { code: "budget-schedule", files: pool("{ disruption: { budgets: [{ schedule: never }] } }"), kind: "NodePool" },
  { code: "ambiguous-old", files: { "old.yaml": stream(within("a", "k"), within("b", "k")) } },
  { code: "empty-file", files: { "old.yaml": "" } },
  { code: "too-large", files: { "m.yaml": widget(`labels: { a: ${"x".repeat(1_600_000)} }`) } },
])("$code fails the run until it is ignored for its kind, %#", async ({ code, files, kind = "Widget", ...options }) => {
  const ignoring = (kinds) => ({ ...options, config: `ignore: [{ code: ${code}, kinds: [${kinds}], reason: Known }]` });
  expect((await run(files, ignoring("Other"))).errors).toEqual([code]);
  expect(await run(files, ignoring(kind))).toMatchObject({ errors: [], counts: { invalid: 0 } });
});

test("no entry silences the server's verdict", async () => {
  const { errors } = await run({ "m.yaml": widget("size: x") }, { config: "ignore: [{ code: invalid }]" });
  expect(errors).toEqual(["invalid"]);
});

test("a built-in kind is no slip for a CRD's kind of the same name", async () => {
  const files = {
    "crd.yaml": stream(CRD, widgetYaml(undefined, "Service")),
    "m.yaml": stream(GOOD, of("v1", "Service")),
  };
  expect((await run(files)).diagnostics).toEqual([]);
});

test("the documents after one that cannot be read are judged", async () => {
  const result = await run({ "m.yaml": stream(GOOD, widget("size: 1\n  size: 2"), widget("sise: 1"), GOOD) });
  expect(result).toMatchObject({ errors: ["duplicate-key", "unknown-field"], counts: { valid: 2, invalid: 2 } });
});

test.each([
  { old: ["prod"], next: [""], want: ["rule-failed"] },
  { old: [""], next: ["prod"], want: ["rule-failed"] },
  { old: ["prod", "test"], next: ["test"], want: ["rule-failed"] },
  { old: ["prod"], next: ["test"], want: [] },
  { old: ["default", "prod"], next: [""], want: ["ambiguous-old"] },
  { old: [""], next: ["prod", "test"], want: ["rule-failed", "ambiguous-old"] },
])("old objects in $old and manifests in $next give $want", async ({ old, next, want }) => {
  const files = {
    "old.yaml": stream(...old.map((namespace) => within(namespace, "old"))),
    "m.yaml": stream(...next.map((namespace) => within(namespace, "new"))),
  };
  expect((await run(files)).errors).toEqual(want);
});

describe("a CRD among the manifests", () => {
  test("is counted as checked, and its fault is told once", async () => {
    expect(await run({ "m.yaml": CRD }, { crds: [] })).toMatchObject({ diagnostics: [], counts: { checked: 1 } });
    const broken = widgetYaml({ v1: specWith("key", { default: 1 }) });
    expect((await run({ "m.yaml": stream(broken, widget("key: k")) }, { crds: [] })).errors).toEqual([
      "invalid-default",
    ]);
  });

  test("may need the patches of the config that reads it", async () => {
    const files = { "crd.yaml": widgetYaml({ v1: specWith("key", { default: 1 }) }) };
    const config = "crds: crd.yaml\npatches: [{ path: spec.key, set: { default: k } }]";
    expect((await run(files, { config, crds: [], paths: ["m.yaml", "crd.yaml"] })).errors).toEqual([]);
  });

  test("that differs from an earlier one judges too", async () => {
    const files = { "m.yaml": stream(CRD, widgetYaml({ v1: specWith("size", { maximum: 0 }) }), GOOD) };
    expect(await run(files, { crds: [] })).toMatchObject({ errors: ["invalid"], warnings: ["unused-crd"] });
  });
});

test("a manifest must pass each output's CRD", async () => {
  const patched = (dir) => `{ dir: ${dir}, patches: [{ path: spec.size, set: { maximum: 0 } }] }`;
  const config = `crds: crd.yaml\noutput: { crds: [plain, ${patched("strict")}, ${patched("alike")}] }`;
  expect((await run({}, { config, crds: [] })).diagnostics).toMatchObject([
    { field: "spec.size", message: expect.stringContaining("(by the output strict)") },
  ]);
});

describe("a named config applies on top of --crds", () => {
  const rule = "rules: [{ kinds: [Widget], path: spec.size, rule: self < 1 }]";
  const files = { "own/w.yaml": CRD, "own/g.yaml": gadgets(SPEC) };
  const wider = `crds: own\n${rule}\npatches: [{ kinds: [Gadget], path: spec.size, set: { minimum: 1 } }]`;

  test.each([rule, wider])("%#", async (config) => {
    expect((await run(files, { config })).errors).toEqual(["rule-failed"]);
  });

  test("that are its own output", async () => {
    const config = `${wider.slice(0, -1)}, { kinds: [Widget], path: spec.labels, remove: true }]`;
    const { labels: _, ...properties } = SPEC.properties;
    const size = { ...properties.size, [RULES]: [{ rule: "self < 1" }] };
    const generated = widgetYaml({ v1: { ...SPEC, properties: { ...properties, size } } });
    const given = { ...files, "own/w.yaml": widgetYaml(), "crd.yaml": generated };
    expect((await run(given, { config })).errors).toEqual(["rule-failed"]);
  });

  test("and stops the run if it fits no CRD", async () => {
    await expect(run({}, { config: rule.replace("Widget", "Wigdet") })).rejects.toThrow("Wigdet");
  });
});

test.each([
  { strategy: "Webhook", manifest: GOOD, want: ["trusted-conversion"] },
  { strategy: "Webhook", manifest: widget("key: k"), want: [] },
  { strategy: "None", manifest: GOOD, want: [] },
])("says where a conversion webhook is trusted, %#", async ({ strategy, manifest, want }) => {
  const crd = { ...narrowStorage, spec: { ...narrowStorage.spec, conversion: { strategy } } };
  expect((await run({ "crd.yaml": printYaml(crd), "m.yaml": manifest })).warnings).toEqual(want);
});

describe("the size that etcd takes", () => {
  const keys = Object.fromEntries(Array.from({ length: 4000 }, (_, index) => [`${"k".repeat(200)}${index}`, 1]));

  test.each([
    { spec: { a: "x".repeat(1_572_400) }, want: [] },
    { spec: { a: "x".repeat(1_572_600) }, want: ["too-large"] },
    { spec: { a: "<".repeat(270_000) }, want: ["too-large"] },
    { spec: keys, want: [] },
    { spec: keys, apply: "server", want: ["too-large"] },
  ])("of an object, %#", async ({ spec, apply, want }) => {
    const files = { "crd.yaml": widgetYaml({ v1: OPEN }), "m.yaml": widget(JSON.stringify(spec)) };
    expect((await run(files, { apply })).errors).toEqual(want);
  });

  test.each([
    { sizes: [1_571_000], want: "too-large-for-apply" },
    { sizes: [1_572_100], want: "too-large" },
    { sizes: [1_000_000, 1_000_000], want: "too-large-for-apply" },
    { sizes: [1_000_000, 1_000_001], want: "too-large" },
    { sizes: [1_100_000, 1_100_000, 1_100_000], want: "too-large" },
  ])("of a CRD whose versions take $sizes", ({ sizes, want }) => {
    const specs = sizes.map((size, index) => [`v${index + 1}`, { ...OPEN, description: "x".repeat(size) }]);
    expect(lintCrds([widgetCrd(Object.fromEntries(specs))]).diagnostics.map(({ code }) => code)).toEqual([want]);
  });
});
