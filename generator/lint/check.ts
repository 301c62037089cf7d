import type { Code } from "../common/codes/index.ts";
import type { Diagnostic } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import type { CrdModel, VersionModel } from "../crd/model.ts";
import type { NodeSite, RuleSite } from "../crd/sites.ts";
import type { Kubernetes } from "../kube/versions.ts";
import type { Bench } from "./writes/bench.ts";

export interface LintWarning {
  message: string;
  /** In the CRD document, at the rule or keyword. */
  path: JsonPath;
  hint?: string;
  /** The cure in a Go type, for a CRD that controller-gen wrote. */
  marker?: string | undefined;
  /** What repeats of it have in common, if that is not the whole message. */
  pattern?: string;
}

/** What is added to the server's words for an error. */
export type Advice = Pick<Diagnostic, "hint" | "brief">;

export interface Subject {
  crd: CrdModel;
  kubernetes: Kubernetes;
  nodes: readonly NodeSite[];
  rules: readonly RuleSite[];
  benchOf(version: VersionModel): Bench;
}

export interface LintCheck {
  code: Code;
  run(subject: Subject): LintWarning[];
}
