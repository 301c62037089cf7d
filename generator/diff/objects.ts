import { refusalCauses } from "../admission/diagnostics.ts";
import { serverWith } from "../cluster/judge.ts";
import { Kind } from "../cluster/kind.ts";
import { deploy } from "../cluster/kubectl.ts";
import { isDump } from "../cluster/old-object.ts";
import { Refusal } from "../cluster/refusal.ts";
import type { Server } from "../cluster/server.ts";
import type { Outcome } from "../cluster/types.ts";
import { isObject, type Json, type JsonObject, jsonEquals, stringAt, valueAt } from "../common/json.ts";
import { CrdModel } from "../crd/model.ts";
import type { Crd } from "../crd/types.ts";
import { kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import {
  blocksDeletion,
  breakageOf,
  denialOf,
  manifestOf,
  type ObjectOutcome,
  type PolicySides,
  type Use,
  usesOfStored,
} from "./object-uses.ts";
import type { Breakage, Sides } from "./types.ts";
import { refusalText } from "./witness/replay.ts";

function storingIn({ document: crd }: CrdModel, name: string): Kind {
  const versions = crd.spec.versions.map((version) => ({ ...version, storage: version.name === name }));
  return new Kind(new CrdModel({ ...crd, spec: { ...crd.spec, versions } }));
}

/** Tells what an upgrade does to each of a user's objects: to a new one like it, and to the one that is stored. */
export class ObjectComparer {
  readonly #servers: Sides<Server>;
  readonly #policies: PolicySides;
  /** For each old kind, itself as it was while each of its stored versions was the storage version. */
  readonly #pasts = new Map<Kind, Kind[]>();

  constructor({ old, next }: Sides<readonly Crd[]>, options: VersionOptions & { policies?: PolicySides }) {
    this.#policies = options.policies ?? { old: undefined, next: undefined };
    const kubernetes = kubernetesOf(options);
    this.#servers = { old: serverWith(old, kubernetes), next: serverWith(next, kubernetes) };
  }

  compare(given: Json): ObjectOutcome {
    const was = isObject(given) && this.#servers.old.kindOf(given);
    if (!was) return { outcome: "skipped" };
    const apiVersion = given.apiVersion as string;
    const created = deploy(this.#servers.old.fork(), { object: given });
    const [known] = created.causes;
    const unjudged = known && ({ outcome: "unjudged", refusal: refusalText(known), at: known.path } as const);
    const endpoint = was.endpoint(apiVersion);
    // A dump shows that it is stored, though it could not be created again.
    if (unjudged && !(endpoint?.version.isServed && isDump(given))) return unjudged;
    const is = this.#servers.next.kindOf(given);
    if (!is?.endpoint(apiVersion)?.version.isServed)
      return { outcome: "broken", refusal: `${given.kind} is no longer served as ${apiVersion}`, at: ["apiVersion"] };
    const isSame = jsonEquals(was.crd.document.spec, is.crd.document.spec);
    if (isSame && this.#policies.old === this.#policies.next) return unjudged ?? { outcome: "fine" };
    const object = manifestOf(given, created.unknownFields);
    const name = stringAt(created.object, ["metadata", "name"]);
    if (name && isObject(object.metadata)) object.metadata.name = name;
    const holders = this.#holdersOf(given, object, { old: was, next: is });
    const found = this.#harmTo(object, holders, endpoint?.hasStatus === true);
    // A manifest may get a finalizer from a controller, but a dump shows whether it has one.
    const mayHang = !isDump(given) || valueAt(given, ["metadata", "finalizers", 0]) !== undefined;
    if (found?.outcome === "broken" && mayHang && holders.some((one) => blocksDeletion(object, one, this.#policies)))
      return { ...found, blocksDeletion: true };
    return found ?? unjudged ?? { outcome: "fine" };
  }

  #harmTo(object: JsonObject, holders: Sides<Server>[], hasStatus: boolean): ObjectOutcome | undefined {
    const create = (server: Server): Outcome => deploy(server, { object });
    const writeStatus = (server: Server): Outcome => deploy(server, { object, subresource: "status" });
    const anew: [Use, again: Use["on"]][] = [[{ when: "", sent: object, on: create }, create]];
    if (hasStatus && object.status !== undefined) {
      const on = (server: Server): Outcome => {
        const outcome = create(server);
        return outcome.causes.length > 0 ? outcome : writeStatus(server);
      };
      anew.push([{ when: "when its status is written", sent: { status: object.status }, on }, writeStatus]);
    }
    const stored = usesOfStored(object, hasStatus).flatMap((use) => holders.map((servers) => ({ use, servers })));
    const denials = (tries: typeof stored): ObjectOutcome[] =>
      this.#policies.next ? tries.flatMap(({ use, servers }) => denialOf(use, servers, this.#policies) ?? []) : [];
    const deniedStored = denials(stored);
    let ofStored: Breakage | undefined;
    for (const { use, servers } of stored) ofStored ??= breakageOf(use, servers);
    for (const [use, again] of anew) {
      const breakage = breakageOf(use, this.#servers);
      if (!breakage) continue;
      const staysPossible = ({ next }: Sides<Server>): boolean => refusalCauses(again(next.fork())).length === 0;
      const isSpared = !ofStored && deniedStored.length === 0 && holders.length > 0;
      const isRatcheted = !breakage.loss && isSpared && holders.every(staysPossible);
      return { outcome: "broken", ...breakage, ...(isRatcheted && { ratcheted: true }) };
    }
    if (ofStored) return { outcome: "broken", ...ofStored };
    const denied = [...denials(anew.map(([use]) => ({ use, servers: this.#servers }))), ...deniedStored];
    return denied.find(({ outcome }) => outcome === "broken") ?? denied[0];
  }

  /** Servers that hold the object, with and without the upgrade. Nothing shows which version it is stored in. */
  #holdersOf(given: JsonObject, object: JsonObject, kinds: Sides<Kind>): Sides<Server>[] {
    return this.#pastsOf(kinds).map((past) => {
      const old = this.#servers.old.fork();
      old.serve(past);
      try {
        if (isDump(given)) old.seed(given);
        else if (deploy(old, { object, apply: "server" }).causes.length > 0) deploy(old, { object });
      } catch (thrown) {
        if (!(thrown instanceof Refusal)) throw thrown;
        deploy(old, { object });
      }
      if (!isDump(given) && object.status !== undefined) deploy(old, { object, subresource: "status" });
      const next = old.fork();
      old.serve(kinds.old);
      next.serve(kinds.next);
      return { old, next };
    });
  }

  #pastsOf({ old, next }: Sides<Kind>): Kind[] {
    const { crd } = old;
    // The server refuses an upgrade that drops a stored version, which is a change of its own.
    const pasts =
      this.#pasts.get(old) ??
      crd.storedVersions
        .filter((name) => crd.version(name) && next.crd.version(name))
        .map((name) => (name === crd.storage?.name ? old : storingIn(crd, name)));
    this.#pasts.set(old, pasts);
    return pasts;
  }
}
