import { getOwn, isObject, type Json, type JsonObject } from "../../common/json.ts";
import { goTypeOf } from "../../schema/numbers.ts";
import { invalid } from "../causes.ts";
import { Place } from "../place.ts";
import type { LocatedCause } from "../types.ts";
import { goPrint } from "../wire/show.ts";

const MAX_REPLICAS = 2_147_483_647;

/** Checks the fields that a scale subresource reads. A status update leaves the one in `spec` alone. */
export function checkScale(object: JsonObject, scale: JsonObject, statusOnly: boolean): LocatedCause[] {
  return [
    statusOnly ? undefined : checkField(object, scale.specReplicasPath, "int64"),
    checkField(object, scale.statusReplicasPath, "int64"),
    checkField(object, scale.labelSelectorPath, "string"),
  ].filter((cause) => cause !== undefined);
}

function checkField(
  object: JsonObject,
  jsonPath: Json | undefined,
  type: "int64" | "string",
): LocatedCause | undefined {
  if (typeof jsonPath !== "string") return undefined;
  const names = jsonPath.replace(/^\./, "").split(".");
  const place = Place.at(jsonPath, names);
  const unreadable = (found: Json, depth: number, expected: string): LocatedCause => {
    const detail = `${goPrint(found)} is of the type ${goTypeOf(found)}, expected ${expected}`;
    return invalid(place, type === "string" ? "" : 0, `.${names.slice(0, depth).join(".")} accessor error: ${detail}`);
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
  if (Number(value) < 0) return invalid(place, value, "should be a non-negative integer");
  return Number(value) > MAX_REPLICAS
    ? invalid(place, value, `should be less than or equal to ${MAX_REPLICAS}`)
    : undefined;
}
