import { expect, test } from "vitest";
import { explainOutcome } from "../../generator/analysis/explain.ts";
import { createJudge } from "../../generator/cluster/judge.ts";
import { structuralOf } from "../../generator/crd/structural.ts";
import { integer, list, map, object, rules, string, widget } from "../diff/support.ts";
import { crdsmith, tempProject } from "../support/cli.ts";
import { widgetWith } from "./support.ts";

const port = object({ name: string(), port: integer() }, { required: ["name"] });
const ports = list(port, { maxItems: 10, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] });
const fields = {
  min: integer({ default: 5 }),
  max: integer(),
  gone: integer(),
  ports,
  tags: map(string()),
  wait: string({ format: "duration" }),
};
const spec = {
  max: 3,
  ports: [
    { name: "a", port: 80 },
    { name: "b", port: 80 },
  ],
  tags: { x: "1" },
  wait: "90s",
};

test.each([
  ["self.max > 0 && self.min <= self.max", ["self.min <= self.max is false, where self.min = 5, self.max = 3"]],
  ["!has(self.max) || has(self.gone)", ["has(self.max) is true", "has(self.gone) is false"]],
  [
    "self.max == 3 ? size(self.tags) > 1 : true",
    [
      "self.max == 3 is true, where self.max = 3",
      'size(self.tags) > 1 is false, where size(self.tags) = 1, self.tags = {"x":"1"}',
    ],
  ],
  ["self.ports.all(p, p.name == 'a')", ['at self.ports[1]: p.name == "a" is false, where p.name = "b"']],
  ["!self.tags.exists(k, v, v == '1')", ['at self.tags["x"]: v == "1" is true, where v = "1"']],
  [
    "self.ports.all(p, self.ports.exists_one(q, q.port == p.port))",
    [expect.stringMatching(/^at self.ports\[0\]: .* it holds for 2 entries, where .*p.port = 80$/)],
  ],
  ["self.wait < duration('1m')", ['self.wait < duration("1m") is false, where self.wait = "1m30s"']],
  ["self.max > 0 && self.gone > 0", ['self.gone > 0 fails with "no such key: gone"']],
  ["self.min > oldSelf.min", ["self.min > oldSelf.min is false, where self.min = 5, oldSelf.min = 5"]],
])("why %s fails", (rule, want) => {
  const crd = widget(object(fields, rules(rule)));
  const [outcomes, old] = [[], widgetWith({})];
  const { object: judged } = createJudge([crd]).judge(widgetWith(spec), { old, onRule: (one) => outcomes.push(one) });
  const root = crd.spec.versions[0].schema.openAPIV3Schema;
  expect(explainOutcome(outcomes[0], { root: structuralOf(root), object: judged, old }, {})).toEqual(want);
});

const FILES = {
  "crd.json": JSON.stringify(widget(object(fields))),
  "w.json": JSON.stringify(widgetWith(spec)),
  "old.json": JSON.stringify(widgetWith({ ports: [{ name: "b", port: 81 }] })),
  "other.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n",
  "crdsmith.yaml": "crds: crd.json\npatches: [{ kinds: [Widget], path: spec.gone, set: { default: 7 } }]\n",
};
const run = (...args) => crdsmith(["eval", "--kind", "Widget", ...args], { cwd: tempProject(FILES) });

test("a library's value is printed as it is written", () => {
  const values = [
    "quantity('1Gi').add(quantity('1Gi'))",
    "ip('::1')",
    "cidr('10.0.0.0/8')",
    "url('https://a/b')",
    "semver('1.2.3')",
  ];
  const expression = `[${values.map((value) => `dyn(${value})`)}]`;
  const { json } = run("--kubernetes", "1.34", "--format", "json", expression, "w.json");
  expect(json.results[0].value).toEqual(["2Gi", "::1", "10.0.0.0/8", "https://a/b", "1.2.3"]);
});

test("eval gives the type, the cost, and a value for each place, paired as the server pairs them", () => {
  const { json, status } = run(
    "--crds",
    "crd.json",
    "--path",
    "spec.ports[].port",
    "--old",
    "old.json",
    "--format",
    "json",
    "oldSelf - self",
    "w.json",
  );
  expect([status, json]).toMatchObject([
    0,
    {
      diagnostics: [],
      type: "int",
      cost: 3,
      total: 30,
      results: [
        { file: "w.json", field: "spec.ports[0].port", error: expect.stringContaining("no old value") },
        { file: "w.json", field: "spec.ports[1].port", value: 1 },
      ],
    },
  ]);
});

test("eval takes the config's CRDs as generated, and says why a value is false", () => {
  expect(run("--path", "spec", "self.gone < self.max", "w.json", "other.yaml").stdout.split("\n")).toEqual([
    "type: bool",
    "cost: 5 for one evaluation; in all, 5 of 10,000,000 (<0.1%)",
    "w.json (w): spec: false",
    "  self.gone < self.max is false, where self.gone = 7, self.max = 3",
    "1 manifest of another kind skipped",
    "",
  ]);
});

test.each([
  { args: ["--path", "spec", "self.mx > 0"], status: 1, want: 'did you mean "max"?' },
  { args: ["--path", "spec.port", "true"], status: 2, want: 'Widget has no spec.port; did you mean "spec.ports"?' },
  { args: ["--kind", "Wigdet", "true"], status: 2, want: 'did you mean "Widget"?' },
])("eval explains $args", ({ args, status, want }) => {
  const result = run("--crds", "crd.json", ...args);
  expect([result.status, result.stdout + result.stderr]).toEqual([status, expect.stringContaining(want)]);
});

test("lint lists costs, and fails on a warning when asked to", () => {
  const cwd = tempProject({ "crd.json": JSON.stringify(widget(object(fields, rules("self.min <= self.max")))) });
  const { json, status } = crdsmith(["lint", "--costs", "--fail-on", "warning", "--format", "json", "crd.json"], {
    cwd,
  });
  const costs = [
    { crd: "widgets.example.com", version: "v1", path: "spec", rule: "self.min <= self.max", cost: 5, total: 5 },
  ];
  expect([status, json]).toMatchObject([1, { diagnostics: [{ code: "unguarded-optional-field" }], costs }]);
});

test.each([
  { given: "1.33", want: false },
  { given: "1.34", want: true },
])("eval compares an object with a null field as $given does", ({ given, want }) => {
  const cwd = tempProject({
    "crd.json": JSON.stringify(widget(object({ a: string({ nullable: true }) }))),
    "w.json": JSON.stringify(widgetWith({ a: null })),
  });
  const flags = ["--crds", "crd.json", "--kind", "Widget", "--path", "spec", "--kubernetes", given, "--format", "json"];
  expect(crdsmith(["eval", ...flags, "self == self", "w.json"], { cwd }).json.results).toMatchObject([{ value: want }]);
});
