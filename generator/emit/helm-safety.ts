import { unicodeEscape } from "../common/escape.ts";
import { quote } from "../yaml/print.ts";
import { readsAs } from "../yaml/rewrite.ts";
import { SourceDocument } from "../yaml/source.ts";
import { EditedText } from "../yaml/splice/text.ts";
import type { DocumentText } from "./documents.ts";

/** Helm deletes this from all that it renders, so no action can print it. */
const DELETED = "<no value>";
/** Where Helm cuts a rendered template into manifests, which it then trims. */
const HELM_SEPARATOR = /(?:^|\n)---/;

/** Puts each text that holds `<no value>` in double quotes, where an escape can hide it. */
function hideDeleted(text: string, lineBreak: string): string {
  if (!text.includes(DELETED)) return text;
  const edited = new EditedText(text, lineBreak);
  for (const { start, end, scalar, isScalar } of new SourceDocument(
    "",
    { text, line: 1 },
    "kubectl",
  ).tree.root.walk()) {
    if (!isScalar || !text.slice(start, end).includes(DELETED)) continue;
    edited.replace(start, end, quote(String(scalar)).replaceAll(DELETED, unicodeEscape("<") + DELETED.slice(1)));
  }
  return edited.result();
}

function survivesHelm({ text, value }: DocumentText, sound: string | undefined): boolean {
  const parts = text.replaceAll(DELETED, "").split(HELM_SEPARATOR);
  const [manifest = "", second] = parts.map((part) => part.trim()).filter(Boolean);
  const isUntouched = sound === `${manifest}\n` || sound === `---\n${manifest}\n`;
  return second === undefined && (isUntouched || readsAs(`${manifest}\n`, value));
}

/**
 * The document in a form that Helm's deleting, cutting and trimming leave equal to it; undefined if it has none.
 * `sound` is a text that is known to read as its value, and so needs no second reading.
 */
export function safeForHelm({ text, value }: DocumentText, lineBreak: string, sound?: string): string | undefined {
  const hidden = hideDeleted(text, lineBreak);
  // A last line of comment keeps the white space at the end of a `|` text from being trimmed.
  return [hidden, `${hidden}#${lineBreak}`].find((candidate) => survivesHelm({ text: candidate, value }, sound));
}

/** A name that Helm renders as a manifest: it skips `_x`, `.x` and NOTES.txt, and prints the name in a comment. */
export function templateName(name: string): string {
  return name
    .replace(/[\p{Cc}\u2028\u2029]/gu, "-")
    .replace(/(?<=^|\/)(?:\.(?!\/)|_(?=[^/]*$))/g, "crd$&")
    .replace(/\.json$/i, ".yaml")
    .replace(/NOTES\.txt$/, "$&.yaml");
}
