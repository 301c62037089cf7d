import type { JsonPath } from "../common/json.ts";
import { resolvePlain } from "./scalars.ts";

/** A key or a list item, as far as the indentation of its lines tells. */
export interface Skimmed {
  column: number;
  /** Of its key, or of an item's content. */
  offset: number;
  isItem: boolean;
  /** Where its value starts, if that is a scalar on the same line. */
  scalar?: number;
  /** It holds something that only the syntax tree can place, such as a flow collection or an alias. */
  isOpaque?: boolean;
  children?: Map<string | number, Skimmed>;
}

const KEY = /(?:([\w$][\w$./-]*)|"([^"\\\n]*)"|'([^'\n]*)'):(?: +|(?=\r?\n|$))/y;
const DASH = /-(?: +|(?=\r?\n|$))/y;
const LINE = /^ *(?=[^\s#])/gm;

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** Reads the dashes and the key that a line starts with, and leaves the innermost of them last in `open`. */
function skimLine(text: string, start: number, from: number, open: Skimmed[]): void {
  let offset = from;
  for (let isItem = true; isItem; ) {
    const parent = open.at(-1) as Skimmed;
    const dash = matchAt(DASH, text, offset);
    const match = dash ?? matchAt(KEY, text, offset);
    if (!match) break;
    isItem = dash !== null;
    const [{ length }, plain, double, single] = match;
    const node = { column: offset - start, offset: isItem ? offset + length : offset, isItem };
    parent.children ??= new Map();
    const name = plain === undefined ? (double ?? single) : String(resolvePlain(plain));
    parent.children.set(name ?? parent.children.size, node);
    open.push(node);
    offset += length;
  }
  const last = open.at(-1) as Skimmed;
  const first = text[offset] ?? "\n";
  if ("\r\n#".includes(first)) last.isOpaque = last.isItem;
  else if (offset === from || "[{&*!?<".includes(first)) last.isOpaque = true;
  // After a dash, text with a colon may be a key that was not recognised.
  else if (last.isItem && /^[^\n]*:\s/.test(text.slice(offset, text.indexOf("\n", offset) + 1 || undefined)))
    last.isOpaque = true;
  else last.scalar = offset;
}

/** The keys and items of a document that has parsed. That takes a small part of the time of a syntax tree. */
export function skim(text: string): Skimmed {
  const root: Skimmed = { column: -1, offset: 0, isItem: false };
  const open = [root];
  for (const { index, 0: indent } of text.matchAll(LINE)) {
    const offset = index + indent.length;
    if (indent === "" && text.startsWith("---", offset) && /^---\s*$/.test(text.slice(offset, offset + 4))) continue;
    const isDash = matchAt(DASH, text, offset) !== null;
    // A list may stand at the column of its key.
    const holds = ({ column, isItem }: Skimmed): boolean =>
      column < indent.length || (column === indent.length && isDash && !isItem);
    while (!holds(open.at(-1) as Skimmed)) open.pop();
    const parent = open.at(-1) as Skimmed;
    if (parent.scalar === undefined && !parent.isOpaque) skimLine(text, index, offset, open);
  }
  return root;
}

/** Where a place is written, as `locate` means it; nothing if that takes the syntax tree. */
export function skimmedOffset(root: Skimmed, path: JsonPath, part: "key" | "value"): number | undefined {
  let node = root;
  for (const step of path) {
    const child = node.isOpaque ? undefined : node.children?.get(step);
    if (!child) break;
    node = child;
  }
  if (node.isOpaque) return undefined;
  if (node !== root) return part === "value" ? (node.scalar ?? node.offset) : node.offset;
  const [first] = root.children?.values() ?? [];
  return first && !first.isItem ? first.offset : undefined;
}
