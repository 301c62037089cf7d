import { salvageMetadata } from "../admission/metadata/coerce.ts";
import { copyObject, type Resource } from "../admission/object/request.ts";
import { DecodeError } from "../admission/wire/copy.ts";
import { type JsonObject, stringAt, valueAt } from "../common/json.ts";
import type { CrdModel } from "../crd/model.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { Exchange, namespaceOf } from "./exchange.ts";
import { ForkableMap } from "./forkable-map.ts";
import { type BuiltIn, Kind } from "./kind.ts";
import { parseOwners } from "./managed-fields.ts";
import { bareRefusal, Refusal, refused, unreadable } from "./refusal.ts";
import { scale } from "./scale.ts";
import { NOW, toStored } from "./storage.ts";
import type { Outcome, Owned, Owner, Request } from "./types.ts";
import type { Policies } from "./validating.ts";
import { VERBS } from "./verbs.ts";
import { deprecationWarning } from "./warnings.ts";
import type { Reply } from "./writes.ts";

export const CRD_TYPE = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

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
  return (subresource === "scale" ? scale : VERBS[verb])(exchange);
}

/** An API server's state, and the way in for requests. It is deterministic: its clock stands still, and ids count up. */
export class Server {
  readonly kubernetes: Kubernetes;
  policies: Policies | undefined;
  #revision = 0;
  /** By group and kind. */
  #kinds = new ForkableMap<Kind>();
  /** Objects of one kind tend to come together. */
  #last: { apiVersion: string; name: string; kind: Kind | undefined } | undefined;
  /** By resource, then by namespace and name. */
  readonly #objects = new Map<string, ForkableMap<Owned>>();

  constructor(kubernetes: Kubernetes, builtIns: readonly BuiltIn[] = []) {
    this.kubernetes = kubernetes;
    for (const builtIn of builtIns) this.serve(new Kind(builtIn.crd, { builtIn }));
  }

  /** Counts the writes. */
  get revision(): number {
    return this.#revision;
  }

  get nextUid(): string {
    return `00000000-0000-4000-8000-${String(this.#revision + 1).padStart(12, "0")}`;
  }

  /** A server that goes its own way from here. No object is copied. */
  fork(): Server {
    const fork = new Server(this.kubernetes);
    fork.policies = this.policies;
    fork.#revision = this.#revision;
    fork.#kinds = this.#kinds.fork();
    for (const [resource, objects] of this.#objects) fork.#objects.set(resource, objects.fork());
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

  serve(kind: Kind, isServed = true): void {
    this.#last = undefined;
    this.#kinds.set(`${kind.crd.group}/${kind.crd.kind}`, isServed ? kind : undefined);
  }

  get kinds(): Kind[] {
    return this.#kinds.values();
  }

  kindOf({ apiVersion, kind }: JsonObject): Kind | undefined {
    if (typeof apiVersion !== "string" || typeof kind !== "string") return undefined;
    if (this.#last?.name !== kind || this.#last.apiVersion !== apiVersion) {
      const group = apiVersion.slice(0, Math.max(apiVersion.indexOf("/"), 0));
      this.#last = { apiVersion, name: kind, kind: this.#kinds.get(`${group}/${kind}`) };
    }
    return this.#last.kind;
  }

  /** An object as it is stored. */
  stored({ resource }: Kind, namespace: string, name: string): Owned | undefined {
    return this.#objects.get(resource)?.get(`${namespace}/${name}`);
  }

  allStored({ resource }: Kind): Owned[] {
    return this.#objects.get(resource)?.values() ?? [];
  }

  /** Writes to storage, past every check. `undefined` deletes. */
  put({ resource }: Kind, namespace: string, name: string, owned: Owned | undefined): void {
    const objects = this.#objects.get(resource) ?? new ForkableMap();
    this.#objects.set(resource, objects);
    objects.set(`${namespace}/${name}`, owned);
    this.#revision++;
  }

  /**
   * Stores an object that a server once gave, unjudged and with its status, in place of any of its name. It may be in
   * any version of its CRD, and must not change afterwards. Throws a `Refusal` if it is unreadable.
   */
  seed(dump: JsonObject, given?: readonly Owner[]): void {
    const kind = this.kindOf(dump);
    const endpoint = kind?.endpoint(String(dump.apiVersion));
    if (!kind || !endpoint) throw unreadable(`no CRD has ${dump.kind} in ${dump.apiVersion}`, ["apiVersion"]);
    const { managedFields = [], namespace: _, ...kept } = salvageMetadata(dump.metadata);
    const owners = given ?? parseOwners(managedFields as JsonObject[]);
    if (owners instanceof SyntaxError) throw unreadable(owners.message, ["metadata", "managedFields"]);
    const namespace = namespaceOf(dump, kind);
    const set = {
      uid: this.nextUid,
      resourceVersion: String(this.#revision + 1),
      generation: 1,
      creationTimestamp: NOW,
    };
    const object = { ...dump, metadata: { ...set, ...kept, ...(namespace && { namespace }) } } as Resource;
    const name = stringAt(object, ["metadata", "name"]) ?? "";
    this.put(kind, namespace, name, { object: toStored(object, endpoint), owners: () => owners });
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
    if (kind && endpoint?.version.isServed) return new Exchange(this, request, body, kind, endpoint);
    throw bareRefusal("NotFound", `no matches for kind "${body.kind}" in version "${body.apiVersion}"`, ["apiVersion"]);
  }

  /** Lets the server's own controllers finish. A CRD that is being deleted waits for its last object. */
  #settle(kind: Kind, name: string): void {
    kind.builtIn?.settle?.(this, name);
    if (kind.isTerminating) this.kindOf(CRD_TYPE)?.builtIn?.settle?.(this, kind.resource);
  }
}
