import { type CharSet, DFA, NFA, type ReadonlyDFA, TooManyNodesError, type TransitionIterator } from "refa";
import { ALPHABET, ANY_CHARACTER, charactersIn, codePoints } from "./alphabet.ts";

/** From the most readable to the least. Surrogates are left out, since no string of Kubernetes holds one. */
const TIERS = ["az", "09", "AZ", "-/__", " ~", "\u00a1\ud7ff", "\0\ud7ff\ue000\u{10ffff}"].map(charactersIn);
const PRINTABLE_TIERS = 5;

function bestCharacter(chars: CharSet, tiers: number): { char: number; rank: number } | undefined {
  for (let tier = 0; tier < tiers; tier++) {
    const char = chars.commonCharacter(TIERS[tier] as CharSet);
    if (char !== undefined) return { char, rank: tier * 0x110000 + char };
  }
  return undefined;
}

function search(dfa: ReadonlyDFA, tiers: number): string | undefined {
  const { getOut } = dfa.transitionIterator();
  // A map visits what is added during the loop, which makes this breadth first.
  const reached = new Map<DFA.ReadonlyNode, string>([[dfa.initial, ""]]);
  for (const [node, text] of reached) {
    if (dfa.finals.has(node)) return text;
    const steps = [...getOut(node)].flatMap(([to, chars]) => {
      const best = reached.has(to) ? undefined : bestCharacter(chars, tiers);
      return best ? { to, ...best } : [];
    });
    for (const { to, char } of steps.sort((a, b) => a.rank - b.rank))
      reached.set(to, text + String.fromCodePoint(char));
  }
  return undefined;
}

/** The shortest string of printable ASCII that an automaton accepts, or else the shortest of any characters. */
function shortestExample(dfa: ReadonlyDFA): string | undefined {
  return search(dfa, PRINTABLE_TIERS) ?? search(dfa, TIERS.length);
}

const MAX_STATES = 100_000;
/** A pattern's deterministic form can be exponentially large, and each of its states is costly to make. */
const MAX_PATTERN_STATES = 10_000;

type StateFactory = DFA.LimitedNodeFactory;

/**
 * An immutable set of strings. One whose automaton would be too large is unknown, as is all that is made from it:
 * it claims nothing, so it is not empty, holds no string and has no example.
 */
export class Language {
  readonly #dfa: ReadonlyDFA | undefined;

  private constructor(dfa: ReadonlyDFA | undefined) {
    this.#dfa = dfa;
  }

  static #build(make: (states: StateFactory) => ReadonlyDFA | undefined, limit = MAX_STATES): Language {
    try {
      return new Language(make(new DFA.LimitedNodeFactory(limit)));
    } catch (thrown) {
      if (thrown instanceof TooManyNodesError) return new Language(undefined);
      throw thrown;
    }
  }

  static all(): Language {
    return new Language(DFA.all(ALPHABET));
  }

  /** Exactly these strings. */
  static of(...texts: string[]): Language {
    return Language.#build((states) => DFA.fromWords(texts.map(codePoints), ALPHABET, states));
  }

  /** The strings of `min` to `max` code points. */
  static sized(min: number, max = Number.POSITIVE_INFINITY): Language {
    const bounded = Number.isFinite(max);
    const last = bounded ? max : Math.max(min, 0);
    if (last > MAX_PATTERN_STATES) return new Language(undefined);
    return Language.fromAutomaton<number>({
      initial: 0,
      getOut: (size) => new Map(size < last || !bounded ? [[Math.min(size + 1, last), ANY_CHARACTER]] : []),
      isFinal: (size) => size >= min && size <= max,
    });
  }

  /** The strings in which a character does not occur. */
  static without(char: string): Language {
    const others: CharSet = charactersIn(char + char).negate();
    return Language.fromAutomaton({ initial: 0, getOut: () => new Map([[0, others]]), isFinal: () => true });
  }

  /** From an automaton that need not be deterministic. */
  static fromAutomaton<State>(automaton: TransitionIterator<State>): Language {
    return Language.#build((states) => DFA.fromTransitionIterator(automaton, ALPHABET, states), MAX_PATTERN_STATES + 1);
  }

  get isKnown(): boolean {
    return this.#dfa !== undefined;
  }

  has(text: string): boolean {
    return this.#dfa?.test(codePoints(text)) ?? false;
  }

  /** True only where that is proved. */
  isEmpty(): boolean {
    return this.isKnown && this.example() === undefined;
  }

  /** A shortest member, of readable characters where there is one. */
  example(): string | undefined {
    return this.#dfa && shortestExample(this.#dfa);
  }

  complement(): Language {
    return Language.#build((states) => {
      const copy = this.#dfa?.copy(states);
      copy?.complement(states);
      return copy;
    });
  }

  intersect(other: Language): Language {
    return Language.#build((states) => this.#dfa && other.#dfa && DFA.fromIntersection(this.#dfa, other.#dfa, states));
  }

  minus(other: Language): Language {
    return this.intersect(other.complement());
  }

  union(other: Language): Language {
    return this.complement().minus(other).complement();
  }

  /** The strings that are in one and not in the other. */
  differenceFrom(other: Language): Language {
    return this.minus(other).union(other.minus(this));
  }

  /** Each string of this language followed by one of each of the others. */
  followedBy(...others: Language[]): Language {
    return Language.#build((states) => {
      const joined = NFA.emptyWord(ALPHABET);
      for (const part of [this, ...others]) {
        if (!part.#dfa) return undefined;
        joined.append(part.#dfa, new NFA.LimitedNodeFactory(MAX_STATES));
      }
      return DFA.fromFA(joined, states);
    });
  }

  /** The strings `s` for which `before + s + after` is in this language. */
  between(before: string, after: string): Language {
    const dfa = this.#dfa;
    if (!dfa) return this;
    const walk = (from: DFA.ReadonlyNode, text: string): DFA.ReadonlyNode | undefined =>
      codePoints(text).reduce<DFA.ReadonlyNode | undefined>((node, char) => node?.out.get(char), from);
    const initial = walk(dfa.initial, before);
    if (!initial) return Language.of();
    const isFinal = (node: DFA.ReadonlyNode): boolean => dfa.finals.has(walk(node, after) as DFA.ReadonlyNode);
    const automaton = { ...dfa.transitionIterator(), initial, isFinal };
    return Language.#build((states) => DFA.fromTransitionIterator(automaton, ALPHABET, states));
  }
}
