import { describeCause, invalid } from "../admission/causes.ts";
import { ROOT } from "../admission/field-pointer.ts";
import { generatedName } from "../admission/metadata/check.ts";
import { admitCreate, admitStatus, admitUpdate, copyStatus } from "../admission/object/admit.ts";
import type { Resource } from "../admission/object/request.ts";
import type { LocatedCause } from "../admission/types.ts";
import { type JsonObject, jsonEquals } from "../common/json.ts";
import { goQuote } from "../kube/formats/text.ts";
import type { Exchange } from "./exchange.ts";
import { NO_OWNERS, printOwners } from "./managed-fields.ts";
import { bareRefusal, Refusal, unreadable } from "./refusal.ts";
import { fromStored, losses, NOW, toStored } from "./storage.ts";
import type { Owned, Owner } from "./types.ts";
import { review } from "./validating.ts";
import { finalizerWarnings } from "./warnings.ts";

/** What a request that is not refused gives. */
export interface Reply {
  code: number;
  object: JsonObject;
  owners(): readonly Owner[];
}

/** The characters of a generated name, starting from the one that `generatedName` uses. */
const NAME_CHARACTERS = "xz2456789bcdfghjklmnpqrstvw";

function freeName(prefix: string, { server, kind, namespace }: Exchange): string {
  let name = generatedName(prefix);
  for (let count = server.revision; server.stored(kind, namespace, name); count++) {
    const digits = [...count.toString(NAME_CHARACTERS.length).padStart(5, "0")];
    name = name.slice(0, -5) + digits.map((digit) => NAME_CHARACTERS[Number.parseInt(digit, 36)]).join("");
  }
  return name;
}

function causesAgainst(object: Resource, old: Resource | undefined, exchange: Exchange): LocatedCause[] {
  const { builtIn, endpoint, request, server } = exchange;
  if (builtIn) return builtIn.admit(object, old, exchange);
  const onRatchet = (cause: LocatedCause): void => void exchange.warnings.push(describeCause(cause));
  const context = { kubernetes: server.kubernetes, onRule: request.onRule, onRatchet };
  if (!old) return admitCreate(object, endpoint, context);
  return (request.subresource === "status" ? admitStatus : admitUpdate)(object, old, endpoint, context);
}

function validate(object: Resource, old: Resource | undefined, exchange: Exchange): void {
  const { endpoint, namespace, server, kind } = exchange;
  if (endpoint.namespaced) object.metadata.namespace = namespace;
  else if (object.metadata.namespace) delete object.metadata.namespace;
  const causes = causesAgainst(object, old, exchange);
  if (causes.length > 0) throw new Refusal(422, causes, object);
  if (!kind.isBuiltIn) exchange.warnings.push(...finalizerWarnings(object.metadata, old?.metadata, server.kubernetes));
}

/** Stores an object and reads it back. A write that changes nothing gets no new `resourceVersion`. */
function store(written: Owned, exchange: Exchange, isDecoded = false): Owned {
  const { server, kind, endpoint, request, stored: before } = exchange;
  const { owners } = written;
  const object = toStored(written.object, endpoint);
  const isSame =
    before && jsonEquals(object, before.object) && jsonEquals(printOwners(owners()), printOwners(before.owners()));
  if (!isSame) {
    object.metadata.resourceVersion = String(server.revision + 1);
    if (!request.isDryRun) server.put(kind, exchange.namespace, exchange.name, { object, owners });
  }
  // Reading prunes and defaults, as decoding has just done, and gives back a dropped status's default.
  const regainsStatus = endpoint.hasStatus && endpoint.root.properties.get("status")?.default !== undefined;
  const read = isDecoded && object === written.object && !regainsStatus ? object : fromStored(object, endpoint);
  if (request.onLoss && object !== written.object) {
    for (const loss of losses({ ...written.object, metadata: read.metadata }, read, []))
      request.onLoss({ ...loss, version: endpoint.storageVersion });
  }
  return { object: read, owners };
}

/** Each of these may change the top-level fields of the object that it is given, and its metadata. */
export function insert({ object, owners }: Owned, exchange: Exchange): Reply {
  const { metadata } = object;
  const isApplied = exchange.request.verb === "apply";
  if (!metadata.name && metadata.generateName)
    metadata.name = exchange.name = freeName(metadata.generateName, exchange);
  validate(object, undefined, exchange);
  metadata.uid = exchange.server.nextUid;
  metadata.creationTimestamp = NOW;
  metadata.generation = 1;
  review({ operation: "CREATE", object, oldObject: undefined, owners }, exchange);
  if (!isApplied && Number(metadata.resourceVersion) > 0)
    throw unreadable(
      "resourceVersion should not be set on objects to be created",
      ["metadata", "resourceVersion"],
      500,
    );
  if (exchange.stored) throw bareRefusal("AlreadyExists", `${exchange.resource} "${exchange.name}" already exists`);
  const read = store({ object, owners }, exchange, !isApplied);
  return { code: 201, object: read.object, owners };
}

export function conflict(reason: string, key: string, { resource, name }: Exchange): Refusal {
  return bareRefusal("Conflict", `Operation cannot be fulfilled on ${resource} "${name}": ${reason}`, [
    "metadata",
    key,
  ]);
}

function checkCurrent({ metadata: { resourceVersion } }: Resource, old: Resource, exchange: Exchange): void {
  if (resourceVersion === old.metadata.resourceVersion) return;
  if (!resourceVersion || resourceVersion === "0") {
    const pointer = ROOT.child("metadata").child("resourceVersion");
    throw new Refusal(422, [invalid(pointer, 0, "must be specified for an update")]);
  }
  if (!/^\d+$/.test(String(resourceVersion)))
    throw unreadable(
      `strconv.ParseUint: parsing ${goQuote(String(resourceVersion))}: invalid syntax`,
      ["metadata", "resourceVersion"],
      500,
    );
  const reason = "the object has been modified; please apply your changes to the latest version and try again";
  throw conflict(reason, "resourceVersion", exchange);
}

/** Gives an update what only the server sets. */
function inherit({ metadata }: Resource, { metadata: old }: Resource): void {
  for (const key of ["generation", "creationTimestamp", "deletionTimestamp"])
    if (old[key] !== undefined) metadata[key] = old[key];
  for (const key of ["uid", "deletionGracePeriodSeconds"]) if (old[key] !== undefined) metadata[key] ??= old[key];
  delete metadata.selfLink;
}

/** `shown` gives what validating admission sees of an object. */
export function update(
  { object: sent, owners }: Owned,
  old: Resource,
  exchange: Exchange,
  shown = (object: Resource): JsonObject => object,
): Reply {
  checkCurrent(sent, old, exchange);
  const isStatus = exchange.request.subresource === "status";
  const object = isStatus ? copyStatus(sent, { ...old, metadata: { ...old.metadata } }) : sent;
  const { metadata } = object;
  inherit(object, old);
  validate(object, old, exchange);
  if (!isStatus && !jsonEquals({ ...object, metadata: null }, { ...old, metadata: null }))
    metadata.generation = Number(old.metadata.generation) + 1;
  review({ operation: "UPDATE", object: shown(object), oldObject: shown(old), owners }, exchange);
  if (!old.metadata.deletionTimestamp || metadata.finalizers?.length)
    return { code: 200, ...store({ object, owners }, exchange) };
  if (!exchange.request.isDryRun) exchange.server.put(exchange.kind, exchange.namespace, exchange.name, undefined);
  return { code: 200, object, owners };
}

/** An object with finalizers is only marked. That is a write, through the version that was asked for. */
export function remove(exchange: Exchange): Reply {
  const { server, kind, builtIn, namespace, name } = exchange;
  const { object, owners } = exchange.live();
  const { metadata } = object;
  review({ operation: "DELETE", object: undefined, oldObject: object }, exchange);
  if (builtIn?.cleanup && !metadata.deletionTimestamp)
    metadata.finalizers = [...new Set([...(metadata.finalizers ?? []), ...builtIn.cleanup])];
  if (metadata.finalizers?.length) {
    if (!metadata.deletionTimestamp) metadata.generation = Number(metadata.generation) + 1;
    metadata.deletionTimestamp ??= NOW;
    metadata.deletionGracePeriodSeconds = 0;
    return { code: 200, ...store({ object, owners }, exchange) };
  }
  server.put(kind, namespace, name, undefined);
  const details = { name, group: kind.crd.group, kind: kind.plural, uid: metadata.uid ?? "" };
  const status = { kind: "Status", apiVersion: "v1", metadata: {}, status: "Success", details };
  return { code: 200, object: status, owners: NO_OWNERS };
}
