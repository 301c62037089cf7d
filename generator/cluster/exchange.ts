import { resourceType } from "../admission/apply/merge-type.ts";
import type { Endpoint } from "../admission/object/endpoint.ts";
import type { UnknownField } from "../admission/object/prune.ts";
import type { Resource } from "../admission/object/request.ts";
import type { LocatedCause } from "../admission/types.ts";
import { type JsonObject, stringAt } from "../common/json.ts";
import type { CrdModel } from "../crd/model.ts";
import { type Kind, namespaceOf } from "./kind.ts";
import type { Writer } from "./ownership.ts";
import { bareRefusal } from "./refusal.ts";
import { fromStored } from "./storage.ts";
import type { Store } from "./store.ts";
import type { Owned, Owner, Request } from "./types.ts";

/** What a kind that Kubernetes itself serves does beyond a custom resource's ways. */
export interface BuiltIn {
  /** Its names, scope and subresources, and the schema by which it is pruned and merged. */
  crd: CrdModel;
  /** The fields that its Go type lacks, where the schema does not tell. */
  unknownFields?(object: Resource, exchange: Exchange): UnknownField[];
  /** Takes the place of a custom resource's validation. It may set the top-level fields of `object`. */
  admit(object: Resource, old: Resource | undefined, exchange: Exchange): LocatedCause[];
  /** The finalizers that a deletion adds. */
  cleanup?: readonly string[];
  /** What the server's controllers do once an object is stored, or is gone. */
  settle?(server: Store, name: string): void;
}

/** A write as validating admission sees it: in the version that was asked for, and as a Scale for that subresource. */
export interface Review {
  operation: "CREATE" | "UPDATE" | "DELETE";
  object: JsonObject | undefined;
  oldObject: JsonObject | undefined;
  owners?: () => readonly Owner[];
}

/** ValidatingAdmissionPolicies. A server knows them only so, which keeps their engine out of the models' runtime. */
export interface Policies {
  review(write: Review, exchange: Exchange): void;
}

/** One request on its way through a server: where it goes, and what has been said to the client so far. */
export class Exchange {
  readonly server: Store;
  readonly request: Request;
  /** A private copy of the request's object. */
  readonly body: JsonObject;
  readonly kind: Kind;
  readonly endpoint: Endpoint;
  readonly builtIn: BuiltIn | undefined;
  readonly policies: Policies | undefined;
  readonly namespace: string;
  /** A create may leave it to the server. */
  name: string;
  readonly warnings: string[] = [];
  unknownFields: UnknownField[] = [];

  constructor(
    server: Store,
    request: Request,
    body: JsonObject,
    kind: Kind,
    endpoint: Endpoint,
    builtIn?: BuiltIn,
    policies?: Policies,
  ) {
    this.server = server;
    this.request = request;
    this.body = body;
    this.kind = kind;
    this.endpoint = endpoint;
    this.builtIn = builtIn;
    this.policies = policies;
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
  { kubernetes }: Store,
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
