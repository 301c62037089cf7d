import { stringAt } from "../common/json.ts";
import { CrdModel } from "./model.ts";
import type { Crd } from "./types.ts";

/** By API group, then by kind. */
export type KindIndex = ReadonlyMap<string, ReadonlyMap<string, CrdModel>>;

/** Of two CRDs for one kind, the later counts. What names no group or kind defines nothing. */
export function indexKinds(crds: readonly unknown[]): KindIndex {
  const groups = new Map<string, Map<string, CrdModel>>();
  for (const document of crds) {
    const crd = new CrdModel(document as Crd);
    const { group, kind } = crd;
    if (!group || !kind || !Array.isArray(crd.document.spec.versions)) continue;
    groups.set(group, (groups.get(group) ?? new Map()).set(kind, crd));
  }
  return groups;
}

/** Text without a slash is taken for a group, so that a forgotten version does not pass for one of the core group. */
export function splitApiVersion(apiVersion: string): [group: string, version: string] {
  const slash = apiVersion.indexOf("/");
  return slash < 0 ? [apiVersion, ""] : [apiVersion.slice(0, slash), apiVersion.slice(slash + 1)];
}

/** The group and kind that an object names. */
export function subjectOf(object: unknown): { group: string; kind: string } {
  return { group: splitApiVersion(stringAt(object, ["apiVersion"]) ?? "")[0], kind: stringAt(object, ["kind"]) ?? "" };
}
