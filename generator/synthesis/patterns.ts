import { compileRegex } from "../cel/regex.ts";
import { type PatternTree, readPattern } from "./pattern-tree.ts";

/** In the order of preference, so that samples read well. */
const ALPHABET = [
  ..."abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-._/:@+=*%,;!#$&'()<>?[]^`{|}~\"\\ \t\né",
];
const MAX_SAMPLE_LENGTH = 2 ** 21;

const trees = /* @__PURE__ */ new Map<string, PatternTree>();
const members = /* @__PURE__ */ new Map<string, string[]>();

function membersOf(source: string): string[] {
  let chars = members.get(source);
  if (!chars) {
    const regex = compileRegex(source);
    chars = typeof regex === "string" ? [] : [...ALPHABET, ...source].filter((char) => regex.test(char));
    members.set(source, chars);
  }
  return chars;
}

/** Writes one match. Each choice takes a digit off the variant's number, so different numbers give different text. */
class MatchWriter {
  #variant: number;

  constructor(variant: number) {
    this.#variant = variant;
  }

  write(tree: PatternTree, length: number): string {
    switch (tree.kind) {
      case "text":
        return tree.text;
      case "class":
        return this.#pick(membersOf(tree.source)) ?? "";
      case "choice":
        return this.write(this.#branch(tree.parts, length), length);
      case "sequence":
        return this.#sequence(tree.parts, length - tree.min);
      case "repeat": {
        const { part, atLeast, atMost } = tree;
        const needed = length > 0 && part.max > 0 ? Math.max(1, Math.ceil(length / part.max)) : 0;
        const count = Math.max(atLeast, Math.min(needed, atMost));
        return this.#sequence(new Array(count).fill(part), length - count * part.min);
      }
    }
  }

  #branch(parts: readonly PatternTree[], length: number): PatternTree {
    // A variant may take a branch that is longer than was asked for; it would never be seen otherwise.
    const miss = ({ min, max }: PatternTree): number => Math.max(this.#variant ? 0 : min - length, length - max, 0);
    const least = parts.reduce((best, part) => Math.min(best, miss(part)), Number.POSITIVE_INFINITY);
    return this.#pick(parts.filter((part) => miss(part) === least)) as PatternTree;
  }

  /** The length to spare goes to the parts that must be there before those that are optional. */
  #sequence(parts: readonly PatternTree[], spare: number): string {
    let reserved = parts.reduce((sum, part) => sum + (part.min > 0 ? part.max - part.min : 0), 0);
    let left = Math.max(spare, 0);
    let written = "";
    for (const part of parts) {
      const share = part.min > 0 ? left : Math.max(left - reserved, 0);
      const piece = this.write(part, Math.min(part.min + share, part.max));
      left = Math.max(left - (piece.length - part.min), 0);
      if (part.min > 0 && Number.isFinite(reserved)) reserved -= part.max - part.min;
      written += piece;
    }
    return written;
  }

  #pick<T>(options: readonly T[]): T | undefined {
    const option = options[this.#variant % options.length];
    this.#variant = Math.floor(this.#variant / Math.max(options.length, 1));
    return option;
  }
}

/** Text that should match a pattern, as near to that length as the pattern allows. Variant 0 is the plainest. */
export function patternSample(pattern: string, length: number, variant = 0): string {
  if (typeof compileRegex(pattern) === "string") return "";
  const tree = trees.get(pattern) ?? readPattern(pattern);
  trees.set(pattern, tree);
  const wanted = Math.max(length, tree.min);
  if (wanted > MAX_SAMPLE_LENGTH) return "";
  const sample = new MatchWriter(variant).write(tree, wanted);
  return pattern.endsWith("$") ? sample : sample.padEnd(length, "a");
}
