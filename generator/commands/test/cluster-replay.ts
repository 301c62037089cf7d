import type { Judge } from "../../admission/types.ts";
import { createJudge } from "../../cluster/judge.ts";
import { type Diagnostic, error, InputError, warning } from "../../common/diagnostic.ts";
import { isObject, type JsonObject } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { reportProgress } from "../../common/progress.ts";
import { counted } from "../../common/wording.ts";
import type { Config } from "../../config/types.ts";
import { formatJsonPath } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import type { InstalledCrd } from "../../crossplane/derive.ts";
import { type Comparison, compareAnswer, describeAnswer } from "../../prove/answers.ts";
import type { Create } from "../../prove/creates.ts";
import { installedDifference } from "../../prove/installed.ts";
import type { Cluster } from "../../workspace/host.ts";
import { asJudged } from "../../workspace/named-crds.ts";

export interface Replay {
  agreed: number;
  disagreed: number;
  notChecked: number;
  diagnostics: Diagnostic[];
}

const REQUESTS_AT_ONCE = 8;
const HINT = "Apply the generated CRDs to that cluster first.";

async function installationError(cluster: Cluster, { value, locate }: Located<Crd>): Promise<Diagnostic | undefined> {
  const { name } = value.metadata;
  const answer = await cluster.getCrd(name);
  if (answer.status === 404) {
    return error("cluster-crd", `the cluster has no CRD ${name}`, { ...locate(["metadata", "name"]), hint: HINT });
  }
  if (answer.status !== 200) {
    throw new InputError(error("cluster-unreachable", `cannot read the CRD ${name}: ${describeAnswer(answer)}`));
  }
  const path = installedDifference(value, answer.body);
  if (!path) return undefined;
  const details = { ...locate(path), field: formatJsonPath(path), hint: HINT };
  return error("cluster-crd", `the cluster's CRD ${name} differs from the generated one`, details);
}

function inNamespace({ crd, manifest }: Create, namespace: string): JsonObject {
  const metadata = manifest.value.metadata ?? {};
  if (crd.spec.scope !== "Namespaced" || !isObject(metadata)) return manifest.value;
  return { ...manifest.value, metadata: { ...metadata, namespace } };
}

async function compareAll(
  cluster: Cluster,
  judge: Judge,
  creates: readonly Create[],
  ownPolicy: string,
): Promise<Comparison[]> {
  const compare = async (create: Create): Promise<Comparison> => {
    const object = inNamespace(create, cluster.namespace);
    return compareAnswer(
      create,
      judge.judge(object),
      await cluster.dryRunCreate(create.crd, create.version.name, object),
      ownPolicy,
    );
  };
  const comparisons: Comparison[] = [];
  for (let start = 0; start < creates.length; start += REQUESTS_AT_ONCE) {
    reportProgress(`Asking the cluster: ${start} of ${creates.length}`);
    comparisons.push(...(await Promise.all(creates.slice(start, start + REQUESTS_AT_ONCE).map(compare))));
  }
  return comparisons;
}

function notCheckedWarnings(creates: readonly Create[], comparisons: readonly Comparison[]): Diagnostic[] {
  const byReason = new Map<string, { first: Create; count: number }>();
  for (const [index, comparison] of comparisons.entries()) {
    if (comparison.outcome !== "not-checked") continue;
    const { first = creates[index] as Create, count = 0 } = byReason.get(comparison.reason) ?? {};
    byReason.set(comparison.reason, { first, count: count + 1 });
  }
  return Array.from(byReason, ([reason, { first, count }]) => {
    const others = count > 1 ? ` and ${counted(count - 1, "more create")}` : "";
    const message = `the cluster gave no verdict on ${first.title}${others}: ${reason}`;
    return warning("cluster-not-checked", message, first.manifest.locate());
  });
}

/** A run that asked for a cluster's word and got none has proved nothing. */
function nothingCheckedError(creates: number): Diagnostic {
  return error("cluster-not-checked", "nothing was checked on the cluster", {
    hint: creates > 0 ? "Remove the cause that the warnings name." : "Add a fixture that creates an object.",
  });
}

/** Replays creates as dry runs, for each CRD that is installed as we generate it. */
export async function replayOnCluster(
  cluster: Cluster,
  crds: readonly InstalledCrd[],
  config: Config,
  creates: readonly Create[],
): Promise<Replay> {
  const errors = new Map<Crd, Diagnostic>();
  for (const crd of crds) {
    const fault = await installationError(cluster, crd.plain ?? crd);
    if (fault) errors.set(crd.value, fault);
  }
  const sent = creates.filter(({ crd }) => !errors.has(crd));
  const judge = createJudge(
    crds.map((crd) => asJudged(crd, config).value),
    { kubernetes: config.kubernetes },
  );
  const comparisons = await compareAll(cluster, judge, sent, config.admissionPolicy.name);
  const disagreements = comparisons.flatMap((one) => (one.outcome === "disagrees" ? one.diagnostic : []));
  const agreed = comparisons.filter(({ outcome }) => outcome === "agrees").length;
  const diagnostics = [...errors.values(), ...disagreements, ...notCheckedWarnings(sent, comparisons)];
  if (agreed + disagreements.length + errors.size === 0) diagnostics.push(nothingCheckedError(creates.length));
  return {
    agreed,
    disagreed: disagreements.length,
    notChecked: creates.length - agreed - disagreements.length,
    diagnostics,
  };
}
