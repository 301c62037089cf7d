import { Language, patternLanguage } from "../analysis/automata/index.ts";
import { rulesReading } from "../analysis/visibility.ts";
import { walkExpr } from "../cel/ast.ts";
import { stringLiteral } from "../cel/membership.ts";
import type { PolicySet } from "../cluster/policies/set.ts";
import { isObject, type Json, stringifyJson } from "../common/json.ts";
import type { RuleOrigin } from "../config/rule-origin.ts";
import { childSchema, type SchemaPath, schemaAt } from "../crd/path.ts";
import { ParsedRule, ruleName } from "../crd/rules.ts";
import { whyNeverRun } from "../crd/sites.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import type { acceptedBy } from "./key-languages.ts";
import type { LabelSite } from "./label-sites.ts";

/** A rule or keyword that may refuse a key. */
export interface KeyCheck {
  /** How a message names it. Checks of one name mostly mean the same. */
  name: string;
  /** Equal for checks that surely mean the same. */
  text: string;
  /** For a rule that the config adds. */
  origin?: RuleOrigin | undefined;
  /** The keys that pass; none where that cannot be worked out. */
  accepted(): Language | undefined;
  /** The strings that it names, which are the keys to try where `accepted` gives none. */
  mentioned(): string[];
}

/** The longest key that Karpenter's requirements take. Nothing is claimed of longer ones. */
const LONGEST_KEY = 316;
const COMBINATIONS = ["allOf", "anyOf", "oneOf", "not"] as const;

function stringsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  if (isObject(value)) return Object.entries(value).flatMap(([key, field]) => [key, ...stringsIn(field)]);
  return typeof value === "string" ? [value] : [];
}

function keywordCheck(
  schema: Schema,
  keyword: keyof Schema,
  place: string,
  accepted?: KeyCheck["accepted"],
): KeyCheck[] {
  const value = schema[keyword] as Json | undefined;
  if (value === undefined) return [];
  const text = `${place} ${keyword} ${stringifyJson(value)}`;
  return [
    { name: `keyword ${keyword}`, text, accepted: accepted ?? (() => undefined), mentioned: () => stringsIn(value) },
  ];
}

function stringChecks(schema: Schema): KeyCheck[] {
  const { pattern = "", minLength = 0, maxLength = LONGEST_KEY } = schema;
  const check = (keyword: keyof Schema, accepted?: KeyCheck["accepted"]): KeyCheck[] =>
    keywordCheck(schema, keyword, "string", accepted);
  return [
    ...check("pattern", () => patternLanguage(pattern)),
    ...check("enum", () => Language.of(...(schema.enum ?? []).map(String))),
    ...(minLength > 1 ? check("minLength", () => Language.sized(Number(minLength))) : []),
    ...(maxLength < LONGEST_KEY ? check("maxLength", () => Language.sized(0, Number(maxLength))) : []),
    ...(["format", ...COMBINATIONS] as const).flatMap((keyword) => check(keyword)),
  ];
}

/** Whether a branch of `allOf` or its like says anything of the node at a path. */
function reaches(branch: unknown, path: SchemaPath): boolean {
  if (Array.isArray(branch)) return branch.some((one) => reaches(one, path));
  const [step, ...rest] = path;
  if (!isObject(branch)) return false;
  if (!step || branch.enum !== undefined) return true;
  const below = step.kind === "values" ? Object.values(branch.properties ?? {}) : childSchema(branch as Schema, step);
  return reaches(below, rest) || COMBINATIONS.some((keyword) => reaches(branch[keyword], path));
}

/** The keywords of a map, or of a node above the keys, that reach them. */
function outerChecks(schema: Schema, rest: SchemaPath, place: string): KeyCheck[] {
  const keywords = COMBINATIONS.filter((keyword) => reaches(schema[keyword], rest));
  return (["enum", ...keywords] as const).flatMap((keyword) => keywordCheck(schema, keyword, place));
}

function literalsOf(rule: ValidationRule): string[] {
  const { expr } = new ParsedRule(rule);
  const found: string[] = [];
  if (expr) walkExpr(expr, (node) => void found.push(...stringsIn(stringLiteral(node))));
  return found;
}

/** All that has a say about the keys of a new object at a site: the keywords and rules there, and those above. */
export function keyChecks(site: LabelSite, accepts: typeof acceptedBy): KeyCheck[] {
  const { schema, shape, path, origins, version } = site;
  const placeAt = (depth: number): string => `${shape} ${path.length - depth} above`;
  const keywords = [
    ...(shape === "string" ? stringChecks(schema) : outerChecks(schema, [], shape)),
    ...path.flatMap((_, depth) =>
      outerChecks(schemaAt(version.schema, path.slice(0, depth)) ?? {}, path.slice(depth), placeAt(depth)),
    ),
  ];
  const runs = (depth: number): boolean => !whyNeverRun({ ...site, path: path.slice(0, depth) });
  const ruleCheck = (rule: ValidationRule, depth: number): KeyCheck[] => {
    const origin = origins.get(rule);
    // The rules of `enforceValues` read a key only to find its values.
    if (origin?.kind === "named" && origin.entry.at[0] === "domains") return [];
    const accepted = (): Language | undefined => (depth === path.length ? accepts(rule.rule, shape) : undefined);
    return [
      {
        name: ruleName(rule),
        text: `${placeAt(depth)} ${rule.rule}`,
        origin,
        accepted,
        mentioned: () => literalsOf(rule),
      },
    ];
  };
  const above = rulesReading(version.root, path).filter(
    ({ rule, depth }) => depth < path.length && runs(depth) && (!rule.usesOldSelf || rule.written.optionalOldSelf),
  );
  const own = runs(path.length) ? (schema["x-kubernetes-validations"] ?? []) : [];
  return [
    ...own.flatMap((rule) => ruleCheck(rule, path.length)),
    ...keywords,
    ...above.flatMap(({ rule, depth }) => ruleCheck(rule.written, depth)),
  ];
}

/** A policy may read anything, so each that can deny an object of the site's kind counts, and none is decided. */
export function policyChecks({ version }: LabelSite, policies: PolicySet | undefined): KeyCheck[] {
  return (policies?.on(version.crd) ?? [])
    .filter(({ bindings }) => bindings.some(({ spec }) => spec.validationActions?.includes("Deny")))
    .map(({ name, spec }) => ({
      name: `policy ${name}`,
      text: `policy ${name} on ${version.crd.kind}`,
      accepted: () => undefined,
      mentioned: () => stringsIn([spec.variables, spec.validations]).flatMap((rule) => literalsOf({ rule })),
    }));
}
