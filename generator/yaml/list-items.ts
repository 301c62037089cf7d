import { type LoadOptions, load, YAMLException } from "js-yaml";
import { isObject, valueAt } from "../common/json.ts";
import { parseTree, type Tree } from "./tree.ts";

type Span = { start: number; end: number };

/** The tree of one item. Its ranges count from `offset` in the list's text. */
export interface ItemTree {
  tree: Tree;
  offset: number;
}

/** The document, `items` and an item; the parser opens a node in brackets twice. */
const ITEM_DEPTH = 6;

function itemSpans(text: string, options: LoadOptions): (Span | undefined)[] {
  const starts: number[] = [];
  const spans = new Map<unknown, Span>();
  const listener: LoadOptions["listener"] = (event, { position, result }) => {
    if (event === "open") return void starts.push(position);
    const start = starts.pop() ?? 0;
    if (starts.length >= ITEM_DEPTH || !isObject(result) || spans.has(result)) return;
    spans.set(result, { start, end: position });
  };
  try {
    const items = valueAt(load(text, { ...options, json: true, listener }), ["items"]);
    return Array.isArray(items) ? items.map((item) => spans.get(item)) : [];
  } catch (thrown) {
    // Text that only kubectl reads as it stands is left to the whole tree.
    if (thrown instanceof YAMLException) return [];
    throw thrown;
  }
}

/**
 * Parses the `items` of a list one at a time. The tree of all that `kubectl get nodes` prints for a large cluster
 * would not fit in memory.
 */
export function createItemParser(text: string, options: LoadOptions): (index: number) => ItemTree | undefined {
  const spans = itemSpans(text, options);
  let last: (ItemTree & { index: number }) | undefined;
  return (index) => {
    const span = spans[index];
    if (!span) return undefined;
    if (last?.index === index) return last;
    const item = text.slice(span.start, span.end);
    // A block's first key must keep its column.
    const indent = item.startsWith("{") ? 0 : span.start - text.lastIndexOf("\n", span.start - 1) - 1;
    last = { index, tree: parseTree(" ".repeat(indent) + item), offset: span.start - indent };
    return last;
  };
}
