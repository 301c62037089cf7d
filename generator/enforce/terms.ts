import type { Expr } from "../cel/ast.ts";
import { escapeProperty, unescapeProperty } from "../crd/cel-names.ts";
import { resourceView } from "../crd/cel-types.ts";
import { derived, type Structural, withProperties } from "../crd/structural.ts";
import { isTypedFormat } from "../crd/walk.ts";
import { convert, needsConversion } from "./conversions.ts";
import type { Context } from "./names.ts";
import { and, cel, fieldOf, hasKey, NoTranslation } from "./syntax.ts";

// A rule in a CRD sees values through their schema, and a policy sees bare JSON. A term is an expression of the policy,
// with what must still be done to its value before it behaves as the rule's does.

export type Shape =
  /** It behaves alike in both. */
  | { kind: "plain" }
  /** The JSON of a schema node. `mayBeNull` is false for a nullable one that is known to be set. */
  | { kind: "json"; node: Structural; mayBeNull: boolean }
  /** A list that the rule has made. With `mayBeUnordered`, it is on some paths a set or a keyed list instead. */
  | { kind: "list"; item: Shape; mayBeUnordered?: boolean }
  | { kind: "optional"; value: Shape };

export interface Term {
  expr: Expr;
  shape: Shape;
}

export const PLAIN: Shape = { kind: "plain" };

export function plainTerm(expr: Expr): Term {
  return { expr, shape: PLAIN };
}

function withOpenMetadata(node: Structural): Structural {
  const view = resourceView(node);
  const metadata = { ...view.properties.get("metadata")?.schema, "x-kubernetes-preserve-unknown-fields": true };
  return withProperties(view, { metadata });
}

/** A resource has fields that its schema leaves out, and its metadata has more still. */
export function jsonShape(node: Structural, mayBeNull = false, isResource = node.embedded): Shape {
  return { kind: "json", node: isResource ? derived(node, withOpenMetadata) : node, mayBeNull };
}

export function nodeOf(shape: Shape): Structural | undefined {
  return shape.kind === "json" ? shape.node : undefined;
}

export function isCollection(node: Structural | undefined): node is Structural {
  return node?.type === "object" || node?.type === "array";
}

export function isUnordered({ listType }: Structural): boolean {
  return listType === "set" || listType === "map";
}

export function keepsUnknownFields(node: Structural): boolean {
  return !node.values && (node.preservesUnknown || node.embedded || node.allowsOtherKeys === true);
}

export function someNode(node: Structural, test: (node: Structural) => boolean): boolean {
  const children = [...node.properties.values(), node.items, node.values];
  return test(node) || children.some((child) => child && someNode(child, test));
}

/** Whether `==` finds other values in a node than its JSON has. */
export function readsUnlikeJson(node: Structural): boolean {
  if (node.type === "string") return isTypedFormat(node.format);
  const hasOddField = [...node.properties].some(([name, field]) => field.nullable || unescapeProperty(name) !== name);
  return hasOddField || (isCollection(node) && keepsUnknownFields(node));
}

/** The shape of what a list or a map holds. */
export function elementOf(shape: Shape): Shape {
  if (shape.kind === "list") return shape.item;
  if (shape.kind !== "json") return PLAIN;
  const element = shape.node.items ?? shape.node.values;
  if (element) return jsonShape(element, element.nullable);
  throw new NoTranslation("it treats an object as a map", "Name the fields that it reads.");
}

/** Whether a shape's value is the rule's as it stands. With `ignoresOrder`, how its own `==` works does not count. */
export function isPlain(shape: Shape, ignoresOrder = false): boolean {
  if (shape.kind === "plain") return true;
  if (shape.kind === "optional") return isPlain(shape.value, ignoresOrder);
  if (shape.kind === "list") return (ignoresOrder || !shape.mayBeUnordered) && isPlain(shape.item);
  return !someNode(
    shape.node,
    (node) =>
      needsConversion(node) ||
      readsUnlikeJson(node) ||
      (isUnordered(node) && !(ignoresOrder && node === shape.node)) ||
      [...node.properties.keys()].some((name) => escapeProperty(name) !== name),
  );
}

/** Whether `toPlain` can take a shape. */
export function isConvertible(shape: Shape, ignoresOrder = false): boolean {
  if (isPlain(shape, ignoresOrder)) return true;
  if (shape.kind === "optional") return isConvertible(shape.value, ignoresOrder);
  if (shape.kind === "list") return (ignoresOrder || !shape.mayBeUnordered) && isConvertible(shape.item);
  const node = nodeOf(shape) as Structural;
  if (!node.items) return needsConversion(node);
  return (ignoresOrder || !isUnordered(node)) && isConvertible(elementOf(shape));
}

/** An expression that gives the very value that the rule sees. */
export function toPlain({ expr, shape }: Term, context: Context, ignoresOrder = false): Expr {
  if (isPlain(shape, ignoresOrder)) return expr;
  if (!isConvertible(shape, ignoresOrder)) {
    throw new NoTranslation(
      "it passes on a whole object, map or unordered list, which a policy sees otherwise than a CRD does",
      "Use its fields or items one by one.",
    );
  }
  if (shape.kind === "optional") {
    // Not optMap, which before Kubernetes 1.32 does not compile after another macro.
    const value = toPlain({ expr: cel`${expr}.value()`, shape: shape.value }, context, ignoresOrder);
    return cel`${expr}.hasValue() ? optional.of(${value}) : optional.none()`;
  }
  let converted: Expr;
  if (shape.kind === "json" && !shape.node.items) converted = convert(expr, shape.node, context);
  else {
    const item = context.fresh("item");
    converted = cel`${expr}.map(${item}, ${toPlain({ expr: item, shape: elementOf(shape) }, context)})`;
  }
  return shape.kind === "json" && shape.mayBeNull ? cel`${expr} == null ? null : dyn(${converted})` : converted;
}

/** A field as a rule names it. */
interface Member {
  name: string;
  shape: Shape;
  /** A rule takes a null there for an absent field. */
  isNullable: boolean;
}

export function memberOf(owner: Shape, written: string): Member {
  const node = nodeOf(owner);
  if (!node || node.values) return { name: written, shape: elementOf(owner), isNullable: false };
  const name = unescapeProperty(written) ?? written;
  const field = node.properties.get(name);
  if (!field?.type && !field?.intOrString)
    throw new NoTranslation(`it reads ${name}, to which the schema gives no type`);
  return { name, shape: jsonShape(field), isNullable: field.nullable };
}

export function isSet(owner: Expr, { name, isNullable }: Member): Expr {
  return and(hasKey(owner, name), isNullable && cel`${fieldOf(owner, name)} != null`);
}

/** Like a rule, it ends in the error "no such key" if the field is absent or null. */
export function read(owner: Expr, { name, shape, isNullable }: Member): Term {
  const value = fieldOf(owner, name);
  return { expr: isNullable ? cel`${value} != null ? ${value} : ${fieldOf(cel`{}`, name)}` : value, shape };
}
