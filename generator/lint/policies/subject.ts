import { definitionOf } from "../../analysis/explain.ts";
import { childrenOf, type Expr, mapChildren } from "../../cel/ast.ts";
import { type CompiledPolicy, compilePolicy, type PolicyExpression } from "../../cluster/policies/compile.ts";
import { type Target, targetsOf, versionSeen } from "../../cluster/policies/match.ts";
import type { BoundPolicy } from "../../cluster/policies/source.ts";
import type { Code } from "../../common/codes/index.ts";
import type { JsonPath } from "../../common/json.ts";
import type { CrdModel, VersionModel } from "../../crd/model.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { LintWarning } from "../check.ts";

/** A kind of request that a policy is run on. */
export interface Match extends Target {
  /** The version in which it sees the object. */
  seen: VersionModel;
}

/** An expression that compiles, with each variable replaced by what it stands for. */
export interface Inlined {
  expr: Expr;
  path: JsonPath;
  types: PolicyExpression["types"];
}

export interface PolicyWarning extends LintWarning {
  code: Code;
}

/** Variables that read each other twice would grow without bound. Past this many nodes, one stays a name. */
const MAX_INLINED = 2000;

const sizeOf = (expr: Expr): number => childrenOf(expr).reduce((size, child) => size + sizeOf(child), 1);

/** A policy beside the CRDs that were read. */
export class PolicySubject {
  readonly policy: BoundPolicy;
  readonly crds: readonly CrdModel[];
  readonly kubernetes: Kubernetes;
  readonly compiled: CompiledPolicy;
  /** By the policy's own rules, less what none of its bindings takes. */
  readonly matches: Match[];
  readonly #variables = new Map<string, Expr>();

  constructor(policy: BoundPolicy, crds: readonly CrdModel[], kubernetes: Kubernetes) {
    this.policy = policy;
    this.crds = crds;
    this.kubernetes = kubernetes;
    this.compiled = compilePolicy(policy.spec, kubernetes);
    const bindings = policy.bindings.length > 0 ? policy.bindings : [{ name: "", spec: {} }];
    this.matches = crds.flatMap(targetsOf).flatMap((target) => {
      const seen = versionSeen({ ...policy, bindings }, target);
      return seen ? { ...target, seen } : [];
    });
    for (const [name, expr] of this.compiled.definitions) {
      const whole = this.#inline(expr);
      if (sizeOf(whole) <= MAX_INLINED) this.#variables.set(name, whole);
    }
  }

  #inline(expr: Expr): Expr {
    return definitionOf(expr, this.#variables) ?? mapChildren(expr, (child) => this.#inline(child));
  }

  inlined(expressions: readonly PolicyExpression[]): Inlined[] {
    return expressions.flatMap((one) =>
      one.error === undefined ? { expr: this.#inline(one.expr), path: one.path, types: one.types } : [],
    );
  }
}

export function someNode(expr: Expr, test: (node: Expr) => boolean): boolean {
  return test(expr) || childrenOf(expr).some((child) => someNode(child, test));
}

export const isName = (expr: Expr, name: string): boolean => expr.kind === "ident" && expr.name === name;
