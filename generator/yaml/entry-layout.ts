import { type Json, type JsonPath, valueAt } from "../common/json.ts";
import { printFlow, printLines } from "./print.ts";
import { lineBreakOf, readsAs } from "./rewrite.ts";
import { SourceDocument } from "./source.ts";
import { EditedText } from "./splice/text.ts";
import type { Entry } from "./tree.ts";

/** What a pair or an item has beside its value. Each part is left out where an edit would give the same. */
export interface EntryLayout {
  /** Its own text, comments and all, from column 0. */
  text?: string | undefined;
  /** The key that a pair follows, or null if it is the first. */
  after?: string | null | undefined;
  /** How many comment lines lie between that key and it, or between the first pair and the next. */
  below?: number | undefined;
}

interface Siblings {
  text: EditedText;
  isFlow: boolean;
  /** In block style, each takes in the comment at the end of its last line. */
  entries: Entry[];
  keys: unknown[];
  index: number;
}

function siblingsAt({ text: source, tree }: SourceDocument, place: JsonPath): Siblings | undefined {
  const { node } = tree.root.find(place.slice(0, -1));
  const text = new EditedText(source, lineBreakOf(source));
  const keys: unknown[] = node.entries.map(({ key }, index) => (key ? String(key.scalar) : index));
  const isFlow = !node.isBlock;
  const entries = node.entries.map((one) => (isFlow ? one : { ...one, end: text.lineEnd(one.end) }));
  const index = keys.indexOf(place.at(-1));
  return index < 0 ? undefined : { text, isFlow, entries, keys, index };
}

/** The ways in which an edit may write an entry. */
function printedForms(step: string | number | undefined, value: Json, isFlow: boolean): string[] {
  const whole = typeof step === "string" ? Object.fromEntries([[step, value]]) : [value];
  if (isFlow) return [false, true].map((json) => printFlow(whole, json).slice(1, -1));
  return [0, 2].map((listIndent) => printLines(whole, { indent: 2, listIndent, literals: false }).join("\n"));
}

/** `isTaken` says that the entry is about to go, and not just to get another value. */
export function layoutAt(document: SourceDocument, place: JsonPath, isTaken: boolean): EntryLayout {
  const found = siblingsAt(document, place);
  if (!found) return {};
  const { text, isFlow, entries, keys, index } = found;
  const { start, end } = entries[index] as Entry;
  const own = text.text.slice(start, end).replace(new RegExp(`\r?\n {0,${text.column(start)}}`, "g"), "\n");
  const isPlain = printedForms(place.at(-1), valueAt(document.value, place) ?? null, isFlow).includes(own);
  const layout = isPlain ? {} : { text: own };
  if (!isTaken || typeof place.at(-1) === "number") return layout;
  const [upper, lower] = entries.slice(Math.max(index - 1, 0));
  const gap = isFlow || !lower ? "" : text.text.slice(upper?.end, lower.start);
  const below = gap.split("\n").length - 2;
  return { ...layout, after: index > 0 ? String(keys[index - 1]) : null, ...(below > 0 && { below }) };
}

/** Gives an entry its layout back, if the document then still reads as `value`. */
export function withLayout(source: string, value: Json, place: JsonPath, layout: EntryLayout): string {
  const found = siblingsAt(new SourceDocument("", { text: source, line: 1 }, "kubectl"), place);
  if (!found) return source;
  const { text, entries, keys, index } = found;
  const { start, end } = entries[index] as Entry;
  const margin = " ".repeat(text.column(start));
  const present = source.slice(start, end).replaceAll("\r\n", "\n");
  const stored = layout.text?.replace(/\n(?=.)/g, `\n${margin}`) ?? present;
  // A comment that was written since then counts for more than the old layout.
  const own = present.match(/(?<=\s)#.*/g)?.some((comment) => !stored.includes(comment)) ? present : stored;
  const [first, previous] = [entries[0] as Entry, entries[index - 1]];
  const leader = layout.after === undefined ? undefined : entries[keys.indexOf(layout.after)];
  if (!previous || (!leader && layout.after !== null)) text.replace(start, end, own);
  else {
    const separator = source.slice(previous.end, start).replaceAll("\r\n", "\n");
    text.replace(previous.end, end, "");
    const comments = String.raw`(?:\r?\n[ \t]*(?:#.*|(?=\r?\n))){0,${layout.below ?? 0}}`;
    if (leader) {
      const from = leader === previous ? end : leader.end;
      const at = from + (new RegExp(`^${comments}`).exec(source.slice(from))?.[0].length ?? 0);
      text.replace(at, at, separator + own);
    } else if (layout.below) {
      const above = source.slice(0, text.lineEnd(text.lineStart(first.start) - 1));
      const at = `${above}\n`.search(new RegExp(`${comments}\n$`));
      text.replace(at, at, separator + own);
    } else text.replace(first.start, first.start, own + separator);
  }
  const result = text.result();
  return readsAs(result, value) ? result : source;
}
