import type { Expr } from "../cel/ast.ts";
import { check } from "../cel/check.ts";
import { type Program, plan } from "../cel/plan.ts";
import { type CelType, DYN, optionalType } from "../cel/types.ts";
import { CelError, type Value } from "../cel/values.ts";
import type { Json } from "../common/json.ts";
import { optionalOldSelf } from "../crd/cel-bare.ts";
import { celTypeOf, type Declared } from "../crd/cel-types.ts";
import { toCelValue } from "../crd/cel-values.ts";
import type { ValidationRule } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";

/** The variables that an expression may read. */
export interface Variables {
  types: Readonly<Record<string, CelType>>;
  values: Readonly<Record<string, Value | undefined>>;
}

export const NO_VARIABLES: Variables = { types: {}, values: {} };

export function ruleTypes({ optionalOldSelf: isOptional }: ValidationRule, declared: Declared): Variables["types"] {
  const self = celTypeOf(declared);
  return { self, oldSelf: isOptional === true ? optionalType(self) : self };
}

export function ruleVariables(
  rule: ValidationRule,
  declared: Declared,
  kubernetes: Kubernetes,
  value: Json,
  old?: Json,
): Variables {
  const stored = old === undefined || old === null ? undefined : toCelValue(old, declared.node, kubernetes);
  const oldSelf = rule.optionalOldSelf === true ? optionalOldSelf(stored) : stored;
  return { types: ruleTypes(rule, declared), values: { self: toCelValue(value, declared.node, kubernetes), oldSelf } };
}

/** Evaluates any part of a parsed expression. Each part is compiled once, so its variables must keep their types. */
export class Evaluator {
  readonly #kubernetes: Kubernetes;
  readonly #compiled = new Map<Expr, { type: CelType; program: Program | undefined }>();

  constructor(kubernetes: Kubernetes) {
    this.#kubernetes = kubernetes;
  }

  evaluate(expr: Expr, variables: Variables, costLimit?: number): { type: CelType; value: Value; cost: number } {
    const { type, program } = this.#compiled.get(expr) ?? this.#compile(expr, variables);
    if (!program) return { type, value: new CelError("the expression does not compile"), cost: 0 };
    return { type, ...program.evaluate(variables.values, costLimit) };
  }

  #compile(expr: Expr, { types }: Variables): { type: CelType; program: Program | undefined } {
    const checked = check({ ok: true, source: "", expr, kubernetes: this.#kubernetes }, types);
    const program = checked.ok ? plan(checked) : undefined;
    const compiled = { type: checked.ok ? checked.type : DYN, program: program?.ok ? program : undefined };
    this.#compiled.set(expr, compiled);
    return compiled;
  }
}
