/** Longer names are compared by their start, which keeps the quadratic distance quick. */
const COMPARED_LENGTH = 320;

/** Two texts less their common start, such as a label's domain, which takes no edit. */
function fromFirstDifference(first: string, second: string): [string, string] {
  let common = 0;
  while (common < first.length && first[common] === second[common]) common++;
  return [first.slice(common), second.slice(common)];
}

/** `editDistance(first, second) <= 1`, in linear time. */
export function isWithinOneEdit(first: string, second: string): boolean {
  const [a, b] = fromFirstDifference(first, second);
  const isSwap = a[0] === b[1] && a[1] === b[0] && a.slice(2) === b.slice(2);
  return isSwap || a.slice(1) === b.slice(1) || a.slice(1) === b || a === b.slice(1);
}

/** Two neighbours that change places count as one edit. */
export function editDistance(first: string, second: string): number {
  const [a, b] = fromFirstDifference(first, second);
  let earlier: number[] = [];
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const substituted = (row[j] as number) + (a[i] === b[j] ? 0 : 1);
      const isSwap = i > 0 && j > 0 && a[i] === b[j - 1] && a[i - 1] === b[j];
      const swapped = isSwap ? (earlier[j - 1] as number) + 1 : substituted;
      next.push(Math.min(substituted, swapped, (row[j + 1] as number) + 1, (next[j] as number) + 1));
    }
    [earlier, row] = [row, next];
  }
  return row[b.length] as number;
}

/** A slip changes at most a third of a name, or cuts it short, or goes on after it. */
function isSlip(typed: string, valid: string, distance: number): boolean {
  const [shorter, longer] = typed.length < valid.length ? [typed, valid] : [valid, typed];
  const isPart =
    shorter.length >= 2 && (longer.startsWith(shorter) || (shorter.length > 3 && longer.endsWith(shorter)));
  return isPart || distance <= Math.max(shorter.length > 1 ? 1 : 0, longer.length / 3);
}

/** The candidate that is fewest edits from `name`, case aside, if one is near. A tie goes to the same first letter. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const comparable = (text: string): string => text.slice(0, COMPARED_LENGTH).toLowerCase();
  const typed = comparable(name);
  let best: string | undefined;
  let bestRank = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    const valid = comparable(candidate);
    const distance = editDistance(typed, valid);
    const rank = distance + (typed[0] === valid[0] ? 0 : 0.5);
    if (rank < bestRank && isSlip(typed, valid, distance)) [best, bestRank] = [candidate, rank];
  }
  return best;
}

/** `; did you mean "x"?` to end a message with, or nothing when no candidate is near. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const suggestion = nearest(name, candidates);
  return suggestion === undefined ? "" : `; did you mean ${JSON.stringify(suggestion)}?`;
}
