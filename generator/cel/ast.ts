/**
 * A parsed CEL expression. Parentheses leave no node, and macros stay as they were written.
 * `offset` is where the server's errors point: an operator, a call's "(", or the start of a name or literal.
 */
export type Expr =
  | Literal
  | { kind: "ident"; offset: number; name: string }
  /** `operand.field`, or `operand.?field`. The field is as written, so still escaped. */
  | { kind: "select"; offset: number; operand: Expr; field: string; optional: boolean }
  /** `has(operand.field)` */
  | { kind: "has"; offset: number; operand: Expr; field: string }
  /** `operand[index]`, or `operand[?index]` */
  | { kind: "index"; offset: number; operand: Expr; index: Expr; optional: boolean }
  /** `name(args)` or `target.name(args)`. In `sets.contains(a, b)` the target is the identifier `sets`. */
  | { kind: "call"; offset: number; name: string; target?: Expr; args: Expr[] }
  | { kind: "unary"; offset: number; operator: "!" | "-"; operand: Expr }
  | { kind: "binary"; offset: number; operator: BinaryOperator; left: Expr; right: Expr }
  /** A chain of two or more terms: `a && b && c` is one node. */
  | { kind: "logic"; offset: number; operator: "&&" | "||"; terms: Expr[] }
  | { kind: "conditional"; offset: number; condition: Expr; ifTrue: Expr; ifFalse: Expr }
  | { kind: "list"; offset: number; items: { value: Expr; optional: boolean }[] }
  | { kind: "map"; offset: number; entries: { key: Expr; value: Expr; optional: boolean }[] }
  /** `Name{field: value}` */
  | { kind: "struct"; offset: number; name: string; fields: StructField[] }
  /** `target.name(variables..., args...)`: `self.all(x, p)` has the variables `["x"]` and the args `[p]`. */
  | { kind: "macro"; offset: number; name: MacroName; target: Expr; variables: string[]; args: Expr[] };

export type ExprOf<Kind extends Expr["kind"]> = Extract<Expr, { kind: Kind }>;

export type Literal = { kind: "literal"; offset: number } & (
  | { type: "null"; value: null }
  | { type: "bool"; value: boolean }
  | { type: "int" | "uint"; value: bigint }
  | { type: "double"; value: number }
  | { type: "string"; value: string }
  | { type: "bytes"; value: Uint8Array }
);

export interface StructField {
  offset: number;
  name: string;
  value: Expr;
  optional: boolean;
}

export type BinaryOperator = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "+" | "-" | "*" | "/" | "%";

export type MacroName =
  | "all"
  | "exists"
  | "exists_one"
  | "existsOne"
  | "map"
  | "filter"
  | "transformList"
  | "transformMap"
  | "transformMapEntry"
  | "sortBy"
  | "optMap"
  | "optFlatMap";

/** The direct children of a node, in source order. */
export function childrenOf(expr: Expr): Expr[] {
  const children: Expr[] = [];
  mapChildren(expr, (child) => {
    children.push(child);
    return child;
  });
  return children;
}

/** Visits a node and all that is below it, parents first. */
export function walkExpr(expr: Expr, visit: (node: Expr) => void): void {
  visit(expr);
  for (const child of childrenOf(expr)) walkExpr(child, visit);
}

/** A copy of a node with each direct child replaced, in source order. */
export function mapChildren(expr: Expr, change: (child: Expr) => Expr): Expr {
  const each = (nodes: Expr[]): Expr[] => nodes.map((node) => change(node));
  switch (expr.kind) {
    case "literal":
    case "ident":
      return expr;
    case "select":
    case "has":
    case "unary":
      return { ...expr, operand: change(expr.operand) };
    case "index":
      return { ...expr, operand: change(expr.operand), index: change(expr.index) };
    case "call":
      return { ...expr, ...(expr.target && { target: change(expr.target) }), args: each(expr.args) };
    case "binary":
      return { ...expr, left: change(expr.left), right: change(expr.right) };
    case "logic":
      return { ...expr, terms: each(expr.terms) };
    case "conditional":
      return { ...expr, condition: change(expr.condition), ifTrue: change(expr.ifTrue), ifFalse: change(expr.ifFalse) };
    case "list":
      return { ...expr, items: expr.items.map((item) => ({ ...item, value: change(item.value) })) };
    case "map":
      return {
        ...expr,
        entries: expr.entries.map((entry) => ({ ...entry, key: change(entry.key), value: change(entry.value) })),
      };
    case "struct":
      return { ...expr, fields: expr.fields.map((field) => ({ ...field, value: change(field.value) })) };
    case "macro":
      return { ...expr, target: change(expr.target), args: each(expr.args) };
  }
}

/** The ordering that says the same once its operands change sides. */
export const MIRRORED: Partial<Record<BinaryOperator, BinaryOperator>> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
