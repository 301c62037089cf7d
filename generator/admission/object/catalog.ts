import { isObject, type Json, type JsonObject, stringAt, valueAt } from "../../common/json.ts";
import { type Structural, structuralOf } from "../../schema/structural.ts";
import { badRequest, invalid, notSupported } from "../causes.ts";
import { ROOT } from "../field-pointer.ts";
import type { LocatedCause } from "../types.ts";
import { type ScaleField, scaleFieldsOf } from "./scale.ts";

/** What the server needs to know of one served version of a CRD. */
export interface Endpoint {
  apiVersion: string;
  kind: string;
  namespaced: boolean;
  root: Structural;
  /** The schema that an object meets on its way to storage and back. */
  storageRoot: Structural;
  /** The schema of an object that is stored as this `apiVersion`. */
  storedAs(apiVersion: Json | undefined): Structural;
  hasStatus: boolean;
  scale: readonly ScaleField[];
}

const ANY_OBJECT = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

function rootOf(version: Json | undefined): Structural {
  return structuralOf(valueAt(version, ["schema", "openAPIV3Schema"]) ?? ANY_OBJECT);
}

function endpointOf(crd: unknown, versions: Json[], version: Json, apiVersion: string, kind: string): Endpoint {
  const storage = versions.find((one) => valueAt(one, ["storage"]) === true);
  // What a webhook makes of an object is unknown, so it is taken to lose nothing.
  const isConverted = stringAt(crd, ["spec", "conversion", "strategy"]) === "Webhook";
  const storedRoot = (stored: Json | undefined): Structural => rootOf(isConverted ? version : (stored ?? version));
  return {
    apiVersion,
    kind,
    namespaced: stringAt(crd, ["spec", "scope"]) !== "Cluster",
    root: rootOf(version),
    storageRoot: storedRoot(storage),
    storedAs: (stored) =>
      storedRoot(versions.find((one) => stored === `${stringAt(crd, ["spec", "group"])}/${stringAt(one, ["name"])}`)),
    hasStatus: isObject(valueAt(version, ["subresources", "status"])),
    scale: scaleFieldsOf(valueAt(version, ["subresources", "scale"])),
  };
}

/** The served versions of some CRDs, each prepared when it is first asked for. Of two alike, the later one counts. */
export class Catalog {
  private readonly byApiVersion = new Map<string, Map<string, () => Endpoint>>();

  constructor(crds: readonly unknown[]) {
    for (const crd of crds) this.add(crd);
  }

  private add(crd: unknown): void {
    const group = stringAt(crd, ["spec", "group"]);
    const kind = stringAt(crd, ["spec", "names", "kind"]);
    const versions = valueAt(crd, ["spec", "versions"]);
    if (!group || !kind || !Array.isArray(versions)) return;
    for (const version of versions) {
      if (valueAt(version, ["served"]) !== true) continue;
      const apiVersion = `${group}/${stringAt(version, ["name"]) ?? ""}`;
      const kinds = this.byApiVersion.get(apiVersion) ?? new Map<string, () => Endpoint>();
      let endpoint: Endpoint | undefined;
      kinds.set(kind, () => {
        endpoint ??= endpointOf(crd, versions, version, apiVersion, kind);
        return endpoint;
      });
      this.byApiVersion.set(apiVersion, kinds);
    }
  }

  /** The endpoint that takes an object, or the reason why none does. */
  find({ apiVersion, kind }: JsonObject): Endpoint | LocatedCause {
    if (typeof kind !== "string" || !kind) return badRequest(["kind"], "Object 'Kind' is missing");
    if (typeof apiVersion !== "string" || !apiVersion)
      return badRequest(["apiVersion"], "Object 'apiVersion' is missing");
    const kinds = this.byApiVersion.get(apiVersion);
    if (kinds)
      return kinds.get(kind)?.() ?? invalid(ROOT.child("kind"), kind, `must be ${[...kinds.keys()].join(" or ")}`);
    const served = [...this.byApiVersion.keys()];
    const ofThisKind = served.filter((one) => this.byApiVersion.get(one)?.has(kind));
    return notSupported(ROOT.child("apiVersion"), apiVersion, ofThisKind.length > 0 ? ofThisKind : served);
  }
}
