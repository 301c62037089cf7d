import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LINT_CODES } from "../../generator/common/codes/lint.ts";
import { valueAt } from "../../generator/common/json.ts";
import { lintCrd } from "../../generator/lint/index.ts";
import { crdOf, integer, list, map, object, rules, string, versionOf, widget } from "../diff/support.ts";

const codesOf = (spec) => lintCrd(widget(spec)).map(({ code }) => code);
const immutable = (more = {}) => string({ ...rules("self == oldSelf"), ...more });

test.each(
  Object.entries({
    "string keywords on a list": [
      list(string(), { maxLength: 3, pattern: "a" }),
      ["ineffective-keyword", "ineffective-keyword"],
    ],
    "a bound on a string": [string({ maximum: 3 }), ["ineffective-keyword"]],
    "maxItems on a map": [map(string(), { maxItems: 3 }), ["ineffective-keyword"]],
    "int-or-string takes both": [{ "x-kubernetes-int-or-string": true, pattern: "a", minimum: 1 }, []],
    "no type takes all": [{ "x-kubernetes-preserve-unknown-fields": true, maxLength: 1 }, []],
    "a key twice": [string(rules(`self in ['a', "b", "a"]`)), ["duplicate-entry"]],
    "an enum value twice": [string({ enum: ["a", "a"] }), ["duplicate-entry"]],
    "a rule twice": [
      string(rules("self in ['a', 'b']", { rule: 'self in ["b","a"]', message: "m" })),
      ["duplicate-rule"],
    ],
    "a bare domain": [string(rules("!self.find('^([^/]+)').endsWith('karpenter.sh')")), ["bare-domain-suffix"]],
    "a subdomain": [string(rules("!('.' + self.find('^([^/]+)')).endsWith('.karpenter.sh')")), []],
    "suffixes that are no domain": [
      string(rules("self.endsWith('@a.io') || self.endsWith('tar.gz') || self.endsWith('v1.2')")),
      [],
    ],
    "immutable but optional": [object({ a: immutable() }), ["immutable-optional-field"]],
    "immutable and required": [object({ a: immutable() }, { required: ["a"] }), []],
    "immutable and defaulted": [object({ a: immutable({ default: "a" }) }), []],
    "immutable and kept by the parent": [object({ a: immutable() }, rules("!has(oldSelf.a) || has(self.a)")), []],
    "immutable, with a parent that keeps another": [
      object({ a: immutable(), b: string() }, rules("!has(oldSelf.b) || has(self.b)")),
      ["immutable-optional-field"],
    ],
  }),
)("%s", (_, [spec, want]) => {
  expect(codesOf(spec)).toEqual(want);
});

describe("optional fields", () => {
  const item = object({ a: integer(), b: integer() });
  const fields = {
    a: integer(),
    "x-y": integer(),
    set: integer({ default: 1 }),
    must: integer(),
    inner: item,
    items: list(item),
    labels: map(string()),
  };
  const unguarded = (...given) =>
    lintCrd(widget(object(fields, { required: ["must", "items", "labels"], ...rules(...given) }))).map(
      ({ message }) => /optional (.*) without/.exec(message)[1],
    );

  test.each([
    "self.set > self.must",
    "has(self.a) && self.a > 0",
    "self.a > 0 || !has(self.a)",
    "!(has(self.a) && self.a > 0)",
    "has(self.a) ? self.a > 0 : true",
    "!has(self.a) ? true : self.a > 0",
    "has(self.a) == false || self.a > 0",
    "!has(self.inner) || !has(self.inner.a) || self.inner.a > 0",
    "self.?inner.a.orValue(0) > 0",
    "!self.?inner.a.hasValue() || self.inner.a > 0",
    "self.?a.orValue(0) == 0 || self.a > 5",
    "self.?inner.optMap(i, i.?a.orValue(1) > 0).orValue(true)",
    "has(self.a) == has(oldSelf.a) && (!has(self.a) || self.a == oldSelf.a)",
    "self.items.all(x, !has(x.a) || x.a > 0)",
    "self.items.filter(x, has(x.a)).all(y, y.a > 0)",
    "self.items.map(x, has(x.a), x.a).sum() > 0",
    "self.items.all(x, has(x.a)) && self.items.exists(y, y.a > 0)",
    "self.labels.team != ''",
  ])("%s is guarded", (rule) => {
    expect(unguarded(rule)).toEqual([]);
  });

  test.each([
    ["self.a > 0", "self.a"],
    ["self.x__dash__y > 0", "self.x__dash__y"],
    ["has(self.a) || self.a > 0", "self.a"],
    ["has(self.a) ? true : self.a > 0", "self.a"],
    ["(has(self.a) || self.must > 0) && self.a > 0", "self.a"],
    ["has(self.inner.a)", "self.inner"],
    ["has(self.a) && self.a == oldSelf.a", "oldSelf.a"],
    ["self.items.all(x, has(x.a) && x.b > 0)", "x.b"],
    ["self.items.all(x, has(x.a) && self.items.all(y, y.a > 0))", "y.a"],
  ])("%s is not", (rule, want) => {
    expect(unguarded(rule)).toEqual([want]);
  });

  test("another rule may insist on the field", () => {
    expect(unguarded("has(self.a)", "self.a > 0")).toEqual([]);
  });

  test("an object always has a name", () => {
    expect(lintCrd(crdOf([versionOf(object({}, rules("self.metadata.name == self.kind")))]))).toEqual([]);
  });
});

test.each(
  Object.entries({
    missing: [object({ a: string() }), true, 1],
    "written otherwise": [object({ a: string() }, rules("(has( self.a ))")), true, 0],
    "without the field": [object({ b: string() }), true, 0],
    "not served": [object({ a: string() }), false, 0],
  }),
)("a rule of one version in another: %s", (_, [spec, served, want]) => {
  const first = versionOf(object({ spec: object({ a: string() }, rules("has(self.a)")) }));
  const found = lintCrd(crdOf([first, versionOf(object({ spec }), { name: "v2", served, storage: false })]));
  expect(found.map(({ code }) => code)).toEqual(Array(want).fill("rule-missing-in-version"));
});

test("the size counts bytes as kubectl escapes them", () => {
  expect(codesOf(string({ description: "a".repeat(200_000) }))).toEqual([]);
  expect(codesOf(string({ description: "<".repeat(50_000) }))).toEqual(["too-large-for-apply"]);
});

test("a warning points at its rule or keyword", () => {
  const crd = widget(list(string(), { maxLength: 3, ...rules(7, "self.all(x, x in ['a', 'a'])") }));
  expect(lintCrd(crd).map(({ path }) => valueAt(crd, path))).toEqual([3, "self.all(x, x in ['a', 'a'])"]);
});

test("a malformed schema is no crash", () => {
  const keys = fc.constantFrom("type", "properties", "items", "required", "enum", "allOf", "x-kubernetes-validations");
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constant([{ rule: "self.a.b[0] in [" }, { rule: "self.a.all(x, x.b)" }, null]),
  );
  fc.assert(
    fc.property(fc.dictionary(keys, junk), (spec) => codesOf(spec).every((code) => code in LINT_CODES)),
    { seed: 1, numRuns: 300 },
  );
});
