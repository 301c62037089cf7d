import { cloneJson, type JsonObject, jsonEquals, valueAt, withValueAt } from "../../common/json.ts";
import { badRequest } from "../causes.ts";
import type { Resource } from "../object/request.ts";
import type { LocatedVerdict } from "../types.ts";
import { judgeWhole, refuse, type Write } from "../write.ts";
import { asNoted, withLastApplied } from "./last-applied.ts";
import type { Live } from "./live.ts";
import { applyPatch, threeWayPatch, withoutNulls } from "./three-way.ts";

/** kubectl fills in the namespace, so a manifest without one does not remove it. */
function inNamespaceOf(live: Resource, manifest: JsonObject): JsonObject {
  const { namespace } = live.metadata;
  if (!namespace || valueAt(manifest, ["metadata", "namespace"])) return manifest;
  return withValueAt(manifest, ["metadata", "namespace"], namespace) as JsonObject;
}

/** Judges what plain `kubectl apply` sends: a create without nulls, or a merge patch. */
export function judgeClientApply(given: JsonObject, live: Live | undefined, write: Write): LocatedVerdict {
  if (write.subresource) return refuse(badRequest([], "--subresource can only be used with --server-side"), given);
  if (!live) return judgeWhole(withoutNulls(withLastApplied(given, given)), undefined, write);
  const manifest = asNoted(inNamespaceOf(live.object, given));
  const last = live.lastApplied ? asNoted(inNamespaceOf(live.object, live.lastApplied)) : {};
  const patch = threeWayPatch(last, manifest, live.object);
  // With nothing to change, kubectl sends no request.
  if (jsonEquals(last, manifest) && jsonEquals(applyPatch(live.object, patch), live.object))
    return { causes: [], unknownFields: [], object: live.object };
  return judgeWhole(cloneJson(withLastApplied(applyPatch(live.object, patch), manifest)), live.object, write);
}
