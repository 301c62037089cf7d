import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { crdOf, projectOf, widget, widgetSpec, withCode } from "../prove/support.ts";
import { crdsmith, readTree, tempProject, writeFiles } from "../support/cli.ts";

const server = (command) => execFileSync("../shared/tools/apiserver", [command], { encoding: "utf8" }).trim();
const namespace = `replay-${process.pid}`;
const group = `${namespace}.example.com`;
const installed = [];
let [admin, bin] = ["", ""];

function kubectl(args, input = "") {
  return execFileSync(join(bin, "kubectl"), ["--kubeconfig", admin, ...args], {
    input,
    encoding: "utf8",
    stdio: "pipe",
  });
}

function install(texts) {
  const names = kubectl(["create", "-o", "name", "-f", "-"], texts.join("\n---\n")).trim().split("\n");
  installed.push(...names);
  kubectl(["wait", "--for=condition=Established", ...names]);
}

/** The server's kubeconfig, with a namespace in its context. */
function kubeconfigIn(name) {
  const config = JSON.parse(kubectl(["config", "view", "--raw", "--flatten", "--minify", "-o", "json"]));
  config.contexts[0].context.namespace = name;
  return join(tempProject({ config: JSON.stringify(config) }), "config");
}

const replay = (cwd, kubeconfig) => crdsmith(["test", "--format", "json", "--kubeconfig", kubeconfig], { cwd });

beforeAll(() => {
  [admin, bin] = [server("start"), server("bin")];
  kubectl(["create", "namespace", namespace]);
});

afterAll(() => {
  if (installed.length > 0) kubectl(["delete", ...installed]);
  // No controller runs here to finish the deletion.
  kubectl(["delete", "namespace", namespace, "--wait=false"]);
  const finalized = { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace }, spec: { finalizers: [] } };
  kubectl(["replace", "--raw", `/api/v1/namespaces/${namespace}/finalize`, "-f", "-"], JSON.stringify(finalized));
});

test("a real server agrees on every create of the AWS example, and notices a changed config", () => {
  const regrouped = (text) =>
    text.replace(
      /(^apiVersion: |^ +apiVersion: |^ {2}group: |^ {2}name: \w+\.)karpenter\.(sh|k8s\.aws)\b/gm,
      `$1$2.${group}`,
    );
  const example = readTree("../shared/examples/karpenter-aws");
  const cwd = tempProject(Object.fromEntries(Object.entries(example).map(([name, text]) => [name, regrouped(text)])));
  expect(crdsmith(["generate"], { cwd }).status).toBe(0);
  const missing = replay(cwd, admin);
  expect([missing.status, withCode(missing.json.diagnostics, "cluster-crd").length]).toEqual([1, 4]);

  install(Object.values(readTree(join(cwd, "out/crds"))));
  const { status, json } = replay(cwd, admin);
  expect(json.diagnostics.filter(({ code }) => code !== "uncovered-rule")).toEqual([]);
  expect([status, json.cluster]).toMatchObject([0, { disagreed: 0, notChecked: 0 }]);
  expect(json.cluster.agreed).toBeGreaterThan(180);
  expect(kubectl(["get", `nodepools.sh.${group}`, "-o", "name"])).toBe("");

  const config = readFileSync(join(cwd, "crdsmith.yaml"), "utf8");
  writeFiles(cwd, { "crdsmith.yaml": config.replace("      - instance-gpu-name\n", "") });
  expect(withCode(replay(cwd, admin).json.diagnostics, "cluster-crd")).toHaveLength(3);
});

test("namespaced objects go to the context's namespace, and an answer that is no verdict is not checked", () => {
  const count = { type: "integer", format: "int64", nullable: false, maximum: 1000 };
  const crd = crdOf("Widget", { properties: { ...widgetSpec.properties, count } }, { group, scope: "Namespaced" });
  const named = (name, spec) => widget(spec, { apiVersion: `${group}/v1`, metadata: { name, namespace: "elsewhere" } });
  const refused = (spec, field) => ({ name: field, object: named("bad", spec), rejected: [{ field, message: "" }] });
  const tests = [
    refused({ size: 11 }, "spec.size"),
    refused({ shape: "flat" }, "spec.shape"),
    refused({ sise: 1 }, "spec.sise"),
    refused({ count: "many" }, "spec.count"),
  ];
  const files = { "fixtures/a.yaml": [named("new", {}), named("taken", {}), { tests }] };
  const cwd = dirname(projectOf({ crds: [crd], files }));
  install([JSON.stringify(crd)]);
  kubectl(["create", "-f", "-"], JSON.stringify({ ...named("", {}), metadata: { name: "taken", namespace } }));

  const { status, json } = replay(cwd, kubeconfigIn(namespace));
  expect([status, json.cluster]).toEqual([0, { agreed: 5, disagreed: 0, notChecked: 1 }]);
  expect(withCode(json.diagnostics, "cluster-not-checked")[0].message).toContain("AlreadyExists");
  const stored = JSON.parse(kubectl(["get", `widgets.${group}`, "-A", "-o", "json"]));
  expect(stored.items.map(({ metadata }) => metadata.name)).toEqual(["taken"]);

  const nowhere = replay(cwd, kubeconfigIn(`${namespace}-missing`));
  expect([nowhere.status, nowhere.json.cluster.disagreed]).toEqual([0, 0]);
  expect(withCode(nowhere.json.diagnostics, "cluster-not-checked")[0].message).toContain("NotFound");
});
