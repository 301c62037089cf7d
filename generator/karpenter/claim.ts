import { append } from "../admission/causes.ts";
import { groupBy } from "../common/group.ts";
import { isObject, type Json, type JsonObject, type JsonPath, setOwn, stringAt, valueAt } from "../common/json.ts";
import {
  labelRequirement,
  NODE_CLASS_REF,
  type NodeSelection,
  TEMPLATE_SPEC,
  type WrittenRequirement,
} from "./pool.ts";
import { CAPACITY_TYPE_LABEL, currentKey, INSTANCE_TYPE_LABEL, NODE_POOL_LABEL, nodeClassLabel } from "./providers.ts";
import { intersection, type PoolRequirement } from "./requirements.ts";

// The NodeClaim that the controller makes from a pool, for a pod that asks for nothing.

const NAME = ["metadata", "name"];
const REPLICAS = ["spec", "replicas"];
const CLASS_NAME = [...NODE_CLASS_REF, "name"];
const TEMPLATE_ANNOTATIONS = ["spec", "template", "metadata", "annotations"];
/** Those of a pool that is not static. */
const NARROWED_KEYS = [INSTANCE_TYPE_LABEL, CAPACITY_TYPE_LABEL];
const MOST_TYPES = 600;
const COPIED_FIELDS = new Set(["nodeClassRef", "taints", "startupTaints", "terminationGracePeriod", "expireAfter"]);

/** What releases of Karpenter do differently. */
export interface Release {
  /** From 1.1, a claim has a label that names its node class. */
  labelsClass: boolean;
  /** It writes bounds with `Gte` and `Lte`. */
  hasInclusiveBounds: boolean;
}

export interface Claim {
  object: JsonObject;
  /** The object's. */
  requirements: PoolRequirement[];
  labels: WrittenRequirement[];
  /** What the pool has on each key. */
  byKey: ReadonlyMap<string, readonly WrittenRequirement[]>;
  /** The keys that the controller narrows to what the fitting instance types have. */
  narrowedKeys: readonly string[];
}

const isFilled = (value: Json | undefined): value is string => typeof value === "string" && value !== "";

function labelsOf({ manifest: { value }, labels }: NodeSelection, name: string, release: Release): Claim["labels"] {
  const added = [labelRequirement(NODE_POOL_LABEL, name, NAME)];
  const reference = valueAt(value, NODE_CLASS_REF);
  const { group, kind, name: className }: JsonObject = isObject(reference) ? reference : {};
  if (release.labelsClass && isFilled(group) && isFilled(kind) && isFilled(className))
    added.push(labelRequirement(nodeClassLabel(group, kind), className, CLASS_NAME));
  if (labels.length === 0) return added;
  return labels.filter(({ key }) => !added.some((one) => one.key === key)).concat(added);
}

/** Where the pool names no values, they are stand-ins. */
function narrowed(key: string, written: readonly PoolRequirement[], { provider }: NodeSelection): PoolRequirement {
  const known = provider.values.get(key);
  const open = intersection(key, known ? [...written, { key, operator: "In", values: known }] : written, true)[0];
  if (open?.operator === "In") return open;
  const values: string[] = [];
  while (values.length < Math.min(open?.minValues ?? 1, MOST_TYPES)) values.push(`type-${values.length}`);
  return open?.minValues ? { key, operator: "In", values, minValues: open.minValues } : { key, operator: "In", values };
}

export function claimOf(pool: NodeSelection, release: Release): Claim {
  const { value } = pool.manifest;
  const name = stringAt(value, NAME) || `${stringAt(value, ["metadata", "generateName"])?.slice(0, 58) ?? ""}xxxxx`;
  const labels = labelsOf(pool, name, release);
  const byKey = groupBy(pool.requirements.concat(labels), ({ key }) => currentKey(pool.provider, key));
  const narrowedKeys = typeof valueAt(value, REPLICAS) === "number" ? [] : NARROWED_KEYS;
  const requirements: PoolRequirement[] = [];
  narrowedKeys.forEach((key) => {
    requirements.push(narrowed(key, byKey.get(key) ?? [], pool));
  });
  byKey.forEach((written, key) => {
    if (!narrowedKeys.includes(key)) append(requirements, intersection(key, written, release.hasInclusiveBounds));
  });
  const spec: JsonObject = { requirements: requirements as unknown as Json };
  const template = valueAt(value, TEMPLATE_SPEC);
  if (isObject(template))
    for (const field in template)
      if (COPIED_FIELDS.has(field) && template[field] !== null) spec[field] = template[field] as Json;
  const labelValues: JsonObject = {};
  labels.forEach(({ key, values }) => {
    setOwn(labelValues, key, values[0] ?? "");
  });
  const metadata: JsonObject = { generateName: `${name}-`, labels: labelValues };
  const annotations = valueAt(value, TEMPLATE_ANNOTATIONS);
  if (isObject(annotations)) metadata.annotations = annotations;
  const apiVersion = stringAt(value, ["apiVersion"]) ?? "";
  return { object: { apiVersion, kind: "NodeClaim", metadata, spec }, requirements, labels, byKey, narrowedKeys };
}

/** The place in the pool that a place in its claim comes from. Undefined for a stand-in. */
export function originOf({ requirements, labels, byKey, narrowedKeys }: Claim, path: JsonPath): JsonPath | undefined {
  const [top, field, member, part] = path;
  if (top === "metadata" && field === "annotations") return [...TEMPLATE_ANNOTATIONS, ...path.slice(2)];
  if (top === "metadata") return labels.find(({ key }) => field === "labels" && key === member)?.at ?? NAME;
  const requirement = field === "requirements" && typeof member === "number" ? requirements[member] : undefined;
  if (!requirement) return [...TEMPLATE_SPEC, ...path.slice(1)];
  const written = byKey.get(requirement.key) ?? [];
  const at = written.at(-1)?.at ?? TEMPLATE_SPEC;
  if (part === "key") return at === CLASS_NAME ? NODE_CLASS_REF : at;
  return narrowedKeys.includes(requirement.key) && !written.some(({ operator }) => operator === "In") ? undefined : at;
}
