import { isObject, type Json, valueAt } from "../common/json.ts";
import type { Crd } from "../crd/types.ts";

const SUBSCHEMAS = ["items", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "externalDocs"];

function dropFrom(node: Json | undefined): void {
  if (Array.isArray(node)) node.forEach(dropFrom);
  if (!isObject(node)) return;
  delete node.description;
  for (const key of SUBSCHEMAS) dropFrom(node[key]);
  if (isObject(node.properties)) dropFrom(Object.values(node.properties));
}

/** Takes the descriptions out of the schemas and printer columns. A field or a default of that name stays. */
export function dropDescriptions(crd: Crd): void {
  for (const version of crd.spec.versions) {
    dropFrom(valueAt(version, ["schema", "openAPIV3Schema"]));
    dropFrom(valueAt(version, ["additionalPrinterColumns"]));
  }
}
