import { compareText, type Json } from "../../common/json.ts";
import {
  dns1123LabelErrors,
  dns1123SubdomainErrors,
  labelValueErrors,
  maskTrailingDash,
  qualifiedNameErrors,
} from "../../kube/formats/names.ts";
import { byteLength } from "../../kube/formats/text.ts";
import { GoStruct, showValue } from "../../kube/go-print.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { append, forbidden, invalid, invalidFor, notSupported, required, tooLong } from "../causes.ts";
import type { FieldPointer } from "../field-pointer.ts";
import type { LocatedCause } from "../types.ts";
import type { ManagedFieldsEntry, Metadata, OwnerReference } from "./codec.ts";

export const MAX_ANNOTATION_BYTES = 262_144;
const MAX_MANAGER_BYTES = 128;
const MAX_SUBRESOURCE_BYTES = 256;
const MAX_GENERATED_PREFIX = 58;
const EMPTY = "must not be empty";

/** The complaints about a name, or about the `generateName` that is its prefix. */
export type NameRule = (name: string, isPrefix: boolean) => string[];

export const subdomainName: NameRule = (name, isPrefix) =>
  dns1123SubdomainErrors(isPrefix ? maskTrailingDash(name) : name);

export const pathSegmentName: NameRule = (name, isPrefix) => {
  if (!isPrefix && (name === "." || name === "..")) return [`may not be '${name}'`];
  return ["/", "%"].filter((char) => name.includes(char)).map((char) => `may not contain '${char}'`);
};

/** One of the names that the server could make up. */
export function generatedName(prefix: string): string {
  return `${prefix.slice(0, MAX_GENERATED_PREFIX)}xxxxx`;
}

/** A namespace is checked only if there is one, since kubectl supplies it. */
export function checkMetadata(
  metadata: Metadata,
  pointer: FieldPointer,
  nameRule: NameRule,
  kubernetes: Kubernetes,
): LocatedCause[] {
  const { name, generateName, namespace, generation = 0, labels, annotations, ownerReferences, finalizers } = metadata;
  const causes = generateName
    ? invalidFor(pointer.child("generateName"), generateName, nameRule(generateName, true))
    : [];
  if (name) append(causes, invalidFor(pointer.child("name"), name, nameRule(name, false)));
  else causes.push(required(pointer.child("name"), "name or generateName is required"));
  if (namespace) append(causes, invalidFor(pointer.child("namespace"), namespace, dns1123LabelErrors(namespace)));
  if (generation < 0)
    causes.push(invalid(pointer.child("generation"), generation, "must be greater than or equal to 0"));
  if (labels) append(causes, checkLabels(labels, pointer.child("labels"), kubernetes));
  if (annotations) append(causes, checkAnnotations(annotations, pointer.child("annotations"), kubernetes));
  if (ownerReferences) append(causes, checkOwners(ownerReferences, pointer.child("ownerReferences"), kubernetes));
  if (finalizers) append(causes, checkFinalizers(finalizers, pointer.child("finalizers"), kubernetes));
  return causes;
}

export function checkLabels(
  labels: Record<string, string>,
  pointer: FieldPointer,
  kubernetes: Kubernetes,
): LocatedCause[] {
  const causes: LocatedCause[] = [];
  for (const key of Object.keys(labels)) {
    const value = labels[key] as string;
    for (const complaint of qualifiedNameErrors(key, kubernetes))
      causes.push(invalid(pointer.pointing(key), key, complaint));
    for (const complaint of labelValueErrors(value, kubernetes))
      causes.push(invalid(pointer.pointing(key), value, complaint));
  }
  return causes;
}

function checkAnnotations(
  annotations: Record<string, string>,
  pointer: FieldPointer,
  kubernetes: Kubernetes,
): LocatedCause[] {
  const causes: LocatedCause[] = [];
  let bytes = 0;
  for (const key in annotations) {
    for (const complaint of qualifiedNameErrors(key.toLowerCase(), kubernetes))
      causes.push(invalid(pointer.pointing(key), key, complaint));
    bytes += byteLength(key) + byteLength(annotations[key] as string);
  }
  if (bytes > MAX_ANNOTATION_BYTES) causes.push(tooLong(pointer, MAX_ANNOTATION_BYTES));
  return causes;
}

function inGoOrder({ apiVersion, kind, name, uid, controller, blockOwnerDeletion }: OwnerReference): object {
  return { apiVersion, kind, name, uid, controller, blockOwnerDeletion };
}

function checkOwners(owners: OwnerReference[], pointer: FieldPointer, kubernetes: Kubernetes): LocatedCause[] {
  const causes: LocatedCause[] = [];
  const isExact = kubernetes.has("requiredMetadataParts");
  let firstController: string | undefined;
  for (const [index, owner] of owners.entries()) {
    append(causes, checkOwner(owner, isExact ? pointer.entry(index) : pointer.pointing(index), isExact));
    if (!owner.controller) continue;
    const controller = `${owner.kind}/${owner.name}`;
    if (firstController !== undefined) {
      const detail = `Only one reference can have Controller set to true. Found "true" in references for ${firstController} and ${controller}`;
      causes.push(invalid(pointer.pointing(index, "controller"), GoStruct.of(owners.map(inGoOrder)), detail));
    }
    firstController ??= controller;
  }
  return causes;
}

function checkOwner(owner: OwnerReference, pointer: FieldPointer, isExact: boolean): LocatedCause[] {
  const causes: LocatedCause[] = [];
  const empty = (key: string): LocatedCause =>
    isExact ? required(pointer.child(key), EMPTY) : invalid(pointer.child(key), "", EMPTY);
  if (isExact && !owner.apiVersion) causes.push(empty("apiVersion"));
  else if (!/^([^/]*\/)?[^/]+$/.test(owner.apiVersion)) {
    const detail = isExact ? "must be <group>/<version> or <version>" : `version ${EMPTY}`;
    causes.push(invalid(pointer.child("apiVersion"), owner.apiVersion, detail));
  }
  for (const key of ["kind", "name", "uid"] as const) {
    if (!owner[key]) causes.push(empty(key));
  }
  if (owner.kind === "Event" && /^\/?v1$/.test(owner.apiVersion)) {
    causes.push(invalid(pointer, GoStruct.of(inGoOrder(owner)), "/v1, Kind=Event is disallowed from being an owner"));
  }
  return causes;
}

function checkFinalizers(finalizers: string[], pointer: FieldPointer, kubernetes: Kubernetes): LocatedCause[] {
  const causes = finalizers.flatMap((name, index) =>
    invalidFor(pointer.pointing(index), name, qualifiedNameErrors(name, kubernetes)),
  );
  if (finalizers.includes("orphan") && finalizers.includes("foregroundDeletion")) {
    causes.push(invalid(pointer, finalizers, "finalizer orphan and foregroundDeletion cannot be both set"));
  }
  return causes;
}

/** Only an embedded resource keeps the `managedFields` that it was given; the server writes an object's own. */
export function checkManagedFields(
  entry: ManagedFieldsEntry,
  pointer: FieldPointer,
  kubernetes: Kubernetes,
): LocatedCause[] {
  const { operation = "", fieldsType = "FieldsV1", manager = "", subresource = "" } = entry;
  const causes: LocatedCause[] = [];
  if (operation !== "Apply" && operation !== "Update") {
    const at = pointer.child("operation");
    if (!kubernetes.has("requiredMetadataParts")) causes.push(invalid(at, operation, "must be `Apply` or `Update`"));
    else causes.push(operation ? notSupported(at, operation, ["Apply", "Update"]) : required(at, EMPTY));
  }
  if (fieldsType !== "FieldsV1") causes.push(invalid(pointer.child("fieldsType"), fieldsType, "must be `FieldsV1`"));
  append(causes, checkManager(manager, pointer.child("manager")));
  if (byteLength(subresource) > MAX_SUBRESOURCE_BYTES)
    causes.push(tooLong(pointer.child("subresource"), MAX_SUBRESOURCE_BYTES));
  return causes;
}

export function checkManager(manager: string, pointer: FieldPointer): LocatedCause[] {
  const causes = byteLength(manager) > MAX_MANAGER_BYTES ? [tooLong(pointer, MAX_MANAGER_BYTES)] : [];
  for (const { code, offset } of unprintables(manager)) {
    const detail = `invalid character U+${code.toString(16).toUpperCase().padStart(4, "0")} (at position ${offset})`;
    causes.push(invalid(pointer, manager, detail));
  }
  return causes;
}

/** The characters that Go does not count as printable, with their offsets in bytes. */
export function unprintables(text: string): { code: number; offset: number }[] {
  // Unicode's classes take a millisecond to compile.
  if (/^[ -~]*$/.test(text)) return [];
  return [...text.matchAll(/[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu)].map((match) => ({
    code: match[0].codePointAt(0) as number,
    offset: byteLength(text.slice(0, match.index)),
  }));
}

/** What an update may not change. A field that the server fills in counts only if both sides have it. */
export function checkMetadataUpdate(metadata: Metadata, stored: Metadata, pointer: FieldPointer): LocatedCause[] {
  const causes: LocatedCause[] = [];
  const immutable = (key: string, isChanged: unknown): void => {
    if (isChanged) causes.push(invalid(pointer.child(key), (metadata[key] ?? "") as Json, "field is immutable"));
  };
  const differs = (key: string): boolean => metadata[key] !== undefined && metadata[key] !== stored[key];
  const added = [...new Set(metadata.finalizers)].filter((name) => !stored.finalizers?.includes(name));
  if (stored.deletionTimestamp && added.length > 0) {
    const names = added.sort(compareText).map(showValue).join(", ");
    const detail = `no new finalizers can be added if the object is being deleted, found new finalizers []string{${names}}`;
    causes.push(forbidden(pointer.child("finalizers"), detail));
  }
  for (const key of ["name", "namespace", "uid"]) immutable(key, stored[key] && differs(key));
  immutable("deletionTimestamp", !stored.deletionTimestamp && differs("deletionTimestamp"));
  immutable("deletionGracePeriodSeconds", differs("deletionGracePeriodSeconds"));
  return causes;
}
