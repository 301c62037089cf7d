import { isObject, type Json, type JsonObject, valueAt, withValueAt } from "../common/json.ts";
import { templateText } from "../common/template-files.ts";
import type { HelmSnippets } from "../config/types.ts";
import { isBlock, printYaml } from "../yaml/print.ts";
import { lineBreakOf, rewriteDocument } from "../yaml/rewrite.ts";
import { EditedText } from "../yaml/splice/text.ts";
import { type DocumentText, ended, isJsonText, printedAnew, separatorBefore } from "./documents.ts";
import {
  helmLines,
  inBlockStyle,
  insertExpressions,
  linesBelow,
  type PlacedExpression,
  read,
} from "./helm-expressions.ts";
import { yieldKeys } from "./helm-keys.ts";
import { safeForHelm } from "./helm-safety.ts";

/** A manifest, or comments alone. A CRD comes with its Helm text, in which the placeholders are filled in. */
export interface HelmDocument extends DocumentText {
  helm?: { snippets: HelmSnippets; expressions: readonly PlacedExpression[] } | undefined;
}

export const SECTIONS = ["annotations", "labels"] as const;
type Section = (typeof SECTIONS)[number];

/** From the top-level `metadata` key to the next top-level key. */
const METADATA = /(?<=^|\n)metadata:(?:[ \t][^\n]*)?\r?\n(?:(?:[ \t#][^\n]*|\r)?\n)*/;
/** No chart's values set controller-gen's own stamp. Left bare, a template equals those that Karpenter publishes. */
const GENERATOR_STAMP = "controller-gen.kubebuilder.io/version";
const ANCHOR_OR_ALIAS = /[\s[{,][&*]\S/;

export function snippetFor(snippets: HelmSnippets, section: Section): string[] {
  return helmLines(snippets[section] ?? (section === "annotations" ? templateText("helm/annotations.tpl") : ""));
}

function sectionKey(section: Section): string {
  return String.raw`\n {2}${section}:[ \t]*(?:#[^\r\n]*)?(?=\r?\n)`;
}

/** Snippets say `nindent 4`, so they need metadata in block style with two spaces a level. */
function takesSnippets(block: string, metadata: JsonObject, sections: readonly Section[]): boolean {
  const isPlain = /^metadata:[ \t]*(?:#[^\n]*)?\r?\n(?:[ \t]*#.*\r?\n)* {2}[^\s{&!]/.test(block);
  const hasEntries = (section: Section): boolean =>
    new RegExp(String.raw`${sectionKey(section)}\r?\n {4}[^\s{&!#]`).test(block);
  return isPlain && !/<<:/.test(block) && sections.every((one) => metadata[one] === undefined || hasEntries(one));
}

/** With a key for each section, null where it is empty. Undefined in flow style, or with an anchor in the way. */
function withSections(
  { text, value }: DocumentText,
  sections: readonly Section[],
  lineBreak: string,
  isPrinted: boolean,
): DocumentText | undefined {
  const found = METADATA.exec(text);
  const metadata = valueAt(value, ["metadata"]);
  if (!found || !isObject(metadata)) return undefined;
  const tail = text.slice(found.index + found[0].length);
  const empty = sections.filter((section) => !isBlock(metadata[section] ?? null));
  let [block] = found;
  if (!takesSnippets(block, metadata, sections)) {
    if (!isPrinted && (ANCHOR_OR_ALIAS.test(block) || /^[}\]]/.test(tail))) return undefined;
    const filled = Object.entries(metadata).filter(([key]) => !empty.some((section) => section === key));
    block = printYaml({ metadata: Object.fromEntries(filled) }).replaceAll("\n", lineBreak);
  }
  const keys = empty.map((section) => `  ${section}:${lineBreak}`).join("");
  return {
    text: text.slice(0, found.index) + block.replace("\n", `\n${keys}`) + tail,
    value: empty.reduce<Json>((crd, section) => withValueAt(crd, ["metadata", section], null), value),
  };
}

/** YAML that Helm gives back as it is, and that has room for the Helm text. Undefined if this text cannot be made so. */
function prepared(document: HelmDocument, lineBreak: string, isPrinted: boolean): string | undefined {
  const { helm, value } = document;
  if (isJsonText(document.text)) return undefined;
  if (!helm) return value === null ? document.text : safeForHelm(document, lineBreak);
  const text = inBlockStyle(
    document,
    helm.expressions.map(({ place }) => place),
  );
  const sections = SECTIONS.filter((section) => snippetFor(helm.snippets, section).length > 0);
  const opened = text === undefined ? undefined : withSections({ text, value }, sections, lineBreak, isPrinted);
  return opened && safeForHelm(opened, lineBreak, opened.value === value && !isPrinted ? document.text : undefined);
}

function insertSnippets(text: EditedText, snippets: HelmSnippets): void {
  const metadata = METADATA.exec(text.text);
  for (const section of SECTIONS) {
    const key = new RegExp(sectionKey(section)).exec(metadata?.[0] ?? "");
    if (!metadata || !key) continue;
    const end = metadata.index + key.index + key[0].length;
    text.replace(end, end, linesBelow(snippetFor(snippets, section), "    "));
  }
}

function withYieldingKeys(document: HelmDocument): HelmDocument {
  if (!document.helm) return document;
  const { snippets } = document.helm;
  let { value } = document;
  let { expressions } = document.helm;
  for (const section of SECTIONS) {
    const spared = section === "annotations" && snippets.annotations === undefined ? GENERATOR_STAMP : undefined;
    const { crd, guards } = yieldKeys(snippetFor(snippets, section), {
      crd: value,
      section,
      expressions,
      before: snippets.before,
      spared,
    });
    [value, expressions] = [crd, [...guards, ...expressions]];
  }
  const text = value === document.value ? document.text : rewriteDocument(read(document.text), value);
  return { ...document, text, value, helm: { snippets, expressions } };
}

function templateDocument(given: HelmDocument, lineBreak: string): string {
  const document = withYieldingKeys(given);
  const yaml =
    prepared({ ...document, ...ended(document, lineBreak) }, lineBreak, false) ??
    prepared({ ...document, ...printedAnew(document.value, lineBreak) }, lineBreak, true);
  if (yaml === undefined) throw new Error("a printed document does not survive Helm");
  const text = new EditedText(yaml, lineBreak);
  if (document.helm) insertSnippets(text, document.helm.snippets);
  const replaced = insertExpressions(text, document.helm?.expressions ?? []);
  // Helm would run `{{` as an action, so each run of braces becomes an action that prints it.
  for (const { 0: braces, index } of yaml.matchAll(/\{{2,}/g)) {
    if (replaced.some(({ start, end }) => start <= index && index < end)) continue;
    text.replace(index, index + braces.length, `{{ "${braces}" }}`);
  }
  return text.result();
}

/**
 * Documents as one Helm template that renders to the same manifests, with the Helm text's additions. `before` and
 * `after` wrap the file or, where they differ from CRD to CRD, each CRD. `wrapper` serves a file that has no CRD.
 */
export function helmTemplate(documents: readonly HelmDocument[], wrapper: HelmSnippets): string {
  const lineBreak = lineBreakOf(documents.map(({ text }) => text).join(""));
  const wrap = (text: string, { before, after }: HelmSnippets = {}): string => {
    const [head, foot] = [before, after].map((lines) => helmLines(lines).map((line) => line + lineBreak));
    return [head, text, foot].flat().join("");
  };
  const texts = documents.map((document, index) => {
    const text = templateDocument(document, lineBreak);
    const separator = index > 0 ? separatorBefore({ ...document, text }, documents[index + 1]?.text) : "";
    return separator.replace("\n", lineBreak) + text;
  });
  const [first = wrapper, ...others] = documents.flatMap(({ helm }) => helm?.snippets ?? []);
  if (others.every(({ before, after }) => before === first.before && after === first.after)) {
    return wrap(texts.join(""), first);
  }
  return texts.map((text, index) => wrap(text, documents[index]?.helm?.snippets)).join("");
}
