import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { testProject } from "../../generator/commands/test/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { crdOf, projectOf, widget, withCode } from "./support.ts";

const host = { ...nodeHost, typeCheck: async () => [] };
const rules = (...texts) => ({ "x-kubernetes-validations": texts.map((rule) => ({ rule, message: "no" })) });
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const [integer, text] = [{ type: "integer" }, { type: "string", maxLength: 20 }];

function project(spec, tests = [], { base = {}, config = {}, ...options } = {}) {
  const cases = { tests: tests.map((one) => ({ name: "it", object: widget(base), ...one })) };
  const path = projectOf({ crds: [crdOf("Widget", spec)], config, files: { "fixtures/a.yaml": cases } });
  return { config: path, ...options };
}
const vary = (path, accepted, rejected) => ({ vary: { path, accepted, rejected } });
const messages = ({ diagnostics }, code) => withCode(diagnostics, code).map(({ message }) => message);

describe("a repeated rule", () => {
  const range = (more = {}, type = integer) =>
    object({ low: type, high: type, ...more }, { required: ["low", "high"], ...rules("self.low <= self.high") });

  test.each([
    { name: "with its type", other: range(), want: 1 },
    { name: "in a type that embeds its own", other: range({ note: text }), want: 1 },
    { name: "on fields of another type", other: range({}, { type: "number" }), want: 2 },
  ])("$name counts $want", async ({ other, want }) => {
    const { results } = await testProject(host, project({ properties: { a: range(), b: other } }));
    expect(results.coverage.rules).toBe(want);
  });

  test("on two whole objects that differ counts twice", async () => {
    const [a, b] = [{ x: integer }, { y: integer }].map((fields) => object(fields, rules("self == oldSelf")));
    expect((await testProject(host, project({ properties: { a, b } }))).results.coverage.rules).toBe(2);
  });

  test("is covered, and its mutants are noticed, at any of its places", async () => {
    const config = { rules: ["spec.a", "spec.b"].map((path) => ({ path, rule: "self <= 5", message: "no" })) };
    const spec = { properties: { a: integer, b: integer } };
    const half = await testProject(host, project(spec, [vary("spec.a", [5])], { config }));
    expect(messages(half, "uncovered-rule")).toEqual([
      "no fixture makes the rule 'no' fail at Widget v1 spec.a or its 1 other place",
    ]);
    const both = await testProject(host, project(spec, [vary("spec.a", [5]), vary("spec.b", [], [6])], { config }));
    expect([both.diagnostics, both.results.mutants.noticed]).toEqual([[], 3]);
  });
});

const keyworded = {
  required: ["mode", "size"],
  properties: {
    mode: { type: "string", enum: ["a", "b"] },
    size: { type: "integer", minimum: 1, maximum: 5, default: 1 },
    id: { type: "string", minLength: 2, pattern: "^i" },
    list: { type: "array", minItems: 0, maxItems: 1, items: integer },
  },
};
const withKeywords = (tests) => project(keyworded, tests, { base: { mode: "a" }, keywords: true });

describe("--keywords", () => {
  const status = {
    steps: [0, -1].map((n) => ({ subresource: "status", set: { "status.ready": n }, rejected: n < 0 })),
  };
  const others = [
    vary("spec.size", [1, 5], [0, 6]),
    vary("spec.id", ["id"], ["i", "no"]),
    vary("spec.list", [[1]], [[1, 2]]),
    status,
  ];

  test("finds nothing to say of cases on each side of each keyword", async () => {
    const { diagnostics, results } = await testProject(
      host,
      withKeywords([...others, vary("spec.mode", ["a", "b"], ["c", null])]),
    );
    expect([diagnostics, results.coverage]).toEqual([[], { rules: 8, passed: 8, failed: 8, both: 8 }]);
  });

  test("names an enum that could be deleted, and a value that could be dropped", async () => {
    const run = await testProject(host, withKeywords([...others, vary("spec.mode", ["a"], [null])]));
    expect(run.diagnostics.map(({ message }) => message)).toEqual([
      'no fixture makes the enum ["a","b"] fail at Widget v1 spec.mode',
      'no case notices 2 mutants of the enum ["a","b"] at Widget v1 spec.mode: without "b"; deleted',
    ]);
    const { file, line } = run.diagnostics[0];
    expect(readFileSync(file, "utf8").split("\n")[line - 1]).toContain('"enum"');
  });

  test.each([
    { name: "that ratcheting forgives", given: { set: { "spec.id": "no" }, old: widget({ mode: "a", id: "no" }) } },
    { name: "that another keyword hides", given: vary("spec.id", [], ["x"]) },
  ])("counts no failure $name", async ({ given }) => {
    expect(messages(await testProject(host, withKeywords([given])), "uncovered-rule")).toContain(
      'no fixture makes the pattern "^i" pass or fail at Widget v1 spec.id',
    );
  });

  test("notices no mutant through a case that is refused anyway", async () => {
    const run = await testProject(host, withKeywords([{ set: { "spec.mode": "c", "spec.size": 6 }, rejected: true }]));
    expect(run.results.mutants.noticed).toBe(0);
  });

  test("keeps alike keywords of two fields apart", async () => {
    const run = await testProject(host, project({ properties: { a: text, b: text } }, [], { keywords: true }));
    expect(run.results.coverage.rules).toBe(3);
  });
});

describe("suggested cases", () => {
  async function suggested(options) {
    const suggest = join(dirname(options.config), "fixtures/new.yaml");
    const first = await testProject(host, { ...options, suggest });
    const second = await testProject(host, options);
    expect([first.diagnostics, second.diagnostics]).toEqual([[], []]);
    expect(first.results.suggested.coverage).toEqual(second.results.coverage);
    const [{ value }] = parseSource(suggest, readFileSync(suggest, "utf8")).documents;
    return value.tests.map(({ name: _name, object: _object, ...rest }) => rest);
  }

  test("reach every keyword and its mutants, in tables", async () => {
    const cases = await suggested(withKeywords([]));
    const { accepted, rejected } = cases.find(({ vary }) => vary?.path === "spec.size").vary;
    expect([accepted.sort(), rejected.sort()]).toEqual([
      [1, 5],
      [0, 6],
    ]);
  });

  test("aim at the mutants of a covered rule", async () => {
    const config = { rules: [{ path: "spec.a", rule: "self <= 50 // at most", message: "no" }] };
    const cases = await suggested(project({ properties: { a: integer } }, [vary("spec.a", [1], [99])], { config }));
    expect(cases).toEqual([vary("spec.a", [50], [51])]);
  });

  test("take steps for a transition rule", async () => {
    const config = { rules: [{ path: "spec.a", rule: "self >= oldSelf", message: "no" }] };
    const cases = await suggested(project({ required: ["a"], properties: { a: integer } }, [], { config }));
    expect(cases.map(({ steps }) => steps?.[0].rejected)).toEqual([[{ field: "spec.a", message: "no" }], undefined]);
  });

  test("expect the denial of a policy that refuses every small object", async () => {
    const resourceRules = [{ apiGroups: ["*"], apiVersions: ["*"], operations: ["CREATE"], resources: ["widgets"] }];
    const document = (kind, spec) => ({
      apiVersion: "admissionregistration.k8s.io/v1",
      kind,
      metadata: { name: "p" },
      spec,
    });
    const validations = [{ expression: "has(object.metadata.labels)", message: "needs a label" }];
    const policies = [
      document("ValidatingAdmissionPolicy", { matchConstraints: { resourceRules }, validations }),
      document("ValidatingAdmissionPolicyBinding", { policyName: "p", validationActions: ["Deny"] }),
    ];
    const config = projectOf({
      crds: [crdOf("Widget", { properties: { a: { ...integer, ...rules("self <= 5") } } })],
      config: { policies: "policies.yaml" },
      files: {
        "policies.yaml": policies,
        "fixtures/a.yaml": widget({}, { metadata: { name: "w", labels: { a: "b" } } }),
      },
    });
    await testProject(host, { config, suggest: join(dirname(config), "fixtures/new.yaml") });
    const { diagnostics, results } = await testProject(host, { config });
    expect([diagnostics, results.coverage.both]).toEqual([[], results.coverage.rules]);
  });

  test("reach a rule that fails only beside a bound, and a field with an odd name", async () => {
    const a = object({ n: { type: "integer", maximum: 9 } }, rules("!has(self.n) || self.n <= 9"));
    const cases = await suggested(project({ properties: { "a.b: *c": a } }));
    expect(cases[0]).toMatchObject({ set: { 'spec["a.b: *c"].n': 10 }, rejected: [{}, {}] });
  });
});
