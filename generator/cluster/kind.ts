import { type Endpoint, endpointOf } from "../admission/object/endpoint.ts";
import { stringAt } from "../common/json.ts";
import { CrdModel } from "../crd/model.ts";
import type { Crd, Schema } from "../crd/types.ts";

/** A kind that a server serves. */
export class Kind {
  readonly crd: CrdModel;
  readonly isBuiltIn: boolean;
  /** Whether its CRD is being deleted. */
  readonly isTerminating: boolean;
  readonly plural: string;
  /** As the server's messages name it, such as `widgets.example.com`. */
  readonly resource: string;
  readonly #endpoints = new Map<string, Endpoint>();

  constructor(crd: CrdModel, { isBuiltIn = false, isTerminating = false } = {}) {
    this.crd = crd;
    this.isBuiltIn = isBuiltIn;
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

/** The namespace that a request for an object goes to, as kubectl picks it. */
export function namespaceOf(object: unknown, { crd }: Kind): string {
  return crd.isNamespaced ? stringAt(object, ["metadata", "namespace"]) || "default" : "";
}
