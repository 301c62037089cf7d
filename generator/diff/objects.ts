import { isUnknowable } from "../admission/causes.ts";
import { refusalCauses } from "../admission/diagnostics.ts";
import type { LocatedCause } from "../admission/types.ts";
import { serverWith } from "../cluster/judge.ts";
import { Kind } from "../cluster/kind.ts";
import { deploy } from "../cluster/kubectl.ts";
import { isDump } from "../cluster/old-object.ts";
import { Refusal } from "../cluster/refusal.ts";
import type { Server } from "../cluster/server.ts";
import type { Outcome } from "../cluster/types.ts";
import {
  cloneJson,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  jsonEquals,
  stringAt,
  valueAt,
} from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import { CrdModel } from "../crd/model.ts";
import type { Crd } from "../crd/types.ts";
import { kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import type { Breakage, Sides } from "./types.ts";
import { lossText } from "./witness/other-data.ts";
import { refusalText } from "./witness/replay.ts";

type ObjectOutcome =
  /** No old CRD defines its kind. */
  | { outcome: "skipped" | "fine" }
  /** The old CRDs refuse it too. */
  | { outcome: "unjudged"; refusal: string; at: JsonPath }
  | ({ outcome: "broken" } & Breakage);

/** What a client does with one object. */
interface Use {
  when: string;
  /** The values that must come back. */
  sent: JsonObject;
  on(server: Server): Outcome;
}

/** The metadata that is a client's to write. */
const WRITTEN = ["name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences"];

/** The first place at which a value that was sent came back before, and does not now. */
function firstLoss(sent: Json, before: Json | undefined, after: Json | undefined, at: JsonPath): JsonPath | undefined {
  if (before === undefined || jsonEquals(before, after)) return undefined;
  if (typeof sent !== "object" || sent === null) return jsonEquals(sent, before) ? at : undefined;
  if (after === undefined) return at;
  for (const [key, value] of Array.isArray(sent) ? sent.entries() : Object.entries(sent)) {
    const lost = firstLoss(value, valueAt(before, [key]), valueAt(after, [key]), [...at, key]);
    if (lost) return lost;
  }
  return undefined;
}

function causeText(cause: LocatedCause): string {
  return refusalText(cause.message.startsWith("unknown field ") ? { ...cause, message: "unknown field" } : cause);
}

/** How a use that works on the old server fails on the upgraded one, if it does. */
function breakageOf({ when, sent, on }: Use, servers: Sides<Server>): Breakage | undefined {
  const next = on(servers.next.fork());
  const causes = refusalCauses(next);
  if (causes.some(isUnknowable) || (causes.length === 0 && !firstLoss(sent, sent, next.object, []))) return undefined;
  const old = on(servers.old.fork());
  if (old.causes.length > 0) return undefined;
  if (causes[0]) return { refusal: causes.map(causeText).join("; ") + (when && ` (${when})`), at: causes[0].path };
  const at = firstLoss(sent, old.object, next.object, []);
  if (!at) return undefined;
  const loss = lossText(at, valueAt(old.object, at), valueAt(next.object, at));
  return { refusal: `${loss} ${when || "when it is written"}`, loss: true, at };
}

/** An object as a client would send it: without what the server fills in, and what the old CRD prunes. */
function manifestOf(object: JsonObject, pruned: Outcome["unknownFields"] = []): JsonObject {
  const copy = cloneJson(object);
  for (const { path } of pruned) {
    const holder = valueAt(copy, path.slice(0, -1));
    if (isObject(holder)) delete holder[String(path.at(-1))];
  }
  const { metadata } = copy;
  if (!isObject(metadata)) return copy;
  return { ...copy, metadata: Object.fromEntries(Object.entries(metadata).filter(([key]) => WRITTEN.includes(key))) };
}

/** What a client can do with a stored object, though it changes nothing of its own. */
function usesOfStored(object: JsonObject, hasStatus: boolean): Use[] {
  const { apiVersion = null, kind = null, metadata } = object;
  const spec = hasStatus ? withField(object, "status", undefined) : object;
  const labelled = { apiVersion, kind, metadata: { ...(metadata as JsonObject), labels: { touched: "yes" } } };
  const use = (when: string, sent: JsonObject, on: Use["on"]): Use => ({ when, sent, on });
  return [
    use("when a stored one is read", object, (server) => server.send({ verb: "get", object })),
    use("on any update of a stored one", {}, (server) => server.send({ verb: "patch", object: labelled })),
    use("when it replaces a stored one", spec, (server) => deploy(server, { object: spec })),
    use("when it is applied server-side", spec, (server) => deploy(server, { object: spec, apply: "server" })),
  ];
}

function storingIn({ document: crd }: CrdModel, name: string): Kind {
  const versions = crd.spec.versions.map((version) => ({ ...version, storage: version.name === name }));
  return new Kind(new CrdModel({ ...crd, spec: { ...crd.spec, versions } }));
}

/** Tells what an upgrade does to each of a user's objects: to a new one like it, and to the one that is stored. */
export class ObjectComparer {
  readonly #servers: Sides<Server>;
  /** For each old kind, itself as it was while each of its stored versions was the storage version. */
  readonly #pasts = new Map<Kind, Kind[]>();

  constructor({ old, next }: Sides<readonly Crd[]>, options: VersionOptions) {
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
    if (jsonEquals(was.crd.document.spec as unknown as Json, is.crd.document.spec as unknown as Json))
      return unjudged ?? { outcome: "fine" };
    const object = manifestOf(given, created.unknownFields);
    const name = stringAt(created.object, ["metadata", "name"]);
    if (name && isObject(object.metadata)) object.metadata.name = name;
    const breakage = this.#breakageOf(given, object, { old: was, next: is }, endpoint?.hasStatus === true);
    return breakage ? { outcome: "broken", ...breakage } : (unjudged ?? { outcome: "fine" });
  }

  #breakageOf(given: JsonObject, object: JsonObject, kinds: Sides<Kind>, hasStatus: boolean): Breakage | undefined {
    const holders = this.#holdersOf(given, object, kinds);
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
    let ofStored: Breakage | undefined;
    for (const use of usesOfStored(object, hasStatus)) for (const one of holders) ofStored ??= breakageOf(use, one);
    for (const [use, again] of anew) {
      const breakage = breakageOf(use, this.#servers);
      if (!breakage) continue;
      const staysPossible = ({ next }: Sides<Server>): boolean => refusalCauses(again(next.fork())).length === 0;
      const isRatcheted = !breakage.loss && !ofStored && holders.length > 0 && holders.every(staysPossible);
      return isRatcheted ? { ...breakage, ratcheted: true } : breakage;
    }
    return ofStored;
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
