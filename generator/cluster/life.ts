import { isObject, type JsonObject, jsonEquals, valueAt } from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import type { CrdModel, VersionModel } from "../crd/model.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { Server } from "./server.ts";
import type { Outcome, Request } from "./types.ts";

export type Sent = Pick<Request, "verb" | "subresource"> & { object: JsonObject };

/** One object's life on a server of its own. */
export class Life {
  /** The writes that were taken. */
  readonly history: Sent[] = [];
  /** The answer to the last write that was not. */
  refusal: Outcome | undefined;
  readonly #server: Server;
  #metadata: JsonObject | undefined;

  constructor(crd: CrdModel, kubernetes: Kubernetes) {
    this.#server = new Server(kubernetes).install(crd);
  }

  /** Stores an object unjudged, as an earlier CRD may have. */
  seed(object: JsonObject): void {
    this.#server.seed(object);
    this.#metadata = object.metadata as JsonObject;
  }

  /** As a client would write it, without what the server adds. None if it cannot be read. */
  read({ apiVersion, crd }: VersionModel): JsonObject | undefined {
    const { name = "", namespace } = this.#metadata ?? {};
    const target = { apiVersion, kind: crd.kind, metadata: { name, ...(namespace && { namespace }) } };
    const { code, object } = this.#server.send({ verb: "get", object: target });
    if (code !== 200) return undefined;
    const {
      uid: _,
      resourceVersion: __,
      generation: ___,
      creationTimestamp: ____,
      ...own
    } = object.metadata as JsonObject;
    return { ...object, metadata: own };
  }

  send(request: Sent): boolean {
    const outcome = this.#server.send(request);
    if (outcome.code >= 300) this.refusal = outcome;
    else this.history.push(request);
    return outcome.code < 300;
  }

  /** The requests that bring the stored object to this one: a second one, where the status is a subresource. */
  writesOf(object: JsonObject, version: VersionModel): Sent[] {
    const before = this.#metadata && this.read(version);
    const verb = this.#metadata ? "replace" : "create";
    this.#metadata ??= isObject(object.metadata) ? object.metadata : {};
    if (!version.hasStatus || jsonEquals(object.status, valueAt(before, ["status"]))) return [{ verb, object }];
    const status: Sent = { verb: "replace", subresource: "status", object };
    const rest = withField(object, "status", before?.status);
    return jsonEquals(rest, before) ? [status] : [{ verb, object: rest }, status];
  }

  /** Whether the stored object could be brought to this one. */
  write(object: JsonObject, version: VersionModel): boolean {
    return this.writesOf(object, version).every((request) => this.send(request));
  }
}
