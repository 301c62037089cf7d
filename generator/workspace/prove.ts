import type { Diagnostic } from "../common/diagnostic.ts";
import { prove, type Subject } from "../prove/proof.ts";
import type { Build } from "./build.ts";
import { loadFixtures } from "./fixtures.ts";
import type { Project } from "./project.ts";

/** A build with its fixtures, and the absolute paths of the files that they came from. */
export function loadSubject(project: Project, build: Build): Subject & { files: string[]; diagnostics: Diagnostic[] } {
  const crds = build.crds.map(({ value }) => value);
  const outputs = build.outputs.map(({ output, installed }) => ({
    dir: output.value,
    crds: installed.map(({ crd, generated, changesSchema }) => ({
      written: crd.value,
      generated: generated.value,
      changesSchema,
    })),
  }));
  const heard: Subject["heard"] = (diagnostics) => build.silencer.heard(diagnostics, build.crds);
  return { config: project.config, crds, injected: build.injected, outputs, heard, ...loadFixtures(project) };
}

/** Judges the fixtures and the derived cases. Throws an `InputError` for a fixture file that cannot be read. */
export async function proveBuild(
  project: Project,
  build: Build,
): Promise<{ diagnostics: Diagnostic[]; summary: string; files: string[] }> {
  const subject = loadSubject(project, build);
  const { diagnostics, summary } = prove(subject);
  return {
    diagnostics: [...subject.heard(subject.diagnostics), ...diagnostics],
    summary,
    files: subject.files,
  };
}
