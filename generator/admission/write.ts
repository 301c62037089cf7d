import { cloneJson, type JsonObject } from "../common/json.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { badRequest } from "./causes.ts";
import { generatedName } from "./metadata/check.ts";
import { admitCreate, admitStatus, admitUpdate, copyStatus } from "./object/admit.ts";
import type { Endpoint } from "./object/endpoint.ts";
import { copyObject, decodeRequest, type Resource, readStored } from "./object/request.ts";
import { throughStorage } from "./storage.ts";
import type { JudgeOptions, LocatedCause, LocatedVerdict } from "./types.ts";
import { DecodeError } from "./wire/copy.ts";

/** A write to one endpoint of one version of the server. */
export interface Write extends JudgeOptions {
  endpoint: Endpoint;
  kubernetes: Kubernetes;
}

export function refuse(reason: LocatedCause | DecodeError, object: JsonObject): LocatedVerdict {
  const cause = reason instanceof DecodeError ? badRequest(reason.path, reason.message) : reason;
  return { causes: [cause], unknownFields: [], object };
}

export function unreadableOld({ message }: Error): LocatedCause {
  return badRequest([], `the old object is unreadable: ${message}`);
}

/** A copy of `old`. A status is written to an object that exists; without `old`, that is the same one, just created. */
export function copyOld(object: JsonObject, { old, subresource }: JudgeOptions): JsonObject | DecodeError | undefined {
  if (old !== undefined && old !== null) return copyObject(old);
  return subresource ? copyObject({ ...object, status: undefined }) : undefined;
}

/** Makes an old object, in place, what the server reads. */
export function readOld(old: JsonObject, endpoint: Endpoint): Resource {
  return readStored(old, endpoint.storedAs(old.apiVersion), endpoint);
}

/** Manifests that leave the name to the server are still one object. */
function shareName({ metadata }: Resource, stored: Resource): void {
  const { generateName } = metadata;
  const name = stored.metadata.name ?? metadata.name ?? (generateName && generatedName(generateName));
  if (name) stored.metadata.name = name;
  if (name && generateName) metadata.name ??= name;
}

/** Judges a decoded object, which it changes into what would be stored. */
export function admit(object: Resource, stored: Resource | undefined, write: Write): LocatedVerdict {
  const { endpoint, subresource } = write;
  if (!endpoint.namespaced && object.metadata.namespace) delete object.metadata.namespace;
  if (stored) shareName(object, stored);
  const written = stored && subresource ? copyStatus(object, cloneJson(stored)) : object;
  const causes = stored
    ? (subresource ? admitStatus : admitUpdate)(written, stored, endpoint, write)
    : admitCreate(written, endpoint, write);
  return { causes, unknownFields: [], object: throughStorage(written, endpoint, write.onLoss) };
}

/** Judges an object that is sent whole: a create, or a replace of `stored`. */
export function judgeWhole(object: JsonObject, stored: Resource | undefined, write: Write): LocatedVerdict {
  const unknownFields = decodeRequest(object, write.endpoint);
  if (unknownFields instanceof DecodeError) return refuse(unknownFields, object);
  const verdict = admit(object as Resource, stored, write);
  verdict.unknownFields = unknownFields;
  return verdict;
}
