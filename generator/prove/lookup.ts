import { type Diagnostic, error } from "../common/diagnostic.ts";
import { isObject, stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import type { Crd } from "../schema/types.ts";

/** What to do with a document. */
export type Lookup =
  | { outcome: "judge"; crd: Crd; version: string }
  /** No CRD defines its API group. */
  | { outcome: "skipped" }
  /** Its group is known, but not its kind or version. */
  | { outcome: "unknown"; diagnostic: Diagnostic }
  | { outcome: "not-a-manifest"; diagnostic: Diagnostic };

/** Why a document is no manifest, if it is none. */
export function manifestError({ value, locate }: Located): Diagnostic | undefined {
  if (!isObject(value)) return error("not-a-manifest", "this document is no manifest: it is not a mapping", locate());
  const missing = ["apiVersion", "kind"].filter((key) => !stringAt(value, [key]));
  if (missing.length === 0) return undefined;
  const message = `this document is no manifest: it needs ${missing.join(" and ")}, as text`;
  return error("not-a-manifest", message, { ...locate(missing.slice(0, 1)), field: missing[0] });
}

function unknown(manifest: Located, key: "kind" | "apiVersion", message: string): Lookup {
  const code = key === "kind" ? "unknown-kind" : "unknown-version";
  return { outcome: "unknown", diagnostic: error(code, message, { ...manifest.locate([key]), field: key }) };
}

function lookUpVersion(manifest: Located, crd: Crd, version: string): Lookup {
  const { versions, names } = crd.spec;
  const found = versions.find(({ name }) => name === version);
  if (found?.served) return { outcome: "judge", crd, version };
  const served = versions.filter((candidate) => candidate.served).map(({ name }) => name);
  const fault = `${names.kind} ${found ? "does not serve the" : "has no"} version ${JSON.stringify(version)}`;
  return unknown(manifest, "apiVersion", fault + didYouMean(version, served));
}

/** Finds the CRD that judges a document, or says why none does. */
export function createLookup(crds: readonly Crd[]): (manifest: Located) => Lookup {
  const groups = new Map<string, Map<string, Crd>>();
  for (const crd of crds) {
    const { group, names } = crd.spec;
    groups.set(group, (groups.get(group) ?? new Map()).set(names.kind, crd));
  }
  return (manifest) => {
    const diagnostic = manifestError(manifest);
    if (diagnostic) return { outcome: "not-a-manifest", diagnostic };
    const { apiVersion, kind } = manifest.value as { apiVersion: string; kind: string };
    // A loaded group with its version forgotten must not pass for a version of the core group.
    const [group = "", ...version] = apiVersion.split("/");
    const kinds = groups.get(group);
    if (!kinds) return { outcome: "skipped" };
    const crd = kinds.get(kind);
    if (crd) return lookUpVersion(manifest, crd, version.join("/"));
    return unknown(manifest, "kind", `${group} has no kind ${JSON.stringify(kind)}${didYouMean(kind, kinds.keys())}`);
  };
}
