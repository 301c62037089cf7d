import { Command, Option } from "commander";
import { DEFAULT_MINOR, LATEST_MINOR, OLDEST_MINOR } from "../kube/versions.ts";
import type { Report } from "../report/report.ts";

const FORMATS = ["text", "json", "github", "junit", "markdown"] as const;
export type Format = (typeof FORMATS)[number];

/** Runs a command's work, prints its report or its `InputError`, and sets the exit status. */
export type Present = (command: Command, work: () => Promise<Report>) => Promise<void>;

/** A command with `--format` and an example in its help. Load its work with `import()`, to keep start-up short. */
export function newCommand(name: string, description: string, examples: readonly string[]): Command {
  return new Command(name)
    .description(description)
    .addOption(new Option("--format <format>", "how to print the report").choices(FORMATS).default("text"))
    .addHelpText(
      "after",
      `\nExample${examples.length > 1 ? "s" : ""}:\n${examples.map((line) => `  ${line}`).join("\n")}`,
    );
}

export function configOption(): Option {
  return new Option("--config <file>", "the config to read (default: crdsmith.yaml)");
}

export function kubernetesOption(): Option {
  return new Option(
    "--kubernetes <version>",
    `the cluster to judge for, 1.${OLDEST_MINOR} to 1.${LATEST_MINOR} (default: the config's, or 1.${DEFAULT_MINOR})`,
  );
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
