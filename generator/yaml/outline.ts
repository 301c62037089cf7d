import type { LoadOptions } from "js-yaml";

/** A node as the parser passed over it: with the space before it, and sometimes after it. */
interface Span {
  from: number;
  to: number;
  kind: string | null;
  children: Span[];
  /** Where its content starts, once that is asked for. */
  start?: number;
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

/** Space, comments, anchors and tags. */
const PRELUDE = /(?:\s+|#.*|&[^\s,[\]{}]*|!<.*?>|![^\s,[\]{}]*)*/y;
const STYLES: Record<string, Context["style"]> = { '"': "double", "'": "single", "|": "block", ">": "block" };

function childAt({ children }: Span, offset: number): Span | undefined {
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
  readonly #open: Span[] = [{ from: 0, to: 0, kind: null, children: [] }];

  constructor(text: string) {
    this.text = text;
  }

  readonly listener: LoadOptions["listener"] = (event, { position, kind }) => {
    if (event === "open") {
      this.#open.push({ from: position, to: position, kind: null, children: [] });
      return;
    }
    const span = this.#open.pop() as Span;
    span.to = position;
    span.kind = kind;
    this.#open.at(-1)?.children.push(span);
  };

  at(offset: number): Context {
    const context: Context = { style: undefined, start: -1, inFlow: false, blockStart: -1 };
    for (let span = childAt(this.#open[0] as Span, offset); span; span = childAt(span, offset)) {
      const start = this.#startOf(span);
      if (start > offset) break;
      const first = this.text.charAt(start);
      if (span.kind === "scalar") return { ...context, style: STYLES[first] ?? "plain", start };
      if (first === "[" || first === "{") context.inFlow = true;
      else if (span.kind && first !== "*" && !context.inFlow) context.blockStart = start;
    }
    return context;
  }

  column(offset: number): number {
    return offset - this.text.lastIndexOf("\n", offset - 1) - 1;
  }

  /** Whether a character is markup: in no scalar and no comment. */
  isMarkup(offset: number): boolean {
    if (this.at(offset).style) return false;
    const lineStart = offset - this.column(offset);
    const line = this.text.slice(lineStart, offset);
    for (const { index } of line.matchAll(/#/g)) if (!this.at(lineStart + index).style) return false;
    return true;
  }

  /** The last character before a place that is no white space. */
  previous(offset: number): number {
    let at = offset - 1;
    while (at >= 0 && " \t\r\n".includes(this.text.charAt(at))) at--;
    return at;
  }

  #startOf(span: Span): number {
    PRELUDE.lastIndex = span.from;
    span.start ??= span.from + (PRELUDE.exec(this.text)?.[0].length ?? 0);
    return span.start;
  }
}
