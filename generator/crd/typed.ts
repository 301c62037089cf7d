import { childSchema, formatPath, type SchemaPath, schemaAt } from "./path.ts";
import type { Schema } from "./types.ts";

/** Whether CEL can see a node. Unlike `declare`, this remembers nothing, so it suits a schema under edit. */
export function isTyped(schema: Schema): boolean {
  const element = childSchema(schema, { kind: schema.type === "array" ? "items" : "values" });
  return schema["x-kubernetes-int-or-string"] === true || (Boolean(schema.type) && (!element || isTyped(element)));
}

/** Why the server would install the rules at a path and yet never run them, if it would. */
export function whyNeverRun(root: Schema, path: SchemaPath): string | undefined {
  const untyped = path
    .map((_, depth) => path.slice(0, depth))
    .findLast((above) => !isTyped(schemaAt(root, above) ?? {}));
  return untyped && `the server runs no rule below ${formatPath(untyped)}, which has no type`;
}
