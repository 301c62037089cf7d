import { type Diagnostic, error, InputError } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import type { Entry } from "../../config/reader.ts";
import { type CoverageTotals, coverageTotals, uncoveredRules } from "../../prove/coverage.ts";
import type { Tested } from "../../prove/suggest/index.ts";
import type { Host } from "../../workspace/host.ts";
import { displayName, STDIN } from "../../workspace/paths.ts";
import { findInputs, type Project, resolvePath } from "../../workspace/project.ts";
import { writeChanges } from "../../workspace/write.ts";

export interface Suggested {
  /** Undefined if there was no case to write. */
  file: string | undefined;
  cases: number;
  /** What the fixtures and the new cases reach together. */
  coverage: CoverageTotals;
  /** Whether the config's `fixtures` take the file in. */
  isListed: boolean;
  /** The rules that stay uncovered, and the mutants that still survive. */
  diagnostics: Diagnostic[];
}

export function checkSuggestionFile(host: Host, name: string): void {
  if (name === STDIN || /\.json$/i.test(name))
    throw new InputError(error("usage", "--suggest writes a YAML file", { hint: "Name one that ends in .yaml." }));
  if (!host.disk.entryAt(name)) return;
  const file = displayName(host, host.path.resolve(name));
  const message = `${file} exists already, and --suggest overwrites nothing`;
  throw new InputError(error("foreign-file", message, { file, hint: "Name a new file." }));
}

function filesOf(project: Project, entry: Entry<string>): string[] {
  return new InputErrors().attempt(() => findInputs(project, [entry])) ?? [];
}

/** Less the `fixtures` that match nothing yet, but name the place of the new file, as in a project that has none. */
export function withoutAwaitedFixtures(project: Project, name: string): Project {
  const { host, config } = project;
  const isAwaited = (entry: Entry<string>): boolean => {
    const place = resolvePath(project, { ...entry, value: entry.value.replace(/[^/]*(?:[*?[]|(?<!\$)\{).*/s, "") });
    return !host.path.relative(place, host.path.resolve(name)).startsWith("..") && filesOf(project, entry).length === 0;
  };
  return { ...project, config: { ...config, fixtures: config.fixtures.filter((entry) => !isAwaited(entry)) } };
}

export async function writeSuggestions(project: Project, name: string, tested: Tested): Promise<Suggested> {
  const { host, config } = project;
  const { suggest } = await import("../../prove/suggest/index.ts");
  const { cases, text, coverage, survivors } = suggest(tested);
  const path = host.path.resolve(name);
  if (cases > 0) writeChanges(host, [{ path, before: undefined, after: text }], path);
  return {
    file: cases > 0 ? displayName(host, path) : undefined,
    cases,
    coverage: coverageTotals(coverage),
    isListed: config.fixtures
      .flatMap((entry) => filesOf(project, entry))
      .map(host.disk.realPath)
      .includes(host.disk.realPath(path)),
    diagnostics: [...uncoveredRules(coverage, "no case was found that makes"), ...survivors],
  };
}
