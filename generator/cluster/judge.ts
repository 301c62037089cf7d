import { serverFields } from "../admission/causes.ts";
import { copyObject } from "../admission/object/request.ts";
import { createShortcut, type Shortcut } from "../admission/object/shortcut.ts";
import type { Judge, Judgement, LocatedCause, ValidateOptions, Validator } from "../admission/types.ts";
import { checkOptions, refuseText, requireLists, textFault } from "../common/arguments.ts";
import { isObject, type Json, type JsonObject, jsonEquals, stringAt, withValueAt } from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import { indexKinds } from "../crd/kinds.ts";
import { goJson } from "../kube/go-print.ts";
import { type ClusterOptions, Kubernetes, kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import { type Policies, writerOf } from "./exchange.ts";
import { Kind, namespaceOf } from "./kind.ts";
import { KUBECTL } from "./kubectl.ts";
import { printOwners } from "./managed-fields.ts";
import { unmergeable } from "./ownership.ts";
import { BINDING_TYPE, isAdmissionKind, POLICY_TYPE } from "./policies/spec.ts";
import { refused, UNKNOWABLE, unreadable } from "./refusal.ts";
import { Server } from "./server.ts";
import { type Bench, isRefused, type Trial, trialsOf } from "./trials.ts";
import type { Outcome, Owned } from "./types.ts";
import { deprecationWarning } from "./warnings.ts";

export interface JudgeSettings extends VersionOptions {
  policies?: Policies | undefined;
  /** The CRDs under which the old objects were written, where they were others. */
  earlierCrds?: readonly unknown[] | undefined;
}

/** A server of custom resources alone, whose CRDs cannot be written. */
export function serverWith(crds: readonly unknown[], kubernetes: Kubernetes): Server {
  const server = new Server(kubernetes);
  for (const kinds of indexKinds(crds).values()) for (const crd of kinds.values()) server.serve(new Kind(crd));
  return server;
}

const metadataOf = (object: unknown): JsonObject =>
  isObject(object) && isObject(object.metadata) ? object.metadata : {};

/** A verdict shows the metadata that a server fills in only as far as the input had it. */
function judgementOf({ causes, unknownFields, warnings, object }: Outcome, value: unknown, old: unknown): Judgement {
  const [answered, sent, before] = [metadataOf(object), metadataOf(value), metadataOf(old)];
  const metadata: JsonObject = {};
  for (const key in answered) {
    let shown = answered[key];
    if (key === "name" || key === "namespace") shown = sent[key] ?? before[key];
    else if (key === "uid" || key === "resourceVersion" || key === "generation" || key === "creationTimestamp")
      shown = before[key];
    if (shown !== undefined && shown !== null) metadata[key] = shown;
  }
  // No server holds it any more.
  if (answered === object.metadata) object.metadata = metadata;
  return { causes, unknownFields, warnings, object };
}

function leftBy({ server, outcome: { object } }: Trial): Owned | undefined {
  const kind = server.kindOf(object) as Kind;
  return server.stored(kind, namespaceOf(object, kind), stringAt(object, ["metadata", "name"]) ?? "");
}

function after(bench: Bench, value: unknown, options: ValidateOptions): ValidateOptions {
  const trials = trialsOf(bench, value, options);
  if (isRefused(trials[0])) return options;
  const [first, ...others] = trials.flatMap((trial) => leftBy(trial) ?? []);
  // There is none if its last finalizer is gone.
  if (!first || options.apply !== "server") return { ...options, old: first?.object };
  if (others.every(({ object }) => jsonEquals({ ...object, metadata: null }, { ...first.object, metadata: null }))) {
    const old = withValueAt(first.object, ["metadata", "managedFields"], printOwners(first.owners()));
    return { ...options, old, manager: trials[0].guess?.manager ?? options.manager ?? KUBECTL.server };
  }
  // What is left depends on the guess, so the next request gets the most that may be left, of unknown owners.
  const sizeOf = ({ object }: Owned): number => goJson(object).length;
  return { ...options, old: others.reduce((most, one) => (sizeOf(one) > sizeOf(most) ? one : most), first).object };
}

function hasNull(value: Json): boolean {
  if (typeof value !== "object" || value === null) return value === null;
  if (Array.isArray(value)) return value.some(hasNull);
  for (const key in value) if (hasNull(value[key] as Json)) return true;
  return false;
}

function serverApplyCauses(
  bench: Bench,
  value: unknown,
  { old, subresource, manager }: ValidateOptions,
): LocatedCause[] {
  if (!isObject(value) || !metadataOf(value).name) return [];
  const isFirst = !old && !subresource;
  // A first apply differs from a create only by its types and its nulls, so most need no copy and no verdict.
  if (isFirst && !hasNull(value)) {
    const kind = bench.server.kindOf(value);
    const endpoint = kind?.endpoint(value.apiVersion as string);
    return kind && endpoint ? unmergeable(value, "patch", writerOf(kind, endpoint, {}, bench.server)) : [];
  }
  // A dump with its uid is meant for the object that it came from.
  const manifest = isFirst ? { ...value, metadata: withField(metadataOf(value), "uid", undefined) } : value;
  const [{ outcome }] = trialsOf(bench, manifest, { old, subresource, manager, apply: "server" }, { isHopeful: true });
  return outcome.code === UNKNOWABLE ? [] : outcome.causes;
}

function createPlainTest(server: Server): Judge["takesPlainly"] {
  /** By kind, then by `apiVersion`. */
  const shortcuts = new Map<Json | undefined, Map<Json | undefined, Shortcut>>();
  function add(object: JsonObject): Shortcut | undefined {
    const endpoint = server.kindOf(object)?.endpoint(object.apiVersion as string);
    if (!endpoint?.version.isServed || deprecationWarning(endpoint.version) !== undefined) return undefined;
    const shortcut = createShortcut(endpoint, server.kubernetes);
    shortcuts.set(object.kind, (shortcuts.get(object.kind) ?? new Map()).set(object.apiVersion, shortcut));
    return shortcut;
  }
  return (object) =>
    isObject(object) && (shortcuts.get(object.kind)?.get(object.apiVersion) ?? add(object))?.(object) === true;
}

/** Judges objects as a server with these CRDs would, each by itself. It reads a schema when an object first needs it. */
export function createJudge(crds: readonly unknown[], settings: JudgeSettings = {}): Judge {
  const { policies, earlierCrds = [] } = settings;
  const server = serverWith(crds, kubernetesOf(settings));
  const earlier = earlierCrds.length > 0 ? serverWith(earlierCrds, server.kubernetes) : undefined;
  server.policies = policies;
  const bench = { server, earlier };
  return {
    judge: (value, options = {}) =>
      judgementOf(trialsOf(bench, value, options, { isDryRun: true })[0].outcome, value, options.old),
    takesPlainly: policies ? () => false : createPlainTest(server),
    after: (value, options) => after(bench, value, options),
    serverApplyCauses: (value, options = {}) => serverApplyCauses(bench, value, options),
  };
}

/** Judges objects as a server with these CRDs, as they are now, would. */
export function createValidator(crds: readonly unknown[], options: ClusterOptions = {}): Validator {
  return validatorOf(crds, options, (copies) => {
    if (!copies.some((one) => isAdmissionKind(one, POLICY_TYPE.kind, BINDING_TYPE.kind))) return undefined;
    throw new RangeError(`this createValidator runs no ${POLICY_TYPE.kind}: import the one of "crdsmith"`);
  });
}

/** `policiesIn` is handed in, so that the models' runtime need not hold what runs policies. */
export function validatorOf(
  crds: readonly unknown[],
  options: ClusterOptions,
  policiesIn: (copies: readonly unknown[], kubernetes: Kubernetes) => Policies | undefined,
): Validator {
  requireLists({ crds });
  checkOptions(options, { kubernetes: "anything" });
  // A schema is read late, and the caller may have changed it by then.
  const copies = crds.map((crd) => copyObject(crd));
  const kubernetes = Kubernetes.named(options.kubernetes);
  const { judge } = createJudge(copies, { kubernetes, policies: policiesIn(copies, kubernetes) });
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
