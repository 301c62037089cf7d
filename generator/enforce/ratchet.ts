import type { Expr } from "../cel/ast.ts";
import type { Structural } from "../crd/structural.ts";
import { sameKeys } from "./equality.ts";
import type { Context } from "./names.ts";
import { and, cel, fieldOf, hasKey, listOf, not, or, text } from "./syntax.ts";
import { keepsUnknownFields } from "./terms.ts";

/** Whether a node holds one that passes a test, where the server pairs the new value with the old. */
function reaches(node: Structural, test: (node: Structural) => boolean): boolean {
  const children = [...node.properties.values(), node.values, node.listType === "map" && node.items];
  return test(node) || children.some((child) => child && reaches(child, test));
}

const isKeyed = (node: Structural): boolean => node.listType === "map";
const isOpen = (node: Structural): boolean => !node.items && !node.intOrString && keepsUnknownFields(node);

/** As JSON, but for the order of keyed lists. */
function sameInAnyOrder(value: Expr, old: Expr, node: Structural, context: Context): Expr {
  if (!reaches(node, isKeyed)) return cel`${value} == ${old}`;
  const entry = context.fresh(node.items ? "item" : "key");
  const [mine, theirs] = [cel`${value}[${entry}]`, cel`${old}[${entry}]`];
  const keyed = [...node.properties].filter(([, field]) => reaches(field, isKeyed));
  let isSame: Expr;
  if (node.items) {
    const other = context.fresh("other");
    const isPair = and(
      reaches(node.items, isKeyed) && sameKeys(node, entry, other),
      sameInAnyOrder(entry, other, node.items, context),
    );
    isSame = cel`${old}.exists(${other}, ${isPair})`;
  } else if (node.values) isSame = and(cel`${entry} in ${old}`, sameInAnyOrder(mine, theirs, node.values, context));
  else {
    const isKeyedField = cel`${entry} in ${listOf(keyed.map(([name]) => text(name)))}`;
    isSame = and(cel`${entry} in ${old}`, or(isKeyedField, cel`${mine} == ${theirs}`));
  }
  const whole = and(
    cel`size(${value}) == size(${old})`,
    cel`${value}.all(${entry}, ${isSame})`,
    ...keyed.map(([name, field]) =>
      or(not(hasKey(value, name)), sameInAnyOrder(fieldOf(value, name), fieldOf(old, name), field, context)),
    ),
  );
  return node.nullable ? cel`${value} == null || ${old} == null ? ${value} == ${old} : ${whole}` : whole;
}

/** The server cannot pair a field that the schema lacks, so it takes a value that holds one for changed. */
function holdsNoUnknownField(value: Expr, node: Structural, context: Context): Expr {
  const entry = context.fresh(node.items ? "item" : "key");
  const element = node.items ?? node.values;
  const inside = element && holdsNoUnknownField(node.items ? entry : cel`${value}[${entry}]`, element, context);
  const names = [...node.properties.keys()];
  const fields = [...node.properties].flatMap(([name, field]) =>
    reaches(field, isOpen)
      ? or(not(hasKey(value, name)), holdsNoUnknownField(fieldOf(value, name), field, context))
      : [],
  );
  const own =
    names.length > 0 ? cel`${value}.all(${entry}, ${entry} in ${listOf(names.map(text))})` : cel`${value} == {}`;
  return or(
    node.type ? node.nullable && cel`${value} == null` : cel`type(${value}) != map`,
    inside ? cel`${value}.all(${entry}, ${inside})` : and(isOpen(node) && own, ...fields),
  );
}

/** Whether the server would call a value unchanged, and so let it fail a rule. `old` is null if there is none. */
export function unchanged(value: Expr, old: Expr, node: Structural, context: Context): Expr {
  const isReordered = reaches(node, isKeyed) && and(cel`${old} != null`, sameInAnyOrder(value, old, node, context));
  return and(
    or(cel`${value} == ${old}`, isReordered),
    reaches(node, isOpen) && holdsNoUnknownField(value, node, context),
  );
}
