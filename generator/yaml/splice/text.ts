export interface Span {
  start: number;
  end: number;
}

/** A document's text, and the edits that are to be made to it. Offsets are always those of the original. */
export class EditedText {
  readonly text: string;
  readonly lineBreak: string;
  readonly #edits: (Span & { text: string })[] = [];

  constructor(text: string, lineBreak: string) {
    this.text = text;
    this.lineBreak = lineBreak;
  }

  /** Insertions at one offset keep the order in which they were made. */
  replace(start: number, end: number, text: string): void {
    this.#edits.push({ start, end, text: text.replaceAll("\n", this.lineBreak) });
  }

  result(): string {
    let result = "";
    let done = 0;
    for (const edit of this.#edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      result += this.text.slice(done, edit.start) + edit.text;
      done = edit.end;
    }
    return result + this.text.slice(done);
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf("\n", offset - 1) + 1;
  }

  /** The end of the line that holds `offset`, before its line break. */
  lineEnd(offset: number): number {
    const next = this.text.indexOf("\n", offset);
    if (next < 0) return this.text.length;
    return this.text[next - 1] === "\r" ? next - 1 : next;
  }

  column(offset: number): number {
    return offset - this.lineStart(offset);
  }

  /** The white space that starts the line that holds `offset`. */
  margin(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.lineStart(offset), offset))?.[0] ?? "";
  }

  startsLine(offset: number): boolean {
    return this.margin(offset).length === this.column(offset);
  }
}
