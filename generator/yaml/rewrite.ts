import { error, InputError } from "../common/diagnostic.ts";
import { type Json, jsonEquals } from "../common/json.ts";
import type { Dialect } from "./scalars.ts";
import { readDocuments, type SourceDocument, type SourceFile } from "./source.ts";
import { Splicer } from "./splice/splicer.ts";
import { EditedText } from "./splice/text.ts";
import { BYTE_ORDER_MARK } from "./split.ts";

/** The line break of the first line. */
export function lineBreakOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

export function readsAs(text: string, value: Json, dialect?: Dialect): boolean {
  try {
    const values = [...readDocuments("", text, dialect)]
      .map((document) => document.value)
      .filter((one) => one !== null);
    return jsonEquals(values, value === null ? [] : [value]);
  } catch (thrown) {
    if (thrown instanceof InputError) return false;
    throw thrown;
  }
}

export function rewriteDocument(document: SourceDocument, value: Json): string {
  if (jsonEquals(document.value, value)) return document.text;
  const text = new EditedText(document.text, lineBreakOf(document.text));
  new Splicer(text, document.tree).update(document.tree.root, document.value, value);
  const edited = text.result();
  // A `|+` text that has become the last value needs the final line break that the file lacked.
  const result = [edited, edited + text.lineBreak].find((candidate) => readsAs(candidate, value, document.dialect));
  if (result !== undefined) return result;
  throw new InputError(
    error("cannot-edit", "cannot edit this document in place", {
      ...document.locate(),
      hint: "Write it in plain block style, with each value indented further than its key.",
    }),
  );
}

/** The file's text with some documents changed to new values. Every byte that the change does not need stays. */
export function rewriteSource(source: SourceFile, values: ReadonlyMap<SourceDocument, Json>): string {
  const texts = source.documents.map((document) => rewriteDocument(document, values.get(document) ?? document.value));
  return joinDocuments(source, texts);
}

export function joinDocuments(source: SourceFile, texts: readonly string[]): string {
  return (source.text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "") + texts.join("");
}
