import { getOwn, isObject, type Json, type JsonObject, setOwn } from "../../common/json.ts";
import { HAS_UNIQUE_LISTS, type Structural } from "../../crd/structural.ts";
import { goJson } from "../../kube/go-print.ts";
import { duplicate, invalid } from "../causes.ts";
import type { FieldPointer } from "../field-pointer.ts";
import type { LocatedCause } from "../types.ts";
import { visitValues } from "./visit.ts";

/** Finds the repeats in lists of type `set` and `map`. */
export function checkListTypes(value: Json, root: Structural, origin: FieldPointer): LocatedCause[] {
  const causes: LocatedCause[] = [];
  visitValues(value, root, origin, HAS_UNIQUE_LISTS, (list, node, pointer) => {
    if (!Array.isArray(list)) return;
    if (node.listType === "set") reportRepeats(list, pointer, causes);
    if (node.listType !== "map") return;
    const stray = list.findIndex((item) => item !== null && !isObject(item));
    if (stray >= 0) {
      causes.push(
        invalid(pointer.entry(stray), list[stray] as Json, "must be an object for an array of list-type map"),
      );
    } else if (list.length > 1) {
      const keys = list.map((item) => keyFields(item as JsonObject | null, node.listMapKeys));
      reportRepeats(keys, pointer, causes);
    }
  });
  return causes;
}

function keyFields(item: JsonObject | null, names: readonly string[]): JsonObject {
  const key: JsonObject = {};
  for (const name of names) {
    const value = getOwn(item ?? undefined, name);
    if (value !== undefined) setOwn(key, name, value);
  }
  return key;
}

/** Each value is reported once, where it stands for the second time. */
function reportRepeats(values: readonly Json[], pointer: FieldPointer, causes: LocatedCause[]): void {
  const timesSeen = new Map<string, number>();
  for (const [index, value] of values.entries()) {
    const text = goJson(value);
    const times = timesSeen.get(text) ?? 0;
    if (times === 1) causes.push(duplicate(pointer.entry(index), value));
    timesSeen.set(text, times + 1);
  }
}
