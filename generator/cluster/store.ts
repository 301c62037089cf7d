import { salvageMetadata } from "../admission/metadata/coerce.ts";
import type { Resource } from "../admission/object/request.ts";
import { type JsonObject, stringAt } from "../common/json.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { ForkableMap } from "./forkable-map.ts";
import { type Kind, namespaceOf } from "./kind.ts";
import { parseOwners } from "./managed-fields.ts";
import { unreadable } from "./refusal.ts";
import { NOW, toStored } from "./storage.ts";
import type { Owned, Owner } from "./types.ts";

export const UID_PREFIX = "00000000-0000-4000-8000-";

/** An API server's state: its kinds and their objects. It is deterministic: its clock stands still, and ids count up. */
export class Store {
  readonly kubernetes: Kubernetes;
  #revision = 0;
  /** By group and kind. */
  #kinds = new ForkableMap<Kind>();
  /** Objects of one kind tend to come together. */
  #last: { apiVersion: string; name: string; kind: Kind | undefined } | undefined;
  /** By resource, then by namespace and name. */
  readonly #objects = new Map<string, ForkableMap<Owned>>();

  constructor(kubernetes: Kubernetes) {
    this.kubernetes = kubernetes;
  }

  /** Counts the writes. */
  get revision(): number {
    return this.#revision;
  }

  get nextUid(): string {
    return `${UID_PREFIX}${String(this.#revision + 1).padStart(12, "0")}`;
  }

  /** Gives a new store this one's state. No object is copied. */
  protected shareWith(fork: Store): void {
    fork.#revision = this.#revision;
    fork.#kinds = this.#kinds.fork();
    for (const [resource, objects] of this.#objects) fork.#objects.set(resource, objects.fork());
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
}
