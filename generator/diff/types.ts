import type { CheckName } from "../common/codes/diff.ts";
import type { Code } from "../common/codes/index.ts";
import type { Location } from "../common/diagnostic.ts";
import type { JsonObject, JsonPath } from "../common/json.ts";

type Effect = "breaking" | "compatible" | "unknown";

/** A request for a cluster's `send`. */
export interface HistoryRequest {
  verb: "create" | "replace" | "apply" | "patch" | "get" | "delete";
  object: JsonObject;
  subresource?: "status" | "scale";
  manager?: string;
  force?: boolean;
}

/** Requests that work under the old CRD alone. With the upgrade in their middle, the last is refused or gives other data. */
export type History = (HistoryRequest | "upgrade")[];

/** A request that the old CRD accepts, and that the new one refuses or does not give back as it did. */
export interface Witness {
  witness: JsonObject;
  /** The stored object, if the request is an update. */
  old?: JsonObject;
  subresource?: "status";
  /** Why the new CRD refuses it, or what becomes of its data. */
  refusal: string;
  /** Set if it is not refused: its data suffers when it is written, or when it was stored before and is read. */
  loss?: "write" | "read";
}

/** What shows a break. It has a witness too if one create, replace or read is all that it takes. */
export interface Evidence extends Partial<Witness> {
  /** None if `send` cannot make the requests, as it cannot follow kubectl to another version. */
  history?: History;
  /** What the last request gets after the upgrade. */
  outcome: string;
  /** The break leaves a stored object unable to lose its finalizer, so that it cannot be deleted. */
  blocksDeletion?: true;
}

export interface Change extends Partial<Evidence> {
  crd: string;
  /** Empty for a change to the whole CRD. */
  version: string;
  path: string;
  effect: Effect;
  check: CheckName;
  message: string;
  /** It is compatible, and removes a check. */
  loosened?: true;
  /** The entry of a rule's list that it is about, with which the message ends. */
  key?: string;
  /** If the server refuses the CRD: the code that `lint` gives that cause, and what to do about it. */
  code?: string;
  hint?: string;
  /** Where it shows: in the new CRD's document, unless the whole CRD is gone. */
  at: JsonPath;
}

/** What a reviewer should know about a CRD, though it is no change that breaks or does not. */
export interface Caveat {
  code: Code;
  message: string;
  at: JsonPath;
}

/** What was found for one CRD. */
export interface Comparison {
  changes: Omit<Change, "crd">[];
  caveats: Caveat[];
}

export interface LocatedChange extends Omit<Change, "at"> {
  location: Location;
  /** Tells it from another change of the same message, where there can be one. */
  digest?: string;
  /** An `ignore` entry agrees to it, for this reason. */
  waived: boolean;
  reason?: string;
}

/** How the new CRDs fail an object that the old ones accept. */
export interface Breakage {
  refusal: string;
  /** It is accepted, but a value does not come back. */
  loss?: true;
  /** A stored one can still be updated, as long as the refused value is left as it is. */
  ratcheted?: true;
  /** A stored one can no longer lose its finalizers. */
  blocksDeletion?: true;
  at: JsonPath;
}

export interface BrokenObject extends Omit<Breakage, "at"> {
  object: { kind: string; name?: string | undefined; namespace?: string | undefined };
  location: Location;
}

/** A change as the check of one part of a CRD sees it, before it is given its CRD, version and path. */
export interface PartChange {
  effect: Effect;
  message: string;
  evidence?: Evidence | undefined;
  loosened?: true;
  /** The way from the object that was checked to the key that changed. */
  at: JsonPath;
  /** The field of the checked node that it is about, if not the node itself. */
  field?: string;
  key?: string;
}

export type CheckedChange = PartChange & { check: CheckName };

/** Explains the changes to some keys of an object. A change to a key that no check claims is reported as unknown. */
export interface Check<Site> {
  name: CheckName;
  keys: readonly string[];
  /** Called only if one of the keys has changed. */
  run(site: Site): PartChange[];
}

export interface Sides<T> {
  old: T;
  next: T;
}
