import { expect, test } from "vitest";
import { printYaml } from "../../generator/yaml/print.ts";
import { crdsmith, readTree, tempProject, writeFiles } from "../support/cli.ts";
import { RULES, readData, SPEC, specOf, specWith, widgetCrd, widgetYaml } from "../support/widgets.ts";

const message = 'label domain "acme.io" is restricted';
const list = (names: string[]) => `[ ${names.map((name) => `'acme.io/${name}',`).join(" ")} ]`;
const onKey = (...names: string[]) => ({
  message,
  rule: `self in ${list(names)} || !self.find('^([^/]+)').endsWith('acme.io')`,
});
const onMap = (...names: string[]) => ({
  message,
  rule: `self.all(k, k in ${list(names)} || !k.find("^([^/]+)").endsWith("acme.io"))`,
});
const denied = (key: string) => ({ message: `label "${key}" is restricted`, rule: `self != '${key}'` });
const keyed = (kind: string, ...rules: object[]) => widgetYaml({ v1: specWith("key", { [RULES]: rules }) }, kind);

/** The two commands of a move from scripts. */
function move(files: Record<string, string>, ...args: string[]) {
  const cwd = tempProject(files);
  const { json, status } = crdsmith(["init", ...args, "crds", "--format", "json"], { cwd });
  expect(status).toBe(0);
  const written = readTree(cwd);
  expect(written).toEqual({ ...files, "crdsmith.yaml": expect.any(String) });
  const needsForce = json.diagnostics.some(({ code }) => code === "needs-force");
  expect(crdsmith(["generate"], { cwd }).status).toBe(needsForce ? 2 : 0);
  if (needsForce) expect(crdsmith(["generate", "--force"], { cwd }).status).toBe(0);
  return {
    cwd,
    said: json.diagnostics.map((one) => one.message).join(),
    config: readData(written["crdsmith.yaml"]),
    codes: json.diagnostics.map(({ code }) => code),
    after: readTree(cwd),
  };
}

test("domains, exceptions, denied labels and targets are read from the rules, which then stay as they are", () => {
  const files = {
    "crds/a.yaml": keyed("Alpha", onKey("a", "b"), denied("k")),
    "crds/b.yaml": keyed("Beta", onKey("b")),
  };
  const { config, codes, after } = move(files);
  expect(config).toEqual({
    crds: "crds",
    output: { crds: "crds" },
    domains: [{ name: "acme.io", labels: [{ name: "a", except: ["Beta"] }, "b"] }],
    deniedLabels: [{ name: "k", except: ["Beta"] }],
    targets: ["Alpha", "Beta"].map((kind) => ({ kind, path: "spec.key" })),
  });
  expect(codes).toEqual([]);
  expect(after).toMatchObject(files);
});

test("a key that stands twice is dropped", () => {
  const { config, codes, after } = move({ "crds/w.yaml": keyed("Widget", onKey("a", "b", "a")) });
  expect(config.domains).toEqual([{ name: "acme.io", replace: true, labels: ["a", "b"] }]);
  expect(codes).toEqual(["duplicate-label"]);
  expect(after["crds/w.yaml"]).toContain('["acme.io/a", "acme.io/b"]');
});

test("lists that have drifted apart keep their meaning", () => {
  const spec = specWith("key", { [RULES]: [onKey("a", "b")] });
  spec.properties.labels = { ...SPEC.properties.labels, [RULES]: [onMap("a")] };
  const { codes, after } = move({ "crds/w.yaml": widgetYaml({ v1: spec }) });
  expect(codes).toEqual(["uneven-lists"]);
  expect(specOf(after["crds/w.yaml"]).properties.labels[RULES][1].rule).toBe('self.all(x, x != "acme.io/b")');
});

test("what it cannot express is named and left", () => {
  const odd = {
    message: 'label domain "k8s.io" is restricted',
    rule: 'self.startsWith("a") || !self.endsWith("k8s.io")',
  };
  const crd = widgetYaml({ v1: specWith("key", { [RULES]: [odd, onKey("a")] }), v2: SPEC });
  const { codes, after } = move({ "crds/w.yaml": crd });
  expect(codes).toEqual(["not-expressed", "not-expressed"]);
  expect(specOf(after["crds/w.yaml"]).properties.key[RULES]).toEqual([odd, onKey("a")]);
});

test("with a base, upstream's rules are left out and every other edit is carried over", () => {
  const [kept, dropped, own] = [
    denied("upstream"),
    { rule: 'self != "]"' },
    { message: "own", rule: "size(self) > 1" },
  ];
  const patched = widgetCrd({ v1: specWith("key", { minLength: 1, [RULES]: [kept, own] }) });
  patched.spec.names.categories = ["all"];
  const { properties } = patched.spec.versions[0].schema.openAPIV3Schema.properties.spec;
  delete properties.size;
  properties["a.b"] = { type: "string" };
  const files = {
    "base/w.yaml": keyed("Widget", kept, dropped),
    "crds/w.yaml": printYaml(patched),
    "crds/own.yaml": widgetYaml(undefined, "Own"),
  };
  const { config, after } = move(files, "--base", "base");
  expect(config).toMatchObject({ crds: ["base", "crds/own.yaml"], rules: [own] });
  expect(config.deniedLabels).toBeUndefined();
  expect(readData(after["crds/w.yaml"])).toEqual(patched);
  expect(after["base/w.yaml"]).toBe(files["base/w.yaml"]);
});

test("it says that the first generate needs --force, and which comment that loses", () => {
  const patched = widgetYaml().replace("maxLength: 316", "maxLength: 63 # a label's limit");
  const { codes, said } = move({ "base/w.yaml": widgetYaml(), "crds/w.yaml": patched }, "--base", "base");
  expect([codes, said]).toEqual([["needs-force"], expect.stringMatching(/--force.*# a label's limit/s)]);
});

const own = { message: "own", rule: "size(self) > 1" };
test.each([
  { name: "the CRD's rule, with a key twice", chart: [onKey("a", "a")], want: [message] },
  { name: "an older list", chart: [onKey("z")], want: [message] },
  { name: "a rule of its own first", chart: [own, onKey("a")], want: [message, "own"] },
  { name: "no rule", chart: undefined, want: [message] },
])("where a chart has $name, later labels and rules reach it", ({ chart, want }) => {
  const template = chart ? keyed("Widget", ...chart) : widgetYaml();
  const files = { "crds/w.yaml": keyed("Widget", onKey("a", "a")), "chart/templates/w.yaml": template };
  const { cwd, config, codes } = move(files, "chart/templates");
  expect(codes.includes("needs-force")).toBe(template !== files["crds/w.yaml"]);
  config.domains[0].labels.push("b");
  const rules = [{ path: "spec.key", rule: "size(self) < 99", message: "later" }];
  writeFiles(cwd, { "crdsmith.yaml": printYaml({ ...config, rules }) });
  expect(crdsmith(["generate"], { cwd }).status).toBe(0);
  const written = readTree(cwd)["chart/templates/w.yaml"];
  expect(
    specOf(written)
      .properties.key[RULES].map((rule) => rule.message)
      .sort(),
  ).toEqual([...want, "later"].sort());
  expect(written).toContain("acme.io/b");
});

test("a template that is the input with the chart's Helm text needs no --force", () => {
  const crd = keyed("Widget", onKey("a", "a")).replace("metadata:\n", "metadata:\n  annotations:\n    a.io/b: c\n");
  const block = "    {{- with .Values.additionalAnnotations }}\n      {{- toYaml . | nindent 4 }}\n    {{- end }}\n";
  const files = { "crds/w.yaml": crd, "chart/templates/w.yaml": crd.replace("    a.io/b", `${block}$&`) };
  expect(move(files, "chart/templates").codes).toEqual(["duplicate-label"]);
});

test("it overwrites nothing", () => {
  const files = { "crds/w.yaml": widgetYaml(), "crdsmith.yaml": "# mine\n" };
  const cwd = tempProject(files);
  expect(crdsmith(["init", "crds"], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("overwrites nothing"),
  });
  expect(readTree(cwd)).toEqual(files);
});
