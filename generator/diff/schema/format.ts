import { BOUNDS, rangeOf } from "../../admission/object/numbers.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import type { Structural } from "../../crd/structural.ts";
import { isTypedFormat } from "../../crd/walk.ts";
import { formatInForce, isNumberFormat } from "../../kube/formats/index.ts";
import { kubernetesOf } from "../../kube/versions.ts";
import { compatible, describe, loosening, suspected } from "../effects.ts";
import type { NodePair } from "../site.ts";
import type { Check, PartChange } from "../types.ts";
import { searchAround } from "../witness/histories.ts";
import { narrowing, oldValues } from "../witness/values.ts";

const NARROW_NUMBERS = new Set(["int32", "float"]);

const BEYOND_FORMATS = [2 ** 31, -(2 ** 31) - 1, 1e39, -1e39];

/** For a server that holds numbers to their format. */
function numberFormat(site: NodePair, message: string): PartChange {
  const { old, next } = site;
  const holds = (bound: number | undefined): boolean => bound !== undefined && rangeOf(next)?.holds(bound) !== false;
  if (!NARROW_NUMBERS.has(next.format) || [old.minimum, old.maximum].every(holds)) return compatible(message, "format");
  const bounds = [old.minimum, old.maximum].flatMap((bound) => bound ?? []);
  return narrowing(site, { message, keywords: ["format", "type"], values: [...BEYOND_FORMATS, ...bounds] });
}

function boundOutOfRange(node: Structural): (typeof BOUNDS)[number] | undefined {
  const range = node.intOrString ? undefined : rangeOf(node);
  return BOUNDS.find((bound) => node[bound] !== undefined && range?.holds(node[bound]) === false);
}

/** However loose it is, a bound that the type and format cannot hold refuses every value. */
export const boundsInFormat: Check<NodePair> = {
  name: "format",
  keys: ["format", "type", ...BOUNDS],
  run: (site) => {
    const bound = boundOutOfRange(site.next);
    if (!bound || boundOutOfRange(site.old) || !kubernetesOf(site.options).has("typedFormats")) return [];
    const witness = site.trial.withValues(
      site.path,
      oldValues(site, () => true, []),
    );
    return [suspected(witness, `${bound} is now no ${rangeOf(site.next)?.name}, so every value is refused`, bound)];
  },
};

export const format: Check<NodePair> = {
  name: "format",
  keys: ["format"],
  run: (site) => {
    const { old, next, roots, path } = site;
    if (old.format === next.format) return [];
    const message = describe("format", old.format || undefined, next.format || undefined);
    const kubernetes = kubernetesOf(site.options);
    const inForce = formatInForce(next, kubernetes);
    if (isNumberFormat(next.type, inForce)) return [numberFormat(site, message)];
    const isChecked = (name: string): boolean => name !== "" && name !== "password";
    if (isChecked(inForce)) {
      const change = narrowing(site, { message, keywords: ["format"] });
      if (change.effect !== "compatible") return [change];
    }
    if ([old, next].some((node) => isTypedFormat(node.format)) && rulesReading(roots.next, path).length > 0)
      return [suspected(searchAround(site.trial, path), `${message}, so rules see a value of another type`, "format")];
    if (NARROW_NUMBERS.has(next.format))
      return [
        compatible(`${message}, which Kubernetes ${kubernetes} does not check, though later versions do`, "format"),
      ];
    return [
      (isChecked(formatInForce(old, kubernetes)) && !isChecked(inForce) ? loosening : compatible)(message, "format"),
    ];
  },
};
