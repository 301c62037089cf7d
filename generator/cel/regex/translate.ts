/**
 * Translates the plain part of RE2 syntax into a native `RegExp`, which is many times faster than re2js.
 *
 * Both engines prefer the leftmost match and try alternatives in order, so they agree as long as no repeated part can
 * match nothing. Backtracking is ruled out as a risk by the position automaton: if no two paths over the same text
 * reach the same position, the engine visits each position at most once for each character from a given start.
 */

/** Bit n is ASCII character n; bit 128 stands for all the other characters. */
type CharSet = bigint;

interface Fragment {
  source: string;
  nullable: boolean;
  first: number[];
  last: number[];
  /** The product of nested repeat counts, which RE2 limits. */
  copies: number;
}

const MAX_PATTERN_LENGTH = 1000;
const MAX_POSITIONS = 150;
const MAX_COPIES = 1000;
const MAX_UNROLLED = 12;

const span = (from: number, to = from): CharSet => ((1n << BigInt(to - from + 1)) - 1n) << BigInt(from);
const ANY = span(0, 128);
const DIGIT = span(48, 57);
const CLASSES: Record<string, CharSet> = {
  d: DIGIT,
  w: DIGIT | span(65, 90) | span(95) | span(97, 122),
  s: span(9, 10) | span(12, 13) | span(32),
};
const CONTROLS: Record<string, number> = { t: 9, n: 10, v: 11, f: 12, r: 13 };

class Unsupported extends Error {}

class Translator {
  /** For each position, the characters that it takes and the positions that may come next. */
  readonly positions: { chars: CharSet; next: number[] }[] = [];
  rest: string;
  anchored = false;

  constructor(pattern: string) {
    this.rest = pattern;
  }

  alternation(): Fragment {
    const anchored = this.rest[0] === "^";
    const options = [this.#sequence()];
    while (this.#read(/^\|/)) options.push(this.#sequence());
    if (options.filter((option) => option.nullable).length > 1) throw new Unsupported();
    this.anchored = anchored && options.length === 1;
    return {
      source: options.map((option) => option.source).join("|"),
      nullable: options.some((option) => option.nullable),
      first: options.flatMap((option) => option.first),
      last: options.flatMap((option) => option.last),
      copies: Math.max(...options.map((option) => option.copies)),
    };
  }

  #sequence(): Fragment {
    let all = empty("");
    while (/^[^|)]/.test(this.rest)) all = this.#concat(all, this.#repeated());
    return all;
  }

  #concat(a: Fragment, b: Fragment): Fragment {
    this.#link(a.last, b.first);
    return {
      source: a.source + b.source,
      nullable: a.nullable && b.nullable,
      first: a.nullable ? [...a.first, ...b.first] : a.first,
      last: b.nullable ? [...a.last, ...b.last] : b.last,
      copies: Math.max(a.copies, b.copies),
    };
  }

  /** The first few turns of a repeat get positions of their own. The rest is a loop, which has its paths and more. */
  #repeated(): Fragment {
    const atStart = this.rest;
    const atom = this.#atom();
    const [text, sign, low, comma, high] = this.#read(/^(?:([*+?])|\{(0|[1-9]\d*)(,([1-9]\d*)?)?\})\??/) ?? [];
    if (text === undefined) return atom;
    const min = sign ? Number(sign === "+") : Number(low);
    const count = sign ? 1 : Number(high ?? low);
    const copies = atom.copies * Math.max(count, 1);
    if (atom.nullable || count < min || copies > MAX_COPIES) throw new Unsupported();
    const atEnd = this.rest;
    let [all, turn, turns] = [atom, atom, 1];
    for (; turns < Math.min(min, MAX_UNROLLED); turns++) {
      this.rest = atStart;
      turn = this.#atom();
      all = this.#concat(all, turn);
    }
    this.rest = atEnd;
    if (sign ? sign !== "?" : count > turns || comma === ",") this.#link(turn.last, turn.first);
    return { ...all, source: atom.source + text, nullable: min === 0, copies };
  }

  #atom(): Fragment {
    const anchor = this.#read(/^[$^]/);
    if (anchor) return empty(anchor[0]);
    if (this.#read(/^\((?:\?:)?/)) {
      const inner = this.alternation();
      if (!this.#read(/^\)/)) throw new Unsupported();
      return { ...inner, source: `(?:${inner.source})` };
    }
    const chars = this.#characters();
    const position = this.positions.push({ chars, next: [] }) - 1;
    if (position >= MAX_POSITIONS) throw new Unsupported();
    return { source: classSource(chars), nullable: false, first: [position], last: [position], copies: 1 };
  }

  #characters(): CharSet {
    if (this.#read(/^\./)) return ANY ^ span(10);
    const open = this.#read(/^\[\^?/);
    if (!open) return this.#shorthand() ?? span(this.#character(/^[^*+?{]/));
    let chars = 0n;
    do chars |= this.#shorthand() ?? this.#range();
    while (!this.#read(/^]/));
    return open[0] === "[" ? chars : ANY ^ chars;
  }

  #range(): CharSet {
    const from = this.#character(/^[^[\]]/);
    const to = this.#read(/^-(?!])/) ? this.#character(/^[^[\]]/) : from;
    if (to < from) throw new Unsupported();
    return span(from, to);
  }

  #shorthand(): CharSet | undefined {
    const letter = this.#read(/^\\([dws])/i)?.[1];
    if (!letter) return undefined;
    return CLASSES[letter] ?? ANY ^ (CLASSES[letter.toLowerCase()] as CharSet);
  }

  #character(plain: RegExp): number {
    const escaped = this.#read(/^\\([tnvfr]|[^\w ])/)?.[1];
    if (escaped) return CONTROLS[escaped] ?? escaped.charCodeAt(0);
    const char = this.#read(plain)?.[0];
    if (!char || char === "\\") throw new Unsupported();
    return char.charCodeAt(0);
  }

  #link(from: number[], to: number[]): void {
    for (const position of from) this.positions[position]?.next.push(...to);
  }

  #read(pattern: RegExp): RegExpExecArray | null {
    const match = pattern.exec(this.rest);
    if (match) this.rest = this.rest.slice(match[0].length);
    return match;
  }
}

function empty(source: string): Fragment {
  return { source, nullable: true, first: [], last: [], copies: 1 };
}

function classSource(chars: CharSet): string {
  const negated = chars >> 128n === 1n;
  const bits = (negated ? ANY ^ chars : chars).toString(2);
  const code = (index: number): string => `\\u{${(bits.length - 1 - index).toString(16)}}`;
  const ranges = [...bits.matchAll(/1+/g)].map((run) => `${code(run.index + run[0].length - 1)}-${code(run.index)}`);
  return `[${negated ? "^" : ""}${ranges.join("")}]`;
}

/** Whether two paths that have parted can meet again. */
function isAmbiguous(positions: Translator["positions"], first: number[]): boolean {
  const at = (index: number): Translator["positions"][number] => positions[index] as Translator["positions"][number];
  const pairs = new Set<number>();
  const meet = (a: number, b: number): boolean => {
    if (at(a).chars & at(b).chars) pairs.add(Math.min(a, b) * MAX_POSITIONS + Math.max(a, b));
    return a === b;
  };
  for (const choices of [first, ...positions.map((position) => position.next)]) {
    if (choices.some((a, index) => choices.slice(index + 1).some((b) => meet(a, b)))) return true;
  }
  for (const pair of pairs) {
    const others = at(pair % MAX_POSITIONS).next;
    if (at(Math.floor(pair / MAX_POSITIONS)).next.some((a) => others.some((b) => meet(a, b)))) return true;
  }
  return false;
}

/** The native source of a pattern, if it is valid RE2 that is safe to run natively with the `u` flag. */
export function translate(pattern: string): { source: string; anchored: boolean } | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH || /[^ -~]/.test(pattern)) return undefined;
  const translator = new Translator(pattern);
  try {
    const { source, first } = translator.alternation();
    if (translator.rest !== "" || isAmbiguous(translator.positions, first)) return undefined;
    return { source, anchored: translator.anchored };
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}
