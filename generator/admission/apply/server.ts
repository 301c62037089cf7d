import { cloneJson, type Json, type JsonObject, stringAt, valueAt } from "../../common/json.ts";
import { badRequest } from "../causes.ts";
import { salvageMetadata } from "../metadata/coerce.ts";
import { applyDefaults } from "../object/defaults.ts";
import { type Resource, readStored } from "../object/request.ts";
import type { LocatedCause, LocatedVerdict } from "../types.ts";
import { admit, refuse, type Write } from "../write.ts";
import { difference, type FieldSet, fieldsOf, NO_FIELDS, withoutField } from "./field-set.ts";
import { withLastApplied } from "./last-applied.ts";
import type { Live } from "./live.ts";
import { type Owners, ownersByAnnotation, ownersByManagedFields } from "./managers.ts";
import { applyTo, type Ownership, pathInManifest } from "./merge.ts";
import { resourceType } from "./merge-type.ts";
import { findMisfits } from "./misfits.ts";

/** Fields that identify an object or that the server sets, which no manager keeps. */
const UNOWNED = {
  apiVersion: "",
  kind: "",
  metadata: {
    name: "",
    namespace: "",
    creationTimestamp: "",
    selfLink: "",
    uid: "",
    generation: 0,
    resourceVersion: "",
  },
};

function misfitCauses(object: JsonObject, role: "patch" | "live", { endpoint, kubernetes }: Write): LocatedCause[] {
  const options = { allowsRepeats: role === "live", allowsPartialKeys: kubernetes.has("partialListKeys") };
  return findMisfits(object, resourceType(endpoint.root), options).map(({ path, at, message }) => {
    const [namespace = "", name = ""] = ["namespace", "name"].map((key) => stringAt(object, ["metadata", key]));
    const subject = `${namespace}/${name}; ${endpoint.apiVersion}, Kind=${endpoint.kind}`;
    const text = `failed to create typed ${role} object (${subject}): ${at}: ${message}`;
    return badRequest(role === "patch" ? path : [], text);
  });
}

/** Why the server would not even merge a manifest. */
export function unmergeable(manifest: JsonObject, write: Write): LocatedCause[] {
  const path = ["metadata", "managedFields"];
  if (Array.isArray(valueAt(manifest, path))) return [badRequest(path, "metadata.managedFields must be nil")];
  return misfitCauses(manifest, "patch", write);
}

/** A write claims no field that its endpoint ignores. */
function claimedBy(manifest: JsonObject, { endpoint, subresource }: Write): FieldSet {
  const fields = fieldsOf(manifest, resourceType(endpoint.root));
  if (!endpoint.hasStatus) return fields;
  return withoutField(fields, subresource ? "spec" : "status");
}

function ownersOf({ object, managedFields, lastApplied = {}, isDump }: Live, claimed: FieldSet, write: Write): Owners {
  const type = resourceType(write.endpoint.root);
  if (managedFields.length > 0) return ownersByManagedFields(managedFields, claimed, write.subresource ?? "", type);
  const applied = difference(claimedBy(lastApplied, write), fieldsOf(UNOWNED, type));
  return isDump ? ownersByAnnotation(object, applied, type) : { ours: applied, theirs: NO_FIELDS };
}

function hintFor(merged: Json | undefined, written: Json | undefined): string | undefined {
  if (merged !== null) return undefined;
  return written === null
    ? "Server-side apply keeps a null that a create drops. Remove the key, or give it a value."
    : "Server-side apply makes a null of a list or object whose last entry it removes. Leave out the key itself.";
}

/** Unlike a create, the merged object is validated with its nulls and unknown fields. Only storage drops them. */
function judgeMerge(
  manifest: JsonObject,
  live: Resource | undefined,
  ownership: Ownership,
  write: Write,
): LocatedVerdict {
  const { endpoint } = write;
  const type = resourceType(endpoint.root);
  const merged = applyTo(live ?? {}, manifest, claimedBy(manifest, write), ownership, type);
  const object = cloneJson(merged) as JsonObject;
  applyDefaults(object, endpoint.root);
  const verdict = admit(Object.assign(object, { metadata: salvageMetadata(object.metadata) }), live, write);
  const causes = verdict.causes.map((cause) => {
    const path = pathInManifest(cause.path, merged, manifest, type);
    return { ...cause, path, hint: hintFor(valueAt(merged, cause.path), valueAt(manifest, path)) };
  });
  return { ...verdict, causes, object: readStored(verdict.object, endpoint.storageRoot, endpoint) };
}

/** Judges a server-side apply that forces its conflicts. Throws a `SyntaxError` for unreadable `managedFields`. */
export function judgeServerApply(manifest: JsonObject, live: Live | undefined, write: Write): LocatedVerdict {
  const refusals = unmergeable(manifest, write);
  const causes = refusals.length === 0 && live ? misfitCauses(live.object, "live", write) : refusals;
  if (causes.length > 0) return { causes, unknownFields: [], object: manifest };
  if (!live) {
    const uid = stringAt(manifest, ["metadata", "uid"]);
    if (!uid) return judgeMerge(manifest, undefined, { ours: NO_FIELDS, theirs: NO_FIELDS }, write);
    const message = `uid mismatch: the provided object specified uid ${uid}, and no existing object was found`;
    return refuse(badRequest(["metadata", "uid"], message), manifest);
  }
  const owners = ownersOf(live, claimedBy(manifest, write), write);
  const before = live.isDump && live.lastApplied ? (withLastApplied(live.object, manifest) as Resource) : live.object;
  const first = judgeMerge(manifest, before, owners, write);
  if (first.causes.length > 0 || !owners.migrated) return first;
  // kubectl now takes over what it wrote client-side and applies again. If that is refused, it only warns.
  const second = judgeMerge(manifest, first.object as Resource, owners.migrated, { ...write, onLoss: undefined });
  return second.causes.length > 0 ? first : second;
}
