import { childrenOf, type Expr, type ExprOf, mapChildren } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";
import { contains, equals } from "./equality.ts";
import { type Context, GLOBALS } from "./names.ts";
import { cel, fieldOf, ident, NoTranslation, not, orNull } from "./syntax.ts";
import {
  elementOf,
  isCollection,
  isConvertible,
  isPlain,
  isSet,
  isUnordered,
  memberOf,
  nodeOf,
  PLAIN,
  plainTerm,
  read,
  type Shape,
  type Term,
  toPlain,
} from "./terms.ts";
import { withNoGuesses } from "./untyped.ts";

/** What the names of a rule stand for. */
export type Bindings = ReadonlyMap<string, Term>;

/** A list of constants becomes a variable if it is this long in print, unless searching it there would cost much. */
const SHARED_LIST = { leastLength: 60, mostItems: 200 };

function sameShape(a: Shape, b: Shape): boolean {
  if (a.kind === "json" && b.kind === "json") return a.node === b.node && a.mayBeNull === b.mayBeNull;
  if (a.kind === "list" && b.kind === "list") return a.mayBeUnordered === b.mayBeUnordered && sameShape(a.item, b.item);
  return a.kind === "optional" && b.kind === "optional" ? sameShape(a.value, b.value) : a === b;
}

function isList(shape: Shape): boolean {
  return shape.kind === "list" || nodeOf(shape)?.type === "array";
}

function optionalOf(value: Shape): Shape {
  return { kind: "optional", value };
}

function inOptional(shape: Shape): Shape {
  return shape.kind === "optional" ? shape.value : shape;
}

/** `[]`, `{}` and `optional.none()` behave as those of any shape do. */
function isEmpty({ expr }: Term): boolean {
  return ["[]", "{}", "optional.none()"].includes(printExpression(expr));
}

function hasNoRepeats({ expr, shape }: Term): boolean {
  if (expr.kind !== "list") return nodeOf(shape)?.listType === "set";
  const constants = expr.items.flatMap(({ value }) => (value.kind === "literal" ? printExpression(value) : []));
  return new Set(constants).size === expr.items.length;
}

/** One rule's expression, turned into one that reads bare JSON and gives the same result. */
class Translator {
  readonly #context: Context;
  readonly #bindings: Bindings;

  constructor(context: Context, bindings: Bindings) {
    this.#context = context;
    this.#bindings = bindings;
  }

  /** For an operand whose own `==` is never asked. */
  value(expr: Expr): Expr {
    return toPlain(this.term(expr), this.#context, true);
  }

  term(expr: Expr): Term {
    switch (expr.kind) {
      case "ident":
        return this.#bindings.get(expr.name) ?? plainTerm(expr);
      case "select":
      case "has":
        return this.#select(expr);
      case "index":
        return this.#index(expr);
      case "binary":
        return this.#binary(expr);
      case "conditional": {
        const branches = [expr.ifTrue, expr.ifFalse].map((branch) => this.#start(branch));
        const { exprs, shape } = this.#alike(branches);
        const [ifTrue, ifFalse] = exprs as [Expr, Expr];
        return { expr: { ...expr, condition: this.value(expr.condition), ifTrue, ifFalse }, shape };
      }
      case "list":
        return this.#list(expr);
      case "call":
        return this.#call(expr);
      case "macro":
        return this.#macro(expr);
      default:
        return plainTerm(mapChildren(expr, (child) => toPlain(this.term(child), this.#context)));
    }
  }

  /** The start of a chain of fields, or a branch. There the server strips an optional's value of its schema. */
  #start(expr: Expr): Term {
    const term = this.term(expr);
    return expr.kind === "select" || expr.kind === "index" ? term : this.#kept(term);
  }

  #kept(term: Term): Term {
    const { shape } = term;
    if (shape.kind !== "optional" || !isCollection(nodeOf(shape.value)) || isPlain(shape)) return term;
    throw new NoTranslation(
      "it hands on an optional object, map or list, which the server then reads without its schema",
      "Test for it with has() instead.",
    );
  }

  /** Terms of which any may turn out to be the value, brought to one shape. */
  #alike(terms: readonly Term[]): { exprs: Expr[]; shape: Shape } {
    const [first, ...others] = terms.filter((term) => !isEmpty(term)).map(({ shape }) => shape);
    if (others.every((other) => first && sameShape(first, other)))
      return { exprs: terms.map(({ expr }) => expr), shape: first ?? PLAIN };
    const mayBeUnordered = terms.some(({ shape }) => isList(shape) && !isConvertible(shape));
    return {
      exprs: terms.map((term) => toPlain(term, this.#context, mayBeUnordered)),
      shape: mayBeUnordered ? { kind: "list", item: PLAIN, mayBeUnordered } : PLAIN,
    };
  }

  #select(expr: ExprOf<"select" | "has">): Term {
    const owner = this.#start(expr.operand);
    if (owner.shape.kind === "plain") return plainTerm({ ...expr, operand: owner.expr });
    const member = memberOf(inOptional(owner.shape), expr.field);
    if (owner.shape.kind !== "optional") {
      if (expr.kind === "has") return plainTerm(isSet(owner.expr, member));
      if (!expr.optional) return read(owner.expr, member);
    }
    let found = fieldOf(owner.expr, member.name, true);
    if (member.isNullable) found = cel`${orNull(found)} == null ? optional.none() : ${found}`;
    return expr.kind === "has" ? plainTerm(cel`${found}.hasValue()`) : { expr: found, shape: optionalOf(member.shape) };
  }

  #index(expr: ExprOf<"index">): Term {
    const owner = this.#start(expr.operand);
    const element = elementOf(inOptional(owner.shape));
    const optional = expr.optional || owner.shape.kind === "optional";
    return {
      expr: { ...expr, operand: owner.expr, index: this.value(expr.index), optional },
      shape: optional ? optionalOf(element) : element,
    };
  }

  #binary(expr: ExprOf<"binary">): Term {
    const [context, left, right] = [this.#context, this.term(expr.left), this.term(expr.right)];
    if (expr.operator === "==") return plainTerm(equals(left, right, context));
    if (expr.operator === "!=") return plainTerm(not(equals(left, right, context)));
    if (expr.operator === "in") {
      if (isList(right.shape)) return plainTerm(contains(this.#shared(right), left, context));
      // Refuses an object, whose names would need escaping.
      elementOf(right.shape);
      return plainTerm({ ...expr, left: toPlain(left, context), right: right.expr });
    }
    if (expr.operator === "+" && (isList(left.shape) || isList(right.shape))) return this.#joined(left, right);
    return plainTerm({ ...expr, left: toPlain(left, context), right: toPlain(right, context) });
  }

  #shared(list: Term): Term {
    const { expr } = list;
    const isShared =
      expr.kind === "list" &&
      expr.items.length <= SHARED_LIST.mostItems &&
      expr.items.every(({ value }) => value.kind === "literal") &&
      printExpression(expr).length >= SHARED_LIST.leastLength;
    return isShared ? { ...list, expr: this.#context.variables.share([this.#context.listName], expr) } : list;
  }

  /** A list of the object stays one when another is added, and reads the new items by its own schema. */
  #joined(left: Term, right: Term): Term {
    const [context, node] = [this.#context, nodeOf(left.shape)];
    const [mine, theirs] = [elementOf(left.shape), elementOf(right.shape)];
    const hasScalars = isPlain(mine) && isPlain(theirs) && !isCollection(node?.items);
    if (node?.listType === "set" && hasScalars && hasNoRepeats(right)) {
      const item = context.fresh("item");
      return { ...left, expr: cel`${left.expr} + ${right.expr}.filter(${item}, !(${item} in ${left.expr}))` };
    }
    if ((node && isUnordered(node)) || (left.shape.kind === "list" && left.shape.mayBeUnordered)) {
      const hint = "To join the lists as they are, write a.map(x, x) + b.";
      throw new NoTranslation("it adds to a set or a keyed list, where the server merges the items", hint);
    }
    if (
      node &&
      !isPlain(mine) &&
      (!isCollection(node.items) || !sameShape(mine, theirs)) &&
      node.items?.type !== "number"
    )
      throw new NoTranslation("it adds to a list whose schema the server would apply to the new items");
    if (sameShape(mine, theirs))
      return { expr: cel`${left.expr} + ${right.expr}`, shape: { kind: "list", item: mine } };
    const sum = cel`${toPlain(left, context)} + ${toPlain(right, context, true)}`;
    return { expr: sum, shape: { kind: "list", item: PLAIN } };
  }

  #list(expr: ExprOf<"list">): Term {
    const terms = expr.items.map(({ value }) => this.term(value));
    const hasOptionals = expr.items.some(({ optional }) => optional);
    const { exprs, shape } = hasOptionals
      ? { exprs: terms.map((term) => toPlain(term, this.#context)), shape: PLAIN }
      : this.#alike(terms);
    const items = expr.items.map((item, index) => ({ ...item, value: exprs[index] as Expr }));
    return { expr: { ...expr, items }, shape: { kind: "list", item: shape } };
  }

  #call(expr: ExprOf<"call">): Term {
    const isQualified = expr.target?.kind === "ident" && !this.#bindings.has(expr.target.name);
    const name = isQualified ? `${printExpression(expr.target as Expr)}.${expr.name}` : expr.name;
    const operands = (isQualified ? expr.args : childrenOf(expr)).map((operand) => this.term(operand));
    const withOperands = (exprs: Expr[], shape: Shape): Term => ({
      expr:
        expr.target && !isQualified
          ? { ...expr, target: exprs[0] as Expr, args: exprs.slice(1) }
          : { ...expr, args: exprs },
      shape,
    });
    const [first = plainTerm(expr), second = first] = operands;
    const asTheyAre = (shape: Shape): Term =>
      withOperands([first.expr, ...operands.slice(1).map((term) => toPlain(term, this.#context))], shape);
    const isWhole = isList(first.shape) || isCollection(nodeOf(first.shape));
    if ((isWhole && (name === "size" || name === "type")) || name === "hasValue") return asTheyAre(PLAIN);
    if (name === "dyn") return asTheyAre(first.shape);
    if (name === "value") return asTheyAre(inOptional(first.shape));
    if (name === "optional.of") return asTheyAre(optionalOf(first.shape));
    if (name === "optional.ofNonZeroValue" && isWhole) {
      if (first.shape.kind === "list" && isConvertible(first.shape)) return asTheyAre(optionalOf(first.shape));
      throw new NoTranslation("it asks whether a part of the object is zero, which the server never finds it to be");
    }
    if (isWhole && (name === "first" || name === "last")) return asTheyAre(optionalOf(elementOf(first.shape)));
    if (isWhole && (name === "slice" || name === "reverse"))
      return asTheyAre({ kind: "list", item: elementOf(first.shape) });
    if (name === "or") {
      const { exprs, shape } = this.#alike(operands);
      return withOperands(exprs, shape);
    }
    if (name === "orValue" && first.shape.kind === "optional") {
      const inner = { ...first, shape: first.shape.value };
      if (isEmpty(second) || sameShape(inner.shape, second.shape))
        return withOperands([first.expr, second.expr], inner.shape);
      const mayBeUnordered = [inner, second].some(({ shape }) => isList(shape) && !isConvertible(shape));
      return withOperands(
        operands.map((term) => toPlain(term, this.#context, mayBeUnordered)),
        mayBeUnordered ? { kind: "list", item: PLAIN, mayBeUnordered } : PLAIN,
      );
    }
    // These two compare their argument with the items, and so ask for its own `==`.
    const asksEquality = (index: number): boolean => index > 0 && /^(?:i|lastI)ndexOf$/.test(name);
    return withOperands(
      operands.map((term, index) => toPlain(term, this.#context, !asksEquality(index))),
      PLAIN,
    );
  }

  #macro(expr: ExprOf<"macro">): Term {
    const range = this.term(expr.target);
    const isOptional = expr.name === "optMap" || expr.name === "optFlatMap";
    const element = isOptional ? inOptional(range.shape) : elementOf(range.shape);
    const isOverKeys = !isOptional && nodeOf(range.shape)?.values !== undefined;
    const shapes = expr.variables.length === 2 ? [PLAIN, element] : [isOverKeys ? PLAIN : element];
    const bindings = new Map(this.#bindings);
    const variables = expr.variables.map((name, index) => {
      const variable = GLOBALS.includes(name) ? this.#context.fresh(name) : ident(name);
      bindings.set(name, this.#kept({ expr: variable, shape: shapes[index] as Shape }));
      return printExpression(variable);
    });
    const inside = new Translator(this.#context, bindings);
    const terms = expr.args.map((arg) => inside.term(arg));
    const body = terms.at(-1) as Term;
    const keepsBody = isOptional || expr.name === "map" || expr.name === "transformList";
    const args = terms.map((term) => (keepsBody && term === body ? term.expr : toPlain(term, this.#context)));
    const macro = { ...expr, target: range.expr, variables, args };
    if (isOptional)
      return this.#kept({ expr: macro, shape: expr.name === "optMap" ? optionalOf(body.shape) : body.shape });
    if (keepsBody) return { expr: macro, shape: { kind: "list", item: body.shape } };
    const keepsItems = expr.name === "filter" || expr.name === "sortBy";
    return { expr: macro, shape: keepsItems ? { kind: "list", item: shapes[0] as Shape } : PLAIN };
  }
}

/** Throws `NoTranslation`. */
export function translateExpression(expr: Expr, bindings: Bindings, context: Context): Expr {
  return withNoGuesses(new Translator(context, bindings).value(expr));
}
