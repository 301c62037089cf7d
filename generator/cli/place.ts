import { type Command, Option } from "commander";
import { warning } from "../common/diagnostic.ts";
import { nodeHost } from "../node/host.ts";
import type { Report } from "../report/report.ts";
import { configOption, type Format, newCommand, type Present } from "./command.ts";

interface Flags {
  config?: string;
  namespace?: string;
  explain?: boolean;
  all?: boolean;
  format: Format;
}

/** The most pairs of a workload and a host that are listed one by one: by default, with `--all`, and in JSON. */
const MOST_PAIRS = { read: 200, all: 100_000, parsed: 1_000_000 };

async function preview(paths: string[], { config, namespace }: Flags): Promise<Report> {
  const { place } = await import("../commands/place/index.ts");
  const { manifests, diagnostics } = await place(nodeHost, { config, namespace, paths });
  return { diagnostics, product: manifests, data: { manifests } };
}

async function explainHosts(paths: string[], { config, namespace, all, format }: Flags): Promise<Report> {
  const { explain } = await import("../commands/place/index.ts");
  const { explanationsText } = await import("./explanations.ts");
  const isParsed = format === "json";
  const mostPairs = isParsed ? MOST_PAIRS.parsed : MOST_PAIRS[all ? "all" : "read"];
  const { explanations, hosted, isSummary, diagnostics } = await explain(nodeHost, {
    config,
    namespace,
    paths,
    mostPairs,
  });
  const summary = `${hosted} with a host, ${explanations.length - hosted} without`;
  if (isSummary && (all || isParsed)) {
    const message = `there are over ${mostPairs} pairs of a workload and a host, so hosts are listed in groups`;
    diagnostics.push(warning("hosts-grouped", message, { hint: "To see every host, give fewer workloads at a time." }));
  }
  return {
    diagnostics,
    text: isParsed ? undefined : explanationsText(explanations, isSummary),
    data: { workloads: explanations },
    summary: isSummary && !all ? `${summary} (--all lists every host)` : summary,
  };
}

export function placeCommand(present: Present): Command {
  return newCommand("place", "apply the config's placement to manifests, and print them", [
    "crdsmith place deploy/ | kubectl apply -f -",
    "crdsmith place --explain deploy/ nodepools.yaml",
  ])
    .argument("[file...]", "files, folders or globs of manifests (default: standard input)")
    .addOption(configOption())
    .option("-n, --namespace <name>", "the namespace of workloads that name none (needed if a policy asks for it)")
    .option("--explain", "say which of the input's NodePools and Nodes can host each workload")
    .addOption(new Option("--all", "with --explain, list each host in place of a summary").implies({ explain: true }))
    .action((paths: string[], flags: Flags, command: Command) =>
      present(command, () => (flags.explain ? explainHosts : preview)(paths, flags)),
    );
}
