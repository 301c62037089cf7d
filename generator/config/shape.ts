import * as z from "zod/mini";
import type { Json } from "../common/json.ts";
import { placementShape } from "./placement-shape.ts";
import { described, name, oneOrMany } from "./shape-parts.ts";

const kinds = z.array(name).check(z.minLength(1));
const except = described(z.optional(z.array(name)), "The kinds that this entry does not apply to.");
const replace = described(z.optional(z.boolean()), "Overwrite a rule of the same message that crdsmith does not own.");
const schemaPath = described(
  name,
  "A schema node: [] is a list's items, {} a map's values, [\"a.b\"] a name with a dot.",
);
const selection = {
  kinds: described(kinds, "The kinds of CRD that it applies to."),
  versions: described(
    z.optional(z.array(name).check(z.minLength(1))),
    "The versions that it applies to; all by default.",
  ),
};
const data = z.unknown() as z.ZodMiniType<Json>;

const label = z.strictObject({
  name: described(name, "The part of the key after the domain and its slash."),
  except,
  type: described(z.optional(z.enum(["string", "integer"])), "Informs models and placement."),
  values: described(z.optional(z.array(z.string()).check(z.minLength(1))), "Informs models and placement."),
});

const domain = z.strictObject({
  name: described(name, "The label domain to restrict, such as karpenter.k8s.aws."),
  match: described(
    z.optional(z.enum(["suffix", "subdomain"])),
    "suffix, the default, restricts every prefix that ends with the name; subdomain, the name and its subdomains.",
  ),
  labels: described(z.optional(z.array(z.union([name, label]))), "The labels that stay allowed in the domain."),
  replace,
});

const rule = z.strictObject({
  ...selection,
  path: oneOrMany(schemaPath),
  rule: described(name, "A CEL expression that must be true."),
  message: z.optional(name),
  messageExpression: z.optional(name),
  reason: z.optional(z.enum(["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"])),
  fieldPath: z.optional(name),
  optionalOldSelf: z.optional(z.boolean()),
  replace,
});

const patch = z.strictObject({
  ...selection,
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

const ignore = z.strictObject({
  code: described(name, "The code of the finding to silence."),
  kinds: z.optional(kinds),
  path: z.optional(schemaPath),
  reason: described(z.optional(name), "Why it is safe, for the next reader."),
});

/** The one source of both the checks on crdsmith.yaml and its JSON Schema. */
export const configShape = z.strictObject({
  $schema: z.optional(z.string()),
  kubernetes: described(z.optional(z.union([z.string(), z.number()])), "The oldest cluster to support, from 1.30."),
  crds: described(z.optional(oneOrMany(name)), "The CRDs to read: a file, folder or glob, or a list of them."),
  fixtures: described(z.optional(oneOrMany(name)), "The fixtures to prove: a file, folder or glob, or a list of them."),
  output: z.optional(output),
  domains: described(z.optional(z.array(domain)), "Label domains in which only the listed labels are allowed."),
  deniedLabels: described(
    z.optional(z.array(z.union([name, z.strictObject({ name, except, replace })]))),
    "Whole keys that are never allowed.",
  ),
  targets: described(
    z.optional(z.array(z.strictObject({ kind: name, path: schemaPath }))),
    "Where label rules go; by default Karpenter's requirements and template labels.",
  ),
  rules: described(z.optional(z.array(rule)), "CEL rules to add to any CRD."),
  patches: described(z.optional(z.array(patch)), "Edits to make, in order, before rules are added."),
  ignore: described(z.optional(z.array(ignore)), "Findings to silence in CRDs that you do not own."),
  placement: z.optional(placementShape),
});

export type ConfigFile = z.infer<typeof configShape>;
