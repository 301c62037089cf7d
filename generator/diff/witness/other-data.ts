import { applyDefaults } from "../../admission/object/defaults.ts";
import { canHold, storesOf } from "../../analysis/holding.ts";
import {
  cloneJson,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  jsonEquals,
  valueAt,
} from "../../common/json.ts";
import { childValue } from "../../crd/documents.ts";
import type { CrdModel } from "../../crd/model.ts";
import { formatJsonPath, type SchemaPath } from "../../crd/path.ts";
import { fieldSchema, type Structural } from "../../crd/structural.ts";
import { show } from "../effects.ts";
import type { Sides } from "../types.ts";

export interface Difference {
  path: JsonPath;
  before: Json | undefined;
  after: Json | undefined;
}

export function lossText(at: JsonPath, before: Json | undefined, after: Json | undefined): string {
  const was = before === undefined ? "was left unset" : `was ${show(before)}`;
  return `${formatJsonPath(at)}: ${was}, and ${after === undefined ? "is lost" : `comes back as ${show(after)}`}`;
}

/** The node of a place in an object. Where the schema ends, keys are taken for fields. */
export function schemaPathAt(root: Structural, place: JsonPath): SchemaPath {
  let node: Structural | undefined = root;
  return place.map((key) => {
    const isKey = node?.values !== undefined;
    node = node && (typeof key === "number" ? node.items : fieldSchema(node, key));
    return typeof key === "number" ? { kind: "items" } : isKey ? { kind: "values" } : { kind: "property", name: key };
  });
}

/** Whether a default at a place, or one above it, puts this value there. */
function isDefault(node: Structural | undefined, path: JsonPath, value: Json): boolean {
  if (!node) return false;
  const given = cloneJson(node.default);
  if (given !== undefined) applyDefaults(given, node);
  const [key, ...rest] = path;
  if (jsonEquals(valueAt(given, path), value)) return true;
  return key !== undefined && isDefault(typeof key === "number" ? node.items : fieldSchema(node, key), rest, value);
}

function holdsOnlyNulls(value: Json): boolean {
  return (
    value === null || (isObject(value) && Object.keys(value).length > 0 && Object.values(value).every(holdsOnlyNulls))
  );
}

/** A null that is now kept is no other data. Nor is a new default, or a field for which some version had no room. */
function isMereAddition({ old, next }: Sides<CrdModel>, path: JsonPath, value: Json): boolean {
  return (
    holdsOnlyNulls(value) ||
    next.versions.some(({ root }) => isDefault(root, path, value)) ||
    [...old.served, ...storesOf(old)].some(({ root }) => !canHold(root, schemaPathAt(root, path)))
  );
}

function* differences(before: Json | undefined, after: Json | undefined, path: JsonPath): Generator<Difference> {
  if (jsonEquals(before, after)) return;
  const isSameLength = Array.isArray(before) && Array.isArray(after) && before.length === after.length;
  if (!isSameLength && !(isObject(before) && isObject(after))) return yield { path, before, after };
  const steps = Array.isArray(before)
    ? before.keys()
    : new Set([before, after].flatMap((one) => Object.keys(one ?? {})));
  for (const step of steps) yield* differences(childValue(before, step), childValue(after, step), [...path, step]);
}

function dataOf({ apiVersion: _version, metadata, ...data }: JsonObject): JsonObject {
  const { labels = {}, annotations = {}, finalizers = [] } = isObject(metadata) ? metadata : {};
  return { ...data, metadata: { labels, annotations, finalizers } };
}

/** Where an answer after the upgrade holds other data than it would have without. */
export function otherData(answers: Sides<JsonObject>, crds: Sides<CrdModel>): Difference[] {
  return [...differences(dataOf(answers.old), dataOf(answers.next), [])].filter(
    ({ path, before, after }) => before !== undefined || !isMereAddition(crds, path, after as Json),
  );
}
