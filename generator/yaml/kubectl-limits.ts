import { isInteger } from "./dialects.ts";
import type { Outline } from "./outline.ts";

/** Something that YAML allows and kubectl's parser does not. */
interface Limit {
  applies(outline: Outline, offset: number, end: number): boolean;
  /** Where it applies, if only there. Patterns put many look-alikes in a CRD, and this rules them out at little cost. */
  within?: "brackets" | "double-quotes";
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
  return style === "plain" && !outline.at(colon).style ? outline.text.slice(start, last + 1) : undefined;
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
  if (!style || colon - start <= MAX_KEY_LENGTH || outline.at(colon).style) return false;
  return [...outline.text.slice(start, colon)].length > MAX_KEY_LENGTH;
}

/** Whether the node that starts here is a key that kubectl cannot turn into text: a null, a list or a uint64. */
function isUnusableKey(outline: Outline, start: number): boolean {
  const node = outline.nodeAt(start);
  if (!node) return false;
  const { value, end, holder } = node;
  const before = outline.text.charAt(outline.previous(start));
  const isKey = outline.text[outline.next(end)] === ":" || before === "?" || (holder === "{" && "{,".includes(before));
  const isUint64 = typeof value === "number" && value >= 2 ** 63 && isInteger(outline.text.slice(start, end).trim());
  return isKey && (value === null || Array.isArray(value) || isUint64);
}

function keyStart(outline: Outline, colon: number): number {
  return outline.at(outline.previous(colon)).start;
}

/** Whether a `?` has no key after it. */
function lacksKey(outline: Outline, offset: number): boolean {
  const next = outline.next(offset + 1);
  const isDedented = !outline.at(offset).inFlow && outline.column(next) <= outline.column(offset);
  return (
    outline.isMarkup(offset) && (isDedented || (/^[:,}]?$/.test(outline.text.charAt(next)) && !outline.at(next).style))
  );
}

function beforeOddKey(lead: RegExp): RegExp {
  return new RegExp(lead.source + /(?=[[*~]|(?:null|Null|NULL|\d{19,20})(?:\s*[,}]|[ \t]*$))/.source, "my");
}

const UNUSABLE_KEY = {
  cause: "a key may not be null, a list, or an integer of 2^63 or more",
  hint: "Put the key in quotes.",
};

/** Each with a sticky pattern, which matches where the limit may apply. */
const LIMITS: readonly (Limit & { pattern: RegExp })[] = [
  {
    pattern: /^%/my,
    applies: isMarkup,
    cause: "it takes no % directive",
    hint: "Remove this line.",
  },
  {
    pattern: /^---[ \t]*[^\s#]/my,
    applies: always,
    cause: "a line that starts with --- may hold nothing else but a comment",
    hint: "Start the document on the next line.",
  },
  {
    pattern: /\t(?<=^(?!---)[ ?:-]*\t)/my,
    applies: isMisplacedTab,
    cause: "a tab stands where it takes only spaces",
    hint: "Remove the tab, even from a line that looks empty.",
  },
  {
    // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
    pattern: /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/y,
    applies: always,
    cause: "it takes no control character, even in quotes or a comment",
    hint: 'Remove it, or write it as an escape in double quotes, such as "\\x7f".',
  },
  {
    pattern: /\\(?=\/)(?<=[^\\](?:\\\\)*\\)/y,
    within: "double-quotes",
    applies: inDoubleQuotes,
    cause: "it does not know the escape \\/",
    hint: "Write / alone.",
  },
  {
    pattern: /\\(?=(?:u|U0000)[dD][89a-fA-F]|U(?!000|0010)[\da-fA-F]{8})(?<=[^\\](?:\\\\)*\\)/y,
    applies: inDoubleQuotes,
    cause: "this escape is half of a surrogate pair, or no character at all",
    hint: "Write the character itself, or its code point, as in \\U0001F600.",
  },
  {
    pattern: /&(?<![^\s,[{:].)(?!& (?<![:-] +&& ))[\w-]*[^\w\s,[\]{}-]/y,
    applies: isMarkup,
    cause: "the name of an anchor may have only ASCII letters, digits, - and _",
    hint: "Rename the anchor.",
  },
  {
    pattern: /\?/y,
    within: "brackets",
    applies: inPlainFlowText,
    cause: "unquoted text within [ ] or { } may not have a ?",
    hint: QUOTE,
  },
  {
    pattern: /:(?=\S)(?<=[\s,[{]:)/y,
    within: "brackets",
    applies: (outline, offset) => inPlainFlowText(outline, offset) && outline.at(offset).start === offset,
    cause: "unquoted text within [ ] or { } may not start with a colon",
    hint: QUOTE,
  },
  {
    pattern: /:[[{]/y,
    within: "brackets",
    applies: (outline, offset) =>
      outline.at(offset).inFlow &&
      plainKeyBefore(outline, offset) !== undefined &&
      outline.previous(offset) === offset - 1,
    cause: "the colon after an unquoted key needs a space after it",
    hint: "Add the space.",
  },
  {
    pattern: /:(?<=(?:~|null|Null|NULL|[\da-fA-F_]{16})[ \t]*:)/y,
    applies: (outline, offset) => outline.isMarkup(offset) && isUnusableKey(outline, keyStart(outline, offset)),
    ...UNUSABLE_KEY,
  },
  {
    pattern: /!!null[ \t]+(?=[^\s:]+[ \t]*:)/y,
    applies: (outline, offset, end) => outline.isMarkup(offset) && isUnusableKey(outline, end),
    ...UNUSABLE_KEY,
  },
  {
    pattern: /\*[\w-]+\s+:/y,
    applies: isUnusableKey,
    ...UNUSABLE_KEY,
  },
  {
    pattern: beforeOddKey(/[{,?]\s*/),
    within: "brackets",
    applies: (outline, offset, end) => outline.isMarkup(offset) && isUnusableKey(outline, end),
    ...UNUSABLE_KEY,
  },
  {
    pattern: beforeOddKey(/\?\s+/),
    applies: (outline, offset, end) => outline.isMarkup(offset) && isUnusableKey(outline, end),
    ...UNUSABLE_KEY,
  },
  {
    pattern: /<<[ \t]*:[ \t]+(?=\*)/y,
    applies: (outline, offset, end) => outline.at(offset).start === offset && Array.isArray(outline.nodeAt(end)?.value),
    cause: "<< takes no alias of a list",
    hint: "Write the list here, as in `<<: [*a, *b]`.",
  },
  {
    pattern: /\](?<=^[ \t]*\])[ \t]*(?=[^\s,:#\]}])|\}(?<=^[ \t]*\})[ \t]*(?=[^\s,:#\]}])/my,
    applies: isMarkup,
    cause: "nothing but a comment may follow the closing bracket",
    hint: "Start the next key on a line of its own.",
  },
  {
    pattern: /:(?=\s)(?<=(?:[,[{]\s*|&[\w-]+[ \t]+):)/y,
    applies: (outline, offset) => outline.isMarkup(offset) && outline.isMarkup(outline.previous(offset)),
    cause: "a colon has no key before it",
    hint: "Write the key, or put the text in quotes.",
  },
  {
    pattern: /:(?<=\S:)[ \t]+(?:[&!]\S*[ \t]+){1,2}(?=[^\s#])/y,
    applies: (outline, _, end) => outline.at(end).blockStart === end,
    cause: 'unquoted text may not have ": "',
    hint: QUOTE,
  },
  {
    pattern: /["'](?=[^\s,:#"'\]}])(?<=^ *.)/my,
    applies: (outline, offset, end) => outline.at(offset).start < offset && outline.at(end).start === end,
    cause: "this quote closes a text that began on an earlier line",
    hint: "Add the missing quote above.",
  },
  {
    pattern: /!(?<=(?:^|[:,[-])[ \t]*!)(?!<)(?:!(?!\S)|[!$-;=?-[\]_a-z~]{0,99}[^\s!$-;=?-[\]_a-z~{}])/my,
    applies: isMarkup,
    cause: "unquoted text that starts with ! is a tag, and this one is malformed",
    hint: QUOTE,
  },
  {
    pattern: /\?(?<=(?:^[ -]*|[{,]\s*)\?)(?!\S)/my,
    applies: (outline, offset) => lacksKey(outline, offset) || isUnusableKey(outline, outline.next(offset + 1)),
    cause: "the key after ? must be text",
    hint: "Put the key in quotes.",
  },
  {
    pattern: /\][ \t]*:/y,
    applies: isMarkup,
    cause: "a key may not be a list",
    hint: "Put the key in quotes.",
  },
];

const LONG_KEY: Limit = {
  applies: endsLongKey,
  cause: `a key may have at most ${MAX_KEY_LENGTH} characters`,
  hint: "Shorten it, or start it with `? ` and put the colon on the next line.",
};

/** A limit, and a stretch of text that may break it. */
export interface Suspect {
  limit: Limit;
  offset: number;
  end: number;
}

const SOURCES = LIMITS.map(({ pattern }) => pattern.source);
const AFTER_COLON = SOURCES.flatMap((source) => (source.startsWith(":") ? source.slice(1) : []));
const OTHERS = SOURCES.filter((source) => !source.startsWith(":"));

/** One pass for all patterns. Nearly every line has a colon or a dash, so those meet only the patterns that can match. */
const ANY_LIMIT = new RegExp(
  `:(?:${AFTER_COLON.join("|")})|(?:[^\\w\\n ./=():-]|-(?=--))(?<=(?=${OTHERS.join("|")})[^])`,
  "gm",
);

/** Where a list or mapping in brackets can open. */
const FLOW_START = /[[{](?![\]}])(?<=(?:^\uFEFF?|[:?-][ \t]|&[^\s,[\]{}]+|>|[&!]\S*[ \t])[ \t]*.)/m;

export function mayHaveFlow(text: string): boolean {
  return (text.includes("[") || text.includes("{")) && FLOW_START.test(text);
}

/** A \/ whose nearest quote before it is escaped, or may open a text. */
const SLASH_IN_QUOTES = /"(?<![^\s[{,:?>\\]")[^"]*?\\\//;

function* colonsOfLongLines(text: string): Generator<number> {
  for (let start = 0, end = 0; start + MAX_KEY_LENGTH < text.length; start = end + 1) {
    end = text.indexOf("\n", start);
    if (end < 0) end = text.length;
    if (end - start <= MAX_KEY_LENGTH) continue;
    for (const { index } of text.slice(start + MAX_KEY_LENGTH, end).matchAll(/:/g))
      yield start + MAX_KEY_LENGTH + index;
  }
}

/** The places that may break a limit, judged by the characters alone. Most files have none. */
export function findSuspects(text: string): Suspect[] {
  const suspects: Suspect[] = [];
  const mayHave: Partial<Record<NonNullable<Limit["within"]>, boolean>> = {};
  ANY_LIMIT.lastIndex = 0;
  for (let match = ANY_LIMIT.exec(text); match; match = ANY_LIMIT.exec(text)) {
    const offset = match.index;
    ANY_LIMIT.lastIndex = offset + 1;
    for (const limit of LIMITS) {
      limit.pattern.lastIndex = offset;
      if (!limit.pattern.test(text)) continue;
      const { within } = limit;
      if (within) mayHave[within] ??= within === "brackets" ? mayHaveFlow(text) : SLASH_IN_QUOTES.test(text);
      if (within && !mayHave[within]) continue;
      suspects.push({ limit, offset, end: limit.pattern.lastIndex });
    }
  }
  for (const offset of colonsOfLongLines(text)) suspects.push({ limit: LONG_KEY, offset, end: offset + 1 });
  return suspects;
}

/** A place in a document at which kubectl gives up. */
export function findBrokenLimit(outline: Outline, suspects: readonly Suspect[]): BrokenLimit | undefined {
  const found = suspects.find(({ limit, offset, end }) => limit.applies(outline, offset, end));
  return found && { offset: found.offset, cause: found.limit.cause, hint: found.limit.hint };
}
