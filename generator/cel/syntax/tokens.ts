import type { CompileError } from "../compile-errors.ts";

/** In the order in which a syntax error lists them. */
export const TOKEN_TYPES = [
  ...["<EOF>", "==", "!=", "in", "<", "<=", ">=", ">", "&&", "||", "[", "]", "{", "}", "(", ")", ".", ",", "-", "!"],
  ...["?", ":", "+", "*", "/", "%", "true", "false", "null"],
  ...["NUM_FLOAT", "NUM_INT", "NUM_UINT", "STRING", "BYTES", "IDENTIFIER", "ESC_IDENTIFIER"],
];

export interface Token {
  type: string;
  text: string;
  offset: number;
  /** The spaces and comments before it, which an error about a run of tokens shows. */
  gap: string;
}

const ESCAPE = /\\(?:[abfnrtv"'\\?`]|[0-3][0-7]{2}|[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})/.source;
const BROKEN_ESCAPE = /\\(?:[0-3][0-7]?|[xX][\da-fA-F]?|u[\da-fA-F]{0,3}|U[\da-fA-F]{0,7})?/.source;
const stringBody = (quote: string): string => `${quote}(?:[^\\\\${quote}\\n\\r]|${ESCAPE})*`;
const stringForms = (quote: string): string[] => [
  `${quote}{3}(?:[^\\\\]|${ESCAPE})*?${quote}{3}`,
  stringBody(quote) + quote,
  `[rR]${quote}{3}[^]*?${quote}{3}`,
  `[rR]${quote}[^${quote}\\n\\r]*${quote}`,
];

const GAP = /(?:[\t \r\n\f]+|\/\/[^\n]*)*/y;
const TOKEN = new RegExp(
  [
    `([bB]?(?:${[...stringForms('"'), ...stringForms("'")].join("|")}))`,
    /([A-Za-z_]\w*)/.source,
    /(\d*\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)/.source,
    /((?:0x[\da-fA-F]+|\d+)[uU]?)/.source,
    /(`[\w./ -]+`)/.source,
    /[=!<>]=|&&|\|\||[-<>[\]{}().,!?:+*/%]/.source,
  ].join("|"),
  "y",
);
/** The longest start of a token, and the character that spoils it. */
const SPOILT = new RegExp(
  `(?:(?:${stringBody('"')}|${stringBody("'")})(?:${BROKEN_ESCAPE})?|\`[\\w./ -]*|[=&|])?[^]?`,
  "uy",
);

function typeOf({ 0: text, 1: string, 2: word, 3: float, 4: integer, 5: escaped }: RegExpExecArray): string {
  if (string) return /^[bB]/.test(text) ? "BYTES" : "STRING";
  if (word) return word === "in" || word === "true" || word === "false" || word === "null" ? word : "IDENTIFIER";
  if (float) return "NUM_FLOAT";
  if (integer) return /[uU]$/.test(text) ? "NUM_UINT" : "NUM_INT";
  return escaped ? "ESC_IDENTIFIER" : text;
}

function matchAt(pattern: RegExp, source: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(source);
}

/** Text that is no token is reported and skipped. The last token is the end of the input. */
export function tokenize(source: string, errors: CompileError[]): Token[] {
  const tokens: Token[] = [];
  let offset = 0;
  let gap = "";
  for (;;) {
    const blank = matchAt(GAP, source, offset)?.[0] ?? "";
    gap += blank;
    offset += blank.length;
    if (offset >= source.length) break;
    const match = matchAt(TOKEN, source, offset);
    const text = (match ?? matchAt(SPOILT, source, offset))?.[0] as string;
    if (match) {
      tokens.push({ type: typeOf(match), text, offset, gap });
      gap = "";
    } else {
      errors.push({ offset, message: `Syntax error: token recognition error at: '${text}'` });
    }
    offset += text.length;
  }
  tokens.push({ type: "<EOF>", text: "<EOF>", offset, gap });
  return tokens;
}
