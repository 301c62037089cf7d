import { BYTE_ORDER_MARK, splitDocuments } from "../yaml/split.ts";

const CONTENT_LINE = /^[ \t]*[^\s#].*/m;

/** What must stand before a text for it to start a document of its own. */
function separator(text: string, isFirst: boolean): string {
  const [opening = ""] = CONTENT_LINE.exec(text) ?? [];
  // kubectl takes a stream that starts with a brace for JSON, in which there is no `---`.
  if (isFirst) return opening.trimStart().startsWith("{") ? "---\n" : "";
  if (opening.startsWith("%")) return "...\n";
  return /^---(?:\s|$)/.test(opening) ? "" : "---\n";
}

/** JSON objects in a row are documents to kubectl, but no YAML. */
function pieces(text: string): string[] {
  return /^\s*\{/.test(text) ? splitDocuments(text).map((chunk) => chunk.text) : [text];
}

/** The texts of several files as one YAML stream. */
export function joinStreams(texts: readonly string[]): string {
  const parts = texts.flatMap((text) => pieces(text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text));
  if (parts.length <= 1) return parts.join("");
  return parts
    .filter((text) => text.trim() !== "")
    .map((text, index) => separator(text, index === 0) + text + (text.endsWith("\n") ? "" : "\n"))
    .join("");
}
