import * as z from "zod/mini";
import { type Diagnostic, error, InputError, warning } from "../common/diagnostic.ts";
import { getOwn, type JsonPath, stringAt, stringifyJson, valueAt } from "../common/json.ts";
import { type Located, within } from "../common/located.ts";
import { checkShape } from "../config/check-shape.ts";
import { OPERATORS } from "../config/placement-shape.ts";
import type { MetadataCondition } from "./policies/policy.ts";
import { MALFORMED, type Resource } from "./resources.ts";
import { PREFERRED, REQUIRED, type Term } from "./terms.ts";

const IN_SPEC = ["spec", "template"];

/** Where each built-in kind keeps its pod's `metadata` and `spec`. */
const POD_PATHS: Record<string, JsonPath> = {
  "/Pod": [],
  "/PodTemplate": ["template"],
  "/ReplicationController": IN_SPEC,
  "apps/DaemonSet": IN_SPEC,
  "apps/Deployment": IN_SPEC,
  "apps/ReplicaSet": IN_SPEC,
  "apps/StatefulSet": IN_SPEC,
  "batch/CronJob": ["spec", "jobTemplate", ...IN_SPEC],
  "batch/Job": IN_SPEC,
};

export interface Workload {
  resource: Resource;
  /** The place of the pod in its document. */
  path: JsonPath;
  pod: Located;
  /** Undefined where neither the manifest nor the user names one. */
  namespace: string | undefined;
}

export function workloadsOf(resources: readonly Resource[], defaultNamespace?: string): Workload[] {
  return resources.flatMap((resource) => {
    const path = getOwn(POD_PATHS, `${resource.group}/${resource.kind}`);
    if (!path) return [];
    const namespace = stringAt(resource.value, ["metadata", "namespace"]) || defaultNamespace;
    return [{ resource, path: [...resource.path, ...path], pod: within(resource, path), namespace }];
  });
}

/** Warns of a workload kind that is misspelt or in the wrong built-in group. A custom group always has a dot. */
export function misnamedWorkloads(resources: readonly Resource[]): Diagnostic[] {
  const letters = (kind: string): string => kind.normalize("NFKC").toLowerCase().replace(/\W/g, "");
  const known = new Map(Object.keys(POD_PATHS).map((type) => [letters(type.slice(type.indexOf("/"))), type]));
  return resources.flatMap(({ group, kind, locate }) => {
    const meant = known.get(letters(kind));
    if (!meant || meant === `${group}/${kind}` || group.includes(".")) return [];
    const hint = `Did you mean ${meant.replace("/", "/v1 ").replace(/^\//, "")}?`;
    const message = `this apiVersion has no kind ${JSON.stringify(kind)}, so the manifest is not placed`;
    return [warning("not-a-workload", message, { ...locate(["kind"]), hint })];
  });
}

const requirementsShape = z.nullish(
  z.array(z.object({ key: z.string(), operator: z.enum(OPERATORS), values: z.nullish(z.array(z.string())) })),
);
const termShape = z.nullable(z.object({ matchExpressions: requirementsShape, matchFields: requirementsShape }));
const nodeAffinityShape = z.object({
  [REQUIRED]: z.nullish(z.object({ nodeSelectorTerms: z.nullish(z.array(termShape)) })),
  [PREFERRED]: z.nullish(z.array(z.object({ weight: z.optional(z.number()), preference: z.optional(termShape) }))),
});
const podShape = z.object({
  spec: z.object({ affinity: z.nullish(z.object({ nodeAffinity: z.nullish(nodeAffinityShape) })) }),
});

export interface NodeAffinity {
  required: readonly Term[];
  preferred: readonly { weight?: number | undefined; preference?: Term | undefined }[];
}

/** Throws an `InputError` if the pod has no spec, or an affinity that the server could not read. */
export function readNodeAffinity(pod: Located): NodeAffinity {
  const written = checkShape(podShape, pod, MALFORMED).spec.affinity?.nodeAffinity;
  return { required: written?.[REQUIRED]?.nodeSelectorTerms ?? [], preferred: written?.[PREFERRED] ?? [] };
}

/** The annotation or label that a condition asks about. */
export function readMetadata(pod: Located, { section, key }: MetadataCondition): string | undefined {
  const path = ["metadata", section, key];
  const value = valueAt(pod.value, path);
  if (value === undefined || typeof value === "string") return value;
  if (value === null) return "";
  const message = `the value of ${JSON.stringify(key)} in ${section} must be text, but is ${stringifyJson(value)}`;
  throw new InputError(error(MALFORMED, message, { ...pod.locate(path), hint: "Put it in quotes." }));
}
