import { MAX_CHARACTER, merged, negated, type Ranges, rangesIn, withBothCases } from "./ranges.ts";

/** One character out of a set. */
interface Re2Character {
  kind: "character";
  /** Undefined where it takes Unicode's tables: for `\p`, and for `(?i)` beyond ASCII. */
  ranges: Ranges | undefined;
  /** A class as it was written, or else the one character that is meant. */
  text: string;
  isClass: boolean;
}

export interface Re2Repeat {
  kind: "repeat";
  part: Re2Node;
  min: number;
  max: number;
  isLazy: boolean;
}

/** An RE2 pattern, with its flags worked in. A group is a choice, even of one part. */
export type Re2Node =
  | Re2Character
  | Re2Repeat
  /** "other" is a word boundary, or the end of a line under `(?m)`. */
  | { kind: "assertion"; at: "start" | "end" | "other" }
  | { kind: "sequence" | "choice"; parts: Re2Node[] };

export const MAX_REPEAT = 1000;
const MAX_DEPTH = 200;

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

const REPEAT = /^(?:([*+?])|\{(0|[1-9]\d*)(,(0|[1-9]\d*)?)?\})(\?)?/;
const ESCAPE =
  /^\\(?:x\{([\da-fA-F]+)\}|x([\da-fA-F]{2})|(0[0-7]{0,2}|[1-7][0-7]{1,2})|([atnvfr]|[^A-Za-z\d\x80-\uffff]))/;
const FLAGS = /^\(\?([imsU]*)(?:-([imsU]+))?([:)])/;

class Malformed extends Error {}

/** Some characters that are named, as by `\d`. */
type Named = Pick<Re2Character, "ranges">;

class Parser {
  rest: string;
  #flags = "";

  constructor(pattern: string) {
    this.rest = pattern;
  }

  /** Reads up to the end of the group or of the pattern. */
  choice(depth: number): Re2Node {
    if (depth > MAX_DEPTH) throw new Malformed();
    const parts = [this.#sequence(depth)];
    while (this.#skip("|")) parts.push(this.#sequence(depth));
    return { kind: "choice", parts };
  }

  /** A repeat takes the last part, even across a change of flags. */
  #sequence(depth: number): Re2Node {
    const parts: Re2Node[] = [];
    while (!"|)".includes(this.rest.charAt(0))) {
      const repeat = "*+?{".includes(this.rest.charAt(0)) && this.#read(REPEAT);
      if (repeat) parts.push(this.#repeat(parts.pop(), repeat));
      else for (const atom of this.#atoms(depth)) parts.push(atom);
    }
    return { kind: "sequence", parts };
  }

  #repeat(part: Re2Node | undefined, [, sign, low, comma, high, lazy]: RegExpExecArray): Re2Repeat {
    const min = sign ? Number(sign === "+") : Number(low);
    const isOpen = sign ? sign !== "?" : comma === ",";
    const count = sign ? 1 : Number(high ?? low);
    if (!part || count < min || count > MAX_REPEAT || REPEAT.test(this.rest)) throw new Malformed();
    const isLazy = (lazy !== undefined) !== this.#flags.includes("U");
    return { kind: "repeat", part, min, max: isOpen ? Number.POSITIVE_INFINITY : count, isLazy };
  }

  #atoms(depth: number): Re2Node[] {
    if (this.rest.startsWith("(")) return this.#group(depth);
    const quoted = this.#readAt("\\Q", /^\\Q(.*?)(?:\\E|$)/s)?.[1];
    if (quoted !== undefined) return Array.from(quoted, (char) => this.#literal(char.codePointAt(0) as number));
    return [this.#assertion() ?? this.#class() ?? this.#literal(this.#codePoint())];
  }

  /** `(?i)` is no part, and holds to the end of the group that it stands in. */
  #group(depth: number): Re2Node[] {
    const outer = this.#flags;
    const [, on = "", off = "", end] =
      this.#readAt("(?", FLAGS) ?? this.#read(/^\((?:\?P?<\w+>|(?!\?))/) ?? this.#fail();
    if (on || off) this.#flags = [...new Set(outer + on)].filter((flag) => !off.includes(flag)).join("");
    if (end === ")") return [];
    const group = this.choice(depth + 1);
    this.#flags = outer;
    return this.#skip(")") ? [group] : this.#fail();
  }

  #assertion(): Re2Node | undefined {
    const text = this.#read(/^(?:[$^]|\\[AzbB])/)?.[0];
    if (!text) return undefined;
    const isOfText = text.length === 1 ? !this.#flags.includes("m") : /[Az]/.test(text);
    if (!isOfText) return { kind: "assertion", at: "other" };
    return { kind: "assertion", at: /[A^]/.test(text) ? "start" : "end" };
  }

  #literal(point: number): Re2Character {
    const ranges = this.#folded([{ min: point, max: point }]);
    return { kind: "character", ranges, text: String.fromCodePoint(point), isClass: false };
  }

  #class(): Re2Character | undefined {
    const before = this.rest;
    const found = this.#dot() ?? this.#brackets() ?? this.#escapedClass();
    const text = before.slice(0, before.length - this.rest.length);
    return found && { kind: "character", ranges: found.ranges, text, isClass: true };
  }

  #dot(): Named | undefined {
    return this.#skip(".") ? { ranges: negated(rangesIn(this.#flags.includes("s") ? "" : "\n\n")) } : undefined;
  }

  #brackets(): Named | undefined {
    if (!this.#skip("[")) return undefined;
    const isNegated = this.#skip("^");
    const members: (Ranges | undefined)[] = [];
    do members.push((this.#posixClass() ?? this.#escapedClass() ?? this.#range()).ranges);
    while (!this.#skip("]"));
    if (members.includes(undefined)) return { ranges: undefined };
    const ranges = merged((members as Ranges[]).flat());
    return { ranges: isNegated ? negated(ranges) : ranges };
  }

  #range(): Named {
    const min = this.#codePoint();
    const max = !this.rest.startsWith("-]") && this.#skip("-") ? this.#codePoint() : min;
    return max < min ? this.#fail() : { ranges: this.#folded([{ min, max }]) };
  }

  #posixClass(): Named | undefined {
    const match = this.#readAt("[:", /^\[:(\^)?(.*?):]/s);
    if (!match) return undefined;
    const [, not, name = ""] = match;
    return Object.hasOwn(POSIX_CLASSES, name) ? this.#named(POSIX_CLASSES[name] as string, !!not) : this.#fail();
  }

  #escapedClass(): Named | undefined {
    if (!this.rest.startsWith("\\")) return undefined;
    if (this.#read(/^\\[pP](?:\{[^}]*\}|[^{])/u)) return { ranges: undefined };
    const letter = this.#read(/^\\([dwsDWS])/)?.[1];
    return letter ? this.#named(SHORTHANDS[letter.toLowerCase()] as string, letter < "a") : undefined;
  }

  #named(ends: string, isNegated: boolean): Named {
    const ranges = this.#folded(rangesIn(ends)) as Ranges;
    return { ranges: isNegated ? negated(ranges) : ranges };
  }

  #folded(ranges: Ranges): Ranges | undefined {
    return this.#flags.includes("i") ? withBothCases(ranges) : ranges;
  }

  #codePoint(): number {
    const plain = this.rest.startsWith("\\") ? undefined : this.rest.codePointAt(0);
    if (plain !== undefined && this.#skip(String.fromCodePoint(plain))) return plain;
    const [, long, short, octal, char] = this.#read(ESCAPE) ?? this.#fail();
    if (char) return CONTROLS[char] ?? char.charCodeAt(0);
    const point = octal ? Number.parseInt(octal, 8) : Number.parseInt(long ?? (short as string), 16);
    return point > MAX_CHARACTER ? this.#fail() : point;
  }

  #skip(text: string): boolean {
    const isNext = this.rest.startsWith(text);
    if (isNext) this.rest = this.rest.slice(text.length);
    return isNext;
  }

  /** For a rare token, whose pattern V8 then need not even compile. */
  #readAt(start: string, token: RegExp): RegExpExecArray | undefined {
    return this.rest.startsWith(start) ? this.#read(token) : undefined;
  }

  #read(token: RegExp): RegExpExecArray | undefined {
    const match = token.exec(this.rest) ?? undefined;
    if (match) this.rest = this.rest.slice(match[0].length);
    return match;
  }

  #fail(): never {
    throw new Malformed();
  }
}

/**
 * Undefined for a syntax error, or for groups nested too deep to walk. It does not check the names in `\p`, nor RE2's
 * limits on the size of the whole.
 */
export function parseRe2(pattern: string): Re2Node | undefined {
  const parser = new Parser(pattern);
  try {
    const tree = parser.choice(0);
    return parser.rest === "" ? tree : undefined;
  } catch (thrown) {
    if (thrown instanceof Malformed) return undefined;
    throw thrown;
  }
}
