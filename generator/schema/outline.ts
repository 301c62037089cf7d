import { isObject, type JsonPath, stringAt, valueAt } from "../common/json.ts";

const NAMING_FIELDS: readonly JsonPath[] = [
  ["spec", "group"],
  ["spec", "names", "kind"],
];

export function isCrdKind(value: unknown): boolean {
  return stringAt(value, ["kind"]) === "CustomResourceDefinition";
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
