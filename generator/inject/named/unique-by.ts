import { type Json, jsonEquals } from "../../common/json.ts";
import { childSchema } from "../../crd/path.ts";
import { unseenChangesOf } from "../../synthesis/typed-values.ts";
import { combinations } from "./cases.ts";
import { checkComparable, comparands } from "./equality.ts";
import { asStored, describeType, fieldsOf, isSet, listed, pathsOf, valueIn } from "./fields.ts";
import { type Subject, type Translation, UnfitRuleError } from "./kind.ts";

export function uniqueBy(names: string[], subject: Subject): Translation {
  const items = subject.schema.type === "array" ? childSchema(subject.schema, { kind: "items" }) : undefined;
  if (!items || describeType(items) !== "an object") {
    const found = items ? `its items are each ${describeType(items)}` : `that is ${describeType(subject.schema)}`;
    const hint = items && "For plain values, a patch can set x-kubernetes-list-type: set.";
    throw new UnfitRuleError([], `this rule is for a list of objects, but ${found}`, hint);
  }
  const { absent } = subject.options;
  const given = fieldsOf({ schema: items, path: subject.path, hasStatusSubresource: false }, names);
  // Only an item that was stored earlier lacks a field that is always set, and it is then left alone.
  const fields = given.map((field, index) => ({
    ...asStored(field),
    isDistinct: absent === "distinct" || field.isAlwaysSet,
    bothWays: checkComparable(subject, field.name, field.schema, [index]),
  }));
  if (!absent && !given.some(({ isAlwaysSet }) => isAlwaysSet)) {
    throw new UnfitRuleError(
      [],
      `an item may have no ${listed(names, "or")}, so "absent" must say whether two such items agree`,
      "Add absent: distinct to allow any number of them, or absent: equal to allow one.",
    );
  }
  const open = given.find(({ schema }) => unseenChangesOf(schema).length > 0);
  if (open) subject.warn(`${open.name} has fields that CEL cannot see, so values that differ may be taken as equal`);
  const keys = subject.schema["x-kubernetes-list-map-keys"];
  const isImplied = Array.isArray(keys) && keys.every((key) => names.includes(key));
  if (isImplied) subject.warn(`the list's keys already keep its items apart, so no rule is added`);
  const clause = {
    template: "unique-by",
    values: { fields, nullable: items.nullable === true },
    message: `no two items may have the same ${listed(names, "and")}`,
  };
  return {
    path: subject.path,
    clauses: isImplied ? [] : [clause],
    reads: pathsOf(fields).map((path) => [{ kind: "items" }, ...path]),
    cases() {
      const allSet = fields.map((field) => ({ ...field, isAlwaysSet: true }));
      const lists = fields.flatMap((field) => {
        const forms = combinations(allSet, [field], ({ schema }) => comparands(subject, schema));
        const [first = {}, last = {}] = [forms[0], forms.at(-1)];
        return [[first], [first, last, first], ...forms.flatMap((one) => forms.map((other) => [one, other]))];
      });
      const withNulls = items.nullable ? lists.map((list) => [null, ...list, null]) : [];
      return [[], ...lists, ...withNulls].map((value) => ({ value }));
    },
    holds({ value }) {
      const objects = (value as Json[]).filter(
        (item) => item !== null && fields.every((field) => !field.isDistinct || isSet(item, field)),
      );
      const rows = objects.map((item) => fields.map((field) => valueIn(item, field) ?? null));
      return rows.every((row, index) => rows.findIndex((other) => jsonEquals(row, other)) === index);
    },
  };
}
