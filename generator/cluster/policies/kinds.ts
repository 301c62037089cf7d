import { badRequest, forbidden, invalid, invalidFor, tooLong } from "../../admission/causes.ts";
import { type FieldPointer, ROOT } from "../../admission/field-pointer.ts";
import { checkMetadata, checkMetadataUpdate, type NameRule, subdomainName } from "../../admission/metadata/check.ts";
import type { Resource } from "../../admission/object/request.ts";
import type { LocatedCause } from "../../admission/types.ts";
import { DecodeError } from "../../admission/wire/copy.ts";
import { ANY, attempt, BOOL, type Codec, list, map, pointer, STRING, struct } from "../../admission/wire/decode.ts";
import { type JsonObject, jsonEquals, valueAt } from "../../common/json.ts";
import { dns1123LabelErrors, maskTrailingDash } from "../../kube/formats/names.ts";
import { byteLength } from "../../kube/formats/text.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { BuiltIn } from "../exchange.ts";
import { builtInModel } from "../kind.ts";
import { Refusal } from "../refusal.ts";
import { checkBinding, checkPolicy } from "./check.ts";
import { BINDING_TYPE, objectCodec, POLICY_TYPE, policyCodecs } from "./spec.ts";

export const NAMESPACE_TYPE = { apiVersion: "v1", kind: "Namespace" };
export const NAME_LABEL = "kubernetes.io/metadata.name";

const MAX_CONFIG_BYTES = 1_048_576;

/** It may change `object`, which has been decoded. */
type Admit = (object: Resource, old: Resource | undefined, kubernetes: Kubernetes) => LocatedCause[];

/** A kind that the server reads into a Go type. */
function typedKind(
  description: Parameters<typeof builtInModel>[0],
  codec: Codec,
  admit: Admit,
  nameRule: NameRule = subdomainName,
): BuiltIn {
  return {
    crd: builtInModel(description),
    unknownFields: (object) => {
      const found: FieldPointer[] = [];
      codec.findUnknown?.(object, ROOT, found);
      return found.map(({ field, path }) => ({ field, path }));
    },
    admit: (object, old, { server: { kubernetes } }) => {
      const decoded = attempt(() => codec.read(object, 0) as JsonObject);
      if (decoded instanceof DecodeError) throw new Refusal(400, [badRequest(decoded.path, decoded.message)]);
      const { metadata } = object;
      for (const key of Object.keys(object)) delete object[key];
      Object.assign(object, decoded, { metadata }, old?.status && { status: old.status });
      const at = ROOT.child("metadata");
      return [
        ...checkMetadata(metadata, at, nameRule, kubernetes),
        ...(old ? checkMetadataUpdate(metadata, old.metadata, at) : []),
        ...admit(object, old, kubernetes),
      ];
    },
  };
}

/** What the server adds to a Namespace. */
export function activeNamespace(metadata: Resource["metadata"]): Resource {
  metadata.labels = { ...metadata.labels, [NAME_LABEL]: metadata.name ?? "" };
  return { ...NAMESPACE_TYPE, metadata, spec: { finalizers: ["kubernetes"] }, status: { phase: "Active" } };
}

function configKeyErrors(key: string): string[] {
  const shape =
    "a valid config key must consist of alphanumeric characters, '-', '_' or '.' (e.g. 'key.name',  or 'KEY_NAME',  or 'key-name', regex used for validation is '[-._a-zA-Z0-9]+')";
  return [
    ...(key.length > 253 ? ["must be no more than 253 characters"] : []),
    ...(/^[-.\w]+$/.test(key) ? [] : [shape]),
    ...(key === "." || key === ".."
      ? [`must not be '${key}'`]
      : key.startsWith("..")
        ? ["must not start with '..'"]
        : []),
  ];
}

const admitConfigMap: Admit = (object, old) => {
  const causes: LocatedCause[] = [];
  let bytes = 0;
  for (const field of ["data", "binaryData"]) {
    for (const [key, value] of Object.entries((object[field] ?? {}) as Record<string, string>)) {
      const at = ROOT.child(field).entry(key);
      causes.push(...invalidFor(at, key, configKeyErrors(key)));
      if (field === "data" && valueAt(object, ["binaryData", key]) !== undefined)
        causes.push(invalid(at, key, "duplicate of key present in binaryData"));
      bytes += field === "data" ? byteLength(value) : Math.floor(value.replace(/=+$/, "").length * 0.75);
    }
  }
  if (bytes > MAX_CONFIG_BYTES) causes.push(tooLong(ROOT.child("data"), MAX_CONFIG_BYTES));
  for (const field of old?.immutable ? ["immutable", "data", "binaryData"] : []) {
    if (!jsonEquals(object[field], old?.[field]))
      causes.push(forbidden(ROOT.child(field), "field is immutable when `immutable` is set"));
  }
  return causes;
};

/** Policies and bindings, and the built-in kinds that they read. */
export function policyKinds(): BuiltIn[] {
  const codecs = policyCodecs();
  const texts = map("string", STRING);
  const namespaceSpec = struct("NamespaceSpec", { finalizers: list("v1.FinalizerName", STRING) });
  return [
    typedKind(
      { ...POLICY_TYPE, plural: "validatingadmissionpolicies", isNamespaced: false },
      codecs.policy,
      (object, old, kubernetes) => {
        object.status = old?.status ?? {};
        return checkPolicy((object.spec ?? {}) as object, object.metadata.name ?? "", kubernetes);
      },
    ),
    typedKind(
      { ...BINDING_TYPE, plural: "validatingadmissionpolicybindings", isNamespaced: false },
      codecs.binding,
      ({ spec = {} }, _, kubernetes) => checkBinding(spec as object, kubernetes),
    ),
    typedKind(
      { ...NAMESPACE_TYPE, plural: "namespaces", isNamespaced: false },
      objectCodec("Namespace", { spec: namespaceSpec, status: ANY }),
      (object) => {
        Object.assign(object, activeNamespace(object.metadata));
        return [];
      },
      (name, isPrefix) => dns1123LabelErrors(isPrefix ? maskTrailingDash(name) : name),
    ),
    typedKind(
      { apiVersion: "v1", kind: "ConfigMap", plural: "configmaps", isNamespaced: true },
      objectCodec("ConfigMap", { data: texts, binaryData: texts, immutable: pointer(BOOL) }),
      admitConfigMap,
    ),
  ];
}
