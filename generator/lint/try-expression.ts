import { costOf, EXPRESSION_BUDGET } from "../admission/crd/cost/estimate.ts";
import { type FieldPointer, ROOT } from "../admission/field-pointer.ts";
import { Evaluator, ruleTypes, ruleVariables } from "../analysis/evaluation.ts";
import { asJudged, explainCondition, pairAt } from "../analysis/explain.ts";
import { jsonOfValue } from "../analysis/value-json.ts";
import { check } from "../cel/check.ts";
import { formatType } from "../cel/checker/unify.ts";
import { parse } from "../cel/parse.ts";
import { plan } from "../cel/plan.ts";
import { CelError } from "../cel/values.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { isObject, type Json } from "../common/json.ts";
import type { Declared } from "../crd/cel-types.ts";
import { childValue } from "../crd/documents.ts";
import type { SchemaPath } from "../crd/path.ts";
import { ParsedRule } from "../crd/rules.ts";
import type { NodeSite } from "../crd/sites.ts";
import type { Crd, ValidationRule } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { compileAdvice } from "./compile-error.ts";
import { findBounds } from "./cost/bounds.ts";
import { costOnce, locationOf, type SiteExpression } from "./cost/expressions.ts";
import { costHint } from "./cost/hint.ts";
import { withKeysIndexed } from "./cost/map-keys.ts";

/** The expression's value, or its error, at one place of an object. */
export interface Evaluation {
  field: string;
  value?: Json;
  error?: string;
  /** The parts that made it false, or made it fail. */
  because?: string[];
}

/** Each place in a value that a schema path leads to. As in the server, a null is not looked at. */
function placesOf(value: Json | undefined, [step, ...rest]: SchemaPath, pointer: FieldPointer): FieldPointer[] {
  if (value === undefined || value === null) return [];
  if (!step) return [pointer];
  if (step.kind === "property") return placesOf(childValue(value, step.name), rest, pointer.child(step.name));
  const keys = Array.isArray(value) ? [...value.keys()] : isObject(value) ? Object.keys(value) : [];
  return keys.flatMap((key) => placesOf(childValue(value, key), rest, pointer.entry(key)));
}

/** An expression of any type, compiled as if it were a rule on a node. */
export class TriedExpression {
  readonly #expression: SiteExpression;
  readonly #kubernetes: Kubernetes;
  readonly #evaluator: Evaluator;

  private constructor(expression: SiteExpression, kubernetes: Kubernetes) {
    this.#expression = expression;
    this.#kubernetes = kubernetes;
    this.#evaluator = new Evaluator(kubernetes);
  }

  static compile(
    rule: ValidationRule,
    site: NodeSite,
    self: Declared,
    kubernetes: Kubernetes,
  ): TriedExpression | Diagnostic {
    const parsed = parse(rule.rule, kubernetes);
    const refuse = (message: string): Diagnostic =>
      error("rule-compile", message, compileAdvice(rule.rule, { rule, self }, kubernetes));
    if (!parsed.ok) return refuse(parsed.message);
    const checked = check(parsed, ruleTypes(rule, self));
    if (!checked.ok) return refuse(checked.message);
    const program = plan(checked);
    if (!program.ok) return refuse(program.message);
    const ruleSite = { ...site, rule: new ParsedRule(rule), expr: parsed.expr, ruleAt: [] };
    const expression = {
      site: ruleSite,
      which: "rule" as const,
      pointer: ROOT,
      checked,
      self,
      location: locationOf(site),
    };
    return new TriedExpression(expression, kubernetes);
  }

  get estimate(): { type: string; cost: bigint; total: bigint } {
    const expression = this.#expression;
    const type = formatType(expression.checked.type).replaceAll("selfType", "self");
    return { type, cost: costOnce(expression, this.#kubernetes), total: costOf(expression, this.#kubernetes) };
  }

  costWarnings(crd: Crd): Diagnostic[] {
    if (this.estimate.total <= EXPRESSION_BUDGET) return [];
    const { expression, advice } = withKeysIndexed(this.#expression, this.#kubernetes);
    const isCured = costOf(expression, this.#kubernetes) <= EXPRESSION_BUDGET;
    const bounds = isCured
      ? []
      : [costHint(crd, findBounds([expression], [expression], this.#kubernetes), expression.site)];
    const hint = [...advice, ...bounds].join("\nThen ");
    return [warning("rule-cost", "as a rule it would be over budget, and the CRD would not install", { hint })];
  }

  /** One for each place in the object that has the expression's path. */
  evaluate(given: Json, givenOld: Json | undefined): Evaluation[] {
    const { root, path } = this.#expression.site;
    const [object, stored] = [asJudged(root, given), givenOld === undefined ? undefined : asJudged(root, givenOld)];
    return placesOf(object, path, ROOT).map((pointer) => ({
      field: pointer.field || ".",
      ...this.#evaluateOn(...pairAt(root, pointer.path, object, stored)),
    }));
  }

  #evaluateOn(self: Json, old: Json | undefined): Omit<Evaluation, "field"> {
    const { site, checked } = this.#expression;
    const variables = ruleVariables(site.rule.written, this.#expression.self, this.#kubernetes, self, old);
    if (checked.references.has("oldSelf") && variables.values.oldSelf === undefined)
      return { error: "there is no old value here, so the server would skip the rule" };
    const { value } = this.#evaluator.evaluate(site.expr, variables);
    const because = (): string[] => explainCondition(site.expr, variables, this.#kubernetes);
    if (value instanceof CelError) return { error: value.message, because: because() };
    return value === false ? { value, because: because() } : { value: jsonOfValue(value) };
  }
}
