import { isObject, type Json, type JsonPath, stringAt, valueAt } from "../common/json.ts";
import { type Located, within } from "../common/located.ts";
import type { SourceDocument } from "./source.ts";

/** What kubectl would send as one request: a document, or an item of a `List`. It may be malformed. */
export interface Manifest extends Located {
  document: SourceDocument;
  /** Its place in the document: empty, or in `items`. */
  path: JsonPath;
}

/** An item that names neither kind nor version has its list's: a `WidgetList` holds widgets. */
function typedBy(list: Json, item: Json): Json {
  const kind = stringAt(list, ["kind"])?.replace(/List$/, "");
  const apiVersion = stringAt(list, ["apiVersion"]);
  if (!kind || !apiVersion || !isObject(item) || item.kind || item.apiVersion) return item;
  return { ...item, apiVersion, kind };
}

function manifestsAt(document: SourceDocument, path: JsonPath, list?: Json): Manifest[] {
  const located = within(document, path);
  const value = list === undefined ? located.value : typedBy(list, located.value);
  const items = isObject(value) ? value.items : undefined;
  const hasItems = Array.isArray(items) || items === null;
  const kind = stringAt(value, ["kind"]);
  // A custom kind may end in "List" too.
  if (!hasItems || !kind?.endsWith("List") || (kind !== "List" && valueAt(value, ["metadata", "name"])))
    return [{ value, locate: located.locate, document, path }];
  return (items ?? []).flatMap((_, index) => manifestsAt(document, [...path, "items", index], value));
}

/** The manifests of some documents, with lists opened and empty documents left out. */
export function manifestsOf(documents: readonly SourceDocument[]): Manifest[] {
  return documents.flatMap(manifestsIn);
}

export function manifestsIn(document: SourceDocument): Manifest[] {
  return document.value === null ? [] : manifestsAt(document, []);
}
