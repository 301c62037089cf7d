import { getOwn, isObject, type JsonObject, type JsonPath } from "../common/json.ts";
import type { Selection } from "../config/selection.ts";
import { CrdModel } from "../crd/model.ts";
import { formatPath, type PathPattern, schemaAt } from "../crd/path.ts";
import { pathsMatching } from "../crd/patterns.ts";
import type { Draft } from "./draft.ts";
import { selected } from "./select.ts";

/** The field of an object's schema, which is added if it is not there. */
function declared(draft: Draft, parent: JsonObject, name: string, type: string, at: JsonPath): JsonObject {
  if (!isObject(parent.properties)) draft.set(parent, "properties", {}, at);
  const properties = parent.properties as JsonObject;
  if (!isObject(getOwn(properties, name))) draft.set(properties, name, { type }, at);
  return properties[name] as JsonObject;
}

/**
 * Every resource has a name, but few schemas declare it. This adds the node where an entry's path asks for it. The
 * server heeds its bound in the cost of a rule only beside the other three fields, so they come with it.
 */
export function declareNames(drafts: readonly Draft[], selection: Selection<PathPattern>): void {
  for (const { value: path, at } of selection.paths) {
    const [above, end] = [path.slice(0, -2), path.slice(-2)];
    if (!/^metadata\.(name|generateName)$/.test(formatPath(end))) continue;
    for (const draft of selected(drafts, selection)) {
      for (const { name, schema: root, hasSchema } of new CrdModel(draft.value).versions) {
        if (!hasSchema || selection.versions?.includes(name) === false) continue;
        for (const place of pathsMatching(root, above)) {
          const resource = schemaAt(root, place) ?? {};
          const isResource = place.length === 0 || resource["x-kubernetes-embedded-resource"] === true;
          if (!isResource || pathsMatching(resource, end).length > 0) continue;
          for (const field of ["apiVersion", "kind"]) declared(draft, resource as JsonObject, field, "string", at);
          const metadata = declared(draft, resource as JsonObject, "metadata", "object", at);
          for (const field of ["generateName", "name"]) declared(draft, metadata, field, "string", at);
        }
      }
    }
  }
}
