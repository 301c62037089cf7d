import { type LoadOptions, load, YAMLException } from "js-yaml";
import { type BrokenLimit, findBrokenLimit, mayBreakLimit, plainKeyBefore } from "./kubectl-limits.ts";
import { Outline } from "./outline.ts";

interface Edit {
  from: number;
  to: number;
  text: string;
}

/** Something that kubectl takes and js-yaml refuses or reads otherwise, with the text that makes them agree. */
interface Respelling {
  /** Matches one character. */
  pattern: RegExp;
  /** A character in its place with which js-yaml can read on, if it cannot as it is. */
  standIn?: string;
  edit(outline: Outline, offset: number): Edit | false;
}

export interface Loaded {
  parsed: unknown;
  broken?: BrokenLimit | undefined;
}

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
  // In {a:} and [a:, b], the colon is part of the text.
  {
    pattern: /:(?=[,\]}])(?<=\S:)/g,
    edit: (outline, offset) => {
      const key = outline.at(offset).inFlow && plainKeyBefore(outline, offset);
      return !!key && { from: offset - key.length, to: offset + 1, text: JSON.stringify(`${key}:`) };
    },
  },
];

/** kubectl cuts a file at each `---` line before it parses, so a comment may touch it and a byte-order mark follow. */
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

/** To kubectl, three more characters end a line. Only the first then folds, as a line feed does. */
function withOtherLineBreaks(text: string, loaded: Loaded, options: LoadOptions): Loaded {
  const offset = text.search(OTHER_LINE_BREAK);
  if (offset < 0) return loaded;
  const parsed = tryLoad(text.replace(OTHER_LINE_BREAK, "\n"), options);
  if (!(parsed instanceof YAMLException)) return text.includes("\x85") ? { ...loaded, parsed } : loaded;
  const cause = "this invisible character ends the line for it";
  const hint = "Remove it. Text copied from a word processor often has U+0085, U+2028 or U+2029.";
  return { ...loaded, broken: loaded.broken ?? { offset, cause, hint } };
}

/** Reads a document as kubectl would, and finds where kubectl would fail. Throws js-yaml's error if neither can. */
export function loadAsKubectl(written: string, options: LoadOptions): Loaded {
  if (isJson(written)) return { parsed: load(written, options) };
  const text = withPlainMarker(written);
  let outline = new Outline(text);
  const isSuspect =
    mayBreakLimit(text) || RESPELLINGS.some(({ pattern, standIn }) => !standIn && text.search(pattern) >= 0);
  let parsed = tryLoad(text, isSuspect ? { ...options, listener: outline.listener } : options);
  const hasFailed = parsed instanceof YAMLException;
  if (!hasFailed && !isSuspect) return withOtherLineBreaks(text, { parsed }, options);
  if (hasFailed) {
    const readable = RESPELLINGS.reduce(
      (all, { pattern, standIn }) => (standIn ? all.replace(pattern, standIn) : all),
      text,
    );
    if (readable === text) throw parsed;
    outline = new Outline(text);
    load(readable, { ...options, listener: outline.listener });
  }
  const agreed = respelled(outline);
  if (hasFailed || agreed !== text) parsed = load(agreed, options);
  return withOtherLineBreaks(agreed, { parsed, broken: findBrokenLimit(outline) }, options);
}
