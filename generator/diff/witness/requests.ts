import { isObject, type Json, type JsonObject, valueAt } from "../../common/json.ts";
import { withField } from "../../crd/documents.ts";
import type { VersionModel } from "../../crd/model.ts";
import type { HistoryRequest } from "../types.ts";

/** The field manager of a second writer. */
export const OTHER = "other";

const FINALIZER = "example.com/cleanup";

function metadataOf({ metadata }: JsonObject): JsonObject {
  return isObject(metadata) ? metadata : {};
}

/** What names an object in a request. */
function identityOf(object: JsonObject): JsonObject {
  return { apiVersion: object.apiVersion ?? null, kind: object.kind ?? null, metadata: metadataOf(object) };
}

/** An object under the name of another. */
export function renamed(object: JsonObject, like: JsonObject): JsonObject {
  return { ...object, metadata: metadataOf(like) };
}

function withMetadata(object: JsonObject, key: string, value: Json): JsonObject {
  return { ...object, metadata: withField(metadataOf(object), key, value) };
}

export function withFinalizer(object: JsonObject): JsonObject {
  return withMetadata(object, "finalizers", [FINALIZER]);
}

/** Writes the requests of ordinary clients for one version. */
export class Client {
  readonly #version: VersionModel;

  constructor(version: VersionModel) {
    this.#version = version;
  }

  /** Writes all of an object. Where its status is a subresource, that takes a request of its own. */
  write(verb: "create" | "replace" | "apply" | "patch", object: JsonObject, manager?: string): HistoryRequest[] {
    const options = { ...(manager && { manager }), ...(verb === "apply" && { force: true }) };
    const { status } = object;
    if (!this.#version.hasStatus || status === undefined) return [{ verb, object, ...options }];
    const isWhole = verb === "create" || verb === "replace";
    return [
      { verb, object: withField(object, "status", undefined), ...options },
      {
        verb: isWhole ? "replace" : verb,
        object: isWhole ? object : { ...identityOf(object), status },
        subresource: "status",
        ...options,
      },
    ];
  }

  read(object: JsonObject): HistoryRequest {
    return { verb: "get", object: this.#target(object) };
  }

  /** The least of updates: it leaves all but the metadata as it was read. */
  label(object: JsonObject): HistoryRequest {
    return { verb: "patch", object: withMetadata(this.#target(object), "labels", { seen: "true" }), manager: OTHER };
  }

  /** Scales an object to a few counts, and reads it and its scale. */
  scale(object: JsonObject): HistoryRequest[] {
    const names = this.#version.scale?.specReplicasPath?.split?.(".").slice(1);
    if (!names) return [];
    const target = this.#target(object);
    const present = Number(valueAt(object, names) ?? 1) || 1;
    const counts = [...new Set([present + 1, present, 0, 2 ** 31 - 1])];
    return [
      ...counts.flatMap((replicas): HistoryRequest[] => [
        { verb: "patch", object: { ...target, spec: { replicas } }, subresource: "scale", manager: OTHER },
        this.read(object),
      ]),
      { verb: "get", object: target, subresource: "scale" },
    ];
  }

  /** Deletes an object, and takes its finalizers off as their controller would. */
  release(object: JsonObject): HistoryRequest[] {
    const target = this.#target(object);
    return [
      { verb: "delete", object: target },
      { verb: "patch", object: withMetadata(target, "finalizers", null) },
    ];
  }

  #target(object: JsonObject): JsonObject {
    return { ...identityOf(object), apiVersion: this.#version.apiVersion };
  }
}
