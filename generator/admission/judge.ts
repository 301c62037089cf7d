import { cloneJson, type JsonObject } from "../common/json.ts";
import { minorOf } from "../kube/versions.ts";
import { badRequest, serverFields } from "./causes.ts";
import { generatedName } from "./metadata/check.ts";
import { admitCreate, admitStatus, admitUpdate, copyStatus } from "./object/admit.ts";
import { Catalog, type Endpoint } from "./object/catalog.ts";
import { applyDefaults } from "./object/defaults.ts";
import { copyObject, decodeRequest, type Resource, readStored } from "./object/request.ts";
import type { ClusterOptions, Judge, JudgeOptions, LocatedCause, LocatedVerdict, Validator } from "./types.ts";
import { DecodeError } from "./wire/copy.ts";

/**
 * Judges objects as a server with these CRDs would. What it prepares is cached by the identity of the schema nodes, so
 * they must not be changed afterwards.
 */
export function createJudge(crds: readonly unknown[], options: ClusterOptions = {}): Judge {
  const minor = minorOf(options);
  const catalog = new Catalog(crds);
  return { judge: (object, request = {}) => judge(object, request, catalog, minor) };
}

/** Judges objects as a server with these CRDs, as they are now, would. */
export function createValidator(crds: readonly unknown[], options: ClusterOptions = {}): Validator {
  const copies = crds.map((crd) => copyObject(crd));
  const { judge } = createJudge(copies, options);
  return {
    validate: (value, { old, subresource, apply } = {}) => {
      const { causes, unknownFields, object } = judge(value, { old, subresource, apply });
      return { causes: causes.map(serverFields), unknownFields: unknownFields.map(({ field }) => field), object };
    },
  };
}

function refuse(reason: LocatedCause | DecodeError, object: JsonObject): LocatedVerdict {
  const cause = reason instanceof DecodeError ? badRequest(reason.path, reason.message) : reason;
  return { causes: [cause], unknownFields: [], object };
}

function judge(value: unknown, options: JudgeOptions, catalog: Catalog, minor: number): LocatedVerdict {
  const object = copyObject(value);
  if (object instanceof DecodeError) return refuse(object, {});
  const endpoint = catalog.find(object);
  if ("reason" in endpoint) return refuse(endpoint, object);
  const { subresource } = options;
  if (subresource && !(subresource === "status" && endpoint.hasStatus)) {
    const reason =
      subresource === "status"
        ? `${endpoint.kind} has no status subresource`
        : `cannot judge a write to the subresource "${subresource}"`;
    return refuse(badRequest([], reason), object);
  }
  const unknownFields = decodeRequest(object, endpoint);
  if (unknownFields instanceof DecodeError) return refuse(unknownFields, object);
  const resource = object as Resource;
  if (!endpoint.namespaced && resource.metadata.namespace) delete resource.metadata.namespace;
  const stored = storedObject(resource, endpoint, options);
  if (stored instanceof DecodeError)
    return refuse(badRequest([], `the old object is unreadable: ${stored.message}`), object);
  const written = stored && subresource ? copyStatus(resource, cloneJson(stored)) : resource;
  const context = { minor, onRule: options.onRule };
  const causes = stored
    ? (subresource ? admitStatus : admitUpdate)(written, stored, endpoint, context)
    : admitCreate(written, endpoint, context);
  return { causes, unknownFields, object: asStored(written, endpoint) };
}

/** A status is written to an object that exists; without `old`, that is the same object just after its creation. */
function storedObject(
  object: Resource,
  endpoint: Endpoint,
  { old, subresource }: JudgeOptions,
): Resource | DecodeError | undefined {
  const isGiven = old !== undefined && old !== null;
  if (!isGiven && !subresource) return undefined;
  const copy = copyObject(isGiven ? old : { ...object, status: undefined });
  if (copy instanceof DecodeError) return copy;
  const stored = readStored(copy, endpoint.storedAs(copy.apiVersion), endpoint);
  // Manifests that leave the name to the server are still one object.
  const { generateName } = object.metadata;
  const name = stored.metadata.name ?? object.metadata.name ?? (generateName && generatedName(generateName));
  if (name) stored.metadata.name = name;
  if (name && generateName) object.metadata.name ??= name;
  return stored;
}

/** The way through storage gives back a dropped status's default, and applies the storage version's schema. */
function asStored(object: Resource, endpoint: Endpoint): JsonObject {
  if (endpoint.storageRoot !== endpoint.root) return readStored(object, endpoint.storageRoot, endpoint);
  if (endpoint.hasStatus && endpoint.root.properties.get("status")?.default !== undefined)
    applyDefaults(object, endpoint.root);
  return object;
}
