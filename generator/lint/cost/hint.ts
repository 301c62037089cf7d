import { literalValue } from "../../analysis/clues.ts";
import { ruleScope } from "../../analysis/reads.ts";
import { bodyScope, isAlwaysSet, type Reference, referenceOf, type Scope } from "../../analysis/references.ts";
import type { Expr, ExprOf } from "../../cel/ast.ts";
import { isMembership } from "../../cel/membership.ts";
import { printExpression } from "../../cel/print.ts";
import { formatPath, type SchemaPath, stepsOfPlace } from "../../crd/path.ts";
import type { RuleSite } from "../../crd/sites.ts";
import type { Crd } from "../../crd/types.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import { keywordMarker, markerLines } from "../markers.ts";
import type { Bound } from "./bounds.ts";
import type { Driver } from "./drivers.ts";

/** A keyword that says what a part of a rule says, and has no cost. */
interface Form {
  keyword: string;
  on: Reference;
  marker(path: SchemaPath): string;
  /** What else it changes. */
  note?: string;
}

const MERGES = "; server-side apply then merges the list, where it now replaces it";

function conjuncts(expr: Expr): Expr[] {
  return expr.kind === "logic" && expr.operator === "&&" ? expr.terms.flatMap(conjuncts) : [expr];
}

/** `list.exists_one(y, p)` or `list.filter(y, p).size() == 1`, as that macro. */
function countingToOne(expr: Expr): ExprOf<"macro"> | undefined {
  if (expr.kind === "macro") return expr.name === "exists_one" ? expr : undefined;
  if (expr.kind !== "binary" || !["==", "<="].includes(expr.operator) || literalValue(expr.right) !== 1)
    return undefined;
  const counted = expr.left.kind === "call" && expr.left.name === "size" && (expr.left.target ?? expr.left.args[0]);
  return counted && counted.kind === "macro" && counted.name === "filter" ? counted : undefined;
}

function listMarker(markers: string): Form["marker"] {
  return (path) => `${markers} on ${formatPath(path)}`;
}

function uniqueness(list: Reference, body: Expr, scope: Scope): Form[] {
  const inner = countingToOne(body);
  if (!inner || !list.node.items || referenceOf(inner.target, scope)?.node !== list.node) return [];
  const both = bodyScope(inner, scope);
  const compared = conjuncts(inner.args[0] as Expr).map((term) => {
    if (term.kind !== "binary" || term.operator !== "==") return undefined;
    const [left, right] = [term.left, term.right].map((side) => referenceOf(side, both));
    const isOfTwo = printExpression(term.left) !== printExpression(term.right);
    return isOfTwo && left && String(left.path) === String(right?.path) && isScalarNode(left.node) ? left : undefined;
  });
  const depth = list.path.length + 1;
  if (compared.every((part) => part?.path.length === depth))
    return [{ keyword: "x-kubernetes-list-type: set", on: list, marker: listMarker("+listType=set"), note: MERGES }];
  if (!compared.every((part) => part?.path.length === depth + 1 && isAlwaysSet(part))) return [];
  const keys = compared.map((part) => part?.path.at(-1));
  const marker = listMarker(["+listType=map", ...keys.map((key) => `+listMapKey=${key}`)].join(" and "));
  return [
    {
      keyword: `x-kubernetes-list-type: map with x-kubernetes-list-map-keys: [${keys.join(", ")}]`,
      on: list,
      marker,
      note: MERGES,
    },
  ];
}

function formsOf(expr: Expr, scope: Scope): Form[] {
  const onField = (subject: Expr | undefined, name: "enum" | "pattern", value: unknown): Form[] => {
    const on = subject && referenceOf(subject, scope);
    if (!on || on.constant || on.path[0] !== "self") return [];
    return [
      { keyword: name === "enum" ? "an enum" : "a pattern", on, marker: (path) => keywordMarker(path, name, value) },
    ];
  };
  if (expr.kind === "logic") {
    // A keyword passes an absent field too, so a guard makes no difference.
    const isGuard = (term: Expr): boolean =>
      term.kind === "unary" && term.operand.kind === "has" && isRead(term.operand, expr);
    const terms = expr.operator === "&&" ? expr.terms : expr.terms.filter((term) => !isGuard(term));
    return expr.operator === "&&" || terms.length === 1 ? terms.flatMap((term) => formsOf(term, scope)) : [];
  }
  if (expr.kind === "macro" && expr.name === "all") {
    const [range, body, inner] = [referenceOf(expr.target, scope), expr.args[0] as Expr, bodyScope(expr, scope)];
    return range ? [...uniqueness(range, body, inner), ...formsOf(body, inner)] : [];
  }
  if (isMembership(expr))
    return onField(
      expr.left,
      "enum",
      expr.right.items.map(({ value }) => literalValue(value)),
    );
  const isMatch = expr.kind === "call" && expr.name === "matches" && expr.args[0]?.kind === "literal";
  return isMatch ? onField(expr.target, "pattern", literalValue(expr.args[0] as Expr)) : [];
}

function isRead(guard: ExprOf<"has">, within: Expr): boolean {
  const field = `${printExpression(guard.operand)}.${guard.field}`;
  return printExpression(within).split(field).length > 2;
}

/** A sentence for each part of a rule that a schema keyword can stand in for. */
function cheaperForms({ crd, rule, expr, node, path }: RuleSite): string[] {
  return formsOf(expr, ruleScope(rule.written, node, path.length === 0)).flatMap(
    ({ keyword, on, marker, note = "" }) => {
      const place = [...path, ...stepsOfPlace(on.path.slice(1), (name) => name === "")];
      return [
        `Cheaper: ${keyword} on ${formatPath(place)} checks the same at no cost${note}.`,
        ...markerLines(crd, marker(place)),
      ];
    },
  );
}

const NOUNS = { maxItems: "list", maxProperties: "map", maxLength: "string" };
const IMPLICIT_NOTE =
  "A bound on a resource's name counts only if its schema declares apiVersion, kind, metadata.name and metadata.generateName.";
const NO_BOUND_HELPS =
  "no bound in the schema brings the cost within budget: simplify the rule, and avoid costly work on a value whose size the server cannot estimate, such as the result of string(), or a field written .namespace rather than .__namespace__";

function describe({ path, keyword, limit }: Driver): string {
  return limit === undefined
    ? `the unbounded ${NOUNS[keyword]} ${path}`
    : `the ${NOUNS[keyword]} ${path} (${keyword}: ${limit})`;
}

function yamlText(text: string): string {
  return /^[a-z][\w.-]*$/i.test(text) && !/^(true|false|null)$/i.test(text) ? text : JSON.stringify(text);
}

function patchOf({ spec }: Crd, { path, keyword, bound }: Bound): string {
  const selection = `groups: [${yamlText(spec.group)}], kinds: [${yamlText(spec.names.kind)}]`;
  return `  - { ${selection}, path: ${yamlText(path)}, set: { ${keyword}: ${bound} } }`;
}

function boundLines(crd: Crd, bounds: readonly Bound[]): string[] {
  const settings = bounds.map(
    ({ path, keyword, bound }) => `${keyword}: ${bound}${bounds.length > 1 ? ` on ${path}` : ""}`,
  );
  const change = bounds.some(({ limit }) => limit !== undefined) ? "A tighter" : "A new";
  return [
    `the cost comes from ${bounds.map(describe).join(" and ")}; it fits with ${settings.join(" and ")}`,
    ...(bounds.some(({ isImplicit }) => isImplicit) ? [IMPLICIT_NOTE] : []),
    ...bounds.flatMap(({ steps, keyword, bound, isImplicit }) =>
      isImplicit ? [] : markerLines(crd, keywordMarker(steps, keyword, bound)),
    ),
    `${change} bound is a breaking change for users whose objects exceed it. In a config, under patches:`,
    ...bounds.map((bound) => patchOf(crd, bound)),
  ];
}

/** The bounds that cure a cost, as a patch too, and the keywords that would do the rule's work for nothing. */
export function costHint(crd: Crd, bounds: readonly Bound[] | undefined, site?: RuleSite): string {
  return [...(bounds ? boundLines(crd, bounds) : [NO_BOUND_HELPS]), ...(site ? cheaperForms(site) : [])].join("\n");
}
