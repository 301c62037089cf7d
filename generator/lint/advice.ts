import type { CrdCause } from "../admission/index.ts";
import { valueAt } from "../common/json.ts";
import { CrdModel, type VersionModel } from "../crd/model.ts";
import { formatPath, schemaPathOf } from "../crd/path.ts";
import { nodeSiteAt, selfOf } from "../crd/sites.ts";
import type { Crd } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import type { Advice } from "./check.ts";
import { compileAdvice, patternHint } from "./compile-error.ts";
import { OverBudget } from "./cost/over-budget.ts";

function ofCompileError(version: VersionModel, { rule, path }: CrdCause, kubernetes: Kubernetes): Advice {
  const site = nodeSiteAt(version, schemaPathOf(path) ?? []);
  const self = site && selfOf(site);
  const source = valueAt(version.crd.document, path);
  if (!rule || !site || !self || typeof source !== "string") return {};
  const { hint, brief } = compileAdvice(
    source,
    { rule, self, wanted: path.at(-1) === "rule" ? "bool" : "string" },
    kubernetes,
  );
  if (!brief) return {};
  const message = `${brief.message}, in a ${path.at(-1)} on ${formatPath(site.path)}`;
  return { hint, brief: { ...brief, message, foldKey: `${brief.message} ${source}` } };
}

/** Gives, for each cause of a CRD's refusal, what the server leaves out: the cure, and the cause in plain words. */
export function createAdviser(crd: Crd, kubernetes: Kubernetes): (cause: CrdCause) => Advice {
  const { versions } = new CrdModel(crd);
  const budgets = new Map<VersionModel, OverBudget>();
  return (cause) => {
    const { code, path } = cause;
    const version = schemaPathOf(path) && versions[Number(path[2])];
    if (!version) return {};
    if (code === "rule-compile") return ofCompileError(version, cause, kubernetes);
    if (path.at(-1) === "pattern") return { hint: patternHint(String(valueAt(crd, path))) };
    if (code !== "rule-cost" && code !== "schema-cost") return {};

    const overBudget = budgets.get(version) ?? new OverBudget(version, kubernetes);
    budgets.set(version, overBudget);
    return overBudget.advise(cause);
  };
}
