import type { SchemaSite } from "../config/targets.ts";
import { formatPath } from "../crd/path.ts";

/** "NodePool v1 spec.weight" */
export function describePlace({ crd, version, path }: SchemaSite): string {
  return `${crd.spec.names.kind} ${version} ${formatPath(path)}`;
}
