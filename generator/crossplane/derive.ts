import { cloneJson, type Json, type JsonObject, type JsonPath, stringAt, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { isXrd } from "../crd/outline.ts";
import { startsWith } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import { type Additions, CROSSPLANE_1_FIELDS, claimAdditions, compositeAdditions } from "./fields.ts";
import { listAt, objectAt, readXrd, scopeOf, XRD_V1 } from "./read.ts";

/** A name becomes the value of a label. */
const MAX_NAME_LENGTH = 63;
const KEPT_AT_ROOT = ["description", "x-kubernetes-validations"];
const KEPT_IN_STATUS = [...KEPT_AT_ROOT, "required", "oneOf"];
const KEPT_IN_SPEC = [...KEPT_IN_STATUS, "x-kubernetes-preserve-unknown-fields"];

/** A CRD that a cluster gets. */
export interface InstalledCrd extends Located<Crd> {
  /** What Crossplane derives it from. Places in the CRD lead there. */
  xrd?: Located<Crd> | undefined;
  /** Set on a copy that also has the rules of the config's policy: the CRD as the cluster really has it. */
  plain?: InstalledCrd | undefined;
}

function pick(from: Json | undefined, keys: readonly string[]): JsonObject {
  return Object.fromEntries(keys.map((key) => [key, valueAt(from, [key]) ?? null]).filter(([, one]) => one !== null));
}

function schemaFrom(written: Json | undefined, added: Additions): JsonObject {
  const part = (name: "spec" | "status", kept: readonly string[]): JsonObject => {
    const own = objectAt(written, ["properties", name]);
    const properties = { ...objectAt(own, ["properties"]), ...cloneJson(added[name]) };
    return { type: "object", ...pick(own, kept), properties };
  };
  const asked = valueAt(written, ["properties", "metadata", "properties", "name", "maxLength"]);
  const maxLength = typeof asked === "number" ? Math.min(asked, MAX_NAME_LENGTH) : MAX_NAME_LENGTH;
  return {
    type: "object",
    ...pick(written, KEPT_AT_ROOT),
    required: ["spec"],
    properties: {
      apiVersion: { type: "string" },
      kind: { type: "string" },
      metadata: { type: "object", properties: { name: { type: "string", maxLength } } },
      spec: part("spec", KEPT_IN_SPEC),
      status: part("status", KEPT_IN_STATUS),
    },
  };
}

function versionFrom(version: Json, added: Additions): JsonObject {
  return {
    ...pick(version, ["name", "served", "deprecated", "deprecationWarning"]),
    storage: valueAt(version, ["referenceable"]) === true,
    schema: { openAPIV3Schema: schemaFrom(valueAt(version, ["schema", "openAPIV3Schema"]), added) },
    subresources: { status: {}, ...pick(valueAt(version, ["subresources"]), ["scale"]) },
    additionalPrinterColumns: [...listAt(version, ["additionalPrinterColumns"]), ...cloneJson(added.columns)],
  };
}

function crdFrom(xrd: Json, isClaim: boolean): Crd {
  const spec = objectAt(xrd, ["spec"]);
  const scope = scopeOf(xrd);
  const added = isClaim
    ? claimAdditions(spec.defaultCompositeDeletePolicy ?? "Background")
    : compositeAdditions(scope, spec.defaultCompositionUpdatePolicy ?? "Automatic");
  // Nothing in such an XRD tells which Crossplane it is for.
  if (stringAt(xrd, ["apiVersion"]) === XRD_V1 && !spec.scope) Object.assign(added.spec, CROSSPLANE_1_FIELDS);
  const names = objectAt(spec, [isClaim ? "claimNames" : "names"]);
  const labels = { ...objectAt(xrd, ["metadata", "labels"]), ...objectAt(spec, ["metadata", "labels"]) };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: {
      ...(isClaim ? { name: `${names.plural ?? ""}.${spec.group}` } : pick(objectAt(xrd, ["metadata"]), ["name"])),
      ...(Object.keys(labels).length > 0 && { labels }),
      ...pick(spec.metadata, ["annotations"]),
    },
    spec: {
      ...pick(spec, ["group", "conversion"]),
      scope: isClaim || scope === "Namespaced" ? "Namespaced" : "Cluster",
      names: { ...names, categories: [...listAt(names, ["categories"]), added.category] },
      versions: listAt(spec, ["versions"]).map((version) => versionFrom(version, added)),
    },
  } as unknown as Crd;
}

function placeInXrd(xrd: Json, isClaim: boolean, path: JsonPath): JsonPath {
  if (isClaim && startsWith(path, ["spec", "names"])) return path.with(1, "claimNames");
  if (isClaim && startsWith(path, ["metadata", "name"])) return ["spec", "claimNames", "plural"];
  if (path[1] === "versions" && path[3] === "storage") return path.with(3, "referenceable");
  const inSpec = ["spec", ...path];
  return path[0] === "metadata" && path.length > 1 && valueAt(xrd, inSpec) !== undefined ? inSpec : path;
}

/**
 * A CRD itself or, for an XRD, the CRD of its composite and then that of its claim. They share their rules and the
 * nodes of their fields with the XRD.
 */
export function installedCrds(definition: Located<Crd>): InstalledCrd[] {
  if (!isXrd(definition.value)) return [definition];
  const { xrd } = readXrd(definition.value);
  const isOwnName = (key: string): boolean =>
    ![undefined, stringAt(xrd, ["spec", "names", key])].includes(stringAt(xrd, ["spec", "claimNames", key]));
  const hasClaim = ["kind", "plural"].every(isOwnName) && scopeOf(xrd) === "LegacyCluster";
  return (hasClaim ? [false, true] : [false]).map((isClaim) => ({
    value: crdFrom(xrd, isClaim),
    locate: (path = [], part = undefined) => definition.locate(placeInXrd(xrd, isClaim, path), part),
    xrd: definition,
  }));
}

/** Likewise, for a value that has no place in a file. Anything but an XRD stays as it is. */
export function crdValuesOf<T>(definition: T): T[] {
  return installedCrds({ value: definition as Crd, locate: () => ({}) }).map(({ value }) => value as T);
}

/** The CRDs and XRDs that some CRDs come from, each once. */
export function definitionsOf(crds: readonly InstalledCrd[]): Located<Crd>[] {
  return [...new Set(crds.map((crd) => crd.xrd ?? crd.plain ?? crd))];
}
