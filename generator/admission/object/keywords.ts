import { schemaRegex } from "../../cel/regex.ts";
import type { Json, JsonObject } from "../../common/json.ts";
import { isObject, jsonEquals } from "../../common/json.ts";
import type { Structural } from "../../crd/structural.ts";
import { formatChecker, formatInForce } from "../../kube/formats/index.ts";
import { codePointCount } from "../../kube/formats/text.ts";
import { GoStruct } from "../../kube/go-print.ts";
import { isInt64, isNumber, toInt64 } from "../../kube/numbers.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { append, describeCause } from "../causes.ts";
import type { FieldPointer } from "../field-pointer.ts";
import type { LocatedCause } from "../types.ts";
import type { Correlation } from "./correlation.ts";
import { KeywordCauses } from "./keyword-causes.ts";
import { BOUND_NAMES, BOUNDS, boundComplaint, isNearlyWhole, rangeOf, showNumber, truncate } from "./numbers.ts";

interface KeywordOptions {
  kubernetes: Kubernetes;
  /** The value's pairing with the stored one, which lets errors in unchanged parts through. */
  correlation?: Correlation | undefined;
  /**
   * The value is a schema's own `default`. The server judges those by a slightly different reading
   * of the schema: it keeps unknown formats, and gives an int-or-string no type.
   */
  isDefault?: boolean;
}

interface Pass {
  keywordCauses: KeywordCauses;
  origin: FieldPointer;
  kubernetes: Kubernetes;
  isDefault: boolean;
}

/** Checks a value against the OpenAPI keywords of a node and of those under it. */
export function checkKeywords(
  value: Json,
  node: Structural,
  origin: FieldPointer,
  { kubernetes, correlation, isDefault = false }: KeywordOptions,
): LocatedCause[] {
  const keywordCauses = new KeywordCauses(origin);
  check(value, node, origin, correlation, { keywordCauses, origin, kubernetes, isDefault });
  if (keywordCauses.causes.length < 2) return keywordCauses.causes;
  return [...new Map(keywordCauses.causes.map((cause) => [describeCause(cause), cause])).values()];
}

/**
 * Every check gives a score, which counts as the server does how much of the schema applied. Of the alternatives that
 * fail, the one with the highest score explains the failure.
 */
function check(
  value: Json,
  node: Structural,
  pointer: FieldPointer,
  correlation: Correlation | undefined,
  pass: Pass,
): number {
  const { keywordCauses } = pass;
  const before = keywordCauses.causes.length;
  let score = checkType(value, node, pointer, pass);
  if (value !== null) score += 4 + (hasCombinations(node) ? checkCombinations(value, node, pointer, pass) : 0);
  if (typeof value === "string") score += checkString(value, node, pointer, pass);
  else if (isNumber(value)) score += checkNumber(value, node, pointer, pass);
  else if (Array.isArray(value)) score += checkList(value, node, pointer, correlation, pass);
  if (node.enum.length > 0 && !isAllowed(value, node.enum)) keywordCauses.notAllowed(pointer, value, node.enum);
  if (typeof value === "object" && value !== null && !Array.isArray(value)) {
    score += checkObject(value, node, pointer, correlation, pass);
  }
  if (keywordCauses.causes.length > before && correlation?.unchanged) keywordCauses.causes.length = before;
  return score;
}

function formatOf(node: Structural, { kubernetes, isDefault }: Pass): string {
  return isDefault ? node.format : formatInForce(node, kubernetes);
}

function checkType(value: Json, node: Structural, pointer: FieldPointer, pass: Pass): number {
  const { keywordCauses } = pass;
  const isIntOrString = node.intOrString && !pass.isDefault;
  const expected = isIntOrString ? "integer,string" : node.type;
  const found = jsonTypeOf(value);
  if (value === null) {
    if (!expected || node.nullable) return 1;
    keywordCauses.wrongType(pointer, expected, found);
    return 0;
  }
  if (found === expected) return 2;
  const format = formatOf(node, pass);
  if (!expected && !format) return 0;
  const takesInteger = isIntOrString || expected === "integer";
  const isNumeric = takesInteger || expected === "number";
  if (found === "integer" && isNumeric) return 2;
  if (found === "number" && takesInteger && isNearlyWhole(Number(value))) return 2;
  if (found === "string" && isIntOrString) return 2;
  // Where there is a format, any string or list passes for any type but a numeric one.
  const isSequence = found === "string" || found === "array";
  if (format && isSequence && !isNumeric) return 2;
  const foundFormat = found === "integer" ? "int64" : found === "number" ? "float64" : "";
  if (format && !isSequence && format !== foundFormat) keywordCauses.wrongType(pointer, format, foundFormat);
  else keywordCauses.wrongType(pointer, expected, found);
  return 1;
}

function checkString(text: string, node: Structural, pointer: FieldPointer, pass: Pass): number {
  const { keywordCauses, kubernetes } = pass;
  const { minLength, maxLength } = node;
  if (maxLength !== undefined && text.length > maxLength && codePointCount(text) > maxLength) {
    keywordCauses.tooLong(pointer, maxLength);
  } else if (minLength !== undefined && codePointCount(text) < minLength) {
    keywordCauses.should(pointer, text, `be at least ${minLength} chars long`);
  } else if (node.pattern) {
    const complaint = patternComplaint(text, node.pattern, kubernetes);
    if (complaint) keywordCauses.should(pointer, text, complaint);
  }
  const hasFormat = node.format && formatChecker(formatOf(node, pass), kubernetes, pass.isDefault);
  if (hasFormat && !hasFormat(text, kubernetes)) keywordCauses.wrongType(pointer, node.format, text);
  return hasFormat ? 2 : 1;
}

function checkNumber(
  value: number | bigint,
  node: Structural,
  pointer: FieldPointer,
  { keywordCauses, kubernetes, isDefault }: Pass,
): number {
  const range = kubernetes.has("typedFormats") && (isDefault || !node.intOrString) ? rangeOf(node) : undefined;
  if (range && !range.holds(value)) keywordCauses.outOfRange(pointer, "Checked", range.name);
  for (const keyword of BOUNDS) {
    const bound = node[keyword];
    if (bound === undefined) continue;
    const isInRange = !range || range.holds(bound);
    if (!isInRange) keywordCauses.outOfRange(pointer, BOUND_NAMES[keyword], range.name);
    // An integer meets a bound that is cut to an integer, unless the bound is out of range.
    const given = isInRange && isInt64(value) ? toInt64(value) : Number(value);
    const limit = typeof given === "bigint" ? truncate(bound) : bound;
    if (keyword === "multipleOf" && limit <= 0) keywordCauses.uselessFactor(pointer, showNumber(limit));
    else {
      const complaint = boundComplaint(given, keyword, limit, node);
      if (complaint) keywordCauses.should(pointer, new GoStruct(showNumber(given)), complaint);
    }
  }
  return 2;
}

function checkList(
  list: Json[],
  node: Structural,
  pointer: FieldPointer,
  correlation: Correlation | undefined,
  pass: Pass,
): number {
  const { items, minItems, maxItems } = node;
  let score = 2;
  for (let index = 0; items && index < list.length; index++) {
    score += check(list[index] as Json, items, pointer.entry(index), correlation?.item(index), pass);
  }
  if (minItems !== undefined && list.length < minItems) {
    pass.keywordCauses.should(pointer, list.length, `have at least ${minItems} items`);
  }
  if (maxItems !== undefined && list.length > maxItems) pass.keywordCauses.tooMany(pointer, list.length, maxItems);
  return score;
}

function checkObject(
  object: JsonObject,
  node: Structural,
  pointer: FieldPointer,
  correlation: Correlation | undefined,
  pass: Pass,
): number {
  const { keywordCauses } = pass;
  const { minProperties, maxProperties, required } = node;
  const size = minProperties === undefined && maxProperties === undefined ? 0 : Object.keys(object).length;
  if (minProperties !== undefined && size < minProperties) {
    keywordCauses.should(pointer, size, `have at least ${minProperties} properties`);
  }
  if (maxProperties !== undefined && size > maxProperties) keywordCauses.tooMany(pointer, size, maxProperties);
  let score = 1;
  for (const key in object) {
    const property = node.properties.get(key);
    const child = property ?? node.values;
    if (child) {
      const isTypeField = pointer === pass.origin && (key === "apiVersion" || key === "kind");
      const paired = isTypeField ? undefined : correlation?.field(key);
      score += check(object[key] as Json, child, property ? pointer.child(key) : pointer.entry(key), paired, pass);
    } else if (node.allowsOtherKeys === false) {
      keywordCauses.forbiddenKey(pointer, key);
    }
  }
  for (let index = 0; index < required.length; index++) {
    const key = required[index] as string;
    if (!Object.hasOwn(object, key)) keywordCauses.missing(pointer, key);
  }
  return score;
}

interface Attempt {
  causes: LocatedCause[];
  score: number;
}

/** Nothing inside a combination is ratcheted by itself; the node that holds it is, as a whole. */
function attempt(value: Json, node: Structural, pointer: FieldPointer, pass: Pass): Attempt {
  const before = pass.keywordCauses.causes.length;
  const score = check(value, node, pointer, undefined, pass);
  return { causes: pass.keywordCauses.causes.splice(before), score };
}

const isValid = ({ causes }: Attempt): boolean => causes.length === 0;
const closest = (attempts: Attempt[]): Attempt =>
  attempts.reduce((best, next) => (next.score > best.score ? next : best));

export function hasCombinations({ allOf, anyOf, oneOf, not }: Structural): boolean {
  return not !== undefined || allOf.length + anyOf.length + oneOf.length > 0;
}

function checkCombinations(value: Json, node: Structural, pointer: FieldPointer, pass: Pass): number {
  const { allOf, anyOf, oneOf, not } = node;
  const { keywordCauses } = pass;
  const tryEach = (nodes: readonly Structural[]): Attempt[] => nodes.map((one) => attempt(value, one, pointer, pass));
  let score = 0;
  const adopt = (chosen: Attempt): void => {
    append(keywordCauses.causes, chosen.causes);
    score += chosen.score;
  };
  if (anyOf.length > 0) {
    const attempts: Attempt[] = [];
    for (const one of anyOf) {
      const tried = attempt(value, one, pointer, pass);
      attempts.push(tried);
      if (isValid(tried)) break;
    }
    const valid = attempts.find(isValid);
    if (!valid) keywordCauses.combination(pointer, "validate at least one schema (anyOf)");
    adopt(valid ?? closest(attempts));
  }
  if (oneOf.length > 0) {
    const attempts = tryEach(oneOf);
    const [valid, ...others] = attempts.filter(isValid);
    const found = valid ? `${others.length + 1} valid alternatives` : "none valid";
    if (!valid || others.length > 0)
      keywordCauses.combination(pointer, `validate one and only one schema (oneOf). Found ${found}`);
    if (others.length === 0) adopt(valid ?? closest(attempts));
  }
  const parts = tryEach(allOf);
  parts.forEach(adopt);
  if (!parts.every(isValid)) {
    keywordCauses.combination(
      pointer,
      `validate all the schemas (allOf)${parts.some(isValid) ? "" : ". None validated"}`,
    );
  }
  if (not && isValid(attempt(value, not, pointer, pass)))
    keywordCauses.combination(pointer, "not validate the schema (not)");
  return score;
}

function jsonTypeOf(value: Json): string {
  if (value === null) return "null";
  if (isNumber(value)) return isInt64(value) ? "integer" : "number";
  return Array.isArray(value) ? "array" : typeof value;
}

/** The server first converts the value to the type of each allowed one: 1.5 matches 1, and 97 matches "a". */
function isAllowed(value: Json, allowed: readonly Json[]): boolean {
  if (typeof value === "string" || typeof value === "boolean") return allowed.includes(value);
  if (!isNumber(value))
    return (isObject(value) || Array.isArray(value)) && allowed.some((one) => jsonEquals(value, one));
  const whole = isInt64(value) ? toInt64(value) : truncate(Number(value));
  return allowed.some((one) => {
    if (typeof one === "string") return isInt64(value) && one === characterFor(Number(value));
    return isNumber(one) && (isInt64(one) ? toInt64(one) === whole : Number(one) === Number(value));
  });
}

function characterFor(code: number): string {
  const isCharacter = code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return isCharacter ? String.fromCodePoint(code) : "\ufffd";
}

/** What follows "should" in the complaint about a string that misses its pattern. */
function patternComplaint(text: string, pattern: string, kubernetes: Kubernetes): string | undefined {
  const regex = schemaRegex(pattern, kubernetes);
  if (typeof regex === "string") return `match '${pattern}, but pattern is invalid: ${regex}'`;
  return regex.test(text) ? undefined : `match '${pattern}'`;
}
