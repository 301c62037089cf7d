import type { Diagnostic } from "../common/diagnostic.ts";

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
  /** The mildest diagnostic that fails the run; by default an error. */
  failOn?: Diagnostic["severity"] | undefined;
  /** Whether the exit status is 1, where the diagnostics do not decide that. */
  failed?: boolean | undefined;
}

export function isFailure({ severity }: Diagnostic, { failOn }: Pick<Report, "failOn">): boolean {
  return severity === "error" || failOn === "warning";
}
