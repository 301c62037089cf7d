import { jsonEquals } from "../../common/json.ts";
import { byteLength } from "../../kube/formats/text.ts";
import { GoStruct } from "../../kube/go-print.ts";
import { invalidFor, required } from "../causes.ts";
import { FieldPointer, ROOT } from "../field-pointer.ts";
import { unprintables } from "../metadata/check.ts";
import type { CrdCause, LocatedCause } from "../types.ts";
import { coded } from "./crd-causes.ts";
import { type DecodedSpec, type DecodedVersion, sameSchema } from "./decoded.ts";
import { dumpVersions } from "./dump.ts";
import { checkLabel } from "./names.ts";
import { checkSchema } from "./schema/index.ts";
import { everySchema, rootsOf } from "./schema/subschemas.ts";
import { checkStoredVersions } from "./stored-versions.ts";
import type { Terms } from "./terms.ts";
import { checkColumn, checkScalePaths, checkSelectableFields } from "./version-parts.ts";

const MAX_WARNING_BYTES = 256;

/** The parts that the server moves from the versions up into `spec` if all have the same, and its names for them there. */
const SHARED_NAMES = {
  schema: "validation",
  subresources: "subresources",
  additionalPrinterColumns: "additionalPrinterColumns",
  selectableFields: "selectableFields",
} as const;

type Part = keyof typeof SHARED_NAMES;

interface Holder {
  version: DecodedVersion;
  pointer: FieldPointer;
}

const versionsPlace = (): FieldPointer => ROOT.child("spec").child("versions");

/** The versions whose `part` is checked: all, or else the first on behalf of all. */
function holders(versions: DecodedVersion[], part: Part, shared: ReadonlySet<Part>): Holder[] {
  const all = versions.map((version, index) => ({ version, pointer: versionsPlace().entry(index).child(part) }));
  if (!shared.has(part)) return all;
  return all
    .slice(0, 1)
    .map(({ version, pointer }) => ({ version, pointer: FieldPointer.at(`spec.${SHARED_NAMES[part]}`, pointer.path) }));
}

function haveSame(part: Part, a: DecodedVersion, b: DecodedVersion): boolean {
  if (a === b) return true;
  if (part !== "schema" || !a.schema || !b.schema) return jsonEquals(a[part], b[part]);
  return sameSchema(a.schema.openAPIV3Schema, b.schema.openAPIV3Schema);
}

export function isShared(versions: readonly DecodedVersion[], part: Part): boolean {
  return versions.every((version) => haveSame(part, version, versions[0] ?? version));
}

/** Whether the same selectable fields are installed, and in the same place: for all versions, or for this one. */
function keepsSelectableFields(version: DecodedVersion, isForAll: boolean, { old, kubernetes }: Terms): boolean {
  const versions = old?.spec.versions ?? [];
  if (!kubernetes.has("selectableFieldsRatcheting") || isForAll !== isShared(versions, "selectableFields"))
    return false;
  const installed = isForAll ? versions[0] : versions.find(({ name }) => name === version.name);
  return installed !== undefined && haveSame("selectableFields", version, installed);
}

export function checkVersions(spec: DecodedSpec, terms: Terms): CrdCause[] {
  const { kubernetes } = terms;
  const { versions = [] } = spec;
  const parts = Object.keys(SHARED_NAMES) as Part[];
  const shared = new Set(parts.filter((part) => isShared(versions, part)));
  const of = (part: Part): Holder[] => holders(versions, part, shared);
  const columns = of("additionalPrinterColumns").flatMap(({ version, pointer }) =>
    (version.additionalPrinterColumns ?? []).flatMap((column, index) => checkColumn(column, pointer.entry(index))),
  );
  const scales = of("subresources").flatMap(({ version, pointer }) =>
    checkScalePaths(version.subresources?.scale, pointer.child("scale")),
  );
  const selectable = (kubernetes.has("selectableFields") ? of("selectableFields") : []).flatMap(
    ({ version, pointer }) =>
      checkSelectableFields(
        version,
        pointer,
        { schema: shared.has("schema"), fields: shared.has("selectableFields") },
        kubernetes,
        keepsSelectableFields(version, shared.has("selectableFields"), terms),
      ),
  );
  // Subresources are looked up by version name, so of two versions with one name the first decides.
  const hasStatus = ({ name }: DecodedVersion): boolean =>
    Boolean(versions.find((one) => one.name === name)?.subresources?.status);
  const anyHasStatus = versions.some((version) => version.subresources?.status);
  const schemas = of("schema").flatMap(({ version, pointer }) => {
    const root = version.schema?.openAPIV3Schema;
    return root
      ? checkSchema(
          root,
          pointer.child("openAPIV3Schema"),
          shared.has("schema") ? anyHasStatus : hasStatus(version),
          terms,
        )
      : [];
  });
  return [
    ...coded(
      "invalid-versions",
      versions.flatMap((version, index) => [
        ...checkVersion(version, index),
        ...checkHasSchema(version, index, spec, terms),
      ]),
    ),
    ...coded("invalid-versions", checkVersionList(spec.versions, shared)),
    ...checkStoredVersions(spec, terms),
    ...coded("invalid-schema", checkPreserving(spec, terms)),
    ...schemas,
    ...coded("invalid-subresource", scales),
    ...coded("invalid-column", columns),
    ...coded("invalid-selectable-field", selectable),
  ];
}

function checkHasSchema(
  { schema, served }: DecodedVersion,
  index: number,
  spec: DecodedSpec,
  { kubernetes, waived }: Terms,
): LocatedCause[] {
  if (schema?.openAPIV3Schema) return [];
  const pointer = versionsPlace().entry(index).child("schema").child("openAPIV3Schema");
  if (!waived.has("schemas")) return [required(pointer, kubernetes.has("shortDetails") ? "" : "schemas are required")];
  return served && !spec.preserveUnknownFields ? [required(pointer, "because otherwise all fields are pruned")] : [];
}

function checkVersion(version: DecodedVersion, index: number): LocatedCause[] {
  const pointer = versionsPlace().entry(index);
  const { name, deprecationWarning } = version;
  const causes = checkLabel(name, pointer.child("name"));
  if (index === 0 && name)
    causes.push(...checkLabel(name, FieldPointer.at("spec.version", pointer.child("name").path)));
  if (deprecationWarning === undefined) return causes;
  const complaints = version.deprecated
    ? warningComplaints(deprecationWarning)
    : ["can only be set for deprecated versions"];
  return [...causes, ...invalidFor(pointer.child("deprecationWarning"), GoStruct.of(deprecationWarning), complaints)];
}

function warningComplaints(warning: string): string[] {
  const [first] = unprintables(warning);
  return [
    ...(byteLength(warning) > MAX_WARNING_BYTES ? [`must be <= ${MAX_WARNING_BYTES} characters long`] : []),
    ...(warning === "" ? ["must not be an empty string"] : []),
    ...(first
      ? [`must only contain printable UTF-8 characters; non-printable character found at index ${first.offset}`]
      : []),
  ];
}

function checkVersionList(given: DecodedVersion[] | undefined, shared: ReadonlySet<Part>): LocatedCause[] {
  const versions = given ?? [];
  const storing = versions.filter((version) => version.storage);
  const complaints = [
    ...(new Set(versions.map(({ name }) => name)).size < versions.length ? ["must contain unique version names"] : []),
    ...(storing.length === 1 ? [] : ["must have exactly one version marked as storage version"]),
  ];
  if (complaints.length === 0) return [];
  const withoutShared = Object.fromEntries([...shared].map((part) => [part, undefined]));
  const shown = dumpVersions(given?.map((version) => ({ ...version, ...withoutShared })));
  return invalidFor(versionsPlace(), shown, complaints);
}

function checkPreserving(spec: DecodedSpec, { waived }: Terms): LocatedCause[] {
  if (!spec.preserveUnknownFields) return [];
  const hasDefaults = rootsOf(spec)
    .flatMap(everySchema)
    .some((schema) => schema.default !== undefined);
  return invalidFor(ROOT.child("spec").child("preserveUnknownFields"), true, [
    ...(hasDefaults ? ["must be false in order to use defaults in the schema"] : []),
    ...(waived.has("pruning")
      ? []
      : ["cannot set to true, set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead"]),
  ]);
}
