import { type Json, jsonEquals } from "../../common/json.ts";
import { childSchema, formatPath, schemaAt } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import { isTyped } from "../../crd/walk.ts";
import { blanksOf, objectOf } from "./cases.ts";
import { checkComparable, comparands } from "./equality.ts";
import { type Field, fieldOf, knownField, namesOf, valueIn } from "./fields.ts";
import { type Subject, type Translation, UnfitRuleError } from "./kind.ts";

function checkCorrelated({ root, path }: Subject): void {
  const isUnkeyed = (depth: number): boolean =>
    schemaAt(root, path.slice(0, depth))?.["x-kubernetes-list-type"] !== "map";
  const depth = path.findIndex((step, index) => step.kind === "items" && isUnkeyed(index));
  if (depth < 0) return;
  const list = formatPath(path.slice(0, depth));
  throw new UnfitRuleError(
    [],
    `the list ${list} has no keys, so the server cannot tell which old item a new one stands for`,
    `Make ${list} immutable as a whole, or patch in x-kubernetes-list-type: map and x-kubernetes-list-map-keys.`,
  );
}

/** Values with each field on the way there or not, and with different values at its end. */
function formsOf([field, ...rest]: readonly Field[], ends: Json[]): Json[] {
  if (!field) return ends;
  return [...blanksOf(field), ...formsOf(rest, ends)].map((value) => objectOf([[field.name, value]]));
}

/**
 * The server runs a rule with `oldSelf` only where both objects have its node. So the rule goes on the deepest node
 * that no update can add or remove, short of adding or removing a whole item of a list or entry of a map.
 */
export function immutable(written: true | "onceSet", subject: Subject): Translation {
  const { path, schema } = subject;
  checkCorrelated(subject);
  const last = path.at(-1);
  if (last?.kind !== "property") {
    throw new UnfitRuleError(
      [],
      "this rule is for a field",
      last ? "Name a field of the item, or the list or map as a whole." : "Name one, such as spec.",
    );
  }
  if (!isTyped(schema))
    throw new UnfitRuleError([], "CEL cannot see a field that has no type", "Give it one by a patch.");
  const start = path.findLastIndex((step) => step.kind !== "property") + 1;
  const parentAt = (index: number): Subject => {
    const above = path.slice(0, start + index);
    return { ...subject, path: above, schema: schemaAt(subject.root, above) as Schema };
  };
  const names = path.slice(start).flatMap((step) => (step.kind === "property" ? step.name : []));
  const fields = names.map((name, index) => knownField(parentAt(index), name));
  const firstOptional = fields.findIndex((field) => !field.isAlwaysSet);
  const depth = firstOptional < 0 ? fields.length : firstOptional;
  const way = names.slice(depth).map((name, index) => fieldOf(parentAt(depth + index), name, []));
  const optional = way.flatMap((field, index) => (field.isAlwaysSet ? [] : [way.slice(0, index + 1)]));
  const select = (some: readonly Field[]): string => some.map(({ escaped }) => `.${escaped}`).join("");
  const onceSet = written === "onceSet";
  const status = childSchema(subject.root, { kind: "property", name: "status" });
  const startsEmpty = subject.hasStatusSubresource && way[0]?.schema === status && status?.default === undefined;
  if (status && startsEmpty && !onceSet) {
    subject.warn("a new object has no status, so this field can never be set; `immutable: onceSet` allows that");
  }
  const clause = {
    anchor: path.slice(0, start + depth),
    template: "immutable",
    values: {
      guards: optional.map(select),
      value: select(way),
      onceSet,
      bothWays: checkComparable(subject, last.name, schema, []),
    },
    message: `${namesOf(way).join(".") || last.name} is immutable${onceSet && way.length > 0 ? " once set" : ""}`,
    field: namesOf(way),
  };
  return {
    path: path.slice(0, start),
    isAboutUpdates: true,
    clauses: [clause],
    reads: [path.slice(start)],
    cases() {
      const forms = formsOf(fields, comparands(subject, schema));
      return forms.flatMap((old) => forms.map((value) => ({ old, value })));
    },
    holds({ old, value }) {
      const before = valueIn(old, ...fields);
      return (onceSet && before === undefined) || jsonEquals(before, valueIn(value, ...fields));
    },
  };
}
