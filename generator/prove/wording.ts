import { formatPath } from "../crd/path.ts";
import type { SchemaSite } from "../crd/sites.ts";

/** "NodePool v1 spec.weight" */
export function describePlace({ crd, version, path }: SchemaSite, versions = version.name): string {
  return `${crd.spec.names.kind} ${versions} ${formatPath(path)}`;
}
