import * as crdsmith from "crdsmith";
import { v1 } from "./out/models/acme.io/index.js";
import { defineShelf, type Shelf, type StoredShelf, validateShelf } from "./out/models/acme.io/v1/Shelf.js";
import { workloads } from "./out/models/workloads.js";

export async function run(crd: crdsmith.JsonObject, config: string) {
  const shelf: Shelf = defineShelf({ metadata: { name: "a" }, spec: { key: "acme.io/team" } });
  // @ts-expect-error: the domain has no such label
  const unlisted = defineShelf({ metadata: { name: "a" }, spec: { key: "acme.io/other" } });
  const checked = validateShelf(shelf);
  const stored: StoredShelf | undefined = checked.ok ? checked.object : undefined;
  const validator: crdsmith.Validator = crdsmith.createValidator([crd], { kubernetes: "1.31" });
  const { causes, unknownFields, object } = validator.validate(
    { ...shelf, extra: 1 },
    { old: { ...shelf, spec: { height: 2 } } },
  );
  const generated: crdsmith.GenerateResult = await crdsmith.generate({ config, check: true });
  const taints = [
    crdsmith.noScheduleTaint("a", "b"),
    crdsmith.noExecuteTaint("c"),
    crdsmith.preferNoScheduleTaint("d"),
  ];
  const pool = {
    apiVersion: "karpenter.sh/v1",
    kind: "NodePool",
    metadata: { name: "p" },
    spec: { template: { spec: { taints } } },
  };
  const node = { apiVersion: "v1", kind: "Node", metadata: { name: "n", labels: { "karpenter.sh/nodepool": "p" } } };
  return {
    exports: Object.keys(crdsmith),
    stored,
    refused: validateShelf(unlisted).causes,
    crate: v1.defineCrate({ metadata: { name: "a" } }),
    installs: crdsmith.checkCrd(crd, { kubernetes: "1.30" }).causes,
    update: { causes, unknownFields, object },
    files: generated.files.length,
    affinities: [
      workloads.cache,
      crdsmith.buildAffinity([{ affinityType: "Soft", weight: 5, key: "a", op: "Exists" }]),
    ],
    group: crdsmith.taintedWorkerGroup("batch", [crdsmith.controlPlaneTaint()]),
    taints: crdsmith.checkNodePoolTaints([pool], [node], { ignore: ["c"] }),
  };
}
