import { badRequest, invalid, notSupported, required } from "../admission/causes.ts";
import { ROOT } from "../admission/field-pointer.ts";
import { generatedName } from "../admission/metadata/check.ts";
import type { Endpoint } from "../admission/object/endpoint.ts";
import { copyObject } from "../admission/object/request.ts";
import type { JudgeOptions, LocatedCause } from "../admission/types.ts";
import { DecodeError } from "../admission/wire/copy.ts";
import { isObject, type JsonObject, stringAt } from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import type { Guess } from "./guesses.ts";
import { type Deployment, deploy } from "./kubectl.ts";
import { OldObject, type Target, unreadableOld } from "./old-object.ts";
import { Refusal, refused, UNKNOWABLE, unknowable, unreadable } from "./refusal.ts";
import type { Server } from "./server.ts";
import type { Outcome } from "./types.ts";

/** Where requests are tried. The servers hold CRDs alone, and stay as they are. */
export interface Bench {
  server: Server;
  /** As it was when the old objects were written, if its CRDs were others. */
  earlier: Server | undefined;
}

/** What a request came to, on one guess at the old object's owners. */
export interface Trial {
  outcome: Outcome;
  /** As the request left it. */
  server: Server;
  guess?: Guess;
}

interface Aim {
  /** Nobody will ask what the server holds afterwards. */
  isDryRun?: boolean;
  /** One guess on which the request is accepted is enough. */
  isHopeful?: boolean;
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

function statusOf(subresource: string, { hasStatus, kind }: Endpoint): "status" {
  if (subresource !== "status") throw unreadable(`cannot judge a write to the subresource "${subresource}"`);
  if (!hasStatus) throw unreadable(`${kind} has no status subresource`);
  return subresource;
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

export const isRefused = ({ outcome }: Trial): boolean => outcome.causes.length > 0;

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

function targetOf(object: JsonObject, { server, earlier }: Bench): Target {
  const kind = server.kindOf(object);
  const endpoint = kind?.endpoint(object.apiVersion as string);
  if (!kind || !endpoint?.version.isServed) throw new Refusal(404, [whyNotServed(object, server)]);
  const before = earlier?.kindOf(object);
  return { server, kind, endpoint, earlier: before?.resource === kind.resource ? before : kind };
}

function tryUpdate(given: JsonObject, target: Target, deployment: Deployment, { isHopeful }: Aim): Trial[] {
  const { subresource, apply, unknown } = deployment;
  // An undecided policy stops only a request that nobody listens to.
  const onPolicy = deployment.onPolicy && ((): void => {});
  const object = addressedTo(given, deployment.object, target, apply !== undefined);
  const old = new OldObject(given, target, { ...deployment, object });
  const trials: Trial[] = [];
  for (const guess of old.guesses()) {
    const server = old.heldWith(guess.owners);
    // The listeners hear of the likeliest guess alone.
    const options = trials.length === 0 ? deployment : { subresource, apply, unknown, onPolicy };
    const trial = { outcome: deploy(server, { ...options, object, manager: guess.manager }), server, guess };
    trials.push(trial);
    if ((isHopeful && !isRefused(trial)) || trial.outcome.code === UNKNOWABLE) return [trial];
    if (isRefused(trial) !== isRefused(trials[0] as Trial)) throw dependsOnGuess(trials, old.hasOwners);
  }
  return trials;
}

function tryAll(bench: Bench, value: unknown, options: JudgeOptions, aim: Aim): Trial[] {
  const { old = null, apply, manager, onRule, onLoss, onPolicy, unknown } = options;
  const isFirst = old === null && !options.subresource;
  // A create goes straight to the server, which makes its own copy.
  const object = isFirst && !apply && isObject(value) ? value : copied(value);
  const target = targetOf(object, bench);
  const subresource = options.subresource ? statusOf(options.subresource, target.endpoint) : undefined;
  const isDryRun = isFirst && aim.isDryRun;
  const deployment = { object, subresource, apply, manager, onRule, onLoss, onPolicy, unknown, isDryRun };
  if (isFirst) {
    const server = isDryRun ? bench.server : bench.server.fork();
    return [{ outcome: deploy(server, deployment), server }];
  }
  // A status is written to an object that exists. Without an old one, that is the same, just created.
  const given = old === null ? withField(object, "status", undefined) : copyObject(old);
  if (given instanceof DecodeError) throw unreadableOld(given);
  return tryUpdate(given, target, deployment, aim);
}

/** Tries a request on each guess, the likeliest first. If their verdicts differ, the one trial says so. */
export function trialsOf(bench: Bench, value: unknown, options: JudgeOptions, aim: Aim = {}): [Trial, ...Trial[]] {
  const { apply } = options;
  if (apply !== undefined && apply !== "server" && apply !== "client")
    throw new RangeError(`apply must be "server" or "client", not ${JSON.stringify(apply)}`);
  try {
    return tryAll(bench, value, options, aim) as [Trial];
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    const copy = copyObject(value);
    return [{ outcome: refused(thrown, copy instanceof DecodeError ? {} : copy), server: bench.server }];
  }
}
