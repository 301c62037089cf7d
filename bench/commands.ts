import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ApiServer } from "../test/support/api-server.ts";
import { writeNodePools } from "./inputs.ts";
import { inTurn, type Pair, removeOutput, timeCli, timed } from "./measure.ts";
import { CRD_GENERATE, filesIn, inScratchCopy, runNode } from "./scratch.ts";

export function benchGenerate(): Promise<Pair> {
  return inScratchCopy("karpenter-aws", [], (folder) => {
    const [oursMs, peerMs] = inTurn([
      () => timeCli(folder, ["generate"]),
      () => {
        const { inject, models, prove } = JSON.parse(
          execFileSync("../shared/tools/peer-pipeline", { encoding: "utf8", stdio: "pipe" }),
        );
        return (inject + models + prove) * 1000;
      },
    ]);
    return { work: "`generate` on `karpenter-aws`", peer: "yq, crd-generate and a new API server", oursMs, peerMs };
  });
}

export function benchModels(): Promise<Pair> {
  return inScratchCopy("gateway-api", [CRD_GENERATE], (folder) => {
    const args = ["--input", ...filesIn(join(folder, "crds")), "--output", "out"];
    const [oursMs, peerMs] = inTurn([
      () => timeCli(folder, ["generate"]),
      () => {
        removeOutput(folder);
        return timed(() => runNode(folder, "node_modules/.bin/crd-generate", args));
      },
    ]);
    return { work: "`generate` on `gateway-api`", peer: "crd-generate, the models alone", oursMs, peerMs };
  });
}

export function benchValidate(): Promise<Pair> {
  return inScratchCopy("karpenter-aws", [], async (folder) => {
    const crd = join(folder, "expected/crds/karpenter.sh_nodepools.yaml");
    const pools = writeNodePools(folder, 2000, 2000);
    const server = await ApiServer.start();
    try {
      server.kubectl(["create", "-f", crd]);
      server.kubectl(["wait", "--for=condition=Established", "-f", crd]);
      const dryRun = (): string => server.kubectl(["create", "--dry-run=server", "-f", pools]);
      // The server holds back creates in a CRD's first seconds, which would flatter us.
      dryRun();
      const [oursMs, peerMs] = inTurn([() => timeCli(folder, ["validate", "--crds", crd, pools]), () => timed(dryRun)]);
      return { work: "`validate` of 2,000 NodePools", peer: "`kubectl create --dry-run=server`", oursMs, peerMs };
    } finally {
      server.stop();
    }
  });
}
