import { getOwn, isObject, type Json, type JsonObject, type JsonPath, setOwn } from "../common/json.ts";
import { resourceView } from "./cel-types.ts";
import type { SchemaPath } from "./path.ts";
import { fieldSchema, type Structural, structuralOf } from "./structural.ts";

const UNTYPED = { "x-kubernetes-preserve-unknown-fields": true };

/** A node with the fields that an embedded resource has without declaring them. */
export function viewOf(node: Structural): Structural {
  return node.embedded ? resourceView(node) : node;
}

export function childNode(node: Structural, step: string | number): Structural {
  return (typeof step === "number" ? node.items : fieldSchema(viewOf(node), step)) ?? structuralOf(UNTYPED);
}

export function nodeAt(root: Structural, path: JsonPath): Structural {
  return path.reduce(childNode, root);
}

export function childValue(value: Json | undefined, step: string | number): Json | undefined {
  if (typeof step === "number") return Array.isArray(value) ? value[step] : undefined;
  return isObject(value) ? getOwn(value, step) : undefined;
}

/** The value at a place as a rule would see it, with the defaults on the way. */
export function readAt(root: Structural, document: Json, path: JsonPath): Json | undefined {
  let node = root;
  let value: Json | undefined = document;
  for (const step of path) {
    const isDefaulted: boolean = isObject(value) && node.properties.has(step as string);
    node = childNode(node, step);
    value = childValue(value, step);
    if (value === undefined && isDefaulted) value = node.default;
  }
  return value;
}

/** A copy of an object with one field set, or without it. */
export function withField(object: JsonObject, key: string, value: Json | undefined): JsonObject {
  const copy = { ...object };
  if (value === undefined) delete copy[key];
  else setOwn(copy, key, value);
  return copy;
}

/** The values that are set at a path, in every item and entry on the way. */
export function valuesAt(value: Json | undefined, [step, ...rest]: SchemaPath): Json[] {
  if (value === undefined || value === null) return [];
  if (!step) return [value];
  if (step.kind === "property") return valuesAt(childValue(value, step.name), rest);
  const isFitting = step.kind === "items" ? Array.isArray(value) : isObject(value);
  return isFitting ? Object.values(value).flatMap((child) => valuesAt(child, rest)) : [];
}
