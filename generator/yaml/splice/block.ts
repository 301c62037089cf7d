import { type BlockStyle, isBlock, printInline, printLines } from "../print.ts";
import { type Entry, LIST, type Node, PROPERTIES } from "../tree.ts";
import type { Addition, CollectionEditor } from "./editor.ts";
import type { EditedText } from "./text.ts";

/** How a document indents, going by its first nested mapping and its first list. */
export function blockStyleOf(text: EditedText, root: Node): BlockStyle {
  let indent: number | undefined;
  let listIndent: number | undefined;
  function visit({ entries }: Node): void {
    for (const { key, node } of entries) {
      if (indent !== undefined && listIndent !== undefined) return;
      if (!node.isBlock) continue;
      const step = key && text.column(node.start) - text.column(key.start);
      if (step !== undefined && node.is(LIST)) listIndent ??= Math.max(step, 0);
      else if (step !== undefined && step > 0) indent ??= step;
      visit(node);
    }
  }
  visit(root);
  return { indent: indent ?? 2, listIndent: listIndent ?? indent ?? 2, literals: false };
}

export function blockEditor(text: EditedText, entries: readonly Entry[], style: BlockStyle): CollectionEditor {
  const first = entries[0] as Entry;
  const newLine = `\n${" ".repeat(text.column(first.start))}`;
  const linesOf = ({ key, value }: Addition): string[] =>
    printLines(key === undefined ? [value] : Object.fromEntries([[key, value]]), style);
  const print = (additions: readonly Addition[]): string => additions.flatMap(linesOf).join(newLine);
  const removeLines = (entry: Entry): void =>
    text.replace(text.lineEnd(text.lineStart(entry.start) - 1), text.lineEnd(entry.end), "");

  /** The first entry may share its line with a dash, which then passes to what follows. */
  function removeLeading(count: number): void {
    if (text.startsLine(first.start) && text.lineStart(first.start) > 0) {
      entries.slice(0, count).forEach(removeLines);
      return;
    }
    const hasComments = entries
      .slice(0, count)
      .some((entry, index) => text.text.slice(text.lineEnd(entry.end), entries[index + 1]?.start).includes("#"));
    text.replace(first.start, hasComments ? text.lineEnd(first.end) : (entries[count] as Entry).start, "");
    if (hasComments) entries.slice(1, count).forEach(removeLines);
  }

  return {
    replace(entry, addition) {
      const { node } = entry;
      const { key, value } = addition;
      const isOneLine = node.start < node.end && !node.isBlock;
      if (entry.afterIndicator === undefined) {
        text.replace(entry.start, entry.end, print([addition]));
      } else if (!isBlock(value) && isOneLine && !node.is(PROPERTIES)) {
        text.replace(node.start, entry.end, printInline(value));
      } else if (!isBlock(value) || key === undefined) {
        text.replace(entry.afterIndicator, entry.end, print([{ value }]).slice(1));
      } else {
        // A comment after the old value stays on the key's line.
        const comment = text.text.slice(entry.end, text.lineEnd(entry.end));
        const lines = linesOf(addition).slice(1);
        text.replace(entry.afterIndicator, text.lineEnd(entry.end), comment + newLine + lines.join(newLine));
      }
    },

    rearrange(kept, additions) {
      const leading = kept.includes(true) ? kept.indexOf(true) : entries.length;
      const opening = additions.slice(0, leading + 1).flatMap((group) => group ?? []);
      if (leading === 0) {
        if (opening.length > 0) text.replace(first.start, first.start, print(opening) + newLine);
      } else if (opening.length === 0) {
        removeLeading(leading);
      } else {
        text.replace(first.start, text.lineEnd(first.end), print(opening));
        entries.slice(1, leading).forEach(removeLines);
      }
      for (let index = leading; index < entries.length; index++) {
        const entry = entries[index] as Entry;
        if (!kept[index]) removeLines(entry);
        const following = additions[index + 1];
        if (following) text.replace(text.lineEnd(entry.end), text.lineEnd(entry.end), newLine + print(following));
      }
    },
  };
}
