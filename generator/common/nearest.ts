/** Longer names are compared by their start, which keeps the quadratic distance quick. */
const COMPARED_LENGTH = 320;

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const substituted = (row[j] as number) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(substituted, (row[j + 1] as number) + 1, (next[j] as number) + 1));
    }
    row = next;
  }
  return row[b.length] as number;
}

/** The candidate that is fewest edits from `name`, case aside. A tie goes to one with the same first letter. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const comparable = (text: string): string => text.slice(0, COMPARED_LENGTH).toLowerCase();
  let best: string | undefined;
  let bestDistance = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    const [typed, valid] = [comparable(name), comparable(candidate)];
    const distance = editDistance(typed, valid) + (typed[0] === valid[0] ? 0 : 0.5);
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** `; did you mean "x"?` to end a message with, or nothing when there is no candidate. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const suggestion = nearest(name, candidates);
  return suggestion === undefined ? "" : `; did you mean ${JSON.stringify(suggestion)}?`;
}
