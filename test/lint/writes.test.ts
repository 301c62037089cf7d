import { describe, expect, test } from "vitest";
import { lintCrd } from "../../generator/lint/index.ts";
import { crdOf, integer, list, object, rules, string, versionOf, widget } from "../diff/support.ts";

const found = (crd, code) => lintCrd(crd).filter((one) => one.code === code);
const optional = (rule) => ({ rule, optionalOldSelf: true });

describe("creating", () => {
  const crd = (more, { status = {}, spec = {}, subresources = { status: {} } } = {}) => {
    const fields = {
      spec: object({ size: integer({ default: 1 }) }, spec),
      status: object({ used: integer() }, status),
    };
    return crdOf([versionOf(object(fields, more), { subresources })]);
  };

  test.each([
    [{ required: ["status"] }],
    [{ required: ["status"] }, { status: { default: {} } }],
    [{ allOf: [{ required: ["status"] }] }],
    [{ anyOf: [{ required: ["status", "spec"] }, { required: ["status"] }] }],
    [rules("has(self.status)")],
    [rules("!has(self.spec) || has(self.status)")],
    [rules("self.status.used <= self.spec.size")],
    [rules("!has(self.status.used) || self.status.used > 0"), { status: { default: {} } }],
    [rules("self.?status.used.orValue(0) > 0 && self.spec.size > 0")],
    [{}, { spec: rules(optional("self.size >= oldSelf.value().size")) }],
    [{}, { spec: rules(optional("oldSelf.hasValue() && self.size > 0")) }],
  ])("fails with %j %j", (more, options) => {
    expect(found(crd(more, options), "cannot-create")).toHaveLength(1);
  });

  test.each([
    [{ required: ["status"] }, { subresources: {} }],
    [rules("has(self.status)"), { subresources: {} }],
    [{}, { status: { required: ["used"] } }],
    [{ anyOf: [{ required: ["spec"] }, { required: ["status"] }] }],
    [rules("!has(self.status) || self.status.used <= self.spec.size")],
    [rules("self.status.used > 0 || self.spec.size == 77")],
    [rules("self.spec.size > 5 ? has(self.status) : true")],
    [rules("self.status.used >= oldSelf.status.used")],
    [{}, { spec: rules(optional("oldSelf.hasValue() || self.size == 77")) }],
  ])("works with %j %j", (more, options) => {
    expect(found(crd(more, options), "cannot-create")).toEqual([]);
  });

  test.each([
    [["a"], 1],
    [[], 0],
  ])("a field that only an update can set stops a create if it is in %j", (required, want) => {
    const a = string(rules(optional("self == oldSelf.value()")));
    expect(found(widget(object({ a }, { required })), "cannot-create")).toHaveLength(want);
  });

  test("the hint for an unguarded status does not ask to require it, and cures", () => {
    const rule = "self.status.used <= self.spec.size";
    const given = (text) => crd({ required: ["spec"], ...rules(text) }, { status: { required: ["used"] } });
    const [{ hint }] = found(given(rule), "unguarded-optional-field");
    expect(hint).not.toContain("required");
    expect(lintCrd(given(`${/: (.*)\(…\)/.exec(hint)[1]}(${rule})`))).toEqual([]);
  });
});

describe("an update that changes nothing", () => {
  const fields = { size: integer(), phase: string({ enum: ["Open", "Done"] }), note: string() };
  const frozen = (rule) =>
    found(widget(object(fields, { required: ["size", "phase"], ...rules(rule) })), "cannot-update");

  test.each([
    "self.size > oldSelf.size",
    "self.size == oldSelf.size + 1",
    "oldSelf.phase != 'Done'",
    "has(self.note) && self.note == oldSelf.note",
    optional("!oldSelf.hasValue() || self.size != oldSelf.value().size"),
  ])("is refused by %j", (rule) => {
    expect(frozen(rule)).toHaveLength(1);
  });

  test.each([
    "self == oldSelf",
    "self.size >= oldSelf.size",
    "self == oldSelf || self.size > oldSelf.size",
    "oldSelf.phase != 'Done' || self.phase == 'Done'",
    "self.note == oldSelf.note",
    optional("self.size > 3 || oldSelf.hasValue() && oldSelf.value().size == self.size"),
    optional("self.size > oldSelf.?size.orValue(0) - 1 && self.size < 9"),
  ])("passes %j, or fails for want of a field", (rule) => {
    expect(frozen(rule)).toEqual([]);
  });
});

describe("unsetting and setting again", () => {
  const rising = (more = {}) => integer({ ...rules("self >= oldSelf"), ...more });
  const holding = (name, node, more = {}) => object({ [name]: node }, { required: [name], ...more });
  const keeps = (name) => rules(`!has(oldSelf.${name}) || has(self.${name})`);
  const gaps = (spec) =>
    found(widget(spec), "immutable-optional-field").map(({ hint }) => hint.match(/spec[.\w[\]]*\w/g));

  test.each([
    [object({ a: rising() }), ["spec.a"]],
    [holding("a", rising({ nullable: true })), ["spec.a"]],
    [object({ disk: holding("a", rising()) }), ["spec.disk"]],
    [object({ disk: object({ a: rising() }) }), ["spec.disk.a", "spec.disk"]],
    [object({ disk: object({ a: rising(), b: rising() }, { required: ["a", "b"] }) }), ["spec.disk"]],
    [object({ disk: object({ a: rising() }, keeps("a")) }), ["spec.disk"]],
    [object({ a: string() }, rules("!has(self.a) || !has(oldSelf.a) || self.a == oldSelf.a")), ["spec.a"]],
    [
      list(object({ id: string(), a: rising() }, { required: ["id"] }), {
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["id"],
      }),
      ["spec[].a"],
    ],
  ])("gets around %j", (spec, want) => {
    expect(gaps(spec)).toEqual([want]);
  });

  test.each([
    holding("a", rising()),
    object({ a: rising({ default: 0 }) }),
    object({ a: rising() }, keeps("a")),
    object({ a: rising() }, rules("has(self.a)")),
    object({ disk: holding("a", rising()) }, keeps("disk")),
    object({ a: string() }, rules("!has(oldSelf.a) || has(self.a) && self.a == oldSelf.a")),
    object({ a: string(rules("self == oldSelf || self == ''")) }),
    object({ a: integer(rules(optional("self > 5 || oldSelf == optional.of(self)"))) }),
  ])("does not get around %j", (spec) => {
    expect(gaps(spec)).toEqual([]);
  });
});
