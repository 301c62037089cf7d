import { Language } from "../../analysis/automata/index.ts";
import { valueClues } from "../../analysis/clues.ts";
import type { Structural } from "../../crd/structural.ts";
import { compatible, describe } from "../effects.ts";
import type { Check, NodePair, PartChange } from "../types.ts";
import { excludesType, narrowing } from "../witness/values.ts";

const TYPE_OF = {
  minLength: "string",
  maxLength: "string",
  minItems: "array",
  maxItems: "array",
  minProperties: "object",
  maxProperties: "object",
} as const;
type Keyword = keyof typeof TYPE_OF;
const keys = Object.keys(TYPE_OF) as Keyword[];

/** The bound in force, which for an object also follows from its fields. */
function boundOf(node: Structural, keyword: Keyword): number {
  const written = Number(node[keyword] ?? (keyword.startsWith("min") ? 0 : Number.POSITIVE_INFINITY));
  if (keyword === "minProperties") return Math.max(written, new Set(node.required).size);
  return written;
}

function compare(site: NodePair, keyword: Keyword): PartChange[] {
  const { old, next } = site;
  if (old[keyword] === next[keyword]) return [];
  const message = describe(keyword, old[keyword], next[keyword]);
  if (excludesType(old, TYPE_OF[keyword])) {
    return [compatible(`${message}, which has no effect on a value of type ${old.type}`, keyword)];
  }
  const [before, after] = [boundOf(old, keyword), Number(next[keyword])];
  const isMin = keyword.startsWith("min");
  if (next[keyword] === undefined || (isMin ? after <= before : after >= before)) return [compatible(message, keyword)];
  const language = (): Language => (isMin ? Language.sized(after) : Language.sized(0, after));
  const clues = valueClues(after, ...(isMin ? [before] : []));
  return [narrowing(site, { message, keywords: [keyword], clues, ...(TYPE_OF[keyword] === "string" && { language }) })];
}

export const sizes: Check<NodePair> = {
  name: "size",
  keys,
  run: (site) => keys.flatMap((keyword) => compare(site, keyword)),
};
