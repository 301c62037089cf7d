import {
  CharSet,
  type Concatenation,
  type Element,
  NFA,
  type NoParent,
  TooManyNodesError,
  type TransitionIterator,
} from "refa";
import { compileRegex } from "../../cel/regex.ts";
import { MAX_CHARACTER } from "../../kube/re2/ranges.ts";
import { parseRe2, type Re2Node } from "../../kube/re2/syntax.ts";
import { ANY_CHARACTER } from "./alphabet.ts";
import { Language } from "./language.ts";

const MAX_POSITIONS = 3000;
/** `^` and `$` are read as two characters beyond Unicode, which the automaton then passes without reading. */
const TEXT_START = MAX_CHARACTER + 1;
const TEXT_END = MAX_CHARACTER + 2;
const ANY_TEXT: Re2Node = {
  kind: "repeat",
  part: { kind: "character", ranges: ANY_CHARACTER.ranges, text: "(?s:.)", isClass: true },
  min: 0,
  max: Number.POSITIVE_INFINITY,
  isLazy: true,
};

/** The pattern uses syntax that has no certain translation. */
class Untranslatable extends Error {}

function concatenationOf(node: Re2Node): NoParent<Concatenation> {
  return { type: "Concatenation", elements: (node.kind === "sequence" ? node.parts : [node]).map(elementOf) };
}

function elementOf(node: Re2Node): NoParent<Element> {
  switch (node.kind) {
    case "character":
      if (!node.ranges) throw new Untranslatable();
      return { type: "CharacterClass", characters: CharSet.empty(TEXT_END).union(node.ranges) };
    case "assertion":
      if (node.at === "other") throw new Untranslatable();
      return {
        type: "CharacterClass",
        characters: CharSet.fromCharacter(TEXT_END, node.at === "start" ? TEXT_START : TEXT_END),
      };
    case "repeat":
      return {
        type: "Quantifier",
        alternatives: [concatenationOf(node.part)],
        lazy: false,
        min: node.min,
        max: node.max,
      };
    default:
      return { type: "Alternation", alternatives: (node.kind === "choice" ? node.parts : [node]).map(concatenationOf) };
  }
}

/** The two ends stand for no position of the pattern: nothing read yet, and a match already found. */
type State = NFA.ReadonlyNode | "start" | "matched";

/** The positions that can be reached by passing anchors alone. */
function acrossAnchors(from: NFA.ReadonlyNode, anchors: readonly number[]): NFA.ReadonlyNode[] {
  const reached = new Set([from]);
  for (const node of reached) {
    for (const [to, chars] of node.out) if (anchors.some((anchor) => chars.has(anchor))) reached.add(to);
  }
  return [...reached];
}

/** Lets a match be followed by anything, and holds `^` to the start of the text and `$` to its end. */
function searching(nfa: NFA): TransitionIterator<State> {
  const isFinal = (node: NFA.ReadonlyNode): boolean => nfa.finals.has(node as NFA.Node);
  const getOut = (state: State): Map<State, CharSet> => {
    const nodes = state === "start" ? acrossAnchors(nfa.initial, [TEXT_START]) : [state];
    const out = new Map<State, CharSet>();
    for (const node of nodes) {
      if (node === "matched" || isFinal(node)) return new Map([["matched", ANY_CHARACTER]]);
      for (const [to, via] of node.out) {
        const chars = via.resize(MAX_CHARACTER);
        if (!chars.isEmpty) out.set(to, out.get(to)?.union(chars) ?? chars);
      }
    }
    return out;
  };
  return {
    initial: "start",
    getOut,
    isFinal: (state) => {
      if (state === "start") return acrossAnchors(nfa.initial, [TEXT_START, TEXT_END]).some(isFinal);
      return state === "matched" || acrossAnchors(state, [TEXT_END]).some(isFinal);
    },
  };
}

/**
 * The strings in which an RE2 pattern finds a match, as `pattern` and `matches` look for one. None for an invalid or
 * huge pattern, and for `\b`, `\p`, `(?m)` and `(?i)` beyond ASCII.
 */
export function patternLanguage(pattern: string): Language | undefined {
  const tree = parseRe2(pattern);
  if (!tree || typeof compileRegex(pattern) === "string") return undefined;
  try {
    const nfa = NFA.fromRegex(
      concatenationOf({ kind: "sequence", parts: [ANY_TEXT, tree] }),
      { maxCharacter: TEXT_END },
      {},
      new NFA.LimitedNodeFactory(MAX_POSITIONS),
    );
    const language = Language.fromAutomaton(searching(nfa));
    return language.isKnown ? language : undefined;
  } catch (thrown) {
    if (thrown instanceof Untranslatable || thrown instanceof TooManyNodesError) return undefined;
    throw thrown;
  }
}
