import { compileRegex } from "../../cel/regex.ts";
import { type Json, stringifyJson } from "../../common/json.ts";
import type { Schema } from "../../crd/types.ts";
import { isIntOrString } from "../../crd/walk.ts";
import { parseSchemaDuration } from "../../kube/formats/duration.ts";
import { parseQuantity } from "../../kube/formats/quantity.ts";
import { parseDuration } from "../../kube/formats/time.ts";
import { createPatternSampler } from "../../synthesis/patterns.ts";
import { combinations } from "./cases.ts";
import { describeType, type Field, fieldsOf, pathsOf, valueIn } from "./fields.ts";
import { type Subject, type Translation, UnfitRuleError } from "./kind.ts";

/** A kind of value that has an order. */
interface Scale {
  noun: string;
  /** Four values in rising order, in which their text is not. */
  samples: readonly Json[];
  /** NaN for a value that is not on the scale. */
  measure(value: Json): number;
}

const NUMBER: Scale = { noun: "number", samples: [2, 9, 10, 11], measure: Number };

const QUANTITY: Scale = {
  noun: "quantity",
  samples: ["0m", "9", "1e1", "1Ki"],
  measure(value) {
    const amount = parseQuantity(String(value));
    return typeof amount === "string" ? Number.NaN : Number(`${amount.digits}e${amount.exponent}`);
  },
};

const DURATION: Scale = {
  noun: "duration",
  samples: ["9s", "59s", "1m", "1h"],
  measure: (value) => Number(parseDuration(String(value)) ?? parseSchemaDuration(String(value))),
};

const TIME: Scale = {
  noun: "time",
  samples: ["2020-01-01T05:00:00+05:00", "2020-01-02T05:00:00+05:00", "2020-01-02T01:00:00Z", "2020-01-04T00:00:00Z"],
  measure: (value) => Date.parse(String(value)),
};

/** Text that only one scale has; "1m" is both a quantity and a duration. */
const MARKS: readonly [Scale, string[]][] = [
  [QUANTITY, ["1Gi", "1Mi", "1G", "1k"]],
  [DURATION, ["1s", "1h", "30s", "1ms"]],
  [TIME, ["2020-01-01T00:00:00Z"]],
];
const FORMATS: Readonly<Record<string, Scale>> = { duration: DURATION, date: TIME, "date-time": TIME };

/** The scale of a string whose format is one that CEL reads by itself. */
function scaleOfFormat({ type, format = "" }: Schema): Scale | undefined {
  return type === "string" && Object.hasOwn(FORMATS, format) ? FORMATS[format] : undefined;
}

function scaleOfPattern(pattern: unknown): Scale | undefined {
  const regex = typeof pattern === "string" ? compileRegex(pattern) : "";
  const fitting = MARKS.filter(([, marks]) => typeof regex !== "string" && marks.some((mark) => regex.test(mark)));
  return fitting.length === 1 ? fitting[0]?.[0] : undefined;
}

function scaleOf(schema: Schema): Scale | undefined {
  if (isIntOrString(schema)) return QUANTITY;
  if (schema.type === "integer" || schema.type === "number") return NUMBER;
  if (schema.type !== "string") return undefined;
  return schema.format === "quantity" ? QUANTITY : (scaleOfFormat(schema) ?? scaleOfPattern(schema.pattern));
}

const SAY_WHICH = "For text, a patch can say what it is: format: duration, date-time or quantity.";
const DATES = ["2020-01-01", "2020-01-02", "2020-01-03", "2020-01-04"];
const WHOLE_QUANTITIES = [0, 9, 10, 1024];
const PATTERN_VARIANTS = 12;

/** An integer is also a quantity. */
function commonScale(fields: readonly Field[]): Scale {
  const scales = fields.map(({ name, schema }, index) => {
    const scale = scaleOf(schema);
    if (scale) return scale;
    const message = `${name} is ${describeType(schema)}, but only numbers, quantities, durations and times have an order`;
    throw new UnfitRuleError([index], message, schema.type === "string" ? SAY_WHICH : undefined);
  });
  const common = scales.find((scale) => scale !== NUMBER) ?? NUMBER;
  for (const [index, { name, schema }] of fields.entries()) {
    if (scales[index] === common || (common === QUANTITY && schema.type === "integer")) continue;
    const other = fields[scales.indexOf(common)]?.name;
    throw new UnfitRuleError([index], `${name} is a ${scales[index]?.noun}, but ${other} is a ${common.noun}`);
  }
  return common;
}

/** A field as CEL that can be compared. The server cannot price `string()` of an integer, so none is used. */
function operand({ escaped, schema }: Field, scale: Scale): string {
  const value = `self.${escaped}`;
  if (scale === NUMBER || scaleOfFormat(schema)) return value;
  if (scale !== QUANTITY) return `${scale === DURATION ? "duration" : "timestamp"}(${value})`;
  const [fromInteger, fromText] = [`quantity("0").add(${value})`, `quantity(${value})`];
  if (isIntOrString(schema)) return `type(${value}) == int ? ${fromInteger} : ${fromText}`;
  return schema.type === "integer" ? fromInteger : fromText;
}

/** A word that a field's pattern takes beside real values, as in `^([0-9]+s|Never)$`. */
function wordIn({ schema: { pattern } }: Field): string | undefined {
  if (typeof pattern !== "string") return undefined;
  const regex = compileRegex(pattern);
  const patternSample = createPatternSampler();
  const samples = Array.from({ length: PATTERN_VARIANTS }, (_, variant) => patternSample(pattern, 1, variant));
  return samples.find((text) => !/\d/.test(text) && typeof regex !== "string" && regex.test(text));
}

function samplesOf({ schema }: Field, scale: Scale): (readonly Json[])[] {
  if (scale === QUANTITY && schema.type !== "string") {
    return isIntOrString(schema) ? [WHOLE_QUANTITIES, scale.samples] : [WHOLE_QUANTITIES];
  }
  return [schema.format === "date" ? DATES : scale.samples];
}

function checkValues(subject: Subject, fields: readonly Field[], scale: Scale): void {
  let before: Field | undefined;
  for (const [index, field] of fields.entries()) {
    const word = wordIn(field);
    if (word !== undefined)
      subject.warn(`${field.name} may be "${word}", which is no ${scale.noun}: the rule refuses it`);
    const given = field.schema.default ?? null;
    if (given === null) continue;
    const described = `the default of ${field.name}, ${stringifyJson(given)},`;
    if (Number.isNaN(scale.measure(given))) throw new UnfitRuleError([index], `${described} is no ${scale.noun}`);
    if (before && scale.measure(before.schema.default as Json) > scale.measure(given)) {
      throw new UnfitRuleError([index], `${described} is below that of ${before.name}, so the defaults fail the rule`);
    }
    before = field;
  }
}

/** One rule for each two fields, unless one between them is always set and so links them. */
export function ordered(names: string[], subject: Subject): Translation {
  const fields = fieldsOf(subject, names);
  const scale = commonScale(fields);
  checkValues(subject, fields, scale);
  const pairs = fields.flatMap((low, index) => {
    const later = fields.slice(index + 1);
    const link = later.findIndex((field) => field.isAlwaysSet);
    return (link < 0 ? later : later.slice(0, link + 1)).map((high) => ({ low, high }));
  });
  return {
    path: subject.path,
    clauses: pairs.map(({ low, high }) => ({
      template: "ordered",
      values: {
        optional: [low, high].filter((field) => !field.isAlwaysSet),
        low: isIntOrString(low.schema) ? `(${operand(low, scale)})` : operand(low, scale),
        high: operand(high, scale),
        quantities: scale === QUANTITY,
      },
      message: `${low.name} must not be ${scale === TIME ? "later" : "greater"} than ${high.name}`,
      field: [low.name],
    })),
    reads: pathsOf(fields),
    cases: () =>
      pairs.flatMap(({ low, high }) => {
        // The other fields lie below and above the pair, so that the verdict turns on it.
        const ranksOf = (field: Field): number[] => {
          if (field === low || field === high) return [0, 1, 2];
          return [fields.indexOf(field) < fields.indexOf(high) ? 0 : 3];
        };
        const valuesOf = (field: Field): Json[] =>
          samplesOf(field, scale).flatMap((samples) => ranksOf(field).map((rank) => samples[rank] as Json));
        return combinations(fields, [low, high], valuesOf).map((value) => ({ value }));
      }),
    holds({ value }) {
      const sizes = fields.flatMap((field) => valueIn(value, field) ?? []).map(scale.measure);
      return sizes.every((size, index) => size >= (sizes[index - 1] ?? size));
    },
  };
}
