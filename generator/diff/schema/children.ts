import { isSameSchema } from "../../analysis/holding.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import type { SchemaPath, SchemaStep } from "../../crd/path.ts";
import { HAS_DEFAULTS, HAS_RULES, type Structural, structuralOf } from "../../crd/structural.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import { isInsideAtomic, mergesAsUnnamed } from "../proof/merging.ts";
import type { NodePair } from "../site.ts";

const TEXT = { type: "string" };
const RESOURCE_FIELDS = { apiVersion: TEXT, kind: TEXT, metadata: { type: "object" } };
const METADATA_FIELDS = { name: TEXT, generateName: TEXT };

function isRootMetadata(path: SchemaPath): boolean {
  return path.length === 1 && path[0]?.kind === "property" && path[0].name === "metadata";
}

/** A node's fields, with those that a resource has whether or not they are declared. */
export function fieldsOf(node: Structural, path: SchemaPath): ReadonlyMap<string, Structural> {
  const implicit = path.length === 0 || node.embedded ? RESOURCE_FIELDS : isRootMetadata(path) ? METADATA_FIELDS : {};
  return new Map([
    ...Object.entries(implicit).map(([name, schema]) => [name, structuralOf(schema)] as const),
    ...node.properties,
  ]);
}

/** Whether a node keeps every value as it is, and refuses none. */
export function takesAnything(node: Structural | undefined): boolean {
  const harmless = ["x-kubernetes-preserve-unknown-fields", "nullable", "description", "title"];
  return node?.preservesUnknown === true && Object.keys(node.schema).every((key) => harmless.includes(key));
}

/** Whether a field that is no longer declared is now a map's value, and can be compared with the schema of those. */
export function fallsToValues({ old, next, path, roots }: NodePair, name: string): boolean {
  const { values } = next;
  if (
    !values ||
    !old.properties.has(name) ||
    next.properties.has(name) ||
    takesAnything(values) ||
    values.contents & HAS_RULES
  )
    return false;
  const field: SchemaPath = [...path, { kind: "property", name }];
  const hasDefaults = ((old.properties.get(name)?.contents ?? 0) | values.contents) & HAS_DEFAULTS;
  const node = old.properties.get(name) as Structural;
  // The checks that follow a field's path find nothing under a map, so only a scalar may differ.
  const isAlike = isSameSchema(node, values) || (isScalarNode(values) && values.nullable === node.nullable);
  const mergesAlike = mergesAsUnnamed(node, values) || isInsideAtomic(roots, field);
  return !hasDefaults && isAlike && mergesAlike && rulesReading(roots.next, field).length === 0;
}

/** The children that both nodes have. */
export function childSites(site: NodePair): NodePair[] {
  const { old, next, path } = site;
  const fields = fieldsOf(old, path);
  const pairs: [SchemaStep, Structural | undefined, Structural | undefined][] = [
    ...Array.from(fieldsOf(next, path), ([name, node]): (typeof pairs)[number] => [
      { kind: "property", name },
      fields.get(name),
      node,
    ]),
    ...[...old.properties]
      .filter(([name]) => fallsToValues(site, name))
      .map(([name, node]): (typeof pairs)[number] => [{ kind: "property", name }, node, next.values]),
    [{ kind: "items" }, old.items, next.items],
    [{ kind: "values" }, old.values, next.values],
  ];
  return pairs.flatMap(([step, before, after]) =>
    before && after ? { ...site, old: before, next: after, path: [...path, step] } : [],
  );
}
