import type { Code } from "../common/codes/index.ts";
import { type Diagnostic, error, type Location } from "../common/diagnostic.ts";
import { LIMITS } from "./limits.ts";

export const MAX_KEY_LENGTH = 1024;

/** kubectl drops such text in silence, so this refusal is crdsmith's own. */
export const AFTER_END = "the document has ended before this";

const QUOTE = "Put the text in quotes.";
const QUOTE_KEY = "Put the key in quotes.";

/** What YAML allows and kubectl does not, with the cure. The reader notes the first of them and reads on. */
const OBJECTIONS = {
  directive: ["it takes no % directive", "Remove this line."],
  separator: [
    "a line that starts with --- may hold nothing else but a comment",
    "Start the document on the next line.",
  ],
  touchingComment: ["this --- needs a space before its comment", "Add the space."],
  nothingToEnd: ["this ... has no document before it", "Remove this line."],
  afterJson: ["only JSON may follow two JSON objects", "Put --- between all of the documents."],
  shortAfterJson: ["it takes no text as short as this after a JSON object", "Remove it."],
  tab: ["a tab stands where it takes only spaces", "Remove the tab, even from a line that looks empty."],
  control: [
    "it takes no control character, even in quotes or a comment",
    'Remove it, or write it as an escape in double quotes, such as "\\x7f".',
  ],
  lineBreak: [
    "this invisible character ends the line for it",
    "Remove it. Text copied from a word processor often has U+0085, U+2028 or U+2029.",
  ],
  slash: ["it does not know the escape \\/", "Write / alone."],
  surrogate: [
    "this escape is half of a surrogate pair, or no character at all",
    "Write the character itself, or its code point, as in \\U0001F600.",
  ],
  anchorName: ["the name of an anchor may have only ASCII letters, digits, - and _", "Rename the anchor."],
  question: ["unquoted text within [ ] or { } may not have a ?", QUOTE],
  leadingColon: ["unquoted text within [ ] or { } may not start with a colon", QUOTE],
  touchingColon: ["the colon after an unquoted key needs a space after it", "Add the space."],
  unusableKey: ["a key may not be null, a list, or an integer of 2^63 or more", QUOTE_KEY],
  noKey: ["a colon has no key before it", "Write the key, or put the text in quotes."],
  noExplicitKey: ["the key after ? must be text", QUOTE_KEY],
  longKey: [
    `a key may have at most ${MAX_KEY_LENGTH} characters`,
    "Shorten it, or start it with `? ` and put the colon on the next line.",
  ],
  brokenKey: ["a key and its colon must be on one line", "Join the lines."],
  mergedList: ["<< takes no alias of a list", "Write the list here, as in `<<: [*a, *b]`."],
  aliasing: ["too much of the document comes from aliases", "Write some of the values out."],
} as const;

export type Cause = keyof typeof OBJECTIONS;

export interface Objection {
  cause: Cause;
  offset: number;
}

export function describeObjection(cause: Cause, location: Location): Diagnostic {
  const [message, hint] = OBJECTIONS[cause];
  return error("kubectl-syntax", `kubectl cannot parse this: ${message}`, { ...location, hint });
}

/** What the reader cannot read past. */
export class Fault extends Error {
  readonly offset: number;
  readonly code: Code;
  readonly hint: string | undefined;

  constructor(offset: number, message: string, hint?: string, code: Code = "yaml-syntax") {
    super(message);
    this.offset = offset;
    this.hint = hint;
    this.code = code;
  }
}

export function tooDeep(offset: number, subject = "the document nests"): Fault {
  return new Fault(offset, `${subject} deeper than the limit of ${LIMITS.depth} levels`, undefined, "limit-exceeded");
}

export function tabIndentation(offset: number): Fault {
  const message = "a tab is used for indentation, which YAML does not allow";
  return new Fault(offset, message, "Indent with spaces.", "tab-indentation");
}

export function duplicateKey(offset: number, key: string): Fault {
  const hint = "Keep one of the two. If they belong to separate documents, put --- between them.";
  return new Fault(offset, `duplicate key ${key}`, hint, "duplicate-key");
}

export function collectionAsKey(offset: number, isList: boolean): Fault {
  return new Fault(offset, isList ? "a key may not be a list" : "a mapping cannot be a key", QUOTE_KEY);
}

/** `{{` where a node would start, which is how Helm actions stand in a manifest. */
const HELM_ACTION = /(?:^|[:-][ \t])[ \t]*\{\{/;
/** The reader notices an action or a no-break space up to this many lines late. */
const LOOK_BACK = 3;

/** The lines that end with the one that holds an offset, each with its own offset. */
function linesUpTo(text: string, offset: number): { line: string; start: number }[] {
  const lines = [];
  const next = text.indexOf("\n", offset);
  for (let end = next < 0 ? text.length : next; end > 0 && lines.length <= LOOK_BACK; ) {
    const start = text.lastIndexOf("\n", end - 1) + 1;
    lines.unshift({ line: text.slice(start, end), start });
    end = start - 1;
  }
  return lines;
}

/** Looks first for two usual causes, which the grammar meets only as some later oddity. */
export function describeFault(fault: Fault, text: string, locate: (offset: number) => Location): Diagnostic {
  const { code, message, offset, hint } = fault;
  if (code === "limit-exceeded") return error(code, message, locate(offset));
  const lines = linesUpTo(text, offset);
  const action = lines.find(({ line }) => HELM_ACTION.test(line.split(/["'#]/, 1)[0] as string));
  if (action) {
    return error("helm-template", "this is a Helm template, not plain YAML", {
      ...locate(action.start + action.line.indexOf("{{")),
      hint: "Render it with `helm template` first, or point crdsmith at the file that it was made from.",
    });
  }
  if (code !== "yaml-syntax") return error(code, message, { ...locate(offset), hint });
  const unbreakable = lines.find(({ line }) => /^ *\u00a0|[:-]\u00a0/.test(line));
  if (unbreakable) {
    return error(code, "a no-break space stands where YAML needs a plain space", {
      ...locate(unbreakable.start + unbreakable.line.indexOf("\u00a0")),
      hint: "Type it again. Text copied from a web page often has them.",
    });
  }
  return error(code, `invalid YAML: ${message}`, {
    ...locate(offset),
    hint:
      hint ??
      'Check the indentation and brackets here and just above. Quote text that holds ": " or starts with a symbol.',
  });
}
