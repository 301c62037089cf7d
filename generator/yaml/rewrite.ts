import { error, InputError } from "../common/diagnostic.ts";
import { type Json, jsonEquals } from "../common/json.ts";
import { SourceDocument, type SourceFile } from "./source.ts";
import { abridge } from "./splice/abridge.ts";
import { Splicer } from "./splice/splicer.ts";
import { EditedText } from "./splice/text.ts";
import { BYTE_ORDER_MARK } from "./split.ts";
import { parseTree, type Tree } from "./tree.ts";

/** The line break of the first line. */
export function lineBreakOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

export function readsAs(text: string, value: Json): boolean {
  try {
    return jsonEquals(new SourceDocument("", { text, line: 1 }, "kubectl").value, value);
  } catch (thrown) {
    if (thrown instanceof InputError) return false;
    throw thrown;
  }
}

/** The text edited by way of a tree, if it then reads as `value`. */
export function spliced(document: SourceDocument, tree: Tree, value: Json): string | undefined {
  const text = new EditedText(document.text, lineBreakOf(document.text));
  new Splicer(text, tree).update(tree.contents, document.value, value);
  const edited = text.result();
  // A `|+` text that has become the last value needs the final line break that the file lacked.
  return [edited, edited + text.lineBreak].find((candidate) => readsAs(candidate, value));
}

export function rewriteDocument(document: SourceDocument, value: Json): string {
  if (jsonEquals(document.value, value)) return document.text;
  const abridged = abridge(document.text, document.value, value);
  const quick = abridged === document.text ? undefined : spliced(document, parseTree(abridged), value);
  // Abridging goes by indentation, which a quoted text of several lines need not keep to.
  const result = quick ?? spliced(document, document.tree, value);
  if (result !== undefined) return result;
  const [fault] = document.tree.errors;
  throw new InputError(
    error("cannot-edit", `cannot edit this document in place${fault ? `: ${fault.message}` : ""}`, {
      ...(fault ? document.locateOffset(fault.pos[0]) : document.locate()),
      hint: "kubectl reads it, but it is not standard YAML. Indent the lines of each value further than its key.",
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
