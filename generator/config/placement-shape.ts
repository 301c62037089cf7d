import * as z from "zod/mini";
import { described, name, optional } from "./shape-parts.ts";

export const OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"] as const;
export type Operator = (typeof OPERATORS)[number];

const ENGINES = ["native", "kyverno", "kyverno-cel"] as const;
export type Engine = (typeof ENGINES)[number];

/** In `when` and `unless`, the value that stands for every value. */
export const ANY_VALUE = "*";

const key = described(name, "The key of a node label.");
const operator = z.enum(OPERATORS);
const values = optional(
  z.array(z.string()),
  "One or more for In and NotIn, one whole number for Gt and Lt, none for Exists and DoesNotExist.",
);

const policy = z.lazy(() => {
  const requirement = z.strictObject({ key, operator, values });

  const texts = optional(z.record(z.string(), z.string()), 'Keys with their exact value, or "*" for any.');
  const namespaces = optional(z.array(name).check(z.minLength(1)), "The pod is in one of these namespaces.");
  const podSelector = z.strictObject({ annotations: texts, labels: texts, namespaces });

  return z.strictObject({
    name: described(name, "The name of the generated policies and of their files."),
    when: optional(podSelector, "A pod must match every entry. Without it, all pods match."),
    unless: optional(podSelector, "A pod that matches any one entry is left alone."),
    require: described(requirement, "What a pod with no required node affinity gets."),
    alongside: optional(requirement, "What is added to each term that a pod has; by default `require`."),
  });
});

export const affinityEntriesShape = z.lazy(() =>
  z.array(
    z.strictObject({
      affinityType: described(
        z.enum(["Hard", "Soft"]),
        "A node must satisfy one of the Hard entries. Soft entries are preferences.",
      ),
      key: z.optional(key),
      op: z.optional(operator),
      values,
      all: optional(
        z.array(z.strictObject({ key, op: operator, values })).check(z.minLength(1)),
        "Expressions that must hold together.",
      ),
      weight: optional(z.int().check(z.gte(1), z.lte(100)), "For a Soft entry; 1 by default."),
    }),
  ),
);

export const placementShape = z.strictObject({
  engines: optional(
    z.array(z.enum(ENGINES)).check(z.minLength(1)),
    "The engines to write each policy for; by default native and kyverno.",
  ),
  policies: optional(z.array(policy), "Node requirements for pods, by annotation or label, in order."),
  workloads: optional(z.record(z.string(), affinityEntriesShape), "Node affinity, by a workload's name."),
});

export type PlacementConfig = z.infer<typeof placementShape>;
export type Policy = z.infer<typeof policy>;
export type PodSelector = NonNullable<Policy["when"]>;
export type WrittenEntry = z.infer<typeof affinityEntriesShape>[number];
