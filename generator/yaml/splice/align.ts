import { diffArrays } from "diff";
import { type Json, jsonEquals, stringifyJson } from "../../common/json.ts";

/** Past this many pairs to weigh, changed items are matched by position. */
const MOST_COMPARISONS = 2500;

function leaves(value: Json | undefined, path = ""): string[] {
  if (typeof value !== "object" || value === null) return [`${path}=${stringifyJson(value)}`];
  return Object.entries(value).flatMap(([key, field]) => leaves(field, `${path}/${key}`));
}

/** For each item of the shorter list, the index of the most alike in the longer one, keeping their order. */
function matchAlike(shorter: readonly Json[], longer: readonly Json[]): number[] {
  if (shorter.length === longer.length || shorter.length * longer.length > MOST_COMPARISONS) {
    return shorter.map((_, index) => index);
  }
  let from = 0;
  return shorter.map((item, index) => {
    const own = new Set(leaves(item));
    const candidates = longer.slice(from, longer.length - (shorter.length - index) + 1);
    const scores = candidates.map((candidate) => leaves(candidate).filter((leaf) => own.has(leaf)).length);
    from += scores.indexOf(Math.max(...scores)) + 1;
    return from - 1;
  });
}

function alignByDiff(before: readonly Json[], after: readonly Json[]): (number | undefined)[] {
  const successors: (number | undefined)[] = before.map(() => undefined);
  let [oldAt, newAt, removed, added] = [0, 0, 0, 0];
  const closeHunk = (): void => {
    const [gone, come] = [before.slice(oldAt, oldAt + removed), after.slice(newAt, newAt + added)];
    if (removed <= added) for (const [i, j] of matchAlike(gone, come).entries()) successors[oldAt + i] = newAt + j;
    else for (const [j, i] of matchAlike(come, gone).entries()) successors[oldAt + i] = newAt + j;
    [oldAt, newAt, removed, added] = [oldAt + removed, newAt + added, 0, 0];
  };
  for (const change of diffArrays([...before], [...after], { comparator: jsonEquals })) {
    if (change.removed) removed += change.count;
    else if (change.added) added += change.count;
    else {
      closeHunk();
      for (let kept = 0; kept < change.count; kept++) successors[oldAt++] = newAt++;
    }
  }
  closeHunk();
  return successors;
}

/** For each old item, the index of the new item that it is or turns into; undefined where it is removed. */
export function alignItems(before: readonly Json[], after: readonly Json[]): (number | undefined)[] {
  // Equal ends are set aside first: among repeated items, a diff may pair the wrong ones.
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && jsonEquals(before[head], after[head])) head++;
  while (head + tail < shorter && jsonEquals(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const middle = alignByDiff(before.slice(head, before.length - tail), after.slice(head, after.length - tail));
  return before.map((_, index) => {
    if (index < head) return index;
    if (index >= before.length - tail) return index + after.length - before.length;
    const successor = middle[index - head];
    return successor === undefined ? undefined : successor + head;
  });
}
