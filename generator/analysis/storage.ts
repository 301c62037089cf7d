import type { Json } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import type { SchemaPath } from "../crd/path.ts";
import { isResourceField, type Structural, structuralOf } from "../crd/structural.ts";

/** What the storage version's schema does to an object that was written in another version. */
export interface StorageEffect {
  /** In the served version. */
  path: SchemaPath;
  /**
   * `field`: it is dropped. `keys`: so are the keys in it that neither version declares. `null`: so is a null there.
   * `default`: where it is left out, or null, it comes back as `value`. `metadata`: it is read as a resource's.
   */
  kind: "field" | "keys" | "null" | "default" | "metadata";
  value?: Json;
}

/** A node, and whether the keys that it does not declare are kept as they are. */
interface Shape {
  node: Structural;
  preserves: boolean;
}

const NOTHING = {};

function shapeOf(node: Structural | undefined, inherited = false): Shape {
  return { node: node ?? structuralOf(NOTHING), preserves: inherited || node?.preservesUnknown === true };
}

/** None if the key is dropped. `additionalProperties: true` keeps a key, but nothing inside its value. */
function fieldShape({ node, preserves }: Shape, name?: string): Shape | undefined {
  const child = (name === undefined ? undefined : node.properties.get(name)) ?? node.values;
  if (child || node.allowsOtherKeys !== undefined) return shapeOf(child);
  return preserves ? shapeOf(undefined, true) : undefined;
}

function mayBe(type: "object" | "array", { node }: Shape): boolean {
  return node.type === type || (node.type === "" && !node.intOrString);
}

function isUndeclared({ node }: Shape): boolean {
  return node.schema === NOTHING;
}

function fieldEffects(served: Shape, stored: Shape | undefined, path: SchemaPath, isFilled: boolean): StorageEffect[] {
  if (!stored) return [{ path, kind: "field" }];
  const value = stored.node.default;
  const losesNull = (served.node.nullable || isUndeclared(served)) && !(stored.node.nullable || isUndeclared(stored));
  const own: StorageEffect[] = [];
  if (value !== undefined && (losesNull || !isFilled)) own.push({ path, kind: "default", value });
  else if (losesNull && path.at(-1)?.kind !== "items") own.push({ path, kind: "null" });
  return [...own, ...effectsUnder(served, stored, path)];
}

/** Whether an object that is no resource may hold what a resource cannot. */
function mayMisfitResource(served: Shape): boolean {
  const mayBeOther = (name: string): boolean => (fieldShape(served, name)?.node.type ?? "string") !== "string";
  return fieldShape(served, "metadata") !== undefined || ["apiVersion", "kind"].some(mayBeOther);
}

function objectEffects(served: Shape, stored: Shape, path: SchemaPath): StorageEffect[] {
  const [isResource, isStoredResource] = [served, stored].map(({ node }) => path.length === 0 || node.embedded);
  const implicit = isResource ? ["apiVersion", "kind", "metadata"] : [];
  const names = new Set([...implicit, ...served.node.properties.keys(), ...stored.node.properties.keys()]);
  const effects = [...names].flatMap((name) => {
    if (isStoredResource && isResourceField(name)) return [];
    const field = isResource && name === "metadata" ? shapeOf(undefined, true) : fieldShape(served, name);
    const own = field ?? (implicit.includes(name) ? shapeOf(undefined) : undefined);
    const isFilled = served.node.required.includes(name) || served.node.properties.get(name)?.default !== undefined;
    return own ? fieldEffects(own, fieldShape(stored, name), [...path, { kind: "property", name }], isFilled) : [];
  });
  if (isStoredResource && !isResource && mayMisfitResource(served)) effects.push({ path, kind: "metadata" });
  const [others, storedOthers] = [fieldShape(served), fieldShape(stored)];
  if (!others || served.node.allowsOtherKeys === false) return effects;
  if (!storedOthers || (isUndeclared(others) && isUndeclared(storedOthers))) {
    const isLost = !storedOthers || (others.preserves && !storedOthers.preserves);
    return isLost ? [...effects, { path, kind: "keys" }] : effects;
  }
  return [...effects, ...fieldEffects(others, storedOthers, [...path, { kind: "values" }], true)];
}

function effectsUnder(served: Shape, stored: Shape, path: SchemaPath): StorageEffect[] {
  const effects = mayBe("object", served) ? objectEffects(served, stored, path) : [];
  if (!mayBe("array", served) || !(served.node.items || stored.node.items)) return effects;
  const [items, storedItems] = [served, stored].map(({ node, preserves }) => shapeOf(node.items, preserves));
  return [...effects, ...fieldEffects(items as Shape, storedItems, [...path, { kind: "items" }], true)];
}

/** What happens to an object of one version while it is stored in another, when no webhook converts it. */
export function storageEffects(served: VersionModel, storage: VersionModel): StorageEffect[] {
  if (served === storage) return [];
  const [from, to] = [shapeOf(served.root), shapeOf(storage.root)];
  return objectEffects(from, to, []);
}
