import { forbidden } from "../admission/causes.ts";
import { ROOT } from "../admission/field-pointer.ts";
import { checkManager } from "../admission/metadata/check.ts";
import { salvageMetadata } from "../admission/metadata/coerce.ts";
import { copyObject } from "../admission/object/request.ts";
import { DecodeError } from "../admission/wire/copy.ts";
import { type JsonObject, stringAt, valueAt } from "../common/json.ts";
import type { CrdModel } from "../crd/model.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { type BuiltIn, Exchange, type Policies } from "./exchange.ts";
import { Kind } from "./kind.ts";
import { bareRefusal, Refusal, refused, unreadable } from "./refusal.ts";
import { scale } from "./scale.ts";
import { Store } from "./store.ts";
import type { Outcome, Request } from "./types.ts";
import { VERBS } from "./verbs.ts";
import { deprecationWarning } from "./warnings.ts";
import type { Reply } from "./writes.ts";

export const CRD_TYPE = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

function checkOptions({ verb, manager, force }: Request): void {
  if (verb === "get" || verb === "delete" || !(manager || force)) return;
  const causes = checkManager(manager ?? "", ROOT.child("fieldManager"));
  if (force && verb === "patch")
    causes.unshift(forbidden(ROOT.child("force"), "may not be specified for non-apply patch"));
  if (causes.length > 0) throw new Refusal(422, causes);
}

function answer(exchange: Exchange): Reply {
  const { request, endpoint, name, resource } = exchange;
  const { verb, subresource } = request;
  const warning = deprecationWarning(endpoint.version);
  if (warning) exchange.warnings.push(warning);
  if (!name && verb !== "create") throw unreadable("resource name may not be empty", ["metadata", "name"]);
  if (
    subresource &&
    !(subresource === "scale" ? endpoint.version.scale : subresource === "status" && endpoint.hasStatus)
  )
    throw bareRefusal(
      "NotFound",
      `${resource} "${name}" not found: ${endpoint.kind} has no ${subresource} subresource`,
    );
  if (subresource && (verb === "create" || verb === "delete"))
    throw bareRefusal("MethodNotAllowed", `${verb} is not supported on the ${subresource} of ${resource}`);
  checkOptions(request);
  return (subresource === "scale" ? scale : VERBS[verb])(exchange);
}

/** An API server: its state, and the way in for requests. */
export class Server extends Store {
  policies: Policies | undefined;
  #builtIns: readonly BuiltIn[];

  constructor(kubernetes: Kubernetes, builtIns: readonly BuiltIn[] = []) {
    super(kubernetes);
    this.#builtIns = builtIns;
    for (const { crd } of builtIns) this.serve(new Kind(crd, { isBuiltIn: true }));
  }

  /** A server that goes its own way from here. */
  fork(): Server {
    const fork = new Server(this.kubernetes);
    fork.policies = this.policies;
    fork.#builtIns = this.#builtIns;
    this.shareWith(fork);
    return fork;
  }

  /** Installs or upgrades a CRD with no check and no copy. What the model has compiled stays with it. */
  install(crd: CrdModel): this {
    const kind = new Kind(crd);
    this.serve(kind);
    const crds = this.kindOf(CRD_TYPE);
    if (!crds) return this;
    const before = valueAt(this.stored(crds, "", kind.resource)?.object, ["status", "storedVersions"]) ?? [];
    const status = { storedVersions: [...new Set([...(before as string[]), ...crd.storedVersions])] };
    const metadata = { ...salvageMetadata(valueAt(crd.document, ["metadata"])), name: kind.resource };
    this.seed({ ...(crd.document as unknown as JsonObject), ...CRD_TYPE, metadata, status }, []);
    return this;
  }

  send(request: Request): Outcome {
    if (!Object.hasOwn(VERBS, request.verb))
      throw new RangeError(`verb must be one of ${Object.keys(VERBS).join(", ")}, not ${JSON.stringify(request.verb)}`);
    let exchange: Exchange | undefined;
    try {
      exchange = this.#route(request);
      const { code, object, owners } = answer(exchange);
      const { kind, endpoint, name, unknownFields, warnings } = exchange;
      if (request.verb !== "get") this.#settle(kind, name);
      const isUnconverted = kind.crd.hasConversionWebhook && !endpoint.version.isStorage;
      return { code, causes: [], unknownFields, warnings, object, owners, isUnconverted };
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      const outcome = refused(thrown, exchange?.body ?? {});
      return exchange ? { ...outcome, unknownFields: exchange.unknownFields, warnings: exchange.warnings } : outcome;
    }
  }

  #route(request: Request): Exchange {
    const body = copyObject(request.object);
    if (body instanceof DecodeError) throw unreadable(body.message, body.path);
    if (!stringAt(body, ["kind"])) throw unreadable("Object 'Kind' is missing", ["kind"]);
    if (!stringAt(body, ["apiVersion"])) throw unreadable("Object 'apiVersion' is missing", ["apiVersion"]);
    const kind = this.kindOf(body);
    const endpoint = kind?.endpoint(body.apiVersion as string);
    if (kind && endpoint?.version.isServed)
      return new Exchange(this, request, body, kind, endpoint, this.#builtInOf(kind), this.policies);
    throw bareRefusal("NotFound", `no matches for kind "${body.kind}" in version "${body.apiVersion}"`, ["apiVersion"]);
  }

  #builtInOf(kind: Kind | undefined): BuiltIn | undefined {
    return kind?.isBuiltIn ? this.#builtIns.find(({ crd }) => crd === kind.crd) : undefined;
  }

  /** Lets the server's own controllers finish. A CRD that is being deleted waits for its last object. */
  #settle(kind: Kind, name: string): void {
    this.#builtInOf(kind)?.settle?.(this, name);
    if (kind.isTerminating) this.#builtInOf(this.kindOf(CRD_TYPE))?.settle?.(this, kind.resource);
  }
}
