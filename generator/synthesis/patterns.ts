import { compileRegex } from "../cel/regex.ts";
import { remembering } from "../common/remembering.ts";
import { parseRe2, type Re2Node } from "../kube/re2/syntax.ts";

/** In the order of preference, so that samples read well. */
const ALPHABET = [
  ..."abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-._/:@+=*%,;!#$&'()<>?[]^`{|}~\"\\ \t\né",
];
const MAX_SAMPLE_LENGTH = 2 ** 21;
const MAX_REMEMBERED = 2000;

/** An RE2 pattern, as far as writing a match needs it. `min` and `max` are the lengths that a part can have. */
type PatternTree = { min: number; max: number } & (
  | { kind: "text"; text: string }
  /** One character of a class. */
  | { kind: "class"; members: readonly string[] }
  | { kind: "sequence" | "choice"; parts: PatternTree[] }
  | { kind: "repeat"; part: PatternTree; atLeast: number; atMost: number }
);

const NOTHING: PatternTree = { kind: "text", text: "", min: 0, max: 0 };

function classMembers(source: string): string[] {
  const regex = compileRegex(source);
  return typeof regex === "string" ? [] : [...ALPHABET, ...source].filter((char) => regex.test(char));
}

/** Assertions and flags are passed over, so what is written from the tree has to be tested. */
function measured(node: Re2Node, membersOf: typeof classMembers): PatternTree {
  if (node.kind === "assertion") return NOTHING;
  if (node.kind === "character") {
    const { text, isClass } = node;
    return isClass
      ? { kind: "class", members: membersOf(text), min: 1, max: 1 }
      : { kind: "text", text, min: 1, max: 1 };
  }
  if (node.kind === "repeat") {
    const [part, { min: atLeast, max: atMost }] = [measured(node.part, membersOf), node];
    return { kind: "repeat", part, atLeast, atMost, min: part.min * atLeast, max: part.max * atMost || 0 };
  }
  const parts = node.parts.map((part) => measured(part, membersOf));
  if (node.kind === "sequence") {
    const total = (end: "min" | "max"): number => parts.reduce((sum, part) => sum + part[end], 0);
    return { kind: "sequence", parts, min: total("min"), max: total("max") };
  }
  const min = parts.reduce((least, part) => Math.min(least, part.min), Number.POSITIVE_INFINITY);
  return { kind: "choice", parts, min, max: parts.reduce((most, part) => Math.max(most, part.max), 0) };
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
        return this.#pick(tree.members) ?? "";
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
export type PatternSampler = (pattern: string, length: number, variant?: number) => string;

/** It reads each pattern once. */
export function createPatternSampler(): PatternSampler {
  const membersOf = remembering(MAX_REMEMBERED, classMembers);
  const treeOf = remembering(MAX_REMEMBERED, (pattern: string) => {
    if (typeof compileRegex(pattern) === "string") return false;
    const tree = parseRe2(pattern);
    return tree ? measured(tree, membersOf) : NOTHING;
  });
  return (pattern, length, variant = 0) => {
    const tree = treeOf(pattern);
    if (!tree || Math.max(length, tree.min) > MAX_SAMPLE_LENGTH) return "";
    const sample = new MatchWriter(variant).write(tree, Math.max(length, tree.min));
    return pattern.endsWith("$") ? sample : sample.padEnd(length, "a");
  };
}
