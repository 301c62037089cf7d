import { Option } from "commander";
import { type Diagnostic, hasErrors } from "../common/diagnostic.ts";

export interface FailOnOptions {
  failOn: Diagnostic["severity"];
}

export function failOnOption(): Option {
  return new Option("--fail-on <severity>", "the mildest finding that gives exit status 1")
    .choices(["error", "warning"])
    .default("error");
}

/** For a report's `failed`. */
export function fails(diagnostics: readonly Diagnostic[], { failOn }: FailOnOptions): boolean {
  return failOn === "warning" ? diagnostics.length > 0 : hasErrors(diagnostics);
}
