import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parseConfig } from "../../generator/config/parse.ts";
import { expectNativeAsPlace, stream } from "../placement/engines.ts";
import { valuesOf } from "../placement/support.ts";
import { ApiServer } from "../support/api-server.ts";
import { crdsmith } from "../support/cli.ts";
import { serverProgram } from "../support/programs.ts";

const cwd = resolve("../shared/examples/placement");
const read = (name) => readFileSync(join(cwd, name), "utf8");
const WAIT = { timeout: 120_000, interval: 250 };
let server: ApiServer;
const create = (objects) => server.kubectl(["create", "-f", "-"], stream(objects));

beforeAll(async () => {
  server = await ApiServer.start();
});
afterAll(() => server?.stop());

test("the native policy mutates the example's pods as place does", async () => {
  const { policies } = parseConfig("crdsmith.yaml", read("crdsmith.yaml")).config.placement;
  await expectNativeAsPlace(server, "example", [{ policies, pods: valuesOf(read("pods.yaml")) }]);
});

test("the scheduler binds each placed pod to a node that it lists, and no other", async () => {
  const status = { allocatable: { cpu: "8", memory: "8Gi", pods: "110" } };
  create(valuesOf(read("nodes.yaml")).map((node) => ({ ...node, status })));
  const pods = valuesOf(crdsmith(["place", "pods.yaml"], { cwd }).stdout);
  create(pods);
  const flags = ["--secure-port=0", `--kubeconfig=${server.kubeconfig}`, "--leader-elect=false"];
  const scheduler = spawn(join(dirname(serverProgram("kube-apiserver")), "kube-scheduler"), flags, { stdio: "ignore" });
  const exited = once(scheduler, "exit");
  onTestFinished(async () => {
    scheduler.kill("SIGKILL");
    await exited;
  });

  const outcome = ({ metadata, spec, status: { conditions = [] } }) => {
    if (!spec.nodeName) return conditions.find(({ type }) => type === "PodScheduled")?.reason ?? "waiting";
    return metadata.annotations["example.com/fits"].split(" ").includes(spec.nodeName) ? "listed" : spec.nodeName;
  };
  const outcomes = () =>
    Object.fromEntries(
      valuesOf(server.kubectl(["get", "pods", "-o", "json"])).map((each) => [each.metadata.name, outcome(each)]),
    );
  const want = Object.fromEntries(pods.map(({ metadata }) => [metadata.name, "listed"]));
  await expect.poll(outcomes, WAIT).toEqual({ ...want, "fields-only": "Unschedulable" });
});
