import { rulesReading } from "../../analysis/visibility.ts";
import { jsonEquals } from "../../common/json.ts";
import { compatible, describe, suspected } from "../effects.ts";
import type { Check, NodePair } from "../types.ts";
import { keywordsAboveSee, unsetWitness } from "../witness/side-effects.ts";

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

/** A null used to be dropped or defaulted; now it stays, where an enum or something above may object to it. */
function isNullUnseen({ old, next, path, roots }: NodePair): boolean {
  const wasRefused = path.at(-1)?.kind === "items" && old.type !== "" && old.default === undefined;
  if (wasRefused) return true;
  const isRead = rulesReading(roots.next, path).some(({ depth }) => depth < path.length);
  return next.enum.length === 0 && !isRead && !keywordsAboveSee(roots.next, path);
}

export const nullable: Check<NodePair> = {
  name: "nullable",
  keys: ["nullable"],
  run: (site) => {
    const { old, next, path, trial } = site;
    if (old.nullable === next.nullable) return [];
    const message = next.nullable
      ? "is now nullable, so a null is kept"
      : "is no longer nullable, so a null is not kept";
    if (next.nullable && isNullUnseen(site)) return [compatible(message, "nullable")];
    const step = path.at(-1);
    const witness =
      step?.kind === "property"
        ? unsetWitness(site, path.slice(0, -1), step.name, null)
        : trial.withValues(path, [null]);
    return [suspected(witness, message, "nullable")];
  },
};
