import { decodeCrd } from "../admission/crd/codec.ts";
import { DecodeError } from "../admission/wire/copy.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { getOwn, isObject, type Json, type JsonPath, jsonEquals, stringAt, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { topicOf } from "../config/ignore.ts";
import type { VersionModel } from "../crd/model.ts";
import { documentPathOf, formatJsonPath, formatPath, schemaPathOf } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import { installedCrds } from "./derive.ts";
import { CROSSPLANE_1_FIELDS, DELETE_POLICIES, UPDATE_POLICIES } from "./fields.ts";
import { listAt, objectAt, readXrd, scopeOf, XRD_V1 } from "./read.ts";

const RULES = "x-kubernetes-validations";
const WITHOUT_EFFECT = new Set(["description", "title", "example", "externalDocs"]);
const REMOVED_FIELDS = Object.keys(CROSSPLANE_1_FIELDS);
const IMMUTABLE = ["group", "names", "claimNames", "enforcedCompositionRef"];

type Fault = [path: JsonPath, message: string];

function* specFaults(xrd: Json): Generator<Fault> {
  const spec = objectAt(xrd, ["spec"]);
  const isV1 = stringAt(xrd, ["apiVersion"]) === XRD_V1;
  const choices = {
    scope: ["Namespaced", "Cluster", ...(isV1 ? ["LegacyCluster"] : [])],
    defaultCompositionUpdatePolicy: UPDATE_POLICIES,
    defaultCompositeDeletePolicy: DELETE_POLICIES,
  };
  for (const [key, values] of Object.entries(choices)) {
    if (!values.includes(String(spec[key] ?? values[0]))) yield [["spec", key], `it is one of ${values.join(", ")}`];
  }
  for (const key of ["claimNames", "connectionSecretKeys"]) {
    if (spec[key] && scopeOf(xrd) !== "LegacyCluster")
      yield [["spec", key], "only a v1 XRD of the scope LegacyCluster may have it"];
  }
  for (const key of ["defaultCompositionRef", "enforcedCompositionRef"]) {
    if (spec[key] && stringAt(spec, [key, "name"]) === undefined) yield [["spec", key], "it needs a name"];
  }
  for (const key of spec.claimNames ? ["kind", "plural", "singular", "listKind"] : []) {
    const [path, name] = [["spec", "claimNames", key], stringAt(spec, ["claimNames", key])];
    if (name && name === stringAt(spec, ["names", key])) yield [path, "the composite has this name too"];
    if (!name && (key === "kind" || key === "plural")) yield [path, "a claim needs this name"];
  }
  if (isV1 && spec.conversion && stringAt(spec, ["conversion", "strategy"]) !== "Webhook")
    yield [["spec", "conversion"], "a v1 XRD takes only the strategy Webhook; for None, leave this out"];
}

function* versionFaults(xrd: Json): Generator<Fault> {
  const versions = listAt(xrd, ["spec", "versions"]);
  for (const [index, version] of versions.entries()) {
    for (const key of ["served", "referenceable"]) {
      if (typeof valueAt(version, [key]) !== "boolean")
        yield [["spec", "versions", index, key], "each version needs true or false here"];
    }
    if (!isObject(valueAt(version, ["schema", "openAPIV3Schema"])))
      yield [documentPathOf(index, []), "each version needs a schema"];
  }
  if (versions.filter((version) => valueAt(version, ["referenceable"]) === true).length !== 1)
    yield [["spec", "versions"], "exactly one version must be referenceable"];
}

function refusal({ value, locate }: Located<Crd>, [path, message]: Fault): Diagnostic {
  const details = { ...locate(path), field: formatJsonPath(path), about: [topicOf(value, path)] };
  return error("bad-xrd", `Crossplane refuses this XRD: ${message}`, details);
}

/** Why Crossplane would derive no CRD from an XRD. */
export function xrdErrors(definition: Located<Crd>): Diagnostic[] {
  const { xrd } = readXrd(definition.value);
  const decoded = decodeCrd(xrd);
  const malformed: Fault[] = decoded instanceof DecodeError ? [[decoded.path, decoded.message]] : [];
  return [...malformed, ...specFaults(xrd), ...versionFaults(xrd)].map((fault) => refusal(definition, fault));
}

/** Why Crossplane would refuse to change one XRD into another. A key may come and go, but not change. */
export function xrdUpdateErrors(old: Located<Crd>, next: Located<Crd>): Diagnostic[] {
  const changed = IMMUTABLE.filter((key) => {
    const [before, after] = [old, next].map(({ value }) => valueAt(value, ["spec", key]));
    return before && after && !jsonEquals(before, after);
  });
  if (scopeOf(old.value) !== scopeOf(next.value)) changed.push("scope");
  return changed.map((key) => refusal(next, [["spec", key], "an update cannot change this"]));
}

/** The places in a written schema that a derived one lacks, or has otherwise. */
function* lostPlaces(written: Json | undefined, derived: Json | undefined, at: JsonPath): Generator<JsonPath> {
  if (written === derived || !isObject(written)) return;
  for (const [key, value] of Object.entries(written)) {
    const kept = valueAt(derived, [key]);
    if (WITHOUT_EFFECT.has(key) || value === null || (value === false && kept === undefined)) continue;
    if (key === "properties" && isObject(value)) {
      for (const [name, field] of Object.entries(value)) {
        const [place, keptField] = [[...at, key, name], valueAt(kept, [name])];
        if (keptField === undefined) yield place;
        else yield* lostPlaces(field, keptField, place);
      }
    } else if (isObject(value) && isObject(kept) && (key === "items" || key === "additionalProperties")) {
      yield* lostPlaces(value, kept, [...at, key]);
    } else if (Array.isArray(value) && (key === "required" || key === RULES)) {
      for (const [index, item] of value.entries()) if (!listAt(kept, []).includes(item)) yield [...at, key, index];
    } else if (!jsonEquals(value, kept)) yield [...at, key];
  }
}

function lossWarning({ value, locate }: Located<Crd>, place: JsonPath): Diagnostic {
  const node = schemaPathOf(place) ?? [];
  const [key, index] = place.slice(documentPathOf(0, node).length);
  const isOwnField = node.length > 1 && /^(?:spec|status)\./.test(formatPath(node));
  let lost = key === undefined ? "this field" : `"${key}"`;
  if (index !== undefined) lost = key === RULES ? "this rule" : "this required field";
  return warning("crossplane-drops", `Crossplane drops ${lost}${isOwnField ? ", since it defines the field" : ""}`, {
    ...locate(place, "key"),
    field: formatPath(node),
    hint: isOwnField
      ? "A rule on spec or status can read Crossplane's fields."
      : "It keeps the fields of spec and status whole. Of those two it keeps little but rules, required and oneOf.",
    about: [topicOf(value, place)],
  });
}

/** What an XRD says that does not reach its CRDs. */
export function xrdWarnings(definition: Located<Crd>): Diagnostic[] {
  const { xrd } = readXrd(definition.value);
  const crds = installedCrds(definition);
  return listAt(xrd, ["spec", "versions"]).flatMap((_, index) => {
    const root = documentPathOf(index, []);
    const places = crds.flatMap(({ value }) => [...lostPlaces(valueAt(xrd, root), valueAt(value, root), root)]);
    const lost = new Map(places.map((place) => [JSON.stringify(place), place]));
    const atRoot = listAt(xrd, [...root, RULES]).map((_, rule) =>
      warning("crossplane-version", "Crossplane drops a rule at the root before version 2.2", {
        ...definition.locate([...root, RULES, rule]),
        field: ".",
        hint: "Move it to spec or, if your clusters have 2.2 or later, `ignore` this code.",
        about: [topicOf(definition.value, root)],
      }),
    );
    return [...[...lost.values()].map((place) => lossWarning(definition, place)), ...atRoot];
  });
}

/** For a composite or a claim that only Crossplane 1 takes. */
export function removedFieldWarnings({ schema }: VersionModel, { value, locate }: Located): Diagnostic[] {
  const declared = schema.properties?.spec?.properties;
  if (!declared || !REMOVED_FIELDS.some((name) => Object.hasOwn(declared, name))) return [];
  const isRemoved = (name: string): boolean =>
    jsonEquals(getOwn(declared, name), getOwn(CROSSPLANE_1_FIELDS, name)) && Boolean(valueAt(value, ["spec", name]));
  return REMOVED_FIELDS.filter(isRemoved).map((name) => {
    const message = "Crossplane 1 has this field, but Crossplane 2 does not";
    return warning("crossplane-version", message, {
      ...locate(["spec", name], "key"),
      field: `spec.${name}`,
      hint: "Remove it before you upgrade, or `ignore` this code.",
      brief: { foldKey: message },
    });
  });
}
