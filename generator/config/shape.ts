import * as z from "zod/mini";
import { enforcementShape } from "./enforcement.ts";
import { ignoreShape } from "./ignore.ts";
import { outputShape } from "./output.ts";
import { patchShape } from "./patches.ts";
import { placementShape } from "./placement-shape.ts";
import { deniedLabelShape, domainShape } from "./read-labels.ts";
import { ruleShape } from "./rules.ts";
import { name, oneOrMany, optional } from "./shape-parts.ts";
import { crdsShape } from "./sources.ts";
import { targetEntryShape } from "./targets.ts";

/**
 * The one source of both the checks on crdsmith.yaml and its JSON Schema. The entries of most lists are `z.lazy`, so
 * that a run builds only the shapes that its config uses.
 */
export const configShape = z.strictObject({
  $schema: z.optional(z.string()),
  kubernetes: optional(z.union([z.string(), z.number()]), "The oldest cluster to support, from 1.30."),
  crds: optional(
    crdsShape,
    "The CRDs and XRDs to read: a file, folder, glob, git repository or URL, or a list of them.",
  ),
  fixtures: optional(oneOrMany(name), "The fixtures to prove: a file, folder or glob, or a list of them."),
  policies: optional(
    oneOrMany(name),
    "The ValidatingAdmissionPolicies that the cluster has, with their bindings and parameters: a file, folder or glob, or a list of them.",
  ),
  output: z.optional(outputShape),
  domains: optional(z.array(domainShape), "Label domains in which only the listed labels are allowed."),
  deniedLabels: optional(z.array(deniedLabelShape), "Whole keys that are never allowed."),
  targets: optional(
    z.array(targetEntryShape),
    "Where label rules go; by default Karpenter's requirements and template labels.",
  ),
  rules: optional(z.array(ruleShape), "CEL rules to add to any CRD."),
  ...enforcementShape,
  variables: optional(z.array(name), "The environment variables that a patch's values may use as ${NAME}."),
  patches: optional(z.array(patchShape), "Edits to make, in order, before rules are added."),
  ignore: optional(z.array(ignoreShape), "Findings to silence in CRDs that you do not own."),
  placement: z.optional(placementShape),
});

export type ConfigFile = z.infer<typeof configShape>;
