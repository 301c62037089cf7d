import { groupBy } from "../common/group.ts";
import { type JsonPath, withValueAt } from "../common/json.ts";
import type { HelmExpression } from "../config/types.ts";
import { rewriteDocument } from "../yaml/rewrite.ts";
import { SourceDocument } from "../yaml/source.ts";
import type { EditedText, Span } from "../yaml/splice/text.ts";
import { BRACKETED, type Entry, LONE_PAIR } from "../yaml/tree.ts";
import type { DocumentText } from "./documents.ts";

/** An expression at one place of one CRD, with its placeholders filled in. */
export interface PlacedExpression extends Pick<HelmExpression, "value" | "before" | "after"> {
  place: JsonPath;
}

const KEEPS_BLANK_LINES = /[|>]\d?\+/;

export function helmLines(text: string | undefined): string[] {
  return text?.trim() ? text.trimEnd().split(/\r?\n/) : [];
}

/** Lines to follow the end of a line. */
export function linesBelow(lines: readonly string[], margin: string): string {
  return lines.map((line) => `\n${line && margin + line}`).join("");
}

export function read(text: string): SourceDocument {
  return new SourceDocument("", { text, line: 1 }, "kubectl");
}

/** The text with block style on the way to each place. Undefined where only printing it anew can give that. */
export function inBlockStyle({ text, value }: DocumentText, places: readonly JsonPath[]): string | undefined {
  if (places.length === 0) return text;
  const document = read(text);
  // What an anchor holds is not at its alias's place alone.
  if (document.tree.hasAliases || document.tree.hasMerges) return undefined;
  const ways = places.flatMap((place) => place.map((_, length) => place.slice(0, length)));
  const flow = ways.find((way) => document.tree.root.find(way).node.is(BRACKETED | LONE_PAIR));
  if (!flow) return text;
  if (flow.length === 0) return undefined;
  // A collection that takes the place of a scalar is printed as a block.
  const opened = rewriteDocument(read(rewriteDocument(document, withValueAt(value, flow, 0))), value);
  return opened === text ? undefined : inBlockStyle({ text: opened, value }, places);
}

/** A line of comment where `{{-` would trim the end of a `|` text, or a line of Helm's would lengthen it. */
function guard({ text }: EditedText, lineEnd: number): string[] {
  return /\s/.test(text[lineEnd - 1] ?? "") || KEEPS_BLANK_LINES.test(text) ? ["#"] : [];
}

function replaceValue(text: EditedText, entry: Entry, value: string): Span {
  const [first = "", ...rest] = helmLines(value);
  const margin = " ".repeat(text.column(entry.start) + 2);
  const span = { start: entry.afterIndicator ?? entry.start, end: entry.end };
  const isOnKeyLine = rest.length === 0 || /^[|>]/.test(first);
  text.replace(
    span.start,
    span.end,
    isOnKeyLine ? ` ${first}${linesBelow(rest, margin)}` : linesBelow([first, ...rest], margin),
  );
  return span;
}

function insertBefore(text: EditedText, entry: Entry, lines: readonly string[]): void {
  if (lines.length === 0) return;
  const margin = " ".repeat(text.column(entry.start));
  if (text.startsLine(entry.start)) {
    const above = text.lineEnd(Math.max(text.lineStart(entry.start) - 1, 0));
    const all = [...guard(text, above), ...lines].map((line) => `${line}\n${margin}`);
    text.replace(entry.start, entry.start, all.join(""));
    return;
  }
  // The first key of a list's item leaves the dash on a line of its own.
  const afterDash = text.text.lastIndexOf("-", entry.start - 1) + 1;
  text.replace(afterDash, entry.start, `${linesBelow(lines, margin)}\n${margin}`);
}

/** Edits the expressions into a text that `inBlockStyle` gave. Returns the spans that they replace. */
export function insertExpressions(text: EditedText, expressions: readonly PlacedExpression[]): Span[] {
  if (expressions.length === 0) return [];
  const { root } = read(text.text).tree;
  const byPlace = [...groupBy(expressions, ({ place }) => JSON.stringify(place)).values()];
  // Where several end on one line, the innermost closes first.
  return byPlace
    .toSorted(([a], [b]) => (b?.place.length ?? 0) - (a?.place.length ?? 0))
    .flatMap((group) => {
      const place = group[0]?.place ?? [];
      const entry = root.find(place.slice(0, -1)).node.entryAt(place.at(-1) ?? "") as Entry;
      insertBefore(
        text,
        entry,
        group.flatMap(({ before }) => helmLines(before)),
      );
      const after = group.toReversed().flatMap((one) => helmLines(one.after));
      const end = text.lineEnd(entry.end);
      const margin = " ".repeat(text.column(entry.start));
      const spans = group.flatMap(({ value }) => (value === undefined ? [] : replaceValue(text, entry, value)));
      if (after.length > 0) text.replace(end, end, linesBelow([...guard(text, end), ...after], margin));
      return spans;
    });
}
