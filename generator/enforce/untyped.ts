import { type Expr, mapChildren } from "../cel/ast.ts";
import { cel } from "./syntax.ts";

// In a policy the object has no type, which misleads the server's type checker in two ways.

const GIVES_OPTIONAL = new Set(["first", "last"]);
const GIVES_LIST = new Set(["slice", "reverse", "distinct", "flatten", "sort", "unwrapOpt"]);

/** Whether an optional holds a value whose type the checker leaves open. */
function isOpen(expr: Expr): boolean {
  if (expr.kind === "index") return expr.optional;
  return expr.kind === "call" && expr.target !== undefined && GIVES_OPTIONAL.has(expr.name);
}

function untyped(expr: Expr): Expr {
  return expr.kind === "call" && expr.name === "dyn" ? expr : cel`dyn(${expr})`;
}

/** No optional can be cast, but one that is empty and has the wanted type can be its fallback. */
function ofUntyped(optional: Expr): Expr {
  return cel`${optional}.or(dyn(null).?none)`;
}

/**
 * What is taken out of an untyped list or map gets the first type that fits its use, and a function is then bound to
 * that type: `double(x[?0].value())` would fail on an integer. This tells the checker that the type is not known.
 */
export function withNoGuesses(expr: Expr): Expr {
  const node = mapChildren(expr, withNoGuesses);
  const target = node.kind === "call" || node.kind === "macro" ? node.target : undefined;
  if (node.kind === "call" && target && GIVES_LIST.has(node.name)) return untyped(node);
  if (target && isOpen(target) && node.kind === "call") {
    if (node.name === "hasValue") return node;
    if (node.name === "value") return untyped(node);
    if (node.name === "orValue") return { ...node, args: node.args.map(untyped) };
  }
  if (node.kind === "select" || node.kind === "has" || node.kind === "index") return node;
  return mapChildren(node, (child) => (isOpen(child) ? ofUntyped(child) : child));
}

/** The items of a literal must be of one type, and a field of the object no longer has its own. */
export function withUntypedLiterals(expr: Expr): Expr {
  const node = mapChildren(expr, withUntypedLiterals);
  const loosened = <Item extends { value: Expr; optional: boolean }>(items: Item[]): Item[] =>
    items.every(({ value }) => value.kind === "literal")
      ? items
      : items.map((item) => ({
          ...item,
          value: item.optional ? ofUntyped(item.value) : untyped(item.value),
        }));
  if (node.kind === "list") return { ...node, items: loosened(node.items) };
  if (node.kind !== "map") return node;
  const hasFixedKeys = node.entries.every(({ key }) => key.kind === "literal");
  const entries = node.entries.map((entry) => (hasFixedKeys ? entry : { ...entry, key: untyped(entry.key) }));
  return { ...node, entries: loosened(entries) };
}
