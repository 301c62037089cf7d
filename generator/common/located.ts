import type { Location } from "./diagnostic.ts";
import { type Json, type JsonPath, valueAt } from "./json.ts";

/** Data that remembers where it was written. */
export interface Located<T = Json> {
  value: T;
  /**
   * Where a place in `value` stands, or its nearest ancestor if it is not written. A scalar is found at its value,
   * unless `part` is "key"; a list or object at its key. It costs a parse, so ask only for what will be shown.
   */
  locate(path?: JsonPath, part?: "key" | "value"): Location;
}

/** A part of located data, with paths that start at that part. */
export function within(parent: Located<unknown>, prefix: JsonPath): Located {
  return {
    value: valueAt(parent.value, prefix) ?? null,
    locate: (path = [], part = "value") => parent.locate([...prefix, ...path], part),
  };
}
