import { auditTaints } from "../../placement/taints/audit.ts";
import type { TaintOptions } from "../../placement/taints/compare.ts";
import { findArguments } from "../../workspace/find.ts";
import type { Host } from "../../workspace/host.ts";
import { readSources } from "../../workspace/read.ts";

export interface TaintsOptions extends TaintOptions {
  /** Each is a file, folder or glob. */
  cluster: string;
  nodes: string;
}

export async function checkTaints(
  host: Host,
  { cluster, nodes, ignore }: TaintsOptions,
): Promise<ReturnType<typeof auditTaints>> {
  const declaring = await readSources(host, findArguments(host, [cluster]));
  // Standard input can be read only once.
  const listing = nodes === cluster ? declaring : await readSources(host, findArguments(host, [nodes]));
  return auditTaints(declaring, listing, { ignore });
}
