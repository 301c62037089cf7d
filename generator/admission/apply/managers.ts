import { isObject, type Json, type JsonObject, stringAt, valueAt } from "../../common/json.ts";
import {
  difference,
  type FieldSet,
  fieldStep,
  fieldsOf,
  fittedTo,
  intersection,
  NO_FIELDS,
  parseFields,
  sizeOf,
  union,
} from "./field-set.ts";
import { LAST_APPLIED } from "./last-applied.ts";
import type { Ownership } from "./merge.ts";
import type { MergeType } from "./merge-type.ts";

/** An entry of `managedFields`. */
interface Manager {
  name: string;
  isApply: boolean;
  subresource: string;
  fields: FieldSet;
}

export interface Owners extends Ownership {
  /** The ownership once kubectl has taken over the fields of its client-side applies, if there are any. */
  migrated?: Ownership | undefined;
}

/** The names under which kubectl, Helm, Flux and Argo CD apply. */
const DEPLOYERS = ["kubectl", "helm", "helm-controller", "kustomize-controller", "argocd-controller"];

const fieldsOfAll = (managers: readonly Manager[]): FieldSet =>
  managers.map(({ fields }) => fields).reduce(union, NO_FIELDS);

function owns({ fields }: Manager, names: readonly string[]): boolean {
  const found = names.reduce<FieldSet | undefined>((set, name) => set?.children.get(fieldStep(name)), fields);
  return found?.isMember === true;
}

function wroteClientSide(manager: Manager): boolean {
  return !manager.isApply && owns(manager, ["metadata", "annotations", LAST_APPLIED]);
}

/** A request names its manager and a manifest does not, so this is the likeliest of those that have applied. */
function findClient(managers: readonly Manager[], claimed: FieldSet, subresource: string): Manager | undefined {
  const appliers = managers
    .filter((manager) => manager.isApply && manager.subresource === subresource)
    .map((manager) => ({ manager, shared: sizeOf(intersection(manager.fields, claimed)) }))
    .sort((a, b) => b.shared - a.shared);
  const deployer = appliers.find(({ manager }) => DEPLOYERS.includes(manager.name));
  if (deployer || managers.some(wroteClientSide)) return deployer?.manager;
  const wasCreatedPlainly = managers.some((manager) => !manager.isApply && owns(manager, ["spec"]));
  return appliers.find(({ shared }) => shared > 0 || !wasCreatedPlainly)?.manager;
}

/** Throws a `SyntaxError` if an entry is unreadable. */
export function ownersByManagedFields(
  entries: readonly Json[],
  claimed: FieldSet,
  subresource: string,
  type: MergeType,
): Owners {
  const managers = entries.filter(isObject).map((entry) => ({
    name: stringAt(entry, ["manager"]) ?? "",
    isApply: entry.operation === "Apply",
    subresource: stringAt(entry, ["subresource"]) ?? "",
    fields: fittedTo(type, parseFields(valueAt(entry, ["fieldsV1"]))),
  }));
  const client = findClient(managers, claimed, subresource);
  const others = managers.filter((manager) => manager !== client);
  const clientSide = subresource ? [] : others.filter(wroteClientSide);
  const migrated = {
    ours: union(fieldsOfAll(clientSide), claimed),
    theirs: fieldsOfAll(others.filter((manager) => !clientSide.includes(manager))),
  };
  return {
    ours: client?.fields ?? NO_FIELDS,
    theirs: fieldsOfAll(others),
    migrated: clientSide.length > 0 ? migrated : undefined,
  };
}

/** Without `managedFields`, all that the last-applied annotation lacks counts as written by others. */
export function ownersByAnnotation(live: JsonObject, applied: FieldSet, type: MergeType): Owners {
  const theirs = difference(fieldsOf(live, type), applied);
  return { ours: NO_FIELDS, theirs, migrated: { ours: applied, theirs } };
}
