import { type Json, jsonEquals } from "../common/json.ts";
import type { CrdModel, VersionModel } from "../crd/model.ts";
import type { SchemaPath } from "../crd/path.ts";
import type { Structural } from "../crd/structural.ts";
import { nodesOn, structuralAt } from "../crd/walk.ts";

/** The keywords that only describe a node. */
export const NOTES = ["description", "title", "example", "externalDocs"];

/** Whether a path leads to a resource's metadata or into it, where the server has a schema of its own. */
export function isInMetadata(root: Structural, path: SchemaPath): boolean {
  const nodes = nodesOn(root, path);
  return path.some(
    (step, depth) => step.kind === "property" && step.name === "metadata" && (depth === 0 || nodes[depth]?.embedded),
  );
}

/** Whether a field that a node does not declare is kept all the same. */
export function keepsUndeclared(root: Structural, path: SchemaPath): boolean {
  const nodes = nodesOn(root, path);
  // A list that preserves unknown fields passes that on to its items.
  const outermost = path.findLastIndex((step) => step.kind !== "items") + 1;
  return (
    isInMetadata(root, path) ||
    nodes.slice(outermost).some((node) => node.preservesUnknown) ||
    nodes.at(-1)?.allowsOtherKeys !== undefined
  );
}

/** Whether an object of that schema may have anything at a path. */
export function canHold(root: Structural, path: SchemaPath): boolean {
  const nodes = nodesOn(root, path);
  const depth = nodes.length - 1;
  if (depth === path.length || keepsUndeclared(root, path.slice(0, depth))) return true;
  const [step, { properties, embedded }] = [path[depth], nodes[depth] as Structural];
  if (step?.kind !== "property") return step?.kind === "values" && properties.size > 0;
  return (depth === 0 || embedded) && ["apiVersion", "kind", "metadata"].includes(step.name);
}

/** The versions that objects are stored in. */
export function storesOf(crd: CrdModel): VersionModel[] {
  return crd.storedVersions.flatMap((name) => crd.version(name) ?? []);
}

/** The versions that may have shaped an object which this one reads. A conversion webhook is trusted to make it fit. */
export function sourcesOf(version: VersionModel): VersionModel[] {
  const { crd } = version;
  return crd.hasConversionWebhook ? [version] : [...new Set([version, ...crd.served, ...storesOf(crd)])];
}

const STRUCTURE = ["properties", "items", "additionalProperties"];

/** Whether two nodes differ in their descriptions at most. */
export function isSameSchema(a: Structural | undefined, b: Structural | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  const [mine, theirs] = [a.schema, b.schema] as [Record<string, unknown>, Record<string, unknown>];
  const isSame = (key: string): boolean =>
    NOTES.includes(key) || STRUCTURE.includes(key) || jsonEquals(mine[key], theirs[key]);
  return (
    Object.keys({ ...mine, ...theirs }).every(isSame) &&
    a.allowsOtherKeys === b.allowsOtherKeys &&
    a.properties.size === b.properties.size &&
    [...a.properties].every(([name, child]) => isSameSchema(child, b.properties.get(name))) &&
    isSameSchema(a.items, b.items) &&
    isSameSchema(a.values, b.values)
  );
}

/** Whether every stored object was judged by this version's schema, so that none relies on ratcheting. */
export function isUniform(version: VersionModel): boolean {
  return sourcesOf(version).every(({ root }) => isSameSchema(root, version.root));
}

/**
 * Whether an object from another version may fail a check above a path, and pass only while the server finds that
 * part unchanged.
 */
export function mayRelyOnRatcheting(version: VersionModel, path: SchemaPath): boolean {
  const isChecked = ({
    rules,
    required,
    items,
    listType,
    enum: listed,
    allOf,
    anyOf,
    oneOf,
    ...rest
  }: Structural): boolean =>
    [rules, required, listed, allOf, anyOf, oneOf].some(({ length }) => length > 0) ||
    [rest.not, rest.minProperties, rest.maxProperties, rest.minItems, rest.maxItems].some((one) => one !== undefined) ||
    (items !== undefined && listType !== "map");
  const others = sourcesOf(version);
  return nodesOn(version.root, path.slice(0, -1)).some(
    (node, depth) =>
      depth > 0 &&
      isChecked(node) &&
      others.some(({ root }) => !isSameSchema(structuralAt(root, path.slice(0, depth)), node)),
  );
}

/** Whether a version other than the successor gives a field a default that it did not give, or gives it as storage now. */
export function gainsDefaultElsewhere(version: VersionModel, successor: VersionModel, path: SchemaPath): boolean {
  const defaultIn = (one: VersionModel | undefined): Json | undefined => one && structuralAt(one.root, path)?.default;
  return sourcesOf(successor).some((next) => {
    const value = defaultIn(next);
    const earlier = [
      ...(next === successor ? [] : [version.crd.version(next.name)]),
      ...(next.isStorage && next.name !== version.crd.storage?.name ? [version.crd.storage] : []),
    ];
    return value !== undefined && earlier.some((old) => !jsonEquals(defaultIn(old), value));
  });
}
