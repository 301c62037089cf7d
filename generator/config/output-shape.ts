import * as z from "zod/mini";
import type { Json } from "../common/json.ts";
import { crdFilterShape, selectionShape } from "./selection.ts";
import { described, name, oneOrMany, optional, schemaPath } from "./shape-parts.ts";

const data = z.unknown() as z.ZodMiniType<Json>;
const documentPaths = described(oneOrMany(name), "A place in the CRD document; [name=ID] picks items by a field.");

export const patchShape = z.lazy(() =>
  z.strictObject({
    ...selectionShape,
    path: z.optional(oneOrMany(schemaPath)),
    at: z.optional(documentPaths),
    set: optional(z.record(z.string(), data), "Keys to add or replace."),
    append: optional(z.record(z.string(), z.array(data)), "Items to add to lists that lack them."),
    remove: optional(z.union([z.literal(true), z.array(name)]), "true for the node itself, or its keys."),
  }),
);

function helmText(where: string): z.ZodMiniOptional<z.ZodMiniString<string>> {
  return optional(z.string(), `Helm text for ${where}.`);
}

const expression = z.lazy(() =>
  z.strictObject({
    ...selectionShape,
    at: documentPaths,
    value: optional(name, "Helm text in place of the value."),
    before: helmText("the line above the key or item"),
    after: helmText("the line below its value"),
  }),
);

const crdOutput = z.strictObject({
  dir: name,
  name: optional(
    name,
    "Each CRD's file under dir, with $(group), $(kind), $(plural), $(singular) and $(file) filled in.",
  ),
  ...crdFilterShape,
  descriptions: optional(z.boolean(), "false leaves the descriptions out."),
  patches: optional(z.array(patchShape), "Edits for this output alone, made after the rules are added."),
});

const helmOutput = z.extend(crdOutput, {
  annotations: helmText("the top of metadata.annotations"),
  labels: helmText("the top of metadata.labels"),
  before: helmText("the start of each file"),
  after: helmText("the end of each file"),
  expressions: optional(z.array(expression), "Helm text in the CRD's body."),
});

const modelsOutput = z.strictObject({
  dir: name,
  runtime: optional(
    z.enum(["package", "inline"]),
    "inline writes the runtime beside the models, which then need no package.",
  ),
});

function folders<T extends z.ZodMiniType>(
  entry: T,
): z.ZodMiniUnion<readonly [typeof name, T, z.ZodMiniArray<z.ZodMiniUnion<readonly [typeof name, T]>>]> {
  return z.union([name, entry, z.array(z.union([name, entry])).check(z.minLength(1))]);
}

export const outputShape = z.strictObject({
  crds: optional(folders(crdOutput), "Folders for the CRDs. An input that lies there is patched in place."),
  helm: optional(folders(helmOutput), "Folders for the CRDs as Helm templates."),
  schemas: optional(name, "A folder for JSON Schemas, for editors and kubeconform."),
  types: optional(name, "A folder for TypeScript declarations that import nothing."),
  models: optional(z.union([name, modelsOutput]), "A folder for the TypeScript models."),
  policies: optional(name, "A folder for the placement policies."),
});

export type WrittenPatch = z.infer<typeof patchShape>;
export type WrittenExpression = z.infer<typeof expression>;
export type WrittenHelmOutput = z.infer<typeof helmOutput>;
