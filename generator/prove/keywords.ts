import { judgeValue } from "../admission/index.ts";
import type { LocatedCause } from "../admission/types.ts";
import { isObject, type Json, type JsonPath, stringifyJson, valueAt } from "../common/json.ts";
import { truncate } from "../common/wording.ts";
import { withField } from "../crd/documents.ts";
import { childSchema, samePath } from "../crd/path.ts";
import type { SchemaSite } from "../crd/sites.ts";
import { isResourceField } from "../crd/structural.ts";
import type { Schema } from "../crd/types.ts";
import { isNumber } from "../kube/numbers.ts";
import type { VersionOptions } from "../kube/versions.ts";

const isText = (value: Json): boolean => typeof value === "string";

/** The keywords that are counted, each with the values that it says anything about. */
const APPLIES = {
  enum: (): boolean => true,
  pattern: isText,
  minLength: isText,
  maxLength: isText,
  minimum: isNumber,
  maximum: isNumber,
  minItems: Array.isArray,
  maxItems: Array.isArray,
  minProperties: isObject,
  maxProperties: isObject,
  required: isObject,
};
const MAX_SHOWN = 50;

/** One keyword of a node. `required` is one for each of its fields, and its `value` is that field's name. */
export interface Keyword {
  name: keyof typeof APPLIES;
  value: Json;
}

interface KeywordMutant {
  /** Such as "as 6". */
  change: string;
  /** Undefined where it is gone. */
  keyword: Keyword | undefined;
}

/** Those that a value can fail: a size is never below 0, and a field with a default is never missing. */
export function keywordsAt({ schema, path }: SchemaSite): Keyword[] {
  const isAlwaysThere = (name: string): boolean =>
    (path.length === 0 && isResourceField(name)) ||
    childSchema(schema, { kind: "property", name })?.default !== undefined;
  return (Object.keys(APPLIES) as Keyword["name"][]).flatMap((name): Keyword[] => {
    const value = valueAt(schema, [name]) ?? "";
    if (name === "required") {
      const fields = Array.isArray(value) ? [...new Set(value.map(String))] : [];
      return fields.filter((field) => !isAlwaysThere(field)).map((field) => ({ name, value: field }));
    }
    const isIdle = value === "" || (value === 0 && /^min[A-Z]/.test(name)) || stringifyJson(value) === "[]";
    return isIdle ? [] : [{ name, value }];
  });
}

const shown = (value: Json): string => truncate(stringifyJson(value), MAX_SHOWN);

/** How a report refers to it. */
export function keywordName({ name, value }: Keyword): string {
  return name === "required" ? `required field ${shown(value)}` : `${name} ${shown(value)}`;
}

/** The place that a keyword blames, given that of its node's value. */
export function blamedPlace({ name, value }: Keyword, at: JsonPath): JsonPath {
  return name === "required" ? [...at, String(value)] : at;
}

/** A node with another keyword in place of one, or with none. */
export function withKeyword(schema: Schema, { name, value }: Keyword, other: Keyword | undefined): Schema {
  const written = name === "required" ? schema.required?.filter((field) => field !== value) : other?.value;
  return withField(schema as Record<string, Json>, name, written) as Schema;
}

/** What one keyword holds against a value, whatever else does. Undefined if it says nothing of such a value. */
export function keywordCheck(
  { exclusiveMinimum = false, exclusiveMaximum = false }: Schema,
  { name, value: limit }: Keyword,
  options: VersionOptions,
): (value: Json) => LocatedCause[] | undefined {
  const alone = {
    [name]: name === "required" ? [limit] : limit,
    exclusiveMinimum,
    exclusiveMaximum,
    "x-kubernetes-preserve-unknown-fields": true,
  };
  return (value) => (value !== null && APPLIES[name](value) ? judgeValue(alone, value, options) : undefined);
}

/** Whether a keyword's own cause is among those of an object. Ratcheting or another keyword may have kept it out. */
export function isAmong(own: LocatedCause, at: JsonPath, causes: readonly LocatedCause[]): boolean {
  const complaint = ({ message }: LocatedCause): string => message.replace(/^.* in body /s, "");
  return causes.some((cause) => samePath(cause.path, at) && complaint(cause) === complaint(own));
}

/** Every way to drop a value of an enum, move a bound by one, or delete the keyword. */
export function keywordMutants({ name, value }: Keyword): KeywordMutant[] {
  const deleted = { change: "deleted", keyword: undefined };
  if (Array.isArray(value) && value.length > 1) {
    const shorter = value.flatMap((one, index) =>
      one === null ? [] : { change: `without ${shown(one)}`, keyword: { name, value: value.toSpliced(index, 1) } },
    );
    return [...shorter, deleted];
  }
  if (typeof value !== "number" || !Number.isSafeInteger(Math.trunc(value) + 1)) return [deleted];
  const isSize = !name.endsWith("imum");
  const moved = [value - 1, value + 1].filter((bound) => bound >= 0 || !isSize);
  return moved.map((bound) => ({ change: `as ${bound}`, keyword: { name, value: bound } }));
}
