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
const MOST_TYPES = 600;
const COPIED_FIELDS = new Set(["nodeClassRef", "taints", "startupTaints", "terminationGracePeriod", "expireAfter"]);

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

const isFilled = (value: Json | undefined): value is string => typeof value === "string" && value !== "";

function labelsOf({ manifest: { value }, labels }: NodeSelection, name: string, release: Release): Claim["labels"] {
  const added = [labelRequirement(NODE_POOL_LABEL, name, NAME)];
  const reference = valueAt(value, NODE_CLASS_REF);
  const { group, kind, name: className }: JsonObject = isObject(reference) ? reference : {};
  if (release.labelsClass && isFilled(group) && isFilled(kind) && isFilled(className))
    added.push(labelRequirement(nodeClassLabel(group, kind), className, CLASS_NAME));
  return labels.filter(({ key }) => !added.some((one) => one.key === key)).concat(added);
}

/** Takes a key out of `byKey`, and narrows it to what the fitting instance types have, as for a pool that is not static. */
function narrowed(
  key: string,
  byKey: Map<string, WrittenRequirement[]>,
  { provider }: NodeSelection,
): ClaimRequirement {
  const written = byKey.get(key) ?? [];
  byKey.delete(key);
  const known = provider.values.get(key);
  const open = intersection(key, known ? [...written, { key, operator: "In", values: known }] : written, true)[0];
  const at = written.at(-1)?.at ?? TEMPLATE_SPEC;
  if (open?.operator === "In") return { sent: open, at, isGuess: !written.some(({ operator }) => operator === "In") };
  const values: string[] = [];
  while (values.length < Math.min(open?.minValues ?? 1, MOST_TYPES)) values.push(`type-${values.length}`);
  const sent: PoolRequirement = { key, operator: "In", values };
  if (open?.minValues) sent.minValues = open.minValues;
  return { sent, at, isGuess: true };
}

function requirementsOf(pool: NodeSelection, labels: Claim["labels"], release: Release): ClaimRequirement[] {
  const byKey = groupBy(pool.requirements.concat(labels), ({ key }) => currentKey(pool.provider, key));
  const requirements: ClaimRequirement[] = [];
  if (typeof valueAt(pool.manifest.value, REPLICAS) !== "number") {
    requirements.push(narrowed(INSTANCE_TYPE_LABEL, byKey, pool), narrowed(CAPACITY_TYPE_LABEL, byKey, pool));
  }
  byKey.forEach((written, key) => {
    const { at } = written[written.length - 1] as WrittenRequirement;
    intersection(key, written, release.hasInclusiveBounds).forEach((sent) => {
      requirements.push({ sent, at, isGuess: false });
    });
  });
  return requirements;
}

export function claimOf(pool: NodeSelection, release: Release): Claim {
  const { value } = pool.manifest;
  const name = stringAt(value, NAME) || `${stringAt(value, ["metadata", "generateName"])?.slice(0, 58) ?? ""}xxxxx`;
  const labels = labelsOf(pool, name, release);
  const requirements = requirementsOf(pool, labels, release);
  const sent: Json[] = [];
  for (const requirement of requirements) sent.push(requirement.sent as unknown as Json);
  const spec: JsonObject = { requirements: sent };
  const template = valueAt(value, TEMPLATE_SPEC);
  if (isObject(template))
    for (const field in template)
      if (COPIED_FIELDS.has(field) && template[field] !== null) spec[field] = template[field] as Json;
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
