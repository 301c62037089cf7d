import type { Kubernetes } from "../kube/versions.ts";
import type { Expr, ExprOf, Literal } from "./ast.ts";
import type { Overload } from "./library/declare.ts";
import type { CelType } from "./types.ts";
import { Uint, type Value } from "./values.ts";

/**
 * The tree that is checked, priced and planned. Operators are calls, and macros are spelt out as the server spells
 * them, because its type errors and costs are those of the long form.
 */
export type Node = { offset: number; type: CelType } & (
  | { kind: "literal"; value: Value }
  | { kind: "ident"; name: string }
  /** The checker sets `typeName` where the whole of `a.b.c` names a type. */
  | { kind: "select"; operand: Node; field: string; test: boolean; typeName?: string }
  /** A method's target is its first argument. The checker fills in the overloads that fit. */
  | { kind: "call"; name: string; method: boolean; args: Node[]; overloads: Overload[] }
  | { kind: "list"; items: Item[] }
  | { kind: "map"; entries: (Item & { key: Node })[] }
  | { kind: "struct"; name: string; fields: (Item & { name: string; offset: number })[] }
  | Fold
);

export type NodeOf<Kind extends Node["kind"]> = Extract<Node, { kind: Kind }>;

export interface Item {
  value: Node;
  optional: boolean;
}

/** `accumulator = init; for (variables of range) { if (!condition) break; accumulator = step } return result` */
interface Fold {
  kind: "fold";
  /** What the loop does with `filter` and `body`, which are also parts of `step`. A `bind` has only a `result`. */
  form: "all" | "exists" | "one" | "list" | "map" | "entries" | "bind";
  filter: Node | undefined;
  body: Node;
  range: Node;
  variables: string[];
  accumulator: string;
  init: Node;
  condition: Node;
  step: Node;
  result: Node;
}

/** Thrown for an expression that would take unbounded time or memory to compile. */
export class TooComplex extends Error {}

const ACCUMULATOR = "@result";
const UNCHECKED: CelType = { kind: "error" };
/** `optMap` repeats its target, so a chain of them doubles at each link. */
const MAX_NODES = 500_000;

export function partsOf(node: Node): Node[] {
  switch (node.kind) {
    case "select":
      return node.typeName ? [] : [node.operand];
    case "call":
      return node.args;
    case "list":
      return node.items.map((item) => item.value);
    case "map":
      return node.entries.flatMap((entry) => [entry.key, entry.value]);
    case "struct":
      return node.fields.map((field) => field.value);
    case "fold":
      return [node.range, node.init, node.condition, node.step, node.result];
    default:
      return [];
  }
}

function literal(offset: number, kind: Literal["type"], value: Value): Node {
  return { kind: "literal", offset, type: { kind }, value };
}

function ident(offset: number, name: string): Node {
  return { kind: "ident", offset, type: UNCHECKED, name };
}

function call(offset: number, name: string, args: Node[], method = false): Node {
  return { kind: "call", offset, type: UNCHECKED, name, method, args, overloads: [] };
}

function list(offset: number, ...values: Node[]): Node {
  return { kind: "list", offset, type: UNCHECKED, items: values.map((value) => ({ value, optional: false })) };
}

export class Lowering {
  /** The node that stands for each parsed one. */
  readonly nodes = new Map<Expr, Node>();
  readonly #kubernetes: Kubernetes;
  #count = 0;

  constructor(kubernetes: Kubernetes) {
    this.#kubernetes = kubernetes;
  }

  lower = (expr: Expr): Node => {
    if (++this.#count > MAX_NODES) throw new TooComplex();
    const node = this.#convert(expr);
    this.nodes.set(expr, node);
    return node;
  };

  #convert(expr: Expr): Node {
    const { offset } = expr;
    const { lower } = this;
    const type = UNCHECKED;
    const item = <T extends { value: Expr }>(from: T): Omit<T, "value"> & { value: Node } => ({
      ...from,
      value: lower(from.value),
    });
    switch (expr.kind) {
      case "literal":
        return literal(offset, expr.type, expr.type === "uint" ? new Uint(expr.value) : expr.value);
      case "ident":
        return ident(offset, expr.name);
      case "select":
        if (expr.optional) return call(offset, "_?._", [lower(expr.operand), literal(offset, "string", expr.field)]);
        return { kind: "select", offset, type, operand: lower(expr.operand), field: expr.field, test: false };
      case "has":
        return { kind: "select", offset, type, operand: lower(expr.operand), field: expr.field, test: true };
      case "index":
        return call(offset, expr.optional ? "_[?_]" : "_[_]", [lower(expr.operand), lower(expr.index)]);
      case "call":
        return call(
          offset,
          expr.name,
          (expr.target ? [expr.target, ...expr.args] : expr.args).map(lower),
          !!expr.target,
        );
      case "unary":
        return call(offset, `${expr.operator}_`, [lower(expr.operand)]);
      case "binary":
        return call(offset, expr.operator === "in" ? "@in" : `_${expr.operator}_`, [
          lower(expr.left),
          lower(expr.right),
        ]);
      case "logic":
        return call(offset, `_${expr.operator}_`, expr.terms.map(lower));
      case "conditional":
        return call(offset, "_?_:_", [expr.condition, expr.ifTrue, expr.ifFalse].map(lower));
      case "list":
        return { kind: "list", offset, type, items: expr.items.map(item) };
      case "map":
        return {
          kind: "map",
          offset,
          type,
          entries: expr.entries.map((from) => ({ ...item(from), key: lower(from.key) })),
        };
      case "struct":
        return { kind: "struct", offset, type, name: expr.name, fields: expr.fields.map(item) };
      case "macro":
        return this.#macro(expr);
    }
  }

  #macro({ name, offset, target, variables, args }: ExprOf<"macro">): Node {
    const range = this.lower(target);
    const [filter, body] = (args.length === 2 ? args.map(this.lower) : [undefined, ...args.map(this.lower)]) as [
      Node | undefined,
      Node,
    ];
    const variable = variables[0] as string;
    const loop = { offset, range, variables, filter, body };
    switch (name) {
      case "all":
      case "exists":
        return fold(name, loop);
      case "exists_one":
      case "existsOne":
        return fold("one", { ...loop, filter: body, body: literal(offset, "int", 1n) });
      case "filter":
        return fold("list", { ...loop, filter: body, body: ident(offset, variable) });
      case "map":
      case "transformList":
        return fold("list", loop);
      case "transformMap":
        return fold("map", loop);
      case "transformMapEntry":
        return fold("entries", loop);
      case "sortBy": {
        const input = "@__sortBy_input__";
        const keys = fold("list", { ...loop, range: ident(offset, input) });
        return bind(offset, input, range, call(offset, "@sortByAssociatedKeys", [ident(offset, input), keys], true));
      }
      case "optMap":
      case "optFlatMap": {
        // An older server uses one node twice, and so refuses a target whose types differ the second time.
        const again = this.#kubernetes.has("celOptMapCopiesTarget") ? this.lower(target) : range;
        const mapped = bind(offset, variable, call(offset, "value", [again], true), body);
        const some = name === "optMap" ? call(offset, "optional.of", [mapped]) : mapped;
        return call(offset, "_?_:_", [
          call(offset, "hasValue", [range], true),
          some,
          call(offset, "optional.none", []),
        ]);
      }
    }
  }
}

type Loop = Pick<NodeOf<"fold">, "offset" | "range" | "variables" | "filter" | "body">;

function fold(form: Exclude<Fold["form"], "bind">, loop: Loop): NodeOf<"fold"> {
  const { offset, filter, body } = loop;
  const sum = (): Node => ident(offset, ACCUMULATOR);
  let [init, step]: Node[] = [];
  let condition = literal(offset, "bool", true);
  let result = sum();
  if (form === "all" || form === "exists") {
    init = literal(offset, "bool", form === "all");
    condition = call(offset, "@not_strictly_false", [form === "all" ? sum() : call(offset, "!_", [sum()])]);
    step = call(offset, form === "all" ? "_&&_" : "_||_", [sum(), body]);
  } else if (form === "one") {
    init = literal(offset, "int", 0n);
    step = call(offset, "_+_", [sum(), body]);
    result = call(offset, "_==_", [sum(), literal(offset, "int", 1n)]);
  } else if (form === "list") {
    init = list(offset);
    step = call(offset, "_+_", [sum(), list(offset, body)]);
  } else {
    init = { kind: "map", offset, type: UNCHECKED, entries: [] };
    const key = form === "map" ? [ident(offset, loop.variables[0] as string)] : [];
    step = call(offset, "cel.@mapInsert", [sum(), ...key, body]);
  }
  if (filter) step = call(offset, "_?_:_", [filter, step, sum()]);
  return { kind: "fold", type: UNCHECKED, form, ...loop, accumulator: ACCUMULATOR, init, condition, step, result };
}

/** Names a value within `result`, by a loop that never runs. */
function bind(offset: number, accumulator: string, init: Node, result: Node): Node {
  const loop = { offset, range: list(offset), variables: ["#unused"], filter: undefined, body: result };
  const never = { condition: literal(offset, "bool", false), step: ident(offset, accumulator) };
  return { kind: "fold", type: UNCHECKED, form: "bind", ...loop, ...never, accumulator, init, result };
}
