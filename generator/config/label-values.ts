import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { isObject, type Json, type JsonPath, stringAt, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import { formatPath, type SchemaPath } from "../schema/path.ts";
import { formatJsonPath } from "./check-shape.ts";
import type { Label } from "./labels.ts";
import { type GroupKind, selects } from "./selection.ts";
import type { Config } from "./types.ts";

/** The scheduler wants a bound to be a label value too, so it has no sign. */
export function isWholeNumber(text: string): boolean {
  return /^\d{1,63}$/.test(text) && BigInt(text) < 2n ** 63n;
}

/** Why a label never has a value, going by its `values` and `type`. */
export function listedValueError(
  { key, values, type }: Pick<Label, "key" | "values"> & Partial<Label>,
  value: string,
): string | undefined {
  if (values && !values.includes(value)) {
    const suggestion = didYouMean(value, values) || `, which are ${values.join(", ")}`;
    return `${JSON.stringify(value)} is not among the values of ${key}${suggestion}`;
  }
  if (type === "integer" && !isWholeNumber(value)) return `${JSON.stringify(value)} is no integer, the type of ${key}`;
  return undefined;
}

/** The places in an object that a schema path stands for. */
function placesAt(value: Json | undefined, [step, ...rest]: SchemaPath, at: JsonPath): JsonPath[] {
  if (value === undefined) return [];
  if (!step) return [at];
  let children: JsonPath = [];
  if (step.kind === "property") children = [step.name];
  else if (step.kind === "items" && Array.isArray(value)) children = [...value.keys()];
  else if (step.kind === "values" && isObject(value)) children = Object.keys(value);
  return children.flatMap((child) => placesAt(valueAt(value, [child]), rest, [...at, child]));
}

/** Each label key at a target, with where its values stand: in a label map, or in the list beside a `key`. */
function valuePlaces(object: Json, at: JsonPath): [key: string, places: JsonPath[]][] {
  const target = valueAt(object, at);
  if (isObject(target)) return Object.keys(target).map((key) => [key, [[...at, key]]]);
  const parent = at.slice(0, -1);
  const operator = stringAt(object, [...parent, "operator"]);
  if (typeof target !== "string" || at.at(-1) !== "key" || (operator !== "In" && operator !== "NotIn")) return [];
  const list = [...parent, "values"];
  return [[target, placesAt(valueAt(object, list), [{ kind: "items" }], list)]];
}

function valueWarnings({ value, locate }: Located, label: Label, at: JsonPath): Diagnostic[] {
  const text = stringAt(value, at);
  const message = text !== undefined && listedValueError(label, text);
  if (!message) return [];
  const hint = "Correct the value, or the label's entry in the config.";
  return [warning("unknown-label-value", message, { ...locate(at), field: formatJsonPath(at), hint })];
}

/** Holds the labels at the config's `targets` in manifests of one kind against their `values` and `type`. */
export function createValueCheck(
  { domains, targets }: Pick<Config, "domains" | "targets">,
  subject: GroupKind,
): (manifest: Located) => Diagnostic[] {
  const limited = domains.flatMap(({ labels }) => labels).filter(({ values, type }) => values || type === "integer");
  const labels = new Map(limited.map((label) => [label.key, label]));
  const own = labels.size > 0 ? targets.filter((target) => selects(target, subject)) : [];
  const paths = [...new Map(own.map(({ path }) => [formatPath(path), path])).values()];
  return (manifest) =>
    paths
      .flatMap((path) => placesAt(manifest.value, path, []))
      .flatMap((at) => valuePlaces(manifest.value, at))
      .flatMap(([key, places]) => {
        const label = labels.get(key);
        return label ? places.flatMap((at) => valueWarnings(manifest, label, at)) : [];
      });
}
