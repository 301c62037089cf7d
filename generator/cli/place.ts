import type { Command } from "commander";
import { nodeHost } from "../node/host.ts";
import type { Explanation } from "../placement/explain/explain.ts";
import { oneLine } from "../report/escape.ts";
import type { Report } from "../report/report.ts";
import { configOption, newCommand, type Present } from "./command.ts";

/** A heading for each workload, then the hosts that fit, then a line for each reason against the others. */
function formatExplanations(explanations: readonly Explanation[]): string {
  return explanations
    .flatMap(({ workload, hosts }) => [
      workload,
      ...hosts.filter(({ fits }) => fits).map(({ kind, name }) => `  yes  ${kind} ${name}`),
      ...hosts.flatMap(({ kind, name, reasons }) =>
        reasons.map(({ cause, message }) => `  no   ${kind} ${name}: ${cause}: ${message}`),
      ),
    ])
    .map(oneLine)
    .join("\n");
}

async function preview(paths: string[], config: string | undefined): Promise<Report> {
  const { place } = await import("../commands/place.ts");
  const { manifests, diagnostics } = await place(nodeHost, { config, paths });
  return { diagnostics, product: manifests, data: { manifests } };
}

async function explainHosts(paths: string[], config: string | undefined): Promise<Report> {
  const { explain } = await import("../commands/place.ts");
  const { hasHost } = await import("../placement/explain/explain.ts");
  const { explanations, diagnostics } = await explain(nodeHost, { config, paths });
  const hosted = explanations.filter(hasHost).length;
  return {
    diagnostics,
    text: formatExplanations(explanations),
    data: { workloads: explanations },
    summary: `${hosted} with a host, ${explanations.length - hosted} without`,
  };
}

export function placeCommand(present: Present): Command {
  return newCommand("place", "apply the config's placement to manifests, and print them", [
    "crdsmith place deploy/ | kubectl apply -f -",
    "crdsmith place --explain deploy/ nodepools.yaml",
  ])
    .argument("[file...]", "files, folders or globs of manifests (default: standard input)")
    .addOption(configOption())
    .option("--explain", "say which of the input's NodePools and Nodes can host each workload")
    .action((paths: string[], options: { config?: string; explain?: boolean }, command: Command) =>
      present(command, () => (options.explain ? explainHosts : preview)(paths, options.config)),
    );
}
