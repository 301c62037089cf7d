import { isUnknowable } from "../admission/causes.ts";
import { refusalCauses } from "../admission/diagnostics.ts";
import type { LocatedCause } from "../admission/types.ts";
import type { Policies } from "../cluster/exchange.ts";
import type { Kind } from "../cluster/kind.ts";
import { deploy } from "../cluster/kubectl.ts";
import type { Server } from "../cluster/server.ts";
import type { Outcome, Request } from "../cluster/types.ts";
import { cloneJson, isObject, type Json, type JsonObject, type JsonPath, jsonEquals, valueAt } from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import type { Breakage, Sides } from "./types.ts";
import { lossText } from "./witness/other-data.ts";
import { refusalText } from "./witness/replay.ts";

export type ObjectOutcome =
  /** No old CRD defines its kind. */
  | { outcome: "skipped" | "fine" }
  /** The old CRDs refuse it too. */
  | { outcome: "unjudged"; refusal: string; at: JsonPath }
  /** A policy sees something else after the upgrade, and the input lacks what its verdict depends on. */
  | { outcome: "undecided"; refusal: string; at: JsonPath }
  | ({ outcome: "broken" } & Breakage);

/** What a client does with one object. */
export interface Use {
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
export function breakageOf({ when, sent, on }: Use, servers: Sides<Server>): Breakage | undefined {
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
export function denialOf({ when, on }: Use, servers: Sides<Server>, policies: PolicySides): ObjectOutcome | undefined {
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
export function blocksDeletion(object: JsonObject, servers: Sides<Server>, policies: PolicySides): boolean {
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
export function manifestOf(object: JsonObject, pruned: Outcome["unknownFields"] = []): JsonObject {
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
export function usesOfStored(object: JsonObject, hasStatus: boolean): Use[] {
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
