import { keysAccepted, type Language, patternLanguage, stringsAccepted } from "../analysis/automata/index.ts";
import type { Expr } from "../cel/ast.ts";
import { keysListed, type Membership } from "../cel/membership.ts";
import { printExpression } from "../cel/print.ts";
import type { TargetShape } from "../config/labels.ts";
import { ParsedRule } from "../crd/rules.ts";

const DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const PREFIX = String.raw`${DNS_LABEL}(\.${DNS_LABEL})*/`;
const NAME = String.raw`[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?`;

/** The strings, or the map keys, that a rule's text accepts. */
export function acceptedBy(source: string, shape: TargetShape): Language | undefined {
  const { expr } = new ParsedRule({ rule: source });
  if (!expr) return undefined;
  return shape === "map" ? keysAccepted(expr) : stringsAccepted(expr);
}

/** `acceptedBy` that remembers, since kinds and versions repeat their rules. */
export function rememberingAcceptedBy(): typeof acceptedBy {
  const known = new Map<string, Language | undefined>();
  return (source, shape) => {
    const key = `${shape} ${source}`;
    if (!known.has(key)) known.set(key, acceptedBy(source, shape));
    return known.get(key);
  };
}

/** What has the form of a label key, whatever its length. */
export function wellFormedKeys(): Language {
  return patternLanguage(`^(${PREFIX})?${NAME}$`) as Language;
}

/** A member that looks like a real label, where there is one. */
export function exampleKey(keys: Language): string | undefined {
  const any = keys.example();
  return any === undefined ? any : (keys.intersect(patternLanguage(`^${PREFIX}${NAME}$`) ?? keys).example() ?? any);
}

/**
 * A rule of the form `key in [...] || rest` without those keys of its list that are in `known`, and the keys that went.
 * It accepts just what the shorter rule does, and those keys.
 */
export function withoutKnownKeys(
  source: string,
  shape: TargetShape,
  known: ReadonlySet<string>,
): [string, Set<string>] {
  const dropped = new Set<string>();
  const shorten = (expr: Expr, variable: string | undefined): Expr => {
    const [first, ...rest] = expr.kind === "logic" && expr.operator === "||" ? expr.terms : [];
    const keys = first && keysListed(first, variable);
    if (expr.kind !== "logic" || !keys) return expr;
    const { right } = first as Membership;
    for (const key of keys) if (known.has(key)) dropped.add(key);
    const items = right.items.filter((_, index) => !known.has(keys[index] as string));
    return { ...expr, terms: [{ ...(first as Membership), right: { ...right, items } }, ...rest] };
  };
  const { expr } = new ParsedRule({ rule: source });
  if (!expr) return [source, dropped];
  if (shape === "string") return [printExpression(shorten(expr, "self")), dropped];
  if (expr.kind !== "macro" || expr.name !== "all") return [source, dropped];
  return [printExpression({ ...expr, args: expr.args.map((body) => shorten(body, expr.variables[0])) }), dropped];
}

/** Strings that are in one language and not in the other; none if the two are proved equal. */
export function differenceOf(a: Language, b: Language): Language | undefined {
  return [a.minus(b), b.minus(a)].find((strings) => !strings.isEmpty());
}
