import type { Code } from "../common/codes/index.ts";
import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { isObject, type Json, type JsonPath, stringAt, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { formatJsonPath } from "../config/check-shape.ts";
import { type Provider, providerOf } from "./providers.ts";
import type { PoolRequirement } from "./requirements.ts";

// Karpenter's objects as the checks read them. What has the wrong type is left out, since the server refuses that.

export const TEMPLATE_SPEC = ["spec", "template", "spec"];
export const NODE_CLASS_REF = [...TEMPLATE_SPEC, "nodeClassRef"];
const TEMPLATE_LABELS = ["spec", "template", "metadata", "labels"];

/** A requirement with its place in the manifest. Its operator may be any text. */
export interface WrittenRequirement extends PoolRequirement {
  values: readonly string[];
  at: JsonPath;
}

/** Warns of a place in a manifest, unless there is no message. */
export type Warn = (at: JsonPath, message: string | undefined, part?: "key") => void;

export function itemsAt(object: Json, path: JsonPath): [item: Json, at: JsonPath][] {
  const list = valueAt(object, path);
  return Array.isArray(list) ? list.map((item, index) => [item, [...path, index]]) : [];
}

export function requirementsAt(object: Json, spec: JsonPath): WrittenRequirement[] {
  return itemsAt(object, [...spec, "requirements"]).map(([item, at]) => {
    const { key, operator, values, minValues } = isObject(item) ? item : ({} as Record<string, undefined>);
    return {
      key: String(key ?? ""),
      operator: String(operator ?? "") as PoolRequirement["operator"],
      values: Array.isArray(values) ? values.map(String) : [],
      minValues: typeof minValues === "number" ? minValues : undefined,
      at,
    };
  });
}

/** Karpenter reads each label of a pool's template as a requirement with one value. */
export function labelRequirements(pool: Json): WrittenRequirement[] {
  const labels = valueAt(pool, TEMPLATE_LABELS);
  return Object.entries(isObject(labels) ? labels : {}).flatMap(([key, value]) =>
    typeof value === "string" ? { key, operator: "In", values: [value], at: [...TEMPLATE_LABELS, key] } : [],
  );
}

export function poolProvider(pool: Json): Provider {
  return providerOf(stringAt(pool, [...NODE_CLASS_REF, "group"]));
}

export function collectWarnings(
  manifest: Located,
  code: Code,
  hint: string,
  check: (warn: Warn) => void,
): Diagnostic[] {
  const warnings: Diagnostic[] = [];
  check((at, message, part) => {
    if (message)
      warnings.push(warning(code, message, { ...manifest.locate(at, part), field: formatJsonPath(at), hint }));
  });
  return warnings;
}
