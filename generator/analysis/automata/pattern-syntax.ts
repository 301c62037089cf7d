import { CharSet, type Concatenation, type Element, type NoParent } from "refa";
import { ANY_CHARACTER, charactersIn, MAX_CHARACTER } from "./alphabet.ts";

/** `^` and `$` are read as two characters beyond Unicode, which the automaton then passes without reading. */
export const TEXT_START = MAX_CHARACTER + 1;
export const TEXT_END = MAX_CHARACTER + 2;

export type Part = NoParent<Element>;

/** The pattern uses syntax that has no certain translation. */
export class Untranslatable extends Error {}

const SHORTHANDS: Readonly<Record<string, string>> = { d: "09", w: "09AZ__az", s: "\t\n\f\r  " };
const POSIX_CLASSES: Readonly<Record<string, string>> = {
  alnum: "09AZaz",
  alpha: "AZaz",
  ascii: "\0\x7f",
  blank: "\t\t  ",
  cntrl: "\0\x1f\x7f\x7f",
  digit: "09",
  graph: "!~",
  lower: "az",
  print: " ~",
  punct: "!/:@[`{~",
  space: "\t\r  ",
  upper: "AZ",
  word: "09AZ__az",
  xdigit: "09AFaf",
};
const CONTROLS: Readonly<Record<string, number>> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 };
/** Unicode folds the Kelvin sign and the long s to ASCII letters. */
const FOLDED_BEYOND_ASCII: Readonly<Record<string, string>> = { k: "\u212a\u212a", s: "\u017f\u017f" };

export function oneOf(characters: CharSet): Part {
  return { type: "CharacterClass", characters: characters.resize(TEXT_END) };
}

export function repeated(part: Part, min: number, max: number): Part {
  return { type: "Quantifier", alternatives: [{ type: "Concatenation", elements: [part] }], lazy: false, min, max };
}

function withBothCases(chars: CharSet): CharSet {
  if (!chars.isSubsetOf({ min: 0, max: 0x7f })) throw new Untranslatable();
  const orbits = Array.from("abcdefghijklmnopqrstuvwxyz", (letter) =>
    charactersIn(letter.repeat(2) + letter.toUpperCase().repeat(2) + (FOLDED_BEYOND_ASCII[letter] ?? "")),
  );
  return chars.union(...orbits.filter((orbit) => !orbit.isDisjointWith(chars)));
}

/** Reads a pattern that RE2 is known to accept, so it looks for no syntax errors. */
export class PatternReader {
  #rest: string;
  #flags = { i: false, s: false };

  constructor(pattern: string) {
    this.#rest = pattern;
  }

  /** Reads up to the end of the group or of the pattern, which is also where a flag ends. */
  alternation(): Part {
    const outer = this.#flags;
    const alternatives: NoParent<Concatenation>[] = [];
    do alternatives.push({ type: "Concatenation", elements: this.#sequence() });
    while (this.#read(/^\|/));
    this.#flags = outer;
    return { type: "Alternation", alternatives };
  }

  #sequence(): Part[] {
    const parts: Part[] = [];
    while (/^[^|)]/.test(this.#rest)) {
      const flags = this.#read(/^\(\?([\w-]*)\)/)?.[1];
      if (flags === undefined) parts.push(this.#quantified(this.#atom()));
      else this.#setFlags(flags);
    }
    return parts;
  }

  #setFlags(text: string): void {
    const [on = "", off = ""] = text.split("-");
    if (on.includes("m")) throw new Untranslatable();
    const next = (flag: "i" | "s"): boolean => !off.includes(flag) && (on.includes(flag) || this.#flags[flag]);
    this.#flags = { i: next("i"), s: next("s") };
  }

  #quantified(part: Part): Part {
    const [text, sign, low, comma, high] = this.#read(/^(?:([*+?])|\{(0|[1-9]\d*)(,(0|[1-9]\d*)?)?\})\??/) ?? [];
    if (text === undefined) return part;
    if (sign) return repeated(part, sign === "+" ? 1 : 0, sign === "?" ? 1 : Number.POSITIVE_INFINITY);
    return repeated(part, Number(low), comma ? Number(high ?? Number.POSITIVE_INFINITY) : Number(low));
  }

  #atom(): Part {
    const anchor = this.#read(/^(?:(\^|\\A)|\$|\\z)/);
    if (anchor) return oneOf(CharSet.fromCharacter(TEXT_END, anchor[1] ? TEXT_START : TEXT_END));
    const group = this.#read(/^\((?:\?P?<\w+>|\?([\w-]*):)?/);
    if (group) return this.#group(group[1] ?? "");
    if (this.#read(/^\./)) return oneOf(this.#flags.s ? ANY_CHARACTER : charactersIn("\n\n").negate());
    const open = this.#read(/^\[\^?/);
    if (open) return oneOf(open[0] === "[" ? this.#classBody() : this.#classBody().negate());
    // RE2 lets a repeat follow a change of flags, and applies it to what stood before.
    if (/^(?:[*+?]|\{\d)/.test(this.#rest)) throw new Untranslatable();
    return oneOf(this.#shorthand() ?? this.#folded(CharSet.fromCharacter(MAX_CHARACTER, this.#character())));
  }

  #group(flags: string): Part {
    const outer = this.#flags;
    this.#setFlags(flags);
    const inner = this.alternation();
    this.#flags = outer;
    this.#read(/^\)/);
    return inner;
  }

  #classBody(): CharSet {
    let chars = CharSet.empty(MAX_CHARACTER);
    do chars = chars.union(this.#posixClass() ?? this.#shorthand() ?? this.#range());
    while (!this.#read(/^]/));
    return chars;
  }

  #range(): CharSet {
    const min = this.#character();
    const max = this.#read(/^-(?!])/) ? this.#character() : min;
    return this.#folded(CharSet.fromRange(MAX_CHARACTER, { min, max }));
  }

  #posixClass(): CharSet | undefined {
    const [, negated, name] = this.#read(/^\[:(\^)?([a-z]+):]/) ?? [];
    return name === undefined ? undefined : this.#named(POSIX_CLASSES[name] as string, negated !== undefined);
  }

  #shorthand(): CharSet | undefined {
    const letter = this.#read(/^\\([dwsDWS])/)?.[1];
    return letter ? this.#named(SHORTHANDS[letter.toLowerCase()] as string, letter < "a") : undefined;
  }

  #named(ends: string, negated: boolean): CharSet {
    const chars = this.#folded(charactersIn(ends));
    return negated ? chars.negate() : chars;
  }

  #folded(chars: CharSet): CharSet {
    return this.#flags.i ? withBothCases(chars) : chars;
  }

  #character(): number {
    const hex = this.#read(/^\\x(?:\{(\w+)\}|(\w\w))/);
    if (hex) return Number.parseInt(hex[1] ?? (hex[2] as string), 16);
    const [, escaped, plain] = this.#read(/^(?:\\([atnvfr]|[^A-Za-z\d])|([^\\]))/u) ?? [];
    const char = escaped ?? plain;
    if (char === undefined) throw new Untranslatable();
    return (escaped && CONTROLS[escaped]) || (char.codePointAt(0) as number);
  }

  #read(syntax: RegExp): RegExpExecArray | null {
    const match = syntax.exec(this.#rest);
    if (match) this.#rest = this.#rest.slice(match[0].length);
    return match;
  }
}
