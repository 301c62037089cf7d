import { isObject, type JsonPath, stringAt, valueAt } from "../common/json.ts";

const NAMING_FIELDS: readonly JsonPath[] = [
  ["spec", "group"],
  ["spec", "names", "kind"],
];

/** The API group has no other kind, so a CRD with a misspelt `kind` is reported and does not pass as something else. */
export function isCrdKind(value: unknown): boolean {
  const isInGroup = stringAt(value, ["apiVersion"])?.startsWith("apiextensions.k8s.io/") && valueAt(value, ["spec"]);
  return stringAt(value, ["kind"]) === "CustomResourceDefinition" || Boolean(isInGroup);
}

/** Crossplane's definition of a kind. It has a CRD's outline, and keeps its schemas in the same place. */
export function isXrd(value: unknown): boolean {
  return stringAt(value, ["kind"]) === "CompositeResourceDefinition";
}

export function isCrdOrXrd(value: unknown): boolean {
  return isCrdKind(value) || isXrd(value);
}

/** What a CRD lacks to be known by its group, kind and versions, which every stage relies on. */
export function outlineGap(crd: unknown): { path: JsonPath; wanted: string } | undefined {
  const unnamed = NAMING_FIELDS.find((path) => stringAt(crd, path) === undefined);
  if (unnamed) return { path: unnamed, wanted: "a name" };
  if (!isObject(valueAt(crd, ["metadata"]))) return { path: ["metadata", "name"], wanted: "a name" };
  const versions = valueAt(crd, ["spec", "versions"]);
  if (!Array.isArray(versions)) return { path: ["spec", "versions"], wanted: "a list" };
  const index = versions.findIndex((version) => stringAt(version, ["name"]) === undefined);
  return index < 0 ? undefined : { path: ["spec", "versions", index, "name"], wanted: "a name" };
}
