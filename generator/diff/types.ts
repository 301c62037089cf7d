import type { ClusterOptions } from "../admission/index.ts";
import type { Location } from "../common/diagnostic.ts";
import type { JsonObject, JsonPath } from "../common/json.ts";
import type { SchemaPath } from "../schema/path.ts";
import type { Structural } from "../schema/structural.ts";
import type { Trial } from "./witness/trial.ts";

type Effect = "breaking" | "compatible" | "unknown";

/** A request that the old CRD accepts and the new one refuses. */
export interface Witness {
  witness: JsonObject;
  /** The stored object, if the request is an update. */
  old?: JsonObject;
  subresource?: "status";
  /** Why the new CRD refuses it. */
  refusal: string;
}

export interface Change extends Partial<Witness> {
  crd: string;
  /** Empty for a change to the whole CRD. */
  version: string;
  path: string;
  effect: Effect;
  message: string;
  /** Where it shows: in the new CRD's document, unless the whole CRD is gone. */
  at: JsonPath;
}

export type LocatedChange = Omit<Change, "at"> & { location: Location };

/** A change as the check of one part of a CRD sees it, before it is given its CRD, version and path. */
export interface PartChange {
  effect: Effect;
  message: string;
  evidence?: Witness | undefined;
  /** The way from the object that was checked to the key that changed. */
  at: JsonPath;
  /** The field of the checked node that it is about, if not the node itself. */
  field?: string;
}

/** Explains the changes to some keys of an object. A change to a key that no check claims is reported as unknown. */
export interface Check<Site> {
  keys: readonly string[];
  /** Called only if one of the keys has changed. */
  run(site: Site): PartChange[];
}

export interface Sides<T> {
  old: T;
  next: T;
}

/** One node in both schemas. */
export interface NodeSite extends Sides<Structural> {
  path: SchemaPath;
  roots: Sides<Structural>;
  isStorageVersion: boolean;
  options: ClusterOptions;
  trial: Trial;
}
