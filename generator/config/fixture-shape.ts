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

const testCase = z.strictObject({
  name: described(name, "What the case shows."),
  object: optional(manifest, "The manifest to judge. Give this or `file`."),
  file: optional(
    name,
    "A file of manifests to judge, relative to this one; with `rejected: true`, also a folder or glob. Give this or `object`.",
  ),
  old: optional(manifest, "The stored object, which makes the request an update."),
  subresource: optional(z.enum(["status"]), "The subresource that the request writes."),
  apply: optional(z.enum(["server", "client"]), "Judge it as that kind of apply, not as a create or replace."),
  output: optional(name, "The folder of the one output that the case holds for, as the config writes it."),
  stored: optional(manifest, "A part of the object that must be there after defaulting."),
  rejected: optional(
    z.union([z.boolean(), z.array(expectedCause)]),
    "Every cause of the refusal, or true for any refusal. Without it, the object must be accepted.",
  ),
});

/** A document of cases. Its other keys are free, so that YAML anchors have a place to stand. */
export const fixtureShape = z.looseObject({ tests: described(z.array(testCase), "The cases.") });

export type WrittenCase = z.infer<typeof testCase>;
export type ExpectedCause = z.infer<typeof expectedCause>;
