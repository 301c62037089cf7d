import { dns1035LabelErrors } from "../../cel/formats/names.ts";
import type { Json, JsonObject } from "../../common/json.ts";
import type { Structural } from "../../schema/structural.ts";
import { append, invalid, invalidFor, required } from "../causes.ts";
import type { Place } from "../place.ts";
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

function checkTypeField(value: Json | undefined, place: Place, complain: (text: string) => string[]): LocatedCause[] {
  if (value === undefined) return [required(place)];
  if (typeof value !== "string") return [invalid(place, value, "must be a string")];
  return invalidFor(place, value, value === "" ? ["must not be empty"] : complain(value));
}

function checkEmbeddedMetadata(value: Json, place: Place): LocatedCause[] {
  const metadata = decodeMetadata(value);
  if (metadata instanceof DecodeError) return [invalid(place, value, metadata.message)];
  return [
    ...checkMetadata({ name: "unnamed", ...metadata }, place, pathSegmentName),
    ...(metadata.managedFields ?? []).flatMap((entry, index) =>
      checkManagedFields(entry, place.child("managedFields").entry(index)),
    ),
  ];
}

/** An embedded resource needs a type, but no name. */
export function checkResource(resource: JsonObject, place: Place): LocatedCause[] {
  return [
    ...checkTypeField(resource.apiVersion, place.child("apiVersion"), apiVersionComplaints),
    ...checkTypeField(resource.kind, place.child("kind"), kindComplaints),
    ...(resource.metadata === undefined ? [] : checkEmbeddedMetadata(resource.metadata, place.child("metadata"))),
  ];
}

export function checkEmbedded(value: Json, root: Structural, origin: Place): LocatedCause[] {
  const causes: LocatedCause[] = [];
  forEachEmbedded(value, root, origin, (resource, place) => append(causes, checkResource(resource, place)));
  return causes;
}
