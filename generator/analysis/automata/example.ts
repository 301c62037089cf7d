import type { CharSet, DFA, ReadonlyDFA } from "refa";
import { charactersIn } from "./alphabet.ts";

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
export function shortestExample(dfa: ReadonlyDFA): string | undefined {
  return search(dfa, PRINTABLE_TIERS) ?? search(dfa, TIERS.length);
}
