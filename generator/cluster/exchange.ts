import { resourceType } from "../admission/apply/merge-type.ts";
import type { Endpoint } from "../admission/object/endpoint.ts";
import type { UnknownField } from "../admission/object/prune.ts";
import { type JsonObject, stringAt } from "../common/json.ts";
import type { Kind } from "./kind.ts";
import type { Writer } from "./ownership.ts";
import { bareRefusal } from "./refusal.ts";
import type { Server } from "./server.ts";
import { fromStored } from "./storage.ts";
import type { Owned, Request } from "./types.ts";

/** The namespace that a request for an object goes to, as kubectl picks it. */
export function namespaceOf(object: unknown, { crd }: Kind): string {
  return crd.isNamespaced ? stringAt(object, ["metadata", "namespace"]) || "default" : "";
}

/** One request on its way through a server: where it goes, and what has been said to the client so far. */
export class Exchange {
  readonly server: Server;
  readonly request: Request;
  /** A private copy of the request's object. */
  readonly body: JsonObject;
  readonly kind: Kind;
  readonly endpoint: Endpoint;
  readonly namespace: string;
  /** A create may leave it to the server. */
  name: string;
  readonly warnings: string[] = [];
  unknownFields: UnknownField[] = [];

  constructor(server: Server, request: Request, body: JsonObject, kind: Kind, endpoint: Endpoint) {
    this.server = server;
    this.request = request;
    this.body = body;
    this.kind = kind;
    this.endpoint = endpoint;
    this.namespace = namespaceOf(body, kind);
    this.name = stringAt(body, ["metadata", "name"]) ?? "";
  }

  get resource(): string {
    return this.kind.resource;
  }

  get stored(): Owned | undefined {
    return this.server.stored(this.kind, this.namespace, this.name);
  }

  /** The target as this endpoint serves it. It must exist. */
  live(): Owned {
    const { stored } = this;
    if (!stored) throw bareRefusal("NotFound", `${this.resource} "${this.name}" not found`);
    return { object: fromStored(stored.object, this.endpoint), owners: stored.owners };
  }

  get writer(): Writer {
    return writerOf(this.kind, this.endpoint, this.request, this.server);
  }
}

export function writerOf(
  kind: Kind,
  { apiVersion, hasStatus }: Endpoint,
  { manager, subresource }: Pick<Request, "manager" | "subresource">,
  { kubernetes }: Server,
): Writer {
  const besideStatus = kubernetes.has("statusOwnsNoMetadata") ? ["spec", "metadata"] : ["spec"];
  return {
    manager: manager || "client",
    subresource: subresource ?? "",
    apiVersion,
    kind: kind.crd.kind,
    ignored: hasStatus ? (subresource ? besideStatus : ["status"]) : [],
    typeOf: (version) => {
      const endpoint = kind.endpoint(version);
      return endpoint && resourceType(endpoint.root);
    },
    hasConversionWebhook: kind.crd.hasConversionWebhook,
    kubernetes,
  };
}
