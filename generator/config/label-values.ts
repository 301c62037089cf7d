import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { getOwn, isObject, type Json, type JsonObject, type JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import { formatJsonPath, formatPath, type PathPattern } from "../crd/path.ts";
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

type Visit = (value: Json, parent: Json, at: JsonPath) => void;

/** Visits the places in an object that a schema path stands for. `at` is reused, so a visitor must copy it. */
function visitPlaces(
  value: Json | undefined,
  parent: Json,
  path: PathPattern,
  at: (string | number)[],
  visit: Visit,
  done = 0,
): void {
  if (value === undefined) return;
  const step = path[done];
  if (!step) {
    visit(value, parent, at);
    return;
  }
  const isAny = step.kind === "any";
  if (isAny) visitPlaces(value, parent, path, at, visit, done + 1);
  const last = at.push(0) - 1;
  const next = isAny ? done : done + 1;
  if (step.kind === "property" && isObject(value)) {
    at[last] = step.name;
    visitPlaces(getOwn(value, step.name), value, path, at, visit, next);
  } else if ((isAny || step.kind === "items") && Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      at[last] = index;
      visitPlaces(value[index], value, path, at, visit, next);
    }
  } else if ((isAny || step.kind === "values") && isObject(value)) {
    for (const key of Object.keys(value)) {
      at[last] = key;
      visitPlaces(value[key], value, path, at, visit, next);
    }
  }
  at.pop();
}

/** The values that a requirement lists beside its `key`. */
function listedValues(requirement: Json): readonly Json[] {
  const { operator, values }: JsonObject = isObject(requirement) ? requirement : {};
  return (operator === "In" || operator === "NotIn") && Array.isArray(values) ? values : [];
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
  const hint = "Correct the value, or the label's entry in the config.";
  if (paths.length === 0) return () => [];
  return (manifest) => {
    const warnings: Diagnostic[] = [];
    const check = (key: string, value: Json | undefined, place: () => JsonPath): void => {
      const label = labels.get(key);
      const message = label && typeof value === "string" && listedValueError(label, value);
      if (!message) return;
      const at = place();
      warnings.push(
        warning("unknown-label-value", message, { ...manifest.locate(at), field: formatJsonPath(at), hint }),
      );
    };
    // A target is a map of labels, or the key of a requirement.
    const visit: Visit = (target, parent, at) => {
      if (isObject(target)) for (const key of Object.keys(target)) check(key, target[key], () => [...at, key]);
      if (typeof target !== "string" || at.at(-1) !== "key" || !labels.has(target)) return;
      listedValues(parent).forEach((value, index) => {
        check(target, value, () => [...at.slice(0, -1), "values", index]);
      });
    };
    for (const path of paths) visitPlaces(manifest.value, null, path, [], visit);
    return warnings;
  };
}
