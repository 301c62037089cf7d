import { isObject, type JsonPath, stringAt, valueAt } from "../common/json.ts";
import { type Located, within } from "../common/located.ts";
import type { SourceDocument } from "./source.ts";

/** What kubectl would send as one request: a document, or an item of a `List`. It may be malformed. */
export interface Manifest extends Located {
  document: SourceDocument;
  /** Its place in the document: empty, or in `items`. */
  path: JsonPath;
}

function manifestsAt(document: SourceDocument, path: JsonPath): Manifest[] {
  const located = within(document, path);
  const { value } = located;
  const items = valueAt(value, ["items"]);
  const isList =
    isObject(value) && stringAt(value, ["kind"])?.endsWith("List") && !valueAt(value, ["metadata", "name"]);
  if (!isList || !(Array.isArray(items) || items === null)) return [{ ...located, document, path }];
  return (items ?? []).flatMap((_, index) => manifestsAt(document, [...path, "items", index]));
}

/** The manifests of some documents, with lists opened and empty documents left out. */
export function manifestsOf(documents: readonly SourceDocument[]): Manifest[] {
  return documents.flatMap((document) => (document.value === null ? [] : manifestsAt(document, [])));
}
