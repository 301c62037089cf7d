import { getOwn, type Json, type JsonObject, setOwn } from "../../common/json.ts";
import { HAS_DEFAULTS, type Structural } from "../../schema/structural.ts";
import { copyJson } from "../wire/copy.ts";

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
  const fill = (key: string, child: Structural): void => {
    const given = getOwn(object, key);
    const value = defaulted(given, child);
    if (value !== given) setOwn(object, key, value as Json);
  };
  for (const [name, child] of node.properties) if (child.contents & HAS_DEFAULTS) fill(name, child);
  if (!node.values) return;
  for (const key of Object.keys(object)) if (!node.properties.has(key)) fill(key, node.values);
}

function defaulted(given: Json | undefined, node: Structural): Json | undefined {
  const isMissing = given === undefined || (given === null && !node.nullable);
  const value = isMissing && node.default !== undefined ? copyJson(node.default) : given;
  if (value !== undefined) applyDefaults(value, node);
  return value;
}
