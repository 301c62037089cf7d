import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeNodePools } from "./inputs.ts";
import { type Pair, removeOutput, sideBySide, timeCli, timed } from "./measure.ts";
import { CRD_GENERATE, filesIn, inScratchCopy, runNode } from "./scratch.ts";

function tool(name: string, ...args: string[]): string {
  return execFileSync(join("../shared/tools", name), args, { encoding: "utf8", stdio: "pipe" }).trim();
}

export function benchGenerate(): Promise<Pair> {
  return inScratchCopy("karpenter-aws", [], (folder) => {
    const [oursMs, peerMs] = sideBySide(
      () => timeCli(folder, ["generate"]),
      () => {
        const { inject, models, prove } = JSON.parse(tool("peer-pipeline"));
        return (inject + models + prove) * 1000;
      },
    );
    return { work: "`generate` on `karpenter-aws`", peer: "yq, crd-generate and a new API server", oursMs, peerMs };
  });
}

export function benchModels(): Promise<Pair> {
  return inScratchCopy("gateway-api", [CRD_GENERATE], (folder) => {
    const args = ["--input", ...filesIn(join(folder, "crds")), "--output", "out"];
    const [oursMs, peerMs] = sideBySide(
      () => timeCli(folder, ["generate"]),
      () => {
        removeOutput(folder);
        return timed(() => runNode(folder, "node_modules/.bin/crd-generate", args));
      },
    );
    return { work: "`generate` on `gateway-api`", peer: "crd-generate, the models alone", oursMs, peerMs };
  });
}

export function benchValidate(): Promise<Pair> {
  return inScratchCopy("karpenter-aws", [], async (folder) => {
    const bin = tool("apiserver", "bin");
    const wasRunning = existsSync(join(bin, "../../run/kubeconfig"));
    const connection = ["--kubeconfig", tool("apiserver", "start"), "--cache-dir", join(folder, "cache")];
    const kubectl = (...args: string[]): unknown =>
      execFileSync(join(bin, "kubectl"), [...connection, ...args], { cwd: folder, stdio: "pipe" });
    const crd = "expected/crds/karpenter.sh_nodepools.yaml";
    const pools = writeNodePools(folder, 2000, 2000);
    kubectl("create", "-f", crd);
    try {
      kubectl("wait", "--for=condition=Established", "-f", crd);
      // The server holds back creates in a CRD's first seconds, which would flatter us.
      kubectl("create", "--dry-run=server", "-f", pools);
      const [oursMs, peerMs] = sideBySide(
        () => timeCli(folder, ["validate", "--crds", crd, pools]),
        () => timed(() => kubectl("create", "--dry-run=server", "-f", pools)),
      );
      return { work: "`validate` of 2,000 NodePools", peer: "`kubectl create --dry-run=server`", oursMs, peerMs };
    } finally {
      if (wasRunning) kubectl("delete", "-f", crd);
      else tool("apiserver", "stop");
    }
  });
}
