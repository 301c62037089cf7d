import { strictAddress } from "./network.ts";

// RFC 5322 as Go's net/mail reads it: `a@b`, `Name <a@b>`, or a group that holds one of these.

const SPACE = /[ \t]*/y;
const WORD = /[\w!#$%&'*+/=?^`{|}~.\x80-\uffff-]+/y;
const QUOTED = /"(?:[\t !#-[\]-~\x80-\uffff]|\\[\t -~\x80-\uffff])*"/y;
const DOMAIN_LITERAL = /\[[^\]]*\]/y;

class Reader {
  at = 0;
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  take(token: RegExp | string): string | undefined {
    if (typeof token !== "string") token.lastIndex = this.at;
    const found = typeof token === "string" ? this.text[this.at] === token && token : token.exec(this.text)?.[0];
    if (typeof found !== "string") return undefined;
    this.at += found.length;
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

function mailbox(reader: Reader, mayBeGroup: boolean): boolean {
  reader.take(SPACE);
  const start = reader.at;
  if (bareAddress(reader)) return true;
  reader.at = start;
  while (reader.take(QUOTED) ?? reader.take(WORD)) if (!reader.skipComments()) return false;
  if (mayBeGroup && reader.at > start && reader.take(":")) {
    return mailbox(reader, false) && reader.skipComments() && reader.take(";") !== undefined;
  }
  return reader.take("<") !== undefined && bareAddress(reader) && reader.take(">") !== undefined;
}

export function isEmail(text: string): boolean {
  const reader = new Reader(text);
  return mailbox(reader, true) && reader.skipComments() && reader.at === text.length;
}
