import { findUnknownCrdKeys } from "../admission/crd/codec.ts";
import { KEYWORDS } from "../admission/crd/decoded.ts";
import { isObject, type Json, type JsonObject, type JsonPath, stringAt, valueAt, withValueAt } from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import { formatJsonPath, schemaPathOf } from "../crd/path.ts";

export const XRD_V1 = "apiextensions.crossplane.io/v1";
export const XRD_V2 = "apiextensions.crossplane.io/v2";

const ONLY_IN_XRD = new RegExp(
  String.raw`^(?:status\.|spec\.versions\[\d+]\.referenceable$|spec\.(?:claimNames|connectionSecretKeys|metadata|` +
    "defaultCompositeDeletePolicy|defaultComposition(?:Ref|RevisionSelector|UpdatePolicy)|enforcedCompositionRef)$)",
);
const ONLY_IN_CRD_VERSION = [["storage"], ["selectableFields"], ["subresources", "status"]];
const RULE_KEYS = ["rule", "message", "messageExpression", "reason", "fieldPath", "optionalOldSelf"];

export function listAt(root: unknown, path: JsonPath): Json[] {
  const list = valueAt(root, path);
  return Array.isArray(list) ? list : [];
}

export function objectAt(root: unknown, path: JsonPath): JsonObject {
  const object = valueAt(root, path);
  return isObject(object) ? object : {};
}

export function scopeOf(xrd: unknown): Json {
  return valueAt(xrd, ["spec", "scope"]) ?? (stringAt(xrd, ["apiVersion"]) === XRD_V1 ? "LegacyCluster" : "Namespaced");
}

/** An XRD is laid out as a CRD is, but for a few keys. */
function strangeKeys(xrd: Json): JsonPath[] {
  const ofCrds: JsonPath[] = [
    ["spec", "preserveUnknownFields"],
    ...listAt(xrd, ["spec", "versions"]).flatMap((_, index) =>
      ONLY_IN_CRD_VERSION.map((path) => ["spec", "versions", index, ...path]),
    ),
  ];
  const inClaimNames = findUnknownCrdKeys({ spec: { names: objectAt(xrd, ["spec", "claimNames"]) } });
  return [
    ...findUnknownCrdKeys(xrd).flatMap(({ path }) => (ONLY_IN_XRD.test(formatJsonPath(path)) ? [] : [path])),
    ...inClaimNames.map(({ path }) => path.with(1, "claimNames")),
    ...ofCrds.filter((path) => valueAt(xrd, path) !== undefined),
  ];
}

/** Crossplane reads a schema with Go's own decoder, which minds case only under `items` and `additionalProperties`. */
function keywordMeant(path: JsonPath): string | undefined {
  if (!schemaPathOf(path.slice(0, -1))?.every(({ kind }) => kind === "property")) return undefined;
  const keys = path.at(-3) === "x-kubernetes-validations" ? RULE_KEYS : KEYWORDS.map(([keyword]) => keyword);
  return keys.find((key) => key !== path.at(-1) && key.toLowerCase() === String(path.at(-1)).toLowerCase());
}

/** An XRD as Crossplane has it, and the keys that are lost on the way. What is unchanged is shared with `written`. */
export function readXrd(written: unknown): { xrd: Json; unknownKeys: JsonPath[] } {
  let xrd = written as Json;
  const unknownKeys: JsonPath[] = [];
  // A key in another case may hide further ones.
  for (let isRespelt = true; isRespelt; ) {
    isRespelt = false;
    for (const path of strangeKeys(xrd)) {
      const [parent, meant] = [objectAt(xrd, path.slice(0, -1)), keywordMeant(path)];
      let read = withField(parent, String(path.at(-1)), undefined);
      if (meant && parent[meant] === undefined) [read, isRespelt] = [withField(read, meant, valueAt(xrd, path)), true];
      else unknownKeys.push(path);
      xrd = withValueAt(xrd, path.slice(0, -1), read);
    }
  }
  return { xrd, unknownKeys };
}
