import { type Expr, mapChildren } from "../cel/ast.ts";
import type { JsonPath } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import { type SchemaPath, samePath } from "../crd/path.ts";
import { type ParsedRule, rulesOn } from "../crd/rules.ts";
import type { Structural } from "../crd/structural.ts";
import { childOf, nodesOn } from "../crd/walk.ts";
import { comparisonOf } from "./constraints.ts";
import { type Read, readsOf, ruleScope } from "./reads.ts";
import { bodyScope, referenceOf, type Scope } from "./references.ts";

function reaches({ reference, whole }: Read, target: SchemaPath): boolean {
  const steps: JsonPath = reference.path.slice(1);
  const agrees = target.every(
    (step, index) => index >= steps.length || step.kind !== "property" || step.name === steps[index],
  );
  return agrees && (whole || steps.length >= target.length);
}

export interface Reader {
  rule: ParsedRule;
  /** How many steps from the root its node lies. */
  depth: number;
  /** Whether it reads the node only as a part of something larger, as `self == oldSelf` does. */
  isIndirect: boolean;
  /** Whether it does so at all, if only beside reading the node itself. */
  seesHolder: boolean;
  /** Whether it uses the value as a whole, and does not just count it or look at its parts. */
  isWhole: boolean;
}

/** The rules on a node and on those above it whose result can depend on that node. */
export function rulesReading(root: Structural, path: SchemaPath): Reader[] {
  return nodesOn(root, path).flatMap((node, depth) => {
    const target = path.slice(depth);
    return rulesOn(node).flatMap((rule) => {
      const reads = readsOf(rule, node, depth === 0).filter((read) => reaches(read, target));
      if (reads.length === 0) return [];
      const isIndirect = reads.every(({ reference }) => reference.path.length <= target.length);
      const isWhole = reads.some(({ reference, whole }) => whole && reference.path.length <= target.length + 1);
      const seesHolder = reads.some(({ reference }) => reference.path.length <= target.length);
      return { rule, depth, isIndirect, seesHolder, isWhole };
    });
  });
}

/** The truth that a part must keep for the whole to stay true; none if it must keep either. */
function truthFor(child: Expr, parent: Expr, truth: boolean | undefined): boolean | undefined {
  if (truth === undefined || parent.kind === "logic") return truth;
  if (parent.kind === "unary") return !truth;
  if (parent.kind === "conditional") return child === parent.condition ? undefined : truth;
  return parent.kind === "macro" && ["all", "exists"].includes(parent.name) && child !== parent.target
    ? truth
    : undefined;
}

type PartTest = (part: Expr, scope: Scope, truth: boolean | undefined) => boolean;

/** Whether a rule reads a node only in those of its parts that pass a test. */
function readsOnlyIn({ rule, depth }: Reader, root: Structural, path: SchemaPath, test: PartTest): boolean {
  const node = nodesOn(root, path)[depth] as Structural;
  const rest = (expr: Expr, scope: Scope, truth: boolean | undefined): Expr => {
    if (test(expr, scope, truth)) return { kind: "literal", type: "bool", value: true, offset: 0 };
    const inner = expr.kind === "macro" ? bodyScope(expr, scope) : scope;
    return mapChildren(expr, (child) =>
      rest(child, "target" in expr && child === expr.target ? scope : inner, truthFor(child, expr, truth)),
    );
  };
  const others = rule.expr && rule.withExpression(rest(rule.expr, ruleScope(rule.written, node, depth === 0), true));
  return others !== undefined && !readsOf(others, node, depth === 0).some((read) => reaches(read, path.slice(depth)));
}

/**
 * Whether a rule sees a node only as part of two values of one schema that it compares, as `self == oldSelf` does.
 * With `wantsEqual`, their being equal must never count against the object.
 */
export function onlyCompares(reader: Reader, root: Structural, path: SchemaPath, wantsEqual: boolean): boolean {
  return readsOnlyIn(reader, root, path, (expr, scope, truth) => {
    if (expr.kind !== "binary" || (expr.operator !== "==" && expr.operator !== "!=")) return false;
    const [left, right] = [expr.left, expr.right].map((side) => referenceOf(side, scope)?.path.slice(1));
    const isAbove = !!left && !!right && samePath(left, right) && left.length < path.length - reader.depth;
    return isAbove && (!wantsEqual || truth === (expr.operator === "=="));
  });
}

/** Whether a rule only asks if a number is there, and how it stands to literals. */
export function onlyMeasures(reader: Reader, root: Structural, path: SchemaPath): boolean {
  return readsOnlyIn(reader, root, path, (expr, scope) => {
    const subject = expr.kind === "has" ? expr.operand : comparisonOf(expr)?.subject;
    return subject !== undefined && referenceOf(subject, scope) !== undefined;
  });
}

function branchesOf(node: Structural): Structural[] {
  return [...node.allOf, ...node.anyOf, ...node.oneOf, ...(node.not ? [node.not] : [])];
}

function looksAt(branch: Structural, [step, ...rest]: SchemaPath): boolean {
  if (!step || branch.enum.length > 0 || branchesOf(branch).some((inner) => looksAt(inner, [step, ...rest])))
    return true;
  const counts = branch.minProperties !== undefined || branch.maxProperties !== undefined;
  if (rest.length === 0 && (counts || (step.kind === "property" && branch.required.includes(step.name)))) return true;
  // A branch names the keys of a map as if they were fields.
  if (step.kind === "values" && branch.required.length + branch.properties.size > 0) return true;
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

const API_VERSION: SchemaPath = [{ kind: "property", name: "apiVersion" }];

/** Whether a rule or keyword can tell in which version an object was sent. */
export function seesVersion({ root }: VersionModel): boolean {
  const keywords = Object.keys(root.properties.get("apiVersion")?.schema ?? {});
  const isPlain = keywords.every((keyword) => keyword === "type" || keyword === "description");
  return !isPlain || rulesReading(root, API_VERSION).length > 0 || keywordsAboveSee(root, API_VERSION);
}
