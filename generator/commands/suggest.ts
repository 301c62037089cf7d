import type { Judge } from "../admission/types.ts";
import { type Diagnostic, error, InputError } from "../common/diagnostic.ts";
import { type Coverage, type CoverageTotals, coverageTotals, uncoveredRules } from "../prove/coverage.ts";
import type { Host } from "./host.ts";
import { displayName } from "./paths.ts";
import { findInputs, type Project } from "./project.ts";
import { writeChanges } from "./write.ts";

export interface Suggested {
  /** Undefined if there was no case to write. */
  file: string | undefined;
  cases: number;
  /** What the fixtures and the new cases reach together. */
  coverage: CoverageTotals;
  /** Whether the config's `fixtures` take the file in. */
  isListed: boolean;
  /** The rules that stay uncovered. */
  diagnostics: Diagnostic[];
}

export function refuseExistingFile(host: Host, name: string): void {
  if (!host.disk.entryAt(name)) return;
  const file = displayName(host, host.path.resolve(name));
  const message = `${file} exists already, and --suggest overwrites nothing`;
  throw new InputError(error("foreign-file", message, { file, hint: "Name a new file." }));
}

export async function writeSuggestions(
  project: Project,
  name: string,
  judge: Judge,
  covered: Coverage,
): Promise<Suggested> {
  const { host, config } = project;
  const [{ suggestCases }, { printSuggestions }] = await Promise.all([
    import("../prove/suggest.ts"),
    import("../prove/suggestion-file.ts"),
  ]);
  const suggestions = suggestCases(judge, covered, config.kubernetes);
  const { cases, coverage } = suggestions;
  const path = host.path.resolve(name);
  if (cases.length > 0) writeChanges(host, [{ path, before: undefined, after: printSuggestions(suggestions) }], path);
  return {
    file: cases.length > 0 ? displayName(host, path) : undefined,
    cases: cases.length,
    coverage: coverageTotals(coverage),
    isListed: findInputs(project, config.fixtures).map(host.disk.realPath).includes(host.disk.realPath(path)),
    diagnostics: uncoveredRules(coverage, "no case was found that makes"),
  };
}
