import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { LAST_APPLIED } from "../../generator/admission/apply/last-applied.ts";
import { createCluster, createServer } from "../../generator/cluster/index.ts";
import { deploy } from "../../generator/cluster/kubectl.ts";
import { CrdModel } from "../../generator/crd/model.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { deepFreeze, object, rules, STRING } from "../admission/support.ts";
import { blocksOf } from "../docs/pages.ts";
import { tempProject } from "../support/cli.ts";
import { crdOf, request, versionOf } from "./support.ts";

const [V1, V2] = ["example.com/v1", "example.com/v2"];
const crd = (spec, more) => crdOf("example.com", [versionOf("v1", { spec }), versionOf("v2", { spec })], more);
const PLAIN = object({ a: STRING, b: STRING });

function clusterWith(definition) {
  const cluster = createCluster();
  expect(cluster.send({ verb: "create", object: definition }).code).toBe(201);
  return cluster;
}

describe("createCluster", () => {
  test("shares no object with its caller", () => {
    const { send } = clusterWith(deepFreeze(crd(PLAIN)));
    send(deepFreeze(request("create", V1, { spec: { a: "x" } }))).object.spec.a = "y";
    send(request("get", V1)).object.spec.a = "z";
    expect(send(request("get", V1)).object.spec).toEqual({ a: "x" });
  });

  test("refuses the second of two writes from one read", () => {
    const { send } = clusterWith(crd(PLAIN));
    const { object: read } = send(request("create", V1));
    const codes = ["x", "y"].map((a) => send({ verb: "replace", object: { ...read, spec: { a } } }).code);
    expect(codes).toEqual([200, 409]);
  });

  test("gives each generated name once", () => {
    const { send } = clusterWith(crd(PLAIN));
    const create = () => send(request("create", V1, { metadata: { name: undefined, generateName: "a-" } })).object;
    expect(new Set(Array.from({ length: 40 }, () => create().metadata.name)).size).toBe(40);
  });

  test("keeps one object of a name for a kind of the whole cluster", () => {
    const { send } = clusterWith(crd(PLAIN, { scope: "Cluster" }));
    expect(send(request("create", V1)).object.metadata.namespace).toBeUndefined();
    expect(send(request("create", V1, { metadata: { namespace: "other" } })).code).toBe(409);
  });

  test("says where only a conversion webhook could answer", () => {
    const webhook = { conversionReviewVersions: ["v1"], clientConfig: { service: { namespace: "a", name: "a" } } };
    const { send } = clusterWith(crd(PLAIN, { conversion: { strategy: "Webhook", webhook } }));
    expect(send(request("create", V2)).warnings).toEqual([expect.stringContaining("conversion webhook")]);
    expect([V2, V1].map((version) => send(request("get", version)).code)).toEqual([200, 501]);
  });

  test.each([
    { given: { verb: "update" }, want: "verb must be one of" },
    { given: { verb: "patch", subresouce: "status" }, want: 'did you mean "subresource"' },
    { given: { verb: "apply", force: "yes" }, want: "force must be true or false" },
    { given: { verb: "create", object: "kind: Thing" }, want: "object is text" },
  ])("throws that $want", ({ given, want }) => {
    expect(() => createCluster().send({ ...request("get", V1), ...given })).toThrow(want);
  });

  test.each([
    { given: {}, want: 400 },
    { given: [], want: 400 },
    { given: request("", V1).object, want: 404 },
  ])("answers $given with $want", ({ given, want }) => {
    expect(createCluster().send({ verb: "create", object: given })).toMatchObject({ code: want, message: /./ });
  });
});

const serverWith = (spec) => createServer(new Kubernetes(), [new CrdModel(crd(spec))]);

test("forks of a server go their own ways, however many lie between", () => {
  const servers = [serverWith(PLAIN)];
  for (let index = 0; index < 40; index++) {
    servers.push(servers[index].fork());
    servers[index].send(request("apply", V1, { spec: { a: `kept by ${index}` } }));
    servers[index + 1].send(request("create", V1, { metadata: { name: `n${index}` } }));
  }
  for (const [index, server] of servers.slice(0, -1).entries()) {
    expect(server.send(request("get", V1)).object.spec.a).toBe(`kept by ${index}`);
    expect(server.allStored(server.kindOf(request("", V1).object))).toHaveLength(index + 1);
  }
});

describe("kubectl", () => {
  function deployed(spec, ...steps) {
    const server = serverWith(spec);
    const outcomes = steps.map(([apply, body]) => deploy(server, { object: request("", V1, body).object, apply }));
    expect(outcomes.flatMap(({ causes }) => causes)).toEqual([]);
    return outcomes.at(-1);
  }
  const [both, one] = [{ spec: { a: "x", b: "x" } }, { spec: { a: "x" } }];

  test("takes over on the server what it applied client-side", () => {
    const { object: stored, owners } = deployed(PLAIN, ["client", both], ["server", one]);
    expect(stored.spec).toEqual(one.spec);
    expect(
      owners()
        .map(({ manager }) => manager)
        .sort(),
    ).toEqual(["kubectl", "kubectl-last-applied"]);
  });

  test("and only warns if it may not remove that", () => {
    const kept = { ...PLAIN, ...rules("has(self.b)") };
    expect(deployed(kept, ["client", both], ["server", one]).object.spec).toEqual(both.spec);
  });

  test("makes a null annotation empty", () => {
    const { object: stored } = deployed(PLAIN, ["client", { metadata: { annotations: { a: null } } }]);
    expect(stored.metadata.annotations).toEqual({ a: "", [LAST_APPLIED]: expect.any(String) });
  });

  test("creates from a manifest that has a resourceVersion", () => {
    expect(deployed(PLAIN, [undefined, { metadata: { resourceVersion: "9" } }]).code).toBe(201);
  });
});

test("the controller in the docs passes its test", async () => {
  const files = blocksOf("docs/cluster.md").map(({ text }) => [/^(?:\/\/|#) (\S+)/.exec(text)[1], text]);
  const cwd = tempProject(Object.fromEntries(files));
  await build({
    entryPoints: [join(cwd, "controller.test.ts")],
    outfile: join(cwd, "test.mjs"),
    bundle: true,
    platform: "node",
    format: "esm",
    alias: { crdsmith: resolve("generator/browser.ts") },
  });
  const { status, stdout } = spawnSync(process.execPath, ["--test-reporter=tap", "test.mjs"], {
    cwd,
    encoding: "utf8",
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining("# pass 1") });
});
