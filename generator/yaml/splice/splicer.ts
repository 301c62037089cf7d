import { getOwn, isObject, type Json, type JsonObject, jsonEquals } from "../../common/json.ts";
import { type BlockStyle, isBlock } from "../print.ts";
import { ALIAS, BRACKETED, isMerge, LIST, MAPPING, mergedEntry, type Node, PROPERTIES, type Tree } from "../tree.ts";
import { alignItems } from "./align.ts";
import { blockEditor, blockStyleOf } from "./block.ts";
import type { Addition, CollectionEditor } from "./editor.ts";
import { flowEditor, type JsonIndent } from "./flow.ts";
import type { EditedText } from "./text.ts";

/** Walks a document's tree beside its old and new value, and edits the text where they differ. */
export class Splicer {
  readonly #text: EditedText;
  readonly #style: BlockStyle;
  readonly #jsonIndent: JsonIndent;
  readonly #hasAliases: boolean;
  /** The new value of each anchored node that has changed; undefined for one that is gone. */
  readonly #changedAnchors = new Map<Node, Json | undefined>();

  constructor(text: EditedText, tree: Tree) {
    this.#text = text;
    this.#hasAliases = tree.hasAliases;
    this.#style = blockStyleOf(text, tree.root);
    const json = /^\{(?:\s*\n([ \t]*)|\s*)"/.exec(text.text.slice(tree.root.start));
    this.#jsonIndent = json ? (json[1] ?? "") : undefined;
  }

  /** Returns false if the node cannot be edited into `after`, so that its parent must replace it. */
  update(node: Node, before: Json | undefined, after: Json): boolean {
    if (node.is(ALIAS)) {
      const anchored = node.resolved;
      return jsonEquals(this.#changedAnchors.has(anchored) ? this.#changedAnchors.get(anchored) : before, after);
    }
    const isSame = jsonEquals(before, after);
    // An unchanged node may still hold an alias of one that has changed.
    if (isSame && this.#changedAnchors.size === 0) return true;
    if (node.isScalar) return isSame;
    // `[a: 1]` holds a mapping with no braces to add to, and block style has no empty collection.
    if (node.isBlock ? !isBlock(after) : !node.is(BRACKETED)) return false;
    if (node.is(MAPPING) && isObject(before) && isObject(after)) this.#updateMapping(node, before, after);
    else if (node.is(LIST) && Array.isArray(before) && Array.isArray(after)) this.#updateList(node, before, after);
    else return false;
    if (node.is(PROPERTIES) && !isSame && this.#hasAliases) this.#changedAnchors.set(node, after);
    return true;
  }

  #forgetAnchors(...roots: (Node | undefined)[]): void {
    for (const root of this.#hasAliases ? roots : []) {
      for (const node of root?.walk() ?? []) if (node.is(PROPERTIES)) this.#changedAnchors.set(node, undefined);
    }
  }

  #editorOf(node: Node): CollectionEditor {
    return node.isBlock
      ? blockEditor(this.#text, node.entries, this.#style)
      : flowEditor(this.#text, node, node.entries, this.#jsonIndent);
  }

  #updateList(node: Node, before: Json[], after: Json[]): void {
    const [editor, { entries }] = [this.#editorOf(node), node];
    const successors = alignItems(before, after);
    const additions: Addition[][] = [];
    let placed = 0;
    const addUpTo = (end: number, position: number): void => {
      if (end > placed) additions[position] = after.slice(placed, end).map((value) => ({ value }));
      placed = end + 1;
    };
    for (const [index, entry] of entries.entries()) {
      const successor = successors[index];
      if (successor !== undefined) addUpTo(successor, index);
      const value = after[successor ?? -1];
      if (value !== undefined && this.update(entry.node, before[index], value)) continue;
      this.#forgetAnchors(entry.node);
      if (value !== undefined) editor.replace(entry, { value });
    }
    addUpTo(after.length, entries.length);
    editor.rearrange(
      entries.map((_, index) => successors[index] !== undefined),
      additions,
    );
  }

  /** `<<` can stay if what it merges is unchanged, and a key written after it can make each change. */
  #mergesHold({ entries }: Node, before: JsonObject, after: JsonObject): boolean {
    const merges = entries.filter(isMerge);
    if (merges.length === 0) return true;
    const merged = merges.flatMap(({ node }) => [...node.walk()]);
    const isIntact = !merged.some((node) => node.is(ALIAS) && this.#changedAnchors.has(node.resolved));
    const inherited = Object.keys(before).filter((key) => mergedEntry(merges, key));
    const overridden = entries.slice(0, entries.findLastIndex(isMerge)).map(({ name }) => name);
    return (
      isIntact &&
      inherited.every(
        (key) => Object.hasOwn(after, key) && (!overridden.includes(key) || jsonEquals(before[key], after[key])),
      )
    );
  }

  #updateMapping(node: Node, before: JsonObject, after: JsonObject): void {
    const [editor, { entries }] = [this.#editorOf(node), node];
    const mergesHold = this.#mergesHold(node, before, after);
    const lastMerge = entries.findLastIndex(isMerge);
    const written = new Set<string>();
    const kept = entries.map((pair, index) => {
      const key = pair.name;
      // To kubectl, a merge wins over the keys before it, whose own values are then of no account.
      const isMerged = key === undefined || (index < lastMerge && mergedEntry(entries.slice(index), key) !== undefined);
      const value = isMerged ? undefined : getOwn(after, key);
      if (key === undefined || value === undefined) {
        if (!(isMerged && mergesHold)) this.#forgetAnchors(pair.key, pair.node);
        return isMerged && mergesHold;
      }
      written.add(key);
      if (!this.update(pair.node, getOwn(before, key), value)) {
        this.#forgetAnchors(pair.node);
        editor.replace(pair, { key, value });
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
