import type { JsonPath } from "../common/json.ts";
import { parseDocumentPath, parseSchemaPath } from "../crd/path.ts";
import type { WrittenPatch } from "./output-shape.ts";
import type { ConfigReader } from "./reader.ts";
import { readSelection } from "./selection.ts";
import type { Patch } from "./types.ts";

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
        ? reader.paths(entry.path, [...at, "path"], parseSchemaPath)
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
