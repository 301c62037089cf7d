import { cloneJson, type Json, type JsonObject, valueAt } from "../../common/json.ts";
import type { Resource } from "../object/request.ts";
import { throughStorage } from "../storage.ts";
import { readOld, type Write } from "../write.ts";
import { readLastApplied, withLastApplied } from "./last-applied.ts";
import { withoutNulls } from "./three-way.ts";

/** The object that an apply meets, and what is known of who wrote it. */
export interface Live {
  /** Without its `managedFields`. */
  object: Resource;
  managedFields: readonly Json[];
  lastApplied: JsonObject | undefined;
  /** Whether `old` was the live object, and not just the manifest that made it. */
  isDump: boolean;
}

/** `old` is not judged, since an earlier CRD may have taken it. Throws a `SyntaxError` for an unreadable annotation. */
export function readLive(old: JsonObject, { endpoint, subresource, apply }: Write): Live {
  const entries = valueAt(old, ["metadata", "managedFields"]);
  const managedFields = Array.isArray(entries) ? entries : [];
  const noted = readLastApplied(old);
  const isDump = managedFields.length > 0 || noted !== undefined;
  const copy = apply === "client" && !isDump ? withoutNulls(withLastApplied(old, old)) : cloneJson(old);
  // The server dropped the status of a manifest. What has a uid came from the server, status and all.
  if (endpoint.hasStatus && !isDump && !subresource && !valueAt(old, ["metadata", "uid"])) delete copy.status;
  const object = readOld(copy, endpoint);
  if (!isDump) throughStorage(object, endpoint);
  delete object.metadata.managedFields;
  return { object, managedFields, lastApplied: isDump ? noted : old, isDump };
}
