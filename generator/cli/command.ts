import { Command, Option } from "commander";
import type { Diagnostic } from "../common/diagnostic.ts";

const FORMATS = ["text", "json", "github", "junit", "markdown"] as const;
export type Format = (typeof FORMATS)[number];

/** What a command found. The reporters turn it into each format. */
export interface Report {
  diagnostics: readonly Diagnostic[];
  /** A closing line, such as "3 valid, 1 invalid, 0 skipped". */
  summary?: string | undefined;
  /** More keys for the JSON object. */
  data?: Record<string, unknown> | undefined;
  /** What the text format prints before the diagnostics, such as a diff or a table. */
  text?: string | undefined;
  /** Replaces the diagnostics, and `text`, in those formats: for a command with a layout of its own. */
  replaces?: Partial<Record<"text" | "markdown", string>> | undefined;
  /** The command's product, such as YAML. In the text format it has standard output to itself. */
  product?: string | undefined;
  /** The files that were judged, so that JUnit can list those that passed. */
  files?: readonly string[] | undefined;
  /** By default the exit status is 1 if there is an error, else 0. */
  failed?: boolean | undefined;
}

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
  return new Option("--kubernetes <version>", "the cluster to judge for, from 1.30 (default: the config's, or 1.34)");
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
