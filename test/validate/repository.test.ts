import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { validate } from "../../generator/commands/validate/index.ts";
import { summaryOf } from "../../generator/commands/validate/summary.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { crdsmith, tempProject } from "../support/cli.ts";
import { RULES, SPEC, specWith, widget, widgetCrd, widgetYaml } from "../support/widgets.ts";

const spec = {
  ...SPEC,
  properties: {
    ...SPEC.properties,
    size: { type: "integer", maximum: 9 },
    tier: { type: "string", enum: ["gold"] },
    token: { type: "string", pattern: "^t-" },
    since: { type: "string", format: "date-time" },
  },
  [RULES]: [{ rule: "!has(self.key) || self.key.startsWith('k')" }, { rule: "!has(self.size) || self.size != 7" }],
};
const CRD = widgetYaml({ v1: spec });
const [GOOD, BAD] = [widget("size: 1"), widget("size: 10")];

/** Validates the folder `m` of a new project, which has the Widget CRD in `crd.yaml`. It may have nothing to judge. */
async function run(files, { paths = ["m"], config = "{}", crds = ["crd.yaml"], exclude = [], ...request } = {}) {
  const dir = tempProject({ "crd.yaml": CRD, "crdsmith.yaml": config, ...files });
  const inDir = (names: string[]) => names.map((name) => join(dir, name).replaceAll("\\", "/"));
  const options = { ...request, config: join(dir, "crdsmith.yaml"), crds: inDir(crds), exclude: inDir(exclude) };
  const result = await validate(nodeHost, inDir(paths), options);
  const diagnostics = result.diagnostics.filter(({ code }) => code !== "nothing-judged");
  return { ...result, diagnostics, codes: diagnostics.map(({ code }) => code), summary: summaryOf(result) };
}

describe("a file in a folder", () => {
  test.each([
    "replicas: 2\nkind: Deployment\n",
    "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
    "- op: remove\n  path: /spec\n",
    '{\n  // a comment\n  "a": [1 2}\n',
    "# nothing yet\n",
    "version: v1alpha1\nmachine: {}\n---\napiVersion: v1alpha1\nkind: HostnameConfig\n",
    "token: ENC[AES256_GCM,data:b]\nsops: { mac: c }\n",
  ])("is skipped: %j", async (given) => {
    expect(await run({ "m/a.yaml": given })).toMatchObject({
      codes: [],
      summary: "0 valid, 0 invalid, 1 skipped (1 file with no manifest)",
    });
  });

  test.each([
    GOOD.replace("apiVersion", "apiversion"),
    GOOD.replace(/apiVersion.*\n/, ""),
    GOOD.replace("kind", "knid"),
    GOOD.replace(/^.*\n.*\n/, ""),
    "apiVersion: example.com/v1\n",
    `${GOOD}---\nstatus: {}\n`,
    "- { apiVersion: example.com/v1, kind: Widget }\n",
  ])("is judged, as a manifest with a slip: %j", async (given) => {
    expect((await run({ "m/a.yaml": given })).codes).toEqual(["not-a-manifest"]);
  });

  test.each([GOOD.replace("kind: ", "kind:"), Buffer.from(GOOD, "utf16le")])(
    "that looks like a manifest but does not parse is invalid, %#",
    async (given) => {
      expect(await run({ "m/a.yaml": given })).toMatchObject({ codes: ["yaml-syntax"], counts: { invalid: 1 } });
    },
  );

  test("that is blank warns", async () => expect((await run({ "m/a.yaml": "\n" })).codes).toEqual(["empty-file"]));
});

describe("templates and patches", () => {
  const files = {
    "m/chart/Chart.yaml": "apiVersion: v2\nname: c\n",
    "m/chart/templates/sub/a.yaml": widget("size: {{ .Values.size }}"),
    "m/templates/rendered.yaml": GOOD,
    "m/kustomization.yaml":
      "resources: [both.yaml]\npatches: [{ path: p/a.yaml }, { path: both.yaml }, { patch: x }]\npatchesStrategicMerge: [./p/b.yaml]",
    "m/p/a.yaml": BAD,
    "m/p/b.yaml": BAD,
    "m/both.yaml": GOOD,
  };

  test("are skipped and counted", async () => {
    expect((await run(files)).summary).toBe(
      "2 valid, 0 invalid, 5 skipped (2 files with no manifest; 1 chart template; 2 kustomize patches)",
    );
  });

  test("are known by a file above the folder that is given", async () => {
    expect((await run(files, { paths: ["m/p", "m/chart/templates/sub"] })).counts.skipped).toBe(3);
  });

  test("need a kustomization that parses, though it may lack its kind", async () => {
    const withKustomization = (text: string) => run({ "m/kustomization.yaml": text });
    expect((await withKustomization("apiVersion: kustomize.config.k8s.io/v1beta1\n")).codes).toEqual([]);
    expect((await withKustomization("patches:\n\t- path: a.yaml\n")).codes).toEqual(["tab-indentation"]);
  });

  test("a chart's values are no manifest, whatever their keys", async () => {
    const values = "kind: Deployment\nmetadata: { labels: {} }\n";
    expect((await run({ ...files, "m/chart/values-prod.yaml": values })).codes).toEqual([]);
    expect((await run({ ...files, "m/values.yaml": values })).codes).toEqual(["not-a-manifest"]);
  });

  test("are judged when named", async () => {
    const { codes } = await run(files, { paths: ["m", "m/p/a.yaml", "m/chart/Chart.yaml"] });
    expect(codes).toEqual(["not-a-manifest", "invalid"]);
  });
});

describe("what kustomize does not emit", () => {
  const plugin = (fields: string, apiVersion = "builtin") =>
    `apiVersion: ${apiVersion}\nkind: Plugin\nmetadata: { name: p }\n${fields}\n`;
  const kustomized = (text: string, files = {}) =>
    run({ "m/kustomization.yaml": text, "m/good.yaml": GOOD, "m/x.yaml": BAD, ...files });

  test.each([
    ["configMapGenerator: [{ name: a, files: [key=x.yaml] }]"],
    ["secretGenerator: [{ name: a, files: [./x.yaml] }]"],
    ["helmCharts: [{ name: a, valuesFile: x.yaml }]"],
    ["generators: [x.yaml]"],
    ["transformers: [sub/t.yaml]", { "m/sub/t.yaml": plugin("path: x.yaml") }],
    ["transformers: [t.yaml]", { "m/t.yaml": plugin("paths: [x.yaml]") }],
    ["generators: [t.yaml]", { "m/t.yaml": plugin("files: [x.yaml]") }],
    [`transformers: [${JSON.stringify(plugin("path: x.yaml"))}]`],
    ["transformers: [sub]", { "m/sub/kustomization.yaml": "resources: [../x.yaml, .]" }],
  ])("is skipped: %s", async (text, files = {}) => {
    expect(await kustomized(text, files)).toMatchObject({ codes: [], counts: { valid: 1, invalid: 0 } });
  });

  test.each([
    ["configMapGenerator: [{ name: a, files: [x.yaml] }]", { "m/o/kustomization.yaml": "resources: [../x.yaml]" }],
    ["generators: [t.yaml]", { "m/t.yaml": plugin("files: [x.yaml]", "viaduct.ai/v1") }],
  ])("is not what another may emit: %s", async (text, files) => {
    expect((await kustomized(text, files)).codes).toEqual(["invalid"]);
  });

  test.each([
    ["true", "0 valid, 0 invalid, 1 skipped (local config: 1 Widget)"],
    ["false", "0 valid, 1 invalid, 0 skipped"],
  ])("includes an object whose local-config is %s", async (mark, summary) => {
    const marked = widget("size: 10", `w\n  annotations: { config.kubernetes.io/local-config: "${mark}" }`);
    expect(await run({ "m/a.yaml": marked })).toMatchObject({ summary });
  });
});

describe("a SOPS file", () => {
  const secret = "ENC[AES256_GCM,data:AA,iv:AA,tag:AA,type:str]";
  const all = ["tier", "token", "key"].map((key) => `${key}: ${secret}`).join("\n  ");

  test.each([
    { given: "size: 1", want: [] },
    { given: `${all}\n  size: ${secret}`, want: [] },
    { given: `${all}\n  size: 10`, want: ["invalid"] },
    { given: `${all}\n  size: 7`, want: ["rule-failed"] },
    { given: `tokn: ${secret}`, want: ["unknown-field"] },
    { given: `since: ${secret}`, want: [] },
    { given: `since: ${secret}\n  labels: ${secret}\n  size: 7`, want: ["rule-failed"] },
  ])("%# gives $want", async ({ given, want }) => {
    expect((await run({ "m/a.yaml": `${widget(given)}sops: { version: 3.9.0 }\n` })).codes).toEqual(want);
  });

  test("has no item where it has an encrypted comment, and the others keep their lines", async () => {
    const crd = widgetYaml({ v1: specWith("tags", { type: "array", maxItems: 2, items: { type: "string" } }) });
    const comment = secret.replace("type:str", "type:comment");
    const tagged = (...items: string[]) => ({
      "crd.yaml": crd,
      "m/a.yaml": `${widget(["tags:", ...items].join("\n  - "))}sops: { mac: a }\n`,
    });
    expect((await run(tagged(comment, secret, comment, secret))).codes).toEqual([]);
    expect((await run(tagged(comment, secret, secret, secret))).codes).toEqual(["invalid"]);
    expect((await run(tagged(comment, secret, comment, "7"))).diagnostics).toMatchObject([
      { field: "spec.tags[1]", sourceLine: "  - 7" },
    ]);
  });

  test("of a built-in kind is checked", async () => {
    const of = (key: string) => ({
      "m/a.yaml": `apiVersion: v1\nkind: Secret\nmetadata: { name: a }\n${key}:\n  a: ${secret}\nsops: { mac: a }\n`,
    });
    expect(await run(of("data"))).toMatchObject({ codes: [], counts: { checked: 1 } });
    expect((await run(of("date"))).codes).toEqual(["unknown-field"]);
  });

  test.each(["m", "m/a.yaml"])("that is wholly encrypted is reported as such, given %s", async (path) => {
    const whole = `apiVersion: ${secret}\nkind: ${secret}\nsops: { mac: a }\n`;
    expect(await run({ "m/a.yaml": whole }, { paths: [path] })).toMatchObject({
      diagnostics: [{ code: "encrypted-value", message: expect.stringContaining("wholly encrypted") }],
      summary: "0 valid, 0 invalid, 1 skipped (1 wholly encrypted file)",
    });
  });
});

test.each([
  { given: "size: ${SIZE:=1}", want: "${SIZE:=1}" },
  { given: "token: <<TOKEN>>", want: "<<TOKEN>>" },
  { given: '{ token: "a-$TOKEN" }', want: "$TOKEN" },
  { given: '{ size: 10, key: "k${KEY}" }', want: undefined },
  { given: "size: 10 # not ${SIZE}", want: undefined },
])("the placeholder at fault in $given is $want", async ({ given, want }) => {
  const [{ hint = "" }] = (await run({ "m/a.yaml": widget(given) })).diagnostics;
  expect(/^(.*) looks like a placeholder/.exec(hint)?.[1]).toBe(want);
});

test("a placeholder that breaks the YAML gets the hint too", async () => {
  expect(await run({ "m/a.yaml": widget("labels: { a: ${A}, b: c }") })).toMatchObject({
    diagnostics: [{ hint: expect.stringContaining("Substitute it first") }],
  });
});

test("a CRD in use must be YAML that kubectl can parse", async () => {
  const crd = CRD.replace("^t-", '"^t\\/"');
  expect((await run({ "m/a.yaml": GOOD, "crd.yaml": crd })).codes).toEqual(["kubectl-syntax"]);
});

describe("a kind without a CRD", () => {
  const of = (apiVersion: string, kind: string) => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: a }\n`;
  const files = {
    "m/a.yaml": [of("v1", "Service"), of("networking.k8s.io/v1", "Ingress"), of("v1", "Service")].join("---\n"),
    "m/b.yaml": of("gateway.networking.k8s.io/v1", "Gateway"),
  };

  test("is counted by kind", async () => {
    const { summary, skipped } = await run(files, { requireCrds: false });
    expect(summary).toContain("1 skipped (no CRD: 1 Gateway.gateway.networking.k8s.io), 3 checked");
    expect(skipped).toContainEqual({ apiVersion: "gateway.networking.k8s.io/v1", kind: "Gateway", count: 1 });
  });

  test("fails, unless it is built in or ignored", async () => {
    expect((await run(files)).diagnostics).toMatchObject([
      { code: "missing-crd", object: { kind: "Gateway", name: "a" } },
    ]);
    const config = "ignore: [{ code: missing-crd, kinds: [Gateway] }]";
    expect((await run(files, { config })).codes).toEqual([]);
  });

  test("in a loaded group gets no far-fetched guess, and can be ignored", async () => {
    const other = { "m/a.yaml": of("example.com/v1", "WidgetSet") };
    expect((await run(other)).diagnostics[0].message).toMatch(
      /"WidgetSet" among the loaded CRDs; its CRD may be missing$/,
    );
    const ignored = await run(other, { config: "ignore: [{ code: unknown-kind, kinds: [WidgetSet] }]" });
    expect(ignored).toMatchObject({ codes: [], counts: { skipped: 1, invalid: 0 } });
  });
});

test.each([
  { given: ["m/old", "m/**/*.bad.yaml"], want: 1 },
  { given: ["m/**"], want: 0 },
  { given: ["m"], want: 0 },
])("--exclude $given leaves $want", async ({ given, want }) => {
  const files = { "m/a.yaml": GOOD, "m/old/b.yaml": BAD, "m/.hidden/c.bad.yaml": BAD };
  expect((await run(files, { exclude: given })).counts).toEqual({ valid: want, invalid: 0, skipped: 0, checked: 0 });
});

describe("without --crds", () => {
  test("a CRD among the input judges what stands before it", async () => {
    expect((await run({ "m/a.yaml": BAD, "m/y.yaml": CRD, "m/z.yaml": CRD }, { crds: [] })).codes).toEqual(["invalid"]);
  });

  test("a second CRD that differs warns, and an incomplete one is an error", async () => {
    const files = { "m/a.yaml": CRD, "m/b.yaml": widgetYaml(), "m/c.yaml": CRD.replace(/^spec:.*/ms, "") };
    const { codes, counts } = await run(files, { crds: [] });
    expect([codes[0], counts]).toMatchObject(["unused-crd", { checked: 2, invalid: 1 }]);
  });

  test("the config's CRD, as generated, wins over the input's", async () => {
    const config = "crds: crd.yaml\npatches: [{ kinds: [Widget], path: spec.size, set: { maximum: 0 } }]";
    expect((await run({ "m/a.yaml": GOOD, "m/crd.yaml": CRD }, { crds: [], config })).codes).toEqual(["invalid"]);
  });

  test("having none fails each custom resource", async () => {
    expect((await run({ "m/a.yaml": GOOD }, { crds: [] })).codes).toEqual(["missing-crd"]);
  });
});

test("a label's values and type in the config warn, and leave the manifest valid", async () => {
  const config = `targets: [{ kind: Widget, path: spec.labels }]
domains: [{ name: a.io, labels: [{ name: plan, values: [hourly] }, { name: cpu, type: integer }] }]`;
  const files = { "m/a.yaml": widget("labels: { a.io/plan: weekly, a.io/cpu: many, other: weekly }") };
  expect(await run(files, { config })).toMatchObject({
    codes: ["unknown-label-value", "unknown-label-value"],
    counts: { valid: 1 },
  });
  const ignoring = `${config}\nignore: [{ code: unknown-label-value, path: spec.labels }]`;
  expect((await run(files, { config: ignoring })).codes).toEqual([]);
  const ignoringOne = `${config}\nignore: [{ code: unknown-label-value, path: 'spec.labels["a.io/plan"]' }]`;
  expect((await run(files, { config: ignoringOne })).diagnostics).toMatchObject([{ field: "spec.labels.a.io/cpu" }]);
});

test("a pool's node class must be in the input, if any is", async () => {
  const crd = widgetCrd({ v1: { type: "object", "x-kubernetes-preserve-unknown-fields": true } }, "NodePool");
  [crd.metadata.name, crd.spec.group] = ["nodepools.karpenter.sh", "karpenter.sh"];
  const pool = (name: string) =>
    `apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: { name: ${name} }\nspec: { template: { spec: { nodeClassRef: { group: a.io, kind: NodeClass, name: ${name} } } } }\n`;
  const files = { "crd.yaml": printYaml(crd), "m/a.yaml": `${pool("default")}---\n${pool("defualt")}` };
  expect((await run(files)).codes).toEqual([]);
  const nodeClass = "apiVersion: a.io/v1\nkind: NodeClass\nmetadata: { name: default }\n";
  expect((await run({ ...files, "m/z.yaml": nodeClass }, { requireCrds: false })).diagnostics).toMatchObject([
    { code: "unknown-node-class", line: 9, message: expect.stringContaining('did you mean "default"') },
  ]);
});

test.each([
  { given: widget("key:"), want: { codes: ["apply-refused"], counts: { valid: 1 } } },
  { given: widget("key:"), apply: "server", want: { counts: { invalid: 1 } } },
  { given: widget('key: "k\\/"'), want: { codes: ["kubectl-syntax"], counts: { invalid: 1 } } },
])("what kubectl or an apply would refuse, %#", async ({ given, apply, want }) => {
  expect(await run({ "m/a.yaml": given }, { apply })).toMatchObject(want);
});

describe("a kind that several folders define", () => {
  const upTo = (maximum: number) => widgetYaml({ v1: specWith("size", { maximum }) });
  const files = { "m/prod/crds/w.yaml": upTo(3), "m/dev/crds/w.yaml": upTo(6), "m/test/w.yaml": upTo(6) };

  test.each([
    { at: "m/dev/apps", size: 5, want: [] },
    { at: "m/test", size: 5, want: [] },
    { at: "m/prod/apps", size: 5, want: ["invalid"] },
    { at: "m/apps/dev/prod", size: 5, want: ["ambiguous-crd"] },
    { at: "m/shared", size: 3, want: [] },
    { at: "m/shared", size: 5, want: ["ambiguous-crd"] },
    { at: "m/test/apps", size: 5, want: ["ambiguous-crd"] },
    { at: "m/shared", size: 7, want: ["invalid"] },
  ])("judges the size $size in $at as $want", async ({ at, size, want }) => {
    const given = { ...files, [`${at}/a.yaml`]: widget(`size: ${size}`) };
    const { codes, counts } = await run(given, { crds: [] });
    expect({ codes, invalid: counts.invalid }).toEqual({ codes: want, invalid: want.length });
    const config = "ignore: [{ code: ambiguous-crd, kinds: [Widget], reason: the nearest is meant }]";
    expect((await run(given, { crds: [], config })).codes).toEqual(want.filter((code) => code === "invalid"));
  });

  test("is that of the tree whose name the manifest's path has", async () => {
    const given = {
      "m/crds/prod/w.yaml": upTo(3),
      "m/crds/dev/w.yaml": upTo(6),
      "m/apps/dev/a.yaml": widget("size: 5"),
    };
    expect((await run(given, { crds: [] })).codes).toEqual([]);
  });

  test("does not let an ignored error hide another's refusal", async () => {
    const given = { "m/a/crd.yaml": widgetYaml({ v2: SPEC }), "m/b/crd.yaml": upTo(3), "m/w.yaml": widget("size: 5") };
    const config = "ignore: [{ code: unknown-version, reason: not ours }]";
    expect((await run(given, { crds: [], config })).codes).toEqual(["ambiguous-crd"]);
  });

  test("has the versions of the nearest", async () => {
    const later = { "m/v2/crd.yaml": widgetYaml({ v2: SPEC }), "m/v2/a.yaml": GOOD.replace("/v1", "/v2") };
    expect((await run({ ...files, ...later }, { crds: [] })).codes).toEqual([]);
    expect((await run({ ...files, ...later, "m/v2/b.yaml": GOOD }, { crds: [] })).codes).toEqual(["unknown-version"]);
  });
});

describe("the rules of a config that lists no CRD", () => {
  const files = { "m/crd.yaml": CRD, "m/a.yaml": GOOD };
  const rule = (enforcedBy: string) => `{ enforcedBy: ${enforcedBy}, rules: [{ path: spec.size, rule: self > 1 }] }`;

  test.each(["crd", "policy"])("apply to those among the manifests, when enforced by the %s", async (enforcedBy) => {
    const request = { crds: [], config: rule(enforcedBy) };
    expect((await run(files, request)).counts.invalid).toBe(1);
    expect((await run({ ...files, "m/copy/crd.yaml": CRD }, request)).counts.invalid).toBe(1);
    expect((await run({ ...files, "m/a.yaml": widget("size: 2") }, request)).codes).toEqual([]);
  });

  test("are said not to apply if it was only found", () => {
    const cwd = tempProject({ ...files, "crdsmith.yaml": rule("crd") });
    const { stdout, stderr } = crdsmith(["validate", "m"], { cwd });
    expect(stdout + stderr).toContain("the rules of crdsmith.yaml were not applied");
  });
});

describe("what every build mends", () => {
  const NAMESPACE = "{ apiVersion: v1, kind: Namespace, metadata: { name: _ } }";
  const BASE = { "m/base/kustomization.yaml": "resources: [a.yaml]" };
  const overlay = (text: string) => `resources: [../base]\n${text}`;

  test.each([
    { given: ["namespace: web"], want: [] },
    { given: ["namespace: web", "components: [../part]"], want: [] },
    { given: ["namespace: web", ""], want: ["invalid"] },
    { given: ["namespace: web", "namespace: Web"], want: ["invalid"] },
    { given: ["namespace: Web"], want: ["invalid"] },
    { given: [], want: ["invalid"] },
  ])("a Namespace's dummy name, under $given", async ({ given, want }) => {
    const overlays = Object.fromEntries(given.map((text, at) => [`m/o${at}/kustomization.yaml`, overlay(text)]));
    const files = { ...BASE, ...overlays, "m/base/a.yaml": NAMESPACE, "m/part/kustomization.yaml": "namespace: a" };
    expect((await run(files)).codes).toEqual(want);
  });

  const adding = (path, value, target = "{ kind: Widget }") =>
    `patches: [{ target: ${target}, patch: "[{ op: add, path: ${path}, value: ${value} }]" }]`;

  const fixed = { ...spec.properties.key, [RULES]: [{ rule: "self == oldSelf" }] };
  const required = { ...spec, required: ["size"], properties: { ...spec.properties, key: fixed } };

  test.each([
    { given: ["patches: [{ path: p.yaml }]"], want: [] },
    { given: ["patchesStrategicMerge: [p.yaml]"], want: [] },
    { given: [adding("/spec/size", 1)], want: [] },
    { given: [adding("/spec/size", 1, "{ name: '.+', labelSelector: 'a!=b' }")], want: [] },
    { given: [adding("/spec", "{ size: 1, key: k1 }"), adding("/spec", "{ size: 2, key: k2 }")], want: [] },
    { given: [adding("/spec/key", "k")], want: ["invalid"] },
    { given: [adding("/spec/size", 1), ""], want: ["invalid"] },
    { given: [adding("/spec/size", 1, "{ kind: Widget, name: other }")], want: ["invalid"] },
    { given: [adding("/spec/size", 1, "{ name: 'other.*' }")], want: ["invalid"] },
    { given: [adding("/spec/size", 1, "{ labelSelector: a=b }")], want: ["invalid"] },
    { given: [adding("/spec/size", 1, "{ group: other.io }")], want: ["invalid"] },
    { given: [adding("/spec/size", 1)], base: "key: 1", want: ["invalid"] },
    { given: [adding("/spec/size", 1)], base: "key: x", want: ["rule-failed"] },
    { given: [adding("/spec/size", 1), adding("/spec/size", 7)], want: ["rule-failed"] },
    { given: [adding("/spec/size", 7), adding("/spec/size", 1)], isStacked: true, want: ["rule-failed"] },
    { given: [adding("/spec/key", "k2"), adding("/spec/size", 1)], isStacked: true, want: [] },
    { given: [adding("/spec/size", 10)], want: ["invalid"] },
  ])("a required field, under $given", async ({ given, base = "key: k", isStacked, want }) => {
    const overlays = Object.fromEntries(given.map((text, at) => [`m/o${at}/kustomization.yaml`, overlay(text)]));
    if (isStacked) overlays["m/o1/kustomization.yaml"] = `resources: [../o0]\n${given[1]}`;
    const files = { ...BASE, ...overlays, "m/base/a.yaml": widget(base), "m/o0/p.yaml": GOOD };
    const { codes, counts } = await run({ ...files, "crd.yaml": widgetYaml({ v1: required }) });
    expect({ codes, invalid: counts.invalid }).toEqual({ codes: want, invalid: want.length });
  });
});

test("a patch reaches into a list", async () => {
  const items = { type: "object", required: ["port"], properties: { port: { type: "integer", maximum: 9 } } };
  const codesFor = async (operations: string) => {
    const { codes } = await run({
      "crd.yaml": widgetYaml({ v1: { type: "object", properties: { ports: { type: "array", items } } } }),
      "m/a.yaml": widget("ports: [{}]"),
      "m/kustomization.yaml": `{ resources: [a.yaml], patches: [{ target: { kind: Widget }, patch: "[${operations}]" }] }`,
    });
    return codes;
  };
  const first = "{ op: add, path: /spec/ports/0/port, value: 1 }";
  expect(await codesFor(first)).toEqual([]);
  expect(await codesFor("{ op: remove, path: /spec/ports/0 }")).toEqual([]);
  expect(await codesFor(`${first}, { op: add, path: /spec/ports/-, value: { port: 10 } }`)).toEqual(["invalid"]);
  expect(await codesFor(`${first}, { op: replace, path: /spec/ports/4, value: {} }`)).toEqual(["invalid"]);
});

test("a tool's settings need no CRD", async () => {
  const settings = ["eksctl.io/v1alpha5", "skaffold/v4beta11"].map((type) => `{ apiVersion: ${type}, kind: Config }`);
  expect((await run({ "m/a.yaml": settings.join("\n---\n") })).codes).toEqual([]);
});
