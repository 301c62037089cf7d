import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createValidator } from "../../generator/cluster/judge.ts";
import { parseConfig } from "../../generator/config/parse.ts";
import { scenario } from "../placement/arbitraries.ts";
import { kyvernoSpecs, specsOf } from "../placement/engines.ts";
import { admits, placed, policiesFor, termsOf, valuesOf } from "../placement/support.ts";
import { crdsmith } from "../support/cli.ts";

const cwd = resolve("../shared/examples/placement");
const read = (name) => readFileSync(join(cwd, name), "utf8");
const pods = valuesOf(read("pods.yaml"));
const fits = pods.map(({ metadata }) => metadata.annotations["example.com/fits"]);
const { policies } = parseConfig("crdsmith.yaml", read("crdsmith.yaml")).config.placement;

test("each placed pod fits exactly the nodes that it lists, and placing again changes nothing", () => {
  const { stdout } = crdsmith(["place", "pods.yaml"], { cwd });
  const nodes = valuesOf(read("nodes.yaml")).map(({ metadata }) => metadata);
  const hosts = (pod) => nodes.filter(({ name, labels }) => admits(termsOf(pod), name, labels)).map(({ name }) => name);
  expect(valuesOf(stdout).map((pod) => hosts(pod).join(" "))).toEqual(fits);
  expect(crdsmith(["place"], { cwd, input: stdout }).stdout).toBe(stdout);
});

test("--explain names those nodes, and finds the pod that has none", () => {
  const { status, json } = crdsmith(["place", "--explain", "--format", "json", "pods.yaml", "nodes.yaml"], { cwd });
  const names = ({ hosts }) => hosts.flatMap((host) => (host.fits ? host.name : [])).join(" ");
  expect(json.workloads.map(names)).toEqual(fits);
  expect([status, json.diagnostics]).toMatchObject([1, [{ message: expect.stringContaining("Pod fields-only") }]]);
});

test.each(readdirSync(join(cwd, "workloads")))("%s, which the config does not name, passes through", (name) => {
  expect(crdsmith(["place", `workloads/${name}`], { cwd }).stdout).toBe(read(`workloads/${name}`));
});

test.each(["kyverno", "kyverno-cel"])("the %s policy gives the pods that place gives", (engine) => {
  const generated = policiesFor(engine, { policies });
  expect(kyvernoSpecs(generated, pods)).toEqual(specsOf(pods.map((pod) => placed({ policies }, pod))));
});

test("Kyverno's CRD accepts its ClusterPolicy, and the policies of random configs", () => {
  const validator = createValidator(valuesOf(read("reference/kyverno.io_clusterpolicies.yaml")));
  for (const config of [{ policies }, ...fc.sample(scenario(0), { seed: 6, numRuns: 10 })]) {
    for (const policy of policiesFor("kyverno", { policies: config.policies })) {
      expect(validator.validate(policy)).toMatchObject({ causes: [], unknownFields: [] });
    }
  }
});

test.each([
  { nodes: "nodes-matching.json", status: 0, want: [] },
  {
    nodes: "nodes-drifted.json",
    status: 1,
    want: ["error cp-bare", "error plain-extra", "error gpu-effect", "warning stray"],
  },
])("taints of $nodes", ({ nodes, status, want }) => {
  const result = crdsmith(
    ["taints", "--cluster", "taints/cluster.yaml", "--nodes", `taints/${nodes}`, "--format", "json"],
    { cwd },
  );
  const found = result.json.diagnostics.map(({ severity, message }) => `${severity} ${message.split('"')[1]}`);
  expect([result.status, found]).toEqual([status, want]);
});
