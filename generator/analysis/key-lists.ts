import { childrenOf, type Expr, mapChildren } from "../cel/ast.ts";
import { isMembership, type Membership } from "../cel/membership.ts";
import { printExpression } from "../cel/print.ts";
import { literalValue } from "./clues.ts";

/** What being in a list does to a value: it helps it pass, helps it fail, or may do either. */
type Role = "allow" | "deny" | "mixed";

export interface KeyChange {
  role: Role;
  /** What is looked up in the list. */
  subject: string;
  key: Expr;
  isAdded: boolean;
}

const OPPOSITE = { allow: "deny", deny: "allow", mixed: "mixed" } as const;

/** Whether a condition is one test of a list, with at most `has()` beside it. */
function onlyGuards(condition: Expr): boolean {
  const bare = (expr: Expr): Expr => (expr.kind === "unary" ? bare(expr.operand) : expr);
  const terms = (condition.kind === "logic" ? condition.terms : [condition]).map(bare);
  const tests = terms.filter((term) => term.kind !== "has" || term.operand.kind !== "ident");
  return tests.length === 1 && isMembership(tests[0] as Expr);
}

function roleOf(child: Expr, parent: Expr, role: Role): Role {
  if (parent.kind === "logic") return role;
  if (parent.kind === "unary") return OPPOSITE[role];
  if (parent.kind === "macro")
    return ["all", "exists"].includes(parent.name) && child !== parent.target ? role : "mixed";
  if (parent.kind !== "conditional") return "mixed";
  if (child !== parent.condition) return role;
  // A longer list can lead on to a term that ends in an error, and a condition does not get over that.
  if (!onlyGuards(child)) return "mixed";
  if (literalValue(parent.ifTrue) === true || literalValue(parent.ifFalse) === false) return role;
  return literalValue(parent.ifTrue) === false || literalValue(parent.ifFalse) === true ? OPPOSITE[role] : "mixed";
}

function keysIn(expr: Expr, role: Role = "allow"): Omit<KeyChange, "isAdded">[] {
  if (!isMembership(expr)) return childrenOf(expr).flatMap((child) => keysIn(child, roleOf(child, expr, role)));
  const subject = printExpression(expr.left);
  return expr.right.items.map(({ value }) => ({ role, subject, key: value }));
}

/** The keys that one canonical rule lists and the other does not. */
export function keyChanges(old: Expr, next: Expr): KeyChange[] {
  const identity = ({ role, subject, key }: Omit<KeyChange, "isAdded">): string =>
    `${role} ${subject} ${printExpression(key)}`;
  const [before, after] = [old, next].map((expr) => new Map(keysIn(expr).map((key) => [identity(key), key])));
  const only = (side = before, other = after, isAdded = false): KeyChange[] =>
    [...(side ?? [])].flatMap(([id, key]) => (other?.has(id) ? [] : { ...key, isAdded }));
  return [...only(), ...only(after, before, true)];
}

export function tightens({ role, isAdded }: KeyChange): boolean {
  return role === "mixed" || (role === "deny") === isAdded;
}

function rewrite(expr: Expr, change: (list: Membership, role: Role) => Expr, role: Role = "allow"): Expr {
  return isMembership(expr)
    ? change(expr, role)
    : mapChildren(expr, (child) => rewrite(child, change, roleOf(child, expr, role)));
}

function concerns(change: KeyChange, list: Membership, role: Role): boolean {
  return change.role === role && change.subject === printExpression(list.left);
}

/**
 * Whether a value that a change lets past a list can go on to terms which it never met. Of a value that the rule
 * accepted, that takes an alternative: each term that must hold was met already.
 */
export function leadsOn(rule: Expr, changes: readonly KeyChange[], wasAccepted: boolean): boolean {
  const visit = (expr: Expr, role: Role, mayHaveFailed: boolean, isFollowed: boolean): boolean => {
    if (isMembership(expr)) return isFollowed && changes.some((change) => concerns(change, expr, role));
    const joins = expr.kind === "logic" ? expr.operator : expr.kind === "macro" ? expr.name : undefined;
    const needsAll = joins !== undefined && ["&&", "all"].includes(joins) === (role === "allow");
    return childrenOf(expr).some((child) =>
      visit(
        child,
        roleOf(child, expr, role),
        mayHaveFailed || (joins !== undefined && !needsAll),
        isFollowed || (mayHaveFailed && (needsAll || (expr.kind === "conditional" && child === expr.condition))),
      ),
    );
  };
  return visit(rule, "allow", !wasAccepted, false);
}

/** A rule with some changes made to its lists. */
export function withKeys(expr: Expr, changes: readonly KeyChange[]): Expr {
  return rewrite(expr, (list, role) => {
    const own = changes.filter((change) => concerns(change, list, role));
    const dropped = new Set(own.map(({ key }) => printExpression(key)));
    const kept = list.right.items.filter(({ value }) => !dropped.has(printExpression(value)));
    const added = own.filter(({ isAdded }) => isAdded).map(({ key }) => ({ value: key, optional: false }));
    return { ...list, right: { ...list.right, items: [...kept, ...added] } };
  });
}

/** A rule that lists the key, changed so that it can fail by that list for this key alone. */
export function singlingOut(expr: Expr, change: KeyChange): Expr {
  return rewrite(expr, (list, role) =>
    concerns(change, list, role) ? { ...list, operator: role === "allow" ? "!=" : "==", right: change.key } : list,
  );
}
