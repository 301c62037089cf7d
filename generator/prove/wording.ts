import type { SchemaSite } from "../config/targets.ts";
import { formatPath } from "../schema/path.ts";

/** "NodePool v1 spec.weight" */
export function describePlace({ crd, version, path }: SchemaSite): string {
  return `${crd.spec.names.kind} ${version} ${formatPath(path)}`;
}

/** A rule as people know it: by its message, else by its text. */
export function describeRule({ message, rule }: { message?: string | undefined; rule: string }): string {
  return `\`${(message || rule).trim().replace(/\s+/g, " ")}\``;
}
