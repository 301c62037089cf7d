import type { Diagnostic } from "../common/diagnostic.ts";
import { prove, type Subject } from "../prove/proof.ts";
import type { Build } from "./build.ts";
import { loadFixtures } from "./fixtures.ts";
import type { Project } from "./project.ts";

/** A build with its fixtures, and the absolute paths of the files that they came from. */
export function loadSubject(project: Project, build: Build): Subject & { files: string[]; warnings: Diagnostic[] } {
  const crds = build.crds.map(({ value }) => value);
  return { config: project.config, crds, injected: build.injected, ...loadFixtures(project) };
}

/** Judges the fixtures and the derived cases. Throws an `InputError` for a fixture file that cannot be read. */
export async function proveBuild(
  project: Project,
  build: Build,
): Promise<{ diagnostics: Diagnostic[]; summary: string; files: string[] }> {
  const subject = loadSubject(project, build);
  const { diagnostics, summary } = prove(subject);
  return {
    diagnostics: build.silencer.heard([...subject.warnings, ...diagnostics], build.crds),
    summary,
    files: subject.files,
  };
}
