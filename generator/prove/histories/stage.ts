import type { Json, JsonObject, JsonPath } from "../../common/json.ts";
import type { CrdModel, VersionModel } from "../../crd/model.ts";
import type { Claim } from "./claims.ts";

/** An object, and the place in it of the node that a claim is about. */
export interface Made {
  object: JsonObject;
  at: JsonPath;
}

/** A CRD on a server, and a way to turn the cases of a claim into its objects. */
export interface Stage {
  crd: CrdModel;
  /** `from` is an object to change. The value may be changed to suit the schema, as long as it stays `isAlike`. */
  make(
    version: VersionModel,
    claim: Claim,
    value: Json,
    isAlike: (value: Json) => boolean,
    from?: Made,
  ): Made | undefined;
}
