import { isAlias, isMap, isNode, isSeq, type ParsedNode, visit, type YAMLMap, type YAMLSeq } from "yaml";
import { getOwn, isObject, type Json, type JsonObject, jsonEquals } from "../../common/json.ts";
import { type BlockStyle, isBlock } from "../print.ts";
import { isInherited, isMergePair, keyName, resolved, type Tree } from "../tree.ts";
import { alignItems } from "./align.ts";
import { blockEditor } from "./block.ts";
import type { Addition, CollectionEditor } from "./editor.ts";
import { flowEditor, type JsonIndent } from "./flow.ts";
import { blockStyleOf, type Collection, type Entry, entriesOf } from "./layout.ts";
import type { EditedText } from "./text.ts";

/** Walks a document's tree beside its old and new value, and edits the text where they differ. */
export class Splicer {
  readonly #text: EditedText;
  readonly #tree: Tree;
  readonly #style: BlockStyle;
  readonly #jsonIndent: JsonIndent;
  #hasAliases = false;
  /** The new value of each anchored node that has changed; undefined for one that is gone. */
  readonly #changedAnchors = new Map<unknown, Json | undefined>();

  constructor(text: EditedText, tree: Tree) {
    this.#text = text;
    this.#tree = tree;
    this.#style = blockStyleOf(text, tree);
    const json = /^\{(?:\s*\n([ \t]*)|\s*)"/.exec(text.text.slice(tree.contents?.range[0]));
    this.#jsonIndent = json ? (json[1] ?? "") : undefined;
    visit(tree, {
      Alias: () => {
        this.#hasAliases = true;
        return visit.BREAK;
      },
    });
  }

  /** Returns false if the node cannot be edited into `after`, so that its parent must replace it. */
  update(node: ParsedNode | null, before: Json | undefined, after: Json): boolean {
    if (isAlias(node)) {
      const anchored = resolved(this.#tree, node);
      return jsonEquals(this.#changedAnchors.has(anchored) ? this.#changedAnchors.get(anchored) : before, after);
    }
    const isSame = jsonEquals(before, after);
    // An unchanged node may still hold an alias of one that has changed.
    if (isSame && this.#changedAnchors.size === 0) return true;
    if (!(isMap(node) || isSeq(node))) return isSame;
    // `[a: 1]` holds a mapping with no braces to add to, and block style has no empty collection.
    if (node.flow ? node.srcToken?.type !== "flow-collection" : !isBlock(after)) return false;
    if (isMap(node) && isObject(before) && isObject(after)) this.#updateMapping(node, before, after);
    else if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) this.#updateList(node, before, after);
    else return false;
    if (node.anchor && !isSame && this.#hasAliases) this.#changedAnchors.set(node, after);
    return true;
  }

  #forgetAnchors(...nodes: unknown[]): void {
    for (const root of nodes.filter(isNode)) {
      visit(root, { Node: (_, node) => void (node.anchor && this.#changedAnchors.set(node, undefined)) });
    }
  }

  #editorOf(node: Collection): [CollectionEditor, Entry[]] {
    const entries = entriesOf(this.#text, node);
    const brackets = { start: node.range[0], end: this.#text.endOf(node) };
    const editor = node.flow
      ? flowEditor(this.#text, brackets, entries, this.#jsonIndent)
      : blockEditor(this.#text, entries, this.#style);
    return [editor, entries];
  }

  #updateList(node: YAMLSeq.Parsed, before: Json[], after: Json[]): void {
    const [editor, entries] = this.#editorOf(node);
    const successors = alignItems(before, after);
    const additions: Addition[][] = [];
    let placed = 0;
    const addUpTo = (end: number, position: number): void => {
      if (end > placed) additions[position] = after.slice(placed, end).map((value) => ({ value }));
      placed = end + 1;
    };
    for (const [index, item] of node.items.entries()) {
      const successor = successors[index];
      if (successor !== undefined) addUpTo(successor, index);
      const value = after[successor ?? -1];
      if (value !== undefined && this.update(item, before[index], value)) continue;
      this.#forgetAnchors(item);
      if (value !== undefined) editor.replace(entries[index] as Entry, item, { value });
    }
    addUpTo(after.length, entries.length);
    editor.rearrange(
      entries.map((_, index) => successors[index] !== undefined),
      additions,
    );
  }

  /** `<<` can stay if what it merges is unchanged, and a key written after it can make each change. */
  #mergesHold(node: YAMLMap.Parsed, before: JsonObject, after: JsonObject): boolean {
    const merges = node.items.filter(isMergePair);
    if (merges.length === 0) return true;
    let isIntact = true;
    for (const { value } of merges) {
      visit(value, {
        Alias: (_, alias) => {
          if (this.#changedAnchors.has(resolved(this.#tree, alias))) isIntact = false;
        },
      });
    }
    const inherited = Object.keys(before).filter((key) => isInherited(this.#tree, merges, key));
    const early = node.items.slice(0, node.items.findLastIndex(isMergePair));
    const overridden = early.map((pair) => keyName(this.#tree, pair, "kubectl"));
    return (
      isIntact &&
      inherited.every(
        (key) => Object.hasOwn(after, key) && (!overridden.includes(key) || jsonEquals(before[key], after[key])),
      )
    );
  }

  #updateMapping(node: YAMLMap.Parsed, before: JsonObject, after: JsonObject): void {
    const [editor, entries] = this.#editorOf(node);
    const mergesHold = this.#mergesHold(node, before, after);
    const lastMerge = node.items.findLastIndex(isMergePair);
    const written = new Set<string>();
    const kept = node.items.map((pair, index) => {
      const key = isMergePair(pair) ? undefined : keyName(this.#tree, pair, "kubectl");
      // To kubectl, a merge wins over the keys before it, whose own values are then of no account.
      const isMerged =
        key === undefined ||
        (index < lastMerge && isInherited(this.#tree, node.items.slice(index).filter(isMergePair), key));
      const value = isMerged ? undefined : getOwn(after, key);
      if (key === undefined || value === undefined) {
        if (!(isMerged && mergesHold)) this.#forgetAnchors(pair.key, pair.value);
        return isMerged && mergesHold;
      }
      written.add(key);
      if (!this.update(pair.value, getOwn(before, key), value)) {
        this.#forgetAnchors(pair.value);
        editor.replace(entries[index] as Entry, pair.value, { key, value });
      }
      return true;
    });
    const added = Object.entries(after)
      .filter(([key, value]) => !written.has(key) && !(mergesHold && jsonEquals(getOwn(before, key), value)))
      .map(([key, value]) => ({ key, value }));
    const additions: Addition[][] = [];
    if (added.length > 0) additions[entries.length] = added;
    editor.rearrange(kept, additions);
  }
}
