import { type Json, stringAt, valueAt } from "../common/json.ts";

/** A kind, with the CRD that defines it and that CRD's versions by name, served or not. */
export interface DefinedKind<C> {
  crd: C;
  versions: ReadonlyMap<string, Json>;
}

/** By API group, then by kind. */
export type KindIndex<C> = ReadonlyMap<string, ReadonlyMap<string, DefinedKind<C>>>;

/** Of two CRDs for one kind, the later counts. What names no group or kind defines nothing. */
export function indexKinds<C>(crds: readonly C[]): KindIndex<C> {
  const groups = new Map<string, Map<string, DefinedKind<C>>>();
  for (const crd of crds) {
    const group = stringAt(crd, ["spec", "group"]);
    const kind = stringAt(crd, ["spec", "names", "kind"]);
    const listed = valueAt(crd, ["spec", "versions"]);
    if (!group || !kind || !Array.isArray(listed)) continue;
    const versions = new Map(listed.map((version) => [stringAt(version, ["name"]) ?? "", version]));
    groups.set(group, (groups.get(group) ?? new Map()).set(kind, { crd, versions }));
  }
  return groups;
}

export function servedVersions({ versions }: DefinedKind<unknown>): string[] {
  return [...versions].filter(([, version]) => valueAt(version, ["served"]) === true).map(([name]) => name);
}

/** Text without a slash is taken for a group, so that a forgotten version does not pass for one of the core group. */
export function splitApiVersion(apiVersion: string): [group: string, version: string] {
  const slash = apiVersion.indexOf("/");
  return slash < 0 ? [apiVersion, ""] : [apiVersion.slice(0, slash), apiVersion.slice(slash + 1)];
}
