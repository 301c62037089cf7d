import { type Diagnostic, error, hasErrors, InputError } from "../../common/diagnostic.ts";
import { reportProgress } from "../../common/progress.ts";
import { isFailure, type Report } from "../../report/report.ts";
import { buildCrds, unusedIgnores } from "../../workspace/build.ts";
import { type FileChange, statusOf, withLineFeeds } from "../../workspace/file-change.ts";
import type { Host } from "../../workspace/host.ts";
import { displayName } from "../../workspace/paths.ts";
import { loadProject } from "../../workspace/project.ts";
import { proveBuild } from "../../workspace/prove.ts";
import { countLineBreaks } from "../../yaml/split.ts";
import { planChanges } from "./changes.ts";
import { planOutputs } from "./outputs.ts";
import { againIfOvertaken, writeRecorded } from "./records.ts";

const FOREIGN_HINT = "Its text exists nowhere else, so only `generate --force` would change it.";

export interface RunOptions {
  config?: string | undefined;
  check?: boolean | undefined;
  force?: boolean | undefined;
  failOn?: Report["failOn"];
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

function driftError(host: Host, change: FileChange): Diagnostic {
  const [before, after] = [withLineFeeds(change.before ?? ""), withLineFeeds(change.after ?? "")];
  const state = {
    created: "is missing",
    removed: "is no longer generated",
    updated: "is out of date",
    unchanged: "",
  };
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return error("drift", `this file ${state[statusOf(change)]}`, {
    file: displayName(host, change.path),
    line: countLineBreaks(before.slice(0, same)) + 1,
    column: 1,
    hint: "Run `crdsmith generate` and commit the result.",
  });
}

/** The whole flow. Throws an `InputError` where it cannot run. */
export async function runGenerate(host: Host, { config, check, force, failOn }: RunOptions): Promise<Run> {
  const project = await loadProject(host, config);
  const build = await buildCrds(project, "generate");
  const diagnostics = [...project.diagnostics, ...build.diagnostics];
  if (hasErrors(diagnostics)) return { diagnostics };

  reportProgress("Proving the fixtures");
  const proof = await proveBuild(project, build);
  const proved = { proof: proof.summary, fixtures: proof.files };
  reportProgress("Emitting");
  const outputs = await planOutputs(project, build);
  const all = [
    ...diagnostics,
    ...proof.diagnostics,
    ...outputs.diagnostics,
    ...(await unusedIgnores(project.config, build, "generate")),
  ];
  return againIfOvertaken("crdsmith.lock", async () => {
    const { migration, foreign, records, ...plan } = await planChanges(project, build, outputs.files, proof.files);
    if (hasErrors(all)) return { diagnostics: all, ...proved };
    const found = [...all, ...plan.warnings];
    if (check) {
      const changes = plan.changes.map((change) =>
        change === migration ? { ...change, after: change.before } : change,
      );
      const isForeign = (drift: Diagnostic): boolean => foreign.some(({ file }) => file === drift.file);
      const drifts = changes.filter(({ before, after }) => before !== after).map((change) => driftError(host, change));
      const hinted = drifts.map((drift) => (isForeign(drift) ? { ...drift, hint: FOREIGN_HINT } : drift));
      return { diagnostics: [...found, ...hinted], changes, ...proved };
    }
    if (foreign.length > 0 && !force) throw new InputError(...foreign);
    if (found.some((one) => isFailure(one, { failOn }))) return { diagnostics: found, ...proved };
    const warnings = await writeRecorded(project, plan.changes, records);
    return { diagnostics: [...found, ...warnings], changes: plan.changes, ...proved };
  });
}
