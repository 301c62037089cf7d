import { cloneJson, getOwn, type Json, type JsonObject, setOwn } from "../../common/json.ts";
import { HAS_DEFAULTS, type Structural } from "../../crd/structural.ts";

/** Fills in defaults, in place, for absent fields and for nulls that the schema does not allow. */
export function applyDefaults(value: Json, node: Structural): void {
  if (typeof value !== "object" || value === null || !(node.contents & HAS_DEFAULTS)) return;
  if (!Array.isArray(value)) {
    defaultFields(value, node);
  } else if (node.items) {
    for (let index = 0; index < value.length; index++) value[index] = defaulted(value[index], node.items) as Json;
  }
}

function defaultFields(object: JsonObject, node: Structural): void {
  const fields = node.propertiesWithDefaults;
  for (let index = 0; index < fields.length; index++) {
    const { 0: name, 1: child } = fields[index] as (typeof fields)[number];
    defaultField(object, name, child);
  }
  if (!node.values) return;
  for (const key of Object.keys(object)) if (!node.properties.has(key)) defaultField(object, key, node.values);
}

function defaultField(object: JsonObject, key: string, node: Structural): void {
  const given = getOwn(object, key);
  const value = defaulted(given, node);
  if (value !== given) setOwn(object, key, value as Json);
}

function defaulted(given: Json | undefined, node: Structural): Json | undefined {
  const isMissing = given === undefined || (given === null && !node.nullable);
  const value = isMissing && node.default !== undefined ? cloneJson(node.default) : given;
  if (value !== undefined) applyDefaults(value, node);
  return value;
}
