import { quoteString } from "../../cel/print.ts";
import { type Json, stringAt, valueAt } from "../../common/json.ts";
import type { Label } from "../../config/labels.ts";
import { childSchema, type SchemaPath, schemaAt } from "../../crd/path.ts";
import type { SchemaSite } from "../../crd/sites.ts";
import type { Schema } from "../../crd/types.ts";
import { combinations } from "./cases.ts";
import { type Field, fieldsOf, listed, pathsOf, REQUIREMENT } from "./fields.ts";
import type { Translation } from "./kind.ts";

function takes({ values }: Label, value: Json): boolean {
  return values ? values.includes(value as string) : /^\d+$/.test(value as string);
}

/** Values that a label takes, the first among them, and near misses. */
function valuesToTry({ values }: Label): string[] {
  if (!values) return ["16", "0", "", "-1", "+1", "1.5", "1x", "x", ":"];
  const [first = ""] = values;
  return [...new Set([...values, "", `${first}x`, first.toUpperCase()])];
}

/** A pattern is priced by the longest value. Where there is none, `uint()` does its work, and errs on "1x". */
function isBounded(text: Schema): boolean {
  return text.maxLength !== undefined || text.enum !== undefined;
}

function clauseOf(label: Label, text: Schema, template: string, values: object): Translation["clauses"] {
  const literals = label.values?.map(quoteString);
  const key = quoteString(label.key);
  const message = `label ${key} must be ${literals ? listed(literals, "or") : "a whole number"}`;
  return [
    { template, values: { ...values, key, allowed: literals?.join(", ") ?? "", bounded: isBounded(text) }, message },
  ];
}

function inMap(label: Label, path: SchemaPath, text: Schema): Translation {
  return {
    path,
    clauses: clauseOf(label, text, "values-map", {}),
    reads: [[]],
    mayErr: !isBounded(text),
    cases: () =>
      [{ other: "x" }, ...valuesToTry(label).map((one) => ({ [label.key]: one }))].map((value) => ({ value })),
    holds({ value }) {
      const given = valueAt(value, [label.key]);
      return given === undefined || takes(label, given);
    },
  };
}

function inRequirement(label: Label, path: SchemaPath, fields: Field[], text: Schema): Translation {
  const [key, operator, values] = fields as [Field, Field, Field];
  const [good = "", ...others] = valuesToTry(label);
  const choices = new Map<Field, Json[]>([
    [key, [label.key, `${label.key}x`]],
    [operator, ["In", "NotIn"]],
    [values, [[good, "x y"], []]],
  ]);
  return {
    path,
    clauses: clauseOf(label, text, "values-list", { optional: fields.filter((field) => !field.isAlwaysSet) }).map(
      (clause) => ({ ...clause, field: [values.name] }),
    ),
    reads: pathsOf(fields),
    mayErr: !isBounded(text),
    cases: () =>
      [
        ...combinations(fields, fields, (field) => choices.get(field) ?? []),
        ...[good, ...others].map((one) => ({ key: label.key, operator: "In", values: [one] })),
      ].map((value) => ({ value })),
    holds({ value }) {
      const given = valueAt(value, ["values"]);
      const applies = stringAt(value, ["key"]) === label.key && stringAt(value, ["operator"]) === "In";
      return !applies || !Array.isArray(given) || given.every((one) => takes(label, one));
    },
  };
}

/** `enforceValues` at a target: a map of strings, or a `key` with an `operator` and `values` beside it. */
export function labelValues(site: SchemaSite): ((label: Label) => Translation) | undefined {
  const { path, schema } = site;
  const entry = childSchema(schema, { kind: "values" });
  if (entry) return entry.type === "string" ? (label) => inMap(label, path, entry) : undefined;
  const [above, last] = [path.slice(0, -1), path.at(-1)];
  const parent = schemaAt(site.version.schema, above) ?? {};
  const text = parent.properties?.values?.items;
  const fits = last?.kind === "property" && last.name === "key" && parent.properties?.operator?.type === "string";
  if (!fits || text?.type !== "string") return undefined;
  const fields = fieldsOf({ schema: parent, path: above, hasStatusSubresource: false }, REQUIREMENT);
  return (label) => inRequirement(label, above, fields, text);
}
