import { type Json, stringifyJson } from "../../common/json.ts";
import { printFlow } from "../print.ts";
import { type Entry, PROPERTIES } from "../tree.ts";
import type { Addition, CollectionEditor } from "./editor.ts";
import type { EditedText, Span } from "./text.ts";

/** For a JSON document, one level of its indentation, which is empty if it is all on one line. */
export type JsonIndent = string | undefined;

export function flowEditor(
  text: EditedText,
  brackets: Span,
  entries: readonly Entry[],
  jsonIndent: JsonIndent,
): CollectionEditor {
  const [first] = entries;
  const isJson = jsonIndent !== undefined;
  const isMultiline = first ? text.startsLine(first.start) : Boolean(jsonIndent);
  const margin = first ? text.margin(first.start) : text.margin(brackets.start) + (jsonIndent ?? "");
  const separator = isMultiline ? `,\n${margin}` : ", ";

  const printValue = (value: Json): string =>
    isJson && isMultiline ? stringifyJson(value, jsonIndent).replaceAll("\n", `\n${margin}`) : printFlow(value, isJson);
  const print = (additions: readonly Addition[]): string =>
    additions
      .map(({ key, value }) => (key === undefined ? "" : `${printFlow(key, isJson)}: `) + printValue(value))
      .join(separator);

  /** Removes the comma between two entries and the space around it, but no comment. */
  function removeGap(start: number, end: number): void {
    const gap = text.text.slice(start, end);
    const comma = start + gap.replace(/#.*/g, (comment) => " ".repeat(comment.length)).indexOf(",");
    if (gap.includes("#")) text.replace(comma, comma + 1, "");
    else text.replace(start, end, "");
  }

  function refill(additions: readonly Addition[]): void {
    const [inside, close] = [brackets.start + 1, brackets.end - 1];
    if (first && additions.length > 0) text.replace(first.start, (entries.at(-1) as Entry).end, print(additions));
    else if (first) text.replace(inside, close, "");
    else if (additions.length > 0 && !isMultiline) text.replace(inside, inside, print(additions));
    else if (additions.length > 0) {
      const closing = text.startsLine(close) ? "" : `\n${text.margin(brackets.start)}`;
      text.replace(inside, inside, `\n${margin}${print(additions)}${closing}`);
    }
  }

  return {
    replace(entry, addition) {
      const { node } = entry;
      if (node.start < node.end && !node.is(PROPERTIES)) {
        text.replace(node.start, entry.end, printValue(addition.value));
      } else {
        text.replace(entry.start, entry.end, print([addition]));
      }
    },

    rearrange(kept, additions) {
      const leading = kept.indexOf(true);
      const opening = additions.slice(0, leading < 0 ? undefined : leading + 1).flatMap((group) => group ?? []);
      if (leading < 0) {
        refill(opening);
        return;
      }
      for (const [index, entry] of entries.entries()) {
        if (index === leading && opening.length > 0) text.replace(entry.start, entry.start, print(opening) + separator);
        if (!kept[index]) {
          text.replace(entry.start, entry.end, "");
          if (index < leading) removeGap(entry.end, (entries[index + 1] as Entry).start);
          else removeGap((entries[index - 1] as Entry).end, entry.start);
        }
        const following = index >= leading && additions[index + 1];
        // kubectl would read `a:,` as a key that ends in a colon.
        const space = kept[index] && entry.end === entry.afterIndicator ? " " : "";
        if (!following) continue;
        const end = text.lineEnd(entry.end);
        // A comment after the last comma stays beside the entry that it is about.
        if (kept[index] && index === entries.length - 1 && /^\s*,\s+#/.test(text.text.slice(entry.end, end))) {
          text.replace(end, end, `\n${" ".repeat(text.column(entry.start))}${print(following)},`);
        } else text.replace(entry.end, entry.end, space + separator + print(following));
      }
    },
  };
}
