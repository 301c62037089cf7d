import { isMap, isPair, isSeq, type ParsedNode, visit, type YAMLMap, type YAMLSeq } from "yaml";
import type { BlockStyle } from "../print.ts";
import type { Tree, TreePair } from "../tree.ts";
import type { EditedText, Span } from "./text.ts";

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

/** An item of a list or a pair of a mapping, from its dash, anchor or key to the end of its value. */
export interface Entry extends Span {
  /** Just after its colon or dash, if it has one. */
  afterIndicator: number | undefined;
  /** Whether its value has an anchor or a tag. */
  hasProperties: boolean;
}

const LEADING_TOKENS = new Set(["seq-item-ind", "explicit-key-ind", "anchor", "tag"]);

export function entriesOf(text: EditedText, node: Collection): Entry[] {
  const tokens = node.srcToken && "items" in node.srcToken ? node.srcToken.items : [];
  const starts = tokens.map(({ start }) => start.find(({ type }) => LEADING_TOKENS.has(type)));
  const dashes = starts.filter((token) => token?.type === "seq-item-ind");
  return node.items.map((item: ParsedNode | TreePair, index): Entry => {
    const end = text.endOf(item);
    const value = isPair(item) ? item.value : item;
    const hasProperties = Boolean(value?.anchor || value?.tag);
    if (!isPair(item)) {
      const start = (node.flow ? starts : dashes)[index]?.offset ?? item.range[0];
      return { start, end, afterIndicator: node.flow ? undefined : start + 1, hasProperties };
    }
    const lead = item.srcToken?.start.find(({ type }) => LEADING_TOKENS.has(type));
    const colon = item.srcToken?.sep?.find(({ type }) => type === "map-value-ind");
    return { start: lead?.offset ?? item.key.range[0], end, afterIndicator: colon && colon.offset + 1, hasProperties };
  });
}

/** How the document indents, going by its first nested mapping and its first list. */
export function blockStyleOf(text: EditedText, tree: Tree): BlockStyle {
  let indent: number | undefined;
  let listIndent: number | undefined;
  visit(tree, {
    Pair(_, pair) {
      const { key, value } = pair as TreePair;
      if ((isMap(value) || isSeq(value)) && !value.flow) {
        const step = text.column(entriesOf(text, value)[0]?.start ?? 0) - text.column(key.range[0]);
        if (isSeq(value)) listIndent ??= Math.max(step, 0);
        else if (step > 0) indent ??= step;
      }
      return indent === undefined || listIndent === undefined ? undefined : visit.BREAK;
    },
  });
  return { indent: indent ?? 2, listIndent: listIndent ?? indent ?? 2, literals: false };
}
