import { getOwn } from "../../common/json.ts";
import { sharedStructuralOf } from "../../crd/structural.ts";
import { isNumber } from "../../kube/numbers.ts";
import {
  type Feature,
  firstVersionWith,
  type Kubernetes,
  kubernetesOf,
  type VersionOptions,
} from "../../kube/versions.ts";
import { type FieldPointer, ROOT } from "../field-pointer.ts";
import { BOUNDS, rangeOf } from "../object/numbers.ts";
import type { CrdCause } from "../types.ts";
import { checkDecoded, readCrd } from "./check.ts";
import type { DecodedSchema, DecodedSpec } from "./decoded.ts";
import { everySchema, placeOf, rootsOf, subschemas } from "./schema/subschemas.ts";
import { creationTerms } from "./terms.ts";

/** The features with which a rule that installed before can fail to. Only these are worth compiling it again. */
const STRICTER_ON_RULES: Feature[] = [
  "celFormatCheck",
  "celLibraryValueCosts",
  "celRefusesSurrogates",
  "celSizeTracking",
  "celGlobalMatchesCost",
  "celNoDurationOfInt",
];
const isOnRules = (feature: Feature): boolean => STRICTER_ON_RULES.includes(feature);
const STRICTER: Feature[] = [
  ...STRICTER_ON_RULES,
  "selectableFields",
  "nameFormatsOfDefaults",
  "typedFormats",
  "structuralExamples",
  "strictUrlHosts",
];

/** What the text of a CRD's rules must have for a feature to touch them. */
const SIGNS_IN_RULES: Partial<Record<Feature, RegExp>> = {
  celFormatCheck: /format/,
  celLibraryValueCosts: /\b(?:cidr|format|ip|quantity|semver|url)\b/,
  celGlobalMatchesCost: /(?<![\w.])matches\s*\(/,
  strictUrlHosts: /url|format/i,
};

function holdsNumber(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(holdsNumber) : isNumber(value);
}

/** Whether `duration` is called on anything but a literal text, or a field whose name no integer of the CRD has. */
function mayConvertInteger(text: string, schemas: readonly DecodedSchema[]): boolean {
  return [...text.matchAll(/\bduration\s*\((?:\s*["']|[\w.]+\.(\w+)\)|())/g)].some(([, field, other]) => {
    if (field === undefined) return other !== undefined;
    const namesakes = schemas.flatMap(({ properties }) => getOwn(properties ?? {}, field) ?? []);
    return namesakes.length === 0 || namesakes.some(({ type }) => type === "integer");
  });
}

/** Leaves out the features that plainly cannot refuse this CRD, since each costs a check of the whole. */
function featuresTouching(spec: DecodedSpec): Feature[] {
  const schemas = rootsOf(spec).flatMap(everySchema);
  const rules = schemas.flatMap((schema) => schema["x-kubernetes-validations"] ?? []);
  const text = rules.map(({ rule, messageExpression }) => `${rule} ${messageExpression}`).join(" ");
  return STRICTER.filter((feature) => {
    if (feature === "selectableFields") return spec.versions?.some((version) => version.selectableFields);
    if (feature === "nameFormatsOfDefaults") return schemas.some(({ format }) => /^-*k/.test(format ?? ""));
    if (feature === "celNoDurationOfInt") return mayConvertInteger(text, schemas);
    if (feature === "typedFormats") return schemas.some((schema) => holdsNumber(schema.default));
    if (feature === "structuralExamples") return schemas.some((schema) => "example" in schema || schema.externalDocs);
    if (feature === "strictUrlHosts" && schemas.some(({ format }) => format?.replaceAll("-", "") === "uri"))
      return true;
    return SIGNS_IN_RULES[feature]?.test(text) ?? true;
  });
}

/** A bound that its own type cannot hold makes the server refuse every number. */
function checkBounds(schema: DecodedSchema, pointer: FieldPointer, kubernetes: Kubernetes, causes: CrdCause[]): void {
  const node = sharedStructuralOf(schema, kubernetes);
  const range = node.intOrString ? undefined : rangeOf(node);
  for (const keyword of BOUNDS) {
    const bound = node[keyword];
    if (!range || bound === undefined || range.holds(bound)) continue;
    const { field, path } = pointer.child(keyword);
    causes.push({
      code: kubernetes.has("typedFormats") ? "bound-out-of-range" : "later-kubernetes",
      field,
      path,
      reason: "FieldValueInvalid",
      message: `from Kubernetes ${firstVersionWith("typedFormats")} the server refuses every value here, because this ${keyword} does not fit the type ${range.name}`,
      hint: "Give the field a type and format that can hold the bound, or change the bound.",
    });
  }
  for (const child of subschemas(schema)) checkBounds(child.schema, placeOf(child, pointer), kubernetes, causes);
}

/** For a CRD that installs: why the first later version that refuses it does, and the fields that come to take no value. */
export function findLaterRefusals(
  document: unknown,
  options: VersionOptions = {},
  crd = readCrd(document),
): CrdCause[] {
  const kubernetes = kubernetesOf(options);
  if ("reason" in crd) return [];
  const ofBounds: CrdCause[] = [];
  for (const [index, { schema }] of (crd.spec.versions ?? []).entries()) {
    const pointer = ROOT.child("spec").child("versions").entry(index).child("schema").child("openAPIV3Schema");
    if (schema?.openAPIV3Schema) checkBounds(schema.openAPIV3Schema, pointer, kubernetes, ofBounds);
  }
  const features = featuresTouching(crd.spec);
  for (const later of kubernetes.laterWith(features)) {
    const before = later.at(later.minor - 1);
    const arriving = features.filter((feature) => later.has(feature) && !before.has(feature));
    const terms = arriving.some(isOnRules) ? creationTerms(later) : creationTerms(later, "rules");
    const causes = checkDecoded(crd, { ...terms, isKnownStructural: arriving.every(isOnRules) });
    if (causes.length === 0) continue;
    const ofInstall = causes.map(
      ({ field, path, reason, message }): CrdCause => ({
        code: "later-kubernetes",
        field,
        path,
        reason,
        message: `Kubernetes ${later} would refuse this CRD: ${message}`,
      }),
    );
    return [...ofInstall, ...ofBounds];
  }
  return ofBounds;
}
