/** JSON as Kubernetes holds it: an integer that a double cannot hold exactly is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** A place in a JSON value: a key for each object and an index for each list on the way. */
export type JsonPath = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a key without reaching the prototype, since `constructor` is a legal field name. */
export function getOwn<T>(object: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return object !== undefined && Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Writes a key without reaching the prototype, since `__proto__` is a legal field name. */
export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key === "__proto__") {
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    object[key] = value;
  }
}

export function valueAt(root: unknown, path: JsonPath): Json | undefined {
  let value = root as Json | undefined;
  // This is called from everywhere, and a loop by index is far less code for the compiler to inline.
  for (let index = 0; index < path.length; index++) {
    const step = path[index] as string | number;
    if (typeof value !== "object" || value === null || Array.isArray(value) !== (typeof step === "number"))
      return undefined;
    value = Object.hasOwn(value, step) ? (value as JsonObject)[step] : undefined;
  }
  return value;
}

/** A copy with another value at one place. All that is off the way there is shared with `root`. */
export function withValueAt(root: Json, [step, ...rest]: JsonPath, value: Json): Json {
  if (step === undefined) return value;
  const child = withValueAt(valueAt(root, [step]) ?? null, rest, value);
  if (Array.isArray(root)) return root.with(Number(step), child);
  const copy = isObject(root) ? { ...root } : {};
  setOwn(copy, String(step), child);
  return copy;
}

export function stringAt(root: unknown, path: JsonPath): string | undefined {
  const value = valueAt(root, path);
  return typeof value === "string" ? value : undefined;
}

/** A deep copy in which no two places share a node. Like `JSON.stringify`, it drops `undefined` fields. */
export function cloneJson<T>(value: T): T {
  if (Array.isArray(value)) return value.map(cloneJson) as T;
  if (!isObject(value)) return value;
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) {
    const field = value[key];
    if (field !== undefined) setOwn(copy, key, cloneJson(field));
  }
  return copy as T;
}

/** Equality as data: the order of keys does not count. */
export function jsonEquals(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => jsonEquals(item, b[index]));
  }
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  if (keys.length !== Object.keys(b).length) return false;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] as string;
    if (!jsonEquals(a[key], getOwn(b, key))) return false;
  }
  return true;
}

/** `JSON.stringify` that also writes a `bigint`, as its digits. */
export function stringifyJson(value: unknown, indent = ""): string {
  const write = (node: unknown, margin: string): string => {
    if (typeof node === "bigint") return String(node);
    if (typeof node !== "object" || node === null) return JSON.stringify(node) ?? "null";
    const inner = margin + indent;
    const [open, close] = Array.isArray(node) ? "[]" : "{}";
    const parts = Array.isArray(node)
      ? node.map((item) => write(item, inner))
      : Object.entries(node)
          .filter(([, field]) => field !== undefined)
          .map(([key, field]) => `${JSON.stringify(key)}:${indent && " "}${write(field, inner)}`);
    if (!indent || parts.length === 0) return `${open}${parts.join(",")}${close}`;
    return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${margin}${close}`;
  };
  try {
    return JSON.stringify(value, null, indent) ?? "null";
  } catch {
    return write(value, "");
  }
}

/** Orders text by code unit, so that output does not depend on the machine's locale. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}
