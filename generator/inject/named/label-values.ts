import { quoteString } from "../../cel/print.ts";
import { type Json, stringAt, valueAt } from "../../common/json.ts";
import type { Label } from "../../config/labels.ts";
import { childSchema, type SchemaPath, schemaAt } from "../../crd/path.ts";
import type { SchemaSite } from "../../crd/sites.ts";
import type { Schema } from "../../crd/types.ts";
import { budgetAt } from "./budget.ts";
import { combinations } from "./cases.ts";
import { asStored, type Field, fieldsOf, listed, pathsOf, REQUIREMENT } from "./fields.ts";
import type { Clause, Translation } from "./kind.ts";
import { nullTests } from "./ways.ts";
import { type DigitTest, digitTest } from "./whole-numbers.ts";

/** The strings at a target, and how a rule tells there whether one is a whole number. */
interface Texts {
  schema: Schema;
  digits: DigitTest;
}

function takes({ values }: Label, value: Json, { digits }: Texts): boolean {
  if (typeof value !== "string") return false;
  return values ? values.includes(value) : /^\d+$/.test(value) && value.length <= digits.longest;
}

/** Values that a label takes, the first among them, and near misses. */
function valuesToTry({ values }: Label, { schema, digits }: Texts): Json[] {
  const blanks = schema.nullable ? [null] : [];
  const [first = ""] = values ?? [];
  if (values) return [...new Set([...values, "", `${first}x`, first.toUpperCase()]), ...blanks];
  return ["16", "0", "", "-1", "+1", "1.5", "x", ...digits.samples, ...blanks];
}

function testOf({ values }: Label, value: string, { schema, digits }: Texts): string {
  if (values) return `${value} in [${values.map(quoteString).join(", ")}]`;
  return [...(schema.nullable ? [nullTests(value)[0]] : []), ...digits.terms(value)].join(" && ");
}

function clauseOf(label: Label, template: string, test: string): Clause {
  const key = quoteString(label.key);
  const message = `label ${key} must be ${label.values ? listed(label.values.map(quoteString), "or") : "a whole number"}`;
  return { template, values: { key, test }, message };
}

function inMap(label: Label, path: SchemaPath, text: Texts): Translation {
  return {
    path,
    clauses: [clauseOf(label, "values-map", testOf(label, `self[${quoteString(label.key)}]`, text))],
    reads: [[]],
    mayErr: !label.values && text.digits.mayErr === true,
    cases: () =>
      [{ other: "x" }, ...valuesToTry(label, text).map((one) => ({ [label.key]: one }))].map((value) => ({ value })),
    holds({ value }) {
      const given = valueAt(value, [label.key]);
      return given === undefined || takes(label, given, text);
    },
  };
}

function inRequirement(label: Label, path: SchemaPath, fields: Field[], text: Texts): Translation {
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
    mayErr: !label.values && text.digits.mayErr === true,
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

/** Half of what all the rules of a CRD may cost, in units of what one may. */
const RULES_TO_SPARE = 5;

/** `integers` rules share the budget, and each runs on every string at the path. */
function textsAt(root: Schema, path: SchemaPath, schema: Schema, integers: number): Texts {
  const budget = budgetAt({ root, path, schema }) * Math.min(1, RULES_TO_SPARE / integers);
  return { schema, digits: digitTest(schema, budget) };
}

/** `enforceValues` at a target: a map of strings, or a `key` with an `operator` and `values` beside it. */
export function labelValues(site: SchemaSite, integers: number): ((label: Label) => Translation) | undefined {
  const { path, schema } = site;
  const root = site.version.schema;
  const entry = childSchema(schema, { kind: "values" });
  if (entry) {
    return entry.type === "string" ? (label) => inMap(label, path, textsAt(root, path, entry, integers)) : undefined;
  }
  const [above, last] = [path.slice(0, -1), path.at(-1)];
  const parent = schemaAt(root, above) ?? {};
  const text = parent.properties?.values?.items;
  const fits = last?.kind === "property" && last.name === "key" && parent.properties?.operator?.type === "string";
  if (!fits || text?.type !== "string") return undefined;
  const fields = fieldsOf({ schema: parent, path: above, hasStatusSubresource: false }, REQUIREMENT).map(asStored);
  const texts = textsAt(root, [...above, { kind: "property", name: "values" }, { kind: "items" }], text, integers);
  return (label) => inRequirement(label, above, fields, texts);
}
