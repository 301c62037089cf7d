import { type Diagnostic, error } from "../common/diagnostic.ts";
import { readEach } from "../common/input-errors.ts";
import { cloneJson, getOwn, isObject, type Json, type JsonObject, jsonEquals, valueAt } from "../common/json.ts";
import { reportProgress } from "../common/progress.ts";
import type { PlacementConfig } from "../config/placement-shape.ts";
import type { SourceDocument } from "../yaml/source.ts";
import { hardTerms, type PreferredSchedulingTerm, softTerms } from "./affinity.ts";
import { type NodeAffinity, readMetadata, readNodeAffinity, type Workload } from "./pods.ts";
import { applyPolicy, planPolicy, selects } from "./policies/policy.ts";
import { formatResource } from "./resources.ts";
import { expressionsOf, holds, narrow, PREFERRED, REQUIRED } from "./terms.ts";

const DEFAULT_NAMESPACE = "default";

/** Gives a workload's node affinity after placement, or undefined if the config has nothing to say about it. */
type Placer = (workload: Workload) => NodeAffinity | undefined;

function isPreferred(preferred: NodeAffinity["preferred"], wanted: PreferredSchedulingTerm): boolean {
  return preferred.some(
    ({ weight, preference }) =>
      weight === wanted.weight &&
      !preference?.matchFields?.length &&
      expressionsOf(preference).every((expression) => holds(wanted.preference, expression)) &&
      wanted.preference.matchExpressions.every((expression) => holds(preference, expression)),
  );
}

/** A workload's own entries come first, then the policies in order. */
export function createPlacer(config: PlacementConfig): Placer {
  const policies = (config.policies ?? []).map(planPolicy);
  return ({ resource, pod, namespace = DEFAULT_NAMESPACE }) => {
    const entries = (resource.name !== undefined && getOwn(config.workloads, resource.name)) || [];
    const selecting = policies.filter((policy) =>
      selects(policy, namespace, (condition) => readMetadata(pod, condition)),
    );
    if (entries.length === 0 && selecting.length === 0) return undefined;
    const { required, preferred } = readNodeAffinity(pod);
    const alternatives = hardTerms(entries).map((term) => term.matchExpressions);
    return {
      required: selecting.reduce((terms, policy) => applyPolicy(policy, terms), narrow(required, alternatives)),
      preferred: [...preferred, ...softTerms(entries).filter((term) => !isPreferred(preferred, term))],
    };
  };
}

/** One error for the workloads that name no namespace, although a policy would ask for it. */
export function assumedNamespaces(config: PlacementConfig, workloads: readonly Workload[]): Diagnostic[] {
  const asking = (config.policies ?? [])
    .map(planPolicy)
    .filter(({ conditions }) => conditions.some(({ section }) => section === "namespaces"));
  const [first, ...others] = workloads.filter(
    ({ pod, namespace }) =>
      namespace === undefined &&
      asking.some((policy) => selects(policy, namespace, (condition) => readMetadata(pod, condition))),
  );
  if (!first) return [];
  const subject = formatResource(first.resource) + (others.length > 0 ? ` and ${others.length} more` : "");
  const message = `a policy selects by namespace, but none is given for ${subject}`;
  const hint = "Pass --namespace, or set metadata.namespace. Helm does not pass its own to a post-renderer.";
  return [error("assumed-namespace", message, { ...first.resource.locate(["metadata"]), hint })];
}

/** The mapping under a path of keys, made where it is missing or null. */
function ensureObject(root: JsonObject, keys: readonly string[]): JsonObject {
  return keys.reduce((parent, key) => {
    if (!isObject(parent[key])) parent[key] = {};
    return parent[key] as JsonObject;
  }, root);
}

function writeNodeAffinity(pod: JsonObject, { required, preferred }: NodeAffinity): void {
  const nodeAffinity = ensureObject(pod, ["spec", "affinity", "nodeAffinity"]);
  if (required.length > 0) ensureObject(nodeAffinity, [REQUIRED]).nodeSelectorTerms = cloneJson(required) as Json;
  if (preferred.length > 0) nodeAffinity[PREFERRED] = cloneJson(preferred) as Json;
}

/** The new value of each document that placement changes. Throws an `InputError` for pods that it cannot read. */
export function placeWorkloads(config: PlacementConfig, workloads: readonly Workload[]): Map<SourceDocument, Json> {
  const place = createPlacer(config);
  const values = new Map<SourceDocument, Json>();
  readEach(workloads, (workload) => {
    reportProgress(`placing ${formatResource(workload.resource)}`);
    const placed = place(workload);
    if (!placed || jsonEquals(placed, readNodeAffinity(workload.pod))) return;
    const { document } = workload.resource;
    if (!values.has(document)) values.set(document, cloneJson(document.value));
    writeNodeAffinity(valueAt(values.get(document), workload.path) as JsonObject, placed);
  });
  return values;
}
