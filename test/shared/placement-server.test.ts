import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parseConfig } from "../../generator/config/parse.ts";
import { AWKWARD_TEXTS, scenario } from "../placement/arbitraries.ts";
import { expr, placed, pod, policiesFor, REQUIRED, termsOf, valuesOf } from "../placement/support.ts";
import { crdsmith } from "../support/cli.ts";

const cwd = resolve("../shared/examples/placement");
const read = (name) => readFileSync(join(cwd, name), "utf8");
const server = (command) => execFileSync("../shared/tools/apiserver", [command], { encoding: "utf8" }).trim();
const namespace = `placement-${process.pid}`;
const WAIT = { timeout: 120_000, interval: 250 };
let [kubeconfig, bin] = ["", ""];

function kubectl(args, input = {}) {
  const options = { input: JSON.stringify(input), encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" } as const;
  return execFileSync(join(bin, "kubectl"), ["--kubeconfig", kubeconfig, "--namespace", namespace, ...args], options);
}

const listOf = (items) => ({ apiVersion: "v1", kind: "List", items });
const labelled = (object, labels) => ({
  ...object,
  metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...labels } },
});

/** Creates objects that last until the test ends. */
function create(objects) {
  onTestFinished(() => {
    kubectl(["delete", "--ignore-not-found", "--force", "--wait=false", "-f", "-"], listOf(objects));
  });
  kubectl(["create", "-f", "-"], listOf(objects));
}

/** The specs as the server would store them. */
function admitted(pods) {
  const output = kubectl(["create", "--dry-run=server", "--validate=false", "-o", "json", "-f", "-"], listOf(pods));
  return valuesOf(output).map(({ spec }) => spec);
}

/** The native policies, bound only to this namespace's pods with the label `case: <id>`. */
function scopedPolicies(id, policies) {
  const matchResources = {
    namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
    objectSelector: { matchLabels: { case: id } },
  };
  const renamed = policies.map((policy) => ({ ...policy, name: `${namespace}-${id}-${policy.name}` }));
  return policiesFor("native", { policies: renamed }).map((object) =>
    object.kind.endsWith("Binding") ? { ...object, spec: { ...object.spec, matchResources } } : object,
  );
}

async function expectSameAsPlace(name, cases) {
  const id = (index) => `${name}-${index}`;
  // The server takes policies up in the order of their creation, so the last one shows that all are in force.
  const probe = scopedPolicies(id("probe"), [{ name: "p", require: expr("a", "Exists") }]);
  create([...cases.flatMap(({ policies }, index) => scopedPolicies(id(index), policies)), ...probe]);
  await expect.poll(() => admitted([labelled(pod(), { case: id("probe") })])[0].affinity, WAIT).toBeDefined();

  const all = cases
    .flatMap(({ policies, pods }, index) =>
      pods.map((given) => ({ given, want: placed({ policies }, given), id: id(index) })),
    )
    // The server refuses a required affinity that is left without terms.
    .filter(({ want }) => !want.spec.affinity?.nodeAffinity?.[REQUIRED] || termsOf(want).length > 0);
  const want = admitted(all.map((each) => each.want));
  expect(want).toHaveLength(all.length);
  expect(all.filter((each) => each.want !== each.given).length).toBeGreaterThan(0);
  expect(admitted(all.map((each) => labelled(each.given, { case: each.id })))).toEqual(want);
  expect(admitted(all.map((each) => labelled(each.want, { case: each.id })))).toEqual(want);
}

beforeAll(() => {
  [kubeconfig, bin] = [server("start"), server("bin")];
  kubectl(["create", "namespace", namespace]);
});

afterAll(() => {
  kubectl(["delete", "namespace", namespace, "--wait=false"]);
  // No controller runs that would lift the finalizer.
  const emptied = { ...JSON.parse(kubectl(["get", "namespace", namespace, "-o", "json"])), spec: { finalizers: [] } };
  kubectl(["replace", "--raw", `/api/v1/namespaces/${namespace}/finalize`, "-f", "-"], emptied);
});

test("the native policy mutates the example's pods as place does", async () => {
  const { policies } = parseConfig("crdsmith.yaml", read("crdsmith.yaml")).config.placement;
  await expectSameAsPlace("example", [{ policies, pods: valuesOf(read("pods.yaml")) }]);
});

test("so do random policies on random pods", async () => {
  await expectSameAsPlace("random", fc.sample(scenario(6), { seed: 6, numRuns: 25 }));
});

test("so do policies that match awkward text", async () => {
  const policies = AWKWARD_TEXTS.map((a, index) => ({
    name: `p${index}`,
    when: { annotations: { a } },
    require: expr(`k${index}`, "Exists"),
  }));
  await expectSameAsPlace("text", [{ policies, pods: AWKWARD_TEXTS.map((a) => pod({}, { annotations: { a } })) }]);
});

test("the scheduler binds each placed pod to a node that it lists, and no other", async () => {
  const status = { allocatable: { cpu: "8", memory: "8Gi", pods: "110" } };
  create(valuesOf(read("nodes.yaml")).map((node) => ({ ...node, status })));
  const pods = valuesOf(crdsmith(["place", "pods.yaml"], { cwd }).stdout);
  create(pods);
  const flags = ["--secure-port=0", `--kubeconfig=${kubeconfig}`, "--leader-elect=false"];
  const scheduler = spawn(join(bin, "kube-scheduler"), flags, { stdio: "ignore" });
  const exited = once(scheduler, "exit");
  onTestFinished(async () => {
    scheduler.kill("SIGKILL");
    await exited;
    kubectl(["delete", "events", "--all", "--wait=false"]);
  });

  const outcome = ({ metadata, spec, status: { conditions = [] } }) => {
    if (!spec.nodeName) return conditions.find(({ type }) => type === "PodScheduled")?.reason ?? "waiting";
    return metadata.annotations["example.com/fits"].split(" ").includes(spec.nodeName) ? "listed" : spec.nodeName;
  };
  const outcomes = () =>
    Object.fromEntries(
      valuesOf(kubectl(["get", "pods", "-o", "json"])).map((each) => [each.metadata.name, outcome(each)]),
    );
  const want = Object.fromEntries(pods.map(({ metadata }) => [metadata.name, "listed"]));
  await expect.poll(outcomes, WAIT).toEqual({ ...want, "fields-only": "Unschedulable" });
});
