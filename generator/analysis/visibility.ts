import type { JsonPath } from "../common/json.ts";
import type { SchemaPath } from "../crd/path.ts";
import { type ParsedRule, rulesOn } from "../crd/rules.ts";
import type { Structural } from "../crd/structural.ts";
import { nodesOn } from "../crd/walk.ts";
import { type Read, readsOf } from "./reads.ts";

function reaches({ reference, whole }: Read, target: SchemaPath): boolean {
  const steps: JsonPath = reference.path.slice(1);
  const agrees = target.every(
    (step, index) => index >= steps.length || step.kind !== "property" || step.name === steps[index],
  );
  return agrees && (whole || steps.length >= target.length);
}

interface Reader {
  rule: ParsedRule;
  /** How many steps from the root its node lies. */
  depth: number;
  /** Whether it reads the node only as a part of something larger, as `self == oldSelf` does. */
  isIndirect: boolean;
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
      return { rule, depth, isIndirect, isWhole };
    });
  });
}
