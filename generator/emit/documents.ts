import { type Json, stringifyJson } from "../common/json.ts";
import { printYaml } from "../yaml/print.ts";
import { lineBreakOf, readsAs } from "../yaml/rewrite.ts";

/** One document of an output, with its own `---` line if it has one. Comments alone have the value null. */
export interface DocumentText {
  text: string;
  value: Json;
}

const STARTS_DOCUMENT = /^---(?=\s|$)/;

export function isJsonText(text: string): boolean {
  return /^\s*\{/.test(text);
}

export function printedAnew(value: Json, lineBreak = "\n"): DocumentText {
  return { text: `---\n${printYaml(value)}`.replaceAll("\n", lineBreak), value };
}

export function asJson({ text, value }: DocumentText): string {
  // Flow-style YAML starts with a brace too.
  try {
    JSON.parse(text);
    return text;
  } catch {
    return `${stringifyJson(value, "  ")}\n`;
  }
}

/** With a final line break, which would become part of a `|` text at the very end. */
export function ended(document: DocumentText, lineBreak: string): DocumentText {
  const { text, value } = document;
  if (text.endsWith("\n")) return document;
  return readsAs(text + lineBreak, value) ? { text: text + lineBreak, value } : printedAnew(value, lineBreak);
}

/** What must stand between the previous document and this one. `next` is the text after it. */
export function separatorBefore({ text, value }: DocumentText, next = ""): string {
  if (/^%/m.test(text)) return "...\n";
  const isHeading = value === null && text.startsWith("#") && STARTS_DOCUMENT.test(next);
  return isHeading || STARTS_DOCUMENT.test(text) ? "" : "---\n";
}

/** Documents from any files as one YAML file, with the line breaks of the first. */
export function joinYaml(documents: readonly DocumentText[]): string {
  const lineBreak = lineBreakOf(documents[0]?.text ?? "");
  const parts = documents
    .map((document) => (isJsonText(document.text) ? printedAnew(document.value) : document))
    .map((document, index) => (index < documents.length - 1 ? ended(document, lineBreak) : document));
  const inLineBreak = (text: string): string =>
    lineBreakOf(text) === lineBreak ? text : text.replace(/\r?\n/g, lineBreak);
  return parts
    .flatMap((part, index) => [index > 0 ? separatorBefore(part, parts[index + 1]?.text) : "", part.text])
    .map(inLineBreak)
    .join("");
}
