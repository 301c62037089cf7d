import { judgeValue } from "../../admission/index.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import type { Structural } from "../../crd/structural.ts";
import { OF_EVERY_TYPE } from "../../synthesis/typed-values.ts";
import { compatible, suspected, unknown } from "../effects.ts";
import type { Check, NodePair } from "../types.ts";
import { oldValues, takesOtherTypes } from "../witness/values.ts";

const INT_OR_STRING = "integer or string";
const ANY = "any";
const WIDER: Readonly<Record<string, readonly string[]>> = {
  number: ["integer"],
  [INT_OR_STRING]: ["integer", "string"],
  [ANY]: ["integer", "number", "string", "boolean", INT_OR_STRING],
};

function typeOf(node: Structural): string {
  return node.intOrString ? INT_OR_STRING : node.type || ANY;
}

/** Whether the nodes are alike enough for their other keywords to be compared. */
export function isComparable({ old, next }: NodePair): boolean {
  const [before, after] = [typeOf(old), typeOf(next)];
  if (before === "object" && after === ANY) return next.preservesUnknown;
  return before === after || (Object.hasOwn(WIDER, after) && WIDER[after]?.includes(before) === true);
}

export const type: Check<NodePair> = {
  name: "type",
  keys: ["type", "x-kubernetes-int-or-string", "items"],
  run: (site) => {
    const { old, next, path, roots, trial, options } = site;
    if (typeOf(old) === typeOf(next)) {
      return Boolean(old.items) === Boolean(next.items)
        ? []
        : [unknown(`items was ${next.items ? "added" : "removed"}`, "items")];
    }
    const message = `type changed from ${typeOf(old)} to ${typeOf(next)}`;
    // Rules see a value of another CEL type, and may not compare or compute it as they did.
    if (isComparable(site) && !takesOtherTypes(old) && rulesReading(roots.next, path).length === 0)
      return [compatible(message, "type")];
    const values = oldValues(
      site,
      (value) => isComparable(site) || judgeValue(next.schema, value, options).length > 0,
      old.type ? [] : OF_EVERY_TYPE,
    );
    return [suspected(trial.withValues(path, values), message, "type")];
  },
};
