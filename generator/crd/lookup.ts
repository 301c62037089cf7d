import { type Diagnostic, error } from "../common/diagnostic.ts";
import { isObject, stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean, isWithinOneEdit } from "../common/nearest.ts";
import { indexKinds, splitApiVersion } from "./kinds.ts";
import type { CrdModel, VersionModel } from "./model.ts";
import type { Crd } from "./types.ts";

/** What to do with a document. */
export type Lookup =
  | { outcome: "judge"; crd: Crd; version: VersionModel }
  /** No CRD defines its API group. */
  | { outcome: "skipped" }
  /** Its group is known, but not its kind or version. */
  | { outcome: "unknown"; diagnostic: Diagnostic }
  | { outcome: "not-a-manifest"; diagnostic: Diagnostic };

/** Why a document is no manifest, if it is none. */
export function manifestError({ value, locate }: Located): Diagnostic | undefined {
  if (!isObject(value)) return error("not-a-manifest", "this document is no manifest: it is not a mapping", locate());
  const { apiVersion, kind } = value;
  if (apiVersion && typeof apiVersion === "string" && kind && typeof kind === "string") return undefined;
  const missing = ["apiVersion", "kind"].filter((key) => !stringAt(value, [key]));
  const message = `this document is no manifest: it needs ${missing.join(" and ")}, as text`;
  return error("not-a-manifest", message, { ...locate(missing.slice(0, 1)), field: missing[0] });
}

/** Names that differ by more are often both real: `Application` and `ApplicationSet`, `NodeClaim` and `NodeClass`. */
export function isOneSlipFrom(typed: string, valid: string): boolean {
  return Math.abs(typed.length - valid.length) <= 1 && isWithinOneEdit(typed.toLowerCase(), valid.toLowerCase());
}

function unknownKind(manifest: Located, group: string, kind: string, loaded: readonly string[]): Lookup {
  const near = loaded.filter((other) => isOneSlipFrom(kind, other));
  const cause = didYouMean(kind, near) || " among the loaded CRDs; its CRD may be missing";
  const diagnostic = error("unknown-kind", `${group} has no kind ${JSON.stringify(kind)}${cause}`, {
    ...manifest.locate(["kind"]),
    field: "kind",
  });
  if (near.length === 0)
    diagnostic.hint = "Correct the kind or add its CRD. To skip it, `ignore` this code for the kind.";
  return { outcome: "unknown", diagnostic };
}

function lookUpVersion(manifest: Located, crd: CrdModel, version: string): Lookup {
  const found = crd.version(version);
  if (found?.isServed) return { outcome: "judge", crd: crd.document, version: found };
  const served = crd.served.map(({ name }) => name);
  const fault = `${crd.kind} ${found ? "does not serve the" : "has no"} version ${JSON.stringify(version)}`;
  const message = fault + (didYouMean(version, served) || `; it serves ${served.join(", ") || "none"}`);
  const diagnostic = error("unknown-version", message, { ...manifest.locate(["apiVersion"]), field: "apiVersion" });
  return { outcome: "unknown", diagnostic };
}

/** Finds the CRD that judges a document, or says why none does. */
export function createLookup(crds: readonly Crd[]): (manifest: Located) => Lookup {
  const groups = indexKinds(crds);
  return (manifest) => {
    const diagnostic = manifestError(manifest);
    if (diagnostic) return { outcome: "not-a-manifest", diagnostic };
    const { apiVersion, kind } = manifest.value as { apiVersion: string; kind: string };
    const { 0: group, 1: version } = splitApiVersion(apiVersion);
    const kinds = groups.get(group);
    if (!kinds) return { outcome: "skipped" };
    const defined = kinds.get(kind);
    return defined ? lookUpVersion(manifest, defined, version) : unknownKind(manifest, group, kind, [...kinds.keys()]);
  };
}
