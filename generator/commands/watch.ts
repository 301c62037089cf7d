import { statSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../common/diagnostic.ts";
import { CONFIG_NAME, findConfig, findInputs, loadProject } from "./project.ts";

const POLL_MS = 250;

function stamp(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

/** Each input with a stamp that changes when it does. Globs are matched anew, so a new file counts too. */
async function snapshot(config: string | undefined, more: Iterable<string>): Promise<Map<string, string>> {
  const paths = [resolve(config ?? findConfig() ?? CONFIG_NAME), ...more];
  try {
    const project = await loadProject(config);
    paths.push(...findInputs(project, [...project.config.crds, ...project.config.fixtures]));
  } catch (thrown) {
    // The run reports it; the watch goes on until it is corrected.
    if (!(thrown instanceof InputError)) throw thrown;
  }
  return new Map(paths.map((path) => [path, stamp(path)]));
}

/**
 * Runs `run` now and after each change to an input, for ever. `run` returns the further files that it read.
 * It polls, which also works for editors that replace files, for folders that come and go, and on network mounts.
 */
export async function watch(config: string | undefined, run: () => Promise<readonly string[]>): Promise<never> {
  const more = new Set<string>();
  for (;;) {
    // Taken before the run, so that an edit made during it is not missed.
    const seen = await snapshot(config, more);
    for (const path of await run()) {
      if (seen.has(path)) continue;
      more.add(path);
      seen.set(path, stamp(path));
    }
    let now: Map<string, string>;
    do {
      await sleep(POLL_MS);
      now = await snapshot(config, more);
    } while (now.size === seen.size && [...now].every(([path, mark]) => seen.get(path) === mark));
  }
}
