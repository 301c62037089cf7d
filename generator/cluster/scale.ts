import { difference, fieldAt, hasField } from "../admission/apply/field-set.ts";
import { DEDUCED } from "../admission/apply/merge-type.ts";
import { applyPatch } from "../admission/apply/three-way.ts";
import { invalid } from "../admission/causes.ts";
import { FieldPointer } from "../admission/field-pointer.ts";
import type { Endpoint } from "../admission/object/endpoint.ts";
import type { Resource } from "../admission/object/request.ts";
import { checkScale } from "../admission/object/scale.ts";
import { isObject, type Json, type JsonObject, stringAt, valueAt, withValueAt } from "../common/json.ts";
import { goJson } from "../kube/go-print.ts";
import { goTypeOf, isNumber } from "../kube/numbers.ts";
import type { Exchange } from "./exchange.ts";
import { isSameOwner, NO_OWNERS, tidied } from "./managed-fields.ts";
import { applyAs, ownersAfterUpdate, type Writer } from "./ownership.ts";
import { Refusal, unreadable } from "./refusal.ts";
import type { Owner } from "./types.ts";
import { type Reply, update } from "./writes.ts";

const SCALE = { apiVersion: "autoscaling/v1", kind: "Scale" };
const REPLICAS = ["spec", "replicas"];
/** The count that a write finds in the Scale of an object that has none. */
const UNSET = -(2 ** 31);

const desiredPath = (endpoint: Endpoint | undefined): string[] | undefined =>
  endpoint?.scale.find(({ isDesired }) => isDesired)?.names;

/** A Scale leaves out a count of 0, so scaling to 0 takes the field from its owners and gives it to nobody. */
const specOf = (replicas: Json | undefined): JsonObject => (replicas ? { replicas } : {});

function scaleOf(object: JsonObject, { scale }: Endpoint): JsonObject {
  const misfit = checkScale(object, scale).find(({ message }) => message.includes("accessor error"));
  if (misfit) throw unreadable(misfit.message.replace(/^Invalid value: \S+ /, ""), misfit.path, 500);
  const [desired, actual = 0, selector] = scale.map(({ names }) => valueAt(object, names));
  const identity = ["name", "namespace", "uid", "resourceVersion", "creationTimestamp"];
  const metadata = Object.entries(object.metadata as JsonObject).filter(([key]) => identity.includes(key));
  return {
    ...SCALE,
    metadata: Object.fromEntries(metadata),
    spec: specOf(desired),
    status: { replicas: actual, ...(selector && { selector }) },
  };
}

/** The server cannot convert a Scale that it has merged, so an apply can only share a count that has an owner. */
const applyToScale: typeof applyAs = (writer, sent, live, owners, force) => {
  const failure = (what: string): Refusal =>
    unreadable(
      `failed to convert ${what} object to proper version: request to convert CR to an invalid group/version: ${SCALE.apiVersion}`,
      [],
      500,
    );
  if (owners.length === 0) throw failure("live");
  const replicas = valueAt(sent, REPLICAS) ?? 0;
  if (!isNumber(replicas))
    throw unreadable(
      `failed to create typed patch object: .spec.replicas: expected numeric (int or float), got ${goTypeOf(replicas)}`,
      REPLICAS,
      500,
    );
  const applied = applyAs(writer, sent, live, owners, force);
  if (applied.merged !== live) throw failure("new");
  return applied;
};

/** The count that a request asks for, and who then owns it, as owners of the Scale. */
function rescale(
  current: Json,
  owners: readonly Owner[],
  exchange: Exchange,
): { replicas: Json; owners: readonly Owner[] } {
  const { verb, force = false } = exchange.request;
  const { spec } = exchange.body;
  const writer: Writer = { ...exchange.writer, ...SCALE, ignored: [], typeOf: () => DEDUCED };
  const [live, sent]: [JsonObject, JsonObject] = [{ spec: specOf(current) }, spec === undefined ? {} : { spec }];
  const applied = verb === "apply" ? applyToScale(writer, sent, live, owners, force) : undefined;
  const next = applied?.merged ?? (verb === "patch" ? applyPatch(live, sent) : sent);
  const replicas = valueAt(next, REPLICAS) ?? 0;
  if (replicas !== (Number(replicas) | 0) || !isObject(next.spec ?? {})) {
    const reason = "spec.replicas must be an integer of 32 bits";
    if (verb !== "patch") throw unreadable(reason, REPLICAS);
    throw new Refusal(422, [invalid(FieldPointer.at("patch", REPLICAS), goJson(next), reason)]);
  }
  exchange.unknownFields = Object.keys(next.spec ?? {})
    .filter((key) => key !== "replicas")
    .map((key) => ({ field: `spec.${key}`, path: ["spec", key] }));
  return { replicas, owners: applied?.owners ?? ownersAfterUpdate(live, { spec: specOf(replicas) }, owners, writer) };
}

/**
 * The owners of an object once its count has these. The server knows an applier again, but takes an updater for a
 * new owner, whose entry is lost if the old one stays.
 */
function ownersOfParent(before: readonly Owner[], ofScale: readonly Owner[], { kind, endpoint }: Exchange): Owner[] {
  const holders = ofScale.filter(({ fields }) => hasField(fields, REPLICAS));
  const kept = before.flatMap((owner) => {
    const version = kind.endpoint(owner.apiVersion);
    const path = desiredPath(version);
    const keeps = !path || ofScale.some((other) => isSameOwner(other, owner));
    return version ? [keeps ? owner : { ...owner, fields: difference(owner.fields, fieldAt(path)) }] : [];
  });
  const fields = fieldAt(desiredPath(endpoint) as string[]);
  const added = holders.map((owner) => ({ ...owner, apiVersion: endpoint.apiVersion, time: undefined, fields }));
  const all = [...tidied(kept), ...added];
  return tidied(all.filter((owner) => all.find((other) => isSameOwner(owner, other)) === owner));
}

/** A request to the `scale` subresource. A write is an update of the whole object, which is not defaulted first. */
export function scale(exchange: Exchange): Reply {
  const { endpoint, kind, request, body } = exchange;
  const { object: old, owners: ownersBefore } = exchange.live();
  const shown = (object: JsonObject): JsonObject => scaleOf(object, endpoint);
  const before = shown(old);
  const path = desiredPath(endpoint) as string[];
  if (request.verb === "get") {
    if (valueAt(old, path) !== undefined) return { code: 200, object: before, owners: NO_OWNERS };
    throw unreadable(`the spec replicas field ".${path.join(".")}" does not exist`, [], 500);
  }
  const holders = ownersBefore()
    .filter(({ apiVersion, fields }) => hasField(fields, desiredPath(kind.endpoint(apiVersion)) ?? []))
    .map((owner) => ({ ...owner, apiVersion: SCALE.apiVersion, fields: fieldAt(REPLICAS) }));
  const { replicas, owners: ofScale } = rescale(valueAt(old, path) ?? UNSET, holders, exchange);
  if (replicas === UNSET) throw unreadable(`the spec replicas field ".${path.join(".")}" cannot be empty`, REPLICAS);
  const nullAt = path.findIndex((_, depth) => valueAt(old, path.slice(0, depth)) === null);
  if (nullAt >= 0) {
    const place = path.slice(0, nullAt).join(".");
    throw unreadable(`value cannot be set because .${place} is not a map[string]interface{}`, [], 500);
  }
  const resourceVersion = stringAt(body, ["metadata", "resourceVersion"]) || (old.metadata.resourceVersion as string);
  const object = withValueAt({ ...old, metadata: { ...old.metadata, resourceVersion } }, path, replicas) as Resource;
  const owners = ownersOfParent(ownersBefore(), ofScale, exchange);
  const reply = update({ object, owners: () => owners }, old, exchange, shown);
  return { code: reply.code, object: shown(reply.object), owners: NO_OWNERS };
}
