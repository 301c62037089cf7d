import { compileRegex } from "../../cel/regex.ts";
import type { Json } from "../../common/json.ts";
import type { Schema } from "../../crd/types.ts";
import { isIntOrString } from "../../crd/walk.ts";
import { parseSchemaDuration } from "../../kube/formats/duration.ts";
import { parseQuantity } from "../../kube/formats/quantity.ts";
import { parseDuration } from "../../kube/formats/time.ts";

/** A kind of value that has an order. */
export interface Scale {
  noun: string;
  /** Four values in rising order, in which their text is not. */
  samples: readonly Json[];
  /** NaN for a value that is not on the scale. */
  measure(value: Json): number;
}

export const NUMBER: Scale = { noun: "number", samples: [2, 9, 10, 11], measure: Number };

export const QUANTITY: Scale = {
  noun: "quantity",
  samples: ["0m", "9", "1e1", "1Ki"],
  measure(value) {
    const amount = parseQuantity(String(value));
    return typeof amount === "string" ? Number.NaN : Number(`${amount.digits}e${amount.exponent}`);
  },
};

export const DURATION: Scale = {
  noun: "duration",
  samples: ["9s", "59s", "1m", "1h"],
  measure: (value) => Number(parseDuration(String(value)) ?? parseSchemaDuration(String(value))),
};

export const TIME: Scale = {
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
export function scaleOfFormat({ type, format = "" }: Schema): Scale | undefined {
  return type === "string" && Object.hasOwn(FORMATS, format) ? FORMATS[format] : undefined;
}

function scaleOfPattern(pattern: unknown): Scale | undefined {
  const regex = typeof pattern === "string" ? compileRegex(pattern) : "";
  const fitting = MARKS.filter(([, marks]) => typeof regex !== "string" && marks.some((mark) => regex.test(mark)));
  return fitting.length === 1 ? fitting[0]?.[0] : undefined;
}

export function scaleOf(schema: Schema): Scale | undefined {
  if (isIntOrString(schema)) return QUANTITY;
  if (schema.type === "integer" || schema.type === "number") return NUMBER;
  if (schema.type !== "string") return undefined;
  return schema.format === "quantity" ? QUANTITY : (scaleOfFormat(schema) ?? scaleOfPattern(schema.pattern));
}
