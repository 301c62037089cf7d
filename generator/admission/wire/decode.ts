import { getOwn, isObject, type Json, type JsonObject, setOwn } from "../../common/json.ts";
import { isInt64, isNumber } from "../../kube/numbers.ts";
import type { FieldPointer } from "../field-pointer.ts";
import { checkDepth, copyJson, DecodeError, within } from "./copy.ts";

/**
 * Reads a value that is not null into one of the server's Go types, and gives what that type would hold. Throws a
 * `DecodeError` if it does not fit.
 */
export interface Codec {
  read(value: unknown, depth: number): Json;
  /** What null, or absence, reads as. For a pointer it is `undefined`. */
  zero(): Json | undefined;
  /** Reports the fields that reading drops. */
  findUnknown?(value: unknown, place: FieldPointer, found: FieldPointer[]): void;
}

/** Go's decoder names the innermost struct and the fields on the way, but no index or key. */
class Mismatch extends DecodeError {
  private readonly found: string;
  private readonly goType: string;
  private struct = "";
  private fields: string[] = [];

  constructor(found: string, goType: string) {
    super(`json: cannot unmarshal ${found} into Go value of type ${goType}`);
    this.found = found;
    this.goType = goType;
  }

  inField(struct: string, field: string): void {
    this.struct ||= struct;
    this.fields.unshift(field);
    const where = [this.struct, ...this.fields].join(".");
    this.message = `json: cannot unmarshal ${this.found} into Go struct field ${where} of type ${this.goType}`;
  }
}

function mismatch(value: unknown, goType: string): Mismatch {
  if (isNumber(value)) return new Mismatch(/^int/.test(goType) ? `number ${value}` : "number", goType);
  if (typeof value === "boolean") return new Mismatch("bool", goType);
  return new Mismatch(Array.isArray(value) ? "array" : typeof value, goType);
}

function primitive(goType: string, zero: Json, fits: (value: unknown) => boolean): Codec {
  return {
    read: (value) => {
      if (!fits(value)) throw mismatch(value, goType);
      return value as Json;
    },
    zero: () => zero,
  };
}

export const STRING: Codec = /* @__PURE__ */ primitive("string", "", (value) => typeof value === "string");
export const BOOL: Codec = /* @__PURE__ */ primitive("bool", false, (value) => typeof value === "boolean");
export const INT64: Codec = /* @__PURE__ */ primitive("int64", 0, isInt64);
export const INT32: Codec = /* @__PURE__ */ primitive("int32", 0, (value) => value === (Number(value) | 0));
export const FLOAT64: Codec = /* @__PURE__ */ primitive(
  "float64",
  0,
  (value) => isNumber(value) && Number.isFinite(Number(value)),
);
export const ANY: Codec = { read: copyJson, zero: () => undefined };

/** A field whose zero value differs from its absence. */
export function pointer(codec: Codec): Codec {
  return { ...codec, zero: () => undefined };
}

function readEntry(codec: Codec, value: unknown, step: string | number, depth: number): Json {
  try {
    checkDepth(depth);
    return value === null || value === undefined ? (codec.zero() ?? null) : codec.read(value, depth + 1);
  } catch (thrown) {
    throw within(step, thrown);
  }
}

export function list(goType: string, item: Codec): Codec {
  return {
    read: (value, depth) => {
      if (!Array.isArray(value)) throw mismatch(value, `[]${goType}`);
      return Array.from(value, (entry, index) => readEntry(item, entry, index, depth));
    },
    zero: () => [],
    findUnknown: (value, place, found) => {
      if (!Array.isArray(value)) return;
      for (const [index, entry] of value.entries()) item.findUnknown?.(entry, place.entry(index), found);
    },
  };
}

export function map(goType: string, entry: Codec): Codec {
  return {
    read: (value, depth) => {
      if (!isObject(value)) throw mismatch(value, `map[string]${goType}`);
      const result: JsonObject = {};
      for (const key of Object.keys(value)) {
        if (value[key] !== undefined) setOwn(result, key, readEntry(entry, value[key], key, depth));
      }
      return result;
    },
    zero: () => ({}),
    findUnknown: (value, place, found) => {
      if (!isObject(value)) return;
      for (const key of Object.keys(value)) entry.findUnknown?.(value[key], place.entry(key), found);
    },
  };
}

function isZero(codec: Codec, value: Json): boolean {
  if (value === null || typeof value !== "object") return value === codec.zero();
  return (Array.isArray(value) ? value : Object.keys(value)).length === 0 && codec.zero() !== undefined;
}

/**
 * Reading drops unknown fields and those that hold their zero value, except the ones in `always`. So two values that
 * the server cannot tell apart read as equal JSON.
 */
export function struct(name: string, fields: Record<string, Codec>, always: readonly string[] = []): Codec {
  const zero = (): JsonObject => {
    const result: JsonObject = {};
    for (const key of always) result[key] = fields[key]?.zero() ?? null;
    return result;
  };
  const read = (value: unknown, depth: number): Json => {
    if (!isObject(value)) throw mismatch(value, `v1.${name}`);
    const result = zero();
    for (const key of Object.keys(value)) {
      const codec = getOwn(fields, key);
      if (!codec || value[key] === null || value[key] === undefined) continue;
      try {
        const field = readEntry(codec, value[key], key, depth);
        if (field !== null && !isZero(codec, field)) result[key] = field;
      } catch (thrown) {
        if (thrown instanceof Mismatch) thrown.inField(name, key);
        throw thrown;
      }
    }
    return result;
  };
  const findUnknown = (value: unknown, place: FieldPointer, found: FieldPointer[]): void => {
    if (!isObject(value)) return;
    for (const key of Object.keys(value)) {
      const codec = getOwn(fields, key);
      if (!codec) found.push(place.child(key));
      else codec.findUnknown?.(value[key], place.child(key), found);
    }
  };
  return { read, zero, findUnknown };
}

/** What `read` gives, or the reason why it could not. */
export function attempt<T>(read: () => T): T | DecodeError {
  try {
    return read();
  } catch (thrown) {
    if (thrown instanceof DecodeError) return thrown;
    throw thrown;
  }
}
