import { cloneJson, type Json, type JsonObject, type JsonPath } from "../common/json.ts";
import { childValue } from "../crd/documents.ts";
import { applyDefaults } from "./object/defaults.ts";
import type { Endpoint } from "./object/endpoint.ts";
import { type Resource, readStored } from "./object/request.ts";
import type { JudgeOptions, StorageLoss } from "./types.ts";

export function* losses(
  written: Json,
  stored: Json | undefined,
  path: JsonPath,
): Generator<Omit<StorageLoss, "version">> {
  if (typeof written !== "object" || written === null || stored === undefined) {
    if (written !== stored) yield { path, stored };
    return;
  }
  for (const [step, value] of Array.isArray(written) ? written.entries() : Object.entries(written))
    yield* losses(value, childValue(stored, step), [...path, step]);
}

/** The way through storage gives back a dropped status's default, and applies the storage version's schema. */
export function throughStorage(object: Resource, endpoint: Endpoint, onLoss?: JudgeOptions["onLoss"]): JsonObject {
  if (endpoint.storageRoot === endpoint.root) {
    if (endpoint.hasStatus && endpoint.root.properties.get("status")?.default !== undefined)
      applyDefaults(object, endpoint.root);
    return object;
  }
  const written = onLoss && cloneJson(object);
  const stored = readStored(object, endpoint.storageRoot, endpoint);
  if (written) for (const loss of losses(written, stored, [])) onLoss({ ...loss, version: endpoint.storageVersion });
  return stored;
}
