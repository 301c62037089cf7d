import { describe, expect, it } from "vitest";
import { compilerFor, crdOf, list, map, modelsOf, object, text, withSpec } from "./support.ts";

const operator = { type: "string", enum: ["In", "NotIn", "Exists", "Gt", "Lt", "Gte"] };
const requirements = list(object({ key: text, operator, values: list(text) }, { required: ["key", "operator"] }));
const template = object({ metadata: object({ labels: map(text) }), spec: object({ requirements, ttl: text }) });
const crds = [
  crdOf("NodePool", withSpec({ template, disruption: object({ after: text }) })),
  crdOf("NodeOverlay", withSpec({ requirements })),
  crdOf(
    "Fleet",
    withSpec({
      groups: list(object({ selectors: list(object({ key: text, operator: text })), labels: map(text) })),
      zones: map(object({ label: text })),
      keys: list(text),
    }),
  ),
];
const config = {
  domains: [
    {
      name: "cloud.io",
      labels: [
        "family",
        "secret",
        { name: "cpu", type: "integer" },
        { name: "tier", values: ["gold", "silver"] },
        { name: "reservation", except: ["NodeOverlay"] },
      ],
    },
    { name: "corp.net", match: "subdomain", labels: ["team"] },
  ],
  deniedLabels: ["cloud.io/secret", { name: "agentpool", except: ["NodeOverlay"] }],
  targets: [
    { kind: "NodePool", path: "spec.template.spec.requirements[].key" },
    { kind: "NodePool", path: "spec.template.metadata.labels" },
    { kind: "NodeOverlay", path: "spec.requirements[].key" },
    { kind: "Fleet", path: "spec.groups[].selectors[].key" },
    { kind: "Fleet", path: "spec.groups[].labels" },
    { kind: "Fleet", path: "spec.zones{}.label" },
    { kind: "Fleet", path: "spec.keys[]" },
  ],
};

const pool = (items) => `m.defineNodePool({ spec: { template: { spec: { requirements: ${items} } } } })`;
const labels = (entries) => `m.defineNodePool({ spec: { template: { metadata: { labels: ${entries} } } } })`;
const overlay = (key) => `m.defineNodeOverlay({ spec: { requirements: [${exists(key)}] } })`;
const fleet = (spec) => `m.defineFleet({ spec: { ${spec} } })`;
const exists = (key) => `{ key: "${key}", operator: "Exists" }`;
const having = (key, operator, values) => pool(`[{ key: "${key}", operator: "${operator}", values: ${values} }]`);
const BAD = exists("cloud.io/bad");

const legal = [
  ...["cloud.io/family", "other.io/x", "plain", "notcorp.net/x", "x/cloud.io", "constructor"].flatMap((key) => [
    pool(`[${exists(key)}]`),
    labels(`{ "${key}": "x" }`),
  ]),
  "m.defineNodePool({})",
  "m.defineNodePool(anything)",
  "m.defineNodePool(anything as m.NodePool)",
  "m.defineNodePool(m.defineNodePool({}))",
  "m.defineNodePool({}) satisfies m.NodePool",
  pool("[]"),
  pool("anything"),
  pool("[anything]"),
  pool('[{ key: anything, operator: "In", values: anything }]'),
  pool('[{ key: someText, operator: "Gt", values: ["x"] }]'),
  pool(`[{ key: \`cloud.io/\${someText}\`, operator: "Exists" }]`),
  pool('someTexts.map((key) => ({ key, operator: "Exists" }))'),
  pool('m.allowedNodePoolLabels["cloud.io"].map((key) => ({ key, operator: "Exists" }))'),
  pool(`[${exists("a")}, ...(flag ? [${exists("b")} as const] : []), ${exists("c")}]`),
  pool(`flag ? [${exists("a")}] : [${exists("b")}, ${exists("c")}]`),
  pool(`[{ key: flag ? "cloud.io/tier" : "b", operator: "Gt", values: ["1"] }]`),
  pool('[{ key: "cloud.io/tier", operator: "In", values: ["gold"] }] as const'),
  having("cloud.io/tier", "In", '["gold", someText]'),
  having("cloud.io/tier", "In", "someTexts"),
  having("cloud.io/cpu", "Gt", '["4"]'),
  having("cloud.io/cpu", "In", `["007", String(4), \`\${someTexts.length}\`]`),
  having("cloud.io/family", "Gt", '["4"]'),
  labels("{}"),
  labels("anything"),
  labels("anything as Record<string, string>"),
  labels('{ [someText]: "x", "cloud.io/tier": "gold", "cloud.io/cpu": "4", 1: "x" }'),
  labels('{ "cloud.io/tier": someText }'),
  labels('{ "cloud.io/tier": anything }'),
  labels('{ ...(flag ? { "cloud.io/tier": "gold" } : {}) }'),
  overlay("agentpool"),
  pool(`[${exists("cloud.io/reservation")}]`),
  fleet('groups: [{ labels: { a: "b" } }, {}], zones: { a: { label: "corp.net/team" } }, keys: ["a", someText]'),
];

const refused = [
  ...[
    "cloud.io/bad",
    "notcloud.io/x",
    "cloud.io",
    "corp.net/x",
    "eu.corp.net/team",
    "agentpool",
    "cloud.io/secret",
  ].flatMap((key) =>
    [pool(`[${exists(key)}]`), labels(`{ a: "b", "${key}": "x" }`)].map((given) => ({ given, want: key })),
  ),
  ...[
    pool(`[{ key: someText, operator: "Exists" }, ${BAD}]`),
    pool(`[${exists("a")}, ...(flag ? [${BAD} as const] : [])]`),
    pool(`flag ? [${exists("a")}] : [${BAD}]`),
    pool(`[{ key: flag ? "a" : "cloud.io/bad", operator: "Exists" }]`),
    pool(`[${BAD}] as const`),
    labels('{ [someText]: "x", "cloud.io/bad": "x" }'),
    labels('flag ? { "cloud.io/bad": "x" } : { a: "b" }'),
    fleet(`groups: [{}, { selectors: [${exists("a")}, ${BAD}] }]`),
    fleet('groups: [{ labels: { "cloud.io/bad": "x" } }]'),
    fleet('zones: { a: { label: "b" }, b: { label: "cloud.io/bad" } }'),
    fleet('keys: ["a", "cloud.io/bad"]'),
  ].map((given) => ({ given, want: "cloud.io/bad" })),
  { given: overlay("cloud.io/reservation"), want: "cloud.io/reservation" },
  { given: having("cloud.io/tier", "In", '["gold", "bronze"]'), want: '"bronze"' },
  { given: having("cloud.io/tier", "In", '[someText, "bronze"]'), want: '"bronze"' },
  { given: having("cloud.io/cpu", "Gt", '["four"]'), want: '"four"' },
  ...["Gt", "Lt", "Gte"].map((name) => ({ given: having("cloud.io/tier", name, '["gold"]'), want: "cloud.io/tier" })),
  { given: fleet('groups: [{ selectors: [{ key: "cloud.io/tier", operator: "Gt" }] }]'), want: "cloud.io/tier" },
  { given: labels('{ "cloud.io/tier": "bronze" }'), want: '"bronze"' },
  { given: labels('{ "cloud.io/cpu": "four" }'), want: '"four"' },
  { given: labels("{ a: 1 }"), want: "'number'" },
  { given: having("a", "Near", "[]"), want: '"Near"' },
  { given: pool('[{ key: "a" }]'), want: "'operator'" },
  { given: pool('[{ key: "a", operator: "In", vaules: [] }]'), want: "'vaules'" },
  { given: "m.defineNodePool({ spek: {} })", want: "'spek'" },
  { given: "m.defineNodePool({ spec: {}, spek: {} })", want: "'spek'" },
  { given: 'm.defineNodePool({ metadata: { name: "a", lables: {} } })', want: "'lables'" },
  { given: 'm.defineNodePool({ spec: { template: { spec: { ttl: "", tll: "" } } } })', want: "'tll'" },
  { given: 'm.defineNodePool({ spec: { disruption: { after: "", afetr: "" } } })', want: "'afetr'" },
  { given: fleet('zones: { a: { label: "b", lable: "c" } }'), want: "'lable'" },
];

const completions = [
  { given: pool('[{ key: "¦", operator: "In" }]'), want: "cloud.io/family" },
  { given: pool(`[${exists("a")}, { key: "cloud.io/¦" }]`), want: "cloud.io/family" },
  { given: labels('{ "¦" }'), want: "cloud.io/family" },
  { given: labels('{ a: "b", "cloud.io/¦": "" }'), want: "cloud.io/family" },
  { given: labels('{ "cloud.io/tier": "¦" }'), want: "gold" },
  { given: having("cloud.io/tier", "In", '["¦"]'), want: "gold" },
  { given: pool("[{ ¦ }]"), want: "operator" },
];

const models = modelsOf(crds, config);
const sources = [...legal, ...[...refused, ...completions].map(({ given }) => given)];
const pathOf = (source) => `case${sources.indexOf(source)}.ts`;
const cases = sources.map((source) => [
  pathOf(source),
  `import * as m from "./example.com/v1/index.js"; export const result = ${source.replace("¦", "")};`,
]);
const globals = "declare const someText: string, someTexts: string[], flag: boolean, anything: any;";
const compiler = compilerFor({ ...models, ...Object.fromEntries(cases), "globals.d.ts": globals });

describe("define<Kind> with label rules", () => {
  it("compiles", () => {
    expect(Object.keys(models).flatMap(compiler.errorsIn)).toEqual([]);
  });

  it.each(legal)("takes %s", (given) => {
    expect(compiler.errorsIn(pathOf(given))).toEqual([]);
  });

  it.each(refused)("refuses $given", ({ given, want }) => {
    expect(compiler.errorsIn(pathOf(given))).toEqual([expect.stringContaining(want)]);
  });

  it.each(completions)("offers $want in $given", ({ given, want }) => {
    const file = compiler.fileAt(pathOf(given));
    const position = file.getFullText().indexOf("m.define") + given.indexOf("¦");
    const service = compiler.project.getLanguageService().compilerObject;
    const offered = service.getCompletionsAtPosition(file.getFilePath(), position, {}).entries.map(({ name }) => name);
    expect(offered).toContain(want);
    expect(offered).not.toContain("cloud.io/secret");
  });
});
