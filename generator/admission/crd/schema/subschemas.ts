import type { FieldPointer } from "../../field-pointer.ts";
import { type DecodedSchema, type DecodedSpec, single } from "../decoded.ts";

export interface Subschema {
  schema: DecodedSchema;
  keyword: keyof DecodedSchema;
  /** Its name or index, under a keyword that holds several. */
  key: string | number | undefined;
}

const HOLD_ONE = ["not", "items", "additionalProperties", "additionalItems"] as const;
const HOLD_SEVERAL = [
  "allOf",
  "anyOf",
  "oneOf",
  "items",
  "properties",
  "patternProperties",
  "definitions",
  "dependencies",
] as const;

const HOLDERS = new Set<string>([...HOLD_ONE, ...HOLD_SEVERAL]);
const NONE: readonly Subschema[] = [];

const holdsSchemas = (keyword: string): boolean => HOLDERS.has(keyword);

/** The schemas directly inside one, under whichever keyword. */
export function subschemas(parent: DecodedSchema): readonly Subschema[] {
  if (!Object.keys(parent).some(holdsSchemas)) return NONE;
  const all: Subschema[] = [];
  for (const keyword of HOLD_ONE) {
    const schema = single(parent[keyword]);
    if (schema) all.push({ schema, keyword, key: undefined });
  }
  for (const keyword of HOLD_SEVERAL) {
    const held = parent[keyword];
    if (!held || (keyword === "items" && !Array.isArray(held))) continue;
    for (const [key, value] of Array.isArray(held) ? held.entries() : Object.entries(held)) {
      const schema = single(value);
      if (schema) all.push({ schema, keyword, key });
    }
  }
  return all;
}

export function placeOf({ keyword, key }: Subschema, parent: FieldPointer): FieldPointer {
  return key === undefined ? parent.child(keyword) : parent.child(keyword).entry(key);
}

export function isCombinator({ keyword }: Subschema): boolean {
  return keyword === "allOf" || keyword === "anyOf" || keyword === "oneOf" || keyword === "not";
}

/** A schema and all that are in it, however deep. */
export function everySchema(root: DecodedSchema): DecodedSchema[] {
  const all = [root];
  for (const parent of all) for (const { schema } of subschemas(parent)) all.push(schema);
  return all;
}

export function rootsOf({ versions = [] }: DecodedSpec): DecodedSchema[] {
  return versions.flatMap((version) => version.schema?.openAPIV3Schema ?? []);
}
