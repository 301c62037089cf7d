import { findCrdProblems } from "../admission/index.ts";
import { type Diagnostic, error, hasErrors, InputError } from "../common/diagnostic.ts";
import { stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { Silencer } from "../config/ignore.ts";
import { resolveKubernetes } from "../config/kubernetes.ts";
import { parseConfig } from "../config/parse.ts";
import { CONFIG_NAME, findConfig, loadProject } from "./project.ts";

export function kindOf(crd: Located<unknown>): string {
  return stringAt(crd.value, ["spec", "names", "kind"]) ?? "";
}

/** Why the server would refuse to install a CRD, each at the line of its rule or keyword. */
export function installErrors(crd: Located<unknown>, kubernetes: string, silencer: Silencer): Diagnostic[] {
  return findCrdProblems(crd.value, { kubernetes })
    .filter((problem) => !silencer.silences(kindOf(crd), problem))
    .map(({ code, message, field, path, hint }) => error(code, message, { ...crd.locate(path), field, hint }));
}

export interface CheckOptions {
  config?: string | undefined;
  kubernetes?: string | undefined;
}

/** For the commands that need no config, but take `kubernetes` and `ignore` from one if it is there. */
export async function loadCheckSettings(
  options: CheckOptions,
): Promise<{ kubernetes: string; silencer: Silencer; diagnostics: Diagnostic[] }> {
  const path = options.config ?? findConfig();
  const { config, diagnostics } = path === undefined ? parseConfig(CONFIG_NAME, "") : await loadProject(path);
  const cluster =
    options.kubernetes === undefined
      ? { kubernetes: config.kubernetes, diagnostics }
      : resolveKubernetes(options.kubernetes);
  if (hasErrors(cluster.diagnostics)) throw new InputError(...cluster.diagnostics);
  return { ...cluster, silencer: new Silencer(config) };
}
