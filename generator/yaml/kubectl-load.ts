import { type LoadOptions, load, YAMLException } from "js-yaml";
import { type BrokenLimit, findBrokenLimit, findSuspects, mayHaveFlow, plainKeyBefore } from "./kubectl-limits.ts";
import { Outline } from "./outline.ts";
import type { Chunk } from "./split.ts";

interface Edit {
  from: number;
  to: number;
  text: string;
}

/** Something that kubectl takes and js-yaml refuses or reads otherwise, with the text that makes them agree. */
interface Respelling {
  /** Matches one character. */
  pattern: RegExp;
  /** A character in its place with which js-yaml can read on. */
  standIn: string;
  edit(outline: Outline, offset: number): Edit | false;
}

export interface Loaded {
  parsed: unknown;
  broken?: BrokenLimit | undefined;
}

const FINAL_COLON = /:(?=[,\]}])(?<=\S:)/g;
/** An item with no value, before an item that stands further left. */
const EMPTY_ITEM = /-(?=(?:[ \t]*(?:#.*)?\r?\n)+( *)-\s)(?<=^\1[ -]* -)/gm;
const OTHER_LINE_BREAK = /[\x85\u2028\u2029]/g;

const replacing = (offset: number, text: string): Edit => ({ from: offset, to: offset + 1, text });

const RESPELLINGS: readonly Respelling[] = [
  // "it\'s"
  {
    pattern: /\\(?=')(?<=[^\\](?:\\\\)*\\)/g,
    standIn: "_",
    edit: (outline, offset) => outline.at(offset).style === "double" && replacing(offset, ""),
  },
  // [+, -]
  {
    pattern: /-(?=[,\]}])(?<=[\s,[{]-)/g,
    standIn: "_",
    edit: (outline, offset) =>
      outline.at(offset).inFlow && outline.at(offset).start === offset && replacing(offset, '"-"'),
  },
  // js-yaml would go on with the inner list, however far left the next item stands.
  {
    pattern: EMPTY_ITEM,
    standIn: "-",
    edit: (outline, offset) => outline.isMarkup(offset) && replacing(offset, "- ~"),
  },
  // In {a:} and [a:, b], the colon is part of the text.
  {
    pattern: FINAL_COLON,
    standIn: "_",
    edit: (outline, offset) => {
      const { inFlow, style, start } = outline.at(offset);
      const before = style === "plain" ? outline.text.slice(start, offset) : plainKeyBefore(outline, offset);
      return inFlow && !!before && { from: offset - before.length, to: offset + 1, text: JSON.stringify(`${before}:`) };
    },
  },
];

/** kubectl cuts a file at each later `---` line before it parses, so a comment may touch it and a byte-order mark follow. */
function withPlainMarker(text: string): string {
  return text.startsWith("---")
    ? text.replace(/^---#.*/, (line) => "---".padEnd(line.length)).replace(/^(.*\r?\n)\uFEFF/, "$1")
    : text;
}

function isJson(text: string): boolean {
  try {
    return /^\s*\{/.test(text) && JSON.parse(text) !== null;
  } catch {
    return false;
  }
}

function tryLoad(text: string, options: LoadOptions): unknown {
  try {
    return load(text, options);
  } catch (thrown) {
    if (thrown instanceof YAMLException) return thrown;
    throw thrown;
  }
}

function respelled(outline: Outline): string {
  const { text } = outline;
  const edits = RESPELLINGS.flatMap(({ pattern, edit }) =>
    Array.from(text.matchAll(pattern), ({ index }) => edit(outline, index) || []).flat(),
  ).sort((a, b) => a.from - b.from);
  const pieces = edits.map((edit, index) => text.slice(edits[index - 1]?.to ?? 0, edit.from) + edit.text);
  return pieces.join("") + text.slice(edits.at(-1)?.to ?? 0);
}

function read(text: string, options: LoadOptions): Loaded {
  let outline = new Outline(text);
  const suspects = findSuspects(text);
  const mayBeMisread = (mayHaveFlow(text) && text.search(FINAL_COLON) >= 0) || text.search(EMPTY_ITEM) >= 0;
  const isSuspect = suspects.length > 0 || mayBeMisread;
  const parsed = tryLoad(text, isSuspect ? { ...options, listener: outline.listener } : options);
  const hasFailed = parsed instanceof YAMLException;
  if (!hasFailed && !isSuspect) return { parsed };
  if (hasFailed) {
    const readable = RESPELLINGS.reduce((all, { pattern, standIn }) => all.replace(pattern, standIn), text);
    if (readable === text) throw parsed;
    outline = new Outline(text);
    load(readable, { ...options, listener: outline.listener });
  }
  const agreed = hasFailed || mayBeMisread ? respelled(outline) : text;
  return {
    parsed: hasFailed || agreed !== text ? load(agreed, options) : parsed,
    broken: findBrokenLimit(outline, suspects),
  };
}

/** To kubectl, three more characters end a line. In quotes it keeps the two separators as they are. */
function readWithOtherLineBreaks(text: string, options: LoadOptions): Loaded {
  const outline = new Outline(text.replace(OTHER_LINE_BREAK, "\n"));
  if (tryLoad(outline.text, { ...options, listener: outline.listener }) instanceof YAMLException) {
    const cause = "this invisible character ends the line for it";
    const hint = "Remove it. Text copied from a word processor often has U+0085, U+2028 or U+2029.";
    return { ...read(text, options), broken: { offset: text.search(OTHER_LINE_BREAK), cause, hint } };
  }
  const isKept = (char: string, offset: number): boolean =>
    char !== "\x85" && ["single", "double"].includes(outline.at(offset).style ?? "");
  return read(
    text.replace(OTHER_LINE_BREAK, (char, offset) => (isKept(char, offset) ? char : "\n")),
    options,
  );
}

/** Reads a document as kubectl would, and finds where kubectl would fail. Throws js-yaml's error if neither can. */
export function loadAsKubectl({ text: written, line }: Chunk, options: LoadOptions): Loaded {
  if (isJson(written)) return { parsed: load(written, options) };
  const text = line > 1 ? withPlainMarker(written) : written;
  return (text.search(OTHER_LINE_BREAK) < 0 ? read : readWithOtherLineBreaks)(text, options);
}
