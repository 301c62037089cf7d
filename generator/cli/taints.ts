import type { Command } from "commander";
import type { TaintsOptions } from "../commands/taints/index.ts";
import { nodeHost } from "../node/host.ts";
import type { Report } from "../report/report.ts";
import { newCommand, type Present } from "./command.ts";

async function compare(options: TaintsOptions): Promise<Report> {
  const { checkTaints } = await import("../commands/taints/index.ts");
  const { nodes, diagnostics } = await checkTaints(nodeHost, options);
  const count = (wanted: string): number => nodes.filter(({ status }) => status === wanted).length;
  const summary = `${count("matches")} matching, ${count("differs")} differing, ${count("unowned")} unowned`;
  return { diagnostics, summary, data: { nodes } };
}

export function taintsCommand(present: Present): Command {
  return newCommand("taints", "compare nodes with the taints that were declared for them", [
    "kubectl get nodes -o json | crdsmith taints --cluster cluster.yaml --nodes -",
    "crdsmith taints --cluster nodepools/ --nodes nodes.yaml --ignore 'node.kubernetes.io/*'",
  ])
    .requiredOption("--cluster <file>", "an EKS Anywhere Cluster, or Karpenter NodePools")
    .requiredOption("--nodes <file>", "nodes, as `kubectl get nodes -o json` or `-o yaml` prints them")
    .option("--ignore <key...>", "taint keys to leave out; * and ? are wildcards")
    .action((options: TaintsOptions, command: Command) => present(command, () => compare(options)));
}
