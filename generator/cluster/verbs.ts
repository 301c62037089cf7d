import { LAST_APPLIED, withRenewedNote } from "../admission/apply/last-applied.ts";
import { pathInManifest } from "../admission/apply/merge.ts";
import { resourceType } from "../admission/apply/merge-type.ts";
import { applyPatch } from "../admission/apply/three-way.ts";
import { invalid } from "../admission/causes.ts";
import { FieldPointer } from "../admission/field-pointer.ts";
import { salvageMetadata } from "../admission/metadata/coerce.ts";
import { applyDefaults } from "../admission/object/defaults.ts";
import { decodeRequest, type Resource } from "../admission/object/request.ts";
import { DecodeError } from "../admission/wire/copy.ts";
import { cloneJson, type Json, type JsonObject, jsonEquals, stringAt, valueAt } from "../common/json.ts";
import { goJson } from "../kube/go-print.ts";
import type { Exchange } from "./exchange.ts";
import { parseOwners } from "./managed-fields.ts";
import { applyAs, ownersAfterUpdate } from "./ownership.ts";
import { Refusal, unreadable } from "./refusal.ts";
import type { Owned, Owner, Request } from "./types.ts";
import { dropRepeatedOwners } from "./warnings.ts";
import { conflict, insert, type Reply, remove, update } from "./writes.ts";

/** Prunes and defaults a whole object, in place. */
function decode(object: JsonObject, exchange: Exchange): Resource | DecodeError {
  const unknown = decodeRequest(object, exchange.endpoint);
  if (unknown instanceof DecodeError) return unknown;
  const resource = object as Resource;
  const more = exchange.builtIn?.unknownFields?.(resource, exchange);
  exchange.unknownFields = more ? [...unknown, ...more] : unknown;
  if (exchange.request.verb !== "patch") exchange.warnings.push(...dropRepeatedOwners(resource.metadata, false));
  return resource;
}

function decodeBody(exchange: Exchange): Resource {
  const object = decode(exchange.body, exchange);
  if (object instanceof DecodeError) throw unreadable(object.message, object.path);
  return object;
}

/** Takes the `managedFields` out of an object. A client may set them, or clear them with one empty entry. */
function takeOwners({ metadata }: Resource, { request }: Exchange): readonly Owner[] | undefined {
  const entries = metadata.managedFields;
  if (!entries) return undefined;
  delete metadata.managedFields;
  if (request.subresource) return undefined;
  if (jsonEquals(entries, [{}])) return [];
  const owners = parseOwners(entries as Json[]);
  return owners instanceof SyntaxError ? undefined : owners;
}

function create(exchange: Exchange): Reply {
  const object = decodeBody(exchange);
  const given = takeOwners(object, exchange) ?? [];
  // The owners are worked out late, and must hold on to neither the server nor the request.
  const [sent, { writer }] = [{ ...object }, exchange];
  let owners: readonly Owner[] | undefined;
  return insert({ object, owners: () => (owners ??= ownersAfterUpdate(undefined, sent, given, writer)) }, exchange);
}

function overwrite(object: Resource, live: Owned, exchange: Exchange): Reply {
  const before = takeOwners(object, exchange) ?? live.owners();
  const owners = ownersAfterUpdate(live.object, object, before, exchange.writer);
  if (exchange.request.verb === "patch") exchange.warnings.push(...dropRepeatedOwners(object.metadata, true));
  return update({ object, owners: () => owners }, live.object, exchange);
}

function replace(exchange: Exchange): Reply {
  const live = exchange.live();
  const object = decodeBody(exchange);
  const [{ uid }, current] = [object.metadata, live.object.metadata];
  if (uid && uid !== current.uid)
    throw conflict(
      `Precondition failed: UID in precondition: ${uid}, UID in object meta: ${current.uid}`,
      "uid",
      exchange,
    );
  object.metadata.resourceVersion ??= current.resourceVersion as string;
  return overwrite(object, live, exchange);
}

function patch(exchange: Exchange): Reply {
  const live = exchange.live();
  const patched = applyPatch(live.object, exchange.body);
  const object = decode(cloneJson(patched), exchange);
  if (!(object instanceof DecodeError)) return overwrite(object, live, exchange);
  throw new Refusal(422, [
    invalid(
      FieldPointer.at("patch", object.path),
      goJson(patched),
      object.message.replace(/^.*? cannot be handled as a \w+: /, ""),
    ),
  ]);
}

function nullHint(merged: Json | undefined, written: Json | undefined): string | undefined {
  if (merged !== null) return undefined;
  return written === null
    ? "Server-side apply keeps a null that a create drops. Remove the key, or give it a value."
    : "Server-side apply makes a null of a list or object whose last entry it removes. Leave out the key itself.";
}

/** Points the causes against a merged object at the manifest. */
function inManifest({ code, causes, object }: Refusal, merged: JsonObject, { body, endpoint }: Exchange): Refusal {
  const placed = causes.map((cause) => {
    const path = pathInManifest(cause.path, merged, body, resourceType(endpoint.root));
    return { ...cause, path, hint: cause.hint ?? nullHint(valueAt(merged, cause.path), valueAt(body, path)) };
  });
  return new Refusal(code, placed, object);
}

/** Unlike in any other write, the merged object is validated with its nulls and unknown fields. */
function apply(exchange: Exchange): Reply {
  const { body, endpoint, request, writer } = exchange;
  const live = exchange.stored || request.subresource ? exchange.live() : undefined;
  const { merged, owners } = applyAs(writer, body, live?.object ?? {}, live?.owners() ?? [], request.force === true);
  const isNoted = writer.manager === "kubectl" && stringAt(merged, ["metadata", "annotations", LAST_APPLIED]);
  const copy = cloneJson(isNoted ? withRenewedNote(merged, body) : merged);
  if (merged !== live?.object) applyDefaults(copy, endpoint.root);
  const object: Resource = Object.assign(copy, { metadata: salvageMetadata(copy.metadata) });
  const { uid } = object.metadata;
  if (uid && !live) {
    const reason = `uid mismatch: the provided object specified uid ${uid}, and no existing object was found`;
    throw conflict(reason, "uid", exchange);
  }
  const written = { object, owners: () => owners };
  try {
    const reply = live ? update(written, live.object, exchange) : insert(written, exchange);
    // Only storage tidies the metadata, and what has lost its last finalizer is not stored again.
    if (live && !exchange.stored && !request.subresource)
      reply.object.metadata = { ...(merged.metadata as JsonObject), generation: object.metadata.generation ?? 1 };
    return reply;
  } catch (thrown) {
    throw thrown instanceof Refusal ? inManifest(thrown, merged, exchange) : thrown;
  }
}

/** What each verb does to an object or its status. They throw a `Refusal`. */
export const VERBS: Readonly<Record<Request["verb"], (exchange: Exchange) => Reply>> = {
  create,
  replace,
  apply,
  patch,
  get: (exchange) => ({ code: 200, ...exchange.live() }),
  delete: remove,
};
