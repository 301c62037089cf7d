import { jsonEquals } from "../../common/json.ts";
import { describe, suspected } from "../effects.ts";
import type { Check, NodePair } from "../types.ts";
import { unsetWitness } from "../witness/side-effects.ts";

export const defaultValue: Check<NodePair> = {
  name: "default",
  keys: ["default"],
  run: (site) => {
    const { old, next, path } = site;
    if (jsonEquals(old.default, next.default)) return [];
    const step = path.at(-1);
    const witness =
      step?.kind === "property"
        ? unsetWitness(site, path.slice(0, -1), step.name)
        : site.trial.withValues(path, [null]);
    return [suspected(witness, describe("default", old.default, next.default), "default")];
  },
};
