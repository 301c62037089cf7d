import { hasField, NO_FIELDS, union } from "../admission/apply/field-set.ts";
import {
  ANNOTATIONS,
  asNoted,
  LAST_APPLIED,
  readLastApplied,
  withLastApplied,
} from "../admission/apply/last-applied.ts";
import { threeWayPatch, withoutNulls } from "../admission/apply/three-way.ts";
import type { ApplyMode } from "../admission/types.ts";
import { isObject, type JsonObject, jsonEquals, stringAt, valueAt, withValueAt } from "../common/json.ts";
import { namespaceOf } from "./kind.ts";
import { printOwners } from "./managed-fields.ts";
import { refused, unreadable } from "./refusal.ts";
import type { Server } from "./server.ts";
import type { Outcome, Owner, Request } from "./types.ts";

/** A manifest, and the command that deploys it. */
export interface Deployment extends Omit<Request, "verb" | "object" | "force"> {
  object: JsonObject;
  /** Without it, an object that exists is replaced, and any other is created. */
  apply?: ApplyMode | undefined;
}

/** The field managers of kubectl's two ways to apply, and the one that keeps its note after a change between them. */
export const KUBECTL = { server: "kubectl", client: "kubectl-client-side-apply", note: "kubectl-last-applied" };

export const NOTE_PATH = ["metadata", "annotations", LAST_APPLIED];

/** Spelt out, since a spread with more fields after it takes V8 some microseconds. */
function send(server: Server, verb: Request["verb"], object: JsonObject, deployment: Deployment): Outcome {
  const { subresource, apply, manager = apply && KUBECTL[apply], onRule, onLoss, onPolicy } = deployment;
  const { unknown, isDryRun } = deployment;
  return server.send({
    verb,
    object,
    subresource,
    manager,
    force: verb === "apply",
    onRule,
    onLoss,
    onPolicy,
    unknown,
    isDryRun,
  });
}

/** `body`, sent to the object that `target` names. */
export function addressed(body: JsonObject, { apiVersion = null, kind = null, metadata }: JsonObject): JsonObject {
  const { name = null, namespace = null } = isObject(metadata) ? metadata : {};
  return { ...body, apiVersion, kind, metadata: { ...(body.metadata as JsonObject), name, namespace } };
}

function exists(server: Server, object: JsonObject): boolean {
  const kind = server.kindOf(object);
  const name = stringAt(object, ["metadata", "name"]) ?? "";
  return kind !== undefined && server.stored(kind, namespaceOf(object, kind), name) !== undefined;
}

function create(server: Server, object: JsonObject, deployment: Deployment): Outcome {
  const isVersioned = stringAt(object, ["metadata", "resourceVersion"]);
  const sent = isVersioned ? (withValueAt(object, ["metadata", "resourceVersion"], "") as JsonObject) : object;
  return send(server, "create", sent, deployment);
}

/** kubectl fills in the namespace, so a manifest without one does not remove it. */
function inNamespaceOf(live: JsonObject, manifest: JsonObject): JsonObject {
  const namespace = stringAt(live, ["metadata", "namespace"]);
  return namespace ? (withValueAt(manifest, ["metadata", "namespace"], namespace) as JsonObject) : manifest;
}

/** kubectl reads the annotations to add its note, and so makes a null among them empty text. */
function withTextAnnotations(manifest: JsonObject): JsonObject {
  const annotations = valueAt(manifest, ANNOTATIONS);
  if (!isObject(annotations)) return manifest;
  const entries = Object.entries(annotations).map(([key, value]) => [key, value ?? ""]);
  return withValueAt(manifest, ANNOTATIONS, Object.fromEntries(entries)) as JsonObject;
}

/** A create without nulls, or a merge patch. */
function applyClientSide(server: Server, deployment: Deployment): Outcome {
  const object = withTextAnnotations(deployment.object);
  if (deployment.subresource) return refused(unreadable("--subresource can only be used with --server-side"), object);
  if (!exists(server, object)) return create(server, withoutNulls(withLastApplied(object, object)), deployment);
  const read = server.send({ verb: "get", object });
  if (read.causes.length > 0) return read;
  const live = read.object;
  const noted = readLastApplied(live);
  if (noted instanceof SyntaxError)
    return refused(unreadable(`the old object is unreadable: ${noted.message}`), object);
  const manifest = asNoted(inNamespaceOf(live, object));
  const last = noted ? asNoted(inNamespaceOf(live, noted)) : {};
  const patch = threeWayPatch(last, manifest, live);
  // With nothing to change, kubectl sends no request.
  if (Object.keys(patch).length === 0 && jsonEquals(last, manifest)) return read;
  return send(server, "patch", addressed(withLastApplied(patch, manifest), live), deployment);
}

export function wroteClientSide({ operation, fields }: Owner): boolean {
  return operation === "Update" && hasField(fields, NOTE_PATH);
}

/** The owners once `manager` has the fields of these updaters, as far as they wrote in its version, if any is left. */
function takenOver(owners: readonly Owner[], names: readonly string[], manager: string): Owner[] | undefined {
  const taken = owners.filter((one) => one.operation === "Update" && !one.subresource && names.includes(one.manager));
  const applier = owners.find((one) => one.operation === "Apply" && !one.subresource && one.manager === manager);
  if (!taken[0]) return undefined;
  const heir = applier ?? taken[0];
  const fields = [heir, ...taken].map((one) => (one.apiVersion === heir.apiVersion ? one.fields : NO_FIELDS));
  const others = owners.filter((one) => one !== applier && !taken.includes(one));
  return [...others, { ...heir, manager, operation: "Apply", fields: fields.reduce(union) }];
}

/** After a first apply, kubectl takes over what it wrote client-side and applies again. Of a refusal it only warns. */
function applyServerSide(server: Server, deployment: Deployment): Outcome {
  const { object, subresource, manager = KUBECTL.server, unknown } = deployment;
  const first = send(server, "apply", object, deployment);
  const names = first.owners().flatMap((owner) => (wroteClientSide(owner) ? [owner.manager] : []));
  if (subresource || names.length === 0) return first;
  let last = first;
  const succeeds = (verb: Request["verb"], body: JsonObject, as = manager): boolean => {
    const outcome = server.send({
      verb,
      object: addressed(body, first.object),
      manager: as,
      force: verb === "apply",
      unknown,
    });
    if (outcome.causes.length === 0) last = outcome;
    return last === outcome;
  };
  const note = withValueAt({}, NOTE_PATH, valueAt(first.object, NOTE_PATH) ?? "") as JsonObject;
  if (manager === KUBECTL.server && !succeeds("apply", note, KUBECTL.note)) return first;
  const owners = takenOver(last.owners(), names, manager);
  if (owners && succeeds("patch", { metadata: { managedFields: printOwners(owners) } })) succeeds("apply", object);
  return { ...first, object: last.object, owners: last.owners };
}

/** Sends what kubectl sends for one manifest. An apply forces its conflicts. */
export function deploy(server: Server, deployment: Deployment): Outcome {
  const { object, apply, subresource } = deployment;
  if (!apply) {
    const isUpdate = subresource || exists(server, object);
    return isUpdate ? send(server, "replace", object, deployment) : create(server, object, deployment);
  }
  const prefix = !stringAt(object, ["metadata", "name"]) && stringAt(object, ["metadata", "generateName"]);
  if (!prefix) return (apply === "client" ? applyClientSide : applyServerSide)(server, deployment);
  const path = ["metadata", "generateName"];
  return refused(unreadable(`from ${prefix}: cannot use generate name with apply`, path), object);
}
