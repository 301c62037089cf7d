import { Language, patternLanguage } from "../../analysis/automata/index.ts";
import { remembering } from "../../common/remembering.ts";
import { truncate } from "../../common/wording.ts";
import { parseRe2, type Re2Node } from "../../kube/re2/syntax.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { type Range, sizeRange } from "./bounds.ts";
import type { Facets } from "./facets.ts";

const MAX_REMEMBERED = 2000;
const NEVER: Range = { least: Number.POSITIVE_INFINITY, most: 0 };

/** Of a match. There is none where text must come before `^`, or after `$`. */
function lengthsOf(node: Re2Node): Range {
  if (node.kind === "assertion") return { least: 0, most: 0 };
  if (node.kind === "character") return { least: 1, most: 1 };
  if (node.kind === "repeat") {
    const { least, most } = lengthsOf(node.part);
    return { least: least * node.min || 0, most: most * node.max || 0 };
  }
  const parts = node.parts.map(lengthsOf);
  if (node.kind === "choice")
    return parts.reduce((a, b) => ({ least: Math.min(a.least, b.least), most: Math.max(a.most, b.most) }), NEVER);
  const hasText = ({ least }: Range): boolean => least > 0;
  const [first, last] = [parts.findIndex(hasText), parts.findLastIndex(hasText)];
  const isMisplaced = (part: Re2Node, index: number): boolean =>
    part.kind === "assertion" &&
    (part.at === "start" ? first >= 0 && first < index : part.at === "end" && index < last);
  if (node.parts.some(isMisplaced)) return NEVER;
  return parts.reduce((a, b) => ({ least: a.least + b.least, most: a.most + b.most }), { least: 0, most: 0 });
}

const newLengths = (): ((pattern: string) => Range | undefined) =>
  remembering(MAX_REMEMBERED, (pattern) => {
    const tree = parseRe2(pattern);
    return tree ? lengthsOf(tree) : undefined;
  });

/** Why no text of a length that is allowed matches the patterns, if none does. */
export function whyNoMatch(facets: Facets, kubernetes: Kubernetes): string | undefined {
  const patterns = facets[0].type === "string" ? facets.flatMap(({ pattern }) => pattern || []) : [];
  const match = patterns[0] && kubernetes.shared(newLengths)(patterns[0]);
  if (!match) return undefined;
  const { least, most } = sizeRange(facets);
  // Automata are costly, so they only settle a doubt.
  if (patterns.length === 1 && Number.isFinite(match.least) && match.least <= most && match.most >= least)
    return undefined;
  const languages = patterns.flatMap((pattern) => patternLanguage(pattern) ?? []);
  if (!languages.reduce((all, one) => all.intersect(one), Language.sized(least, most)).isEmpty()) return undefined;
  const longest = Number.isFinite(most) ? `to ${most}` : "or more";
  const lengths = least > 0 || Number.isFinite(most) ? ` of ${least} ${longest} characters` : "";
  return `no text${lengths} matches ${patterns.map((pattern) => truncate(pattern, 60)).join(" and ")}`;
}
