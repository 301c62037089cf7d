import { Evaluator, type Variables } from "../../analysis/evaluation.ts";
import type { Expr } from "../../cel/ast.ts";
import { printExpression } from "../../cel/print.ts";
import { CelMap, Unknown, type Value } from "../../cel/values.ts";
import { versionSeen } from "../../cluster/policies/match.ts";
import { counted } from "../../common/wording.ts";
import { type Inlined, isName, type PolicySubject, type PolicyWarning, someNode } from "./subject.ts";

const ANY = /* @__PURE__ */ new Unknown("the stored object");

/** An object of which only these fields are known. */
class Sketch extends CelMap {
  readonly #known: ReadonlyMap<Value, Value>;

  constructor(known: Record<string, Value>) {
    super();
    this.#known = new Map(Object.entries(known));
  }

  get size(): number {
    return this.#known.size;
  }

  keys(): Value[] {
    return [...this.#known.keys()];
  }

  find(key: Value): Value {
    return this.#known.get(key) ?? ANY;
  }
}

const reads = (expr: Expr, name: string): boolean => someNode(expr, (node) => isName(node, name));
const asNew = (expr: Expr): string => printExpression(expr).replace(/\boldObject\b/g, "object");

/** What expressions make of an update that only removes a finalizer from an object that is being deleted. */
class FinalizerRemoval {
  readonly #evaluator: Evaluator;
  readonly #variables: Variables;

  constructor({ types }: Inlined, { kubernetes }: PolicySubject) {
    const object = new Sketch({ metadata: new Sketch({ deletionTimestamp: "2000-01-01T00:00:00Z", generation: 2n }) });
    const values = { ...Object.fromEntries(Object.keys(types).map((name) => [name, ANY])), object, oldObject: object };
    this.#evaluator = new Evaluator(kubernetes);
    this.#variables = { types, values: { ...values, request: new Sketch({ operation: "UPDATE" }) } };
  }

  /** Whether some stored object surely gives it that truth. It says no where it cannot tell. */
  mayBe(expr: Expr, truth: boolean): boolean {
    const { value } = this.#evaluator.evaluate(expr, this.#variables);
    if (typeof value === "boolean") return value === truth;
    if (expr.kind === "unary") return this.mayBe(expr.operand, !truth);
    if (expr.kind === "logic") {
      const isDecisive = (expr.operator === "||") === truth;
      // Among alternatives, one that compares with the old object is taken for a ratchet.
      const holds = (term: Expr): boolean =>
        this.mayBe(term, truth) && (isDecisive || term.kind !== "logic" || !this.#hangsOnOld(term));
      return isDecisive ? expr.terms.some(holds) : expr.terms.every(holds);
    }
    if (expr.kind === "conditional") {
      const { condition, ifTrue, ifFalse } = expr;
      return [ifTrue, ifFalse].some((branch, at) => this.mayBe(condition, at === 0) && this.mayBe(branch, truth));
    }
    if (!reads(expr, "oldObject")) return ["object", "params", "namespaceObject"].some((name) => reads(expr, name));
    const isSame =
      expr.kind === "binary" && asNew(expr.left) === asNew(expr.right) && !asNew(expr).includes("finalizers");
    return isSame && ["<", ">", "!="].includes(expr.operator) === !truth;
  }

  #hangsOnOld(expr: Expr): boolean {
    return reads(expr, "oldObject") && typeof this.#evaluator.evaluate(expr, this.#variables).value !== "boolean";
  }
}

/** Unlike a CRD's rules, a policy does not ratchet. */
export function blockedDeletions(subject: PolicySubject): PolicyWarning[] {
  const { policy, compiled, matches } = subject;
  const bindings = policy.bindings.filter(({ spec }) => spec.validationActions?.includes("Deny"));
  const update = matches.find(
    (match) => match.operation === "UPDATE" && !match.subresource && versionSeen({ ...policy, bindings }, match),
  );
  const mayBe = (one: Inlined, truth: boolean): boolean => new FinalizerRemoval(one, subject).mayBe(one.expr, truth);
  if (!update || !subject.inlined(compiled.matchConditions).every((one) => mayBe(one, true))) return [];
  const [first, ...others] = subject.inlined(compiled.validations).filter((one) => mayBe(one, false));
  if (!first) return [];
  const more = others.length > 0 ? ` (likewise ${counted(others.length, "other validation")})` : "";
  return [
    {
      code: "policy-blocks-deletion",
      message: `a stored ${update.version.crd.kind} that fails this cannot lose its finalizers, so its deletion hangs${more}`,
      path: first.path,
      hint: "Add the match condition `!has(object.metadata.deletionTimestamp)`, or let an unchanged value pass.",
    },
  ];
}
