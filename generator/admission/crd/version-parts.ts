import { sharedStructuralOf } from "../../crd/structural.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { duplicate, invalid, required, tooMany } from "../causes.ts";
import { FieldPointer } from "../field-pointer.ts";
import { resolveFieldPath } from "../rules/field-path.ts";
import type { LocatedCause } from "../types.ts";
import { worded } from "./crd-causes.ts";
import type { Column, DecodedVersion } from "./decoded.ts";
import { findUnsupported } from "./schema/unsupported.ts";

const COLUMN_TYPES = ["boolean", "date", "integer", "number", "string"];
const COLUMN_FORMATS = ["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];
const MAX_SELECTABLE_FIELDS = 8;

/** `sections` are the top-level fields that the path may lead into; any, if there are none. */
function checkJsonPath(path: string | undefined, pointer: FieldPointer, ...sections: string[]): LocatedCause[] {
  if (!path) return [required(pointer)];
  if (!path.startsWith(".")) return [invalid(pointer, path, "must be a simple json path starting with .")];
  if (sections.length === 0 || sections.some((section) => path.startsWith(`${section}.`))) return [];
  return [
    invalid(
      pointer,
      path,
      `should be a json path under ${sections.length > 1 ? "either " : ""}${sections.join(" or ")}`,
    ),
  ];
}

export function checkColumn({ name, type, format, jsonPath }: Column, pointer: FieldPointer): LocatedCause[] {
  const causes = name ? [] : [required(pointer.child("name"))];
  if (!COLUMN_TYPES.includes(type ?? "")) {
    const detail = `must be one of ${COLUMN_TYPES.join(",")}`;
    causes.push(type ? invalid(pointer.child("type"), type, detail) : required(pointer.child("type"), detail));
  }
  if (format && !COLUMN_FORMATS.includes(format)) {
    causes.push(invalid(pointer.child("format"), format, `must be one of ${COLUMN_FORMATS.join(",")}`));
  }
  return [
    ...causes,
    ...checkJsonPath(jsonPath, FieldPointer.at(pointer.child("JSONPath").field, pointer.child("jsonPath").path)),
  ];
}

export function checkScalePaths(
  scale: NonNullable<DecodedVersion["subresources"]>["scale"],
  pointer: FieldPointer,
): LocatedCause[] {
  if (!scale) return [];
  const { specReplicasPath, statusReplicasPath, labelSelectorPath } = scale;
  return [
    ...checkJsonPath(specReplicasPath, pointer.child("specReplicasPath"), ".spec"),
    ...checkJsonPath(statusReplicasPath, pointer.child("statusReplicasPath"), ".status"),
    ...(labelSelectorPath
      ? checkJsonPath(labelSelectorPath, pointer.child("labelSelectorPath"), ".spec", ".status")
      : []),
  ];
}

/** The server looks for the schema only where it keeps the fields, so all versions must share both or neither. */
export function checkSelectableFields(
  { selectableFields, schema }: DecodedVersion,
  pointer: FieldPointer,
  isShared: { schema: boolean; fields: boolean },
  kubernetes: Kubernetes,
  mayBeMany: boolean,
): LocatedCause[] {
  if (!selectableFields) return [];
  const root = schema?.openAPIV3Schema;
  if (!root || isShared.schema !== isShared.fields) {
    const own = kubernetes.has("shortDetails") ? "`version.schema.openAPIV3Schema`" : "version.schema.openAPIV3Schema";
    const when = isShared.fields ? "validations.schema is included" : `${own} is not included`;
    return [invalid(pointer, "", worded(kubernetes, "selectableFields", `may only be set when ${when}`))];
  }
  const unsupported = findUnsupported(root);
  if (unsupported) {
    const field = pointer.field.replace(/selectableFields$/, "schema.openAPIV3Schema");
    return [
      invalid(
        FieldPointer.at(field, [...pointer.path.slice(0, -1), "schema", "openAPIV3Schema", ...unsupported.path]),
        "",
        unsupported.detail,
      ),
    ];
  }
  const seen = new Set<string>();
  const causes = selectableFields.flatMap(({ jsonPath }, index) => {
    const at = pointer.entry(index).child("jsonPath");
    if (!jsonPath) return [required(at)];
    const found = resolveFieldPath(jsonPath, sharedStructuralOf(root, kubernetes), false);
    if (typeof found === "string") return [invalid(at, jsonPath, `is an invalid path: ${found}`)];
    const own: LocatedCause[] = [];
    if (found.pointer.path[0] === "metadata") own.push(invalid(at, jsonPath, "must not point to fields in metadata"));
    if (!["string", "boolean", "integer"].includes(found.target?.type ?? "")) {
      const detail =
        "must point to a field of type string, boolean or integer. Enum string fields and strings with formats are allowed.";
      own.push(invalid(at, jsonPath, detail));
    }
    if (seen.has(found.pointer.field)) own.push(duplicate(at, jsonPath));
    seen.add(found.pointer.field);
    return own;
  });
  return seen.size > MAX_SELECTABLE_FIELDS && !mayBeMany
    ? [...causes, tooMany(pointer, seen.size, MAX_SELECTABLE_FIELDS)]
    : causes;
}
