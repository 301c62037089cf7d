import { LAST_APPLIED } from "../../admission/apply/last-applied.ts";
import { isObject, type JsonObject } from "../../common/json.ts";
import { compatible, describe, fieldOf } from "../effects.ts";
import type { Check, PartChange, Sides } from "../types.ts";

const SET_BY_SERVER = ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"];

function entries(sides: Sides<JsonObject>, key: string, noun: string): PartChange[] {
  const [old = {}, next = {}] = [sides.old[key], sides.next[key]].map((map) => (isObject(map) ? map : {}));
  const names = new Set([...Object.keys(old), ...Object.keys(next)]);
  return [...names]
    .filter((name) => name !== LAST_APPLIED && fieldOf(old, name) !== fieldOf(next, name))
    .map((name) => compatible(describe(`${noun} ${name}:`, fieldOf(old, name), fieldOf(next, name)), key, name));
}

export const METADATA_CHECKS: readonly Check<Sides<JsonObject>>[] = [
  { name: "metadata", keys: SET_BY_SERVER, run: () => [] },
  { name: "metadata", keys: ["labels"], run: (sides) => entries(sides, "labels", "label") },
  { name: "metadata", keys: ["annotations"], run: (sides) => entries(sides, "annotations", "annotation") },
];
