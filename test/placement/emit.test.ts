import { Project } from "ts-morph";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { emitPolicies, emitWorkloadModel } from "../../generator/placement/emit.ts";
import { buildAffinity } from "../../generator/placement/index.ts";
import { configOf, expr, policiesFor } from "./support.ts";

const require = expr("zone", "In", "a");

describe("policies", () => {
  test.each([
    { kubernetes: "1.34", paths: ["p.kyverno.yaml", "p.native.yaml"], codes: [] },
    { kubernetes: "1.33", paths: ["p.kyverno.yaml"], codes: ["no-native-policy"] },
  ])("for $kubernetes are $paths", ({ kubernetes, paths, codes }) => {
    const { files, diagnostics } = emitPolicies(
      configOf({ kubernetes, placement: { policies: [{ name: "p", require }] } }),
    );
    expect([files.map(({ path }) => path), diagnostics.map(({ code }) => code)]).toEqual([paths, codes]);
  });

  test("are none, with no warning, where the config has none", () => {
    expect(emitPolicies(configOf({ kubernetes: "1.30" }))).toEqual({ files: [], diagnostics: [] });
  });

  test("the native one is bound, and acts on the creation of pods", () => {
    expect(policiesFor("native", { policies: [{ name: "p", require }] })).toMatchObject([
      {
        apiVersion: "admissionregistration.k8s.io/v1beta1",
        kind: "MutatingAdmissionPolicy",
        metadata: { name: "p" },
        spec: { matchConstraints: { resourceRules: [{ operations: ["CREATE"], resources: ["pods"] }] } },
      },
      { kind: "MutatingAdmissionPolicyBinding", spec: { policyName: "p" } },
    ]);
  });

  test.each([
    { first: { when: { labels: { a: "1" } } }, second: { when: { labels: { a: "2" } } }, want: 1 },
    { first: { when: { labels: { a: "1" } } }, second: { unless: { labels: { a: "*" } } }, want: 1 },
    { first: { unless: { labels: { a: "1" } } }, second: { when: { labels: { a: "1" } } }, want: 1 },
    { first: { when: { labels: { a: "*" } } }, second: { unless: { labels: { a: "1" } } }, want: 2 },
    { first: { when: { labels: { a: "1" } } }, second: { when: { annotations: { a: "2" } } }, want: 2 },
  ])("after $first, $second has $want mutations", ({ first, second, want }) => {
    const policies = [
      { name: "first", require, ...first },
      { name: "second", require, ...second },
    ];
    expect(policiesFor("native", { policies })[2].spec.mutations).toHaveLength(want);
  });
});

describe("the workload model", () => {
  const entries = [
    { affinityType: "Hard", key: "zone", op: "Exists" },
    { affinityType: "Soft", key: "zone", op: "In", values: ["a"], weight: 3 },
  ];
  const names = ["web-1", "constructor", "__proto__", 'a"`*/\n{{x}}'];
  const workloads = Object.fromEntries(names.map((name) => [name, entries]));
  const [model] = emitWorkloadModel(configOf({ placement: { workloads } }));

  test("is left out where there are no workloads", () => {
    expect(emitWorkloadModel(configOf({ placement: { workloads: {} } }))).toEqual([]);
  });

  test("holds each workload's affinity under its name", async () => {
    const script = ts.transpile(model.text, { module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ES2022 });
    const loaded = await import(`data:text/javascript;base64,${Buffer.from(script).toString("base64")}`);
    expect(Object.entries(loaded.workloads)).toEqual(names.map((name) => [name, buildAffinity(entries)]));
  });

  test("compiles, fits a client's mutable types, and knows its names", () => {
    const compilerOptions = { strict: true, exactOptionalPropertyTypes: true, lib: ["lib.es5.d.ts"] };
    const project = new Project({ useInMemoryFileSystem: true, compilerOptions });
    project.createSourceFile(model.path, model.text);
    project.createSourceFile(
      "use.ts",
      `import { workloads } from "./workloads";
      type Term = { matchExpressions?: { key: string; operator: string; values?: string[] }[] };
      export const terms: Term[] | undefined =
        workloads["web-1"].nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
      // @ts-expect-error
      workloads.unknown;`,
    );
    expect(project.getPreEmitDiagnostics().map((diagnostic) => diagnostic.getMessageText())).toEqual([]);
  });
});
