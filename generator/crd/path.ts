import { getOwn, isObject, type JsonPath } from "../common/json.ts";
import type { Schema } from "./types.ts";

export type SchemaStep = { kind: "property"; name: string } | { kind: "items" } | { kind: "values" };

/** The way from a version's root to a schema node, written `spec.requirements[].key`. */
export type SchemaPath = readonly SchemaStep[];

/** A `path` in a config, in which `**` stands for any number of steps. */
export type PathPattern = readonly (SchemaStep | { kind: "any" })[];

/** A step in a CRD document: `[]` is every item of a list, `[name=ID]` the items with that field. */
export type PathStep = PathPattern[number] | { kind: "select"; field: string; value: string };

export class PathSyntaxError extends Error {}

export const QUOTED = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"`;
export const PLAIN_NAME = String.raw`[^.[\]{}"\s]+`;
const STEP = new RegExp(
  String.raw`(?<dot>\.)?(?:(?<name>${PLAIN_NAME})|\[(?<quoted>${QUOTED})\]|(?<items>\[\])|(?<values>\{\})` +
    String.raw`|\[(?<field>[^=[\]"]+)=(?:(?<quotedValue>${QUOTED})|(?<value>[^[\]"]*))\])`,
  "y",
);
const IS_PLAIN_NAME = new RegExp(String.raw`^(?!\*\*$)${PLAIN_NAME}$`);

function stepOf(groups: Record<string, string | undefined>): PathStep {
  if (groups.name === "**") return { kind: "any" };
  if (groups.items) return { kind: "items" };
  if (groups.values) return { kind: "values" };
  if (groups.field) {
    const value = groups.quotedValue ? JSON.parse(groups.quotedValue) : groups.value;
    return { kind: "select", field: groups.field, value };
  }
  return { kind: "property", name: groups.quoted ? JSON.parse(groups.quoted) : groups.name };
}

function parseSteps(text: string): PathStep[] {
  if (text === "") throw new PathSyntaxError('a path cannot be empty; "." is the root');
  const steps: PathStep[] = [];
  for (let offset = text === "." ? 1 : 0; offset < text.length; offset = STEP.lastIndex) {
    STEP.lastIndex = offset;
    const groups = STEP.exec(text)?.groups;
    if (!groups || (groups.name && !groups.dot && offset > 0)) {
      throw new PathSyntaxError(
        `cannot read the path ${JSON.stringify(text)} from character ${offset + 1}: expected .name, [], {} or ["name"]`,
      );
    }
    steps.push(stepOf(groups));
  }
  return steps;
}

function withoutWildcard<Steps extends readonly PathStep[]>(steps: Steps): Steps {
  if (steps.every(({ kind }) => kind !== "any")) return steps;
  throw new PathSyntaxError('** stands only in a "path" of the config; a field of that name is written ["**"]');
}

/** Parses a patch's `at`. Throws a `PathSyntaxError`. */
export function parseDocumentPath(text: string): PathStep[] {
  return withoutWildcard(parseSteps(text));
}

/** Parses the path of one node. Throws a `PathSyntaxError`. */
export function parseSchemaPath(text: string): SchemaPath {
  return withoutWildcard(parsePathPattern(text)) as SchemaPath;
}

/** Parses a `path` of the config. Throws a `PathSyntaxError`. */
export function parsePathPattern(text: string): PathPattern {
  return parseSteps(text).map((step) => {
    if (step.kind !== "select") return step;
    throw new PathSyntaxError(
      `${formatPath([step])} picks items in the CRD document, which only a patch's "at" can do`,
    );
  });
}

function formatStep(step: PathStep, index: number): string {
  switch (step.kind) {
    case "any":
      return index === 0 ? "**" : ".**";
    case "items":
      return "[]";
    case "values":
      return "{}";
    case "select":
      return `[${step.field}=${/[[\]"]/.test(step.value) ? JSON.stringify(step.value) : step.value}]`;
    case "property":
      if (!IS_PLAIN_NAME.test(step.name)) return `[${JSON.stringify(step.name)}]`;
      return index === 0 ? step.name : `.${step.name}`;
  }
}

export function formatPath(path: readonly PathStep[]): string {
  return path.map(formatStep).join("") || ".";
}

export function childSchema(schema: Schema, step: SchemaStep): Schema | undefined {
  let child: unknown;
  if (step.kind === "items") child = schema.items;
  else if (step.kind === "values") child = schema.additionalProperties;
  else if (isObject(schema.properties)) child = getOwn(schema.properties, step.name);
  return isObject(child) ? (child as Schema) : undefined;
}

export function schemaAt(root: Schema, path: SchemaPath): Schema | undefined {
  return path.reduce<Schema | undefined>((schema, step) => schema && childSchema(schema, step), root);
}

/** Where a schema node stands in the CRD document. */
export function documentPathOf(versionIndex: number, path: SchemaPath): JsonPath {
  const keys = path.flatMap((step) => {
    if (step.kind === "property") return ["properties", step.name];
    return step.kind === "items" ? "items" : "additionalProperties";
  });
  return ["spec", "versions", versionIndex, "schema", "openAPIV3Schema", ...keys];
}

/** The schema node that a place in a CRD document belongs to, if it lies in a schema. */
export function schemaPathOf(documentPath: JsonPath): SchemaPath | undefined {
  if (documentPath[4] !== "openAPIV3Schema") return undefined;
  const steps: SchemaStep[] = [];
  for (let index = 5; index < documentPath.length; index++) {
    const [key, name] = documentPath.slice(index, index + 2);
    if (key === "items") steps.push({ kind: "items" });
    else if (key === "additionalProperties") steps.push({ kind: "values" });
    else if (key === "properties" && name !== undefined)
      steps.push({ kind: "property", name: String(documentPath[++index]) });
    else break;
  }
  return steps;
}

export function startsWithPath(path: readonly PathStep[], prefix: readonly PathStep[]): boolean {
  return formatPath(path.slice(0, prefix.length)) === formatPath(prefix);
}

/** `domains[0].labels[2]` */
export function formatJsonPath(path: JsonPath): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step)).join("");
}

export function startsWith(path: JsonPath, prefix: JsonPath): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index]);
}

export function samePath(a: JsonPath, b: JsonPath): boolean {
  return a.length === b.length && startsWith(a, b);
}

/** The node of a place in an object. A map's key looks like a field there, unless `isKey` tells it apart. */
export function stepsOfPlace(place: JsonPath, isKey = (_name: string): boolean => false): SchemaPath {
  return place.map((step) => {
    if (typeof step === "number") return { kind: "items" };
    return isKey(step) ? { kind: "values" } : { kind: "property", name: step };
  });
}
