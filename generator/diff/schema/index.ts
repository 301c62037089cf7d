import { NOTES } from "../../analysis/holding.ts";
import { pathsRunningRules } from "../../analysis/running.ts";
import { groupBy } from "../../common/group.ts";
import { jsonEquals } from "../../common/json.ts";
import { formatPath, type SchemaPath } from "../../crd/path.ts";
import { fieldOf, harmless, runCheck, runChecks } from "../effects.ts";
import { type NodePair, pairAt } from "../site.ts";
import type { Check, CheckedChange } from "../types.ts";
import { childSites } from "./children.ts";
import { combinations } from "./combinations.ts";
import { fields } from "./fields.ts";
import { boundsInFormat, format } from "./format.ts";
import { enumeration, multipleOf, pattern, range, sizes } from "./limits.ts";
import { collections } from "./list-type.ts";
import { embedded, otherKeys } from "./other-keys.ts";
import { required } from "./required.ts";
import { rules } from "./rules.ts";
import { isComparable, type } from "./type.ts";
import { defaultValue, nullable } from "./unset.ts";

const notes: Check<NodePair> = {
  name: "description",
  keys: NOTES,
  run: ({ old, next }) =>
    harmless(NOTES, (key) => ({ old: fieldOf(old.schema, key), next: fieldOf(next.schema, key) })),
};

const CHECKS: readonly Check<NodePair>[] = [
  type,
  fields,
  required,
  otherKeys,
  embedded,
  enumeration,
  range,
  multipleOf,
  sizes,
  pattern,
  format,
  boundsInFormat,
  defaultValue,
  nullable,
  collections,
  combinations,
  rules,
  notes,
];

export type NodeChange = CheckedChange & { path: SchemaPath };

/** The changes to a node and to those under it. Of a node that has become something else, that is the only one. */
function compareNodes(site: NodePair): NodeChange[] {
  const { old, next, path } = site;
  if (jsonEquals(old.schema, next.schema)) return [];
  if (!isComparable(site)) return runCheck(type, site).map((change) => ({ ...change, path }));
  const own = runChecks(CHECKS, site, { old: old.schema, next: next.schema }).map((change) => ({ ...change, path }));
  return [...own, ...childSites(site).flatMap(compareNodes)];
}

/** A change far above a rule can decide whether the server runs it. */
function switchedRules(root: NodePair): NodeChange[] {
  const [before = [], after = []] = [root.old, root.next].map((node) =>
    pathsRunningRules(node, root.options.kubernetes),
  );
  const paths = groupBy([...before, ...after], formatPath);
  return [...paths.values()].flatMap(([path = [], again]) => {
    const site = again ? undefined : pairAt(root, path);
    const isUnedited =
      site && rules.keys.every((key) => jsonEquals(fieldOf(site.old.schema, key), fieldOf(site.next.schema, key)));
    return isUnedited ? runCheck(rules, site).map((change) => ({ ...change, path })) : [];
  });
}

/** The changes to a version's schema. */
export function compareSchemas(root: NodePair): NodeChange[] {
  return jsonEquals(root.old.schema, root.next.schema) ? [] : [...compareNodes(root), ...switchedRules(root)];
}
