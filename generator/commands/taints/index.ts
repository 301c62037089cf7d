import { error } from "../../common/diagnostic.ts";
import { auditTaints } from "../../placement/taints/audit.ts";
import type { TaintOptions } from "../../placement/taints/compare.ts";
import type { Host } from "../../workspace/host.ts";
import { readArguments } from "../../workspace/read.ts";

export interface TaintsOptions extends TaintOptions {
  /** Each is a file, folder, glob or `REV:PATH`. */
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
  const audit = auditTaints(declaring, listing, { ignore });
  if (audit.nodes.some(({ status }) => status !== "unowned")) return audit;
  const { silencer } = await (await import("../../workspace/check-settings.ts")).loadCheckSettings(host, {}, []);
  const nothing = error("nothing-judged", "no node belongs to a declared group or NodePool, so none was compared", {
    hint: "Check that the nodes are of this cluster. If there may be none, `ignore` this code in crdsmith.yaml.",
    about: [{ group: "", kind: "Node", path: [] }],
  });
  return { ...audit, diagnostics: [...audit.diagnostics, ...silencer.heard([nothing], [])] };
}
