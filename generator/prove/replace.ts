import type { Json, JsonObject, JsonPath } from "../common/json.ts";

/** A copy with another value at one place. All that is off the way there is shared with `root`. */
export function replacedAt(root: Json, [step, ...rest]: JsonPath, value: Json): Json {
  if (step === undefined) return value;
  if (Array.isArray(root)) return root.with(step as number, replacedAt(root[step as number] as Json, rest, value));
  return { ...(root as JsonObject), [step]: replacedAt((root as JsonObject)[step] as Json, rest, value) };
}
