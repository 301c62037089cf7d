import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Json, stringAt, withValueAt } from "../generator/common/json.ts";
import { printYaml } from "../generator/yaml/print.ts";
import { parseSource } from "../generator/yaml/source.ts";
import { filesIn } from "./scratch.ts";

/** Writes the AWS example's published NodePools in turn, each under a name of its own. Returns their folder. */
export function writeNodePools(example: string, count: number, perFile: number): string {
  const pools = filesIn(join(example, "fixtures/examples"))
    .flatMap((file) => parseSource(file, readFileSync(file, "utf8")).documents.map(({ value }) => value))
    .filter((value) => stringAt(value, ["kind"]) === "NodePool");
  const folder = join(example, `pools-${count}-${perFile}`);
  mkdirSync(folder, { recursive: true });
  for (let first = 0; first < count; first += perFile) {
    const documents = Array.from({ length: perFile }, (_, offset) => {
      const index = first + offset;
      return printYaml(withValueAt(pools[index % pools.length] as Json, ["metadata", "name"], `pool-${index}`));
    });
    writeFileSync(join(folder, `${first}.yaml`), documents.join("---\n"));
  }
  return folder;
}

function writeConfig(example: string, name: string, crds: string, labels: number): string {
  const domain = { name: "karpenter.k8s.aws", labels: Array.from({ length: labels }, (_, index) => `label-${index}`) };
  const output = { crds: "out/crds", helm: "out/helm", models: "out/models" };
  writeFileSync(join(example, name), printYaml({ crds, output, domains: [domain] }));
  return name;
}

/** A config for Karpenter's CRDs with this many labels. Returns its name. */
export function writeLabelsConfig(example: string, labels: number): string {
  return writeConfig(example, `labels-${labels}.yaml`, "crds", labels);
}

/** A config for this many copies of the NodePool CRD, each in a group of its own. Returns its name. */
export function writeCrdsConfig(example: string, count: number): string {
  const text = readFileSync(join(example, "crds/karpenter.sh_nodepools.yaml"), "utf8");
  const folder = `crds-${count}`;
  mkdirSync(join(example, folder));
  for (let index = 0; index < count; index++) {
    const renamed = text.replace(/(group: |name: nodepools\.)karpenter\.sh/g, `$1g${index}.example.com`);
    writeFileSync(join(example, folder, `${index}.yaml`), renamed);
  }
  return writeConfig(example, `${folder}.yaml`, folder, 24);
}
