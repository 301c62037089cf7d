import type { JsonPath } from "../common/json.ts";
import type { Scalar } from "./scalars.ts";

/** The traits of a node, as bits. One that is neither a mapping, a list nor an alias is a scalar. */
export const MAPPING = 1;
export const LIST = 2;
export const ALIAS = 4;
/** A scalar with no quotes and no `|` or `>`. */
export const PLAIN = 8;
export const BRACKETED = 16;
/** The mapping in `[a: 1]`, which has no braces of its own. */
export const LONE_PAIR = 32;
/** It has an anchor or a tag. */
export const PROPERTIES = 64;
const MERGE_KEY = 128;

// The cells of a node's row.
const TRAITS = 0;
/** Where the entry starts, for a key or an item. For a pair's value, just after the colon, or -1 if there is none. */
const LEAD = 1;
const START = 2;
const END = 3;
/** For a collection, the row after its last descendant. For an alias, the row that it stands for. */
const LINK = 4;
const CELLS = 5;

const CHARACTERS_PER_NODE = 10;

const POOL_CELLS = 2 ** 14;
let pool = new Int32Array(0);
let taken = 0;

/** Small documents share a buffer, as Node's small `Buffer`s do, since a buffer is costly to make and to collect. */
function allocate(cells: number): Int32Array {
  if (cells > POOL_CELLS / 4) return new Int32Array(cells);
  if (taken + cells > pool.length) [pool, taken] = [new Int32Array(POOL_CELLS), 0];
  taken += cells;
  return pool.subarray(taken - cells, taken);
}

/**
 * Where each node of a document is written. The parser adds a row of numbers for each, in the order of the text, which
 * costs little enough to do always. Objects are made only for the nodes that a position or an edit asks about.
 */
export class Tree {
  hasAliases = false;
  hasMerges = false;
  #cells: Int32Array;
  readonly #scalars: Scalar[] = [];
  #nodes: Map<number, Node> | undefined;

  constructor(textLength: number) {
    this.#cells = allocate(CELLS * Math.ceil(1 + textLength / CHARACTERS_PER_NODE));
  }

  /** The number of rows, and so the next one. */
  get size(): number {
    return this.#scalars.length;
  }

  get root(): Node {
    return this.node(0);
  }

  add(traits: number, lead: number, start: number, end: number, scalar: Scalar): number {
    const row = this.#scalars.push(scalar) - 1;
    const at = row * CELLS;
    if (at === this.#cells.length) {
      const grown = new Int32Array(2 * at);
      grown.set(this.#cells);
      this.#cells = grown;
    }
    const cells = this.#cells;
    cells[at + TRAITS] = traits;
    cells[at + LEAD] = lead;
    cells[at + START] = start;
    cells[at + END] = end;
    return row;
  }

  /** Ends a collection, after its entries have been added. */
  close(row: number, end: number): void {
    this.#cells[row * CELLS + END] = end;
    this.#cells[row * CELLS + LINK] = this.size;
  }

  link(alias: number, target: number): void {
    this.#cells[alias * CELLS + LINK] = target;
    this.hasAliases = true;
  }

  rename(key: number, name: string): void {
    this.#scalars[key] = name;
  }

  markMerge(key: number): void {
    this.#cells[key * CELLS + TRAITS] = this.#cell(key, TRAITS) | MERGE_KEY;
    this.hasMerges = true;
  }

  node(row: number): Node {
    this.#nodes ??= new Map();
    let node = this.#nodes.get(row);
    if (!node) {
      node = new Node(this, row, this.#cells.subarray(row * CELLS, (row + 1) * CELLS), this.#scalars[row] as Scalar);
      this.#nodes.set(row, node);
    }
    return node;
  }

  has(row: number, traits: number): boolean {
    return (this.#cell(row, TRAITS) & traits) !== 0;
  }

  startOf(row: number): number {
    return this.#cell(row, START);
  }

  #cell(row: number, cell: number): number {
    return this.#cells[row * CELLS + cell] as number;
  }
}

/** An item of a list or a pair of a mapping, from its dash, anchor or key to the end of its value. */
export interface Entry {
  start: number;
  end: number;
  /** Just after its colon or dash, if it has one. */
  afterIndicator: number | undefined;
  key: Node | undefined;
  /** A pair's name in the data. A `<<` that merges has none. */
  name: string | undefined;
  node: Node;
}

export class Node {
  /** Its text, without its anchor and tag. A value that is left out is empty. */
  readonly start: number;
  readonly end: number;
  /** The value of a scalar, or the name of a key. */
  readonly scalar: Scalar;
  readonly #tree: Tree;
  readonly #row: number;
  readonly #lead: number;
  readonly #link: number;
  #entries: Entry[] | undefined;
  #byName: Map<string | undefined, Entry> | undefined;

  constructor(tree: Tree, row: number, cells: Int32Array, scalar: Scalar) {
    this.start = cells[START] as number;
    this.end = cells[END] as number;
    this.scalar = scalar;
    this.#tree = tree;
    this.#row = row;
    this.#lead = cells[LEAD] as number;
    this.#link = cells[LINK] as number;
  }

  /** Whether it has any of these traits. */
  is(traits: number): boolean {
    return this.#tree.has(this.#row, traits);
  }

  get isScalar(): boolean {
    return !this.is(MAPPING | LIST | ALIAS);
  }

  /** Whether it is a collection in block style. */
  get isBlock(): boolean {
    return this.is(MAPPING | LIST) && !this.is(BRACKETED | LONE_PAIR);
  }

  /** The node that an alias stands for, or the node itself. */
  get resolved(): Node {
    return this.is(ALIAS) ? this.#tree.node(this.#link) : this;
  }

  get entries(): readonly Entry[] {
    if (this.#entries) return this.#entries;
    this.#entries = [];
    for (let row = this.#row + 1; row < this.#nextRow; ) {
      const key = this.is(MAPPING) ? this.#tree.node(row++) : undefined;
      const node = this.#tree.node(row);
      const afterDash = this.isBlock ? node.#lead + 1 : -1;
      const afterIndicator = key ? node.#lead : afterDash;
      this.#entries.push({
        start: (key ?? node).#lead,
        end: node.end,
        afterIndicator: afterIndicator < 0 ? undefined : afterIndicator,
        key,
        name: key && !key.is(MERGE_KEY) ? String(key.scalar) : undefined,
        node,
      });
      row = node.#nextRow;
    }
    return this.#entries;
  }

  /** The node and all within it, keys too, in the order of the text. */
  *walk(): Generator<Node> {
    for (let row = this.#row; row < this.#nextRow; row++) yield this.#tree.node(row);
  }

  /** The entry for one step of a path, through aliases and merges. */
  entryAt(step: string | number): Entry | undefined {
    const node = this.resolved;
    if (typeof step === "number") return node.is(LIST) ? node.entries[step] : undefined;
    // Kept, since a large mapping may have a finding at each of its keys.
    node.#byName ??= new Map(node.entries.map((entry) => [entry.name, entry]));
    const own = node.#byName.get(step);
    return own ?? (node.#byName.has(undefined) ? mergedEntry(node.entries, step) : undefined);
  }

  /** The last entry on a path, as far as that is written. */
  find(path: JsonPath): Pick<Entry, "key" | "node"> {
    let found: Pick<Entry, "key" | "node"> = { key: undefined, node: this };
    for (const step of path) {
      const entry = found.node.entryAt(step);
      if (!entry) break;
      found = entry;
    }
    return found;
  }

  get #nextRow(): number {
    return this.is(MAPPING | LIST) ? this.#link : this.#row + 1;
  }
}

export function isMerge({ key }: Entry): boolean {
  return key?.is(MERGE_KEY) ?? false;
}

/** The entry that the `<<` pairs among these bring in under a name. */
export function mergedEntry(entries: readonly Entry[], name: string): Entry | undefined {
  for (const { node } of entries.filter(isMerge)) {
    for (const source of node.is(LIST) ? node.entries.map((item) => item.node) : [node]) {
      const entry = source.entryAt(name);
      if (entry) return entry;
    }
  }
  return undefined;
}
