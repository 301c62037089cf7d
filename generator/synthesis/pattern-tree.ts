import { parseRe2, type Re2Node } from "../kube/re2/syntax.ts";

/** An RE2 pattern, as far as writing a match needs it. `min` and `max` are the lengths that a part can have. */
export type PatternTree = { min: number; max: number } & (
  | { kind: "text"; text: string }
  /** One character of a class, which is kept as it was written. */
  | { kind: "class"; source: string }
  | { kind: "sequence" | "choice"; parts: PatternTree[] }
  | { kind: "repeat"; part: PatternTree; atLeast: number; atMost: number }
);

const NOTHING: PatternTree = { kind: "text", text: "", min: 0, max: 0 };

function measured(node: Re2Node): PatternTree {
  if (node.kind === "assertion") return NOTHING;
  if (node.kind === "character") {
    const { text, isClass } = node;
    return isClass ? { kind: "class", source: text, min: 1, max: 1 } : { kind: "text", text, min: 1, max: 1 };
  }
  if (node.kind === "repeat") {
    const [part, { min: atLeast, max: atMost }] = [measured(node.part), node];
    return { kind: "repeat", part, atLeast, atMost, min: part.min * atLeast, max: part.max * atMost || 0 };
  }
  const parts = node.parts.map(measured);
  if (node.kind === "sequence") {
    const total = (end: "min" | "max"): number => parts.reduce((sum, part) => sum + part[end], 0);
    return { kind: "sequence", parts, min: total("min"), max: total("max") };
  }
  const min = parts.reduce((least, part) => Math.min(least, part.min), Number.POSITIVE_INFINITY);
  return { kind: "choice", parts, min, max: parts.reduce((most, part) => Math.max(most, part.max), 0) };
}

/** Never fails: assertions and flags are passed over, so what is written from the tree has to be tested. */
export function readPattern(pattern: string): PatternTree {
  const tree = parseRe2(pattern);
  return tree ? measured(tree) : NOTHING;
}
