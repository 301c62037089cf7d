import { type Diagnostic, hasErrors, InputError } from "../common/diagnostic.ts";
import { Silencer } from "../config/ignore.ts";
import { resolveKubernetes } from "../config/kubernetes.ts";
import { parseConfig } from "../config/parse.ts";
import type { Host } from "./host.ts";
import { isInside } from "./paths.ts";
import { CONFIG_NAME, findConfig, loadProject } from "./project.ts";

export interface CheckOptions {
  config?: string | undefined;
  kubernetes?: string | undefined;
}

/**
 * For the commands that need no config, but take `ignore` and `kubernetes` from one. A config that was only found in
 * the working folder does not set the version for CRDs from elsewhere.
 */
export async function loadCheckSettings(
  host: Host,
  options: CheckOptions,
  crdPatterns: readonly string[],
): Promise<{ kubernetes: string; silencer: Silencer; diagnostics: Diagnostic[] }> {
  const path = options.config ?? findConfig(host);
  const defaults = parseConfig(CONFIG_NAME, "");
  const loaded = path === undefined ? defaults : await loadProject(host, path);
  const isOwn = options.config !== undefined || crdPatterns.some((pattern) => isInside(host, ".", pattern));
  const { config, diagnostics } = isOwn ? loaded : defaults;
  const cluster =
    options.kubernetes === undefined
      ? { kubernetes: config.kubernetes, diagnostics }
      : resolveKubernetes(options.kubernetes);
  if (hasErrors(cluster.diagnostics)) throw new InputError(...cluster.diagnostics);
  return { ...cluster, silencer: new Silencer(loaded.config) };
}
