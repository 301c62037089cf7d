import { readsOf } from "../analysis/reads.ts";
import type { Json, JsonPath } from "../common/json.ts";
import { childNode, childValue, nodeAt, withField } from "../crd/documents.ts";
import type { ParsedRule } from "../crd/rules.ts";
import type { SchemaSite } from "../crd/sites.ts";
import { type Structural, structuralOf } from "../crd/structural.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { objectBuilder } from "./objects.ts";
import type { Request } from "./requests.ts";
import type { Samples } from "./samples.ts";

const LONGEST = 128;

function filled(samples: Samples, node: Structural, value: Json | undefined, [step, ...rest]: JsonPath): Json {
  const start = value ?? samples.of(node);
  if (node.items) {
    const item = step === undefined ? samples.of(node.items) : filled(samples, node.items, childValue(start, 0), rest);
    return Array.from({ length: Math.min(Number(node.schema.maxItems ?? 1), LONGEST) }, () => item);
  }
  if (typeof step !== "string") return start;
  return withField(
    start as Record<string, Json>,
    step,
    filled(samples, childNode(node, step), childValue(start, step), rest),
  );
}

/** For a rule that adds up the sizes of several lists: one request in which each is as long as it may be. */
export function fullListsRequests(
  { version, path, schema }: SchemaSite,
  rule: ParsedRule,
  options: VersionOptions,
): Request[] {
  const node = structuralOf(schema);
  const counted = readsOf(rule, node, path.length === 0)
    .filter(({ reference, whole }) => !whole && reference.path.length > 1)
    .map(({ reference }) => reference.path.slice(1))
    .filter((at) => nodeAt(node, at).items && nodeAt(node, at).schema.maxItems);
  if (new Set(counted.map(String)).size < 2) return [];
  const builder = objectBuilder(version, options);
  const { samples } = builder.solver;
  const placed = builder.withValue(
    path,
    counted.reduce((value, at) => filled(samples, node, value, at), samples.of(node)),
  );
  return placed ? [{ object: placed.object }] : [];
}
