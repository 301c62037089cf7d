import { isObject } from "../../common/json.ts";
import { suspected } from "../effects.ts";
import type { Check, NodePair } from "../types.ts";

const KEY = "x-kubernetes-embedded-resource";

export const embedded: Check<NodePair> = {
  name: "embedded",
  keys: [KEY],
  run: ({ old, next, path, trial }) => {
    if (old.embedded === next.embedded) return [];
    const sample = trial.builder.sample(path);
    const values = isObject(sample) ? [sample, { ...sample, apiVersion: "a/b/c" }] : [];
    return [
      suspected(trial.withValues(path, values), `is ${next.embedded ? "now" : "no longer"} an embedded resource`, KEY),
    ];
  },
};
