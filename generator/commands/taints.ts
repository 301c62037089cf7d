import { auditTaints } from "../placement/taints/audit.ts";
import type { TaintOptions } from "../placement/taints/compare.ts";
import { findArguments } from "./find.ts";
import { readSources } from "./read.ts";

export interface TaintsOptions extends TaintOptions {
  /** Each is a file, folder or glob. */
  cluster: string;
  nodes: string;
}

export async function checkTaints({ cluster, nodes, ignore }: TaintsOptions): Promise<ReturnType<typeof auditTaints>> {
  const declaring = await readSources(findArguments([cluster]));
  // Standard input can be read only once.
  const listing = nodes === cluster ? declaring : await readSources(findArguments([nodes]));
  return auditTaints(declaring, listing, { ignore });
}
