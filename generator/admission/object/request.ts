import { isObject, type JsonObject, type JsonPath } from "../../common/json.ts";
import { HAS_DEFAULTS, HAS_EMBEDDED, type Structural } from "../../crd/structural.ts";
import { describeCause } from "../causes.ts";
import { type FieldPointer, ROOT } from "../field-pointer.ts";
import { METADATA, type Metadata } from "../metadata/codec.ts";
import { coerceEmbedded, decodeMetadata, salvageEmbedded, salvageMetadata } from "../metadata/coerce.ts";
import { copyJson, DecodeError } from "../wire/copy.ts";
import { attempt } from "../wire/decode.ts";
import { applyDefaults } from "./defaults.ts";
import type { Endpoint } from "./endpoint.ts";
import { prune, type UnknownField } from "./prune.ts";

export type Resource = JsonObject & { metadata: Metadata };

export function copyObject(value: unknown): JsonObject | DecodeError {
  if (isObject(value)) return attempt(() => copyJson(value) as JsonObject);
  const found = Array.isArray(value)
    ? "a list"
    : `${value === null || value === undefined ? value : `a ${typeof value}`}`;
  return new DecodeError(`expected an object, but got ${found}`);
}

/** Does to a request's object, in place, what the server does before it validates: prune, coerce and default. */
export function decodeRequest(object: JsonObject, { root, apiVersion, kind }: Endpoint): UnknownField[] | DecodeError {
  const refusal = (reason: string, path: JsonPath): DecodeError =>
    new DecodeError(
      `${kind} in version "${apiVersion.split("/").at(-1)}" cannot be handled as a ${kind}: ${reason}`,
      path,
    );
  const metadata = decodeMetadata(object.metadata);
  if (metadata instanceof DecodeError) return refusal(metadata.message, ["metadata", ...metadata.path]);
  const inMetadata: FieldPointer[] = [];
  METADATA.findUnknown?.(object.metadata, ROOT.child("metadata"), inMetadata);
  object.metadata = metadata;
  const pruned = prune(object, root, true);
  const failure = coerceEmbedded(object, root, ROOT, inMetadata);
  if (failure) return refusal(describeCause(failure), failure.path);
  fillIn(object, root);
  return inMetadata.length === 0 ? pruned : [...inMetadata.map(({ field, path }) => ({ field, path })), ...pruned];
}

function fillIn(object: JsonObject, root: Structural): void {
  applyDefaults(object, root);
  // A default may bring metadata with it.
  if (root.contents & HAS_DEFAULTS && root.contents & HAS_EMBEDDED) salvageEmbedded(object, root, ROOT);
}

/** Makes an object, in place, what reading it from storage gives: pruned and defaulted as it is stored. */
export function readStored(
  object: JsonObject,
  storageRoot: Structural,
  { root, apiVersion, kind }: Endpoint,
): Resource {
  Object.assign(object, { apiVersion, kind, metadata: salvageMetadata(object.metadata) });
  prune(object, storageRoot, true);
  salvageEmbedded(object, storageRoot, ROOT);
  fillIn(object, storageRoot);
  if (root !== storageRoot) prune(object, root, true);
  return object as Resource;
}
