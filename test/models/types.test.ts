import { describe, expect, it } from "vitest";
import { BUNDLER, compilerFor, crdOf, list, map, modelsOf, NODENEXT, object, text, withSpec } from "./support.ts";

const OPEN = { "x-kubernetes-preserve-unknown-fields": true };
const EMBEDDED = { "x-kubernetes-embedded-resource": true };
const defaulted = object({ size: { type: "integer", default: 1 } }, { required: ["size"] });
const fields = {
  mode: { type: "string", enum: ["=", "", "yes", 'a"b', "\\"] },
  level: { type: "integer", enum: [-1, 2, null], nullable: true },
  pair: { ...list(text), enum: [["a"]] },
  port: { "x-kubernetes-int-or-string": true },
  ports: list({ "x-kubernetes-int-or-string": true }, { maxItems: 64 }),
  note: { ...text, nullable: true, pattern: "(?i)^a*/" },
  sizes: map(defaulted),
  parts: list(defaulted),
  policy: { ...text, default: "a" },
  empty: { type: "object" },
  anything: OPEN,
  free: object({ known: text }, OPEN),
  extras: object({ known: text }, { additionalProperties: true }),
  freeItems: list(object({ known: text }), OPEN),
  untyped: { properties: { known: text }, ...OPEN },
  resource: { type: "object", ...EMBEDDED, ...OPEN },
  choice: object({ a: text, b: text }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
  constructor: text,
  toString: object({ a: text }),
  ["__proto__"]: text,
  default: text,
  "a.b": object({ c: text }),
  "1st": text,
  "": text,
};
const GLOBAL_KINDS = ["Record", "Object", "Date", "Array", "Function", "Omit", "T", "crdsmith", "class", "my-kind"];
const crds = [
  crdOf("Widget", withSpec(fields)),
  crdOf("Widget", withSpec({ other: text }), { group: "other.io", versions: [{}, { name: "v2-next" }] }),
  crdOf("Loose", object({ spec: defaulted }, { ...OPEN, required: ["spec"] })),
  crdOf("Gate", withSpec({ class: defaulted, classRef: object({ a: text }), rule: object({ a: text }) })),
  crdOf("GateClass", withSpec({ ref: object({ b: text }) })),
  crdOf("StoredGate", withSpec({ c: text })),
  crdOf("Index", withSpec({}), { group: "search.io" }),
  ...GLOBAL_KINDS.map((kind) => crdOf(kind, withSpec({ labels: map(text), constructor: text, list: list(text) }))),
  crdOf("Broken", { properties: { a: { type: "strnig" }, b: 1, c: { type: "array" } }, required: 1, description: 2 }),
  crdOf("Bare", undefined),
];

const widget = (spec) => `m.defineWidget({ spec: { ${spec} } })`;
const same = (a, b) => `true satisfies Same<${a}, ${b}>`;
const legal = [
  widget(""),
  widget('mode: "=", level: null, port: "1%", ports: [1, "a"], note: null, sizes: { a: {} }, parts: [{}]'),
  widget("empty: {}, anything: [1], free: { x: 1 }, extras: { x: 1 }, freeItems: [{ x: 1 }], untyped: 1"),
  widget('resource: { apiVersion: "v1", kind: "Pod", metadata: { name: "a" }, spec: {} }, choice: { a: "x" }'),
  widget('constructor: "a", toString: { a: "b" }, ["__proto__"]: "a", default: "a", "a.b": { c: "" }, "1st": "a"'),
  "({ parts: [] }) satisfies m.WidgetSpec",
  "m.defineLoose({ spec: {}, more: 1 }) satisfies m.Loose",
  'm.defineRecord({ spec: { labels: { a: "b" } } }) satisfies m.Record',
  "m.defineMyKind({}).kind satisfies 'my-kind'",
  "group.v2_next.defineWidget({ spec: { other: '' } }) satisfies group.v2_next.Widget",
  "{ const result = m.validateWidget(1); if (result.ok) result.object satisfies m.StoredWidget; }",
  same('m.WidgetSpec["port"]', "number | string | undefined"),
  same('m.WidgetSpec["level"]', "-1 | 2 | null | undefined"),
  same('m.WidgetSpec["ports"]', "(number | string)[] | undefined"),
  same('m.StoredWidgetSpec["policy"]', "string"),
  same('NonNullable<m.StoredWidgetSpec["sizes"]>[string]["size"]', "number"),
  same('NonNullable<m.StoredWidgetSpec["parts"]>[number]["size"]', "number"),
  same('m.StoredWidget["metadata"]["uid"]', "string | undefined"),
  same('m.GateClass["kind"]', '"GateClass"'),
  same('m.StoredGate["kind"]', '"StoredGate"'),
  same("keyof m.GateClassRef", '"b"'),
  same("keyof m.GateRule", '"a"'),
];
const refused = [
  { given: widget('mode: "no"'), want: '"no"' },
  { given: widget("level: 3"), want: "'3'" },
  { given: widget("port: true"), want: "'true'" },
  { given: widget("policy: null"), want: "'null'" },
  { given: widget("constructor: 1"), want: "'number'" },
  { given: widget("empty: { a: 1 }"), want: "'never'" },
  { given: widget("free: { known: 1 }"), want: "'number'" },
  { given: widget('resource: { apiVersion: "v1" }'), want: "'kind'" },
  { given: widget("sizes: { a: { size: 1, szie: 1 } }"), want: "'szie'" },
  { given: widget("parts: [{ size: 1, szie: 1 }]"), want: "'szie'" },
  { given: widget('toString: { a: "", b: "" }'), want: "'b'" },
  { given: 'm.defineWidget({ kind: "Gadget" })', want: '"Gadget"' },
  { given: 'm.defineWidget({ metadata: { name: "a", uid: "a" } })', want: "'uid'" },
  { given: "m.defineWidget({}).metadata.resourceVersion", want: "'resourceVersion'" },
  { given: "m.defineLoose({ more: 1 })", want: "'spec'" },
  { given: "m.defineLoose({ spec: { size: 1, szie: 1 } })", want: "'szie'" },
  { given: "({}) satisfies m.StoredWidgetParts", want: "'size'" },
  { given: "m.validateWidget(1).object satisfies m.StoredWidget", want: "StoredWidget" },
];

const models = modelsOf(crds);
const sources = [...legal, ...refused.map(({ given }) => given)];
const pathOf = (source) => `case${sources.indexOf(source)}.ts`;
const PRELUDE = `import * as m from "./example.com/v1/index.js"; import * as group from "./other.io/index.js";
  void m; void group; export type Same<A, B> = [A, B] extends [B, A] ? true : false;`;
const cases = sources.map((source) => [pathOf(source), `${PRELUDE}\n${source};`]);
const compiler = compilerFor({ ...models, ...Object.fromEntries(cases) }, NODENEXT);

describe("the models of awkward CRDs", () => {
  it("compile under nodenext", () => {
    expect(Object.keys(models).flatMap(compiler.errorsIn)).toEqual([]);
  });

  it("compile under bundler", () => {
    expect(compilerFor(models, BUNDLER).allErrors()).toEqual([]);
  });

  it.each(legal)("take %s", (given) => {
    expect(compiler.errorsIn(pathOf(given))).toEqual([]);
  });

  it.each(refused)("refuse $given", ({ given, want }) => {
    expect(compiler.errorsIn(pathOf(given))).toEqual([expect.stringContaining(want)]);
  });
});
