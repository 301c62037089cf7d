import { runInNewContext } from "node:vm";
import { describe, expect, it, vi } from "vitest";
import { createValidator, validate } from "../../generator/runtime.ts";
import { bundle, crdOf, list, modelsOf, object, text, withSpec } from "./support.ts";

const ODD = "'a' \"b\" \\ \u2028 `c`";
const schema = object({
  spec: object({
    size: { type: "integer", default: 3, maximum: 2n ** 60n, description: "only prose" },
    name: { ...text, pattern: "(?i)^sun" },
    id: { ...text, "x-kubernetes-validations": [{ rule: "self == oldSelf", message: "id is immutable" }] },
    even: { type: "integer", "x-kubernetes-validations": [{ rule: "self % 2 == 0", message: "must be even" }] },
    odd: { ...text, enum: [ODD, '"\\"'] },
    description: object({ description: text }, { default: { description: "kept" } }),
    ["__proto__"]: { type: "integer" },
  }),
  status: object({ ready: { type: "boolean" } }),
});
const crds = [
  crdOf("Widget", schema, { versions: [{ subresources: { status: {} } }] }),
  crdOf("NodeClaim", withSpec({ requirements: list(object({ key: text })) })),
  crdOf("Moved", withSpec({ a: text, lost: text }), {
    versions: [{ name: "v2", schema: { openAPIV3Schema: withSpec({ a: text }) } }, { name: "v1" }],
  }),
];
const config = {
  kubernetes: "1.31",
  domains: [{ name: "cloud.io", labels: ["a", "b", { name: "c", except: ["NodeClaim"] }] }],
  deniedLabels: ["cloud.io/b"],
};
const models = modelsOf(crds, config);

// A context with a browser's text codecs, no Node API and no eval.
const code = await bundle(models, 'export * from "./example.com/v1/index.js";');
const sandbox = { TextEncoder, TextDecoder, atob, btoa };
const m = runInNewContext(`${code}; exported`, sandbox, { contextCodeGeneration: { strings: false } });
const widget = (spec, more = {}) => m.defineWidget({ metadata: { name: "w" }, spec, ...more });

describe("define<Kind>", () => {
  it("puts the type first and leaves its argument alone", () => {
    const given = Object.freeze({ spec: {}, kind: undefined });
    expect(JSON.stringify(m.defineWidget(given))).toBe(
      '{"apiVersion":"example.com/v1","kind":"Widget","metadata":{},"spec":{}}',
    );
  });

  it.each(["Widget", "index"])("bundles from %s without the validator or the schema", async (file) => {
    const alone = await bundle(models, `export { defineWidget } from "./example.com/v1/${file}.js";`);
    expect(alone).not.toMatch(/openAPIV3Schema|createValidator/);
    expect(alone.length).toBeLessThan(2500);
    expect(code).toMatch(/openAPIV3Schema/);
  });

  it("comes with the allowed keys of each domain", () => {
    expect(m.allowedNodeClaimLabels).toEqual({ "cloud.io": ["cloud.io/a"] });
  });
});

describe("validate<Kind>", () => {
  it.each([
    { given: widget({ name: "SUNday", even: 2, odd: ODD }), want: [] },
    { given: widget({ odd: '"\\"', size: 2n ** 53n + 1n }), want: [] },
    { given: widget({ name: "monday" }), want: ["spec.name"] },
    { given: widget({ even: 1 }), want: ["spec.even"] },
    { given: widget({ ["__proto__"]: 1 }), want: [] },
    { given: widget({ szie: 1 }), want: ["spec.szie"] },
    { given: widget({ id: "b" }), options: { old: widget({ id: "a" }) }, want: ["spec.id"] },
    { given: widget({}, { status: { ready: 1 } }), want: [] },
    { given: widget({}, { status: { ready: 1 } }), options: { subresource: "status" }, want: ["status.ready"] },
  ])("finds $want (%#)", ({ given, options, want }) => {
    const { ok, ...verdict } = m.validateWidget(given, options);
    const fields = [...verdict.causes.map(({ field }) => field), ...verdict.unknownFields];
    expect(fields.filter((field) => field !== "<nil>")).toEqual(want);
    expect(ok).toBe(want.length === 0);
    expect({ ok, ...verdict }).toEqual(
      createValidator(crds, { kubernetes: config.kubernetes }).validate(given, options),
    );
  });

  it.each([null, 1, [], {}, m.defineMoved({ metadata: { name: "w" } })])("refuses %j", (given) => {
    expect(m.validateWidget(given).ok).toBe(false);
  });

  it("fills in defaults, and embeds no description", () => {
    expect(m.validateWidget(widget({})).object.spec).toEqual({ size: 3, description: { description: "kept" } });
    expect(code).not.toContain("only prose");
  });

  it("returns what the storage version keeps, but takes no object of that version", () => {
    const moved = m.defineMoved({ metadata: { name: "w" }, spec: { a: "a", lost: "b" } });
    expect(m.validateMoved(moved).object.spec).toEqual({ a: "a" });
    expect(m.validateMoved({ ...moved, apiVersion: "example.com/v2", spec: {} }).ok).toBe(false);
  });

  it("reads its definition once", () => {
    const definition = vi.fn(() => ({ kubernetes: "1.34", crd: crds[0] }));
    expect([validate(definition, widget({})).ok, validate(definition, widget({})).ok]).toEqual([true, true]);
    expect(definition).toHaveBeenCalledOnce();
  });
});
