import { type Endpoint, endpointOf } from "../admission/object/endpoint.ts";
import type { UnknownField } from "../admission/object/prune.ts";
import type { Resource } from "../admission/object/request.ts";
import type { LocatedCause } from "../admission/types.ts";
import { stringAt } from "../common/json.ts";
import { CrdModel } from "../crd/model.ts";
import type { Crd, Schema } from "../crd/types.ts";
import type { Exchange } from "./exchange.ts";
import type { Server } from "./server.ts";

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
  settle?(server: Server, name: string): void;
}

/** A kind that a server serves. */
export class Kind {
  readonly crd: CrdModel;
  readonly builtIn: BuiltIn | undefined;
  /** Whether its CRD is being deleted. */
  readonly isTerminating: boolean;
  readonly plural: string;
  /** As the server's messages name it, such as `widgets.example.com`. */
  readonly resource: string;
  readonly #endpoints = new Map<string, Endpoint>();

  constructor(crd: CrdModel, { builtIn, isTerminating = false }: { builtIn?: BuiltIn; isTerminating?: boolean } = {}) {
    this.crd = crd;
    this.builtIn = builtIn;
    this.isTerminating = isTerminating;
    this.plural = stringAt(crd.document, ["spec", "names", "plural"]) ?? crd.kind.toLowerCase();
    this.resource = crd.group ? `${this.plural}.${crd.group}` : this.plural;
  }

  /** Also for a version that is not served. */
  endpoint(apiVersion: string): Endpoint | undefined {
    const known = this.#endpoints.get(apiVersion);
    if (known) return known;
    const version = this.crd.versions.find((one) => one.apiVersion === apiVersion);
    return version && this.#endpoints.set(apiVersion, endpointOf(version)).get(apiVersion);
  }
}

interface Description {
  apiVersion: string;
  kind: string;
  plural: string;
  isNamespaced: boolean;
  hasStatus?: boolean;
  /** Without one, every field is kept, and lists are atomic. */
  schema?: Schema;
}

/** Describes a built-in kind as a CRD, so that one path serves both. */
export function builtInModel({ apiVersion, kind, plural, isNamespaced, hasStatus, schema }: Description): CrdModel {
  const [name = "", group = ""] = apiVersion.split("/").reverse();
  const version = {
    name,
    served: true,
    storage: true,
    schema: { openAPIV3Schema: schema ?? { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
    subresources: hasStatus ? { status: {} } : {},
  };
  const spec = { group, scope: isNamespaced ? "Namespaced" : "Cluster", names: { kind, plural }, versions: [version] };
  return new CrdModel({ spec } as Crd);
}
