import type { Json } from "../common/json.ts";
import type { Objection } from "./faults.ts";
import { jsonObjectAt } from "./json.ts";

/** The text of one document, with its own `---` line if it has one. The chunks of a file add up to the file. */
export interface Chunk {
  text: string;
  /** Its first line's number in the file. */
  line: number;
  /** Where its YAML starts. kubectl cuts off most `---` lines before it parses. */
  start?: number | undefined;
  /** What `JSON.parse` gave, if kubectl reads it as JSON. */
  json?: Json | undefined;
  /** Whether it stands after a `...`, where kubectl does not look. */
  followsEnd?: boolean | undefined;
  /** What kubectl refuses while it cuts up the file. */
  objection?: Objection | undefined;
}

export const BYTE_ORDER_MARK = "\uFEFF";

/** White space to Go. */
const SPACE = String.raw`[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]`;
const MARKER_LINE = /(?:---|\.\.\.(?=[ \t\r\n]|$))(?<=(?:^|\n)...)[^\n]*\n?/g;
const SEPARATOR = new RegExp(`^---${SPACE}*(?:#|$)`);
/** What kubectl skips before it gives up on JSON and reads YAML. */
const BEFORE_YAML = new RegExp(String.raw`(?:(?!\n)${SPACE}){0,4096}\n?`, "y");
const MORE_THAN_COMMENTS = /^ *[^ #\r\n]|[^\t\n\r -~\xa0-\ufffd]/m;
/** kubectl looks this far into a file for the brace that makes it JSON. */
const SNIFFED_LENGTH = 4096;

export function withoutByteOrderMark(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** `%YAML` lines belong to the document that the next marker starts. */
function holdsOnlyDirectives(text: string): boolean {
  return !/^[ \t]*[^\s#%]/m.test(text) && /^%/m.test(text);
}

type Piece = Omit<Chunk, "line">;

function piece(text: string, start = 0, followsEnd = false, objection?: Objection, json?: Json): Piece {
  return { text, start, followsEnd, objection, json };
}

/** Cuts before each `---` line and after each `...` line. */
function* yamlPieces(text: string, skipped: number): Generator<Piece> {
  let from = 0;
  let start = skipped;
  let followsEnd = false;
  let objection: Objection | undefined;
  // Where the text begins that kubectl gives to its parser. A `---` line that comes first there is left in.
  let parsedFrom = skipped;
  for (const { 0: marker, index } of text.matchAll(MARKER_LINE)) {
    const after = index + marker.length;
    const isEnd = marker.startsWith("...");
    const isSeparator = !isEnd && SEPARATOR.test(marker);
    const isMarker = isEnd || isSeparator || /^---[ \t\r]/.test(marker);
    const cut = isEnd ? after : index;
    const hasDirectives = !isEnd && isMarker && holdsOnlyDirectives(text.slice(from, cut));
    if (isMarker && !hasDirectives) {
      if (cut > from) yield piece(text.slice(from, cut), start, followsEnd, objection);
      from = cut;
      start = 0;
      followsEnd = isEnd;
      objection = undefined;
    }
    if (isEnd) continue;
    if (!isSeparator) objection ??= { cause: "separator", offset: index - from };
    else if (index > parsedFrom) {
      parsedFrom = after;
      if (!hasDirectives || followsEnd) start = after - from + Number(text.startsWith(BYTE_ORDER_MARK, after));
    } else if (marker[3] === "#") {
      objection ??= { cause: "touchingComment", offset: index - from };
      start = after - from;
    }
    followsEnd = false;
  }
  if (from < text.length) yield piece(text.slice(from), start, followsEnd, objection);
}

function endOfMatch(sticky: RegExp, text: string, start: number): number {
  sticky.lastIndex = start;
  return sticky.test(text) ? sticky.lastIndex : start;
}

/** kubectl takes JSON objects one after another, as `jq` prints them. If YAML follows the first, it goes on with that. */
function* jsonPieces(text: string): Generator<Piece> {
  let [from, count] = [0, 0];
  let last: Piece | undefined;
  for (let object = jsonObjectAt(text, 0); object; object = jsonObjectAt(text, from)) {
    if (last) yield last;
    const end = endOfMatch(/[ \t\r\n]*(?=\{|$)|[ \t\r]*\n/y, text, object.end);
    last = piece(text.slice(from, end), 0, false, undefined, object.value);
    from = end;
    count++;
  }
  const yamlStart = text[from - 1] === "\n" ? from : endOfMatch(BEFORE_YAML, text, from);
  // While it skips that space, kubectl fails if it cannot look four bytes ahead.
  const lookedAt = text[yamlStart - 1] === "\n" ? yamlStart - 1 : yamlStart;
  const isTooShort = new TextEncoder().encode(text.slice(lookedAt, lookedAt + 4)).length < 4;
  for (const yaml of yamlPieces(text.slice(from), yamlStart - from)) {
    if (last && count > 1) yaml.objection = { cause: "afterJson", offset: 0 };
    else if (last && isTooShort) yaml.objection = { cause: "shortAfterJson", offset: 0 };
    const isComment = last && !yaml.objection && !MORE_THAN_COMMENTS.test(yaml.text);
    if (last) yield isComment ? { ...last, text: last.text + yaml.text } : last;
    if (!isComment) yield yaml;
    last = undefined;
  }
  if (last) yield last;
}

/** One at a time, since a chunk of JSON holds its value. */
export function* chunksOf(text: string): Generator<Chunk> {
  let line = 1;
  let last = "";
  const isJson = text.slice(0, SNIFFED_LENGTH).trimStart().startsWith("{");
  for (const { text: written, start, followsEnd, objection, json } of isJson ? jsonPieces(text) : yamlPieces(text, 0)) {
    line += countLineBreaks(last);
    last = written;
    yield { text: written, line, start, followsEnd, objection, json };
  }
}

export function splitDocuments(text: string): Chunk[] {
  return [...chunksOf(text)];
}
