import { type Json, type JsonObject, setOwn } from "../common/json.ts";
import { resolvePlain } from "./scalars.ts";

// Most documents are only indented keys and dashes with simple values. Following their lines is several times faster
// than parsing them. This decides nothing: whatever is unusual, or wrong, is left to the parser.

/** The parser's value for a small document; undefined if it or kubectl has any objection. */
type Parse = (text: string) => Json | undefined;

const MAX_DEPTH = 100;
const ODD_CHARACTER = /[^\n -~\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u2030-\u205e\u2060-\u2fff\u3001-\ud7ff]/;
const MAX_KEY_LENGTH = 500;
const MAX_KNOWN_KEYS = 5000;
const KEY = /(?:[\w$][\w$./:-]*|"[\w$./:-]+"|'[\w$./:-]+')(?=:[ \n])/y;
const SPACES = / */y;
const NOT_PLAIN = /^[?:,[\]{}#&*!|>'"%@`]|^-(?: |$)|:(?: |$)| #/;
/** The usual value: one word that is too long for `false` or `null`, or starts otherwise, and is no number. */
const SURELY_TEXT = /^(?:[a-eg-mp-sA-EG-MP-S]|[a-zA-Z][\w./-]{5})[\w./-]*$/;
const QUOTED = /^(?:"[^"\\]*"|'[^']*(?:''[^']*){0,999}')$/;
const WORD = /^\w[\w./-]*$/;
/** An anchor, alias or tag may depend on the rest of the document. */
const NOT_SELF_CONTAINED = /^(?:[&*!]|[[{][\s\S]*[&*!])/;

class Unusual extends Error {}

/** For each column, a search for the next line that starts there or left of it. */
const outdents: RegExp[] = [];

/** Documents repeat their keys, and the engine finds a field faster by a string that has named one before. */
const knownKeys = new Map<string, string>();

function keyOf(written: string): string {
  const known = knownKeys.get(written);
  if (known !== undefined) return known;
  const name = QUOTED.test(written) ? written.slice(1, -1) : resolvePlain(written);
  // kubectl takes neither null nor the largest integers as a key.
  if (name === null || (typeof name === "number" && name >= 2 ** 63)) throw new Unusual();
  const [key = ""] = Object.keys({ [String(name)]: true });
  if (key === written && knownKeys.size < MAX_KNOWN_KEYS) knownKeys.set(key, key);
  return key;
}

function simpleValue(text: string): Json | undefined {
  if (!NOT_PLAIN.test(text)) return resolvePlain(text);
  if (QUOTED.test(text)) return text[0] === '"' ? text.slice(1, -1) : text.slice(1, -1).replaceAll("''", "'");
  if (text === "{}") return {};
  if (!text.startsWith("[") || !text.endsWith("]")) return undefined;
  const items = text.slice(1, -1).split(",");
  const values = items.map((item) => item.trim()).filter((item) => QUOTED.test(item) || WORD.test(item));
  return values.length === items.length ? (values.map(simpleValue) as Json[]) : undefined;
}

/** A `|` or `|-` block whose lines all have the first one's margin, or text that runs on without a gap. */
function simpleLines(text: string): Json | undefined {
  const [header, strips, margin = ""] = /^\|(-?)(\n +)(?=\S)/.exec(text) ?? [];
  if (!header) return /^\[|\n *\n/.test(text) ? undefined : simpleValue(text.split("\n").map(trim).join(" ").trim());
  const lines = text.slice(header.length).split(margin);
  if (lines.some((line) => /\n[^\n]/.test(line)) || / \n/.test(text)) return undefined;
  return lines.join("\n").trimEnd() + (strips ? "" : "\n");
}

function trim(text: string): string {
  return text.trim();
}

class LineReader {
  readonly #text: string;
  readonly #parse: Parse;
  #at = 0;
  /** That of `#at`; -1 at the end. */
  #column = 0;

  constructor(text: string, parse: Parse) {
    this.#text = text;
    this.#parse = parse;
  }

  document(): JsonObject {
    this.#toContent(this.#text.startsWith("---\n") ? 4 : 0);
    if (this.#column !== 0) throw new Unusual();
    return this.#mapping(0);
  }

  #afterSpaces(from: number): number {
    if (this.#text[from] !== " ") return from;
    if (this.#text[from + 1] !== " ") return from + 1;
    SPACES.lastIndex = from;
    SPACES.test(this.#text);
    return SPACES.lastIndex;
  }

  /** From the start of a line, past blank lines and comments. */
  #toContent(from: number): void {
    const text = this.#text;
    for (let start = from; start < text.length; start = text.indexOf("\n", this.#at) + 1) {
      this.#at = this.#afterSpaces(start);
      this.#column = this.#at - start;
      if (text[this.#at] !== "\n" && text[this.#at] !== "#") return;
    }
    this.#column = -1;
  }

  #isDash(): boolean {
    return this.#text[this.#at] === "-" && (this.#text[this.#at + 1] === " " || this.#text[this.#at + 1] === "\n");
  }

  #isKey(): boolean {
    KEY.lastIndex = this.#at;
    return KEY.test(this.#text) && KEY.lastIndex - this.#at < MAX_KEY_LENGTH;
  }

  #mapping(depth: number): JsonObject {
    const column = this.#column;
    const mapping: JsonObject = {};
    let size = 0;
    while (this.#column >= column) {
      if (this.#column > column || !this.#isKey()) throw new Unusual();
      const colon = KEY.lastIndex;
      const key = keyOf(this.#text.slice(this.#at, colon));
      size++;
      setOwn(mapping, key, this.#valueAfter(colon, column, depth + 1));
    }
    // A key stands twice.
    if (size > 1 && Object.keys(mapping).length < size) throw new Unusual();
    return mapping;
  }

  #list(depth: number): Json[] {
    const column = this.#column;
    const list: Json[] = [];
    while (this.#column === column && this.#isDash()) list.push(this.#valueAfter(this.#at, column, depth + 1));
    return list;
  }

  /** What follows the colon or dash at `mark`, whose key or dash stands at `column`. */
  #valueAfter(mark: number, column: number, depth: number): Json {
    if (depth > MAX_DEPTH) throw new Unusual();
    const text = this.#text;
    const isItem = text[mark] === "-";
    this.#at = this.#afterSpaces(mark + 1);
    if (text[this.#at] === "\n" || text[this.#at] === "#") {
      this.#toContent(text.indexOf("\n", this.#at) + 1);
      // A list may stand at the column of its key.
      if (this.#column === column && !isItem && this.#isDash()) return this.#list(depth);
      if (this.#column <= column && isItem) throw new Unusual();
      if (this.#column <= column) return null;
    } else if (isItem) this.#column += this.#at - mark;
    else return this.#value(column);
    if (this.#isDash()) return this.#list(depth);
    return this.#isKey() ? this.#mapping(depth) : this.#value(column);
  }

  #value(column: number): Json {
    const text = this.#text;
    const start = this.#at;
    const lineEnd = text.indexOf("\n", start);
    this.#toContent(lineEnd + 1);
    if (this.#column <= column) {
      const line = text.slice(start, lineEnd);
      if (SURELY_TEXT.test(line)) return line;
      const comment = line.indexOf(" #");
      const value = simpleValue((comment < 0 ? line : line.slice(0, comment)).trimEnd());
      if (value !== undefined && !Number.isNaN(value)) return value;
    }
    outdents[column] ??= new RegExp(`\\n {0,${column}}[^ \\n]`, "g");
    const outdent = outdents[column];
    outdent.lastIndex = lineEnd;
    const end = outdent.exec(text)?.index ?? text.length - 1;
    this.#toContent(end + 1);
    return this.#longValue(text.slice(start, end + 1), column);
  }

  #longValue(written: string, column: number): Json {
    const simple = simpleLines(written);
    if (typeof simple === "string") return simple;
    const parsed = NOT_SELF_CONTAINED.test(written) ? undefined : this.#parse(`${" ".repeat(column)}key: ${written}`);
    if (parsed === undefined) throw new Unusual();
    return (parsed as JsonObject).key as Json;
  }
}

/** The value of a document as kubectl reads it, if it is a mapping in plain block style. */
export function readPlainBlock(written: string, parse: Parse): JsonObject | undefined {
  const text = written.replaceAll("\r\n", "\n");
  if (/[^\n -~]/.test(text) && ODD_CHARACTER.test(text)) return undefined;
  try {
    return new LineReader(text.endsWith("\n") ? text : `${text}\n`, parse).document();
  } catch (thrown) {
    if (thrown instanceof Unusual) return undefined;
    throw thrown;
  }
}
