import { isObject } from "../common/json.ts";
import { childSchema, type SchemaPath, type SchemaStep } from "./path.ts";
import type { Crd, CrdVersion, Schema } from "./types.ts";

export interface SchemaNode {
  schema: Schema;
  path: SchemaPath;
  parent: SchemaNode | undefined;
}

export interface VersionSchema {
  version: CrdVersion;
  /** Its place in `spec.versions`. */
  index: number;
  root: Schema;
}

/** The versions of a CRD that have a schema. */
export function versionSchemas(crd: Crd): VersionSchema[] {
  return crd.spec.versions.flatMap((version, index) => {
    const root = version.schema?.openAPIV3Schema;
    return isObject(root) ? [{ version, index, root: root as Schema }] : [];
  });
}

/** The structural children of a node: its properties, items and map values, but not `allOf` and its like. */
function childrenOf(schema: Schema): [SchemaStep, Schema][] {
  const names = isObject(schema.properties) ? Object.keys(schema.properties) : [];
  const steps: SchemaStep[] = names.map((name) => ({ kind: "property", name }));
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

export function schemaOfVersion(crd: Crd, index: number): Schema {
  return crd.spec.versions[index]?.schema?.openAPIV3Schema ?? {};
}
