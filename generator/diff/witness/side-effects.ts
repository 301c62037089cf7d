import { ruleClues } from "../../analysis/clues.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import type { Json } from "../../common/json.ts";
import { withField } from "../../crd/documents.ts";
import { type SchemaPath, startsWith } from "../../crd/path.ts";
import type { Structural } from "../../crd/structural.ts";
import { childOf, nodesOn } from "../../crd/walk.ts";
import type { NodePair, Witness } from "../types.ts";
import type { Blame } from "./trial.ts";

function branchesOf(node: Structural): Structural[] {
  return [...node.allOf, ...node.anyOf, ...node.oneOf, ...(node.not ? [node.not] : [])];
}

function looksAt(branch: Structural, [step, ...rest]: SchemaPath): boolean {
  if (!step || branch.enum.length > 0 || branchesOf(branch).some((inner) => looksAt(inner, [step, ...rest])))
    return true;
  const counts = branch.minProperties !== undefined || branch.maxProperties !== undefined;
  if (rest.length === 0 && (counts || (step.kind === "property" && branch.required.includes(step.name)))) return true;
  const child = childOf(branch, step);
  return child !== undefined && looksAt(child, rest);
}

/** Whether a keyword of some node above can tell what stands at a path. */
export function keywordsAboveSee(root: Structural, path: SchemaPath): boolean {
  return nodesOn(root, path.slice(0, -1)).some((node, depth) => {
    const counts = depth === path.length - 1 && node.maxProperties !== undefined;
    return counts || node.enum.length > 0 || branchesOf(node).some((branch) => looksAt(branch, path.slice(depth)));
  });
}

/** Looks for an object that leaves a field unset, or null, and is refused for what the server now makes of that. */
export function unsetWitness(site: NodePair, parent: SchemaPath, name: string, given?: null): Witness | undefined {
  const field: SchemaPath = [...parent, { kind: "property", name }];
  const { trial, roots } = site;
  const rules = rulesReading(roots.next, field).map(({ rule }) => rule);
  const blame: Blame = ({ path, rule, isNote, isUnknownField }, at) => {
    if (isNote || isUnknownField) return false;
    return (
      startsWith(path, [...at, name]) || (rule ? rules.some(({ written }) => written === rule) : startsWith(at, path))
    );
  };
  function* values(): Generator<Json> {
    for (const holder of trial.builder.solver.samples.variants(trial.nodeAt(parent), ruleClues(rules)))
      yield withField(holder, name, given);
  }
  return trial.withValues(parent, values(), blame);
}
