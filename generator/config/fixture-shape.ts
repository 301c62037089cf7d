import * as z from "zod/mini";
import { described, name, optional } from "./shape-parts.ts";

const manifest = z.record(z.string(), z.unknown());

const expectedCause = z.strictObject({
  field: optional(
    z.string(),
    'The field as the server names it, such as spec.requirements[0].key; "." is the root. Any by default.',
  ),
  message: described(z.string(), "A part of the server's message."),
});

const set = optional(
  z.record(z.string(), z.unknown()),
  'New values by path, such as spec.ports[0].name or metadata.labels["a.io/b"]; null removes.',
);

const expectations = {
  stored: optional(manifest, "A part of the object that must be there after defaulting."),
  rejected: optional(
    z.union([z.boolean(), z.array(expectedCause)]),
    "Every cause of the refusal, or true for any refusal. Without it, the object must be accepted.",
  ),
  warnings: optional(z.array(name), "The code of every warning that `validate` gives the object."),
};

const apply = optional(z.enum(["server", "client"]), "Judge it as that kind of apply, not as a create or replace.");

const table = z.strictObject({
  path: described(name, "The field, written as in `set`."),
  accepted: optional(z.array(z.unknown()), "Values with which the object is accepted; null is none."),
  rejected: optional(z.array(z.unknown()), "Values that are refused, at the field or above it."),
});

const step = z.strictObject({
  name: optional(name, "What the step shows."),
  set,
  subresource: optional(z.enum(["status", "scale"]), "The subresource that the step writes."),
  apply,
  manager: optional(name, "The field manager. The default is the one that created the object."),
  force: optional(z.boolean(), "Whether a server-side apply overrides conflicts, as it does by default."),
  version: optional(name, "The version to read and write in. The default is that of the base."),
  ...expectations,
});

const testCase = z.strictObject({
  name: described(name, "What the case shows."),
  object: optional(manifest, "The manifest to judge. Give this or `file`."),
  file: optional(
    name,
    "A file of manifests to judge, relative to this one; with `rejected: true`, also a folder or glob. Give this or `object`.",
  ),
  set,
  vary: optional(table, "A table of values for one field."),
  steps: optional(z.array(step).check(z.minLength(1)), "Updates that follow the create, each on what the last left."),
  old: optional(manifest, "The stored object, which makes the request an update."),
  subresource: optional(z.enum(["status"]), "The subresource that the request writes."),
  apply,
  output: optional(name, "The folder of the one output that the case holds for, as the config writes it."),
  ...expectations,
});

/** A document of cases. Its other keys are free, so that YAML anchors have a place to stand. */
export const fixtureShape = z.looseObject({ tests: described(z.array(testCase), "The cases.") });

export type WrittenCase = z.infer<typeof testCase>;
export type ExpectedCause = z.infer<typeof expectedCause>;
export type WrittenStep = z.infer<typeof step>;
