import { isObject, type Json, type JsonObject, jsonEquals, stringAt, valueAt } from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import type { Structural } from "../crd/structural.ts";
import { goJsonBytes } from "../kube/go-print.ts";
import { type FieldSet, fieldsOf } from "./apply/field-set.ts";
import { resourceType } from "./apply/merge-type.ts";

// The limits that only a real write meets. What the server adds was measured with such writes.

/** The default of etcd's --max-request-bytes. */
const ETCD_BYTES = 1.5 * 2 ** 20;
/** The server reads no longer request. */
const REQUEST_BYTES = 3 * 2 ** 20;
/** The metadata that the server fills in, and etcd's framing, with the object's key twice but for its variable parts. */
const OBJECT_OVERHEAD = 200;
/** The same for a CRD, with the status that it must get before it is served. */
const CRD_OVERHEAD = 950;
/** An entry of `managedFields`, less its fields. */
const MANAGER_BYTES = 160;
/** No character takes more than this in JSON and `managedFields` together. */
const MOST_GROWTH = 16;
/** A value with a lower `roughSize` needs no exact count. */
export const SURELY_SMALL = ETCD_BYTES / MOST_GROWTH;

/** The characters of a value, with two for each scalar and key. */
export function roughSize(value: Json): number {
  if (typeof value === "string") return value.length + 2;
  if (typeof value !== "object" || value === null) return 2;
  let size = 2;
  if (Array.isArray(value)) for (const item of value) size += roughSize(item);
  else for (const key in value) size += key.length + 2 + roughSize(value[key] as Json);
  return size;
}

function fieldsBytes({ isMember, children }: FieldSet): number {
  let size = children.size === 0 ? 2 : isMember ? 8 : 1;
  for (const [step, child] of children) size += goJsonBytes(step) + 2 + fieldsBytes(child);
  return size;
}

/** The server drops `managedFields` from a write that is too large with them, unless it is an apply. */
function storedBytes(object: JsonObject): number {
  const { metadata } = object;
  return goJsonBytes(
    isObject(metadata) ? { ...object, metadata: withField(metadata, "managedFields", undefined) } : object,
  );
}

function etcdFault(noun: string, bytes: number, bound = "about"): string | undefined {
  if (bytes <= ETCD_BYTES) return undefined;
  return `the ${noun} would take ${bound} ${bytes} bytes in etcd, which by default takes at most ${ETCD_BYTES}`;
}

/** Why a custom resource, as it would be stored, is too large. `applied` is the manifest of a server-side apply. */
export function objectSizeFault(stored: JsonObject, root: Structural, applied?: Json): string | undefined {
  if (roughSize(stored) < SURELY_SMALL) return undefined;
  const key = [["apiVersion"], ["kind"], ["metadata", "namespace"], ["metadata", "name"]]
    .map((path) => stringAt(stored, path))
    .join("");
  const owned = applied === undefined ? 0 : MANAGER_BYTES + fieldsBytes(fieldsOf(applied, resourceType(root)));
  return etcdFault("object", storedBytes(stored) + OBJECT_OVERHEAD + 2 * key.length + owned);
}

/** Why a CRD is too large. A schema that all its versions share is stored once. */
export function crdSizeFault(crd: unknown): string | undefined {
  if (!isObject(crd) || roughSize(crd) < SURELY_SMALL) return undefined;
  const versions = valueAt(crd, ["spec", "versions"]);
  const [first = null, ...others] = Array.isArray(versions) ? versions.map((one) => valueAt(one, ["schema"])) : [];
  const repeated = others.every((other) => jsonEquals(other, first)) ? others.length * goJsonBytes(first) : 0;
  const sent = storedBytes(crd);
  if (repeated > 0 && sent > REQUEST_BYTES)
    return `the CRD takes ${sent} bytes, and the server reads at most ${REQUEST_BYTES} of a request`;
  return etcdFault("CRD", sent - repeated + CRD_OVERHEAD);
}

function textBytes(value: Json): number {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce((sum: number, one) => sum + textBytes(one), 0);
}

/** Why a built-in object is too large. It is stored as protobuf, so only its text counts, and base64 as its bytes. */
export function builtInSizeFault(object: Json): string | undefined {
  const sizeAt = (...path: string[]): number => textBytes(valueAt(object, path) ?? null);
  const encoded = sizeAt("binaryData") + (stringAt(object, ["kind"]) === "Secret" ? sizeAt("data") : 0);
  const unsent = sizeAt("status") + sizeAt("metadata", "managedFields");
  const bytes = sizeAt() - unsent - Math.ceil(encoded / 4);
  return etcdFault("object", bytes, "at least");
}
