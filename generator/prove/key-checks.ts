import { Language, patternLanguage } from "../analysis/automata/index.ts";
import { walkExpr } from "../cel/ast.ts";
import { stringifyJson } from "../common/json.ts";
import type { RuleOrigin } from "../config/rule-origin.ts";
import { schemaAt } from "../crd/path.ts";
import { ParsedRule, ruleName } from "../crd/rules.ts";
import { whyNeverRun } from "../crd/sites.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import type { acceptedBy } from "./key-languages.ts";
import { type LabelSite, otherRules } from "./label-sites.ts";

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
}

/** The longest key that Karpenter's requirements take. Nothing is claimed of longer ones. */
const LONGEST_KEY = 316;
const OPAQUE_KEYWORDS = ["format", "allOf", "anyOf", "oneOf", "not"] as const;

function keywordChecks(schema: Schema): KeyCheck[] {
  const { pattern, minLength = 0, maxLength = LONGEST_KEY } = schema;
  const check = (keyword: keyof Schema, accepted: KeyCheck["accepted"]): KeyCheck[] =>
    schema[keyword] === undefined
      ? []
      : [{ name: keyword, text: `${keyword} ${stringifyJson(schema[keyword])}`, accepted }];
  return [
    ...check("pattern", () => patternLanguage(pattern ?? "")),
    ...check("enum", () => Language.of(...(schema.enum ?? []).map(String))),
    ...(minLength > 1 ? check("minLength", () => Language.sized(Number(minLength))) : []),
    ...(maxLength < LONGEST_KEY ? check("maxLength", () => Language.sized(0, Number(maxLength))) : []),
    ...OPAQUE_KEYWORDS.flatMap((keyword) => check(keyword, () => undefined)),
  ];
}

function mentions(rule: ValidationRule, field: string): boolean {
  const { expr } = new ParsedRule(rule);
  let found = false;
  if (expr) {
    walkExpr(expr, (node) => {
      found ||= node.kind === "select" && node.field === field;
    });
  }
  return found;
}

/** All that has a say about the keys at a site: its keywords and rules, and the rules above that read its field. */
export function keyChecks(site: LabelSite, accepts: typeof acceptedBy): KeyCheck[] {
  const { schema, shape, path, origins } = site;
  const root = site.version.schema;
  const keywords = shape === "string" ? keywordChecks(schema) : [];
  if (whyNeverRun(site)) return keywords;
  const ruleCheck = (rule: ValidationRule, text: string, accepted: KeyCheck["accepted"]): KeyCheck => ({
    name: ruleName(rule),
    text,
    origin: origins.get(rule),
    accepted,
  });
  const own = (schema["x-kubernetes-validations"] ?? [])
    .filter((rule) => origins.get(rule)?.kind !== "named")
    .map((rule) => ruleCheck(rule, `${shape} ${rule.rule}`, () => accepts(rule.rule, shape)));
  const field = path.findLast((step) => step.kind === "property")?.name ?? "";
  const above = path.flatMap((_, depth) =>
    otherRules(site, schemaAt(root, path.slice(0, depth)) ?? {})
      .filter((rule) => mentions(rule, field))
      .map((rule) => ruleCheck(rule, `${path.length - depth} above ${rule.rule}`, () => undefined)),
  );
  return [...own, ...keywords, ...above];
}
