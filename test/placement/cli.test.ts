import { describe, expect, test } from "vitest";
import { crdsmith, tempProject } from "../support/cli.ts";
import { expr, node, nodePool, pod, term, termsOf, valuesOf } from "./support.ts";

const CONFIG = `placement:
  workloads:
    app: [{ affinityType: Hard, key: cpu, op: Gt, values: [7] }]
`;
const BEFORE = `# The shop
apiVersion: v1
kind: Service
metadata: {name: app}   # same name, other kind
---
apiVersion: v1
kind: Pod
metadata:
  name: 'app'
spec:
  containers:
    - {name: main, image: pause} # pinned
`;
const ADDED = `  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - key: cpu
                operator: Gt
                values:
                  - "7"
`;
const PLACED = [term(expr("cpu", "Gt", "7"))];
const json = JSON.stringify;

function run(args, files = {}, input = "") {
  return crdsmith(args, { cwd: tempProject({ "crdsmith.yaml": CONFIG, ...files }), input });
}

describe("place", () => {
  test.each([
    { name: "adds only the affinity", given: BEFORE, want: BEFORE + ADDED },
    { name: "leaves its own output", given: BEFORE + ADDED, want: BEFORE + ADDED },
    { name: "keeps CRLF", given: BEFORE.replaceAll("\n", "\r\n"), want: (BEFORE + ADDED).replaceAll("\n", "\r\n") },
    { name: "takes empty input", given: "", want: "" },
  ])("$name", ({ given, want }) => {
    expect(run(["place"], {}, given)).toMatchObject({ status: 0, stdout: want, stderr: "" });
  });

  test("joins files and standard input into one stream", () => {
    const { stdout } = run(
      ["place", "a.json", "-", "é b.yml"],
      { "a.json": json(pod()), "é b.yml": `\uFEFF${BEFORE}...` },
      BEFORE.trim(),
    );
    expect(
      valuesOf(stdout)
        .filter(({ kind }) => kind === "Pod")
        .map(termsOf),
    ).toEqual([PLACED, PLACED, PLACED]);
  });

  test.each([
    { first: "app", second: "other", want: [PLACED, []] },
    { first: "other", second: "app", want: [[], PLACED] },
  ])("changes one of two pods that share a spec by an anchor: $first, $second", ({ first, second, want }) => {
    const item = (name, spec) =>
      `  - apiVersion: v1\n    kind: Pod\n    metadata: {name: ${name}}\n    spec: ${spec}\n`;
    const list = `apiVersion: v1\nkind: List\nitems:\n${item(first, "&spec\n      containers: []")}${item(second, "*spec")}`;
    expect(valuesOf(run(["place"], {}, list).stdout).map(termsOf)).toEqual(want);
  });

  test.each([
    { namespace: "shop", args: ["-n", "other"], want: [PLACED, []] },
    { namespace: "other", args: [], want: [[], []] },
    { namespace: undefined, args: ["--namespace", "shop"], want: [PLACED, []] },
    { namespace: undefined, args: [], want: [undefined, ["assumed-namespace"]] },
  ])("takes the namespace $namespace before $args", ({ namespace, args, want }) => {
    const policies = [{ name: "p", when: { namespaces: ["shop"] }, require: expr("cpu", "Gt", "7") }];
    const files = { "crdsmith.yaml": json({ placement: { policies } }) };
    const { manifests, diagnostics } = run(
      ["place", "--format", "json", ...args],
      files,
      json(pod({}, { namespace })),
    ).json;
    expect([manifests ? termsOf(valuesOf(manifests)[0]) : undefined, diagnostics.map(({ code }) => code)]).toEqual(
      want,
    );
  });

  test("warns of what is no manifest on standard error, and passes it on", () => {
    expect(run(["place"], {}, "a: 1\n")).toMatchObject({
      status: 0,
      stdout: "a: 1\n",
      stderr: expect.stringContaining("not-a-manifest"),
    });
  });

  test.each([
    { args: ["good.yaml", "bad.yaml"], files: { "bad.yaml": "a: [" }, want: "bad.yaml:" },
    { args: ["good.yaml", "bad.yaml"], files: { "bad.yaml": `${BEFORE}  affinity: none\n` }, want: "bad.yaml:13:13" },
    { args: ["good.yaml", "gone.yaml"], files: {}, want: "matches nothing" },
    { args: ["good.yaml"], files: { "crdsmith.yaml": CONFIG.replace("Gt", "Gte") }, want: "crdsmith.yaml:3:" },
    { args: ["good.yaml", "-n", "a*"], files: {}, want: "namespace-name" },
    { args: ["--config", "-"], files: {}, want: "read only once" },
  ])("prints no manifest on an error: $want", ({ args, files, want }) => {
    const result = run(["place", ...args], { "good.yaml": BEFORE, ...files });
    expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(want) });
  });
});

describe("place --explain", () => {
  const files = {
    "app.yaml": BEFORE,
    "small.json": json(node("small", { cpu: "2" })),
    "pool.json": json(nodePool("large", { requirements: [expr("cpu", "In", "16")] })),
  };

  test("lists the hosts and the reasons", () => {
    expect(run(["place", "--explain", ...Object.keys(files)], files)).toMatchObject({
      status: 0,
      stdout: `Pod app
  yes  NodePool large
  no   Node small: label: needs cpu Gt [7], but the node has "2"
1 with a host, 0 without
`,
    });
  });

  const nodes = (count) => Array.from({ length: count }, (_, index) => node(`n${index}`, { odd: `${index % 2}` }));
  const pods = (...values) => values.map((odd) => pod({ nodeSelector: { odd } }, { name: `odd-${odd}` }));
  const explain = (items, ...args) =>
    crdsmith(["place", "--explain", ...args], { cwd: tempProject(), input: json({ kind: "List", items }) });

  test("needs no config, and sums up a long table unless it is asked for", () => {
    const items = [...pods("1", "2"), ...nodes(120)];
    const lines = explain(items).stdout.split("\n");
    expect(lines.slice(0, 3)).toEqual([
      "Pod odd-1: 60 Nodes (n1, n3, n5, …)",
      "Pod odd-2: no host",
      '  no   120 Nodes, such as n0: label: needs odd In [2], but the node has "0"',
    ]);
    expect(explain(items, "--all").stdout.match(/^ {2}(?:yes|no) /gm)).toHaveLength(240);
    expect(explain(items, "--format", "json").json.workloads[0].hosts).toHaveLength(120);
  });

  test("says so when even JSON lists hosts in groups", () => {
    const { diagnostics, workloads } = explain([...pods(..."1".repeat(1001)), ...nodes(1000)], "--format", "json").json;
    expect(diagnostics).toMatchObject([{ severity: "warning", code: "hosts-grouped" }]);
    expect(workloads[1000].hosts).toMatchObject([
      { kind: "Node", name: "n1", fits: true, reasons: [], count: 500 },
      { kind: "Node", name: "n0", fits: false, reasons: [{ cause: "label" }], count: 500 },
    ]);
  });

  test("a workload with no host is a finding", () => {
    const result = run(["place", "--explain", "--format", "json", "app.yaml", "small.json"], files);
    expect(result.status).toBe(1);
    expect(result.json).toMatchObject({
      diagnostics: [{ code: "no-host", file: "app.yaml", line: 9 }],
      workloads: [{ workload: "Pod app", hosts: [{ name: "small", fits: false, reasons: [{ cause: "label" }] }] }],
    });
  });
});

describe("taints", () => {
  const taints = ["a/one", "b/two"].map((key) => ({ key, effect: "NoSchedule" }));
  const items = [node("n1", { "karpenter.sh/nodepool": "p" }, { taints }), node("n2")];
  const [pools, nodes] = [json(nodePool("p")), json({ apiVersion: "v1", kind: "List", items })];

  test.each([
    { args: [], status: 1, codes: ["taint-drift", "unowned-node"] },
    { args: ["--ignore", "a/*"], status: 1, codes: ["taint-drift", "unowned-node"] },
    { args: ["--ignore", "a/*", "--ignore", "*two"], status: 0, codes: ["unowned-node"] },
  ])("with $args exits $status", ({ args, status, codes }) => {
    const result = run(
      ["taints", "--cluster", "p.json", "--nodes", "-", "--format", "json", ...args],
      { "p.json": pools },
      nodes,
    );
    expect([result.status, result.json.diagnostics.map(({ code }) => code)]).toEqual([status, codes]);
  });

  test("reads both from standard input", () => {
    const { stdout } = run(["taints", "--cluster", "-", "--nodes", "-"], {}, `${pools}\n---\n${nodes}`);
    expect(stdout).toContain("0 matching, 1 differing, 1 unowned");
  });
});
