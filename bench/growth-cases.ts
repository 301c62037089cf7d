import { spawnSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Json, JsonObject } from "../generator/common/json.ts";
import { REQUIRED } from "../generator/placement/terms.ts";
import { printYaml } from "../generator/yaml/print.ts";
import { writeDeepImmutable, writeFieldRules, writeObjectRules, writeTightenedRules, writeVersions } from "./dials.ts";
import type { Growth } from "./growth.ts";
import { writeLabelsConfig } from "./inputs.ts";
import { inTurn, removeOutput, timed } from "./measure.ts";
import { BUILT_CLI, inScratchCopy, KARPENTER_EXAMPLE, runNode } from "./scratch.ts";

const ZONES = ["a", "b", "c"];
const FAMILIES = ["c6i", "c7g", "m6i", "m7g", "r6i", "r7g", "g5"];
const CAPACITY = "karpenter.sh/capacity-type";
const SUGGESTED = "suggested.yaml";
const WORKLOADS_IN_TEAM = 20;

const pick = (choices: readonly string[], index: number): string => choices[index % choices.length] as string;
const times = (count: number, make: (index: number) => Json): Json[] =>
  Array.from({ length: count }, (_, at) => make(at));
const teamTaints = (team: number): Json[] =>
  team % 2 ? [{ key: "team", value: `t${team}`, effect: "NoSchedule" }] : [];

function pool(team: number): Json {
  const spec = {
    nodeClassRef: { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: "default" },
    requirements: [{ key: "karpenter.k8s.aws/instance-family", operator: "In", values: FAMILIES.slice(team % 3) }],
    taints: teamTaints(team),
  };
  const template = { metadata: { labels: { team: `t${team}` } }, spec };
  return { apiVersion: "karpenter.sh/v1", kind: "NodePool", metadata: { name: `t${team}` }, spec: { template } };
}

function node(index: number, team: number): Json {
  const [name, family, cpu] = [`n${index}`, pick(FAMILIES, index), String(4 * (1 + (index % 11)))];
  const labels = {
    "kubernetes.io/hostname": name,
    "kubernetes.io/arch": family.endsWith("g") ? "arm64" : "amd64",
    "topology.kubernetes.io/zone": pick(ZONES, index),
    "karpenter.k8s.aws/instance-family": family,
    "karpenter.k8s.aws/instance-cpu": cpu,
    "karpenter.sh/nodepool": `t${team}`,
    [CAPACITY]: index % 13 < 5 ? "spot" : "on-demand",
    team: `t${team}`,
  };
  const spec = { taints: teamTaints(team), unschedulable: index % 97 === 0 };
  return { apiVersion: "v1", kind: "Node", metadata: { name, labels }, spec };
}

function workload(index: number, team: number): Json {
  const needs = (key: string, operator: string, value: string): Json => ({
    matchExpressions: [{ key, operator, values: [value] }],
  });
  const nodeSelectorTerms = [
    [needs("topology.kubernetes.io/zone", "In", pick(ZONES, index))],
    [needs("karpenter.k8s.aws/instance-cpu", "Gt", String(index % 64)), needs("kubernetes.io/arch", "In", "arm64")],
    [needs("karpenter.k8s.aws/instance-family", "NotIn", pick(FAMILIES, index))],
    [needs("kubernetes.io/hostname", "In", `n${index}`)],
    [needs(CAPACITY, "In", "on-demand")],
  ][index % 5] as Json;
  const spec: JsonObject = {
    containers: [{ name: "main", image: "pause" }],
    nodeSelector: index % 3 ? { team: `t${team}` } : {},
    tolerations: teamTaints(team),
    affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms } } },
  };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: `w${index}` }, spec: { template: { spec } } };
}

/** So many workloads and twice as many nodes, with a team and its pool for every twenty. Returns the file's name. */
function writeFleet(folder: string, workloads: number): string {
  const teams = workloads / WORKLOADS_IN_TEAM;
  const objects = [
    ...times(teams, pool),
    ...times(2 * workloads, (index) => node(index, index % teams)),
    ...times(workloads, (index) => workload(index, Math.floor(index / WORKLOADS_IN_TEAM))),
  ];
  writeFileSync(join(folder, `fleet-${workloads}.yaml`), objects.map(printYaml).join("---\n"));
  return `fleet-${workloads}.yaml`;
}

/** The CRDs that have this many labels. Returns their folder. */
function generateWithLabels(folder: string, labels: number): string {
  removeOutput(folder);
  runNode(folder, resolve(BUILT_CLI), ["generate", "--config", writeLabelsConfig(folder, labels)]);
  cpSync(join(folder, "out/crds"), join(folder, `crds-${labels}`), { recursive: true });
  return `crds-${labels}`;
}

function timeInSmallHeap(folder: string, args: readonly string[], wantedStatus: number): number {
  // `--suggest` overwrites nothing.
  rmSync(join(folder, SUGGESTED), { force: true });
  removeOutput(folder);
  return timed(() => {
    const options = { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
    const command = ["--max-old-space-size=512", resolve(BUILT_CLI), ...args];
    const { status, stdout, stderr } = spawnSync(process.execPath, command, options);
    if (status !== wantedStatus) throw new Error(`${args.join(" ")}: exit ${status}\n${stderr || stdout.slice(-2000)}`);
  });
}

/** The work that grows with pairs of things unless care is taken, each within a heap of 512 MB. */
export function benchGrowthCases(): Promise<Growth[]> {
  return inScratchCopy(KARPENTER_EXAMPLE, [], (folder) => {
    const compare = (work: string, size: number, status: number, argsFor: (size: number) => string[]): Growth => {
      const [small, large] = [argsFor(size), argsFor(size * 10)];
      const [smallMs, largeMs] = inTurn([
        () => timeInSmallHeap(folder, small, status),
        () => timeInSmallHeap(folder, large, status),
      ]);
      return { work: `${work}, from ${size}`, smallMs, largeMs };
    };
    const halved = (size: number): string[] => [size, size / 2].map((labels) => generateWithLabels(folder, labels));
    const explain = (size: number): string[] => ["place", "--explain", writeFleet(folder, size)];
    const suggest = (config: string): string[] => ["test", "--config", config, "--suggest", SUGGESTED];
    const deep = (size: number): string[] => ["generate", "--config", writeDeepImmutable(folder, size)];
    return [
      compare("Labels in `test`", 150, 0, (size) => ["test", "--config", writeLabelsConfig(folder, size)]),
      compare("Rules in `test --suggest`, each on its field", 100, 0, (size) => suggest(writeFieldRules(folder, size))),
      compare("Rules in `test --suggest`, all on one object", 100, 0, (size) =>
        suggest(writeObjectRules(folder, size)),
      ),
      compare("Depth of an `immutable` field in `generate`", 12, 0, deep),
      compare("Versions in `lint`", 4, 1, (size) => ["lint", "--fail-on", "warning", writeVersions(folder, size)]),
      compare("Changed rules on one object in `diff`", 30, 1, (size) => ["diff", ...writeTightenedRules(folder, size)]),
      compare("Labels in a `diff` that removes half", 100, 1, (size) => ["diff", ...halved(size)]),
      compare("Workloads in `place --explain`, on twice as many nodes", 100, 1, explain),
    ];
  });
}
