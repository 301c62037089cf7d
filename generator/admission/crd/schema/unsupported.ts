import type { JsonPath } from "../../../common/json.ts";
import { forbidden } from "../../causes.ts";
import type { FieldPointer } from "../../field-pointer.ts";
import type { LocatedCause } from "../../types.ts";
import { type DecodedSchema, isFilled } from "../decoded.ts";
import { subschemas } from "./subschemas.ts";

interface Unsupported {
  detail: string;
  path: JsonPath;
}

const FOREIGN = [
  "id",
  "$schema",
  "$ref",
  "patternProperties",
  "dependencies",
  "additionalItems",
  "definitions",
] as const;
const PRESERVE = "x-kubernetes-preserve-unknown-fields";

/** The JSON Schema keywords that Kubernetes refuses by name. */
export function checkForeignKeywords(schema: DecodedSchema, pointer: FieldPointer, causes: LocatedCause[]): void {
  for (const keyword of FOREIGN) {
    const isSet =
      keyword === "patternProperties" || keyword === "definitions"
        ? isFilled(schema[keyword])
        : schema[keyword] !== undefined;
    if (isSet && keyword !== "$schema") causes.push(forbidden(pointer.child(keyword), `${keyword} is not supported`));
  }
}

/** The first thing that keeps the server from reading a schema as structural at all, and so from most other checks. */
export function findUnsupported(schema: DecodedSchema): Unsupported | undefined {
  for (const keyword of FOREIGN) {
    if (keyword === "additionalItems" ? schema[keyword] !== undefined : isFilled(schema[keyword])) {
      return {
        detail: `OpenAPIV3Schema '${keyword === "$schema" ? "schema" : keyword}' is not supported`,
        path: [keyword],
      };
    }
  }
  if (schema[PRESERVE] === false)
    return { detail: `internal error: '${PRESERVE}' must be true or undefined`, path: [PRESERVE] };
  if (Array.isArray(schema.items) && schema.items.length > 0) {
    return { detail: "OpenAPIV3Schema 'items' must be a schema, but is an array", path: ["items"] };
  }
  for (const { schema: child, keyword, key } of subschemas(schema)) {
    const below = findUnsupported(child);
    if (below) return { ...below, path: [keyword, ...(key === undefined ? [] : [key]), ...below.path] };
  }
  return undefined;
}
