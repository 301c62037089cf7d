import { type Expr, walkExpr } from "../cel/ast.ts";
import type { Json } from "../common/json.ts";
import { type ParsedRule, rulesOn } from "../crd/rules.ts";
import { derived, type Structural } from "../crd/structural.ts";

/** What an expression gives away about the values that matter to it. */
export interface Clues {
  values: readonly Json[];
  patterns: readonly string[];
  /** The functions that it calls, such as `isURL`. */
  functions: readonly string[];
}

export const NO_CLUES: Clues = { values: [], patterns: [], functions: [] };

const REGEX_FUNCTIONS = new Set(["matches", "find", "findAll"]);

/** The JSON that equals a literal, if there is any. */
export function literalValue(expr: Expr): Json | undefined {
  if (expr.kind !== "literal" || expr.type === "bytes") return undefined;
  const { value } = expr;
  return typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function cluesIn(expr: Expr): Clues {
  const clues = { values: [] as Json[], patterns: [] as string[], functions: [] as string[] };
  const regexes = new Set<Expr | undefined>();
  walkExpr(expr, (node) => {
    const value = literalValue(node);
    if (typeof value === "string" && regexes.has(node)) clues.patterns.push(value);
    else if (value !== undefined) clues.values.push(value);
    if (node.kind !== "call") return;
    clues.functions.push(node.name);
    if (REGEX_FUNCTIONS.has(node.name)) regexes.add(node.args[node.target ? 0 : 1]);
  });
  return clues;
}

export function valueClues(...values: Json[]): Clues {
  return { ...NO_CLUES, values };
}

export function joinClues(parts: readonly Clues[]): Clues {
  const all = <Key extends keyof Clues>(key: Key): Clues[Key][number][] => [
    ...new Set(parts.flatMap((part): readonly Clues[Key][number][] => part[key])),
  ];
  return { values: all("values"), patterns: all("patterns"), functions: all("functions") };
}

export function ruleClues(rules: readonly ParsedRule[]): Clues {
  return joinClues(rules.flatMap((rule) => rule.expr ?? []).map(cluesIn));
}

const cluesOfRules = (node: Structural): Clues => ruleClues(rulesOn(node));

/** Those of a node's rules, which the node keeps. */
export function cluesOn(node: Structural): Clues {
  return derived(node, cluesOfRules);
}

export function textsOf({ values }: Clues): string[] {
  return values.filter((value) => typeof value === "string");
}

/** Each whole number among the clues with its neighbours, as far as they could be a size. */
export function sizesOf({ values }: Clues, limit: number): number[] {
  const sizes = values.flatMap((value) => (typeof value === "number" ? [value, value + 1, value - 1] : []));
  return [...new Set(sizes)].filter((size) => Number.isInteger(size) && size >= 0 && size <= limit);
}
