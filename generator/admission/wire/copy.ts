import { type Json, type JsonObject, type JsonPath, setOwn } from "../../common/json.ts";

/** Far beyond any real document, and shallow enough for every recursive walk to fit in the stack. */
const MAX_DEPTH = 500;

/** A document that cannot be read into what the server expects. */
export class DecodeError extends Error {
  path: JsonPath;

  constructor(message: string, path: JsonPath = []) {
    super(message);
    this.path = path;
  }
}

/** Lets a `DecodeError` gather its path on the way out, which costs nothing while all goes well. */
export function within(step: string | number, thrown: unknown): unknown {
  if (thrown instanceof DecodeError) thrown.path = [step, ...thrown.path];
  return thrown;
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new DecodeError(`exceeded max depth of ${MAX_DEPTH}`);
}

/** A private copy of a value, as it would arrive as JSON. Throws a `DecodeError` for what JSON cannot hold. */
export function copyJson(value: unknown, depth = 0): Json {
  switch (typeof value) {
    case "string":
    case "boolean":
    case "bigint":
      return value;
    case "number":
      if (!Number.isFinite(value)) throw new DecodeError(`json: unsupported value: ${value}`);
      return value === 0 ? 0 : value;
    case "undefined":
      return null;
    case "object":
      checkDepth(depth);
      if (Array.isArray(value)) return copyList(value, depth + 1);
      if (value instanceof Date) return value.toJSON();
      return value && copyObject(value as Record<string, unknown>, depth + 1);
    default:
      throw new DecodeError(`json: unsupported type: ${typeof value}`);
  }
}

function copyList(list: readonly unknown[], depth: number): Json[] {
  const copy = [...list];
  let index = 0;
  try {
    for (; index < copy.length; index++)
      if (typeof copy[index] !== "string") copy[index] = copyJson(copy[index], depth);
  } catch (thrown) {
    throw within(index, thrown);
  }
  return copy as Json[];
}

function copyObject(object: Record<string, unknown>, depth: number): JsonObject {
  const copy: JsonObject = {};
  for (const key in object) {
    // In this form, unlike with `Object.keys` or `Object.hasOwn`, V8 reads each field without looking up its name.
    // biome-ignore lint/suspicious/noPrototypeBuiltins: see above
    if (!Object.prototype.hasOwnProperty.call(object, key)) continue;
    try {
      const value = object[key];
      if (value !== undefined) setOwn(copy, key, typeof value === "string" ? value : copyJson(value, depth));
    } catch (thrown) {
      throw within(key, thrown);
    }
  }
  return copy;
}
