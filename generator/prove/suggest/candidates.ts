import { valueClues } from "../../analysis/clues.ts";
import { readsOf } from "../../analysis/reads.ts";
import { getOwn, isObject, type Json, type JsonObject, stringifyJson } from "../../common/json.ts";
import type { VersionModel } from "../../crd/model.ts";
import { childSchema, type SchemaPath } from "../../crd/path.ts";
import { ParsedRule } from "../../crd/rules.ts";
import type { SchemaSite } from "../../crd/sites.ts";
import type { Structural } from "../../crd/structural.ts";
import type { Schema, ValidationRule } from "../../crd/types.ts";
import { structuralAt } from "../../crd/walk.ts";
import type { VersionOptions } from "../../kube/versions.ts";
import { fullListsRequests } from "../../synthesis/full-lists.ts";
import { objectBuilder, type Placed } from "../../synthesis/objects.ts";
import { type Request, requestsOf } from "../../synthesis/requests.ts";
import { ruleRequests } from "../../synthesis/rule-search.ts";
import { type Keyword, keywordCheck, withKeyword } from "../keywords.ts";

const BESIDE_RULES = ["x-kubernetes-list-type", "x-kubernetes-list-map-keys", "pattern", "minimum", "maximum"];
const MAX_VALUES_TRIED = 400;
const MAX_VALUES_SENT = 4;
/** Nobody reads a longer value. It has room for the 32,768 characters of a condition's message. */
const MAX_VALUE_LENGTH = 40_000;

/** A small valid object, which the cases of its version start from. */
export function baseOf(version: VersionModel, options: VersionOptions): JsonObject {
  const builder = objectBuilder(version, options);
  const placed = ["spec", "metadata"].flatMap((name) => builder.withSample([{ kind: "property", name }]) ?? []);
  const { apiVersion, crd } = version;
  return { apiVersion, kind: crd.kind, metadata: { name: "example" }, ...placed[0]?.object };
}

function overlaid(base: Json | undefined, value: Json): Json {
  if (!isObject(base) || !isObject(value)) return value;
  const fields = Object.entries(value).map(([key, field]) => [key, overlaid(getOwn(base, key), field)]);
  return { ...base, ...Object.fromEntries(fields) };
}

/** Each request laid over the base, and then as it is. */
export function* onBase(base: JsonObject, requests: Iterable<Request>): Generator<Request> {
  const lay = (object: JsonObject): JsonObject => overlaid(base, object) as JsonObject;
  for (const request of requests) {
    const { object, old } = request;
    const laid = { ...request, object: lay(object), ...(old && { old: lay(old) }) };
    yield laid;
    if (stringifyJson(laid).length > stringifyJson(request).length) yield request;
  }
}

/** A node with no other fields than its required ones and these, and with no checks of the whole. */
function withFields(schema: Schema, names: readonly string[]): Schema {
  const { "x-kubernetes-validations": _rules, oneOf: _oneOf, anyOf: _anyOf, ...rest } = schema;
  if (!schema.properties) return rest;
  const kept = [...(schema.required ?? []), ...names].flatMap((name) => {
    const field = childSchema(schema, { kind: "property", name });
    return field ? [[name, field]] : [];
  });
  return { ...rest, properties: Object.fromEntries(kept) };
}

/** A version with nothing but the way to one node. A search in it takes no longer for all else that the CRD has. */
function sliceTo({ version, path }: SchemaSite, node: Schema): VersionModel {
  const slice = (schema: Schema, [step, ...rest]: SchemaPath): Schema => {
    if (!step) return node;
    const [outer, inner] = [withFields(schema, []), slice(childSchema(schema, step) as Schema, rest)];
    if (step.kind === "property") return { ...outer, properties: { ...outer.properties, [step.name]: inner } };
    return { ...outer, [step.kind === "items" ? "items" : "additionalProperties"]: inner };
  };
  return version.withSchemaAt([], slice(version.schema, path));
}

/** A rule's node with that rule alone, and only the fields that it reads. */
export function nodeFor(rule: ParsedRule, { version, path, schema }: SchemaSite): Schema {
  const reads = readsOf(rule, structuralAt(version.root, path) as Structural, path.length === 0);
  const readsAll = reads.some(({ reference }) => reference.path.length < 2);
  const names = reads.map(({ reference }) => String(reference.path[1]));
  return { ...(readsAll ? schema : withFields(schema, names)), "x-kubernetes-validations": [rule.written] };
}

/** A node without those keywords, of its own or of its parts, that the server lets fail beside a rule. */
function lenient(schema: Schema, depth: number): Schema {
  const kept: Schema = Object.fromEntries(Object.entries(schema).filter(([key]) => !BESIDE_RULES.includes(key)));
  if (depth === 0) return kept;
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [name, lenient(field, depth - 1)]);
  return {
    ...kept,
    ...(schema.items && { items: lenient(schema.items, depth - 1) }),
    ...(schema.properties && { properties: Object.fromEntries(fields) }),
  };
}

function* firstOf<T>(count: number, all: Iterable<T>): Generator<T> {
  let left = count;
  for (const one of all) {
    yield one;
    if (--left === 0) return;
  }
}

/** Requests that are found at once in a slice of the schema, and those that take a search in the whole of it. */
export interface Candidates {
  quick(): Iterable<Request>;
  thorough(): Iterable<Request>;
}

/**
 * Requests that may give `aim` a result, in the place of the rule `real`. Some rules fail only together with another,
 * such as a second one about the same list's duplicates.
 */
export function ruleCandidates(
  site: SchemaSite,
  real: ValidationRule,
  aim: ValidationRule,
  passes: boolean,
  options: VersionOptions,
): Candidates {
  const { version, path, schema } = site;
  const rule = new ParsedRule(aim);
  const requestsIn = (version: VersionModel): Generator<Request> =>
    ruleRequests({ version, path, rule }, passes, options);
  return {
    *quick() {
      const node = nodeFor(rule, site);
      const slice = sliceTo(site, node);
      if (!passes) yield* fullListsRequests({ ...site, version: slice, schema: node }, rule, options);
      yield* firstOf(2, requestsIn(slice));
    },
    *thorough() {
      if (!passes) yield* fullListsRequests(site, rule, options);
      const rules = schema["x-kubernetes-validations"]?.map((other) => (other === real ? aim : other)) ?? [];
      yield* requestsIn(version.withSchemaAt(path, { ...schema, "x-kubernetes-validations": rules }));
      yield* requestsIn(version.withSchemaAt(path, { ...lenient(schema, 1), "x-kubernetes-validations": [aim] }));
    },
  };
}

/** Values for a keyword's node that pass a test, those first that the rest of the node takes. */
function valuesFor(
  site: SchemaSite,
  keyword: Keyword,
  test: (value: Json) => boolean,
  options: VersionOptions,
): Json[] {
  const loose = withKeyword(site.schema, keyword, undefined);
  const { solver, root } = objectBuilder(sliceTo(site, loose), options);
  const node = structuralAt(root, site.path);
  if (!node) return [];
  const named = [keyword.value].flat();
  const clues = keyword.name === "pattern" ? { ...valueClues(), patterns: named.map(String) } : valueClues(...named);
  const unusual = named.flatMap((one) => (typeof one === "string" ? [] : Number(one) + 1));
  const tried = [...(keyword.name === "enum" ? [...named, ...unusual] : [])];
  const passing: Json[] = [];
  for (const source of [tried, solver.samples.candidates(node, clues, undefined)]) {
    for (const value of firstOf(MAX_VALUES_TRIED, source)) {
      if (!test(value) || stringifyJson(value).length > MAX_VALUE_LENGTH) continue;
      if (solver.isValid(node, value)) return [value, ...passing.slice(0, MAX_VALUES_SENT)];
      passing.push(value);
    }
  }
  return passing.slice(0, MAX_VALUES_SENT);
}

/** Requests in which a keyword passes or fails, and its mutant, if one is given, does the opposite. */
export function keywordCandidates(
  site: SchemaSite,
  keyword: Keyword,
  mutant: { keyword?: Keyword | undefined } | undefined,
  passes: boolean,
  options: VersionOptions,
): Candidates {
  const { version, path, schema } = site;
  const [real, other] = [keyword, mutant?.keyword].map((one) => one && keywordCheck(schema, one, options));
  const test = (value: Json): boolean =>
    real?.(value)?.length === Number(!passes) && (!mutant || Boolean(other?.(value)?.length) === passes);
  const field: SchemaPath = [...path, { kind: "property", name: String(keyword.value) }];
  const loose = withKeyword(schema, keyword, undefined);
  let values: Json[] | undefined;
  function* requestsIn(within: VersionModel): Generator<Request> {
    const builder = objectBuilder(within, options);
    const requests = (example: Placed | undefined): Request[] =>
      example ? requestsOf(example, version.hasStatus) : [];
    if (keyword.name === "required")
      return yield* requests(passes ? builder.withSample(field) : builder.without(field));
    values ??= valuesFor(site, keyword, test, options);
    for (const value of values) yield* requests(builder.withValueLike(path, value, test));
  }
  return {
    quick: () => requestsIn(sliceTo(site, loose)),
    thorough: () => (values?.length === 0 ? [] : requestsIn(version.withSchemaAt(path, loose))),
  };
}
