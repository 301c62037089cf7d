import { isUnknowable } from "../admission/causes.ts";
import { refusalCauses } from "../admission/diagnostics.ts";
import type { LocatedCause } from "../admission/types.ts";
import type { Policies } from "../cluster/exchange.ts";
import { serverWith } from "../cluster/judge.ts";
import { Kind } from "../cluster/kind.ts";
import { deploy } from "../cluster/kubectl.ts";
import { isDump } from "../cluster/old-object.ts";
import { Refusal } from "../cluster/refusal.ts";
import type { Server } from "../cluster/server.ts";
import type { Outcome, Request } from "../cluster/types.ts";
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
  /** A policy sees something else after the upgrade, and the input lacks what its verdict depends on. */
  | { outcome: "undecided"; refusal: string; at: JsonPath }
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

/** The policies in force before and after an upgrade. One object stands on both sides if they stay as they are. */
export type PolicySides = Sides<Policies | undefined>;

function under(server: Server, policies: Policies | undefined): Server {
  const fork = server.fork();
  fork.policies = policies;
  return fork;
}

/** Whether a policy now stops a use. It is asked apart from the CRDs, so that a doubt of its own hides no break of theirs. */
function denialOf({ when, on }: Use, servers: Sides<Server>, policies: PolicySides): ObjectOutcome | undefined {
  const next = on(under(servers.next, policies.next));
  const causes = next.causes.filter(({ policy }) => policy);
  if (causes.length === 0) return undefined;
  const old = on(under(servers.old, policies.old));
  if (!old.causes.every(isUnknowable)) return undefined;
  const denial = { refusal: causes.map(refusalText).join("; ") + (when && ` (${when})`), at: [] };
  if (!causes.some(isUnknowable)) return { outcome: "broken", ...denial };
  const [before, after] = [old, next].map(({ object }) => manifestOf(object));
  return policies.old === policies.next && jsonEquals(before, after) ? undefined : { outcome: "undecided", ...denial };
}

/** Whether an object that is being deleted can no longer lose its finalizers. */
function blocksDeletion(object: JsonObject, servers: Sides<Server>, policies: PolicySides): boolean {
  const { apiVersion = null, kind = null, metadata } = object;
  const patch = (finalizers: Json): Request => ({
    verb: "patch",
    object: { apiVersion, kind, metadata: { ...(metadata as JsonObject), finalizers } },
  });
  const old = servers.old.fork();
  old.send(patch(["example.com/cleanup"]));
  old.send({ verb: "delete", object: patch(null).object });
  const next = under(old, policies.next);
  next.serve(servers.next.kindOf(object) as Kind);
  const isRefused = next.send(patch(null)).causes.some((cause) => !isUnknowable(cause));
  return isRefused && under(old, policies.old).send(patch(null)).causes.every(isUnknowable);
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
