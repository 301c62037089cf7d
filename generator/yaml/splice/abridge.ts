import { isObject, type Json, jsonEquals, valueAt } from "../../common/json.ts";
import { mayHaveAlias } from "../expand.ts";
import { type Skimmed, skim } from "../skim.ts";
import { alignItems } from "./align.ts";
import type { Span } from "./text.ts";

/** Finds the pairs that an edit need not see: unchanged, and neither first nor last in a mapping that loses no key. */
class Abridger {
  readonly spans: Span[] = [];
  /** New lines are indented as the first nested mapping and the first list are, so those must stay. */
  readonly #styleSeen = new Set<"mapping" | "list">();

  visit({ children, isOpaque, isItem, column }: Skimmed, before: Json | undefined, after: Json | undefined): void {
    if (!children || isOpaque) return;
    if (!isItem && column >= 0) this.#styleSeen.add(children.has(0) ? "list" : "mapping");
    if (Array.isArray(before) && Array.isArray(after)) {
      for (const [index, successor] of alignItems(before, after).entries()) {
        const item = children.get(index);
        if (item) this.visit(item, before[index], after[successor ?? -1]);
      }
    } else if (isObject(before) && isObject(after)) {
      this.#visitPairs([...children], before, after);
    }
  }

  #visitPairs(pairs: readonly [string | number, Skimmed][], before: Json, after: Json): void {
    const keepsAll = pairs.every(([key]) => valueAt(after, [key]) !== undefined);
    for (const [index, [key, pair]] of pairs.entries()) {
      const [old, value] = [valueAt(before, [key]), valueAt(after, [key])];
      const next = index > 0 && keepsAll && this.#styleSeen.size === 2 ? pairs[index + 1]?.[1] : undefined;
      if (next && jsonEquals(old, value)) this.spans.push({ start: pair.offset, end: next.offset - next.column - 1 });
      else this.visit(pair, old, value);
    }
  }
}

/**
 * A document's text with most of what stays unchanged turned into comments. Every offset holds, and its syntax tree
 * takes a small part of the time.
 */
export function abridge(text: string, before: Json, after: Json): string {
  if (mayHaveAlias(text) || text.includes("<<")) return text;
  const abridger = new Abridger();
  abridger.visit(skim(text), before, after);
  let result = "";
  for (const { start, end } of abridger.spans) result += text.slice(result.length, start) + "#".repeat(end - start);
  return result + text.slice(result.length);
}
