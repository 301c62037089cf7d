import { literalValue } from "../analysis/clues.ts";
import { childrenOf, type Expr } from "../cel/ast.ts";
import type { JsonPath } from "../common/json.ts";
import { truncate } from "../common/wording.ts";
import type { LintCheck, LintWarning } from "./check.ts";

/** An escape, a class, or any one character: enough to tell which bars are outside all groups. */
const PIECE = /\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|./gs;
const STARTS = /^(?:\(\?[a-z]+\)|\((?:\?:)?)*(?:\^|\\A|\.[*+])/;
const ENDS = /(?:(?<!\\)(?:\$|\.[*+])|\\z)\)*$/;

function alternativesOf(pattern: string): string[] {
  const alternatives = [""];
  let depth = 0;
  for (const piece of pattern.match(PIECE) ?? []) {
    depth += Number(piece === "(") - Number(piece === ")");
    if (piece === "|" && depth === 0) alternatives.push("");
    else alternatives[alternatives.length - 1] += piece;
  }
  return alternatives;
}

function warnings(pattern: string, path: JsonPath): LintWarning[] {
  if (!/^(?:\(\?[a-z]+\))?\^.*\|.*\$$/s.test(pattern)) return [];
  const alternatives = alternativesOf(pattern);
  const loose = alternatives.find((one) => !STARTS.test(one) || !ENDS.test(one));
  if (alternatives.length < 2 || loose === undefined) return [];
  const side = STARTS.test(loose) ? "after" : "before";
  return [
    {
      message: `^ and $ bind tighter than |, so the pattern takes any text ${side} a match of its alternative ${truncate(loose, 60) || "that is empty"}`,
      path,
      hint: "Put the alternatives in a group, ^(a|b)$, so that the anchors hold for each.",
    },
  ];
}

/** Under a negation, `^-|-$` is the usual way to say "neither at the start nor at the end". */
function requiredPatterns(expr: Expr): string[] {
  if (expr.kind === "unary" || expr.kind === "binary") return [];
  const literal = expr.kind === "call" && expr.name === "matches" ? expr.args.at(-1) : undefined;
  const pattern = literal && literalValue(literal);
  return typeof pattern === "string" ? [pattern] : childrenOf(expr).flatMap(requiredPatterns);
}

export const ungroupedAlternatives: LintCheck = {
  code: "ungrouped-alternatives",
  run: ({ nodes, rules }) => [
    ...nodes.flatMap(({ node, at }) => warnings(node.pattern, [...at, "pattern"])),
    ...rules.flatMap(({ expr, ruleAt }) => requiredPatterns(expr).flatMap((pattern) => warnings(pattern, ruleAt))),
  ],
};
