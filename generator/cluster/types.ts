import type { FieldSet } from "../admission/apply/field-set.ts";
import type { Resource } from "../admission/object/request.ts";
import type { Cause, JudgeOptions, LocatedVerdict } from "../admission/types.ts";
import type { JsonObject } from "../common/json.ts";

export interface ClusterRequest {
  /** `apply` is server-side, and `patch` is a JSON merge patch. */
  verb: "create" | "replace" | "apply" | "patch" | "get" | "delete";
  /** Its `apiVersion`, `kind`, name and namespace choose the target. For `scale`, `spec.replicas` is the count. */
  object: object;
  subresource?: "status" | "scale" | undefined;
  /** The field manager. The default is "client". */
  manager?: string | undefined;
  /** Whether an apply overrides conflicts. */
  force?: boolean | undefined;
}

export interface ClusterAnswer {
  /** The HTTP status. */
  code: number;
  causes: Cause[];
  warnings: string[];
  /** What the server answers, in the version that was asked for. A refusal has none. */
  object?: JsonObject;
  /** Why the request was refused, in one line. */
  message?: string;
}

/** An API server for custom resources, in memory. */
export interface Cluster {
  send(request: ClusterRequest): ClusterAnswer;
}

export interface Request extends ClusterRequest, Pick<JudgeOptions, "onRule" | "onLoss" | "onPolicy" | "unknown"> {
  /** A create or an update that is answered, but not stored. */
  isDryRun?: boolean | undefined;
}

/**
 * An answer as the commands use it. Every refusal has a cause, and its `object` is as far as the request got. `object`
 * has no `managedFields`, and may be what the server keeps: change only a copy.
 */
export interface Outcome extends LocatedVerdict {
  code: number;
  /** Those that are not about unknown fields. */
  warnings: string[];
  owners(): readonly Owner[];
  /** Set if a conversion webhook would have made the stored object. It is kept as it was written instead. */
  isUnconverted: boolean;
}

/** An entry of `managedFields`. */
export interface Owner {
  readonly manager: string;
  readonly operation: "Apply" | "Update";
  /** The version whose fields these are. */
  readonly apiVersion: string;
  readonly subresource: string;
  readonly time: string | undefined;
  readonly fields: FieldSet;
}

/** An object with its owners. Neither ever changes, so forks share them. */
export interface Owned {
  /** Without `managedFields`. */
  readonly object: Resource;
  /** Most objects are never asked, so the owners of a new one are worked out late. */
  owners(): readonly Owner[];
}
