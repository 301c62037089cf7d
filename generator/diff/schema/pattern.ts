import { patternLanguage } from "../../analysis/automata/index.ts";
import { compatible, describe } from "../effects.ts";
import type { Check, NodePair } from "../types.ts";
import { excludesType, narrowing } from "../witness/values.ts";

export const pattern: Check<NodePair> = {
  name: "pattern",
  keys: ["pattern"],
  run: (site) => {
    const { old, next } = site;
    if (old.pattern === next.pattern) return [];
    const message = describe("pattern", old.pattern || undefined, next.pattern || undefined);
    if (!next.pattern) return [compatible(message, "pattern")];
    if (excludesType(old, "string")) {
      return [compatible(`${message}, which has no effect on a value of type ${old.type}`, "pattern")];
    }
    return [narrowing(site, { message, keywords: ["pattern"], language: () => patternLanguage(next.pattern) })];
  },
};
