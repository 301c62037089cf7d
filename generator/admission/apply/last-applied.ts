import { isObject, type JsonObject, stringAt, valueAt, withValueAt } from "../../common/json.ts";
import { withField } from "../../crd/documents.ts";
import { byteLength } from "../../kube/formats/text.ts";
import { goJson } from "../../kube/go-print.ts";
import { MAX_ANNOTATION_BYTES } from "../metadata/check.ts";
import { copyObject } from "../object/request.ts";
import { DecodeError } from "../wire/copy.ts";

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
export const ANNOTATIONS = ["metadata", "annotations"];

/** The manifest that kubectl noted in an object, or the error if the note is no JSON object. */
export function readLastApplied(object: JsonObject): JsonObject | SyntaxError | undefined {
  const text = stringAt(object, [...ANNOTATIONS, LAST_APPLIED]);
  if (!text) return undefined;
  try {
    const manifest = copyObject(JSON.parse(text));
    return manifest instanceof DecodeError ? new SyntaxError(`${LAST_APPLIED}: ${manifest.message}`) : manifest;
  } catch (thrown) {
    if (thrown instanceof SyntaxError) return thrown;
    throw thrown;
  }
}

function annotated(object: JsonObject, note: string | undefined): JsonObject {
  const annotations = valueAt(object, ANNOTATIONS) ?? {};
  // Metadata of the wrong type is left for the decoder to refuse.
  if (!isObject(annotations) || !isObject(object.metadata ?? {})) return object;
  return withValueAt(object, ANNOTATIONS, withField(annotations, LAST_APPLIED, note)) as JsonObject;
}

/** A manifest as kubectl notes it. */
export function asNoted(manifest: JsonObject): JsonObject {
  return annotated(manifest, undefined);
}

export function withLastApplied(object: JsonObject, manifest: JsonObject): JsonObject {
  return annotated(object, `${goJson(asNoted(manifest))}\n`);
}

/** The note as the server renews it for kubectl's server-side apply. It drops one that would be too long. */
export function withRenewedNote(object: JsonObject, manifest: JsonObject): JsonObject {
  const noted = valueAt(manifest, ANNOTATIONS) ? asNoted(manifest) : manifest;
  const renewed = annotated(object, `${goJson(noted)}\n`);
  const texts = Object.entries(valueAt(renewed, ANNOTATIONS) as JsonObject).flat();
  return byteLength(texts.join("")) > MAX_ANNOTATION_BYTES ? annotated(object, undefined) : renewed;
}
