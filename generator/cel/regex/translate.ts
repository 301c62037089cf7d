/**
 * Translates the plain part of RE2 syntax into a native `RegExp`, which is many times faster than re2js.
 *
 * Both engines prefer the leftmost match and try alternatives in order, so they agree as long as no repeated part can
 * match nothing. Backtracking is ruled out as a risk by the position automaton: if no two paths over the same text
 * reach the same position, the engine visits each position at most once for each character from a given start. Any
 * other pattern is run natively only on texts so short that it has few paths over them.
 */

import { MAX_ASCII, type Ranges } from "../../kube/re2/ranges.ts";
import { MAX_REPEAT, parseRe2, type Re2Node, type Re2Repeat } from "../../kube/re2/syntax.ts";

interface Position {
  /** Bit n is ASCII character n; bit 128 stands for any of the others. */
  chars: bigint;
  next: number[];
}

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
const MAX_UNROLLED = 12;
const MAX_PATHS = 10_000;

class Unsupported extends Error {}

function empty(source: string): Fragment {
  return { source, nullable: true, first: [], last: [], copies: 1 };
}

function bitsOf(ranges: Ranges): bigint {
  const bit = (point: number): bigint => 1n << BigInt(Math.min(point, MAX_ASCII + 1));
  return ranges.reduce((bits, { min, max }) => bits | (2n * bit(max) - bit(min)), 0n);
}

function classSource(ranges: Ranges): string {
  return `[${ranges.map(({ min, max }) => `\\u{${min.toString(16)}}-\\u{${max.toString(16)}}`).join("")}]`;
}

class Translator {
  readonly positions: Position[] = [];

  fragment(node: Re2Node): Fragment {
    switch (node.kind) {
      case "character":
        return this.#character(node.ranges);
      case "assertion":
        if (node.at === "other") throw new Unsupported();
        return empty(node.at === "start" ? "^" : "$");
      case "repeat":
        return this.#repeat(node);
      case "sequence":
        return node.parts.reduce((all, part) => this.#concat(all, this.fragment(part)), empty(""));
      case "choice":
        return this.#choice(node.parts.map((part) => this.fragment(part)));
    }
  }

  #character(ranges: Ranges | undefined): Fragment {
    if (!ranges || this.positions.length >= MAX_POSITIONS) throw new Unsupported();
    const position = this.positions.push({ chars: bitsOf(ranges), next: [] }) - 1;
    return { source: classSource(ranges), nullable: false, first: [position], last: [position], copies: 1 };
  }

  #choice(options: readonly Fragment[]): Fragment {
    if (options.filter((option) => option.nullable).length > 1) throw new Unsupported();
    return {
      source: `(?:${options.map((option) => option.source).join("|")})`,
      nullable: options.some((option) => option.nullable),
      first: options.flatMap((option) => option.first),
      last: options.flatMap((option) => option.last),
      copies: Math.max(...options.map((option) => option.copies)),
    };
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
  #repeat({ part, min, max, isLazy }: Re2Repeat): Fragment {
    const atom = this.fragment(part);
    const isOpen = !Number.isFinite(max);
    const copies = atom.copies * Math.max(isOpen ? min : max, 1);
    if (atom.nullable || part.kind === "repeat" || copies > MAX_REPEAT) throw new Unsupported();
    let [all, turn, turns] = [atom, atom, 1];
    for (; turns < Math.min(min, MAX_UNROLLED); turns++) {
      turn = this.fragment(part);
      all = this.#concat(all, turn);
    }
    if (max > turns) this.#link(turn.last, turn.first);
    const source = `${atom.source}{${min},${isOpen ? "" : max}}${isLazy ? "?" : ""}`;
    return { ...all, source, nullable: min === 0, copies };
  }

  #link(from: number[], to: number[]): void {
    for (const position of from) this.positions[position]?.next.push(...to);
  }
}

/** Whether two paths that have parted can meet again. */
function isAmbiguous(positions: readonly Position[], first: number[]): boolean {
  const at = (index: number): Position => positions[index] as Position;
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

function isAnchored(node: Re2Node | undefined): boolean {
  if (node?.kind === "choice") return node.parts.every(isAnchored);
  return node?.kind === "sequence" ? isAnchored(node.parts[0]) : node?.kind === "assertion" && node.at === "start";
}

/** At most how many ways there are to lay a pattern over a text of some length. */
function pathsOver(node: Re2Node, length: number): number {
  if (node.kind === "sequence") return node.parts.reduce((all, part) => all * pathsOver(part, length), 1);
  if (node.kind === "choice") return node.parts.reduce((all, part) => all + pathsOver(part, length), 0);
  if (node.kind !== "repeat") return 1;
  const turns = Math.min(node.max, length);
  return (turns + 1) * pathsOver(node.part, length) ** turns;
}

/** -1 if no text is safe. */
function safeLength(tree: Re2Node, canBacktrack: boolean): number {
  const anchored = isAnchored(tree);
  // An unanchored search starts afresh at each character, so its time can grow with the square of the length.
  if (!canBacktrack) return anchored ? 100_000 : 256;
  return [256, 32, 8].find((length) => pathsOver(tree, length) * (anchored ? 1 : length) <= MAX_PATHS) ?? -1;
}

interface Translation {
  source: string;
  /** Of the texts on which it is safe to run. */
  maxLength: number;
}

/** For a pattern that is plainly valid RE2: a way to its native source, to be run with the `u` flag. */
export function readPlainPattern(pattern: string): (() => Translation) | undefined {
  const tree = pattern.length <= MAX_PATTERN_LENGTH && parseRe2(pattern);
  if (!tree) return undefined;
  const translator = new Translator();
  try {
    const { source, first } = translator.fragment(tree);
    return () => ({ source, maxLength: safeLength(tree, isAmbiguous(translator.positions, first)) });
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}
