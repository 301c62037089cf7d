import { storageVersion } from "../analysis/storage.ts";
import { valueAt } from "../common/json.ts";
import type { Crd, CrdVersion } from "../crd/types.ts";
import type { Sides } from "./types.ts";

export function versionNamed(crd: Crd, name: string): CrdVersion | undefined {
  return crd.spec.versions.find((version) => version.name === name);
}

/** `status.storedVersions`, which only a CRD that was read from a cluster has filled in. */
export function recordedVersions(crd: Crd): string[] | undefined {
  const recorded = valueAt(crd, ["status", "storedVersions"]);
  return Array.isArray(recorded) && recorded.length > 0 ? recorded.map(String) : undefined;
}

/** The versions that objects are known to be stored in. */
export function storedVersions(crd: Crd): string[] {
  const storage = storageVersion(crd);
  return [...new Set([...(storage ? [storage.name] : []), ...(recordedVersions(crd) ?? [])])];
}

/** The CRDs with one way through storage: that of a write, or that of reading what was stored before the upgrade. */
export interface Route extends Sides<Crd> {
  loss: "write" | "read";
}

function storingIn(crd: Crd, name: string): Crd {
  const versions = crd.spec.versions.map((version) => ({ ...version, storage: version.name === name }));
  return { ...crd, spec: { ...crd.spec, versions } };
}

/** A stored object is read by the schema of the version that it was stored in, as if that were still the storage. */
export function routesOf({ old, next }: Sides<Crd>): Route[] {
  const isWritten = (name: string): boolean => [old, next].every((crd) => storageVersion(crd)?.name === name);
  const reads = storedVersions(old)
    .filter((name) => !isWritten(name) && versionNamed(old, name) && versionNamed(next, name))
    .map((name): Route => ({ old: storingIn(old, name), next: storingIn(next, name), loss: "read" }));
  return [{ old, next, loss: "write" }, ...reads];
}
