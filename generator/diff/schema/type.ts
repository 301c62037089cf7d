import { judgeValue } from "../../admission/index.ts";
import { mayRelyOnRatcheting } from "../../analysis/holding.ts";
import { onlyCompares, onlyMeasures, rulesReading } from "../../analysis/visibility.ts";
import type { SchemaPath } from "../../crd/path.ts";
import { HAS_DEFAULTS, type Structural } from "../../crd/structural.ts";
import { isTypedFormat } from "../../crd/walk.ts";
import { formatInForce } from "../../kube/formats/index.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import { OF_EVERY_TYPE } from "../../synthesis/typed-values.ts";
import { compatible, loosening, suspected, unknown } from "../effects.ts";
import { isSeenFromAbove } from "../proof/kept.ts";
import { looksAlike } from "../proof/premises.ts";
import type { NodePair } from "../site.ts";
import type { Check } from "../types.ts";
import { searchAround } from "../witness/histories.ts";
import { blameLoss } from "../witness/trial.ts";
import { oldValues } from "../witness/values.ts";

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
  if (before === "array" && after === ANY)
    return next.preservesUnknown && (next.items !== undefined || !((old.items?.contents ?? 0) & HAS_DEFAULTS));
  return before === after || (Object.hasOwn(WIDER, after) && WIDER[after]?.includes(before) === true);
}

/** Whether a wider type changes nothing for the old values: neither what rules make of them, nor what a format does. */
function isWideningUnseen({ old, next, path, roots, versions, options: { kubernetes } }: NodePair): boolean {
  const format = formatInForce(next, kubernetes);
  if (format !== "" && (old.type !== "string" || format !== formatInForce(old, kubernetes))) return false;
  // Items that lose their schema keep the nulls that were dropped from them.
  const items: SchemaPath = [...path, { kind: "items" }];
  const keepsNulls = old.items !== undefined && !next.items && !isScalarNode(old.items);
  if (keepsNulls && (isSeenFromAbove(versions, items) || mayRelyOnRatcheting(versions.old, items))) return false;
  const isPlain = old.type !== "" && isScalarNode(old) && !isTypedFormat(old.format);
  return (
    looksAlike(old, next) ||
    rulesReading(roots.next, path).every(
      (reader) =>
        isPlain &&
        (onlyCompares(reader, roots.next, path, true) ||
          (next.type === "number" && onlyMeasures(reader, roots.next, path))),
    )
  );
}

export const type: Check<NodePair> = {
  name: "type",
  keys: ["type", "x-kubernetes-int-or-string", "items"],
  run: (site) => {
    const { old, next, path, trial, options } = site;
    if (typeOf(old) === typeOf(next)) {
      return Boolean(old.items) === Boolean(next.items)
        ? []
        : [unknown(`items was ${next.items ? "added" : "removed"}`, "items")];
    }
    const message = `type changed from ${typeOf(old)} to ${typeOf(next)}`;
    if (isComparable(site) && isWideningUnseen(site))
      return [(typeOf(next) === ANY ? loosening : compatible)(message, "type")];
    const values = oldValues(
      site,
      (value) => isComparable(site) || judgeValue(next.schema, value, options).length > 0,
      old.type ? [] : OF_EVERY_TYPE,
    );
    return [suspected(trial.withValues(path, values, blameLoss) ?? searchAround(trial, path), message, "type")];
  },
};
