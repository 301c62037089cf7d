import type { Json, JsonObject } from "../../common/json.ts";
import type { Structural } from "../../crd/structural.ts";
import { dns1035LabelErrors } from "../../kube/formats/names.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { append, invalid, invalidFor, required } from "../causes.ts";
import type { FieldPointer } from "../field-pointer.ts";
import type { LocatedCause } from "../types.ts";
import { DecodeError } from "../wire/copy.ts";
import { checkManagedFields, checkMetadata, pathSegmentName } from "./check.ts";
import { decodeMetadata, forEachEmbedded } from "./coerce.ts";

export function kindComplaints(kind: string): string[] {
  const complaints = dns1035LabelErrors(kind.toLowerCase());
  return complaints.length > 0 ? [`may have mixed case, but should otherwise match: ${complaints.join(",")}`] : [];
}

function apiVersionComplaints(apiVersion: string): string[] {
  return apiVersion.split("/").length > 2 ? [`unexpected GroupVersion string: ${apiVersion}`] : [];
}

function checkTypeField(
  value: Json | undefined,
  pointer: FieldPointer,
  complain: (text: string) => string[],
): LocatedCause[] {
  if (value === undefined) return [required(pointer)];
  if (typeof value !== "string") return [invalid(pointer, value, "must be a string")];
  return invalidFor(pointer, value, value === "" ? ["must not be empty"] : complain(value));
}

function checkEmbeddedMetadata(value: Json, pointer: FieldPointer, kubernetes: Kubernetes): LocatedCause[] {
  const metadata = decodeMetadata(value);
  if (metadata instanceof DecodeError) return [invalid(pointer, value, metadata.message)];
  return [
    ...checkMetadata({ name: "unnamed", ...metadata }, pointer, pathSegmentName, kubernetes),
    ...(metadata.managedFields ?? []).flatMap((entry, index) =>
      checkManagedFields(entry, pointer.child("managedFields").entry(index), kubernetes),
    ),
  ];
}

/** An embedded resource needs a type, but no name. */
export function checkResource(resource: JsonObject, pointer: FieldPointer, kubernetes: Kubernetes): LocatedCause[] {
  return [
    ...checkTypeField(resource.apiVersion, pointer.child("apiVersion"), apiVersionComplaints),
    ...checkTypeField(resource.kind, pointer.child("kind"), kindComplaints),
    ...(resource.metadata === undefined
      ? []
      : checkEmbeddedMetadata(resource.metadata, pointer.child("metadata"), kubernetes)),
  ];
}

export function checkEmbedded(
  value: Json,
  root: Structural,
  origin: FieldPointer,
  kubernetes: Kubernetes,
): LocatedCause[] {
  const causes: LocatedCause[] = [];
  forEachEmbedded(value, root, origin, (resource, pointer) =>
    append(causes, checkResource(resource, pointer, kubernetes)),
  );
  return causes;
}
