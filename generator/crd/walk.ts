import { isObject } from "../common/json.ts";
import { childSchema, type SchemaPath, type SchemaStep } from "./path.ts";
import type { Structural } from "./structural.ts";
import type { Schema } from "./types.ts";

export interface SchemaNode {
  schema: Schema;
  path: SchemaPath;
  parent: SchemaNode | undefined;
}

/** The structural children of a node: its properties, items and map values, but not `allOf` and its like. */
export function childrenOf(schema: Schema): [SchemaStep, Schema][] {
  const steps: SchemaStep[] = propertyNames(schema).map((name) => ({ kind: "property", name }));
  steps.push({ kind: "items" }, { kind: "values" });
  return steps.flatMap((step): [SchemaStep, Schema][] => {
    const child = childSchema(schema, step);
    return child ? [[step, child]] : [];
  });
}

/** Every structural node under `root`, each parent before its children. */
export function schemaNodes(root: Schema): SchemaNode[] {
  const nodes: SchemaNode[] = [];
  const visit = (node: SchemaNode): void => {
    nodes.push(node);
    for (const [step, schema] of childrenOf(node.schema)) visit({ schema, path: [...node.path, step], parent: node });
  };
  visit({ schema: root, path: [], parent: undefined });
  return nodes;
}

export function childOf(node: Structural | undefined, step: SchemaStep): Structural | undefined {
  return step.kind === "property" ? node?.properties.get(step.name) : node?.[step.kind];
}

export function childrenIn({ properties, items, values }: Structural): [SchemaStep, Structural][] {
  const children = Array.from(properties, ([name, node]): [SchemaStep, Structural] => [
    { kind: "property", name },
    node,
  ]);
  if (items) children.push([{ kind: "items" }, items]);
  if (values) children.push([{ kind: "values" }, values]);
  return children;
}

/** The nodes on a path, from the root, as far as they exist. */
export function nodesOn(root: Structural, path: SchemaPath): Structural[] {
  const nodes = [root];
  for (const step of path) {
    const child = childOf(nodes.at(-1), step);
    if (!child) break;
    nodes.push(child);
  }
  return nodes;
}

export function structuralAt(root: Structural, path: SchemaPath): Structural | undefined {
  return path.reduce(childOf, root);
}

export function isIntOrString(schema: Schema): boolean {
  return schema["x-kubernetes-int-or-string"] === true;
}

export function propertyNames(schema: Schema): string[] {
  return isObject(schema.properties) ? Object.keys(schema.properties) : [];
}

export function isRequired({ required }: Schema, name: string): boolean {
  return Array.isArray(required) && required.includes(name);
}

/** Whether rules see a string of this format as a value of another type. */
export function isTypedFormat(format: string | undefined): boolean {
  return format === "byte" || format === "date" || format === "date-time" || format === "duration";
}

/** Whether CEL can see a node. Unlike `declare`, this reads the node as it is written, so it suits a schema under edit. */
export function isTyped(schema: Schema): boolean {
  const element = childSchema(schema, { kind: schema.type === "array" ? "items" : "values" });
  return schema["x-kubernetes-int-or-string"] === true || (Boolean(schema.type) && (!element || isTyped(element)));
}
