import { type Document, isAlias, isMap, isScalar, isSeq, type Pair, type ParsedNode, parseDocument, visit } from "yaml";
import type { JsonPath } from "../common/json.ts";
import type { Dialect } from "./dialects.ts";
import { resolvePlain } from "./scalars.ts";

/** The syntax tree of a document. It gives ranges of text only: values come from the faster parser. */
export type Tree = Document.Parsed;
export type TreePair = Pair<ParsedNode, ParsedNode | null>;

export interface TreeEntry {
  key: ParsedNode | undefined;
  node: ParsedNode | null;
}

export function parseTree(text: string): Tree {
  const options = { schema: "failsafe", uniqueKeys: false, keepSourceTokens: true, prettyErrors: false, strict: false };
  return parseDocument(text, options);
}

const aliasTargets = new WeakMap<Tree, Map<unknown, unknown>>();

/** The node that an alias stands for, or the node itself. The parser's own look-up walks the tree for each alias. */
export function resolved(tree: Tree, node: unknown): unknown {
  if (!isAlias(node)) return node;
  const targets = aliasTargets.get(tree) ?? new Map<unknown, unknown>();
  if (targets.size === 0) {
    const anchors = new Map<string, unknown>();
    visit(tree, {
      Node(_, one) {
        if (isAlias(one)) targets.set(one, anchors.get(one.source));
        else if (one.anchor) anchors.set(one.anchor, one);
      },
    });
    aliasTargets.set(tree, targets);
  }
  return targets.get(node);
}

export function isMergePair({ key }: TreePair): boolean {
  return isScalar(key) && key.type === "PLAIN" && key.source === "<<";
}

export function keyName(tree: Tree, pair: TreePair, dialect: Dialect): string | undefined {
  const key = resolved(tree, pair.key);
  if (!isScalar(key)) return undefined;
  const source = key.source ?? "";
  if (key.type !== "PLAIN" || key.tag) return source;
  const value = resolvePlain(source);
  return typeof value === "boolean" && dialect === "config" ? source : String(value);
}

const indexes = new WeakMap<object, Map<unknown, TreePair>>();

/** Kept, since a large mapping may have a finding at each of its keys. */
function pairsByKey(tree: Tree, node: { items: TreePair[] }, dialect: Dialect): Map<unknown, TreePair> {
  const index = indexes.get(node) ?? new Map(node.items.map((pair) => [keyName(tree, pair, dialect), pair]));
  indexes.set(node, index);
  return index;
}

function childOf(
  tree: Tree,
  parent: unknown,
  step: string | number,
  dialect: Dialect,
  hops = 0,
): TreeEntry | undefined {
  const node = resolved(tree, parent);
  if (isSeq<ParsedNode>(node) && typeof step === "number") {
    return node.items[step] && { key: undefined, node: node.items[step] };
  }
  if (!isMap<ParsedNode, ParsedNode | null>(node)) return undefined;
  const pair = pairsByKey(tree, node, dialect).get(step);
  if (pair) return { key: pair.key, node: pair.value };
  // An anchor may be merged into itself, so the search is cut short.
  return hops > 8 ? undefined : mergedChild(tree, node.items.filter(isMergePair), step, dialect, hops + 1);
}

function mergedChild(
  tree: Tree,
  merges: readonly TreePair[],
  step: string | number,
  dialect: Dialect,
  hops: number,
): TreeEntry | undefined {
  for (const source of merges.flatMap(({ value }) => (isSeq(value) ? value.items : [value]))) {
    const place = childOf(tree, source, step, dialect, hops);
    if (place) return place;
  }
  return undefined;
}

/** Whether some `<<` pairs bring in a key. */
export function isInherited(tree: Tree, merges: readonly TreePair[], key: string): boolean {
  return mergedChild(tree, merges, key, "kubectl", 0) !== undefined;
}

/** Follows a path as far as it is written, through aliases and merges. */
export function findEntry(tree: Tree, path: JsonPath, dialect: Dialect): TreeEntry {
  let place: TreeEntry = { key: undefined, node: tree.contents };
  for (const step of path) {
    const child = childOf(tree, place.node, step, dialect);
    if (!child) break;
    place = child;
  }
  return place;
}
