import type { Expr } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";
import { compilePolicy } from "../cluster/policies/compile.ts";
import type { PolicySpec, Validation } from "../cluster/policies/spec.ts";
import type { RuleSite } from "../crd/sites.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { layOut } from "./layout.ts";
import { camelCase, Variables } from "./names.ts";
import { scaleCheckFor } from "./scale.ts";
import { cel, NoTranslation, or } from "./syntax.ts";
import { Matches, type Target } from "./targets.ts";
import { withUntypedLiterals } from "./untyped.ts";
import { type Check, checkFor } from "./validation.ts";

/** Whether the checker finds a condition to be a bool, which a field of the object is not known to be. */
function isPlainlyBoolean(expr: Expr): boolean {
  if (expr.kind === "conditional") return isPlainlyBoolean(expr.ifTrue) && isPlainlyBoolean(expr.ifFalse);
  return ["literal", "logic", "binary", "unary", "has", "macro"].includes(expr.kind);
}

function validationOf({ holds, message, messageExpression }: Check, isElsewhere?: Expr): Validation {
  const expr = or(isElsewhere, holds);
  return {
    expression: layOut(isPlainlyBoolean(expr) ? expr : cel`${expr} == true`),
    message,
    ...(messageExpression && { messageExpression: layOut(messageExpression) }),
  };
}

function exprsOf({ holds, messageExpression }: Check): Expr[] {
  return messageExpression ? [holds, messageExpression] : [holds];
}

/** Gathers rules of CRDs into the spec of one ValidatingAdmissionPolicy. */
export class PolicyWriter {
  readonly #kubernetes: Kubernetes;
  readonly #variables = new Variables();
  /** By what they say, so that a rule that is alike in several kinds and versions is one validation. */
  readonly #checks = new Map<string, { check: Check; site: RuleSite; targets: Target[] }>();

  constructor(kubernetes: Kubernetes) {
    this.#kubernetes = kubernetes;
  }

  /**
   * Takes a rule that compiles, in a served version. The sites of one CRD must share its model. Throws `NoTranslation`;
   * after a `ScaleGetsAround`, the rule is enforced on every other write.
   */
  add(site: RuleSite, listName?: string): void {
    const field = site.path.findLast((step) => step.kind === "property");
    const settings = {
      kubernetes: this.#kubernetes,
      variables: this.#variables,
      listName: camelCase(listName ?? `${field?.name ?? "listed"} values`),
    };
    const roots = { object: cel`object`, oldObject: cel`oldObject`, prefix: [] };
    this.#keep(checkFor(site, { ...settings, roots }), site, false);
    const onScale = scaleCheckFor(site, settings);
    if (onScale) this.#keep(onScale, site, true);
  }

  /** None without a rule. */
  get spec(): PolicySpec | undefined {
    const all = [...this.#checks.values()];
    if (all.length === 0) return undefined;
    const matches = new Matches(all.flatMap(({ targets }) => targets));
    const variables = this.#variables.neededBy(all.flatMap(({ check }) => exprsOf(check)));
    return {
      failurePolicy: "Fail",
      matchConstraints: { resourceRules: matches.resourceRules },
      ...(variables.length > 0 && { variables }),
      validations: all.map(({ check, targets }) => validationOf(check, matches.isElsewhere(targets))),
    };
  }

  /** For each validation, the first rule that it stands for. */
  get sites(): RuleSite[] {
    return Array.from(this.#checks.values(), ({ site }) => site);
  }

  #keep(check: Check, site: RuleSite, isScale: boolean): void {
    const key = JSON.stringify([isScale, check.message, ...exprsOf(check).map(printExpression)]);
    const kept = this.#checks.get(key) ?? { check: this.#compiling(check), site, targets: [] };
    this.#checks.set(key, kept);
    kept.targets.push({ version: site.version, isScale });
  }

  #compiling(check: Check): Check {
    if (this.#compileError(check) === undefined) return check;
    const { holds, message, messageExpression: words } = check;
    const untyped = {
      holds: withUntypedLiterals(holds),
      message,
      messageExpression: words && withUntypedLiterals(words),
    };
    const fault = this.#compileError(untyped);
    if (fault === undefined) return untyped;
    throw new NoTranslation(`the server would refuse its translation: ${fault.split("\n")[0]}`);
  }

  #compileError(check: Check): string | undefined {
    const spec = { variables: this.#variables.neededBy(exprsOf(check)), validations: [validationOf(check)] };
    return compilePolicy(spec, this.#kubernetes).all.find(({ error }) => error !== undefined)?.error;
  }
}
