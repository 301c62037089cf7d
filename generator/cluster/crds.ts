import { checkDecoded, readCrd } from "../admission/crd/check.ts";
import { type DecodedCrd, findUnknownCrdKeys } from "../admission/crd/codec.ts";
import { findNameClashes } from "../admission/crd/name-clashes.ts";
import { everySchema, rootsOf } from "../admission/crd/schema/subschemas.ts";
import { checkStoredVersions } from "../admission/crd/stored-versions.ts";
import { creationTerms } from "../admission/crd/terms.ts";
import { upgradeTerms } from "../admission/crd/upgrade.ts";
import type { Resource } from "../admission/object/request.ts";
import type { LocatedCause } from "../admission/types.ts";
import { type Json, type JsonObject, stringAt, valueAt } from "../common/json.ts";
import { CrdModel } from "../crd/model.ts";
import type { Crd } from "../crd/types.ts";
import type { BuiltIn, Exchange } from "./exchange.ts";
import { builtInModel, Kind } from "./kind.ts";
import { Refusal } from "./refusal.ts";
import { CRD_TYPE } from "./server.ts";
import { NOW } from "./storage.ts";
import type { Store } from "./store.ts";

const CLEANUP = "customresourcecleanup.apiextensions.k8s.io";

const modelOf = (crd: object): CrdModel => new CrdModel(crd as Crd);

function decoded(crd: Resource): DecodedCrd {
  const result = readCrd(crd);
  if ("reason" in result) throw new Refusal(400, [result]);
  return result;
}

/** The spec as the server keeps it: with no unknown key, and with its defaults. */
function storedSpec({ spec }: DecodedCrd): JsonObject {
  const { kind } = spec.names;
  const names = { singular: kind.toLowerCase(), listKind: `${kind}List`, ...spec.names };
  return { ...spec, names, conversion: { strategy: "None", ...spec.conversion } } as unknown as JsonObject;
}

function setWarnings({ spec }: DecodedCrd): string[] {
  const sets = rootsOf(spec)
    .flatMap(everySchema)
    .filter((schema) => schema["x-kubernetes-list-type"] === "set");
  return ["array", "object"]
    .filter((type) => sets.some(({ items }) => stringAt(items as Json, ["type"]) === type))
    .map(
      (type) =>
        `x-kubernetes-list-type: set for items of type "${type}" is not supported by server-side apply or CEL validation rules`,
    );
}

function admit(object: Resource, old: Resource | undefined, { server, request, warnings }: Exchange): LocatedCause[] {
  const crd = decoded(object);
  if (request.subresource) {
    // A storage migration ends with this write.
    const terms = upgradeTerms({ ...crd, status: { storedVersions: [], ...crd.status } }, crd, server.kubernetes);
    return checkStoredVersions(crd.spec, terms, false);
  }
  const terms = old ? upgradeTerms(decoded(old), crd, server.kubernetes) : creationTerms(server.kubernetes);
  const causes = checkDecoded(crd, terms);
  if (causes.length > 0) return causes;
  if (server.kubernetes.has("nonScalarSetWarning")) {
    const before = old ? setWarnings(decoded(old)) : [];
    warnings.push(...setWarnings(crd).filter((warning) => !before.includes(warning)));
  }
  fillIn(object, old, crd);
  return [];
}

/** Gives a CRD what the server adds before admission. It throws a `Refusal` if the CRD cannot be decoded. */
export function fillIn(object: Resource, old: Resource | undefined, crd = decoded(object)): void {
  const stored = [...(old ? modelOf(old).storedVersions : []), modelOf(object).storage?.name as string];
  const recorded = (valueAt(old, ["status", "storedVersions"]) ?? []) as string[];
  const unset = { acceptedNames: { kind: "", plural: "" }, conditions: null };
  object.spec = storedSpec(crd);
  object.status = { ...unset, ...(old?.status as JsonObject), storedVersions: [...new Set([...recorded, ...stored])] };
}

/** Changes a stored CRD as a controller of the server would. */
function amend(server: Store, name: string, change: (crd: Resource) => Resource | undefined): void {
  const crds = server.kindOf(CRD_TYPE) as Kind;
  const stored = server.stored(crds, "", name);
  const object = stored && change(stored.object);
  if (stored && object !== stored.object) server.put(crds, "", name, object && { object, owners: stored.owners });
}

/** Deletes the objects of a CRD that is being deleted, and lets it go once none is left. */
function cleanUp(server: Store, kind: Kind): void {
  for (const { object } of server.allStored(kind)) {
    const { name = "", namespace = "", finalizers, deletionTimestamp, generation } = object.metadata;
    if (finalizers?.length && deletionTimestamp) continue;
    const marks = { deletionTimestamp: NOW, deletionGracePeriodSeconds: 0, generation: Number(generation) + 1 };
    const metadata = { ...object.metadata, ...marks, resourceVersion: String(server.revision + 1) };
    const stored = server.stored(kind, namespace, name);
    server.put(
      kind,
      namespace,
      name,
      finalizers?.length && stored ? { ...stored, object: { ...object, metadata } } : undefined,
    );
  }
  if (server.allStored(kind).length > 0) return;
  amend(server, kind.resource, (crd) => {
    const finalizers = crd.metadata.finalizers?.filter((name) => name !== CLEANUP) ?? [];
    return finalizers.length > 0 ? { ...crd, metadata: { ...crd.metadata, finalizers } } : undefined;
  });
}

/** Serves a CRD unless it is new and another of its group has one of its names. */
function establish(server: Store, crd: Resource): void {
  const kind = new Kind(modelOf(crd), { isTerminating: crd.metadata.deletionTimestamp !== undefined });
  const group = server.kinds.filter((other) => other.crd.group === kind.crd.group);
  const isServed = group.some(({ resource }) => resource === kind.resource);
  if (!isServed && findNameClashes([...group.map((other) => other.crd.document), crd]).length > 0) return;
  server.serve(kind);
  amend(server, kind.resource, (stored) => {
    const conditions = ["NamesAccepted", "Established"].map((type) => ({
      type,
      status: "True",
      lastTransitionTime: NOW,
    }));
    const acceptedNames = valueAt(stored, ["spec", "names"]) as JsonObject;
    return { ...stored, status: { ...(stored.status as JsonObject), acceptedNames, conditions } };
  });
  if (kind.isTerminating) cleanUp(server, kind);
}

function settle(server: Store, name: string): void {
  const crds = server.kindOf(CRD_TYPE) as Kind;
  const stored = server.stored(crds, "", name);
  if (stored) establish(server, stored.object);
  const served = server.kinds.find(({ resource }) => resource === name);
  if (!served || server.stored(crds, "", name)) return;
  server.serve(served, false);
  // Its names are free now.
  for (const { object } of server.allStored(crds))
    if (!server.kinds.some(({ resource }) => resource === object.metadata.name)) establish(server, object);
}

export function crdKind(): BuiltIn {
  return {
    crd: builtInModel({ ...CRD_TYPE, plural: "customresourcedefinitions", isNamespaced: false, hasStatus: true }),
    unknownFields: (object, { server }) =>
      findUnknownCrdKeys(object, server).map(({ field, path }) => ({ field, path })),
    admit,
    cleanup: [CLEANUP],
    settle,
  };
}
