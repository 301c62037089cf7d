import { type Diagnostic, error, hasErrors } from "../common/diagnostic.ts";
import { reportProgress } from "../common/progress.ts";
import { countLineBreaks } from "../yaml/split.ts";
import { buildCrds } from "./build.ts";
import { type FileChange, planChanges } from "./changes.ts";
import type { Host } from "./host.ts";
import { planOutputs } from "./outputs.ts";
import { displayName } from "./paths.ts";
import { loadProject } from "./project.ts";
import { proveBuild } from "./prove.ts";
import { writeChanges } from "./write.ts";

export interface RunOptions {
  config?: string | undefined;
  check?: boolean | undefined;
}

export interface Run {
  diagnostics: Diagnostic[];
  /** Undefined if a stage failed. */
  changes?: FileChange[];
  /** What was proved, in words. */
  proof?: string;
  /** The absolute paths of the fixture files. */
  fixtures?: string[];
}

export function statusOf({ before, after }: FileChange): "created" | "updated" | "unchanged" | "removed" {
  if (before === after) return "unchanged";
  if (after === undefined) return "removed";
  return before === undefined ? "created" : "updated";
}

function driftError(host: Host, change: FileChange): Diagnostic {
  const { path, before = "", after = "" } = change;
  const problem = {
    created: "is missing",
    removed: "is no longer generated",
    updated: "is out of date",
    unchanged: "",
  };
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return error("drift", `this file ${problem[statusOf(change)]}`, {
    file: displayName(host, path),
    line: countLineBreaks(before.slice(0, same)) + 1,
    column: 1,
    hint: "Run `crdsmith generate` and commit the result.",
  });
}

/** The whole flow. Throws an `InputError` where it cannot run. */
export async function runGenerate(host: Host, { config, check }: RunOptions): Promise<Run> {
  const project = await loadProject(host, config);
  const build = await buildCrds(project);
  const diagnostics = [...project.diagnostics, ...build.diagnostics];
  if (hasErrors(diagnostics)) return { diagnostics };

  reportProgress("Proving the fixtures");
  const proof = await proveBuild(project, build);
  const proved = { proof: proof.summary, fixtures: proof.files };
  reportProgress("Emitting");
  const outputs = planOutputs(project, build);
  const plan = planChanges(project, build, outputs.files, proof.files);
  const all = [...diagnostics, ...proof.diagnostics, ...outputs.diagnostics];
  if (hasErrors(all)) return { diagnostics: all, ...proved };

  const drift = check
    ? plan.changes.filter(({ before, after }) => before !== after).map((change) => driftError(host, change))
    : [];
  if (!check) writeChanges(host, plan.changes, project.root);
  return { diagnostics: [...all, ...plan.diagnostics, ...drift], changes: plan.changes, ...proved };
}
