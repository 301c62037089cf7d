import { describeCause } from "../admission/causes.ts";
import { ROOT } from "../admission/field-pointer.ts";
import { coerceEmbedded } from "../admission/metadata/coerce.ts";
import type { Endpoint } from "../admission/object/endpoint.ts";
import { prune } from "../admission/object/prune.ts";
import { type Resource, readStored } from "../admission/object/request.ts";
import type { StorageLoss } from "../admission/types.ts";
import { cloneJson, type Json, type JsonPath } from "../common/json.ts";
import { childValue } from "../crd/documents.ts";
import type { Structural } from "../crd/structural.ts";
import { needsWebhook, unreadable } from "./refusal.ts";

/** The clock stands still, so that a history always gives the same answers. */
export const NOW = "2000-01-01T00:00:00Z";

function checkEmbedded(object: Resource, root: Structural): void {
  const failure = coerceEmbedded(object, root, ROOT);
  if (failure) throw unreadable(describeCause(failure), failure.path, 500);
}

/**
 * What is stored of an object: pruned by the storage version if it was written in another, and never defaulted by it.
 * A conversion webhook cannot be run, so under one an object stays in the version that it was written in.
 */
export function toStored(object: Resource, { root, storageRoot, storageVersion, version }: Endpoint): Resource {
  if (storageRoot === root) return object;
  const stored = cloneJson(object);
  stored.apiVersion = `${version.crd.group}/${storageVersion}`;
  prune(stored, storageRoot, true);
  checkEmbedded(stored, storageRoot);
  return stored;
}

/** A copy of a stored object as an endpoint serves it. Only the version that it is stored in gives it defaults. */
export function fromStored(stored: Resource, endpoint: Endpoint): Resource {
  const { crd } = endpoint.version;
  const isConverted = stored.apiVersion !== endpoint.apiVersion;
  if (isConverted && crd.hasConversionWebhook) throw needsWebhook(String(stored.apiVersion), endpoint.apiVersion);
  if (isConverted && !crd.versions.some(({ apiVersion }) => apiVersion === stored.apiVersion))
    throw unreadable(`request to convert CR from an invalid group/version: ${stored.apiVersion}`, [], 500);
  const object = readStored(cloneJson(stored), endpoint.storedAs(stored.apiVersion), endpoint);
  if (isConverted) checkEmbedded(object, endpoint.root);
  return object;
}

/** The places at which what is read back differs from what was written. */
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
