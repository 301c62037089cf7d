import { type RuleTree, ruleTreeOf } from "../admission/rules/tree.ts";
import type { SchemaPath, SchemaStep } from "../crd/path.ts";
import type { Structural } from "../crd/structural.ts";
import type { Kubernetes } from "../kube/versions.ts";

function branchOf(tree: RuleTree | undefined, step: SchemaStep): RuleTree | undefined {
  return step.kind === "property" ? tree?.properties.get(step.name) : tree?.[step.kind];
}

/** Whether the server reaches the rules of a node. This asks the very tree by which objects are judged. */
export function runsRules(root: Structural, path: SchemaPath, kubernetes: Kubernetes): boolean {
  return path.reduce(branchOf, ruleTreeOf(root, true, kubernetes)) !== undefined;
}

/** The nodes that have rules which the server runs. */
export function pathsRunningRules(root: Structural, kubernetes: Kubernetes): SchemaPath[] {
  const paths: SchemaPath[] = [];
  const visit = (tree: RuleTree | undefined, path: SchemaPath): void => {
    if (!tree) return;
    if (tree.node.rules.length > 0) paths.push(path);
    for (const [name, child] of tree.properties) visit(child, [...path, { kind: "property", name }]);
    for (const kind of ["items", "values"] as const) visit(tree[kind], [...path, { kind }]);
  };
  visit(ruleTreeOf(root, true, kubernetes), []);
  return paths;
}
