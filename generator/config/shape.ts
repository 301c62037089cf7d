import * as z from "zod/mini";
import type { Json } from "../common/json.ts";
import { ignoreShape } from "./ignore.ts";
import { deniedLabelShape, domainShape } from "./label-shape.ts";
import { placementShape } from "./placement-shape.ts";
import { ruleShape } from "./rules.ts";
import { selectionShape } from "./selection.ts";
import { described, name, oneOrMany, schemaPath } from "./shape-parts.ts";

const data = z.unknown() as z.ZodMiniType<Json>;

const patch = z.strictObject({
  ...selectionShape,
  path: z.optional(oneOrMany(schemaPath)),
  at: described(z.optional(oneOrMany(name)), "A place in the CRD document; [name=ID] picks items by a field."),
  set: described(z.optional(z.record(z.string(), data)), "Keys to add or replace."),
  append: described(z.optional(z.record(z.string(), z.array(data))), "Items to add to lists that lack them."),
  remove: described(z.optional(z.union([z.literal(true), z.array(name)])), "true for the node itself, or its keys."),
});

const helm = z.strictObject({
  dir: name,
  annotations: described(z.optional(z.string()), "Helm text for the top of metadata.annotations."),
  labels: described(z.optional(z.string()), "Helm text for the top of metadata.labels."),
  before: described(z.optional(z.string()), "Helm text for the start of each file."),
  after: described(z.optional(z.string()), "Helm text for the end of each file."),
});

const output = z.strictObject({
  crds: described(z.optional(oneOrMany(name)), "Folders for the CRDs. An input that lies there is patched in place."),
  helm: described(z.optional(z.union([name, helm])), "A folder for the CRDs as Helm templates."),
  models: described(z.optional(name), "A folder for the TypeScript models."),
  policies: described(z.optional(name), "A folder for the placement policies."),
});

/** The one source of both the checks on crdsmith.yaml and its JSON Schema. */
export const configShape = z.strictObject({
  $schema: z.optional(z.string()),
  kubernetes: described(z.optional(z.union([z.string(), z.number()])), "The oldest cluster to support, from 1.30."),
  crds: described(z.optional(oneOrMany(name)), "The CRDs to read: a file, folder or glob, or a list of them."),
  fixtures: described(z.optional(oneOrMany(name)), "The fixtures to prove: a file, folder or glob, or a list of them."),
  output: z.optional(output),
  domains: described(z.optional(z.array(domainShape)), "Label domains in which only the listed labels are allowed."),
  deniedLabels: described(z.optional(z.array(deniedLabelShape)), "Whole keys that are never allowed."),
  targets: described(
    z.optional(z.array(z.strictObject({ kind: name, path: schemaPath }))),
    "Where label rules go; by default Karpenter's requirements and template labels.",
  ),
  rules: described(z.optional(z.array(ruleShape)), "CEL rules to add to any CRD."),
  patches: described(z.optional(z.array(patch)), "Edits to make, in order, before rules are added."),
  ignore: described(z.optional(z.array(ignoreShape)), "Findings to silence in CRDs that you do not own."),
  placement: z.optional(placementShape),
});

export type ConfigFile = z.infer<typeof configShape>;
