import { jsonEquals } from "../../common/json.ts";
import type { SchemaPath } from "../../crd/path.ts";
import { fieldOf, harmless, runCheck, runChecks } from "../effects.ts";
import type { Check, CheckedChange, NodePair } from "../types.ts";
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

const NOTES = ["description", "title", "example", "externalDocs"];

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
export function compareNodes(site: NodePair): NodeChange[] {
  const { old, next, path } = site;
  if (jsonEquals(old.schema, next.schema)) return [];
  if (!isComparable(site)) return runCheck(type, site).map((change) => ({ ...change, path }));
  const own = runChecks(CHECKS, site, { old: old.schema, next: next.schema }).map((change) => ({ ...change, path }));
  return [...own, ...childSites(site).flatMap(compareNodes)];
}
