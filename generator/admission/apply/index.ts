import { isObject, type JsonObject, stringAt } from "../../common/json.ts";
import { badRequest } from "../causes.ts";
import type { LocatedCause, LocatedVerdict } from "../types.ts";
import { refuse, unreadableOld, type Write } from "../write.ts";
import { judgeClientApply } from "./client.ts";
import { readLive } from "./live.ts";
import { judgeServerApply } from "./server.ts";

function generatedPrefix(manifest: JsonObject): string | undefined {
  return stringAt(manifest, ["metadata", "name"]) ? undefined : stringAt(manifest, ["metadata", "generateName"]);
}

/** Judges an apply of `manifest` in the mode that `write.apply` names. */
export function judgeApply(manifest: JsonObject, old: JsonObject | undefined, write: Write): LocatedVerdict {
  const prefix = generatedPrefix(manifest);
  if (prefix) {
    const cause = badRequest(["metadata", "generateName"], `from ${prefix}: cannot use generate name with apply`);
    return refuse(cause, manifest);
  }
  try {
    return (write.apply === "client" ? judgeClientApply : judgeServerApply)(
      manifest,
      old && readLive(old, write),
      write,
    );
  } catch (thrown) {
    if (thrown instanceof SyntaxError) return refuse(unreadableOld(thrown), manifest);
    throw thrown;
  }
}

/** Why server-side apply would refuse a manifest that passed as a create or replace. */
export function serverApplyCauses(manifest: JsonObject, old: JsonObject | undefined, write: Write): LocatedCause[] {
  if (generatedPrefix(manifest)) return [];
  // A dump with its uid is meant for the object that it came from.
  if (!old && isObject(manifest.metadata)) delete manifest.metadata.uid;
  return judgeApply(manifest, old, { ...write, apply: "server" }).causes;
}
