import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { validate } from "../../generator/commands/validate/index.ts";
import { kindRows, NEWEST_TABULATED } from "../../generator/kube/tables/kinds.ts";
import { structRows } from "../../generator/kube/tables/structs.ts";
import { OLDEST_MINOR } from "../../generator/kube/versions.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { tempProject } from "../support/cli.ts";
import { widgetYaml } from "../support/widgets.ts";

function yaml(type: string, body = "", metadata = "name: a") {
  const [apiVersion, kind] = type.split(" ");
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { ${metadata} }\n${body}\n`;
}
const pod = (container: string) => yaml("v1 Pod", `spec: { containers: [{ name: a, ${container} }] }`);

async function run(text: string, { config = "{}", ...request } = {}) {
  const dir = tempProject({ "m.yaml": text, "crdsmith.yaml": config });
  const result = await validate(nodeHost, [join(dir, "m.yaml")], { ...request, config: join(dir, "crdsmith.yaml") });
  return { ...result, said: result.diagnostics.map(({ code, message }) => `${code}: ${message}`) };
}

describe("a kind and its version", () => {
  test.each([
    ["apps/v1 Deploymnet", 'unknown-kind: Kubernetes has no kind "Deploymnet" in apps; did you mean "Deployment"?'],
    ["v1 configmap", 'unknown-kind: Kubernetes has no kind "configmap" in v1; did you mean "ConfigMap"?'],
    ["extensions/v1beta1 Ingress", "removed in Kubernetes 1.22; use networking.k8s.io/v1"],
    ["autoscaling/v2beta2 HorizontalPodAutoscaler", "removed in Kubernetes 1.26; use autoscaling/v2"],
    ["events.k8s.io/v1beta1 Event", "use events.k8s.io/v1"],
    ["policy/v1beta1 PodSecurityPolicy", "removed in Kubernetes 1.25; use Pod Security Admission"],
    ["flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema", "removed in Kubernetes 1.32; use flowcontrol"],
    ["admissionregistration.k8s.io/v1 MutatingAdmissionPolicy", "needs Kubernetes 1.36, not 1.34; use"],
    ["apps/v2 Deployment", 'unknown-version: Kubernetes has no Deployment in "apps/v2"; use apps/v1'],
    ["v1 Deployment", "use apps/v1"],
    ["apps Deployment", "use apps/v1"],
    ["core/v1 Pod", "use v1"],
    ["networking.k8.io/v1 Ingress", "use networking.k8s.io/v1"],
  ])("%s is refused", async (type, want) => {
    expect(await run(yaml(type), { requireCrds: false })).toMatchObject({
      said: [expect.stringContaining(want)],
      counts: { invalid: 1, checked: 0 },
    });
  });

  test("is that of the cluster", async () => {
    const text = yaml("flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema");
    expect(await run(text, { kubernetes: "1.31" })).toMatchObject({ said: [], counts: { checked: 1, valid: 0 } });
  });

  test("can be ignored, and is then skipped", async () => {
    const config = "ignore: [{ code: unknown-kind, kinds: [Route] }]";
    const { said, counts } = await run(`${yaml("v1 Route")}---\n${yaml("v1 Service")}`, { config });
    expect([said, counts]).toMatchObject([[], { skipped: 1, checked: 1 }]);
  });

  test("of another project may have a built-in's name", async () => {
    expect((await run(yaml("serving.knative.dev/v1 Service"))).diagnostics).toMatchObject([{ code: "missing-crd" }]);
  });

  test("is found beside a CRD in its group", async () => {
    const crd = widgetYaml().replaceAll("example.com", "networking.k8s.io");
    const { diagnostics } = await run(`${crd}---\n${yaml("networking.k8s.io/v1 Ingress", "spek: {}")}`);
    expect(diagnostics.filter(({ object }) => object?.kind === "Ingress")).toMatchObject([{ code: "unknown-field" }]);
  });

  test("of a tool's settings is skipped", async () => {
    const types = ["v1 Config", "kubelet.config.k8s.io/v1beta1 KubeletConfiguration", "v1 Namespace"];
    const { said, counts } = await run(types.map((type) => yaml(type)).join("---\n"));
    expect([said, counts]).toMatchObject([[], { skipped: 2, checked: 1 }]);
  });
});

// kube-apiserver 1.34.3 gave the same answer to each of these, in a dry run with strict field validation.
describe("fields and metadata", () => {
  test.each([
    pod("image: a, ports: null, env: [{ name: A, value: null }]"),
    pod('image: a, resources: { limits: { cpu: 0.5, memory: " 1e3 " } }'),
    pod("image: a, ports: [{ containerPort: 80.0 }], livenessProbe: { tcpSocket: { port: http } }"),
    yaml("v1 Secret", 'data: { a: "", b: "YW\\nJj\\n", c: [1, 255], d: null }'),
    yaml("apps/v1 ControllerRevision", "data: { any: [thing] }\nrevision: 9007199254740993"),
    yaml("rbac.authorization.k8s.io/v1 ClusterRole", "", 'name: "system:A_b", namespace: Not_Used'),
    yaml("policy/v1 PodDisruptionBudget", "", "name: A_B, generation: -1"),
    yaml("v1 ConfigMap", "", "generateName: a-, creationTimestamp: null, labels: { a: null }"),
    yaml("v1 LimitRange", "", ""),
    yaml("/v1 ConfigMap"),
    yaml("authentication.k8s.io/v1 SelfSubjectReview", "", ""),
  ])("the server takes %j", async (text) => {
    expect(await run(text)).toMatchObject({ said: [], counts: { checked: 1, valid: 0 } });
  });

  test.each([
    [pod("imagePullpolicy: Never"), "spec.containers[0].imagePullpolicy", 'did you mean "imagePullPolicy"?'],
    [pod("constructor: null"), "spec.containers[0].constructor", "unknown field"],
    [pod("env: [{ name: A, value: 1 }]"), "spec.containers[0].env[0].value", "must be a string, but is 1"],
    [pod("args: a"), "spec.containers[0].args", "must be a list"],
    [pod("resources: []"), "spec.containers[0].resources", "must be a mapping"],
    [pod('tty: "true"'), "spec.containers[0].tty", "must be true or false"],
    [pod("resources: { limits: { memory: 1GB } }"), "spec.containers[0].resources.limits.memory", "a quantity"],
    [pod('resources: { limits: { cpu: "1\\n" } }'), "spec.containers[0].resources.limits.cpu", "a quantity"],
    [yaml("apps/v1 Deployment", "spec: { replicas: 2147483648 }"), "spec.replicas", "32 bits"],
    [yaml("policy/v1 PodDisruptionBudget", "spec: { minAvailable: 0.5 }"), "spec.minAvailable", "or an integer"],
    [yaml("coordination.k8s.io/v1 Lease", 'spec: { renewTime: "2026-01-01T00:00:00Z" }'), "spec.renewTime", "a time"],
    [yaml("v1 ConfigMap", "data: { a: yes }"), "data.a", "must be a string, but is true"],
    [yaml("v1 ConfigMap", "", "name: 1"), "metadata.name", "must be a string"],
    [yaml("v1 ConfigMap", "", ""), "metadata.name", "Required value"],
    [yaml("v1 ConfigMap", "", "name: A_B"), "metadata.name", "RFC 1123 subdomain"],
    [yaml("v1 ConfigMap", "", "name: a, labels: { a: b c }"), "metadata.labels", "a valid label"],
    [yaml("v1 Namespace", "", "name: a.b"), "metadata.name", "must not contain dots"],
    [yaml("v1 Service", "", "name: 1a"), "metadata.name", "DNS-1035"],
    [yaml("rbac.authorization.k8s.io/v1 Role", "", "name: a/b"), "metadata.name", "may not contain '/'"],
  ])("the server refuses %j", async (text, field, message) => {
    expect(await run(text)).toMatchObject({
      diagnostics: [{ severity: "error", field, message: expect.stringContaining(message) }],
      counts: { invalid: 1 },
    });
  });
});

test("a field and a Service's name follow the cluster's version", async () => {
  const text = yaml("v1 Pod", "spec: { hostnameOverride: a }");
  expect((await run(text)).said).toEqual([]);
  expect((await run(text, { kubernetes: "1.33" })).said).toEqual([expect.stringContaining("needs Kubernetes 1.34")]);
  expect((await run(yaml("v1 Service", "", "name: 1a"), { kubernetes: "1.36" })).said).toEqual([]);
});

test("the items of a List are checked, even if it has a name", async () => {
  const list = yaml("v1 List", "items: [{ apiVersion: v1, kind: ConfigMap, metadata: { name: a }, date: {} }]");
  expect((await run(list)).diagnostics).toMatchObject([{ field: "date" }]);
});

test("an unknown field that is null is not sent by a client-side apply", async () => {
  const text = yaml("v1 ConfigMap", "extra:");
  expect((await run(text, { apply: "client" })).said).toEqual([]);
  expect((await run(text)).said).toEqual(['unknown-field: unknown field "extra"']);
});

test("a Secret's value is not repeated", async () => {
  const { diagnostics } = await run(yaml("v1 Secret", "data: { password: hunter-2 }"));
  expect(diagnostics).toMatchObject([{ field: "data.password", message: "must be base64 text", line: 4 }]);
  expect(JSON.stringify(diagnostics)).not.toContain("hunter");
  expect((await run(yaml("v1 Secret", "data:\n  a: ${A}"))).diagnostics[0].hint).toContain("--placeholders");
});

test.each([
  [yaml("v1 Pod", "spec: { futureField: 1 }"), "unchecked-built-in"],
  [yaml("apps/v1 FutureKind"), "unchecked-built-in"],
  [yaml("apps/v2 Deployment"), "unchecked-built-in"],
  [yaml("lifecycle.k8s.io/v1alpha1 Eviction"), "unchecked-built-in"],
  [yaml("v1 Pod", "spec: { contianers: [] }"), "unknown-field"],
  [yaml("v1 Pod", "spec: { containers: 1 }"), "invalid"],
  [yaml("apps/v1 Deploymnet"), "unknown-kind"],
  [yaml("batch/v1beta1 CronJob"), "unknown-version"],
])("past the table, %j gives %s", async (text, code) => {
  const { diagnostics } = await run(text, { kubernetes: `1.${NEWEST_TABULATED + 1}` });
  const severity = code === "unchecked-built-in" ? "warning" : "error";
  expect(diagnostics.filter((one) => one.code !== "nothing-judged")).toMatchObject([{ code, severity }]);
});

test("the tables begin with the oldest version, and define each struct that they name", () => {
  const structs = structRows();
  const ofFields = Object.values(structs).flatMap((row) => row.split(" ").flatMap((one) => one.split(":")[1] ?? []));
  const named = [...kindRows().map((row) => row[2]), ...ofFields].map((shape) => shape.replace(/^\W+/, ""));
  const scalars = "any bool bytes int32 int64 intOrString microTime quantity string time".split(" ");
  expect([...new Set(named)].filter((shape) => !(shape in structs)).sort()).toEqual(scalars);
  expect(Math.min(...kindRows().map((row) => row[4]))).toBe(OLDEST_MINOR);
});

test.each([
  { type: "v1 ConfigMap", key: "data", size: 1_600_000, want: ["too-large"] },
  { type: "v1 ConfigMap", key: "data", size: 1_000_000, want: [] },
  { type: "v1 Secret", key: "data", size: 2_200_000, want: ["too-large"] },
  { type: "v1 ConfigMap", key: "binaryData", size: 1_600_000, want: [] },
])("a $type with $size characters of $key is held to etcd's limit", async ({ type, key, size, want }) => {
  const { diagnostics } = await run(yaml(type, `${key}: { a: ${"A".repeat(size)} }`));
  expect(diagnostics.map(({ code }) => code)).toEqual(want);
});
