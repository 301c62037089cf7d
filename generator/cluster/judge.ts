import { badRequest, invalid, notSupported, required, serverFields } from "../admission/causes.ts";
import { ROOT } from "../admission/field-pointer.ts";
import { generatedName } from "../admission/metadata/check.ts";
import type { Endpoint } from "../admission/object/endpoint.ts";
import { copyObject } from "../admission/object/request.ts";
import type { Judge, Judgement, JudgeOptions, LocatedCause, ValidateOptions, Validator } from "../admission/types.ts";
import { DecodeError } from "../admission/wire/copy.ts";
import { checkOptions, refuseText, requireLists, textFault } from "../common/arguments.ts";
import { isObject, type Json, type JsonObject, jsonEquals, stringAt, valueAt, withValueAt } from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import { indexKinds } from "../crd/kinds.ts";
import { goJson } from "../kube/go-print.ts";
import { type ClusterOptions, Kubernetes, kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import { namespaceOf, writerOf } from "./exchange.ts";
import type { Guess } from "./guesses.ts";
import { Kind } from "./kind.ts";
import { type Deployment, deploy, KUBECTL } from "./kubectl.ts";
import { printOwners } from "./managed-fields.ts";
import { OldObject, type Target, unreadableOld } from "./old-object.ts";
import { unmergeable } from "./ownership.ts";
import type { PolicySource } from "./policies/dispatch.ts";
import { Refusal, refused, UNKNOWABLE, unknowable, unreadable } from "./refusal.ts";
import { Server } from "./server.ts";
import type { Outcome } from "./types.ts";

export interface JudgeSettings extends VersionOptions {
  policies?: PolicySource | undefined;
  /** The CRDs under which the old objects were written, where they were others. */
  earlierCrds?: readonly unknown[] | undefined;
}

/** What a server and a client answered, on one guess at the old object's owners. */
interface Trial {
  outcome: Outcome;
  server: Server;
  guess?: Guess;
}

/** A server of custom resources alone, whose CRDs cannot be written. */
export function serverWith(crds: readonly unknown[], kubernetes: Kubernetes): Server {
  const server = new Server(kubernetes);
  for (const kinds of indexKinds(crds).values()) for (const crd of kinds.values()) server.serve(new Kind(crd));
  return server;
}

/** Says more than the server's "not found". */
function whyNotServed({ apiVersion, kind }: JsonObject, server: Server): LocatedCause {
  if (typeof kind !== "string" || !kind) return badRequest(["kind"], "Object 'Kind' is missing");
  if (typeof apiVersion !== "string" || !apiVersion)
    return badRequest(["apiVersion"], "Object 'apiVersion' is missing");
  const served = server.kinds.flatMap(({ crd }) => crd.served);
  const kinds = served.filter((one) => one.apiVersion === apiVersion).map(({ crd }) => crd.kind);
  if (kinds.length > 0) return invalid(ROOT.child("kind"), kind, `must be ${kinds.join(" or ")}`);
  const ofThisKind = served.filter(({ crd }) => crd.kind === kind);
  const offered = new Set((ofThisKind.length > 0 ? ofThisKind : served).map((one) => one.apiVersion));
  return notSupported(ROOT.child("apiVersion"), apiVersion, [...offered]);
}

function checkSubresource(subresource: string, { hasStatus, kind }: Endpoint): void {
  if (subresource !== "status") throw unreadable(`cannot judge a write to the subresource "${subresource}"`);
  if (!hasStatus) throw unreadable(`${kind} has no status subresource`);
}

function copied(value: unknown): JsonObject {
  const copy = copyObject(value);
  if (copy instanceof DecodeError) throw unreadable(copy.message, copy.path);
  return copy;
}

/** A manifest that is addressed to its old object. Two that leave the name to the server are still one object. */
function addressedTo(old: JsonObject, manifest: JsonObject, { endpoint }: Target, isApply: boolean): JsonObject {
  const { metadata = {} } = manifest;
  if (!isObject(metadata)) return manifest;
  const address = { ...metadata };
  const prefix = !isApply && stringAt(metadata, ["generateName"]);
  if (prefix) address.name ||= stringAt(old, ["metadata", "name"]) || generatedName(prefix);
  const pointer = ROOT.child("metadata");
  if (!address.name && !isApply)
    throw new Refusal(422, [required(pointer.child("name"), "name or generateName is required")]);
  for (const key of endpoint.namespaced ? ["name", "namespace"] : ["name"]) {
    const before = stringAt(old, ["metadata", key]);
    if (before && key === "namespace") address[key] ||= before;
    if (before && address[key] && address[key] !== before)
      throw new Refusal(422, [invalid(pointer.child(key), address[key], "field is immutable")]);
  }
  return { ...manifest, metadata: address };
}

const isRefused = ({ outcome }: Trial): boolean => outcome.causes.length > 0;

function dependsOnGuess(trials: readonly Trial[], hasOwners: boolean): Refusal {
  const [accepted, rejected] = [trials.find((one) => !isRefused(one)), trials.find(isRefused)] as [Trial, Trial];
  const { field, message } = rejected.outcome.causes[0] as LocatedCause;
  const reason = field ? `${field}: ${message}` : message;
  return unknowable(
    `the verdict depends on who wrote the old object: the server accepts this if ${accepted.guess?.premise}, and refuses it if ${rejected.guess?.premise} (${reason})`,
    hasOwners
      ? "Name the client's field manager with --field-manager, or as `manager`."
      : "Dump the old object with `kubectl get -o yaml --show-managed-fields`.",
  );
}

/** The metadata that a server fills in. A verdict shows it only as far as the input had it. */
const FILLED_IN = /* @__PURE__ */ new Set([
  "name",
  "namespace",
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
]);

function judgementOf({ causes, unknownFields, warnings, object }: Outcome, value: unknown, old: unknown): Judgement {
  if (!isObject(object.metadata)) return { causes, unknownFields, warnings, object };
  const [sent, before] = [valueAt(value, ["metadata"]), valueAt(old, ["metadata"])];
  const metadata: JsonObject = {};
  for (const key in object.metadata) {
    const known = FILLED_IN.has(key)
      ? (valueAt(before, [key]) ?? (key.startsWith("name") ? valueAt(sent, [key]) : undefined))
      : object.metadata[key];
    if (known !== undefined && known !== null) metadata[key] = known;
  }
  // The server that held it is gone.
  object.metadata = metadata;
  return { causes, unknownFields, warnings, object };
}

function hasNull(value: Json): boolean {
  if (typeof value !== "object" || value === null) return value === null;
  if (Array.isArray(value)) return value.some(hasNull);
  for (const key in value) if (hasNull(value[key] as Json)) return true;
  return false;
}

/** Judges objects as a server with these CRDs would, each on a server of its own. It reads a schema at its first use. */
export function createJudge(crds: readonly unknown[], settings: JudgeSettings = {}): Judge {
  const { policies, earlierCrds = [] } = settings;
  const server = serverWith(crds, kubernetesOf(settings));
  const before = serverWith(earlierCrds, server.kubernetes);

  function targetOf(object: JsonObject): Target {
    const kind = server.kindOf(object);
    const endpoint = kind?.endpoint(object.apiVersion as string);
    if (!kind || !endpoint?.version.isServed) throw new Refusal(404, [whyNotServed(object, server)]);
    const earlier = earlierCrds.length > 0 ? before.kindOf(object) : undefined;
    return { server, kind, endpoint, earlier: earlier?.resource === kind.resource ? earlier : kind };
  }

  /** Tries each guess, until `isEnough` or until two differ in their verdicts. It throws a `Refusal` in that case. */
  function trialsOf(value: unknown, options: JudgeOptions, isEnough?: (trial: Trial) => boolean): Trial[] {
    const { subresource, apply, manager, onRule, onLoss, onPolicy } = options;
    if (apply !== undefined && apply !== "server" && apply !== "client")
      throw new RangeError(`apply must be "server" or "client", not ${JSON.stringify(apply)}`);
    const given = options.old ?? undefined;
    // A create goes straight to the server, which makes its own copy.
    const object = isObject(value) && given === undefined && !subresource && !apply ? value : copied(value);
    const target = targetOf(object);
    if (subresource) checkSubresource(subresource, target.endpoint);
    const status = subresource as Deployment["subresource"];
    const deployment = { object, subresource: status, apply, manager, onRule, onLoss, onPolicy, policies };
    if (given === undefined && !subresource) {
      const fork = server.fork();
      return [{ outcome: deploy(fork, deployment), server: fork }];
    }
    // A status is written to an object that exists. Without an old one, that is the same, just created.
    const copy = given === undefined ? withField(object, "status", undefined) : copyObject(given);
    if (copy instanceof DecodeError) throw unreadableOld(copy);
    deployment.object = addressedTo(copy, object, target, apply !== undefined);
    const old = new OldObject(copy, target, deployment);
    const trials: Trial[] = [];
    for (const guess of old.guesses()) {
      const fork = old.heldWith(guess.owners);
      const heard =
        trials.length === 0 ? deployment : { object: deployment.object, subresource: status, apply, policies };
      const trial = { outcome: deploy(fork, { ...heard, manager: guess.manager }), server: fork, guess };
      trials.push(trial);
      if (isEnough?.(trial) || trial.outcome.code === UNKNOWABLE) return [trial];
      if (isRefused(trial) !== isRefused(trials[0] as Trial)) throw dependsOnGuess(trials, old.hasOwners);
    }
    return trials;
  }

  function attempt(value: unknown, options: JudgeOptions, isEnough?: (trial: Trial) => boolean): [Trial, ...Trial[]] {
    try {
      return trialsOf(value, options, isEnough) as [Trial];
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      const copy = copyObject(value);
      return [{ outcome: refused(thrown, copy instanceof DecodeError ? {} : copy), server }];
    }
  }

  function after(value: unknown, options: ValidateOptions): ValidateOptions {
    const trials = attempt(value, options);
    if (isRefused(trials[0])) return options;
    const [first, ...others] = trials.flatMap(({ server: holder, outcome: { object } }) => {
      const kind = holder.kindOf(object) as Kind;
      return holder.stored(kind, namespaceOf(object, kind), stringAt(object, ["metadata", "name"]) ?? "") ?? [];
    });
    // Its last finalizer is gone, and so is the object.
    if (!first) return { ...options, old: undefined };
    if (options.apply !== "server") return { ...options, old: first.object };
    if (others.every(({ object }) => jsonEquals({ ...object, metadata: null }, { ...first.object, metadata: null }))) {
      const old = withValueAt(first.object, ["metadata", "managedFields"], printOwners(first.owners()));
      return { ...options, old, manager: trials[0].guess?.manager ?? options.manager ?? KUBECTL.server };
    }
    // What is left depends on the guess, so the next request gets the most that may be left, of unknown owners.
    const sizeOf = ({ object }: { object: JsonObject }): number => goJson(object).length;
    return { ...options, old: others.reduce((most, one) => (sizeOf(one) > sizeOf(most) ? one : most), first).object };
  }

  return {
    judge: (value, options = {}) => judgementOf(attempt(value, options)[0].outcome, value, options.old),
    after,
    serverApplyCauses: (value, { old, subresource, manager } = {}) => {
      if (!isObject(value) || !stringAt(value, ["metadata", "name"])) return [];
      const isFirst = !old && !subresource;
      // A first apply differs from a create only by its types and its nulls, so most need no copy and no verdict.
      if (isFirst && !hasNull(value)) {
        const kind = server.kindOf(value);
        const endpoint = kind?.endpoint(value.apiVersion as string);
        return kind && endpoint ? unmergeable(value, "patch", writerOf(kind, endpoint, {}, server)) : [];
      }
      // A dump with its uid is meant for the object that it came from.
      const manifest = isFirst
        ? { ...value, metadata: withField(value.metadata as JsonObject, "uid", undefined) }
        : value;
      const [{ outcome }] = attempt(manifest, { old, subresource, manager, apply: "server" }, (one) => !isRefused(one));
      return outcome.code === UNKNOWABLE ? [] : outcome.causes;
    },
  };
}

/** Judges objects as a server with these CRDs, as they are now, would. */
export function createValidator(crds: readonly unknown[], options: ClusterOptions = {}): Validator {
  requireLists({ crds });
  checkOptions(options, { kubernetes: "anything" });
  // A schema is read late, and the caller may have changed it by then.
  const copies = crds.map((crd) => copyObject(crd));
  const { judge } = createJudge(copies, { kubernetes: Kubernetes.named(options.kubernetes) });
  return {
    validate: (value, request = {}) => {
      checkOptions(request, { old: "anything", subresource: "a string", apply: "a string", manager: "a string" });
      refuseText({ old: request.old });
      // The value may be anybody's, so it gets a verdict whatever it is.
      const fault = textFault("the value", value);
      const { causes, unknownFields, object } = fault ? refused(unreadable(fault), {}) : judge(value, request);
      return {
        ok: causes.length === 0 && unknownFields.length === 0,
        causes: causes.map(serverFields),
        unknownFields: unknownFields.map(({ field }) => field),
        object,
      };
    },
  };
}
