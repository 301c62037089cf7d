import { strictAddress } from "./network.ts";

// RFC 5322 as Go's net/mail reads it: `a@b`, `Name <a@b>`, or a group that holds one of these.

const SPACE = /[ \t]*/y;
const WORD = /[\w!#$%&'*+/=?^`{|}~.\x80-\uffff-]+/y;
const QUOTED = /"(?:[\t !#-[\]-~\x80-\uffff]|\\[\t -~\x80-\uffff])*"/y;
const COMMENT = /[ \t]*\([^)]*\)/y;
const DOMAIN_LITERAL = /\[[^\]]*\]/y;

class Reader {
  at = 0;
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  peek(token: RegExp | string): string | undefined {
    if (typeof token === "string") return this.text[this.at] === token ? token : undefined;
    token.lastIndex = this.at;
    return token.exec(this.text)?.[0];
  }

  take(token: RegExp | string): string | undefined {
    const found = this.peek(token);
    this.at += found?.length ?? 0;
    return found;
  }

  /** Skips spaces and comments, which nest. False if a comment does not end. */
  skipComments(): boolean {
    for (this.take(SPACE); this.take("("); this.take(SPACE)) {
      for (let depth = 1; depth > 0; ) {
        const char = this.text[this.at++];
        if (char === undefined) return false;
        if (char === "\\") this.at++;
        else if (char === "(" || char === ")") depth += char === "(" ? 1 : -1;
      }
    }
    return true;
  }
}

function dottedAtom(reader: Reader): boolean {
  const atom = reader.take(WORD);
  return atom !== undefined && !atom.split(".").includes("");
}

function bareAddress(reader: Reader): boolean {
  reader.take(SPACE);
  const quoted = reader.take(QUOTED);
  if (quoted === '""' || !(quoted || dottedAtom(reader)) || !reader.take("@")) return false;
  reader.take(SPACE);
  const literal = reader.take(DOMAIN_LITERAL);
  return literal ? strictAddress(literal.slice(1, -1)) !== undefined : dottedAtom(reader);
}

/** An RFC 2047 word in a character set that Go does not know. */
function isUndecodable(word: string): boolean {
  return /^=\?(?!(?:utf-8|iso-8859-1|us-ascii)\?)[^?]+\?[qb]\?[^?]*\?=$/i.test(word);
}

function phraseWord(reader: Reader): string | undefined {
  return reader.take(QUOTED) ?? reader.take(WORD);
}

function mailbox(reader: Reader, mayBeGroup: boolean): boolean {
  reader.take(SPACE);
  const start = reader.at;
  if (bareAddress(reader)) {
    // A comment after a bare address is its display name.
    const comment = reader.peek(COMMENT) ?? "";
    return !comment.trim().slice(1, -1).split(/[ \t]/).some(isUndecodable);
  }
  reader.at = start;
  for (let word = phraseWord(reader), isFirst = true; word; word = phraseWord(reader), isFirst = false) {
    if (isUndecodable(word)) {
      if (isFirst) return false;
      reader.take(SPACE);
      break;
    }
    if (!reader.skipComments()) return false;
  }
  if (mayBeGroup && reader.at > start && reader.take(":")) {
    return mailbox(reader, false) && reader.skipComments() && reader.take(";") !== undefined;
  }
  return reader.take("<") !== undefined && bareAddress(reader) && reader.take(">") !== undefined;
}

export function isEmail(text: string): boolean {
  const reader = new Reader(text);
  return mailbox(reader, true) && reader.skipComments() && reader.at === text.length;
}
