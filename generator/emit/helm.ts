import { isObject, type Json, type JsonObject, jsonEquals, valueAt } from "../common/json.ts";
import { templateText } from "../common/template-files.ts";
import type { HelmSnippets } from "../config/types.ts";
import { isCrdKind } from "../schema/outline.ts";
import { isBlock, printYaml } from "../yaml/print.ts";
import { lineBreakOf } from "../yaml/rewrite.ts";

export interface GeneratedDocument {
  text: string;
  value: Json;
  /** The document's own value, or the items of a `List`. */
  manifests: Json[];
}

const SECTIONS = ["annotations", "labels"] as const;
/** From the top-level `metadata` key to the next top-level key. */
const METADATA = /(?<=^|\n)metadata:(?:[ \t][^\n]*)?\r?\n(?:(?:[ \t#][^\n]*|\r)?\n)*/;
const ANCHOR_OR_ALIAS = /[\s[{,][&*]\S/;

/** Helm would run `{{` as an action, so each run of braces becomes an action that prints it. */
function escapeBraces(text: string): string {
  return text.replace(/\{{2,}/g, '{{ "$&" }}');
}

function snippetLines(snippet: string | undefined, margin: string): string {
  const lines = snippet?.trim() ? snippet.trimEnd().split(/\r?\n/) : [];
  return lines.map((line) => `${line && margin + line}\n`).join("");
}

function sectionKey(section: string): RegExp {
  return new RegExp(String.raw`\n {2}${section}:[ \t]*(?:#[^\n]*)?\r?\n(?= {4}[^\s{&!#])`);
}

/** Snippets say `nindent 4`, so they need metadata in block style with two spaces a level. */
function takesSnippets(block: string, metadata: JsonObject, sections: readonly string[]): boolean {
  const isPlain = /^metadata:[ \t]*(?:#[^\n]*)?\r?\n(?:[ \t]*#.*\r?\n)* {2}[^\s{&!]/.test(block);
  return isPlain && sections.every((section) => metadata[section] === undefined || sectionKey(section).test(block));
}

function withSnippets(block: string, snippets: HelmSnippets, lineBreak: string): string {
  return SECTIONS.toReversed().reduce((text, section) => {
    const lines = snippetLines(snippets[section], "    ");
    const key = sectionKey(section).exec(text);
    if (!lines) return text;
    const at = key ? key.index + key[0].length : text.indexOf("\n") + 1;
    const added = key ? lines : `  ${section}:\n${lines}`;
    return text.slice(0, at) + added.replaceAll("\n", lineBreak) + text.slice(at);
  }, escapeBraces(block));
}

/** Undefined where the text must be printed anew: in flow style, or with an anchor in the way. */
function templateCrd(
  text: string,
  crd: Json,
  snippets: HelmSnippets,
  lineBreak: string,
  isPrinted = false,
): string | undefined {
  const found = METADATA.exec(text);
  const metadata = valueAt(crd, ["metadata"]);
  if (!found || !isObject(metadata)) return undefined;
  const sections = SECTIONS.filter((section) => snippets[section]?.trim());
  let [block] = found;
  if (!takesSnippets(block, metadata, sections) || (!isPrinted && /<<:/.test(block))) {
    if (!isPrinted && (ANCHOR_OR_ALIAS.test(block) || /^[}\]]/.test(text.slice(found.index + block.length))))
      return undefined;
    const filled = Object.entries(metadata).filter(
      ([key, value]) => isBlock(value) || !sections.some((s) => s === key),
    );
    block = printYaml({ metadata: Object.fromEntries(filled) }).replaceAll("\n", lineBreak);
  }
  const [head, tail] = [text.slice(0, found.index), text.slice(found.index + found[0].length)];
  return escapeBraces(head) + withSnippets(block, snippets, lineBreak) + escapeBraces(tail);
}

function templateDocument(
  { text, value, manifests }: GeneratedDocument,
  snippets: HelmSnippets,
  lineBreak: string,
): string {
  const ended = text.endsWith("\n") ? text : text + lineBreak;
  // Helm knows neither lists nor JSON objects in a row.
  const isSingle = jsonEquals(manifests, value === null ? [] : [value]) && !/^\s*\{/.test(text);
  const kept = isCrdKind(value) ? templateCrd(ended, value, snippets, lineBreak) : escapeBraces(ended);
  if (isSingle && kept !== undefined) return kept;
  const printed = manifests.map((manifest) => {
    const anew = `---\n${printYaml(manifest)}`.replaceAll("\n", lineBreak);
    return (isCrdKind(manifest) && templateCrd(anew, manifest, snippets, lineBreak, true)) || escapeBraces(anew);
  });
  return printed.join("");
}

/** A file of CRDs as a Helm template that renders to the same CRDs, with the snippets' additions. */
export function helmTemplate(documents: readonly GeneratedDocument[], given: HelmSnippets): string {
  const snippets = { ...given, annotations: given.annotations ?? templateText("helm/annotations.tpl") };
  const lineBreak = lineBreakOf(documents.map(({ text }) => text).join(""));
  const [before, after] = [snippets.before, snippets.after].map((text) =>
    snippetLines(text, "").replaceAll("\n", lineBreak),
  );
  return before + documents.map((document) => templateDocument(document, snippets, lineBreak)).join("") + after;
}
