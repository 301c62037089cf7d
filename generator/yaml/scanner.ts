import { type Cause, Fault, type Objection } from "./faults.ts";
import { STANDARD_TAG } from "./scalars.ts";

const TAB = 0x09;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
export const BANG = 0x21;
export const DOUBLE_QUOTE = 0x22;
const HASH = 0x23;
const PERCENT = 0x25;
export const AMPERSAND = 0x26;
export const SINGLE_QUOTE = 0x27;
export const STAR = 0x2a;
export const COMMA = 0x2c;
export const DASH = 0x2d;
const DOT = 0x2e;
export const COLON = 0x3a;
export const GREATER = 0x3e;
export const QUESTION = 0x3f;
export const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
export const CLOSE_BRACKET = 0x5d;
export const OPEN_BRACE = 0x7b;
export const PIPE = 0x7c;
export const CLOSE_BRACE = 0x7d;
const NEXT_LINE = 0x85;
const LINE_SEPARATOR = 0x2028;
const PARAGRAPH_SEPARATOR = 0x2029;

/** The `code` where the document ends: at the end of the text, a marker or a directive. */
export const END = 0;
/** The `indent` of a token that does not start its line. It is right of every column. */
export const MID_LINE = 2 ** 30 - 1;

// Runs of characters that need no second look. A pattern is fast at once, and a loop only after V8 has optimised it.
const SPACE_RUN = / */y;
const LINE_RUN = /[^\n\r\x85\u2028\u2029]*/y;
const BLOCK_RUN = /[^\n\r\x85\u2028\u2029:#]*/y;
const FLOW_RUN = /[^\n\r\x85\u2028\u2029:#?,[\]{}]*/y;
const SINGLE_RUN = /[^\n\r\x85\u2028\u2029']*/y;
const DOUBLE_RUN = /[^\n\r\x85\u2028\u2029"\\]*/y;
const KUBECTL_NAME = /[\w-]*/y;
const STANDARD_NAME = /[^ \t\n\r,[\]{}]*/y;
const TAG = /!(?:<[!$-;=?-[\]_a-z~]+>|[!$-;=?-[\]_a-z~]*)/y;
const BLOCK_HEADER = /(?:[-+][1-9]?|[1-9][-+]?)?/y;

const SIMPLE_KEY = /[A-Za-z][\w./-]*:(?=[ \r\n])/y;
/** Unquoted ASCII with no `:` or `#`, or nothing, and then a line that starts with a letter or an item. */
const SIMPLE_REST = /(?: [A-Za-z\d][ -"$-9;-~]*(?<! ))?\r?\n *(?=[A-Za-z]|- )/y;

const INDICATORS = "-?:,[]{}#&*!|>'\"%@`";
const ESCAPES: Readonly<Record<string, string>> = {
  ...{ 0: "\0", a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r", e: "\x1b" },
  ...{ N: "\x85", _: "\xa0", L: "\u2028", P: "\u2029" },
  ...{ "\t": "\t", " ": " ", '"': '"', "'": "'", "\\": "\\", "/": "/" },
};
const HEX_DIGITS: Readonly<Record<string, number>> = { x: 2, u: 4, U: 8 };

function isBlank(code: number): boolean {
  return code === SPACE || code === TAB;
}

/** What the line breaks between two lines of a text become: one is a space, and of several the first is dropped. */
function folded(breaks: string): string {
  if (breaks === "\n") return " ";
  return breaks.startsWith("\n") ? breaks.slice(1) : breaks;
}

/**
 * A cursor that always stands on a token. Each method that reads one moves on to the next, past space and comments.
 * `parent` is the column of the innermost block mapping or list, or -1.
 */
export class Scanner {
  /** It ends in a line feed, so the character after any other can be read unchecked. */
  readonly text: string;
  /** Where the token starts, and its first character. */
  at: number;
  code = END;
  /** The spaces before a token that starts its line; else `MID_LINE`, or -1 at the `END`. */
  indent = 0;
  lineStart: number;
  /** Where the last token ended. */
  end: number;
  /** How many brackets are open. */
  flowDepth = 0;
  objection: Objection | undefined = undefined;
  /** Whether to follow kubectl where it and YAML 1.2 both read a text, but not alike. */
  readonly isKubectl: boolean;
  #simpleKeyStart = -1;
  #simpleKeyEnd = -1;

  constructor(text: string, start: number, isKubectl: boolean) {
    this.text = text.endsWith("\n") ? text : `${text}\n`;
    this.at = start;
    this.lineStart = start;
    this.end = start;
    this.isKubectl = isKubectl;
    this.#advance(start);
  }

  object(cause: Cause, offset: number): void {
    this.objection ??= { cause, offset };
  }

  /** Whether the token is this character, with white space after it. */
  isIndicator(code: number): boolean {
    return this.code === code && this.#isWhite(this.at + 1);
  }

  /** Moves past the character at an offset, which ends a token. */
  pass(at = this.at): void {
    this.#advance(at + 1);
  }

  /** Moves past a `-`, `?` or `:` after which a block may open on the same line, so that columns count. */
  passBeforeBlock(): void {
    let at = this.at + 1;
    let code = this.text.charCodeAt(at);
    while (code === SPACE) code = this.text.charCodeAt(++at);
    if (code === TAB) this.object("tab", at);
    if (code > HASH && code < NEXT_LINE) this.#land(this.at + 1, at, MID_LINE);
    else this.pass();
  }

  /** Whether the `END` is this marker, which is then passed. */
  passMarker(marker: "---" | "..."): boolean {
    const isThere = this.code === END && this.text.startsWith(marker, this.at);
    if (isThere) this.#advance(this.at + marker.length);
    return isThere;
  }

  /** The line of the directive at the `END`, if there is one, which is then passed. */
  directive(): string | undefined {
    if (this.code !== END || !this.text.startsWith("%", this.at)) return undefined;
    const line = this.text.slice(this.at, this.#lineEnd(this.at));
    this.#advance(this.at + line.length);
    return line;
  }

  /** Where the colon is, if the token is a key of one word, as nearly all are; else -1. */
  simpleKeyEnd(): number {
    if (this.#simpleKeyStart !== this.at) {
      this.#simpleKeyStart = this.at;
      // A pattern that fails goes back to 0.
      this.#simpleKeyEnd = this.#runEnd(SIMPLE_KEY, this.at) - 1;
    }
    return this.#simpleKeyEnd;
  }

  /**
   * Moves past a block's `:` or `-` and the rest of its line, if that is as simple as on most lines. Gives the text
   * there, which starts two characters on and may be empty, or else undefined.
   */
  simpleRest(indicator: number, parent: number): string | undefined {
    const { text } = this;
    const next = this.#runEnd(SIMPLE_REST, indicator + 1);
    if (next === 0) return undefined;
    const lineStart = text.indexOf("\n", indicator) + 1;
    const end = lineStart - (text.charCodeAt(lineStart - 2) === RETURN ? 2 : 1);
    const hasText = end > indicator + 1;
    if (hasText && next - lineStart > parent) return undefined;
    this.lineStart = lineStart;
    this.#land(end, next, next - lineStart);
    return hasText ? text.slice(indicator + 2, end) : "";
  }

  /** Whether a key and its colon start here, on this line. */
  isKeyAhead(): boolean {
    if (this.simpleKeyEnd() >= 0) return true;
    const { text } = this;
    let { at, code } = this;
    while (code === AMPERSAND || code === BANG) {
      at = this.#afterBlanks(code === BANG ? this.#runEnd(TAG, at) : this.#nameEnd(at));
      code = text.charCodeAt(at);
    }
    if (code === DOUBLE_QUOTE || code === SINGLE_QUOTE) at = this.#quotedEndInLine(at, code);
    else if (code === STAR) at = this.#nameEnd(at);
    else if (this.#startsPlain(at, code, at > this.at)) at = this.#plainEndInLine(at);
    at = this.#afterBlanks(at);
    return text.charCodeAt(at) === COLON && (this.flowDepth > 0 || this.#isWhite(at + 1));
  }

  /** Reads the name after a `&` or `*`. */
  name(): string {
    const name = this.text.slice(this.at + 1, this.#nameEnd(this.at));
    if (name === "") throw new Fault(this.at, `${this.text[this.at]} needs a name after it`, "Put the text in quotes.");
    this.#advance(this.at + 1 + name.length);
    return name;
  }

  /** Reads a tag, and gives it in full. A `%TAG` directive may have declared some `handles`. */
  tag(handles: ReadonlyMap<string, string> | undefined): string {
    const end = this.#runEnd(TAG, this.at);
    const written = this.text.slice(this.at, end);
    const handle = /^!(?:[\w-]*!)?/.exec(written)?.[0] as string;
    const prefix = handles?.get(handle) ?? { "!": "!", "!!": STANDARD_TAG }[handle];
    const isWhole = this.#isWhite(end) && (written !== handle || written === "!");
    try {
      if (prefix === undefined || !isWhole || (!this.isKubectl && /^![^<].*[,[\]]/.test(written))) throw new URIError();
      const tag = decodeURIComponent(written[1] === "<" ? written.slice(2, -1) : prefix + written.slice(handle.length));
      this.#advance(end);
      return tag;
    } catch {
      const message = "unquoted text that starts with ! is a tag, and this one is malformed";
      throw new Fault(this.at, message, "Put the text in quotes.");
    }
  }

  /** Reads unquoted text. It is empty if the token is something else. */
  plain(parent: number, hasProperties: boolean): string {
    const { text } = this;
    if (!this.#startsPlain(this.at, this.code, hasProperties)) return "";
    let end = this.#plainEndInLine(this.at);
    if (end === this.at) return "";
    let value = text.slice(this.at, end);
    for (;;) {
      this.at = end;
      // kubectl looks here for more of the text, and on the way takes any tab that stands right of the parent.
      const breaks = this.#skipSpace(parent + 1);
      const isIndented = this.indent > parent || this.flowDepth > 0;
      if (breaks === "" || !isIndented || this.code === HASH || this.code === END) break;
      const next = this.#plainEndInLine(this.at);
      if (next === this.at) break;
      value += folded(breaks) + text.slice(this.at, next);
      end = next;
    }
    this.end = end;
    this.#skipComments();
    return value;
  }

  /** Reads text in single or double quotes. */
  quoted(): string {
    const { text, at: start, code: quote } = this;
    const run = quote === DOUBLE_QUOTE ? DOUBLE_RUN : SINGLE_RUN;
    let value = "";
    for (this.at++; ; ) {
      const from = this.at;
      const at = this.#runEnd(run, from);
      const code = text.charCodeAt(at);
      this.at = at;
      if (this.#isBreak(code)) {
        value += text.slice(from, this.#beforeBlanks(at, from)) + folded(this.#breaksInQuotes(start));
        continue;
      }
      value += text.slice(from, at);
      if (code === BACKSLASH) value += this.#escape(start);
      else if (code === quote && (quote === DOUBLE_QUOTE || text.charCodeAt(at + 1) !== quote)) break;
      else {
        value += text[at];
        this.at += code === quote ? 2 : 1;
      }
    }
    this.pass();
    return value;
  }

  /** Reads a `|` or `>` text. It ends with its last line, which may be a blank one if those are kept. */
  block(parent: number): string {
    const { text } = this;
    const isFolded = this.code === GREATER;
    const header = this.#blockHeader();
    const keepsBlankLines = header.includes("+");
    const stated = Math.abs(Number.parseInt(header, 10));
    let end = this.at;
    this.#takeBreak();
    const margin = stated ? Math.max(parent, 0) + stated : this.#marginAhead(parent);
    // The break after the last line with text, and those of the blank lines since.
    let [value, lastBreak, blankLines] = ["", "", ""];
    let wasFoldable = false;
    while (this.at < text.length) {
      const textStart = this.at + margin;
      const at = Math.min(this.#runEnd(SPACE_RUN, this.at), textStart);
      const code = text.charCodeAt(at);
      if (this.#isBreak(code)) {
        if (keepsBlankLines) end = at;
        this.at = at;
        blankLines += this.#takeBreak();
        continue;
      }
      if (at < textStart) break;
      const isFoldable = isFolded && !isBlank(code);
      value += wasFoldable && isFoldable ? folded(lastBreak + blankLines) : lastBreak + blankLines;
      end = this.#lineEnd(at);
      value += text.slice(at, end);
      this.at = end;
      lastBreak = this.#takeBreak();
      blankLines = "";
      wasFoldable = isFoldable;
    }
    this.#advance(this.at);
    this.end = end;
    return header.includes("-") ? value : value + lastBreak + (keepsBlankLines ? blankLines : "");
  }

  #blockHeader(): string {
    const header = this.text.slice(this.at + 1, this.#runEnd(BLOCK_HEADER, this.at + 1));
    const after = this.#afterBlanks(this.at + 1 + header.length);
    const code = this.text.charCodeAt(after);
    if (code !== HASH && !this.#isBreak(code)) {
      const hint = "Start the text on the next line, or put it in quotes.";
      throw new Fault(after, `only a comment may follow the ${this.text[this.at]} that starts a block of text`, hint);
    }
    this.at = this.#lineEnd(after);
    return header;
  }

  /** The margin of a block of text: the widest of its first line and the blank lines before that. */
  #marginAhead(parent: number): number {
    const { text, at: start } = this;
    let margin = Math.max(parent + 1, 1);
    while (this.at < text.length) {
      this.at = this.#runEnd(SPACE_RUN, this.at);
      margin = Math.max(margin, this.at - this.lineStart);
      if (text.charCodeAt(this.at) === TAB) this.object("tab", this.at);
      if (!this.#isBreak(text.charCodeAt(this.at))) break;
      this.#takeBreak();
    }
    this.at = start;
    this.lineStart = start;
    return margin;
  }

  #breaksInQuotes(quoteStart: number): string {
    const breaks = this.#skipSpace(0);
    if (this.code === END) throw new Fault(quoteStart, "this quote is never closed", "Add the closing quote.");
    return breaks;
  }

  #escape(quoteStart: number): string {
    const { text, at } = this;
    const letter = text.charAt(at + 1);
    if (this.#isBreak(text.charCodeAt(at + 1))) {
      this.at++;
      return this.#breaksInQuotes(quoteStart).slice(1);
    }
    const length = HEX_DIGITS[letter] ?? 0;
    this.at += 2 + length;
    if (letter === "/") this.object("slash", at);
    const simple = ESCAPES[letter];
    if (simple !== undefined) return simple;
    const digits = text.slice(at + 2, this.at);
    const point = /^[\da-f]+$/i.test(digits) ? Number.parseInt(digits, 16) : undefined;
    if (point === undefined || point > 0x10ffff) {
      const hint = "Write a backslash twice, or use single quotes.";
      throw new Fault(at, `${text.slice(at, this.at).trimEnd()} is no escape`, hint);
    }
    if (point >= 0xd800 && point <= 0xdfff) this.object("surrogate", at);
    return String.fromCodePoint(point);
  }

  /** Just after the closing quote, or at the line's end if it has none. */
  #quotedEndInLine(start: number, quote: number): number {
    const { text } = this;
    for (let at = start + 1; ; at++) {
      at = this.#runEnd(quote === DOUBLE_QUOTE ? DOUBLE_RUN : SINGLE_RUN, at);
      const code = text.charCodeAt(at);
      if (code === quote && (quote === DOUBLE_QUOTE || text.charCodeAt(at + 1) !== quote)) return at + 1;
      if (code === quote || code === BACKSLASH) at++;
      if (this.#isBreak(text.charCodeAt(at))) return at;
    }
  }

  #startsPlain(at: number, code: number, hasProperties: boolean): boolean {
    if (code > 0x60 && code < OPEN_BRACE) return true;
    if (code === END) return false;
    if (!INDICATORS.includes(this.text.charAt(at))) return true;
    if ((code !== DASH && code !== QUESTION && code !== COLON) || this.#isWhite(at + 1)) return false;
    if (code !== COLON || this.flowDepth === 0) return true;
    // To kubectl, a colon in brackets always ends a key, which may be a tag alone.
    if (hasProperties && this.isKubectl) return false;
    this.object("leadingColon", at);
    return true;
  }

  #plainEndInLine(start: number): number {
    const { text } = this;
    const run = this.flowDepth > 0 ? FLOW_RUN : BLOCK_RUN;
    let at = this.#runEnd(run, start);
    while (!this.#endsPlain(at, text.charCodeAt(at))) at = this.#runEnd(run, at + 1);
    return this.#beforeBlanks(at, start);
  }

  /** For a character at which a run stops. */
  #endsPlain(at: number, code: number): boolean {
    if (code === COLON) {
      if (this.#isWhite(at + 1)) return true;
      if (this.flowDepth === 0) return false;
      const next = this.text.charAt(at + 1);
      if (!"[{".includes(next)) return !this.isKubectl && ",]}".includes(next);
      this.object("touchingColon", at);
      return true;
    }
    if (code === HASH) return isBlank(this.text.charCodeAt(at - 1));
    if (code === QUESTION) this.object("question", at);
    return code < NEXT_LINE ? code !== QUESTION : this.isKubectl;
  }

  #nameEnd(sign: number): number {
    const end = this.#runEnd(KUBECTL_NAME, sign + 1);
    if (this.isKubectl && end > sign + 1 && (this.#isWhite(end) || "?:,]}".includes(this.text.charAt(end)))) return end;
    this.object("anchorName", sign);
    return this.#runEnd(STANDARD_NAME, sign + 1);
  }

  #land(end: number, at: number, indent: number): void {
    this.end = end;
    this.at = at;
    this.code = this.text.charCodeAt(at);
    this.indent = indent;
  }

  #advance(end: number): void {
    this.at = end;
    this.end = end;
    this.#skipSpace(this.flowDepth > 0 ? 0 : MID_LINE);
    this.#skipComments();
  }

  #skipComments(): void {
    while (this.code === HASH) {
      this.at = this.#lineEnd(this.at);
      this.#skipSpace(this.flowDepth > 0 ? 0 : MID_LINE);
    }
    if (this.code === PERCENT && this.at === this.lineStart) this.#endDocument();
  }

  /** Moves past white space, and gives the line breaks in it. Left of `firstTabColumn`, kubectl takes no tab. */
  #skipSpace(firstTabColumn: number): string {
    const { text } = this;
    let breaks = "";
    while (this.at < text.length) {
      let { at } = this;
      const startsLine = at === this.lineStart;
      if (startsLine) at = this.#runEnd(SPACE_RUN, at);
      let code = text.charCodeAt(at);
      while (code === SPACE) code = text.charCodeAt(++at);
      this.indent = startsLine ? at - this.lineStart : MID_LINE;
      if (code === TAB) {
        if (startsLine && this.indent < firstTabColumn) this.object("tab", at);
        at = this.#afterBlanks(at);
        code = text.charCodeAt(at);
      }
      this.at = at;
      if (!this.#isBreak(code)) {
        this.code = code;
        if (at === this.lineStart && (code === DASH || code === DOT) && this.#isMarker(at)) break;
        return breaks;
      }
      breaks += this.#takeBreak();
    }
    this.#endDocument();
    return breaks;
  }

  #isMarker(at: number): boolean {
    return (this.text.startsWith("---", at) || this.text.startsWith("...", at)) && this.#isWhite(at + 3);
  }

  #endDocument(): void {
    this.code = END;
    this.indent = -1;
  }

  /** Moves past one line break, and gives what it stands for in a text. */
  #takeBreak(): string {
    const { text } = this;
    const code = text.charCodeAt(this.at++);
    if (code === RETURN) {
      // kubectl takes one carriage return off each line before it parses.
      if (this.isKubectl && text.startsWith("\r\n", this.at)) this.at++;
      if (text.charCodeAt(this.at) === LINE_FEED) this.at++;
    }
    this.lineStart = this.at;
    return code < LINE_SEPARATOR ? "\n" : String.fromCharCode(code);
  }

  #isBreak(code: number): boolean {
    if (code < NEXT_LINE) return code === LINE_FEED || code === RETURN;
    return this.isKubectl && (code === NEXT_LINE || code === LINE_SEPARATOR || code === PARAGRAPH_SEPARATOR);
  }

  #isWhite(at: number): boolean {
    const code = this.text.charCodeAt(at);
    return code === SPACE || code === TAB || this.#isBreak(code);
  }

  #runEnd(run: RegExp, start: number): number {
    run.lastIndex = start;
    run.test(this.text);
    return run.lastIndex;
  }

  #lineEnd(start: number): number {
    let at = this.#runEnd(LINE_RUN, start);
    while (!this.#isBreak(this.text.charCodeAt(at))) at = this.#runEnd(LINE_RUN, at + 1);
    return at;
  }

  #afterBlanks(start: number): number {
    let at = start;
    while (isBlank(this.text.charCodeAt(at))) at++;
    return at;
  }

  #beforeBlanks(end: number, start: number): number {
    let at = end;
    while (at > start && isBlank(this.text.charCodeAt(at - 1))) at--;
    return at;
  }
}
