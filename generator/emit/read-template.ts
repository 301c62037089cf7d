import { InputErrors } from "../common/input-errors.ts";
import { isObject, type Json, type JsonPath, valueAt } from "../common/json.ts";
import type { HelmSnippets } from "../config/types.ts";
import { SourceDocument } from "../yaml/source.ts";
import type { Node } from "../yaml/tree.ts";
import { SECTIONS } from "./helm.ts";
import type { PlacedExpression } from "./helm-expressions.ts";
import { withoutGuards } from "./helm-keys.ts";
import { balancedLength, MARK, type TemplateLine, templateLines } from "./template-lines.ts";

/** A manifest of a template, in the config's terms. Where an expression has a `value`, `value` holds null. */
export interface TemplateParts {
  value: Json;
  snippets: { [Key in keyof HelmSnippets]-?: string };
  expressions: PlacedExpression[];
}

/** A key or item of the YAML, with the lines on which it starts and ends. */
interface EntryLines {
  place: JsonPath;
  first: number;
  last: number;
}

/** What the config's Helm text cannot say. */
export class UnreadableTemplate extends Error {}

const TEMPLATED_VALUE = new RegExp(String.raw`^(\s*(?:- +)*(?:[^\s${MARK}][^${MARK}]*?: +|- +))(?=\S)`);

function refuse(line: TemplateLine | undefined, why: string): never {
  throw new UnreadableTemplate(`\`${line?.text.trim()}\` ${why}`);
}

function isContent({ kind, yaml }: TemplateLine): boolean {
  return (kind === "yaml" || kind === "mixed") && !/^---\s*(?:#|$)/.test(yaml);
}

/** A line's text for another margin. An action that prints where it stands must first be made to start its own line. */
function moved(line: TemplateLine, margin: number): string {
  if (line.indent >= margin) return line.text.slice(margin);
  const text = line.text.trim();
  if (!line.prints || text.startsWith("{{-")) return text;
  const [, pipeline, columns] = /^\{\{ *(.*)\| *indent +(\d+) *\}\}$/.exec(line.text) ?? [];
  return pipeline ? `{{- ${pipeline}| nindent ${columns} }}` : refuse(line, "depends on its own indentation");
}

/** Takes the Helm text out of `metadata.annotations` or `metadata.labels`, and leaves the fixed entries. */
function takeSnippet(body: TemplateLine[], section: string): string {
  const endOf = (start: number, indent: number): number => {
    const end = body.findIndex((line, index) => index > start && isContent(line) && line.indent <= indent);
    return end < 0 ? body.length : end;
  };
  const metadata = body.findIndex(({ yaml }) => yaml.trimEnd() === "metadata:");
  const key = body.findIndex(({ yaml }, index) => index > metadata && yaml.trimEnd() === `  ${section}:`);
  if (metadata < 0 || key < 0 || key >= endOf(metadata, 0)) return "";
  const under = body.slice(key + 1, endOf(key, 2));
  const [fixed, snippet]: [TemplateLine[], TemplateLine[]] = [[], []];
  let depth = 0;
  for (const line of under.slice(0, balancedLength(under))) {
    (depth > 0 || line.kind === "helm" || line.kind === "mixed" ? snippet : fixed).push(line);
    depth += line.opens;
  }
  body.splice(key + 1, fixed.length + snippet.length, ...fixed);
  return snippet.map((line) => moved(line, 4)).join("\n");
}

/** Outer entries come before those in them. */
function entryLinesOf(document: SourceDocument): EntryLines[] {
  const lineOf = (offset: number): number => (document.locateOffset(offset).line ?? 1) - 1;
  const under = ({ isBlock, entries }: Node, parent: JsonPath): EntryLines[] =>
    (isBlock ? entries : []).flatMap(({ start, end, key, node }, index) => {
      const place = [...parent, key ? String(key.scalar) : index];
      return [{ place, first: lineOf(start), last: lineOf(end) }, ...under(node, place)];
    });
  return under(document.tree.root, []);
}

function placeExpressions(body: readonly TemplateLine[], document: SourceDocument): PlacedExpression[] {
  if (body.every(({ kind }) => kind === "yaml" || kind === "blank")) return [];
  const entries = entryLinesOf(document);
  const found = new Map<EntryLines, PlacedExpression>();
  const add = (
    line: TemplateLine,
    entry: EntryLines | undefined,
    key: "value" | "before" | "after",
    text: string,
  ): void => {
    if (!entry) refuse(line, "stands inside a value");
    const expression = found.get(entry) ?? {
      place: entry.place,
      value: undefined,
      before: undefined,
      after: undefined,
    };
    found.set(entry, { ...expression, [key]: expression[key] ? `${expression[key]}\n${text}` : text });
  };
  const open: (EntryLines | undefined)[] = [];
  let [number, lastContent] = [0, 0];
  for (const line of body) {
    if (line.kind === "mixed") {
      const entry = entries.findLast(({ first, last }) => first === number && last === number);
      add(line, entry, "value", line.text.slice(TEMPLATED_VALUE.exec(line.yaml)?.[0].length).trimEnd());
    }
    if (line.kind !== "helm") {
      if (line.kind !== "blank") lastContent = number;
      number++;
      continue;
    }
    // Blank lines and comments may lie between.
    const next = entries.find(({ first }) => first > lastContent);
    const above = entries.filter(({ last }) => last >= lastContent && last < (next?.first ?? Infinity));
    if (above.length > 0 && above.some(({ last }) => last > number)) refuse(line, "stands inside a value");
    const isLeading = line.opens > 0 || (next !== undefined && found.get(next)?.before !== undefined);
    const opener = line.opens < 0 ? open.pop() : undefined;
    if (line.opens > 0) open.push(next);
    const text = moved(line, Infinity);
    if (isLeading && next) add(line, next, "before", text);
    else {
      // A line goes no further in than the one before it, so that their order is kept.
      const outer = above.findIndex((one) => found.get(one)?.after !== undefined);
      const reach = outer < 0 ? above : above.slice(0, outer + 1);
      add(line, reach.find(({ place }) => place.length === opener?.place.length) ?? reach.at(-1), "after", text);
    }
  }
  return [...found.values()];
}

function readBody(
  body: TemplateLine[],
  before: readonly TemplateLine[],
  after: readonly TemplateLine[],
): TemplateParts {
  const [annotations = "", labels = ""] = SECTIONS.map((section) => takeSnippet(body, section));
  const yaml = body.flatMap((line) => {
    if (line.kind !== "mixed") return line.kind === "helm" ? [] : line.yaml;
    return `${TEMPLATED_VALUE.exec(line.yaml)?.[0] ?? refuse(line, "has Helm text that is no value")}null`;
  });
  const errors = new InputErrors();
  const document = errors.attempt(() => new SourceDocument("", { text: `${yaml.join("\n")}\n`, line: 1 }, "kubectl"));
  if (!document) throw new UnreadableTemplate(`without its Helm text it is no YAML: ${errors.diagnostics[0]?.message}`);
  const expressions = placeExpressions(body, document);
  const metadata = valueAt(document.value, ["metadata"]);
  for (const section of SECTIONS) {
    if (!isObject(metadata) || metadata[section] !== null) continue;
    // A key that is there for a snippet alone is no part of the CRD, unless an expression needs it.
    if (expressions.some(({ place }) => place.join() === `metadata,${section}`)) metadata[section] = {};
    else delete metadata[section];
  }
  const textOf = (lines: readonly TemplateLine[]): string => lines.map(({ text }) => text).join("\n");
  return {
    value: document.value,
    snippets: { before: textOf(before), after: textOf(after), annotations, labels },
    expressions,
  };
}

/** The manifests of a Helm template, taken apart into data and Helm text. Throws an `UnreadableTemplate`. */
export function readTemplate(template: string): TemplateParts[] {
  const lines = withoutGuards(templateLines(template));
  const cuts = lines.flatMap((line, index) => (line.kind === "yaml" && !isContent(line) ? index : []));
  const spans = [0, ...cuts].flatMap((start, index) => {
    const chunk = lines.slice(start, cuts[index]);
    const [first, last] = [chunk.findIndex(isContent), chunk.findLastIndex(isContent)];
    return first < 0 ? [] : { start: start + first, end: start + last + 1 };
  });
  const helmIn = (start: number, end?: number): TemplateLine[] =>
    lines.slice(start, end).filter(({ kind }) => kind === "helm");
  const depthOf = (some: readonly TemplateLine[]): number => some.reduce((sum, { opens }) => sum + opens, 0);
  let before = helmIn(0, spans[0]?.start);
  const manifests = spans.map(({ start, end }, index) => {
    const [body, gap] = [lines.slice(start, end), helmIn(end, spans[index + 1]?.start)];
    // Blocks that begin in the body end first, then those around it; the rest is the next manifest's.
    while (depthOf(body) > 0 && gap[0]) body.push(gap.shift() as TemplateLine);
    const after: TemplateLine[] = [];
    while (gap[0] && (index === spans.length - 1 || depthOf([...before, ...after]) > 0))
      after.push(gap.shift() as TemplateLine);
    const manifest = { body, before, after };
    before = gap;
    return manifest;
  });
  const inner = manifests.flatMap(({ before, after }) => [before, after]).slice(1, -1);
  const whole = inner.flat().length === 0 && {
    before: manifests[0]?.before ?? [],
    after: manifests.at(-1)?.after ?? [],
  };
  return manifests.map((manifest) => {
    const { before, after } = whole || manifest;
    if (depthOf([...before, ...after]) !== 0)
      refuse(before[0] ?? after[0], "wraps some of the file's manifests together");
    return readBody(manifest.body, before, after);
  });
}
