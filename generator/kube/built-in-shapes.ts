import { isObject, type Json, type JsonPath } from "../common/json.ts";
import { parseQuantity } from "./formats/quantity.ts";
import { trimSpace } from "./formats/text.ts";
import { parseTime, RFC3339 } from "./formats/time.ts";
import { isInt64, isNumber } from "./numbers.ts";
import { structRows } from "./tables/structs.ts";

/** A place that the server's strict decoding refuses. */
export type ShapeFault =
  | { path: JsonPath; expected: string; found: Json }
  | {
      path: JsonPath;
      /** The fields that its object does have. */
      fields: string[];
      /** The minors that have this one, if any does. */
      span: Span | undefined;
    };

interface Span {
  first: number;
  last: number;
}

interface Field extends Span {
  name: string;
  shape: string;
}

const isInt32 = (value: Json): boolean => typeof value === "number" && value === (value | 0);
const isTime = (value: Json): value is string =>
  typeof value === "string" && typeof parseTime(RFC3339, value) !== "string";

/** Go skips line breaks in base64, and takes a list of numbers as well. */
function isBytes(value: Json): boolean {
  if (Array.isArray(value)) return value.every((byte) => byte === null || byte === (Number(byte) & 255));
  if (typeof value !== "string") return false;
  const text = value.replace(/[\r\n]/g, "");
  return text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text);
}

/** The decoder sees a quantity's text with its JSON escapes, so a tab or line break around it is no space. */
function isQuantity(value: Json): boolean {
  if (typeof value !== "string") return isNumber(value);
  return typeof parseQuantity(trimSpace(JSON.stringify(value).slice(1, -1))) !== "string";
}

const SCALARS: ReadonlyMap<string, [expected: string, fits: (value: Json) => boolean]> = new Map([
  ["any", ["anything", () => true]],
  ["string", ["a string", (value) => typeof value === "string"]],
  ["bool", ["true or false", (value) => typeof value === "boolean"]],
  ["int32", ["an integer of 32 bits", isInt32]],
  ["int64", ["an integer of 64 bits", isInt64]],
  ["intOrString", ["a string or an integer of 32 bits", (value) => typeof value === "string" || isInt32(value)]],
  ["bytes", ["base64 text", isBytes]],
  ["quantity", ["a quantity such as 500m or 2Gi", isQuantity]],
  ["time", ["a time such as 2026-01-31T09:00:00Z", isTime]],
  ["microTime", ["a time such as 2026-01-31T09:00:00.000000Z", (value) => isTime(value) && /[.,]\d{6}\D/.test(value)]],
]);

function parseFields(row: string): Field[] {
  return (row.match(/\S+/g) ?? []).map((text) => {
    const [name = "", shape = "", first = 0, last = Number.POSITIVE_INFINITY] = text.split(":");
    return { name, shape, first: Number(first), last: Number(last) };
  });
}

/** Holds values to the Go types of one minor. A struct's row is parsed when a value first reaches it. */
export function createShapeCheck(minor: number): (value: Json, shape: string) => ShapeFault[] {
  const rows = structRows();
  const structs = new Map<string, Map<string, string>>();

  function fieldsOf(struct: string): Map<string, string> {
    let fields = structs.get(struct);
    if (!fields) {
      const present = parseFields(rows[struct] ?? "").filter(({ first, last }) => first <= minor && minor <= last);
      fields = new Map(present.map(({ name, shape }) => [name, shape]));
      structs.set(struct, fields);
    }
    return fields;
  }

  function check(value: Json, shape: string, path: (string | number)[], faults: ShapeFault[]): void {
    // Null leaves any Go value as it is.
    if (value === null) return;
    const scalar = SCALARS.get(shape);
    const isList = shape.startsWith("[]");
    if (scalar ? !scalar[1](value) : !(isList ? Array.isArray(value) : isObject(value))) {
      faults.push({ path: [...path], expected: scalar?.[0] ?? (isList ? "a list" : "a mapping"), found: value });
      return;
    }
    if (scalar) return;
    const fields = isList || shape.startsWith("{}") ? undefined : fieldsOf(shape);
    for (const [key, child] of Object.entries(value)) {
      path.push(isList ? Number(key) : key);
      const inner = fields ? fields.get(key) : shape.slice(2);
      if (inner) check(child, inner, path, faults);
      else {
        const span = parseFields(rows[shape] ?? "").find(({ name }) => name === key);
        faults.push({ path: [...path], fields: [...(fields?.keys() ?? [])], span });
      }
      path.pop();
    }
  }

  return (value, shape) => {
    const faults: ShapeFault[] = [];
    check(value, shape, [], faults);
    return faults;
  };
}
