import { checkOptions } from "../common/arguments.ts";
import { type Diagnostic, error, type Location, warning } from "../common/diagnostic.ts";
import {
  type ClusterOptions,
  Kubernetes,
  LATEST_MINOR,
  OLDEST_MINOR,
  parseKubernetesVersion,
} from "../kube/versions.ts";

/** The version to judge by, for what a user wrote in the config or after `--kubernetes`. */
export function resolveKubernetes(
  text: string,
  writtenAt: () => Location = () => ({}),
): { kubernetes: Kubernetes; diagnostics: Diagnostic[] } {
  const minor = parseKubernetesVersion(text);
  if (minor === undefined || minor < OLDEST_MINOR) {
    const usual = new Kubernetes();
    const message = `the Kubernetes version must be 1.${OLDEST_MINOR} or later, such as "${usual}", but is "${text}"`;
    return { kubernetes: usual, diagnostics: [error("kubernetes-version", message, writtenAt())] };
  }
  if (minor <= LATEST_MINOR) return { kubernetes: new Kubernetes(minor), diagnostics: [] };
  const latest = new Kubernetes(LATEST_MINOR);
  const message = `Kubernetes 1.${minor} is judged as ${latest}, the latest that this crdsmith knows`;
  return { kubernetes: latest, diagnostics: [warning("kubernetes-version", message, writtenAt())] };
}

/** For a function of the library that has diagnostics. A bad version throws, as it does in the others. */
export function versionOption(options: ClusterOptions): ReturnType<typeof resolveKubernetes> {
  checkOptions(options, { kubernetes: "anything" });
  const kubernetes = Kubernetes.named(options.kubernetes);
  return resolveKubernetes(options.kubernetes ?? String(kubernetes));
}
