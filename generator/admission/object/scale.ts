import { getOwn, isObject, type Json, type JsonObject, stringAt } from "../../common/json.ts";
import { goPrint } from "../../kube/go-print.ts";
import { goTypeOf } from "../../kube/numbers.ts";
import { invalid } from "../causes.ts";
import { FieldPointer } from "../field-pointer.ts";
import type { LocatedCause } from "../types.ts";

const MAX_REPLICAS = 2_147_483_647;

/** A field that a scale subresource reads. */
export interface ScaleField {
  jsonPath: string;
  names: string[];
  type: "int64" | "string";
  /** A status update leaves the count in `spec` alone. */
  isDesired: boolean;
}

export function scaleFieldsOf(scale: Json | undefined): ScaleField[] {
  return ["specReplicasPath", "statusReplicasPath", "labelSelectorPath"].flatMap((key): ScaleField[] => {
    const jsonPath = stringAt(scale, [key]);
    if (jsonPath === undefined) return [];
    const names = jsonPath.replace(/^\./, "").split(".");
    return [
      {
        jsonPath,
        names,
        type: key === "labelSelectorPath" ? "string" : "int64",
        isDesired: key === "specReplicasPath",
      },
    ];
  });
}

export function checkScale(object: JsonObject, fields: readonly ScaleField[]): LocatedCause[] {
  if (fields.length === 0) return [];
  return fields.map((field) => checkField(object, field)).filter((cause) => cause !== undefined);
}

function checkField(object: JsonObject, { jsonPath, names, type }: ScaleField): LocatedCause | undefined {
  const pointer = FieldPointer.at(jsonPath, names);
  const unreadable = (found: Json, depth: number, expected: string): LocatedCause => {
    const detail = `${goPrint(found)} is of the type ${goTypeOf(found)}, expected ${expected}`;
    return invalid(
      pointer,
      type === "string" ? "" : 0,
      `.${names.slice(0, depth).join(".")} accessor error: ${detail}`,
    );
  };
  let value: Json | undefined = object;
  for (const [index, name] of names.entries()) {
    if (value === null) return undefined;
    if (!isObject(value)) return unreadable(value, index + 1, "map[string]interface{}");
    value = getOwn(value, name);
    if (value === undefined) return undefined;
  }
  if (goTypeOf(value) !== type) return unreadable(value, names.length, type);
  if (type === "string") return undefined;
  if (Number(value) < 0) return invalid(pointer, value, "should be a non-negative integer");
  return Number(value) > MAX_REPLICAS
    ? invalid(pointer, value, `should be less than or equal to ${MAX_REPLICAS}`)
    : undefined;
}
