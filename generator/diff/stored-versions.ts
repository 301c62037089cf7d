import { CrdModel } from "../crd/model.ts";
import type { Sides } from "./types.ts";

/** The CRDs with one way through storage: that of a write, or that of reading what was stored before the upgrade. */
export interface Route extends Sides<CrdModel> {
  loss: "write" | "read";
}

function storingIn({ document: crd }: CrdModel, name: string): CrdModel {
  const versions = crd.spec.versions.map((version) => ({ ...version, storage: version.name === name }));
  return new CrdModel({ ...crd, spec: { ...crd.spec, versions } });
}

/** A stored object is read by the schema of the version that it was stored in, as if that were still the storage. */
export function routesOf({ old, next }: Sides<CrdModel>): Route[] {
  const isWritten = (name: string): boolean => [old, next].every((crd) => crd.storage?.name === name);
  const reads = old.storedVersions
    .filter((name) => !isWritten(name) && old.version(name) && next.version(name))
    .map((name): Route => ({ old: storingIn(old, name), next: storingIn(next, name), loss: "read" }));
  return [{ old, next, loss: "write" }, ...reads];
}
