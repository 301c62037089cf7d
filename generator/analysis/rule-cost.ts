import { compileStored } from "../admission/rules/compile.ts";
import { estimateCost } from "../cel/cost.ts";
import { unescapeProperty } from "../crd/cel-names.ts";
import { declare, MAX_CONTENT_BYTES, resourceView } from "../crd/cel-types.ts";
import { viewOf } from "../crd/documents.ts";
import { fieldSchema, type Structural } from "../crd/structural.ts";
import type { ValidationRule } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";

const LARGEST = BigInt(MAX_CONTENT_BYTES);

function sizeAt(node: Structural, [name, ...rest]: readonly string[]): bigint {
  const size = declare(node)?.maxSize ?? LARGEST;
  if (name === undefined) return size;
  // The server takes a key to be empty. In truth the keys of a map can fill a request between them.
  if (name === "@keys" || name === "@indices") return node.values ? LARGEST / (size || 1n) : 0n;
  const child =
    name === "@items" || name === "@values"
      ? (node.items ?? node.values)
      : fieldSchema(viewOf(node), unescapeProperty(name) ?? name);
  if (child) return sizeAt(child, rest);
  return node.preservesUnknown || name.startsWith("@") ? LARGEST : 0n;
}

/**
 * The estimate for one evaluation of a node's rule, on values that keep to `bounds` and have no field that it lacks.
 * None if the rule does not compile.
 */
export function costWithin(
  bounds: Structural,
  { rule, node, isRoot }: { rule: ValidationRule; node: Structural; isRoot: boolean },
  kubernetes: Kubernetes,
): bigint | undefined {
  const self = declare(node, isRoot || node.embedded);
  const compiled = self && compileStored(rule, "rule", self, kubernetes);
  if (!compiled || compiled.error !== undefined) return undefined;
  return estimateCost(compiled.checked, ([variable, ...path]) =>
    variable === "self" || variable === "oldSelf" ? sizeAt(isRoot ? resourceView(bounds) : bounds, path) : undefined,
  );
}
