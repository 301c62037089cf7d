import { type Json, stringifyJson } from "../common/json.ts";
import { escapeProperty } from "../crd/cel-names.ts";
import { ParsedRule } from "../crd/rules.ts";
import { type Structural, structuralOf } from "../crd/structural.ts";
import type { Schema } from "../crd/types.ts";
import { isTypedFormat } from "../crd/walk.ts";

class Untranslatable extends Error {}

const SIZED = { Length: "string", Items: "array", Properties: "object" };

function refuse(): never {
  throw new Untranslatable();
}

const all = (terms: readonly string[]): string => `(${terms.join(" && ") || "true"})`;
const any = (terms: readonly string[]): string => `(${terms.join(" || ") || "true"})`;

/** Keywords count a null as present, and rules as absent. */
function fieldOf(holder: Structural, name: string, subject: string): [string, Structural] {
  const node = holder.properties.get(name);
  return node && !node.nullable ? [`${subject}.${escapeProperty(name) ?? refuse()}`, node] : refuse();
}

function membership(values: readonly Json[], { type }: Structural, subject: string): string {
  const fits = (value: Json): boolean =>
    type === "integer" ? Number.isSafeInteger(value) : type === "string" && typeof value === "string";
  return values.every(fits) ? `${subject} in ${stringifyJson(values)}` : refuse();
}

function term(key: string, keywords: Structural, node: Structural, subject: string): string {
  const each = (branches: readonly Structural[]): string[] => branches.map((one) => translate(one, node, subject));
  const [, end, unit] = /^(min|max)(imum|Length|Items|Properties)$/.exec(key) ?? [];
  if (end) {
    const bound = Number(keywords[key as "minimum"]);
    const isSize = unit !== "imum";
    const isFit = isSize ? node.type === SIZED[unit as "Items"] : node.type === "integer" || node.type === "number";
    if (!isFit || !Number.isSafeInteger(bound) || (node.type === "object" && !node.values)) refuse();
    const isStrict = !isSize && (end === "min" ? keywords.exclusiveMinimum : keywords.exclusiveMaximum);
    return `${subject}${isSize ? ".size()" : ""} ${end === "min" ? ">" : "<"}${isStrict ? "" : "="} ${bound}`;
  }
  switch (key) {
    case "exclusiveMinimum":
    case "exclusiveMaximum":
      return "true";
    case "enum":
      return keywords.enum.length > 0 ? membership(keywords.enum, node, subject) : "true";
    case "pattern":
      return node.type === "string" ? `${subject}.matches(${stringifyJson(keywords.pattern)})` : refuse();
    case "required":
      return all(keywords.required.map((name) => `has(${fieldOf(node, name, subject)[0]})`));
    case "properties":
      return all(
        Array.from(keywords.properties, ([name, inner]) => {
          const [field, child] = fieldOf(node, name, subject);
          return any([`!has(${field})`, translate(inner, child, field)]);
        }),
      );
    case "allOf":
      return all(each(keywords.allOf));
    case "anyOf":
      return any(each(keywords.anyOf));
    case "oneOf": {
      const branches = each(keywords.oneOf);
      return any(
        branches.map((_, chosen) => all(branches.map((text, index) => (index === chosen ? text : `!${text}`)))),
      );
    }
    case "not":
      return keywords.not ? `!${translate(keywords.not, node, subject)}` : "true";
    default:
      return refuse();
  }
}

function translate(keywords: Structural, node: Structural, subject: string): string {
  if (isTypedFormat(node.format) || node.intOrString) refuse();
  return all(Object.keys(keywords.schema).map((key) => term(key, keywords, node, subject)));
}

/** A rule that is true of a node's value just when it passes these keywords, null aside. None if CEL cannot say that. */
export function ruleOfKeywords(keywords: Schema, node: Structural): ParsedRule | undefined {
  try {
    return new ParsedRule({ rule: translate(structuralOf(keywords), node, "self") });
  } catch (thrown) {
    if (thrown instanceof Untranslatable) return undefined;
    throw thrown;
  }
}
