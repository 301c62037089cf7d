import type { Expr } from "../cel/ast.ts";
import { escapeProperty, unescapeProperty } from "../crd/cel-names.ts";
import type { Structural } from "../crd/structural.ts";
import { firstVersionWith } from "../kube/versions.ts";
import { needsConversion } from "./conversions.ts";
import type { Context } from "./names.ts";
import { and, cel, fieldOf, hasKey, listOf, NoTranslation, not, or, text } from "./syntax.ts";
import {
  elementOf,
  isCollection,
  isConvertible,
  isPlain,
  isUnordered,
  jsonShape,
  keepsUnknownFields,
  nodeOf,
  PLAIN,
  readsUnlikeJson,
  type Shape,
  someNode,
  type Term,
  toPlain,
} from "./terms.ts";

// In a CRD, the left side of `==` says how two values are compared: a set or a keyed list in any order, a time by its
// instant, a null field as an absent one. A policy compares JSON, so each of these is spelt out.

/** The order of a list counts for nothing on the right side. */
function comparesAsJson(shape: Shape, side: "left" | "right"): boolean {
  if (shape.kind === "plain") return true;
  if (shape.kind === "optional") return comparesAsJson(shape.value, side);
  if (shape.kind === "list") return !(shape.mayBeUnordered && side === "left") && comparesAsJson(shape.item, side);
  return !someNode(shape.node, (node) => readsUnlikeJson(node) || (side === "left" && isUnordered(node)));
}

const hasNullableField = ({ properties }: Structural): boolean => [...properties.values()].some((one) => one.nullable);
const hasUnknownFields = (node: Structural): boolean => isCollection(node) && keepsUnknownFields(node);

function isNull({ expr }: Term): boolean {
  return expr.kind === "literal" && expr.type === "null";
}

function mayBeNull({ shape }: Term): boolean {
  return shape.kind === "json" && shape.mayBeNull;
}

function knownToBeSet({ expr, shape }: Term): Term {
  return { expr, shape: shape.kind === "json" ? { ...shape, mayBeNull: false } : shape };
}

function element(of: Term, expr: Expr): Term {
  return { expr, shape: elementOf(of.shape) };
}

function sameSize(left: Term, right: Term): Expr {
  return cel`size(${left.expr}) == size(${right.expr})`;
}

/** Whether two items of a keyed list have the same keys. */
export function sameKeys({ listMapKeys }: Structural, item: Expr, other: Expr): Expr {
  return and(...listMapKeys.map((key) => cel`${fieldOf(item, key, true)} == ${fieldOf(other, key, true)}`));
}

function setsEqual(left: Term, right: Term, { items }: Structural, context: Context): Expr {
  if (!items || isCollection(items) || needsConversion(items))
    throw new NoTranslation("it compares a set of objects, lists, times or fractions, which the server gets wrong");
  const item = context.fresh("item");
  return and(sameSize(left, right), cel`${toPlain(right, context, true)}.all(${item}, ${item} in ${left.expr})`);
}

function keyedListsEqual(left: Term, right: Term, node: Structural, context: Context): Expr {
  const escaped = node.listMapKeys.find((key) => (escapeProperty(key) ?? key) !== key);
  if (escaped) throw new NoTranslation(`it compares a list keyed by "${escaped}", which the server gets wrong`);
  const [mine, theirs] = [context.fresh("item"), context.fresh("other")];
  const isSame = and(sameKeys(node, mine, theirs), compare(element(left, mine), element(right, theirs), context));
  return and(sameSize(left, right), cel`${right.expr}.all(${theirs}, ${left.expr}.exists(${mine}, ${isSame}))`);
}

function listsEqual(left: Term, right: Term, context: Context): Expr {
  const item = context.fresh("item");
  if (context.kubernetes.has("celTwoVariableMacros")) {
    const index = context.fresh("index");
    const isSame = compare(element(left, item), element(right, cel`${right.expr}[${index}]`), context);
    return and(sameSize(left, right), cel`${left.expr}.all(${index}, ${item}, ${isSame})`);
  }
  const node = nodeOf(elementOf(left.shape));
  const isEquivalence = node && !someNode(node, (one) => hasNullableField(one) || hasUnknownFields(one));
  if (!isEquivalence || node !== nodeOf(elementOf(right.shape))) {
    throw new NoTranslation(
      "it compares two lists item by item, and a policy cannot count their items",
      `It can from Kubernetes ${firstVersionWith("celTwoVariableMacros")}: raise "kubernetes" if your clusters allow.`,
    );
  }
  // With no index to go by, each item is replaced by its likeness to every item of the first list.
  const other = context.fresh("other");
  const likeness = cel`${left.expr}.map(${other}, ${compare(element(left, other), element(left, item), context)})`;
  return cel`${left.expr}.map(${item}, ${likeness}) == ${right.expr}.map(${item}, ${likeness})`;
}

function mapsEqual(left: Term, right: Term, context: Context): Expr {
  const key = context.fresh("key");
  const [mine, theirs] = [left, right].map((map) => element(map, cel`${map.expr}[${key}]`)) as [Term, Term];
  const isSame = and(cel`${key} in ${right.expr}`, compare(mine, theirs, context));
  return and(sameSize(left, right), cel`${left.expr}.all(${key}, ${isSame})`);
}

function fieldsEqual(left: Term, right: Term, name: string, field: Structural, context: Context): Expr {
  const shape = jsonShape(field);
  const [mine, theirs] = [fieldOf(left.expr, name), fieldOf(right.expr, name)];
  const theyHave = and(hasKey(right.expr, name), field.nullable && cel`${theirs} != null`);
  const theirShape = right.shape.kind === "plain" ? PLAIN : shape;
  const isSame = and(theyHave, compare({ expr: mine, shape }, { expr: theirs, shape: theirShape }, context));
  const ifNull = context.kubernetes.has("celNullFieldEquality") ? not(theyHave) : cel`false`;
  return or(not(hasKey(left.expr, name)), field.nullable ? cel`${mine} == null ? ${ifNull} : ${isSame}` : isSame);
}

function objectsEqual(left: Term, right: Term, node: Structural, context: Context): Expr {
  const names = [...node.properties.keys()];
  const hasQuirks = hasNullableField(node) || keepsUnknownFields(node);
  const isAlike = right.shape.kind === "plain" ? !hasQuirks : nodeOf(right.shape) === node;
  if (!isAlike || names.some((name) => unescapeProperty(name) !== name))
    throw new NoTranslation("it compares objects that the server reads in different ways");
  const special = [...node.properties].filter(([, one]) => one.nullable || !comparesAsJson(jsonShape(one), "left"));
  const key = context.fresh("key");
  const isAmong = (some: readonly string[]): Expr | false =>
    some.length > 0 && cel`${key} in ${listOf(some.map(text))}`;
  const [theyHave, isSame] = [cel`${key} in ${right.expr}`, cel`${left.expr}[${key}] == ${right.expr}[${key}]`];
  const isKnown = isAmong(names);
  // The server compares an unknown field only if both sides have it.
  const others = keepsUnknownFields(node)
    ? cel`${theyHave} ? ${isSame} : ${isKnown ? not(isKnown) : cel`true`}`
    : and(theyHave, isSame);
  return and(
    sameSize(left, right),
    (special.length < names.length || keepsUnknownFields(node)) &&
      cel`${left.expr}.all(${key}, ${or(isAmong(special.map(([name]) => name)), others)})`,
    ...special.map(([name, field]) => fieldsEqual(left, right, name, field, context)),
  );
}

function optionalsEqual(left: Term, right: Term, context: Context): Expr {
  const [mine, theirs] = [left, right].map(({ expr, shape }) => ({
    expr: cel`${expr}.value()`,
    shape: shape.kind === "optional" ? shape.value : shape,
  })) as [Term, Term];
  const isSame = and(cel`${right.expr}.hasValue()`, equals(mine, theirs, context));
  return cel`${left.expr}.hasValue() ? ${isSame} : !${right.expr}.hasValue()`;
}

function compare(left: Term, right: Term, context: Context): Expr {
  const isJson = comparesAsJson(left.shape, "left") && comparesAsJson(right.shape, "right");
  if (isJson || isNull(left) || isNull(right)) return cel`${left.expr} == ${right.expr}`;
  if (isConvertible(left.shape) && isConvertible(right.shape, true))
    return cel`${toPlain(left, context)} == ${toPlain(right, context, true)}`;
  if (left.shape.kind === "optional" || right.shape.kind === "optional") return optionalsEqual(left, right, context);
  if (mayBeNull(left) || mayBeNull(right)) {
    const isSame = compare(knownToBeSet(left), knownToBeSet(right), context);
    return cel`${left.expr} == null || ${right.expr} == null ? ${left.expr} == ${right.expr} : ${isSame}`;
  }
  if (left.shape.kind === "list" && !left.shape.mayBeUnordered) return listsEqual(left, right, context);
  const node = nodeOf(left.shape);
  if (!isCollection(node) || (node.items && node.preservesUnknown) || (isPlain(left.shape) && !nodeOf(right.shape)))
    throw new NoTranslation("it compares values that the server reads in different ways");
  if (node.listType === "set") return setsEqual(left, right, node, context);
  if (node.listType === "map") return keyedListsEqual(left, right, node, context);
  if (node.items) return listsEqual(left, right, context);
  return node.values ? mapsEqual(left, right, context) : objectsEqual(left, right, node, context);
}

/** A rule's `left == right`. */
export function equals(left: Term, right: Term, context: Context): Expr {
  const isSame = compare(left, right, context);
  const node = nodeOf(left.shape);
  if (!node || node !== nodeOf(right.shape) || comparesAsJson(left.shape, "left") || isConvertible(left.shape))
    return isSame;
  const equalsItself = context.kubernetes.has("celNullFieldEquality") || !someNode(node, hasNullableField);
  // Most values that are compared have not changed at all, which is far cheaper to find.
  return or(equalsItself && cel`${left.expr} == ${right.expr}`, isSame);
}

/** A rule's `wanted in list`. A list of the object compares its item with the wanted value, any other the other way. */
export function contains(list: Term, wanted: Term, context: Context): Expr {
  const item = element(list, context.fresh("item"));
  const [left, right] = list.shape.kind === "json" ? [item, wanted] : [wanted, item];
  if (comparesAsJson(left.shape, "left") && comparesAsJson(right.shape, "right"))
    return cel`${wanted.expr} in ${list.expr}`;
  return cel`${list.expr}.exists(${item.expr}, ${compare(left, right, context)})`;
}
