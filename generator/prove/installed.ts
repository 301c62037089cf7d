import { getOwn, isObject, type Json, type JsonObject, type JsonPath, jsonEquals, valueAt } from "../common/json.ts";
import type { Crd } from "../crd/types.ts";

/** The keywords whose values are data, in which `false`, `""` and `[]` mean something. */
const DATA_KEYWORDS = new Set(["default", "enum"]);
/** The keywords that have no bearing on a verdict. */
const PROSE_KEYWORDS = new Set(["description", "title", "example", "externalDocs"]);

/** The server does not keep these, but for `additionalProperties: false` and an empty schema. */
function isBlank(keyword: string, value: Json): boolean {
  if (value === null || (Array.isArray(value) && value.length === 0)) return true;
  if (keyword === "properties") return jsonEquals(value, {});
  return (value === false && keyword !== "additionalProperties") || value === "";
}

function mapValues(object: JsonObject, change: (value: Json) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}

function essence(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(essence);
  if (!isObject(schema)) return schema;
  const keywords = Object.entries(schema).flatMap(([keyword, value]): [string, Json][] => {
    if (keyword === "default" && value !== null) return [[keyword, value]];
    if (PROSE_KEYWORDS.has(keyword) || isBlank(keyword, value)) return [];
    if (DATA_KEYWORDS.has(keyword)) return [[keyword, value]];
    return [[keyword, keyword === "properties" && isObject(value) ? mapValues(value, essence) : essence(value)]];
  });
  return Object.fromEntries(keywords);
}

/** All of a CRD that decides verdicts, in the CRD's own layout. */
function deciding(crd: unknown): Json {
  const versions = valueAt(crd, ["spec", "versions"]);
  return essence({
    spec: {
      scope: valueAt(crd, ["spec", "scope"]) ?? null,
      names: { kind: valueAt(crd, ["spec", "names", "kind"]) ?? null },
      versions: (Array.isArray(versions) ? versions : []).map((version) =>
        Object.fromEntries(
          ["name", "served", "storage", "subresources", "schema"].map((key) => {
            const value = valueAt(version, [key]) ?? null;
            return [key, jsonEquals(value, {}) ? null : value];
          }),
        ),
      ),
    },
  });
}

function firstDifference(a: Json | undefined, b: Json | undefined): JsonPath | undefined {
  if (jsonEquals(a, b)) return undefined;
  let steps: (string | number)[] = [];
  if (Array.isArray(a) && Array.isArray(b)) steps = [...(a.length > b.length ? a : b).keys()];
  if (isObject(a) && isObject(b)) steps = [...Object.keys(a), ...Object.keys(b)];
  const child = (parent: Json | undefined, step: string | number): Json | undefined =>
    getOwn(parent as Record<string, Json>, String(step));
  for (const step of steps) {
    const below = firstDifference(child(a, step), child(b, step));
    if (below) return [step, ...below];
  }
  return [];
}

/** The first place at which a cluster's CRD differs from ours in anything that bears on a verdict. */
export function installedDifference(ours: Crd, installed: unknown): JsonPath | undefined {
  return firstDifference(deciding(ours), deciding(installed));
}
