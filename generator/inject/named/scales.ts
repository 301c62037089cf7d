import { compileRegex } from "../../cel/regex.ts";
import type { Json, JsonPath } from "../../common/json.ts";
import type { Schema } from "../../crd/types.ts";
import { isIntOrString } from "../../crd/walk.ts";
import { parseSchemaDuration } from "../../kube/formats/duration.ts";
import { parseQuantity } from "../../kube/formats/quantity.ts";
import { parseDuration } from "../../kube/formats/time.ts";
import { createPatternSampler } from "../../synthesis/patterns.ts";
import { describeType } from "./fields.ts";
import { type Subject, UnfitRuleError } from "./kind.ts";
import { warnOfMisreading } from "./misread.ts";

/** A kind of value that has an order. */
export interface Scale {
  noun: string;
  /** Three values in rising order, in which their text is not. */
  samples: readonly Json[];
}

/** A value that a rule compares. */
export interface Operand {
  /** How a message names it. */
  name: string;
  schema: Schema;
  /** Where the entry names it. */
  at: JsonPath;
}

const NUMBER: Scale = { noun: "number", samples: [2, 9, 10] };
const QUANTITY: Scale = { noun: "quantity", samples: ["0m", "9", "1e1"] };
const DURATION: Scale = { noun: "duration", samples: ["9s", "59s", "1m"] };
export const TIME: Scale = {
  noun: "time",
  samples: ["2020-01-01T05:00:00+05:00", "2020-01-02T05:00:00+05:00", "2020-01-02T01:00:00Z"],
};

/** Text that only one scale has; "1m" is both a quantity and a duration. */
const MARKS: readonly [Scale, string[]][] = [
  [QUANTITY, ["1Gi", "1Mi", "1G", "1k"]],
  [DURATION, ["1s", "1h", "30s", "1ms"]],
  [TIME, ["2020-01-01T00:00:00Z"]],
];
const FORMATS: Readonly<Record<string, Scale>> = { duration: DURATION, date: TIME, "date-time": TIME };

// The single file has it as an escape, which a raw string would keep.
const MICRO = "µ";
// A pattern is priced by its length, and with any more characters two unbounded strings would be over the budget.
// Only the first of at most nine terms has the extra digit, so their sum stays below the 2,562,047 hours that overflow.
const DURATION_TEXT = String.raw`^[+-]?(0|\d?(\d{0,4}(\.\d*)?\d([hm]|\d{0,3}[nu${MICRO}m]?s)){1,9})$`;
const TIME_TEXT = String.raw`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$`;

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
const PATTERN_VARIANTS = 12;

/** A word that a pattern takes beside real values, as in `^([0-9]+s|Never)$`. */
function wordIn({ pattern }: Schema): string | undefined {
  if (typeof pattern !== "string") return undefined;
  const regex = compileRegex(pattern);
  const patternSample = createPatternSampler();
  const samples = Array.from({ length: PATTERN_VARIANTS }, (_, variant) => patternSample(pattern, 1, variant));
  return samples.find((text) => !/\d/.test(text) && typeof regex !== "string" && regex.test(text));
}

/** The scale that some values share, and warnings for those that it lacks. An integer is also a quantity. */
export function commonScale(subject: Subject, operands: readonly Operand[]): Scale {
  const scales = operands.map(({ name, schema, at }) => {
    const scale = scaleOf(schema);
    if (scale) return scale;
    const message = `${name} is ${describeType(schema)}, but only numbers, quantities, durations and times have an order`;
    throw new UnfitRuleError(at, message, schema.type === "string" ? SAY_WHICH : undefined);
  });
  const common = scales.find((scale) => scale !== NUMBER) ?? NUMBER;
  for (const [index, { name, schema, at }] of operands.entries()) {
    if (scales[index] !== common && !(common === QUANTITY && schema.type === "integer")) {
      const other = operands[scales.indexOf(common)]?.name;
      throw new UnfitRuleError(at, `${name} is a ${scales[index]?.noun}, but ${other} is a ${common.noun}`);
    }
    const word = wordIn(schema);
    if (word !== undefined) subject.warn(`${name} may be "${word}", which is no ${common.noun}: the rule refuses it`);
    if (common === TIME && !scaleOfFormat(schema)) {
      const message = `${name} has no format, so the rule ends in an error on a day that does not exist`;
      subject.warn(message, "A patch can give it format: date-time.");
    }
    warnOfMisreading(subject, name, schema);
  }
  return common;
}

/** How a rule reads one value of a scale. */
export interface Reading {
  /** CEL that can be compared. */
  value: string;
  /** Terms for `&&` that are true where `value` does not end in an error. */
  guards: string[];
}

/** The server cannot price `string()` of an integer, so none is used. */
export function readingOf(value: string, schema: Schema, scale: Scale): Reading {
  const matches = (pattern: string): string => `${value}.matches(r"${pattern}")`;
  if (scale === NUMBER || scaleOfFormat(schema)) return { value, guards: [] };
  if (scale === TIME) return { value: `timestamp(${value})`, guards: [matches(TIME_TEXT)] };
  if (scale === DURATION) return { value: `duration(${value})`, guards: [matches(DURATION_TEXT)] };
  const [fromInteger, fromText] = [`quantity("0").add(${value})`, `quantity(${value})`];
  if (!isIntOrString(schema)) {
    if (schema.type === "integer") return { value: fromInteger, guards: [] };
    return { value: fromText, guards: [`isQuantity(${value})`] };
  }
  const isInteger = `type(${value}) == int`;
  return { value: `(${isInteger} ? ${fromInteger} : ${fromText})`, guards: [`(${isInteger} || isQuantity(${value}))`] };
}

/** CEL that is true if the first value is below the second or, unless `strict`, equal to it. */
export function comparison(low: Reading, high: Reading, scale: Scale, strict = false): string {
  if (scale !== QUANTITY) return `${low.value} ${strict ? "<" : "<="} ${high.value}`;
  const argument = high.value.replace(/^\((.*)\)$/, "$1");
  return strict ? `${low.value}.isLessThan(${argument})` : `!${low.value}.isGreaterThan(${argument})`;
}

function guardedDuration(text: string): bigint | undefined {
  return new RegExp(DURATION_TEXT).test(text) ? parseDuration(text) : undefined;
}

/** NaN for a value that is not on the scale. */
export function measure(value: Json, schema: Schema, scale: Scale): number {
  const text = String(value);
  if (scale === NUMBER) return Number(value);
  if (scale === TIME) return /^\d{4}-/.test(text) ? Date.parse(text) : Number.NaN;
  if (scale === DURATION) return Number(scaleOfFormat(schema) ? parseSchemaDuration(text) : guardedDuration(text));
  const amount = parseQuantity(text);
  return typeof amount === "string" ? Number.NaN : Number(`${amount.digits}e${amount.exponent}`);
}

const DATES = ["2020-01-01", "2020-01-02", "2020-01-03"];
const WHOLE_QUANTITIES = [0, 9, 10];

/** Values of a node's type and format: some on the scale, and some off it where there are such. */
export function samplesOf(schema: Schema, scale: Scale): Json[] {
  if (scale === NUMBER) return [...scale.samples];
  if (schema.type === "integer" && !isIntOrString(schema)) return WHOLE_QUANTITIES;
  if (scaleOfFormat(schema)) return [...(schema.format === "date" ? DATES : scale.samples)];
  const strays = ["25%", ...(scale === DURATION ? ["9999999h"] : [])];
  return [...(isIntOrString(schema) ? WHOLE_QUANTITIES : []), ...scale.samples, ...strays];
}
