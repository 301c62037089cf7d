import type { LoadOptions } from "js-yaml";

/** A node as the parser passed over it: with the space before it, and sometimes after it. */
interface Span {
  from: number;
  to: number;
  kind: string | null;
  value: unknown;
  children: readonly Span[];
  /** Where its content starts, or -1 until that is asked for. */
  start: number;
}

/** What surrounds one character of a document. */
export interface Context {
  /** The style of the scalar that holds it, if one does. */
  style: "plain" | "single" | "double" | "block" | undefined;
  /** Where that scalar starts. */
  start: number;
  inFlow: boolean;
  /** Where the innermost block mapping or list starts, or -1. */
  blockStart: number;
}

/** Space, a comment, a tag or an anchor. */
const PRELUDE = /\s+|#.*|!<.*?>|[&!][^\s,[\]{}]*/y;
const NONE: readonly Span[] = [];
const STYLES: Record<string, Context["style"]> = { '"': "double", "'": "single", "|": "block", ">": "block" };

function childAt(children: readonly Span[], offset: number): Span | undefined {
  let [low, high] = [0, children.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((children[middle] as Span).to > offset) high = middle;
    else low = middle + 1;
  }
  return children[low];
}

/** Where js-yaml found each node, noted while it reads. That costs far less than a syntax tree. */
export class Outline {
  readonly text: string;
  /** For each node that is being read: where it began, and how many were closed by then. */
  readonly #open: number[] = [];
  /** The nodes whose parent is still open; in the end, the root. */
  readonly #closed: Span[] = [];

  /** The last run of white space and the last comment that were asked about, since a long one is asked about often. */
  #blank = { after: -1, to: -1 };
  #comment = { from: 0, to: 0 };

  constructor(text: string) {
    this.text = text;
  }

  readonly listener: LoadOptions["listener"] = (event, state) => {
    if (event === "open") {
      this.#open.push(state.position, this.#closed.length);
      return;
    }
    const firstChild = this.#open.pop() as number;
    const children = firstChild < this.#closed.length ? this.#closed.splice(firstChild) : NONE;
    const { position: to, kind, result: value } = state;
    this.#closed.push({ from: this.#open.pop() as number, to, kind, value, children, start: -1 });
  };

  at(offset: number): Context {
    const context: Context = { style: undefined, start: -1, inFlow: false, blockStart: -1 };
    for (let span = childAt(this.#closed, offset); span; span = childAt(span.children, offset)) {
      const start = this.#startOf(span);
      if (start > offset) break;
      const first = this.text.charAt(start);
      if (span.kind === "scalar") return { ...context, style: STYLES[first] ?? "plain", start };
      if (first === "[" || first === "{") context.inFlow = true;
      else if (span.kind && first !== "*" && !context.inFlow) context.blockStart = start;
    }
    return context;
  }

  /** The innermost node whose content starts here, and the first character of the list or mapping that holds it. */
  nodeAt(offset: number): { value: unknown; end: number; holder: string } | undefined {
    let found: ReturnType<Outline["nodeAt"]>;
    let holder = "";
    for (let span = childAt(this.#closed, offset); span; span = childAt(span.children, offset)) {
      const start = this.#startOf(span);
      if (start === offset) found = { value: span.value, end: span.to, holder };
      else holder = this.text.charAt(start);
    }
    return found;
  }

  /** The first character from a place on that is no white space, comment, tag or anchor. */
  next(offset: number): number {
    let at = offset;
    for (PRELUDE.lastIndex = offset; PRELUDE.test(this.text); ) at = PRELUDE.lastIndex;
    return at;
  }

  column(offset: number): number {
    return offset - this.text.lastIndexOf("\n", offset - 1) - 1;
  }

  /** Whether a character is markup: in no scalar and no comment. */
  isMarkup(offset: number): boolean {
    if ((this.#comment.from <= offset && offset < this.#comment.to) || this.at(offset).style) return false;
    const lineStart = offset - this.column(offset);
    const line = this.text.slice(lineStart, offset);
    for (const { index } of line.matchAll(/#/g)) {
      if (this.at(lineStart + index).style) continue;
      this.#comment = { from: lineStart + index, to: this.text.indexOf("\n", offset) + 1 || this.text.length };
      return false;
    }
    return true;
  }

  /** The last character before a place that is no white space. */
  previous(offset: number): number {
    let at = offset - 1;
    while (at >= 0 && " \t\r\n".includes(this.text.charAt(at))) at = at === this.#blank.to ? this.#blank.after : at - 1;
    this.#blank = { after: at, to: offset - 1 };
    return at;
  }

  #startOf(span: Span): number {
    if (span.start < 0) span.start = this.next(span.from);
    return span.start;
  }
}
