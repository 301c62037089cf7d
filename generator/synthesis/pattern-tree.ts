/** An RE2 pattern, as far as writing a match needs it. `min` and `max` are the lengths that a part can have. */
export type PatternTree = { min: number; max: number } & (
  | { kind: "text"; text: string }
  /** One character of a class, which is kept as it was written. */
  | { kind: "class"; source: string }
  | { kind: "sequence" | "choice"; parts: PatternTree[] }
  | { kind: "repeat"; part: PatternTree; atLeast: number; atMost: number }
);

const CLASS = /^(?:\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\\[pP](?:\{[^}]*\}|.)|\\[dDsSwW]|\.)/su;
const ASSERTION = /^(?:[$^]|\\[AbBz]|\(\?[imsU-]+\))/;
const GROUP = /^\((?:\?(?:[imsU-]*:|P?<\w+>))?/;
const REPEAT = /^(?:([*+?])|\{(\d+)(,(\d*))?\})\??/;
const CONTROLS: Readonly<Record<string, string>> = { a: "\x07", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const MAX_DEPTH = 200;

function text(value: string): PatternTree {
  const { length } = [...value];
  return { kind: "text", text: value, min: length, max: length };
}

function repeat(part: PatternTree, [, symbol, from, comma, to]: RegExpExecArray): PatternTree {
  const atLeast = symbol ? Number(symbol === "+") : Number(from);
  const isOpen = symbol ? symbol !== "?" : comma === ",";
  const atMost = isOpen ? Number.POSITIVE_INFINITY : Number(symbol ? 1 : (to ?? from));
  return { kind: "repeat", part, atLeast, atMost, min: part.min * atLeast, max: part.max * atMost || 0 };
}

class PatternReader {
  #rest: string;

  constructor(pattern: string) {
    this.#rest = pattern;
  }

  choice(depth: number): PatternTree {
    const parts = [this.#sequence(depth)];
    while (this.#read(/^\|/)) parts.push(this.#sequence(depth));
    const min = parts.reduce((least, part) => Math.min(least, part.min), Number.POSITIVE_INFINITY);
    return { kind: "choice", parts, min, max: parts.reduce((most, part) => Math.max(most, part.max), 0) };
  }

  #sequence(depth: number): PatternTree {
    const parts: PatternTree[] = [];
    while (this.#rest !== "" && !/^[|)]/.test(this.#rest)) {
      const atom = this.#atom(depth);
      const count = this.#read(REPEAT);
      parts.push(count ? repeat(atom, count) : atom);
    }
    const total = (end: "min" | "max"): number => parts.reduce((sum, part) => sum + part[end], 0);
    return { kind: "sequence", parts, min: total("min"), max: total("max") };
  }

  #atom(depth: number): PatternTree {
    if (this.#read(ASSERTION)) return text("");
    if (depth < MAX_DEPTH && this.#read(GROUP)) {
      const group = this.choice(depth + 1);
      this.#read(/^\)/);
      return group;
    }
    const source = this.#read(CLASS)?.[0];
    return source ? { kind: "class", source, min: 1, max: 1 } : text(this.#literal());
  }

  #literal(): string {
    const quoted = this.#read(/^\\Q(.*?)(?:\\E|$)/s);
    if (quoted) return quoted[1] as string;
    const hex = this.#read(/^\\x(?:\{([\da-f]{1,5})\}|([\da-f]{2}))/i);
    if (hex) return String.fromCodePoint(Number.parseInt((hex[1] ?? hex[2]) as string, 16));
    const [, backslash, char = ""] = this.#read(/^(\\)?(.)/su) ?? [];
    return (backslash && CONTROLS[char]) || char;
  }

  #read(token: RegExp): RegExpExecArray | undefined {
    const match = token.exec(this.#rest) ?? undefined;
    if (match) this.#rest = this.#rest.slice(match[0].length);
    return match;
  }
}

/** Never fails: anchors and flags are passed over, so what is written from the tree has to be tested. */
export function readPattern(pattern: string): PatternTree {
  return new PatternReader(pattern).choice(0);
}
