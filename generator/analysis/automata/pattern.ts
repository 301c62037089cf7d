import { type CharSet, NFA, TooManyNodesError, type TransitionIterator } from "refa";
import { compileRegex } from "../../cel/regex.ts";
import { ANY_CHARACTER, MAX_CHARACTER } from "./alphabet.ts";
import { Language } from "./language.ts";
import { oneOf, PatternReader, repeated, TEXT_END, TEXT_START, Untranslatable } from "./pattern-syntax.ts";

const MAX_POSITIONS = 3000;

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
 * huge pattern, and for `\b`, `\p`, `\Q`, octal escapes, `(?m)` and `(?i)` beyond ASCII.
 */
export function patternLanguage(pattern: string): Language | undefined {
  if (typeof compileRegex(pattern) === "string") return undefined;
  try {
    const skipped = repeated(oneOf(ANY_CHARACTER), 0, Number.POSITIVE_INFINITY);
    const nfa = NFA.fromRegex(
      { type: "Concatenation", elements: [skipped, new PatternReader(pattern).alternation()] },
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
