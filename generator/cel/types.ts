/** A type as the checker sees it. */
export type CelType =
  | { readonly kind: SimpleKind }
  | { readonly kind: "list"; readonly item: CelType }
  | { readonly kind: "map"; readonly key: CelType; readonly value: CelType }
  | { readonly kind: "optional"; readonly value: CelType }
  | { readonly kind: "type"; readonly of?: CelType }
  | { readonly kind: "opaque"; readonly name: string }
  | { readonly kind: "param"; readonly name: string }
  | ObjectType;

type SimpleKind =
  "bool" | "int" | "uint" | "double" | "string" | "bytes" | "null" | "duration" | "timestamp" | "dyn" | "any" | "error";

/**
 * Two object types are the same if their names are, and errors show the name. `fields` is keyed by escaped name and
 * may be lazy. From 1.32 the checker itself looks for `__namespace__` when a rule says `namespace`.
 */
export interface ObjectType {
  readonly kind: "object";
  readonly name: string;
  readonly fields: { get(name: string): CelType | undefined };
}

export const BOOL: CelType = { kind: "bool" };
export const INT: CelType = { kind: "int" };
export const UINT: CelType = { kind: "uint" };
export const DOUBLE: CelType = { kind: "double" };
export const STRING: CelType = { kind: "string" };
export const BYTES: CelType = { kind: "bytes" };
export const NULL: CelType = { kind: "null" };
export const DURATION: CelType = { kind: "duration" };
export const TIMESTAMP: CelType = { kind: "timestamp" };
export const DYN: CelType = { kind: "dyn" };

export function listType(item: CelType): CelType {
  return { kind: "list", item };
}

export function mapType(key: CelType, value: CelType): CelType {
  return { kind: "map", key, value };
}

export function optionalType(value: CelType): CelType {
  return { kind: "optional", value };
}

export function objectType(name: string, fields: ObjectType["fields"]): CelType {
  return { kind: "object", name, fields };
}
