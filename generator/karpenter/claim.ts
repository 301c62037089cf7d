import { groupBy } from "../common/group.ts";
import { isObject, type Json, type JsonObject, type JsonPath, setOwn, stringAt, valueAt } from "../common/json.ts";
import { NODE_CLASS_REF, type NodeSelection, TEMPLATE_SPEC, type WrittenRequirement } from "./pool.ts";
import { CAPACITY_TYPE_LABEL, currentKey, INSTANCE_TYPE_LABEL, NODE_POOL_LABEL, nodeClassLabel } from "./providers.ts";
import { intersection, type PoolRequirement } from "./requirements.ts";

// The NodeClaim that the controller makes from a pool, for a pod that asks for nothing.

const NAME = ["metadata", "name"];
const CLASS_NAME = [...NODE_CLASS_REF, "name"];
const TEMPLATE_ANNOTATIONS = ["spec", "template", "metadata", "annotations"];
const MOST_TYPES = 600;
const COPIED_FIELDS = ["nodeClassRef", "taints", "startupTaints", "terminationGracePeriod", "expireAfter"];

/** What releases of Karpenter do differently. */
export interface Release {
  /** From 1.1, a claim has a label that names its node class. */
  labelsClass: boolean;
  /** It writes bounds with `Gte` and `Lte`. */
  hasInclusiveBounds: boolean;
}

interface ClaimRequirement {
  sent: PoolRequirement;
  /** What in the pool it comes from. */
  at: JsonPath;
  /** Its values are stand-ins for those of the instance types that fit. */
  isGuess: boolean;
}

export interface Claim {
  object: JsonObject;
  /** In the order of the object's. */
  requirements: ClaimRequirement[];
  labels: WrittenRequirement[];
}

const label = (key: string, value: string, at: JsonPath): WrittenRequirement => ({
  key,
  operator: "In",
  values: [value],
  at,
});

const isFilled = (value: Json | undefined): value is string => typeof value === "string" && value !== "";

function labelsOf({ manifest: { value }, labels }: NodeSelection, name: string, release: Release): Claim["labels"] {
  const added = [label(NODE_POOL_LABEL, name, NAME)];
  const reference = valueAt(value, NODE_CLASS_REF);
  const { group, kind, name: className }: JsonObject = isObject(reference) ? reference : {};
  if (release.labelsClass && isFilled(group) && isFilled(kind) && isFilled(className))
    added.push(label(nodeClassLabel(group, kind), className, CLASS_NAME));
  return labels.filter(({ key }) => !added.some((one) => one.key === key)).concat(added);
}

/** The controller narrows these two to what the fitting instance types have, unless the pool is static. */
function narrowed(key: string, written: readonly WrittenRequirement[], { provider }: NodeSelection): ClaimRequirement {
  const known = provider.values.get(key);
  const open = intersection(key, known ? [...written, { key, operator: "In", values: known }] : written, true)[0];
  const at = written.at(-1)?.at ?? TEMPLATE_SPEC;
  if (open?.operator === "In") return { sent: open, at, isGuess: !written.some(({ operator }) => operator === "In") };
  const values: string[] = [];
  while (values.length < Math.min(open?.minValues ?? 1, MOST_TYPES)) values.push(`type-${values.length}`);
  return { sent: { key, operator: "In", values, minValues: open?.minValues }, at, isGuess: true };
}

function requirementsOf(pool: NodeSelection, labels: Claim["labels"], release: Release): ClaimRequirement[] {
  const byKey = groupBy(pool.requirements.concat(labels), ({ key }) => currentKey(pool.provider, key));
  const isStatic = typeof valueAt(pool.manifest.value, ["spec", "replicas"]) === "number";
  const chosen = isStatic ? [] : [INSTANCE_TYPE_LABEL, CAPACITY_TYPE_LABEL];
  const requirements = chosen.map((key) => narrowed(key, byKey.get(key) ?? [], pool));
  byKey.forEach((written, key) => {
    if (chosen.includes(key)) return;
    const { at } = written.at(-1) as WrittenRequirement;
    for (const sent of intersection(key, written, release.hasInclusiveBounds))
      requirements.push({ sent, at, isGuess: false });
  });
  return requirements;
}

function asWritten({ sent: { key, operator, values, minValues } }: ClaimRequirement): JsonObject {
  const written: JsonObject = { key, operator };
  if (values) written.values = values as string[];
  if (minValues) written.minValues = minValues;
  return written;
}

export function claimOf(pool: NodeSelection, release: Release): Claim {
  const { value } = pool.manifest;
  const name = stringAt(value, NAME) || `${stringAt(value, ["metadata", "generateName"])?.slice(0, 58) ?? ""}xxxxx`;
  const labels = labelsOf(pool, name, release);
  const requirements = requirementsOf(pool, labels, release);
  const spec: JsonObject = { requirements: requirements.map(asWritten) };
  const template = valueAt(value, TEMPLATE_SPEC);
  for (const field of COPIED_FIELDS) {
    const copied = valueAt(template, [field]);
    if (copied !== undefined && copied !== null) spec[field] = copied;
  }
  const labelValues: JsonObject = {};
  for (const { key, values } of labels) setOwn(labelValues, key, values[0] ?? "");
  const metadata: JsonObject = { generateName: `${name}-`, labels: labelValues };
  const annotations = valueAt(value, TEMPLATE_ANNOTATIONS);
  if (isObject(annotations)) metadata.annotations = annotations;
  const apiVersion = stringAt(value, ["apiVersion"]) ?? "";
  return { object: { apiVersion, kind: "NodeClaim", metadata, spec }, requirements, labels };
}

/** The place in the pool that a place in its claim comes from. Undefined for a stand-in. */
export function originOf({ requirements, labels }: Claim, path: JsonPath): JsonPath | undefined {
  const [top, field, member, part] = path;
  if (top === "metadata" && field === "annotations") return [...TEMPLATE_ANNOTATIONS, ...path.slice(2)];
  if (top === "metadata") return labels.find(({ key }) => field === "labels" && key === member)?.at ?? NAME;
  const requirement = field === "requirements" && typeof member === "number" ? requirements[member] : undefined;
  if (!requirement) return [...TEMPLATE_SPEC, ...path.slice(1)];
  if (part === "key" && requirement.at === CLASS_NAME) return NODE_CLASS_REF;
  return requirement.isGuess && part !== "key" ? undefined : requirement.at;
}
