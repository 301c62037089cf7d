import { type Diagnostic, hasErrors, InputError } from "../common/diagnostic.ts";
import { Silencer } from "../config/ignore.ts";
import { resolveKubernetes } from "../config/kubernetes.ts";
import { DEFAULT_MINOR, type Kubernetes } from "../kube/versions.ts";
import type { Host } from "./host.ts";
import { isInside } from "./paths.ts";
import { findConfig, loadProject, type Project } from "./project.ts";

export interface CheckOptions {
  config?: string | undefined;
  kubernetes?: string | undefined;
}

export interface CheckSettings {
  kubernetes: Kubernetes;
  silencer: Silencer;
  diagnostics: Diagnostic[];
  /** Undefined without a config. */
  project: Project | undefined;
  /** With `--config`, as opposed to found in the working folder. */
  isConfigNamed: boolean;
}

/**
 * For the commands that need no config, but take `ignore` and `kubernetes` from one. A config that was only found in
 * the working folder does not set the version for CRDs from elsewhere.
 */
export async function loadCheckSettings(
  host: Host,
  options: CheckOptions & { /** The command is yet to write the config. */ isConfigDue?: boolean },
  crdPatterns: readonly string[],
): Promise<CheckSettings> {
  const path = options.isConfigDue ? undefined : (options.config ?? findConfig(host));
  const project = path === undefined ? undefined : await loadProject(host, path);
  const isConfigNamed = options.config !== undefined;
  const isOwn =
    isConfigNamed || crdPatterns.length === 0 || crdPatterns.some((pattern) => isInside(host, ".", pattern));
  const cluster =
    project && isOwn && options.kubernetes === undefined
      ? { kubernetes: project.config.kubernetes, diagnostics: project.diagnostics }
      : resolveKubernetes(options.kubernetes ?? `1.${DEFAULT_MINOR}`);
  if (hasErrors(cluster.diagnostics)) throw new InputError(...cluster.diagnostics);
  return {
    ...cluster,
    project,
    isConfigNamed,
    silencer: new Silencer(project?.config ?? { ignore: [], locate: () => ({}) }),
  };
}
