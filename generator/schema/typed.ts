import { childSchema, type SchemaPath, schemaAt } from "./path.ts";
import type { Schema } from "./types.ts";

/** Whether CEL can see a node. Unlike `declare`, this remembers nothing, so it suits a schema under edit. */
export function isTyped(schema: Schema): boolean {
  const element = childSchema(schema, { kind: schema.type === "array" ? "items" : "values" });
  return schema["x-kubernetes-int-or-string"] === true || (Boolean(schema.type) && (!element || isTyped(element)));
}

/** The deepest node above a path that has no type. The server installs the rules below one, but never runs them. */
export function untypedAbove(root: Schema, path: SchemaPath): SchemaPath | undefined {
  return path.map((_, depth) => path.slice(0, depth)).findLast((above) => !isTyped(schemaAt(root, above) ?? {}));
}
