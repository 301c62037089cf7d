import { isObject, type Json, type JsonObject } from "../../common/json.ts";
import { HAS_EMBEDDED, type Structural } from "../../crd/structural.ts";
import { invalid } from "../causes.ts";
import type { FieldPointer } from "../field-pointer.ts";
import { visitValues } from "../object/visit.ts";
import type { LocatedCause } from "../types.ts";
import { DecodeError } from "../wire/copy.ts";
import { attempt } from "../wire/decode.ts";
import { METADATA, type Metadata } from "./codec.ts";

export function decodeMetadata(value: Json | undefined): Metadata | DecodeError {
  return attempt(() => METADATA.read(value ?? {}, 0) as Metadata);
}

/** Stored metadata is never refused: a malformed field is dropped. */
export function salvageMetadata(value: Json | undefined): Metadata {
  const whole = decodeMetadata(value);
  if (!(whole instanceof DecodeError)) return whole;
  const sound = Object.entries(isObject(value) ? value : {}).filter(
    ([key, field]) => !(decodeMetadata({ [key]: field }) instanceof DecodeError),
  );
  return decodeMetadata(Object.fromEntries(sound)) as Metadata;
}

/** Rewrites, in place, the metadata of one resource. Gives the reason if the resource cannot be decoded. */
export function coerceResource(
  resource: JsonObject,
  pointer: FieldPointer,
  unknown: FieldPointer[],
): LocatedCause | undefined {
  for (const key of ["apiVersion", "kind"]) {
    const value = resource[key];
    if (value !== undefined && typeof value !== "string") return invalid(pointer.child(key), value, "must be a string");
  }
  if (resource.metadata === undefined) return undefined;
  const at = pointer.child("metadata");
  const metadata = decodeMetadata(resource.metadata);
  if (metadata instanceof DecodeError)
    return invalid(at.pointing(...metadata.path), resource.metadata, metadata.message);
  METADATA.findUnknown?.(resource.metadata, at, unknown);
  resource.metadata = metadata;
  return undefined;
}

export function forEachEmbedded(
  value: Json,
  root: Structural,
  origin: FieldPointer,
  action: (resource: JsonObject, pointer: FieldPointer) => void,
): void {
  visitValues(value, root, origin, HAS_EMBEDDED, (found, node, pointer) => {
    if (node.embedded && isObject(found)) action(found, pointer);
  });
}

/** `coerceResource` for every embedded resource; it stops at the first that fails. */
export function coerceEmbedded(
  value: Json,
  root: Structural,
  origin: FieldPointer,
  unknown: FieldPointer[] = [],
): LocatedCause | undefined {
  let failure: LocatedCause | undefined;
  forEachEmbedded(value, root, origin, (resource, pointer) => {
    failure ??= coerceResource(resource, pointer, unknown);
  });
  return failure;
}

export function salvageEmbedded(value: Json, root: Structural, origin: FieldPointer): void {
  forEachEmbedded(value, root, origin, (resource) => {
    for (const key of ["apiVersion", "kind"]) if (typeof resource[key] !== "string") delete resource[key];
    if (isObject(resource.metadata) || resource.metadata === null)
      resource.metadata = salvageMetadata(resource.metadata);
  });
}
