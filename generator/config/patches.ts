import * as z from "zod/mini";
import type { Json, JsonPath } from "../common/json.ts";
import { parseDocumentPath, parsePathPattern } from "../crd/path.ts";
import type { ConfigReader } from "./reader.ts";
import { readSelection, selectionShape } from "./selection.ts";
import { described, name, oneOrMany, optional, schemaPath } from "./shape-parts.ts";
import type { Patch } from "./types.ts";

const data = z.unknown() as z.ZodMiniType<Json>;
export const documentPaths = described(
  oneOrMany(name),
  "A place in the CRD document; [name=ID] picks items by a field.",
);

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

export type WrittenPatch = z.infer<typeof patchShape>;

export function readPatches(reader: ConfigReader, written: WrittenPatch[] = [], parent: JsonPath = []): Patch[] {
  return written.map((entry, index) => {
    const at = [...parent, "patches", index];
    const { set, append, remove } = entry;
    if ((entry.path === undefined) === (entry.at === undefined)) {
      reader.fail("config", at, 'a patch needs either "path", for a schema node, or "at", for a place in the document');
    }
    if (!set && !append && !remove) reader.fail("config", at, 'a patch needs "set", "append" or "remove"');
    if (remove === true && (set || append)) {
      reader.fail("config", at, '"remove: true" takes the node away, so it cannot go with "set" or "append"');
    }
    const paths: Patch["paths"] =
      entry.at === undefined
        ? reader.paths(entry.path, [...at, "path"], parsePathPattern)
        : reader.paths(entry.at, [...at, "at"], parseDocumentPath);
    if (remove === true && paths.some(({ value }) => value.length === 0)) {
      reader.fail("config", at, "the root cannot be removed");
    }
    const scope = entry.at === undefined ? "schema" : "document";
    return { ...readSelection(entry, paths, at), scope, set: set ?? {}, append: append ?? {}, remove: remove ?? [] };
  });
}

export function readVariables(reader: ConfigReader, written: readonly string[] = []): readonly string[] {
  for (const { value, at } of reader.entries(written, ["variables"])) {
    if (!/^\w+$/.test(value)) reader.fail("config", at, "list a variable by its bare name, such as VERSION");
  }
  return written;
}
