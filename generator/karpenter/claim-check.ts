import { refusalCauses } from "../admission/diagnostics.ts";
import type { Judge } from "../admission/types.ts";
import { createJudge } from "../cluster/judge.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { type Json, stringAt, valueAt } from "../common/json.ts";
import { splitApiVersion } from "../crd/kinds.ts";
import { formatJsonPath } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { type Claim, claimOf, originOf, type Release } from "./claim.ts";
import { isKarpenters, NODE_CLASS_REF, type NodeSelection } from "./pool.ts";

export interface ClaimCluster {
  crds: readonly Crd[];
  judge: Judge;
  kubernetes: Kubernetes;
}

const OPERATORS = "schema openAPIV3Schema properties spec properties requirements items properties operator enum";
const REFUSED = "the server refuses this pool's NodeClaims";
const CLASS_HINT = "Each NodeClaim requires the label that names its node class. Add that label to its domain.";
const HINT =
  "The API server takes this NodePool, but Karpenter can launch no node from it. A NodeClaim has the names of the " +
  "pool and its node class as labels, and a requirement for each label, the instance type and the capacity type.";

/** For a cluster whose CRD is not at hand: what every release of it demands, as the server's own checks do. */
function leastClaimCrd(version: string): Json {
  const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  const spec = { ...open, properties: { requirements: { type: "array", maxItems: 100, items: open } } };
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "nodeclaims.karpenter.sh" },
    spec: {
      ...{ group: "karpenter.sh", scope: "Cluster", names: { kind: "NodeClaim", plural: "nodeclaims" } },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  };
}

/** The controller ships with its CRD, which so tells its release. */
function claimJudge({ crds, judge, kubernetes }: ClaimCluster, version: string): Release & { judge: Judge } {
  const versions = crds.find((crd) => isKarpenters(crd, "NodeClaim"))?.spec.versions ?? [];
  const own = versions.find(({ name, served }) => name === version && served);
  const operators = own && valueAt(own as unknown as Json, OPERATORS.split(" "));
  return {
    judge: own ? judge : createJudge([leastClaimCrd(version)], { kubernetes }),
    labelsClass: version === "v1" && !versions.some(({ name }) => name === "v1beta1"),
    hasInclusiveBounds: !Array.isArray(operators) || operators.includes("Gte"),
  };
}

/** The order of a claim's requirements is by chance, so a key says more than an index. */
function fieldOf({ requirements }: Claim, field: string): string {
  return field.replace(/(?<=^spec\.requirements\[)\d+/, (index) => requirements[Number(index)]?.key ?? index);
}

/** Why the server refuses the NodeClaims that Karpenter makes from a pool. */
export function createClaimCheck(cluster: ClaimCluster): (pool: NodeSelection) => Diagnostic[] {
  const byVersion = new Map<string, ReturnType<typeof claimJudge>>();
  return (pool) => {
    const apiVersion = stringAt(pool.manifest.value, ["apiVersion"]) ?? "";
    const release = byVersion.get(apiVersion) ?? claimJudge(cluster, splitApiVersion(apiVersion)[1]);
    byVersion.set(apiVersion, release);
    const claim = claimOf(pool, release);
    if (release.judge.takesPlainly(claim.object)) return [];
    const verdict = release.judge.judge(claim.object);
    if (verdict.causes.length === 0) return [];
    // The controller's client lets the server prune what it does not know.
    const causes = refusalCauses({ ...verdict, unknownFields: [] });
    const found = new Map<string, Diagnostic>();
    for (const cause of causes) {
      const at = originOf(claim, cause.path);
      const field = at && formatJsonPath(at);
      if (!field || found.has(field)) continue;
      const why = `${fieldOf(claim, cause.field)}: ${cause.message}`;
      const details = { ...pool.manifest.locate(at), field };
      // Here the CRD is at fault, and only under a controller that sets this label.
      const diagnostic =
        at === NODE_CLASS_REF
          ? warning("claim-refused", `from Karpenter 1.1, ${REFUSED}: ${why}`, { ...details, hint: CLASS_HINT })
          : error("claim-refused", `${REFUSED}: ${why}`, { ...details, hint: HINT });
      found.set(field, diagnostic);
    }
    return [...found.values()];
  };
}
