import { compatible, describe } from "../effects.ts";
import type { Check, NodePair } from "../types.ts";
import { narrowing } from "../witness/values.ts";

export const multipleOf: Check<NodePair> = {
  name: "multiple-of",
  keys: ["multipleOf"],
  run: (site) => {
    const [old, next] = [site.old.multipleOf, site.next.multipleOf];
    const message = describe("multipleOf", old, next);
    const step = site.old.type === "integer" ? (old ?? 1) : Number.NaN;
    const divides =
      next !== undefined && next > 0 && Number.isSafeInteger(next) && Number.isSafeInteger(step) && step % next === 0;
    return [
      next === undefined || divides
        ? compatible(message, "multipleOf")
        : narrowing(site, { message, keywords: ["multipleOf"] }),
    ];
  },
};
