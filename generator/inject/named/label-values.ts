import { quoteString } from "../../cel/print.ts";
import { type Json, stringAt, valueAt } from "../../common/json.ts";
import type { Label } from "../../config/labels.ts";
import { childSchema, type SchemaPath, schemaAt } from "../../crd/path.ts";
import type { SchemaSite } from "../../crd/sites.ts";
import type { Schema } from "../../crd/types.ts";
import { combinations } from "./cases.ts";
import { asStored, type Field, fieldsOf, listed, pathsOf, REQUIREMENT } from "./fields.ts";
import type { Clause, Translation } from "./kind.ts";
import { nullTests } from "./ways.ts";

function takes({ values }: Label, value: Json, text: Schema): boolean {
  if (typeof value !== "string") return false;
  return values
    ? values.includes(value)
    : /^\d+$/.test(value) && (isBounded(text) || value.length <= DIGIT_PLACES.length);
}

/** Values that a label takes, the first among them, and near misses. */
function valuesToTry({ values }: Label, text: Schema): Json[] {
  const blanks = text.nullable ? [null] : [];
  const [first = ""] = values ?? [];
  if (values) return [...new Set([...values, "", `${first}x`, first.toUpperCase()]), ...blanks];
  const long = [...DIGIT_PLACES.map((place) => `${"9".repeat(place)}:`), "9".repeat(19), "9".repeat(20)];
  return ["16", "0", "", "-1", "+1", "1.5", "x", ...(isBounded(text) ? ["1x"] : long), ...blanks];
}

/** The places of the digits of the largest 64-bit integer. */
const DIGIT_PLACES = Array.from({ length: 19 }, (_, place) => place);

/** A pattern is priced by the longest value. Where there is none, the digits are read one by one. */
function testOf({ values }: Label, value: string, text: Schema): string {
  const isText = text.nullable ? [nullTests(value)[0]] : [];
  if (values) return `${value} in [${values.map(quoteString).join(", ")}]`;
  if (isBounded(text)) return [...isText, `${value}.matches("^[0-9]+$")`].join(" && ");
  const isDigit = `${value}.charAt(i) >= "0" && ${value}.charAt(i) <= "9"`;
  const digits = `[${DIGIT_PLACES.join(", ")}].all(i, i >= size(${value}) || ${isDigit})`;
  return [...isText, `${value} != ""`, `size(${value}) <= ${DIGIT_PLACES.length}`, digits].join(" && ");
}

function isBounded(text: Schema): boolean {
  return text.maxLength !== undefined || text.enum !== undefined;
}

function clauseOf(label: Label, template: string, test: string): Clause {
  const key = quoteString(label.key);
  const message = `label ${key} must be ${label.values ? listed(label.values.map(quoteString), "or") : "a whole number"}`;
  return { template, values: { key, test }, message };
}

function inMap(label: Label, path: SchemaPath, text: Schema): Translation {
  return {
    path,
    clauses: [clauseOf(label, "values-map", testOf(label, `self[${quoteString(label.key)}]`, text))],
    reads: [[]],
    cases: () =>
      [{ other: "x" }, ...valuesToTry(label, text).map((one) => ({ [label.key]: one }))].map((value) => ({ value })),
    holds({ value }) {
      const given = valueAt(value, [label.key]);
      return given === undefined || takes(label, given, text);
    },
  };
}

function inRequirement(label: Label, path: SchemaPath, fields: Field[], text: Schema): Translation {
  const [key, operator, values] = fields as [Field, Field, Field];
  const [good = "", ...others] = valuesToTry(label, text);
  const choices = new Map<Field, Json[]>([
    [key, [label.key, `${label.key}x`]],
    [operator, ["In", "NotIn"]],
    [values, [[good, "x y"], []]],
  ]);
  return {
    path,
    clauses: [{ ...clauseOf(label, "values-list", testOf(label, "v", text)), field: [values.name] }],
    reads: pathsOf(fields),
    cases: () =>
      [
        ...combinations(fields, fields, (field) => choices.get(field) ?? []),
        ...[good, ...others].map((one) => ({ key: label.key, operator: "In", values: [one] })),
      ].map((value) => ({ value })),
    holds({ value }) {
      const given = valueAt(value, ["values"]);
      const applies = stringAt(value, ["key"]) === label.key && stringAt(value, ["operator"]) === "In";
      return !applies || !Array.isArray(given) || given.every((one) => takes(label, one, text));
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
  const fields = fieldsOf({ schema: parent, path: above, hasStatusSubresource: false }, REQUIREMENT).map(asStored);
  return (label) => inRequirement(label, above, fields, text);
}
