import type { Outline } from "./outline.ts";
import { NULL } from "./scalars.ts";

/** Something that YAML allows and kubectl's parser does not. */
interface Limit {
  /** Finds each place that may be one. It seldom matches in an ordinary file. */
  pattern: RegExp;
  applies(outline: Outline, offset: number, end: number): boolean;
  cause: string;
  hint: string;
}

export interface BrokenLimit extends Pick<Limit, "cause" | "hint"> {
  offset: number;
}

const MAX_KEY_LENGTH = 1024;
const QUOTE = "Put the text in quotes.";

const always = (): boolean => true;
const isMarkup = (outline: Outline, offset: number): boolean => outline.isMarkup(offset);
const inDoubleQuotes = (outline: Outline, offset: number): boolean => outline.at(offset).style === "double";

function inPlainFlowText(outline: Outline, offset: number): boolean {
  const { style, inFlow } = outline.at(offset);
  return style === "plain" && inFlow;
}

/** The unquoted text that a colon follows. */
export function plainKeyBefore(outline: Outline, colon: number): string | undefined {
  const last = outline.previous(colon);
  const { style, start } = outline.at(last);
  return style === "plain" && outline.isMarkup(colon) ? outline.text.slice(start, last + 1) : undefined;
}

/** The first tab of a line, after nothing but spaces and the markers of items. */
function isMisplacedTab(outline: Outline, offset: number): boolean {
  const { style, start, inFlow } = outline.at(offset);
  if (style === "block")
    return /^[|>][+-]?(?![\d+-]).*\s*$/.test(outline.text.slice(start, Math.min(offset, start + 999)));
  if (style === "single" || style === "double") return false;
  const [column, last] = [outline.column(offset), outline.previous(offset)];
  const before = outline.at(last);
  if (before.style !== "plain") return !inFlow;
  // Unquoted text may go on in the next line, and takes in the tabs there that stand right of its key.
  return last < offset - column && before.blockStart >= 0 && column <= outline.column(before.blockStart);
}

function endsLongKey(outline: Outline, colon: number): boolean {
  const { style, start } = outline.at(outline.previous(colon));
  if (!style || colon - start <= MAX_KEY_LENGTH || !outline.isMarkup(colon)) return false;
  return [...outline.text.slice(start, colon)].length > MAX_KEY_LENGTH;
}

const LIMITS: readonly Limit[] = [
  {
    pattern: /^%/gm,
    applies: isMarkup,
    cause: "it takes no % directive",
    hint: "Remove this line.",
  },
  {
    pattern: /^---[ \t]*[^\s#]/gm,
    applies: always,
    cause: "a line that starts with --- may hold nothing else but a comment",
    hint: "Start the document on the next line.",
  },
  {
    pattern: /\t(?<=^(?!---)[ ?:-]*\t)/gm,
    applies: isMisplacedTab,
    cause: "a tab stands where it takes only spaces",
    hint: "Remove the tab, even from a line that looks empty.",
  },
  {
    // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
    pattern: /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/g,
    applies: always,
    cause: "it takes no control character, even in quotes or a comment",
    hint: 'Remove it, or write it as an escape in double quotes, such as "\\x7f".',
  },
  {
    pattern: /\\(?=\/)(?<=[^\\](?:\\\\)*\\)/g,
    applies: inDoubleQuotes,
    cause: "it does not know the escape \\/",
    hint: "Write / alone.",
  },
  {
    pattern: /\\(?=(?:u|U0000)[dD][89a-fA-F]|U(?!000|0010)[\da-fA-F]{8})(?<=[^\\](?:\\\\)*\\)/g,
    applies: inDoubleQuotes,
    cause: "this escape is half of a surrogate pair, or no character at all",
    hint: "Write the character itself, or its code point, as in \\U0001F600.",
  },
  {
    pattern: /[&*](?<![^\s,[{:].)[\w-]*[^\w\s,[\]{}-]/g,
    applies: isMarkup,
    cause: "the name of an anchor may have only ASCII letters, digits, - and _",
    hint: "Rename the anchor.",
  },
  {
    pattern: /\?/g,
    applies: inPlainFlowText,
    cause: "unquoted text within [ ] or { } may not have a ?",
    hint: QUOTE,
  },
  {
    pattern: /:(?=\S)(?<=[\s,[{]:)/g,
    applies: (outline, offset) => inPlainFlowText(outline, offset) && outline.at(offset).start === offset,
    cause: "unquoted text within [ ] or { } may not start with a colon",
    hint: QUOTE,
  },
  {
    pattern: /:[[{]/g,
    applies: (outline, offset) =>
      outline.at(offset).inFlow &&
      plainKeyBefore(outline, offset) !== undefined &&
      outline.previous(offset) === offset - 1,
    cause: "the colon after an unquoted key needs a space after it",
    hint: "Add the space.",
  },
  {
    pattern: /:(?<=(?:~|null|Null|NULL)[ \t]*:)/g,
    applies: (outline, offset) => NULL.test(plainKeyBefore(outline, offset) ?? ""),
    cause: "a key may not be null",
    hint: "Put the key in quotes.",
  },
  {
    pattern: /:(?=\s)(?<=(?:[,[{]\s*|&[\w-]+[ \t]+):)/g,
    applies: (outline, offset) => outline.isMarkup(offset) && outline.isMarkup(outline.previous(offset)),
    cause: "a colon has no key before it",
    hint: "Write the key, or put the text in quotes.",
  },
  {
    pattern: /:(?<=\S:)[ \t]+(?:[&!]\S*[ \t]+)+(?=[^\s#])/g,
    applies: (outline, _, end) => outline.at(end).blockStart === end,
    cause: 'unquoted text may not have ": "',
    hint: QUOTE,
  },
  {
    pattern: /["'](?=[^\s,:#"'\]}])(?<=^ *.)/gm,
    applies: (outline, offset, end) => outline.at(offset).start < offset && outline.at(end).start === end,
    cause: "this quote closes a text that began on an earlier line",
    hint: "Add the missing quote above.",
  },
  {
    pattern: /!(?<!\S!)[^\s#"|\\^`]*[#"|\\^`]/g,
    applies: isMarkup,
    cause: "unquoted text that starts with ! is a tag, and this one is malformed",
    hint: QUOTE,
  },
  {
    pattern: /\][ \t]*:/g,
    applies: isMarkup,
    cause: "a key may not be a list",
    hint: "Put the key in quotes.",
  },
  {
    pattern: /:(?<=.{1025})/g,
    applies: endsLongKey,
    cause: `a key may have at most ${MAX_KEY_LENGTH} characters`,
    hint: "Shorten it, or start it with `? ` and put the colon on the next line.",
  },
];

export function mayBreakLimit(text: string): boolean {
  return LIMITS.some(({ pattern }) => text.search(pattern) >= 0);
}

/** The first place in a document at which kubectl gives up. */
export function findBrokenLimit(outline: Outline): BrokenLimit | undefined {
  const broken = LIMITS.flatMap(({ pattern, applies, cause, hint }) => {
    for (const { index, 0: match } of outline.text.matchAll(pattern))
      if (applies(outline, index, index + match.length)) return { offset: index, cause, hint };
    return [];
  });
  return broken.sort((a, b) => a.offset - b.offset)[0];
}
