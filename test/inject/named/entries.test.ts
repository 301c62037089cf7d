import { describe, expect, it } from "vitest";
import { checkCrd } from "../../../generator/admission/index.ts";
import { createValidator } from "../../../generator/cluster/judge.ts";
import { rulesOf } from "../../../generator/config/written-rules.ts";
import { formatPath } from "../../../generator/crd/path.ts";
import { recogniseRules } from "../../../generator/inject/named/recognise.ts";
import { recogniseLabelValues } from "../../../generator/inject/named/recognise-values.ts";
import { emptyCoverage } from "../../../generator/prove/coverage.ts";
import { runMutants } from "../../../generator/prove/mutants.ts";
import { prove } from "../../../generator/prove/proof.ts";
import { crdWith, crdWithSpec, generated, LABEL_SPECS, labelCases, labelConfig, object } from "./support.ts";

const [TEXT, INT] = [{ type: "string" }, { type: "integer" }];
const HEAD = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" } };
const list = (items, more = {}) => ({ type: "array", maxItems: 9, items, ...more });
const keyedBy = (key) => ({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [key] });
const crd = crdWithSpec(
  object(
    {
      name: TEXT,
      type: { ...TEXT, enum: ["Git", "S3"] },
      git: object({ url: TEXT }),
      s3: object({}),
      min: INT,
      max: INT,
      high: { ...INT, default: 9 },
      low: { ...INT, default: 1 },
      wait: { ...TEXT, format: "duration" },
      expiry: { ...TEXT, pattern: "^([0-9]+[smh]|Never)$" },
      plain: list(object({ port: INT })),
      keyed: list(object({ id: INT, port: INT }, { required: ["id"] }), keyedBy("id")),
      spaces: list(object({ namespace: TEXT }, { required: ["namespace"] }), keyedBy("namespace")),
      any: { "x-kubernetes-preserve-unknown-fields": true, properties: { a: INT } },
      open: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
      "a b": INT,
      odd: object({ a__b__c: INT }),
      sizes: { type: "object", additionalProperties: INT },
      pod: object({ metadata: object({ namespace: TEXT }) }, { "x-kubernetes-embedded-resource": true }),
    },
    { required: ["name"] },
  ),
);
const run = (entry, from = crd, owned = []) =>
  generated(from, `crds: c\nrules:\n  - ${entry.replaceAll("; ", "\n    ")}\n`, owned);
const rulesIn = ({ located }) => rulesOf(located[0]).map(({ path, rule }) => `${formatPath(path)}: ${rule.rule}`);

it.each([
  ["path: spec.name; immutable: true", "spec.name: self == oldSelf"],
  ["path: spec.low; immutable: onceSet", "spec.low: self == oldSelf"],
  ["path: spec.min; immutable: onceSet", "spec: !has(oldSelf.min) || has(self.min) && self.min == oldSelf.min"],
  [
    "path: spec.keyed[].port; immutable: true",
    "spec.keyed[]: has(oldSelf.port) ? has(self.port) && self.port == oldSelf.port : !has(self.port)",
  ],
  ["path: spec; exactlyOneOf: [git, s3]", "spec: has(self.git) != has(self.s3)"],
  ["path: spec; requires: { name: [git] }", "spec: has(self.git)"],
  ["path: spec; ordered: [low, max]", "spec: !has(self.low) || !has(self.max) || self.low <= self.max"],
  [
    "path: spec.sizes.disk; neverDecreases: true",
    'spec: !has(oldSelf.sizes) || !("disk" in oldSelf.sizes) || has(self.sizes) && "disk" in self.sizes && oldSelf.sizes["disk"] <= self.sizes["disk"]',
  ],
  [
    "path: spec.sizes; ordered: [a, b]; strict: true",
    'spec.sizes: !("a" in self) || !("b" in self) || self["a"] < self["b"]',
  ],
  [
    "path: spec.min; refersTo: spec.keyed[].id",
    "spec: !has(self.min) || has(self.keyed) && self.keyed.exists(t, has(t.id) && t.id == self.min)",
  ],
])("%s is as short as the schema allows", (given, want) => {
  expect(rulesIn(run(given))).toEqual([want]);
});

it.each([
  ["path: spec; exactlyOneOf:;   - git;   - s4", 6, 'no field "s4"; did you mean "s3"?'],
  ["path: spec; exactlyOneOf: [git, git]", 4, "listed twice"],
  ["path: spec; exactlyOneOf: [git]", 4, "at least two"],
  ["path: spec; atMostOneOf: [low, name]", 4, "always fail, since low has a default and name is required"],
  ["path: spec; atMostOneOf: [git, any]", 4, "has no type"],
  ["path: spec; atMostOneOf: [git, a b]", 4, "no way to write"],
  ["path: spec.name; atLeastOneOf: [a, b]", 4, "but that is a string"],
  ["path: spec; requires: {}", 4, "names no field"],
  ["path: spec; union:;   discriminator: type;   members:;     Gti: git", 7, "not in the enum of type"],
  ["path: spec; union: { discriminator: git, members: { a: s3 } }", 4, "not an object"],
  ["path: spec; ordered: [min, name]", 4, "name is a string"],
  ["path: spec; ordered: [min, wait]", 4, "min is a number, but wait is a duration"],
  ["path: spec; ordered: [high, low]", 4, "the defaults fail the rule"],
  ["path: spec; uniqueBy: [name]", 4, "a list of objects"],
  ["path: spec.plain[].port; immutable: true", 4, "the list spec.plain has no keys"],
  ["path: spec.keyed[]; immutable: true", 4, "for a field"],
  ["path: spec.spaces; immutable: true", 4, 'keyed by "namespace"'],
  ["path: spec.any.a; immutable: true", 4, "runs no rule below spec.any"],
  ["path: spec.name; immutable: true; fieldPath: .a", 5, "cannot go with"],
  ["path: spec.name; rule: 'true'; immutable: true", 5, 'cannot go with "rule"'],
  ["path: spec.pod.metadata.namespace; immutable: true", 4, "runs no rule below spec.pod.metadata"],
  ["path: spec.plain; uniqueBy: [port]", 4, '"absent" must say'],
  ["path: spec.name; immutable: true; absent: equal", 5, 'goes only with "uniqueBy"'],
  ["path: spec; ordered: [min, git.uri]", 4, 'did you mean "url"?'],
  ["path: spec; ordered: [min, 'plain[].port']", 4, "stands for many values"],
  ["path: spec.name; neverDecreases: true", 4, "name is a string"],
  ["path: spec.plain[].port; neverDecreases: true", 4, "has no keys"],
  ["path: spec.name; refersTo: spec.keyed[].id", 4, "is an integer"],
  ["path: spec.name; refersTo: spec.git[].url", 4, "not a list"],
  ["path: spec.name; refersTo: spec.name", 4, "cannot refer to itself"],
  ["path: spec.name; refersTo: spec.[", 4, "cannot read the path"],
  ["path: spec.git; requiredKeys: [url]", 4, "for a map"],
  ["path: spec.plain; confinedTo: { a: [b] }", 4, "a list of node requirements"],
  ["path: spec.plain; confinedTo: { a b: [b] }", 4, "not a valid label key"],
  ["path: spec.odd; immutable: true", 4, "takes for an escaped name"],
  ["path: spec.name", 3, 'needs "rule"'],
])("%s is an error at its line", (given, line, message) => {
  const diagnostics = [expect.objectContaining({ line, message: expect.stringContaining(message) })];
  expect(() => run(given)).toThrow(expect.objectContaining({ diagnostics }));
});

it.each([
  ["path: spec; exactlyOneOf: [low, min]", "min can never be set"],
  ["path: spec; atLeastOneOf: [name, min]", "always holds"],
  ["path: spec.expiry; neverDecreases: true", '"Never", which is no duration'],
  ["path: spec.wait; neverDecreases: true", '"1.5d", which CEL reads as 5d'],
  ["path: spec.wait; immutable: true", '"1.5d", which CEL reads as 5d'],
  ["path: spec.keyed; uniqueBy: [id, port]", "already keep its items apart"],
])("%s gets a warning", (given, want) => {
  expect(run(given).diagnostics).toMatchObject([{ code: "doubtful-rule", message: expect.stringContaining(want) }]);
});

it.each([
  ["duration", "", ["90s", "1h30m", "1.5h", "500ms", "3650d", "876000h"], ["1.5d", "999999d", "9999999h"]],
  ["date-time", "^[0-9T:-]+(Z|[+-][0-9:]+)$", ["2020-01-01T00:00:00.5+05:30"], ["2020-01-01T00:00:00+99:99"]],
])("a %s of the pattern %j is offered one that shuts out what CEL misreads", (format, given, good, bad) => {
  const warningsUnder = (pattern) =>
    generated(crdWith(object({ f: { type: "string", format, pattern } })), { rules: [{ path: "f", immutable: true }] })
      .diagnostics;
  const [, offered] = /pattern: '(.*)'/.exec(warningsUnder(given)[0].hint);
  expect([...good, ...bad].filter((text) => new RegExp(offered).test(text))).toEqual(good);
  expect(warningsUnder(offered)).toEqual([]);
});

it("rules that share a message follow the config in place, and leave no trace", () => {
  const steps = ["[spec.min, spec.max]", "[spec.min, spec.max]", "spec.max", "[spec.git, spec.min, spec.max]"];
  let last = { crds: [crd], inPlace: [] };
  for (const path of steps) {
    const entry = `path: ${path}; immutable: true; message: fixed`;
    last = run(entry, last.crds[0], last.inPlace[0]?.edits);
    expect(last).toMatchObject({
      diagnostics: [],
      inPlace: [{ edits: { rules: [{ path: "spec", knownBy: "fixed" }] } }],
    });
    expect(last.crds).toEqual(run(entry).crds);
  }
  expect(generated(last.crds[0], {}, last.inPlace[0].edits).crds).toEqual([crd]);
});

it("a derived case finds a rule that does not say what its entry says", () => {
  const subject = run("path: spec.min; immutable: true");
  subject.injected[0].rule.rule = "!has(self.min) || !has(oldSelf.min) || self.min == oldSelf.min";
  expect(prove(subject).diagnostics).toMatchObject([{ code: "derived-case", line: 3 }]);
});

it("init gives back the entries, and leaves other CEL as it is", () => {
  const rules = [
    { path: "spec", union: { discriminator: "type", members: { Git: "git", S3: "s3" } } },
    { path: "spec", rule: "!has(self.git) || !has(self.s3)" },
    { path: "spec", ordered: ["min", "low", "max"], message: "out of order" },
    { path: "spec", requires: { git: ["min", "max"] } },
    { path: "spec.git.url", immutable: "onceSet" },
  ];
  expect(recogniseRules(rulesOf(generated(crd, { rules }).located[0])).map(({ entry }) => entry)).toEqual(rules);
});

it("a rule that wants a status of a new object is an error", () => {
  const withStatus = crdWith(object({ spec: object({}), status: object({}) }));
  expect(() => run("path: .; requires: { spec: [status] }", withStatus)).toThrow(
    "no object with spec could be created",
  );
});

it("init gives back an entry on the root", () => {
  const rules = [{ path: ".", requires: { a: ["b", "c"] } }];
  const { located } = generated(crdWith(object({ a: INT, b: INT, c: INT })), { rules });
  expect(recogniseRules(rulesOf(located[0])).map(({ entry }) => entry)).toEqual(rules);
});

it("the CEL and the cases of a deep field grow no faster than its depth", () => {
  const sizesAt = (depth) => {
    const names = Array.from({ length: depth }, () => "a");
    const spec = names.reduce((inner) => object({ a: inner }), INT);
    const subject = run(`path: spec.${names.join(".")}; immutable: true`, crdWithSpec(spec));
    const { diagnostics, named } = prove(subject);
    expect([...diagnostics, ...checkCrd(subject.crds[0], { kubernetes: "1.30" }).causes]).toEqual([]);
    return { text: subject.injected[0].rule.rule.length, cases: named[0].results.size };
  };
  const [shallow, deep] = [sizesAt(12), sizesAt(120)];
  expect(deep.text).toBeLessThan(10 * shallow.text);
  expect(deep.cases).toBe(shallow.cases);
});

describe.each(Object.keys(LABEL_SPECS))("enforceValues on %s values", (bound) => {
  const subject = generated(crdWith(object({ spec: LABEL_SPECS[bound] })), labelConfig);

  it("installs, and takes just the listed values", () => {
    expect(checkCrd(subject.crds[0], { kubernetes: "1.30" }).causes).toEqual([]);
    const { validate } = createValidator(subject.crds);
    expect(labelCases.map(({ spec }) => ({ spec, want: validate({ ...HEAD, spec }).causes.length === 0 }))).toEqual(
      labelCases,
    );
  });

  it("passes its derived cases, which notice every mutant", () => {
    const proof = prove(subject);
    expect([...proof.diagnostics, ...runMutants(subject, proof, emptyCoverage(subject.located)).diagnostics]).toEqual(
      [],
    );
  });

  it("is recognised", () => {
    const domains = [{ name: "acme.io", labels: ["tier", "cpu", "free"] }];
    const sections = { ...labelConfig, domains, deniedLabels: [] };
    expect(recogniseLabelValues(rulesOf(subject.located[0]), subject.crds, sections)).toHaveLength(4);
    expect(domains).toEqual(labelConfig.domains);
  });
});

it.each(["exactlyOneOf", "atMostOneOf"])("%s of eight fields installs in an unbounded list", (key) => {
  const names = [..."abcdefgh"];
  const items = object(Object.fromEntries(names.map((name) => [name, INT])));
  const subject = run(`path: spec[]; ${key}: [${names}]`, crdWithSpec({ type: "array", items }));
  expect(checkCrd(subject.crds[0], { kubernetes: "1.30" }).causes).toEqual([]);
  const { validate } = createValidator(subject.crds);
  for (let bits = 0; bits < 256; bits++) {
    const set = names.filter((_, index) => (bits >> index) & 1);
    const { causes } = validate({ ...HEAD, spec: [Object.fromEntries(set.map((name) => [name, 1]))] });
    expect(causes.length === 0, String(set)).toBe(set.length === 1 || (bits === 0 && key === "atMostOneOf"));
  }
});

it("a quantity's default is compared exactly", () => {
  const amount = { "x-kubernetes-int-or-string": true };
  const spec = object({ min: { ...amount, default: "9000m" }, max: amount });
  expect(prove(run("path: spec; ordered: [min, max]", crdWithSpec(spec))).diagnostics).toEqual([]);
});

it.each([
  { kubernetes: "1.33", want: ["doubtful-rule"] },
  { kubernetes: "1.34", want: [] },
])("comparing an object with a nullable field on $kubernetes gives $want", ({ kubernetes, want }) => {
  const spec = object({ a: { ...TEXT, nullable: true } });
  const { diagnostics } = generated(crdWithSpec(spec), { kubernetes, rules: [{ path: "spec", immutable: true }] });
  expect(diagnostics.map(({ code }) => code)).toEqual(want);
});
