import { type Command, Option } from "commander";
import { formatPatch, OMIT_HEADERS, structuredPatch } from "diff";
import { type Run, type RunOptions, runGenerate } from "../commands/generate/index.ts";
import { watch } from "../commands/generate/watch.ts";
import { counted } from "../common/wording.ts";
import { nodeHost } from "../node/host.ts";
import { oneLine } from "../report/escape.ts";
import type { Report } from "../report/report.ts";
import { type FileChange, statusOf, withLineFeeds } from "../workspace/file-change.ts";
import { displayName } from "../workspace/paths.ts";
import { configOption, newCommand, type Present } from "./command.ts";
import { failOnOption } from "./fail-on.ts";

/** Past this, finding the shortest diff takes longer than anyone would read it. */
const MOST_CHANGED_LINES = 4000;

function unifiedDiff({ path, before, after }: FileChange): string {
  const name = oneLine(displayName(nodeHost, path)).replace(/^\//, "");
  const header = `--- ${before === undefined ? "/dev/null" : `a/${name}`}\n+++ ${after === undefined ? "/dev/null" : `b/${name}`}\n`;
  const limit = before && after ? MOST_CHANGED_LINES : Number.POSITIVE_INFINITY;
  const patch = structuredPatch("", "", withLineFeeds(before ?? ""), withLineFeeds(after ?? ""), "", "", {
    context: 3,
    maxEditLength: limit,
  });
  return header + (patch ? formatPatch(patch, OMIT_HEADERS) : `(more than ${MOST_CHANGED_LINES} lines differ)\n`);
}

function reportOf({ diagnostics, changes, proof, fixtures = [] }: Run, check: boolean): Report {
  const closing = (outcome: string): string => [proof, outcome].filter(Boolean).join("; ");
  const judged = [...fixtures, ...(changes ?? []).map(({ path }) => path)].map((path) => displayName(nodeHost, path));
  if (!changes) return { diagnostics, files: judged, summary: closing("nothing was written") };
  const changed = changes.filter((change) => statusOf(change) !== "unchanged");
  const rest = changes.length - changed.length;
  const outcome = check
    ? `${counted(changed.length, "file")} out of date, ${rest} up to date`
    : `${counted(changed.length, "file")} changed, ${rest} unchanged`;
  const describe = (change: FileChange): string =>
    `${statusOf(change)} ${oneLine(displayName(nodeHost, change.path))}\n`;
  return {
    diagnostics,
    files: judged,
    summary: closing(outcome),
    text: changed.map(check ? unifiedDiff : describe).join(""),
    data: { files: changes.map((change) => ({ path: displayName(nodeHost, change.path), status: statusOf(change) })) },
  };
}

export function generateCommand(present: Present): Command {
  return newCommand("generate", "inject the rules, prove the fixtures, and write the CRDs, models and policies", [
    "crdsmith generate",
    "crdsmith generate --check --format github",
  ])
    .addOption(configOption())
    .option("--check", "write nothing; print a diff and exit 1 if the output is out of date")
    .option("--force", "also replace or remove files whose text exists nowhere else")
    .addOption(failOnOption())
    .addOption(new Option("--watch", "run again whenever an input changes"))
    .action(async (options: RunOptions & { watch?: boolean }, command: Command) => {
      const once = async (): Promise<string[]> => {
        let run: Run | undefined;
        await present(command, async () => {
          run = await runGenerate(nodeHost, options);
          return { ...reportOf(run, options.check ?? false), failOn: options.failOn };
        });
        if (options.watch) process.stderr.write("Watching for changes. Press Ctrl-C to stop.\n");
        return run?.fixtures ?? [];
      };
      await (options.watch ? watch(nodeHost, options.config, once) : once());
    });
}
