import { auditTaints } from "../../placement/taints/audit.ts";
import type { TaintOptions } from "../../placement/taints/compare.ts";
import type { Host } from "../../workspace/host.ts";
import { readArguments } from "../../workspace/read.ts";

export interface TaintsOptions extends TaintOptions {
  /** Each is a file, folder or glob. */
  cluster: string;
  nodes: string;
}

export async function checkTaints(
  host: Host,
  { cluster, nodes, ignore }: TaintsOptions,
): Promise<ReturnType<typeof auditTaints>> {
  const declaring = await readArguments(host, [cluster]);
  // Standard input can be read only once.
  const listing = nodes === cluster ? declaring : await readArguments(host, [nodes]);
  return auditTaints(declaring, listing, { ignore });
}
