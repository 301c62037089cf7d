/** The text of one document, with its own `---` line if it has one. The chunks of a file add up to the file. */
export interface Chunk {
  text: string;
  /** Its first line's number in the file. */
  line: number;
}

export const BYTE_ORDER_MARK = "\uFEFF";

const MARKER_LINE = /(?:---|\.\.\.)(?<=(?:^|\n)...)(?=\s|$|(?<=-)#)[^\n]*\n?/g;
const JSON_TOKEN = /\\.|(\}\s*(?=\{))|["{}]/g;

/** `%YAML` lines belong to the document that the next marker starts. */
function holdsOnlyDirectives(text: string): boolean {
  return !/^[ \t]*[^\s#%]/m.test(text) && /^%/m.test(text);
}

function splitAt(text: string, cuts: readonly number[]): string[] {
  return [0, ...cuts].map((start, index) => text.slice(start, cuts[index])).filter((part) => part !== "");
}

function splitAtMarkers(text: string): string[] {
  const cuts: number[] = [];
  for (const { 0: marker, index } of text.matchAll(MARKER_LINE)) {
    if (marker.startsWith("...")) cuts.push(index + marker.length);
    else if (!holdsOnlyDirectives(text.slice(cuts.at(-1) ?? 0, index))) cuts.push(index);
  }
  return splitAt(text, cuts);
}

/** kubectl takes JSON objects one after another, as `jq` prints them. */
function splitJsonStream(text: string): string[] {
  if (!/^\s*\{\s*"/.test(text)) return [text];
  const cuts: number[] = [];
  let depth = 0;
  let isInString = false;
  for (const { 0: token, 1: beforeNext, index } of text.matchAll(JSON_TOKEN)) {
    if (token === '"') isInString = !isInString;
    if (isInString) continue;
    if (token === "{") depth++;
    else if (token.startsWith("}") && --depth === 0 && beforeNext) cuts.push(index + token.length);
  }
  return splitAt(text, cuts);
}

export function withoutByteOrderMark(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export function splitDocuments(text: string): Chunk[] {
  let line = 1;
  const chunks: Chunk[] = [];
  for (const document of splitAtMarkers(text)) {
    for (const part of splitJsonStream(document)) {
      chunks.push({ text: part, line });
      line += countLineBreaks(part);
    }
  }
  return chunks;
}
