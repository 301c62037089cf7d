import { Evaluator, ruleVariables } from "../../analysis/evaluation.ts";
import { ruleScope } from "../../analysis/reads.ts";
import { fieldReference, referenceOf } from "../../analysis/references.ts";
import { childrenOf, type Expr } from "../../cel/ast.ts";
import { CelError, type Value } from "../../cel/values.ts";
import { withField } from "../../crd/documents.ts";
import type { VersionModel } from "../../crd/model.ts";
import { type NodeSite, type RuleSite, selfOf } from "../../crd/sites.ts";
import { nodesOn } from "../../crd/walk.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { LintCheck, LintWarning, Subject } from "../check.ts";
import { facetsAt } from "../values/facets.ts";
import { whyNoFields } from "../values/fields.ts";
import { holderAt } from "../values/index.ts";

const DROPS_STATUS = "the status subresource drops the status of a new object";

/** What all creates have in common: no `oldSelf`, no status under its subresource, and a `spec` if there can be one. */
class AnyCreate {
  readonly #site: RuleSite;
  readonly #kubernetes: Kubernetes;
  readonly #evaluator: Evaluator;

  constructor(site: RuleSite, kubernetes: Kubernetes) {
    this.#site = site;
    this.#kubernetes = kubernetes;
    this.#evaluator = new Evaluator(kubernetes);
  }

  /** False only where no create gives a part of the rule that truth. */
  mayBe(expr: Expr, truth: boolean): boolean {
    if (this.#isFixed(expr)) return this.#valueOf(expr) === truth;
    if (expr.kind === "unary") return this.mayBe(expr.operand, !truth);
    if (expr.kind === "logic") {
      const may = (term: Expr): boolean => this.mayBe(term, truth);
      return (expr.operator === "&&") === truth ? expr.terms.every(may) : expr.terms.some(may);
    }
    if (expr.kind !== "conditional") return !this.#mustFail(expr);
    const { condition, ifTrue, ifFalse } = expr;
    return [ifTrue, ifFalse].some((branch, index) => this.mayBe(condition, index === 0) && this.mayBe(branch, truth));
  }

  #isFixed(expr: Expr): boolean {
    const { rule, node, path, version } = this.#site;
    if (expr.kind === "ident") return expr.name === "oldSelf";
    const scope = ruleScope(rule.written, node, path.length === 0);
    const read = path.length === 0 && (expr.kind === "has" ? fieldReference(expr, scope) : referenceOf(expr, scope));
    const field = read && read.path.length === 2 && read.path[1];
    if ((field === "status" && version.hasStatus) || (field === "spec" && expr.kind === "has")) return true;
    return childrenOf(expr).every((child) => this.#isFixed(child));
  }

  /** An error passes up through all but what may leave an operand unevaluated. */
  #mustFail(expr: Expr): boolean {
    if (this.#isFixed(expr)) return this.#valueOf(expr) instanceof CelError;
    if (expr.kind === "logic") return !this.mayBe(expr, true) && !this.mayBe(expr, false);
    if (expr.kind === "conditional") return this.#mustFail(expr.condition);
    const isLazy = expr.kind === "macro" || (expr.kind === "call" && ["or", "orValue"].includes(expr.name));
    return (isLazy ? childrenOf(expr).slice(0, 1) : childrenOf(expr)).some((child) => this.#mustFail(child));
  }

  #valueOf(expr: Expr): Value | undefined {
    const self = selfOf(this.#site);
    const variables = self && ruleVariables(this.#site.rule.written, self, this.#kubernetes, { spec: {} });
    return variables && this.#evaluator.evaluate(expr, variables).value;
  }
}

/** Whether every new object that has a `spec` has the node. */
function isInEveryCreate({ root, path, version }: NodeSite): boolean {
  const nodes = nodesOn(root, path);
  return path.every((step, depth) => {
    if (step.kind !== "property" || nodes[depth + 1]?.nullable) return false;
    if (depth === 0 && (step.name === "spec" || (step.name === "status" && version.hasStatus)))
      return step.name === "spec";
    return nodes[depth]?.required.includes(step.name) || nodes[depth + 1]?.default !== undefined;
  });
}

/** The causes of the server's refusal to create the simplest object. */
function refusalOfSimplest(version: VersionModel, { benchOf }: Subject): { rule?: unknown }[] {
  const bench = benchOf(version);
  const { object = {} } =
    bench.builder.withSample([{ kind: "property", name: "spec" }]) ?? bench.builder.withSample([]) ?? {};
  const life = bench.newLife();
  life.send({ verb: "create", object: version.hasStatus ? withField(object, "status", undefined) : object });
  return life.refusal?.causes ?? [];
}

function keywordWarnings(site: NodeSite, subject: Subject): LintWarning[] {
  const { node, at, version } = site;
  const [facets, holder] = [facetsAt(site), holderAt(site)];
  const why = whyNoFields(facets, { ...holder, dropped: "status" });
  if (!why || whyNoFields(facets, holder) || refusalOfSimplest(version, subject).length === 0) return [];
  const index = node.required.indexOf("status");
  return [
    {
      message: `no object can be created: ${DROPS_STATUS}, and ${why}`,
      path: index < 0 ? at : [...at, "required", index],
      hint: "Make the status optional.",
      marker: "+kubebuilder:validation:Optional on status",
    },
  ];
}

function ruleWarnings(site: RuleSite, subject: Subject): LintWarning[] {
  const { rule, expr, path, version, root } = site;
  const isSuspect = rule.usesOldSelf
    ? rule.written.optionalOldSelf && isInEveryCreate(site)
    : path.length === 0 && version.hasStatus && /\bstatus\b/.test(rule.written.rule);
  if (!isSuspect || new AnyCreate(site, subject.kubernetes).mayBe(expr, true)) return [];
  if (!refusalOfSimplest(version, subject).some((cause) => cause.rule === rule.written)) return [];
  const objects = root.properties.has("spec") && !root.required.includes("spec") ? "object with a spec" : "object";
  const [cause, guard] = rule.usesOldSelf
    ? ["a new object has no oldSelf", "!oldSelf.hasValue()"]
    : [DROPS_STATUS, "!has(self.status)"];
  return [
    {
      message: `no ${objects} can be created: ${cause}, and then the ${rule.name} always fails`,
      path: site.ruleAt,
      hint: `Let a new object through: ${guard} || (…).`,
    },
  ];
}

export const cannotCreate: LintCheck = {
  code: "cannot-create",
  run: (subject) => [
    ...subject.nodes
      .filter(({ path, version }) => path.length === 0 && version.hasStatus && version.isServed)
      .flatMap((site) => keywordWarnings(site, subject)),
    ...subject.rules.filter(({ version }) => version.isServed).flatMap((site) => ruleWarnings(site, subject)),
  ],
};
