import type { JsonObject } from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import type { Placed } from "./objects.ts";

/** An object, with the one that it replaces if it is meant as an update. */
export type Example = Placed & { stored?: JsonObject };

export interface Request {
  object: JsonObject;
  /** The stored object, if the request is an update. */
  old?: JsonObject;
  subresource?: "status";
}

/** The ways to send an example: to the main endpoint, then to the status subresource if it has a status for that. */
export function requestsOf({ object, stored }: Example, hasStatus: boolean): Request[] {
  const main = { object, ...(stored && { old: stored }) };
  if (!hasStatus || object.status === undefined) return [main];
  return [main, { object, old: stored ?? withField(object, "status", undefined), subresource: "status" }];
}
