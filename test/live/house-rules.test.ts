import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { follow } from "../docs/follow.ts";
import { blocksOf } from "../docs/pages.ts";
import { ApiServer, eventually } from "../support/api-server.ts";
import { crdsmith, tempProject, writeFiles } from "../support/cli.ts";
import { serverProgram } from "../support/programs.ts";
import { readData } from "../support/widgets.ts";

const POOLS = "/apis/karpenter.sh/v1/nodepools";
const BLOCKS = blocksOf("docs/house-rules.md");
const APPLIED = BLOCKS.findIndex(({ text }) => text.includes("$ kubectl apply -f policies")) + 1;

describe.each(["1.30", "1.34"])("the guide to house rules, on a %s server,", (version) => {
  const web = readData(BLOCKS.find(({ file }) => file === "pools/web.yaml").text);
  const unruly = { ...web, metadata: { name: "unruly", finalizers: ["example.com/hold"] } };
  const cwd = tempProject();
  let server: ApiServer;
  beforeAll(async () => {
    server = await ApiServer.start(version);
    await server.install(readData(readFileSync("crds/karpenter.sh_nodepools.yaml", "utf8")));
    await server.send("POST", POOLS, unruly);
  });
  afterAll(() => server?.stop());
  const tryCreate = () => server.send("POST", `${POOLS}?dryRun=All`, { ...unruly, metadata: { name: "new" } });

  test("prints what it shows", async () => {
    const PATH = dirname(serverProgram("kubectl", version)) + delimiter + process.env.PATH;
    const env = { PATH, KUBECONFIG: server.kubeconfig, KUBECACHEDIR: tempProject() };
    follow(BLOCKS.slice(0, APPLIED), cwd, env);
    await eventually("the policy denies", async () => (await tryCreate()).status === 422);
    follow(BLOCKS.slice(APPLIED), cwd, env);
  });

  test("has fixtures that the cluster agrees with", () => {
    server.kubectl(["delete", "nodepool", "web"]);
    const { status, json } = crdsmith(["test", "--format", "json", "--kubeconfig", server.kubeconfig], { cwd });
    expect(json.diagnostics.filter(({ code }) => code.startsWith("cluster-"))).toEqual([]);
    expect(status).toBe(0);
  });

  test("lets a pool from before the rules be annotated, report its status and go", async () => {
    const patch = (path, body) => server.send("PATCH", `${POOLS}/unruly${path}`, body, "application/merge-patch+json");
    const answers = [
      await patch("", { metadata: { annotations: { hash: "1" } }, spec: { weight: 3 } }),
      await patch("/status", { status: { nodes: 1 } }),
      await server.send("DELETE", `${POOLS}/unruly`),
      await patch("", { metadata: { finalizers: null } }),
      await server.send("GET", `${POOLS}/unruly`),
    ];
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200, 404]);
  });

  test("only warns under Warn, from a dump of every CRD", async () => {
    const config = readFileSync(join(cwd, "crdsmith.yaml"), "utf8");
    writeFiles(cwd, {
      "crds.yaml": server.kubectl(["get", "crd", "-o", "yaml"]),
      "crdsmith.yaml": `${config}admissionPolicy: { actions: [Warn] }\n`,
    });
    expect(crdsmith(["generate"], { cwd }).status).toBe(0);
    server.kubectl(["apply", "-f", join(cwd, "policies")]);
    await eventually("the policy warns", async () => (await tryCreate()).status === 201);
    expect((await tryCreate()).warnings).toEqual([expect.stringContaining("metadata.labels: labels must be set")]);
  });
});
