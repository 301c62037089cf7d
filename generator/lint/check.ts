import type { Expr } from "../cel/ast.ts";
import type { Code } from "../common/codes/index.ts";
import type { Diagnostic } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import type { SchemaPath } from "../crd/path.ts";
import type { Structural } from "../crd/structural.ts";
import type { Crd, CrdVersion, ValidationRule } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";

export interface LintWarning {
  message: string;
  /** In the CRD document, at the rule or keyword. */
  path: JsonPath;
  hint?: string;
  /** What repeats of it have in common, if that is not the whole message. */
  pattern?: string;
}

/** What is added to the server's words for an error. */
export type Advice = Pick<Diagnostic, "hint" | "brief">;

export interface NodeSite {
  version: CrdVersion;
  root: Structural;
  node: Structural;
  path: SchemaPath;
  /** The node's place in the CRD document. */
  at: JsonPath;
}

/** A rule that parses; `checkCrd` reports the others. */
export interface RuleSite extends NodeSite {
  rule: ValidationRule;
  expr: Expr;
  /** The place of the rule's text in the CRD document. */
  ruleAt: JsonPath;
}

export interface Subject {
  crd: Crd;
  kubernetes: Kubernetes;
  nodes: readonly NodeSite[];
  rules: readonly RuleSite[];
}

export interface LintCheck {
  code: Code;
  run(subject: Subject): LintWarning[];
}
