import { InputError } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { localEntries } from "../../config/sources.ts";
import type { Host } from "../../workspace/host.ts";
import { CONFIG_NAME, findConfig, findInputs, loadProject } from "../../workspace/project.ts";

const POLL_MS = 250;

/** Empty for a file that is missing or out of reach, which the run reports. */
function stamp(host: Host, path: string): string {
  return new InputErrors().attempt(() => host.disk.stat(path)?.stamp) ?? "";
}

/** Each input with a stamp that changes when it does. Globs are matched anew, so a new file counts too. */
async function snapshot(host: Host, config: string | undefined, more: Iterable<string>): Promise<Map<string, string>> {
  const paths = [host.path.resolve(config ?? findConfig(host) ?? CONFIG_NAME), ...more];
  try {
    const project = await loadProject(host, config);
    paths.push(
      ...findInputs(project, [
        ...localEntries(project.config.crds),
        ...project.config.fixtures,
        ...project.config.policies,
      ]),
    );
  } catch (thrown) {
    // The run reports it; the watch goes on until it is corrected.
    if (!(thrown instanceof InputError)) throw thrown;
  }
  return new Map(paths.map((path) => [path, stamp(host, path)]));
}

/**
 * Runs `run` now and after each change to an input, for ever. `run` returns the further files that it read.
 * It polls, which also works for editors that replace files, for folders that come and go, and on network mounts.
 */
export async function watch(
  host: Host,
  config: string | undefined,
  run: () => Promise<readonly string[]>,
): Promise<never> {
  const more = new Set<string>();
  for (;;) {
    // Taken before the run, so that an edit made during it is not missed.
    const seen = await snapshot(host, config, more);
    for (const path of await run()) {
      if (seen.has(path)) continue;
      more.add(path);
      seen.set(path, stamp(host, path));
    }
    let now: Map<string, string>;
    do {
      await host.sleep(POLL_MS);
      now = await snapshot(host, config, more);
    } while (now.size === seen.size && [...now].every(([path, mark]) => seen.get(path) === mark));
  }
}
