import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createJudge } from "../../generator/cluster/judge.ts";
import { cloneJson, stringifyJson, valueAt } from "../../generator/common/json.ts";
import { CrdModel } from "../../generator/crd/model.ts";
import { formatPath, schemaAt } from "../../generator/crd/path.ts";
import { schemaNodes } from "../../generator/crd/walk.ts";
import { lintCrd } from "../../generator/lint/index.ts";
import { objectBuilder } from "../../generator/synthesis/objects.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { checkMutations } from "../diff/mutations.ts";
import { changesBetween, crdOf, expectEvidenceToHold, object, versionOf } from "../diff/support.ts";
import { ApiServer } from "../support/api-server.ts";
import { crdsmith, readTree, tempProject } from "../support/cli.ts";
import { serverProgram } from "../support/programs.ts";

const RULES = "x-kubernetes-validations";
const group = `diff-${process.pid}.example.com`;

const crdsIn = (folder) =>
  Object.entries(readTree(folder))
    .flatMap(([name, text]) => parseSource(name, text).documents.map(({ value }) => value))
    .filter((value) => value?.kind === "CustomResourceDefinition");
const corpus = (name) =>
  readFileSync(`../shared/corpus/${name}.jsonl`, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

const FOLDERS = [
  "karpenter-aws/expected/crds",
  "karpenter-azure/expected/crds",
  "gateway-api/crds",
  "placement/reference",
];
const realCrds = [
  ...FOLDERS.flatMap((folder) => crdsIn(`../shared/examples/${folder}`)),
  ...corpus("openshift").flatMap(({ crd, causes }) => (crd && causes.length === 0 ? [crd] : [])),
];

describe("on a real server", () => {
  let server: ApiServer;
  beforeAll(async () => {
    server = await ApiServer.start();
  });
  afterAll(() => server?.stop());
  const kubectl = (args, value) =>
    spawnSync(serverProgram("kubectl"), ["--kubeconfig", server.kubeconfig, ...args], {
      input: value && stringifyJson(value),
      encoding: "utf8",
    });

  /** Installs CRDs under another group, and gives the server's answer to the dry run of a create. */
  function install(crds, side) {
    const own = `${side}.${group}`;
    const names = crds.map(({ spec }) => `crd/${spec.names.plural}.${own}`);
    const items = crds.map((crd) => ({
      ...crd,
      metadata: { name: `${crd.spec.names.plural}.${own}` },
      spec: { ...crd.spec, group: own },
    }));
    onTestFinished(() => void kubectl(["delete", "--ignore-not-found", ...names]));
    expect(kubectl(["create", "-f", "-"], { apiVersion: "v1", kind: "List", items }).status).toBe(0);
    expect(kubectl(["wait", "--for=condition=Established", ...names]).status).toBe(0);
    return (witness) => {
      const apiVersion = `${own}/${witness.apiVersion.split("/")[1]}`;
      const { plural } = crds.find(({ spec }) => spec.names.kind === witness.kind).spec.names;
      return kubectl(
        ["create", "--raw", `/apis/${apiVersion}/${plural}?dryRun=All&fieldValidation=Strict`, "-f", "-"],
        { ...witness, apiVersion },
      );
    };
  }

  /** The AWS example, generated from an edited config. Its fixtures are left out, since they use the labels. */
  function generated(edit) {
    const files = readTree("../shared/examples/karpenter-aws");
    const cwd = tempProject({ ...files, "crdsmith.yaml": edit(files["crdsmith.yaml"].replace(/^fixtures:.*\n/m, "")) });
    expect(crdsmith(["generate"], { cwd }).status).toBe(0);
    return { cwd, run: crdsmith(["diff", "expected/crds", "out/crds", "--format", "json"], { cwd }) };
  }
  const CPU_LINE = /^.*\binstance-cpu(?![\w-]).*\n/m;

  test("a removed label breaks all four targets, and the server confirms each witness", () => {
    const { cwd, run } = generated((config) => config.replace(CPU_LINE, ""));
    expect(run.status).toBe(1);
    expect(run.json.changes.map(({ crd, path, effect }) => `${effect} ${crd} ${path}`)).toEqual([
      "breaking nodeclaims.karpenter.sh spec.requirements[].key",
      "breaking nodeoverlays.karpenter.sh spec.requirements[].key",
      "breaking nodepools.karpenter.sh spec.template.metadata.labels",
      "breaking nodepools.karpenter.sh spec.template.spec.requirements[].key",
    ]);
    const [before, after] = [
      install(crdsIn(join(cwd, "expected/crds")), "old"),
      install(crdsIn(join(cwd, "out/crds")), "new"),
    ];
    for (const { message, witness } of run.json.changes) {
      expect([message, JSON.stringify(witness)]).toEqual(
        Array(2).fill(expect.stringContaining('"karpenter.k8s.aws/instance-cpu"')),
      );
      expect(before(witness)).toMatchObject({ status: 0 });
      expect(after(witness).stderr).toContain('label domain "karpenter.k8s.aws" is restricted');
    }
  });

  test("an added label is compatible, and a moved one no change", () => {
    const added = generated((config) =>
      config.replace(CPU_LINE, (line) => line + line.replace("instance-cpu", "instance-new")),
    ).run;
    expect([added.status, added.json.changes.map(({ effect }) => effect)]).toEqual([0, Array(4).fill("compatible")]);
    const { cwd, run } = generated((config) => config.replace(new RegExp(`(${CPU_LINE.source})(.*\\n)`, "m"), "$2$1"));
    expect(readTree(join(cwd, "out/crds"))).not.toEqual(readTree(join(cwd, "expected/crds")));
    expect([run.status, run.json.changes]).toEqual([0, []]);
  });

  test("lint warns at the very byte at which kubectl apply fails", () => {
    const sized = (length) => ({
      ...crdOf([versionOf(object({}, { description: `<é>${"a".repeat(length)}` }))], { group }),
      metadata: { name: `widgets.${group}`, annotations: { note: "a" } },
    });
    const [, bytes] = /take (\d+) bytes/.exec(lintCrd(sized(300_000))[0].message);
    const longest = 300_000 - (Number(bytes) - 262_144);
    const outcome = (crd) => [lintCrd(crd).length, kubectl(["apply", "--dry-run=server", "-f", "-"], crd).status];
    expect([outcome(sized(longest)), outcome(sized(longest + 1))]).toEqual([
      [0, 0],
      [1, 1],
    ]);
  });
});

test("a valid object can be built around every node of the real CRDs", () => {
  const nodes = realCrds.flatMap((crd) => {
    const { judge } = createJudge([crd]);
    return new CrdModel(crd).served.flatMap((version) => {
      const builder = objectBuilder(version);
      return schemaNodes(version.schema).map(({ path }) => {
        const { object: built, at } = builder.withSample(path);
        const subresource = version.hasStatus && at[0] === "status" ? "status" : undefined;
        const { causes, unknownFields } = judge(built, { subresource });
        return {
          name: `${crd.metadata.name} ${formatPath(path)}`,
          isReached: causes.length + unknownFields.length === 0 && valueAt(built, at) !== undefined,
        };
      });
    });
  });
  console.log(`${nodes.length} nodes in ${realCrds.length} CRDs`);
  expect(nodes.length).toBeGreaterThan(8000);
  expect(nodes.filter(({ isReached }) => !isReached)).toEqual([]);
});

test("adding back any one real rule is mostly decided", () => {
  const counts = { breaking: 0, compatible: 0, unknown: 0 };
  const seen = new Set();
  for (const source of realCrds) {
    const crd = {
      ...source,
      spec: { ...source.spec, versions: [{ ...source.spec.versions[0], served: true, storage: true }] },
    };
    for (const { schema, path } of schemaNodes(new CrdModel(crd).versions[0].schema)) {
      for (const [index, { rule }] of (schema[RULES] ?? []).entries()) {
        if (seen.has(rule)) continue;
        seen.add(rule);
        const old = cloneJson(crd);
        schemaAt(new CrdModel(old).versions[0].schema, path)[RULES].splice(index, 1);
        const changes = changesBetween([old], [crd]);
        expectEvidenceToHold(changes, old, crd);
        counts[changes[0].effect]++;
      }
    }
  }
  console.log(`${seen.size} distinct rules:`, counts);
  expect(counts.breaking / seen.size).toBeGreaterThan(0.9);
});

test("in random changes to real CRDs, every witness holds and nothing compatible refuses", () => {
  const examples = ["karpenter", "gateway-api", "openshift"]
    .flatMap(corpus)
    .flatMap(({ object: sent, causes }) => (sent && causes.length === 0 ? [sent] : []));
  const counts = checkMutations(realCrds, { seed: Number(process.env.SEED ?? 1), numRuns: 120, examples });
  console.log("random changes:", counts);
  expect(Math.min(counts.breaking, counts.compatible)).toBeGreaterThan(counts.unknown);
  expect(counts.probes).toBeGreaterThan(5000);
});
