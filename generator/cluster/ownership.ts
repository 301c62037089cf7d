import { type Changes, changesBetween } from "../admission/apply/changes.ts";
import {
  difference,
  type FieldSet,
  fieldAt,
  fieldsOf,
  fittedTo,
  intersection,
  isEmpty,
  membersOf,
  NO_FIELDS,
  removeFields,
  union,
  withoutField,
  withParents,
} from "../admission/apply/field-set.ts";
import { readLastApplied } from "../admission/apply/last-applied.ts";
import { merge } from "../admission/apply/merge.ts";
import type { MergeType } from "../admission/apply/merge-type.ts";
import { findMisfits, itemName } from "../admission/apply/misfits.ts";
import { badRequest } from "../admission/causes.ts";
import type { LocatedCause } from "../admission/types.ts";
import { type Json, type JsonObject, jsonEquals, stringAt, valueAt } from "../common/json.ts";
import { goQuote } from "../kube/formats/text.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { isSameOwner, tidied } from "./managed-fields.ts";
import { needsWebhook, Refusal, unreadable } from "./refusal.ts";
import { NOW } from "./storage.ts";
import type { Owner } from "./types.ts";

/** Who writes, and through what. */
export interface Writer {
  manager: string;
  subresource: string;
  apiVersion: string;
  kind: string;
  /** The top-level fields that this endpoint does not write, and so gives no owner. */
  ignored: readonly string[];
  /** Undefined for a version that the CRD no longer has. */
  typeOf(apiVersion: string): MergeType | undefined;
  hasConversionWebhook: boolean;
  kubernetes: Kubernetes;
}

const MAX_UPDATERS = 10;

/** The fields that identify an object or that the server sets. */
const UNOWNED = /* @__PURE__ */ (() => {
  const inMetadata = ["name", "namespace", "creationTimestamp", "selfLink", "uid", "generation", "resourceVersion"];
  const paths = [["apiVersion"], ["kind"], ["metadata"], ...inMetadata.map((name) => ["metadata", name])];
  return paths.map(fieldAt).reduce(union);
})();

const ownType = (writer: Writer): MergeType => writer.typeOf(writer.apiVersion) as MergeType;
const heeded = (fields: FieldSet, { ignored }: Writer): FieldSet => ignored.reduce(withoutField, fields);

/** The fields that a manager comes to own by applying a manifest. */
export function claimedBy(manifest: JsonObject, writer: Writer): FieldSet {
  return difference(heeded(fieldsOf(manifest, ownType(writer)), writer), UNOWNED);
}

function misfitsOf(value: Json, type: MergeType, { kubernetes }: Writer, allowsRepeats: boolean): LocatedCause[] {
  const options = { allowsRepeats, allowsPartialKeys: kubernetes.has("partialListKeys") };
  return findMisfits(value, type, options).map(({ path, at, message }) => badRequest(path, `${at}: ${message}`));
}

/** Why the server cannot merge a manifest, or merge into a live object. */
export function unmergeable(object: JsonObject, role: "patch" | "live", writer: Writer): LocatedCause[] {
  const entries = ["metadata", "managedFields"];
  if (Array.isArray(valueAt(object, entries))) return [badRequest(entries, "metadata.managedFields must be nil")];
  return misfitsOf(object, ownType(writer), writer, role === "live").map(({ path, message }) => {
    const [namespace = "", name = ""] = ["namespace", "name"].map((key) => stringAt(object, ["metadata", key]));
    const subject = `${namespace}/${name}; ${writer.apiVersion}, Kind=${writer.kind}`;
    return badRequest(role === "patch" ? path : [], `failed to create typed ${role} object (${subject}): ${message}`);
  });
}

/** To compare with an owner's fields, the server relabels a value as the owner's version, unpruned. It must fit there. */
function typeIn(apiVersion: string, value: Json, writer: Writer, failure = "", from = writer.apiVersion): MergeType {
  if (writer.hasConversionWebhook) return ownType(writer);
  const type = writer.typeOf(apiVersion);
  if (!type) throw unreadable(`${failure}request to convert CR to an invalid group/version: ${apiVersion}`, [], 500);
  const misfits = apiVersion === from ? [] : misfitsOf(value, type, writer, false);
  if (misfits.length === 0) return type;
  const hint = `A manager owns fields of this object as ${apiVersion}, so the server needs all of it to fit that version.`;
  throw new Refusal(
    500,
    misfits.map((cause) => ({ ...cause, message: failure + cause.message, hint })),
  );
}

function refitted(owners: readonly Owner[], live: Json, writer: Writer): Owner[] {
  return owners.map((owner) => ({ ...owner, fields: fittedTo(typeIn(owner.apiVersion, live, writer), owner.fields) }));
}

/** What a write changes, as each version sees it. */
function changesByVersion(live: Json, next: Json, writer: Writer): (apiVersion: string) => Changes {
  const known = new Map<string, Changes>();
  return (apiVersion) => {
    let changes = known.get(apiVersion);
    if (!changes) {
      changes = changesBetween(live, next, typeIn(apiVersion, next, writer, "failed to convert new object: "));
      if (apiVersion === writer.apiVersion)
        changes = { written: heeded(changes.written, writer), removed: heeded(changes.removed, writer) };
      known.set(apiVersion, changes);
    }
    return changes;
  };
}

function dispossessed(owner: Owner, { written, removed }: Changes): Owner {
  return { ...owner, fields: difference(difference(owner.fields, written), removed) };
}

export function ownerFor(
  { manager, apiVersion, subresource }: Writer,
  operation: Owner["operation"],
  fields: FieldSet,
): Owner {
  return { manager, operation, apiVersion, subresource, time: NOW, fields };
}

/** Adds an owner's fields to those that it has already. */
function joined(owners: readonly Owner[], added: Owner): Owner[] {
  const fields = union(owners.find((owner) => isSameOwner(owner, added))?.fields ?? NO_FIELDS, added.fields);
  return [...owners.filter((owner) => !isSameOwner(owner, added)), { ...added, fields }];
}

/** The oldest updaters of each version become one, until few enough are left. */
function capped(owners: Owner[]): Owner[] {
  const updaters = owners.filter(({ operation }) => operation === "Update");
  let [result, excess] = [owners, updaters.length - MAX_UPDATERS];
  for (const owner of updaters) {
    const first = updaters.find(({ apiVersion }) => apiVersion === owner.apiVersion) as Owner;
    if (excess <= 0 || owner === first) continue;
    const ancient = { ...owner, manager: "ancient-changes", subresource: "" };
    const merged = result.some((other) => isSameOwner(other, ancient)) ? [owner] : [first, owner];
    const fields = merged.map((one) => one.fields).reduce(union);
    result = joined(
      result.filter((other) => !merged.includes(other)),
      { ...ancient, fields },
    );
    excess--;
  }
  return tidied(result);
}

function updated(live: JsonObject, next: JsonObject, owners: readonly Owner[], writer: Writer): Owner[] {
  const misfits = [live, next].flatMap((object) => unmergeable(object, "live", writer));
  if (misfits.length > 0) throw new Refusal(500, misfits);
  const changesIn = changesByVersion(live, next, writer);
  const others = refitted(owners, live, writer).map((owner) => dispossessed(owner, changesIn(owner.apiVersion)));
  const written = difference(changesIn(writer.apiVersion).written, UNOWNED);
  return capped(tidied(isEmpty(written) ? others : joined(others, ownerFor(writer, "Update", written))));
}

/**
 * The owners after any write but an apply. Where it cannot work them out, the server forgets them all, and it keeps none
 * from then until the next apply.
 */
export function ownersAfterUpdate(
  live: JsonObject | undefined,
  next: JsonObject,
  owners: readonly Owner[],
  writer: Writer,
): readonly Owner[] {
  if (live && owners.length === 0) return owners;
  try {
    return updated(live ?? {}, next, owners, writer);
  } catch (thrown) {
    if (thrown instanceof Refusal) return [];
    throw thrown;
  }
}

/** Removes what the applier had and nobody has now. What nobody ever applied, such as a default, goes only with its parent. */
function withoutDropped(merged: Json, previous: Owner, owners: readonly Owner[], writer: Writer): Json {
  const failure = "failed to prune fields: failed to convert merged object to last applied version: ";
  const lastType = typeIn(previous.apiVersion, merged, writer, failure);
  const placesIn = (value: Json, type: MergeType): FieldSet => withParents(fieldsOf(value, type), type);
  const last = withParents(previous.fields, lastType);
  let pruned = removeFields(merged, last, lastType);
  let current = previous.apiVersion;
  const moveTo = (version: string, ...values: Json[]): MergeType => {
    const types = values.map((value) => typeIn(version, value, writer, "failed to prune fields: ", current));
    current = version;
    return types[0] as MergeType;
  };
  const versions = new Set(owners.map(({ apiVersion }) => apiVersion));
  for (const version of new Set(versions.has(current) ? [current, ...versions] : versions)) {
    const type = moveTo(version, merged, pruned);
    const owned = owners.flatMap(({ apiVersion, fields }) => (apiVersion === version ? [fields] : [])).reduce(union);
    const kept = union(placesIn(pruned, type), withParents(owned, type));
    pruned = removeFields(merged, difference(placesIn(merged, type), kept), type);
  }
  moveTo(previous.apiVersion, pruned);
  const gone = difference(placesIn(merged, lastType), placesIn(pruned, lastType));
  pruned = removeFields(merged, intersection(gone, last), lastType);
  moveTo(writer.apiVersion, pruned);
  return pruned;
}

/** What an owner in another version holds is unknown, so it must not bear on the apply. A status is never in the way. */
function checkConvertible(owners: readonly Owner[], matters: (owner: Owner) => boolean, writer: Writer): void {
  if (!writer.hasConversionWebhook) return;
  const foreign = owners.find(
    (owner) => owner.apiVersion !== writer.apiVersion && !isEmpty(heeded(owner.fields, writer)) && matters(owner),
  );
  if (foreign)
    throw needsWebhook(writer.apiVersion, `${foreign.apiVersion}, in which "${foreign.manager}" owns fields`);
}

/** What kubectl applied by its note, where that is still as it left it. Undefined if the note does not fit. */
export function leftAsNoted(noted: JsonObject, live: JsonObject, writer: Writer): FieldSet | undefined {
  const type = ownType(writer);
  if (noted.apiVersion !== writer.apiVersion) return undefined;
  if ([noted, live].some((object) => misfitsOf(object, type, writer, false).length > 0)) return undefined;
  const { written, removed } = changesBetween(noted, live, type);
  return difference(claimedBy(noted, writer), union(written, removed));
}

function conflictsWith({ manager, operation, apiVersion, subresource, time }: Owner, fields: FieldSet): LocatedCause[] {
  const through = subresource && ` with subresource ${goQuote(subresource)}`;
  const using = operation === "Update" ? ` using ${apiVersion}${time ? ` at ${time}` : ""}` : "";
  return membersOf(fields).map((steps) => {
    const firstItem = steps.findIndex((step) => !step.startsWith("f:"));
    return {
      field: steps
        .map((step) => (step[0] === "f" ? `.${step.slice(2)}` : itemName(JSON.parse(step.slice(2)))))
        .join(""),
      reason: "FieldManagerConflict",
      message: `conflict with ${goQuote(manager)}${through}${using}`,
      path: steps.slice(0, firstItem < 0 ? undefined : firstItem).map((step) => step.slice(2)),
    };
  });
}

/** A server-side apply, up to its defaults. `merged` shares parts with both objects, and is `live` if nothing changes. */
export function applyAs(
  writer: Writer,
  manifest: JsonObject,
  live: JsonObject,
  known: readonly Owner[],
  force: boolean,
): { merged: JsonObject; owners: Owner[] } {
  const refusals = unmergeable(manifest, "patch", writer);
  if (refusals.length > 0) throw new Refusal(refusals[0]?.path.at(-1) === "managedFields" ? 400 : 500, refusals);
  const misfits = unmergeable(live, "live", writer);
  if (misfits.length > 0) throw new Refusal(500, misfits);
  const before = known.length > 0 ? known : updated({}, live, [], { ...writer, manager: "before-first-apply" });
  const type = ownType(writer);
  const applier = ownerFor(writer, "Apply", heeded(fieldsOf(manifest, type), writer));
  const owners = refitted(before, live, writer);
  const previous = owners.find((owner) => isSameOwner(owner, applier));
  const others = owners.filter((owner) => owner !== previous);
  const whole = merge(live, manifest, type);
  const dropsNothing =
    !previous ||
    (isEmpty(difference(previous.fields, applier.fields)) &&
      owners.every(({ apiVersion }) => apiVersion === writer.apiVersion));
  const merged = (dropsNothing ? whole : withoutDropped(whole, previous, [applier, ...others], writer)) as JsonObject;
  const isSame = jsonEquals(merged, live);
  checkConvertible(owners, (owner) => owner === previous || !(force || isSame) || !jsonEquals(merged, whole), writer);
  const changesIn = changesByVersion(live, merged, writer);
  const kept = others.map((owner) => dispossessed(owner, changesIn(owner.apiVersion)));
  if (!force) {
    // kubectl may take over what it applied client-side.
    const noted = writer.manager === "kubectl" && readLastApplied(live);
    const free = (noted && !(noted instanceof SyntaxError) && leftAsNoted(noted, live, writer)) || NO_FIELDS;
    const conflicts = others.flatMap((owner) =>
      conflictsWith(owner, difference(intersection(owner.fields, changesIn(owner.apiVersion).written), free)),
    );
    if (conflicts.length > 0) throw new Refusal(409, conflicts);
  }
  const own = { ...applier, time: isSame ? previous?.time : NOW, fields: difference(applier.fields, UNOWNED) };
  return { merged: isSame ? live : merged, owners: tidied([...kept, own]) };
}
