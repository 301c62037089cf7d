import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LINT_CODES } from "../../generator/common/codes/lint.ts";
import { valueAt } from "../../generator/common/json.ts";
import { lintCrd } from "../../generator/lint/index.ts";
import { crdOf, integer, list, map, object, rules, string, versionOf, widget } from "../diff/support.ts";

const codesOf = (spec) => lintCrd(widget(spec)).map(({ code }) => code);
const settings = (more = {}) =>
  object({ times: integer({ default: 3 }), wait: string({ default: "1s" }), url: string() }, more);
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
    "keys of another domain": [
      string(rules("self in ['a.io/x'] || !self.startsWith('b.io/')")),
      ["allow-list-outside-domain"],
    ],
    "one key of another domain, in a map": [
      map(string(), rules("self.all(k, k.find('^[^/]+') == 'a.io' ? k in ['a.io/x', 'b.io/y'] : true)")),
      ["allow-list-outside-domain"],
    ],
    "keys of the domain": [string(rules("self in ['a.io/x'] || !self.startsWith('a.io/')")), []],
    "keys beside a prefix that is allowed": [string(rules("self in ['a'] || self.startsWith('b.io/')")), []],
    "an object that keeps nothing": [object({ config: { type: "object" } }), ["empty-object"]],
    "objects that keep something, or are meant to be empty": [
      object({
        a: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
        b: { type: "object", additionalProperties: true },
        c: { type: "object", maxProperties: 0 },
        gzip: { type: "object" },
        type: string({ enum: ["Gzip"] }),
        d: { type: "object", description: "Its presence turns on TLS." },
      }),
      [],
    ],
    "anchors outside the alternatives": [string({ pattern: "^a|b$" }), ["ungrouped-alternatives"]],
    "an alternative in the middle without them": [
      string(rules("self.matches('^a$|b|^c$')")),
      ["ungrouped-alternatives"],
    ],
    "anchors that hold for all": [
      object(
        Object.fromEntries(
          ["^(a|b)$", "^a$|^b$", "^[a|b]$", "^a\\|b$", "^$|^a.*|(^b$)|^c$", "a|b"].map((pattern, index) => [
            `f${index}`,
            string({ pattern }),
          ]),
        ),
      ),
      [],
    ],
    "neither at the start nor at the end": [string(rules("!self.matches('^-|-$')")), []],
    "settings whose group has no default": [object({ retry: settings() }), ["unapplied-default"]],
    "a lone default in a group without one": [
      object({ log: object({ level: string({ default: "info" }) }) }),
      ["unapplied-default"],
    ],
    "a lone default in a documented group": [
      object({ log: object({ level: string({ default: "info" }) }, { description: "Logs." }) }),
      [],
    ],
    "settings whose group has one": [object({ retry: settings({ default: {} }) }), []],
    "settings whose group is required": [object({ retry: settings() }, { required: ["retry"] }), []],
    "settings of something that needs a field": [object({ retry: settings({ required: ["url"] }) }), []],
    "settings of a switch": [object({ retry: settings({ description: "Enables retries." }) }), []],
    "settings beside a switch that is off": [
      object({ retry: object({ ...settings().properties, enabled: { type: "boolean", default: false } }) }),
      [],
    ],
    "an enum on a list": [list(string(), { enum: ["a"] }), ["impossible-enum"]],
    "an enum with a value of another type": [string({ enum: ["off", true] }), ["impossible-enum"]],
    "an enum that fits": [{ type: "number", nullable: true, enum: [1, 1.5, null] }, []],
    "a set of objects": [
      list(object({ a: string() }, { "x-kubernetes-map-type": "atomic" }), { "x-kubernetes-list-type": "set" }),
      ["unmergeable-set"],
    ],
    "a set of lists": [list(list(string()), { "x-kubernetes-list-type": "set" }), ["unmergeable-set"]],
    "a set of scalars": [list({ "x-kubernetes-int-or-string": true }, { "x-kubernetes-list-type": "set" }), []],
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
    text: string(),
    more: list(string()),
    inner: item,
    items: list(item),
    labels: map(string()),
  };
  const unguarded = (...given) =>
    lintCrd(widget(object(fields, { required: ["must", "items", "labels"], ...rules(...given) })))
      .filter(({ code }) => code === "unguarded-optional-field")
      .map(({ message }) => /optional (.*) without/.exec(message)[1]);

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
    ["self.must < self.a", "self.a"],
    ["self.a == 1 ? has(self.inner) : !has(self.inner)", "self.a"],
    ["!has(self.inner) || !has(self.inner.a) || self.inner.a <= self.inner.b", "self.inner.b"],
    ["!has(self.inner.a)", "self.inner"],
    ["self.a == oldSelf.a", "self.a and oldSelf.a"],
    ["!has(self.a) || self.a >= oldSelf.a", "oldSelf.a"],
    ["self.items.all(x, !has(x.a) || x.a <= x.b)", "x.b"],
    ["!has(self.text) || self.text in self.more", "self.more"],
    ["self.must < 1 || self.inner.a > 3", "self.inner and self.inner.a"],
    ["self.more.size() > 0 ? self.must == oldSelf.must : false", "self.more"],
  ])("%s does harm", (rule, want) => {
    expect(unguarded(rule)).toEqual([want]);
  });

  test.each([
    "size(self.text) > 0 || size(self.more) > 0",
    "self.a == 1",
    "self.text != ''",
    "has(self.inner.a)",
    "has(self.inner) ? self.a == 1 : true",
    "self.must != 1 || self.a > 0",
    "has(self.a) && self.a == oldSelf.a",
  ])("%s refuses the object anyway", (rule) => {
    expect(unguarded(rule)).toEqual([]);
  });

  test("two rules do not hide each other", () => {
    expect(unguarded("self.a >= 0", "self.a < 9")).toEqual(["self.a", "self.a"]);
  });

  test("a rule above may insist on the field", () => {
    const inner = object({ a: integer() }, rules("self.a > 0"));
    expect(codesOf(object({ inner }, { required: ["inner"], ...rules("has(self.inner.a)") }))).toEqual([]);
  });

  test("another rule may insist on the field", () => {
    expect(unguarded("has(self.a)", "self.a > 0")).toEqual([]);
  });

  test.each([
    [["a"], []],
    [[], ["unguarded-optional-field"]],
  ])("a spec that requires %j may be taken for granted: %j", (required, want) => {
    const root = object(
      { spec: object({ a: integer() }, { required }) },
      rules("!has(self.spec.a) || self.spec.a > 0"),
    );
    expect(lintCrd(crdOf([versionOf(root)])).map(({ code }) => code)).toEqual(want);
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
    "said by a keyword": [object({ a: string() }, { required: ["a"] }), true, 0],
    "not served": [object({ a: string() }), false, 0],
  }),
)("a rule of one version in another: %s", (_, [spec, served, want]) => {
  const first = versionOf(object({ spec: object({ a: string() }, rules("has(self.a)")) }));
  const found = lintCrd(crdOf([first, versionOf(object({ spec }), { name: "v2", served, storage: false })]));
  expect(found.filter(({ code }) => code === "rule-missing-in-version")).toHaveLength(want);
});

test("a rule that two versions have and a third lacks is one warning", () => {
  const versions = [rules("has(self.a)"), rules("has(self.a)"), {}].map((more, index) =>
    versionOf(object({ spec: object({ a: string() }, more) }), { name: `v${index + 1}`, storage: index === 0 }),
  );
  expect(lintCrd(crdOf(versions)).map(({ code }) => code)).toEqual(["rule-missing-in-version"]);
});

test.each([
  { subresources: { status: {} }, want: [] },
  { subresources: undefined, want: ["immutable-optional-field"] },
])("an optional immutable field of the status, with the subresources $subresources", ({ subresources, want }) => {
  const crd = crdOf([versionOf(object({ status: object({ a: immutable() }) }), { subresources })]);
  expect(lintCrd(crd).map(({ code }) => code)).toEqual(want);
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

test.each([
  { conversion: undefined, want: ["v2 serves spec.b, which the storage version v1 lacks, so every write drops it"] },
  { conversion: { strategy: "Webhook" }, want: [] },
])("a served field that storage drops, with the conversion $conversion", ({ conversion, want }) => {
  const [stored, served] = [{ a: string() }, { a: string(), b: string() }].map((fields) =>
    object({ spec: object(fields) }),
  );
  const crd = crdOf([versionOf(stored), versionOf(served, { name: "v2", storage: false })], { conversion });
  expect(lintCrd(crd).map(({ message }) => message)).toEqual(want);
});

test.each([
  { deprecated: true, conversion: undefined, want: [] },
  { deprecated: true, conversion: { strategy: "None" }, want: ["lost-in-storage"] },
  { deprecated: false, conversion: undefined, want: ["lost-in-storage"] },
  { deprecated: false, conversion: undefined, renamed: { c: string() }, want: [] },
])("controller-gen's output may get its webhook later: %j", ({ deprecated, conversion, renamed, want }) => {
  const old = versionOf(object({ a: string(), b: string() }), { name: "v2", storage: false, deprecated });
  const crd = crdOf([versionOf(object({ a: string(), ...renamed })), old], { conversion });
  crd.metadata.annotations = { "controller-gen.kubebuilder.io/version": "v0.19.0" };
  expect(lintCrd(crd).map(({ code }) => code)).toEqual(want);
});

test("in a CRD made from Go types, an empty struct is meant, and nested metadata is not", () => {
  const empty = { type: "object", description: "Settings." };
  const apiVersion = string({ description: "APIVersion defines the versioned schema of this object." });
  const root = object({ apiVersion, metadata: empty, spec: object({ gzip: empty, metadata: empty }) });
  expect(lintCrd(crdOf([versionOf(root)])).map(({ path }) => path.slice(-3))).toEqual([
    ["spec", "properties", "metadata"],
  ]);
});
