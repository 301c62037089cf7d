import type { Json, JsonObject } from "../../common/json.ts";
import { indexKinds, type KindIndex, splitApiVersion } from "../../crd/kinds.ts";
import type { VersionModel } from "../../crd/model.ts";
import { type Structural, structuralOf } from "../../crd/structural.ts";
import { badRequest, invalid, notSupported } from "../causes.ts";
import { ROOT } from "../field-pointer.ts";
import type { LocatedCause } from "../types.ts";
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

/** The served versions of some CRDs, each prepared when it is first asked for. */
export class Catalog {
  private readonly index: KindIndex;
  private readonly endpoints = new Map<string, Endpoint>();
  /** Objects of one kind tend to come together. */
  private last: Endpoint | undefined;

  constructor(crds: readonly unknown[]) {
    this.index = indexKinds(crds);
  }

  /** The endpoint that takes an object, or the reason why none does. */
  find({ apiVersion, kind }: JsonObject): Endpoint | LocatedCause {
    if (typeof kind !== "string" || !kind) return badRequest(["kind"], "Object 'Kind' is missing");
    if (typeof apiVersion !== "string" || !apiVersion)
      return badRequest(["apiVersion"], "Object 'apiVersion' is missing");
    if (this.last?.kind === kind && this.last.apiVersion === apiVersion) return this.last;
    const [group, name] = splitApiVersion(apiVersion);
    const version = this.index.get(group)?.get(kind)?.version(name);
    if (!version?.isServed) return this.whyNot(apiVersion, kind);
    const key = `${apiVersion} ${kind}`;
    const endpoint = this.endpoints.get(key) ?? endpointOf(version);
    this.endpoints.set(key, endpoint);
    this.last = endpoint;
    return endpoint;
  }

  private whyNot(apiVersion: string, kind: string): LocatedCause {
    const served = [...this.index.values()].flatMap((kinds) =>
      [...kinds].flatMap(([kind, crd]) => crd.served.map(({ apiVersion }) => ({ kind, apiVersion }))),
    );
    const kinds = served.filter((one) => one.apiVersion === apiVersion).map((one) => one.kind);
    if (kinds.length > 0) return invalid(ROOT.child("kind"), kind, `must be ${kinds.join(" or ")}`);
    const ofThisKind = served.filter((one) => one.kind === kind);
    const offered = new Set((ofThisKind.length > 0 ? ofThisKind : served).map((one) => one.apiVersion));
    return notSupported(ROOT.child("apiVersion"), apiVersion, [...offered]);
  }
}
