import { schemaRegex } from "../../../cel/regex.ts";
import { compareText, getOwn } from "../../../common/json.ts";
import type { Kubernetes } from "../../../kube/versions.ts";
import { describeCause, forbidden, invalid, required } from "../../causes.ts";
import type { FieldPointer } from "../../field-pointer.ts";
import type { LocatedCause } from "../../types.ts";
import { type DecodedSchema, isFilled, single } from "../decoded.ts";
import { isCombinator, placeOf, type Subschema, subschemas } from "./subschemas.ts";

interface Walk {
  causes: LocatedCause[];
  kubernetes: Kubernetes;
}

const EMBEDDED = "x-kubernetes-embedded-resource";
const PRESERVE = "x-kubernetes-preserve-unknown-fields";
const INT_OR_STRING = "x-kubernetes-int-or-string";

const DROPPED_WHEN_EMPTY = /^(?:enum|items|allOf|anyOf|oneOf|patternProperties|dependencies|definitions|\$ref)$/;

const WHERE_A_TYPE_IS_NEEDED = {
  root: "at the root",
  item: "for specified array items",
  field: "for specified object fields",
};

/** What may not stand inside `allOf`, `anyOf`, `oneOf` or `not`, by the word that the server has for its absence. */
const STRUCTURE_ONLY = {
  empty: ["type", "title", "description", "x-kubernetes-list-map-keys", "x-kubernetes-validations"],
  false: ["nullable", PRESERVE, EMBEDDED, INT_OR_STRING],
  undefined: ["default", "additionalProperties", "x-kubernetes-list-type", "x-kubernetes-map-type"],
} as const;

/** Checks that a schema is structural: types and shape are stated outside the logical keywords, and only there. */
export function checkStructure(root: DecodedSchema, pointer: FieldPointer, kubernetes: Kubernetes): LocatedCause[] {
  const walk: Walk = { causes: [], kubernetes };
  checkNode(root, pointer, "root", walk);
  for (const branch of subschemas(root).filter(isCombinator)) {
    checkDeclared(branch.schema, placeOf(branch, pointer), root, pointer, walk.causes);
  }
  return walk.causes.sort((a, b) => compareText(describeCause(a), describeCause(b)));
}

/** A cause at `type` if it is not the one that some other keyword needs. */
export function needsType(schema: DecodedSchema, type: string, pointer: FieldPointer, detail: string): LocatedCause[] {
  if (schema.type === type) return [];
  return [schema.type ? invalid(pointer.child("type"), schema.type, detail) : required(pointer.child("type"), detail)];
}

function checkNode(
  schema: DecodedSchema,
  pointer: FieldPointer,
  level: keyof typeof WHERE_A_TYPE_IS_NEEDED,
  walk: Walk,
): void {
  const { causes } = walk;
  if (schema.type === "array" && !single(schema.items))
    causes.push(required(pointer.child("items"), "must be specified"));
  if (schema[EMBEDDED]) checkEmbedded(schema, pointer, causes);
  else if (!schema.type && !schema[INT_OR_STRING] && !schema[PRESERVE]) {
    causes.push(required(pointer.child("type"), `must not be empty ${WHERE_A_TYPE_IS_NEEDED[level]}`));
  }
  for (const keyword of schema[INT_OR_STRING] ? ([PRESERVE, EMBEDDED] as const) : []) {
    if (schema[keyword])
      causes.push(invalid(pointer.child(keyword), true, `must be false if ${INT_OR_STRING} is true`));
  }
  if (level === "root") checkRoot(schema, pointer, walk);
  if (level === "root" || schema[EMBEDDED]) checkResourceFields(schema, pointer, causes);
  checkPattern(schema, pointer, walk);
  for (const child of subschemas(schema)) {
    if (!isCombinator(child))
      checkNode(child.schema, placeOf(child, pointer), child.keyword === "items" ? "item" : "field", walk);
    else if (!spellsIntOrString(schema, child, walk.kubernetes)) {
      checkBranch(child.schema, placeOf(child, pointer), walk, child.keyword === "allOf" && child.key === 0);
    }
  }
}

function checkEmbedded(schema: DecodedSchema, pointer: FieldPointer, causes: LocatedCause[]): void {
  causes.push(...needsType(schema, "object", pointer, `must be object if ${EMBEDDED} is true`));
  if (schema.additionalProperties !== undefined) {
    causes.push(forbidden(pointer.child("additionalProperties"), `must not be used if ${EMBEDDED} is set`));
  }
  if (!schema[PRESERVE] && !isFilled(schema.properties)) {
    causes.push(required(pointer.child("properties"), `must not be empty if ${EMBEDDED} is true without ${PRESERVE}`));
  }
}

function checkRoot(root: DecodedSchema, pointer: FieldPointer, { causes, kubernetes }: Walk): void {
  if (root.additionalProperties !== undefined)
    causes.push(forbidden(pointer.child("additionalProperties"), "must not be used at the root"));
  if (root.type) causes.push(...needsType(root, "object", pointer, "must be object at the root"));
  const metadata = getOwn(root.properties, "metadata");
  if (!metadata) return;
  const namesOnly = Object.keys(metadata.properties ?? {}).every((name) => name === "name" || name === "generateName");
  if (!namesOnly || !saysOnly(metadata, ["type", "default", "properties"], kubernetes)) {
    const detail = "must not specify anything other than name and generateName, but metadata is implicitly specified";
    causes.push(forbidden(pointer.child("properties").entry("metadata"), detail));
  }
}

function checkResourceFields(schema: DecodedSchema, pointer: FieldPointer, causes: LocatedCause[]): void {
  for (const [name, type] of Object.entries({ apiVersion: "string", kind: "string", metadata: "object" })) {
    const field = getOwn(schema.properties, name);
    if (field && field.type !== type) {
      causes.push(invalid(pointer.child("properties").entry(name).child("type"), field.type ?? "", `must be ${type}`));
    }
  }
}

function checkPattern({ pattern }: DecodedSchema, pointer: FieldPointer, { causes, kubernetes }: Walk): void {
  const regex = pattern ? schemaRegex(pattern, kubernetes) : undefined;
  if (typeof regex === "string") {
    causes.push(
      invalid(pointer.child("pattern"), pattern as string, `must be a valid regular expression, but isn't: ${regex}`),
    );
  }
}

/** Whether a schema has no keyword but these, aside from those that the server drops when it reads the structure. */
function saysOnly(schema: DecodedSchema, keywords: readonly string[], kubernetes: Kubernetes): boolean {
  return Object.entries(schema).every(([keyword, value]) => {
    if (keywords.includes(keyword)) return true;
    if (keyword === "example" || keyword === "externalDocs") return !kubernetes.has("structuralExamples");
    return !isFilled(value) && DROPPED_WHEN_EMPTY.test(keyword);
  });
}

/** From 1.31 the structural check overlooks `additionalProperties: false` in a branch, though objects are held to it. */
function isIgnoredFalse(branch: DecodedSchema, kubernetes: Kubernetes): boolean {
  return branch.additionalProperties === false && kubernetes.has("closedBranches");
}

/** `anyOf: [{type: integer}, {type: string}]`, on a node or in its first `allOf`, is the one place for a nested type. */
function spellsIntOrString({ anyOf = [] }: DecodedSchema, { keyword }: Subschema, kubernetes: Kubernetes): boolean {
  if (keyword !== "anyOf") return false;
  return (
    anyOf.map(({ type }) => type).join() === "integer,string" &&
    anyOf.length === 2 &&
    anyOf.every((one) =>
      saysOnly(one, isIgnoredFalse(one, kubernetes) ? ["type", "additionalProperties"] : ["type"], kubernetes),
    )
  );
}

function checkBranch(schema: DecodedSchema, pointer: FieldPointer, walk: Walk, maySpellIntOrString: boolean): void {
  const { causes, kubernetes } = walk;
  checkPattern(schema, pointer, walk);
  for (const [absence, keywords] of Object.entries(STRUCTURE_ONLY)) {
    for (const keyword of keywords) {
      const value = schema[keyword];
      if (keyword === "additionalProperties" && isIgnoredFalse(schema, kubernetes)) continue;
      if (absence === "undefined" ? value !== undefined : isFilled(value)) {
        causes.push(forbidden(pointer.child(keyword), `must be ${absence} to be structural`));
      }
    }
  }
  if (getOwn(schema.properties, "metadata")) {
    causes.push(forbidden(pointer.child("properties").entry("metadata"), "must not be specified in a nested context"));
  }
  for (const child of subschemas(schema)) {
    if (
      child.keyword === "additionalProperties" ||
      (maySpellIntOrString && spellsIntOrString(schema, child, kubernetes))
    )
      continue;
    checkBranch(child.schema, placeOf(child, pointer), walk, false);
  }
}

/** A field or items that a branch constrains must be declared outside it. The server asks this of the root's branches alone. */
function checkDeclared(
  branch: DecodedSchema,
  branchPlace: FieldPointer,
  schema: DecodedSchema,
  pointer: FieldPointer,
  causes: LocatedCause[],
): void {
  for (const child of subschemas(branch)) {
    const childPlace = placeOf(child, branchPlace);
    if (isCombinator(child)) checkDeclared(child.schema, childPlace, schema, pointer, causes);
    if (child.keyword !== "items" && child.keyword !== "properties") continue;
    const declared = child.keyword === "items" ? single(schema.items) : getOwn(schema.properties, String(child.key));
    if (declared) checkDeclared(child.schema, childPlace, declared, placeOf(child, pointer), causes);
    else
      causes.push({
        ...required(placeOf(child, pointer), `because it is defined in ${childPlace.field}`),
        path: childPlace.path,
      });
  }
}
