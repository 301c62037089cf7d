import type { Json } from "../../common/json.ts";
import type { VersionModel } from "../../crd/model.ts";
import { type Structural, structuralOf } from "../../crd/structural.ts";
import { type ScaleField, scaleFieldsOf } from "./scale.ts";

/** What the server needs to know of one served version of a CRD. */
export interface Endpoint {
  version: VersionModel;
  apiVersion: string;
  kind: string;
  namespaced: boolean;
  root: Structural;
  storageVersion: string;
  /** The schema that an object meets on its way to storage and back. */
  storageRoot: Structural;
  /** The schema of an object that is stored as this `apiVersion`. */
  storedAs(apiVersion: Json | undefined): Structural;
  hasStatus: boolean;
  scale: readonly ScaleField[];
}

const ANY_OBJECT = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

function rootOf(version: VersionModel): Structural {
  return version.hasSchema ? version.root : structuralOf(ANY_OBJECT);
}

export function endpointOf(version: VersionModel): Endpoint {
  const { crd, apiVersion, hasStatus } = version;
  // What a webhook makes of an object is unknown, so it is taken to lose nothing.
  const storedRoot = (stored = version): Structural => rootOf(crd.hasConversionWebhook ? version : stored);
  return {
    version,
    apiVersion,
    kind: crd.kind,
    namespaced: crd.isNamespaced,
    root: rootOf(version),
    storageVersion: (crd.storage ?? version).name,
    storageRoot: storedRoot(crd.storage),
    storedAs: (stored) => storedRoot(crd.versions.find((other) => other.apiVersion === stored)),
    hasStatus,
    scale: scaleFieldsOf(version.scale),
  };
}
