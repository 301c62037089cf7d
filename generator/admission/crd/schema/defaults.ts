import { cloneJson, isObject, type Json, type JsonObject, type JsonPath } from "../../../common/json.ts";
import { HAS_DEFAULTS, HAS_RULES, isResourceField, type Structural } from "../../../crd/structural.ts";
import type { Kubernetes } from "../../../kube/versions.ts";
import { append, describeCause, invalid } from "../../causes.ts";
import { type FieldPointer, ROOT } from "../../field-pointer.ts";
import { coerceEmbedded, coerceResource } from "../../metadata/coerce.ts";
import { checkEmbedded, checkResource } from "../../metadata/embedded.ts";
import { checkKeywords } from "../../object/keywords.ts";
import { prune } from "../../object/prune.ts";
import { OBJECT_BUDGET, runRules } from "../../rules/run.ts";
import type { LocatedCause } from "../../types.ts";
import type { Terms } from "../terms.ts";

interface Walk {
  causes: LocatedCause[];
  /** All the defaults of a schema share one object's budget. */
  budget: number;
  kubernetes: Kubernetes;
  allowsUnknownFields: boolean;
}

interface Site {
  node: Structural;
  pointer: FieldPointer;
  isResource: boolean;
  /** The way from the nearest resource, if it leads into `metadata`, `kind` or `apiVersion`. */
  inResourceField: JsonPath | undefined;
}

/** Checks each default by its own node. The server does not look under `additionalProperties`. */
export function checkDefaults(root: Structural, pointer: FieldPointer, { kubernetes, waived }: Terms): LocatedCause[] {
  const walk: Walk = {
    causes: [],
    budget: OBJECT_BUDGET,
    kubernetes,
    allowsUnknownFields: waived.has("prunedDefaults"),
  };
  visit({ node: root, pointer, isResource: true, inResourceField: undefined }, walk);
  return walk.causes;
}

function visit(site: Site, walk: Walk): void {
  const { node, pointer, isResource, inResourceField } = site;
  if (node.default !== undefined) checkDefault(cloneJson(node.default), site, walk);
  const descend = (child: Structural, childPlace: FieldPointer, step: string | number): void => {
    if (walk.budget < 0 || !(child.contents & HAS_DEFAULTS)) return;
    const way = inResourceField ?? (isResource && isResourceField(String(step)) ? [] : undefined);
    visit(
      {
        node: child,
        pointer: childPlace,
        isResource: child.embedded,
        inResourceField: way && !child.embedded ? [...way, step] : undefined,
      },
      walk,
    );
  };
  if (node.items) descend(node.items, pointer.child("items"), 0);
  for (const [name, child] of node.properties) descend(child, pointer.child("properties").entry(name), name);
}

/** Each stage runs only if those before it pass. */
function checkDefault(value: Json, site: Site, walk: Walk): void {
  const { node, isResource, inResourceField } = site;
  const pointer = site.pointer.child("default");
  if (!inResourceField && !walk.allowsUnknownFields && prune(cloneJson(value), node, isResource).length > 0) {
    walk.causes.push(invalid(pointer, value, "must not have unknown fields"));
  }
  let causes = inResourceField
    ? checkAsMetadata(value, inResourceField, pointer, walk.kubernetes)
    : checkResources(value, site, pointer, walk.kubernetes);
  if (causes.length === 0)
    causes = checkKeywords(value, node, pointer, { kubernetes: walk.kubernetes, isDefault: true });
  if (causes.length === 0 && node.contents & HAS_RULES) causes = checkByRules(value, site, pointer, walk);
  append(walk.causes, causes);
}

function checkResources(
  value: Json,
  { node, isResource }: Site,
  pointer: FieldPointer,
  kubernetes: Kubernetes,
): LocatedCause[] {
  const root = isResource && !node.embedded && isObject(value) ? value : undefined;
  const failure = (root && coerceResource(root, pointer, [])) ?? coerceEmbedded(value, node, pointer);
  return failure
    ? [failure]
    : [...(root ? checkResource(root, pointer, kubernetes) : []), ...checkEmbedded(value, node, pointer, kubernetes)];
}

function resourceAround(value: Json, way: JsonPath): JsonObject {
  const fields = way.reduceRight<Json>(
    (inner, step) => (typeof step === "number" ? [inner] : { [step]: inner }),
    value,
  );
  return { apiVersion: "validation/v1", kind: "Validation", ...(fields as JsonObject) };
}

/** Whether pruning would change some default. Unlike the check of defaults, this looks into maps and metadata too. */
export function hasUnprunedDefault(node: Structural, resource = node, way: JsonPath = []): boolean {
  if (node.embedded && node !== resource) return hasUnprunedDefault(node);
  if (node.default !== undefined) {
    const around = resourceAround(cloneJson(node.default), way);
    const unknown: FieldPointer[] = [];
    coerceResource(around, ROOT, unknown);
    coerceEmbedded(around, resource, ROOT, unknown);
    if (unknown.length > 0 || prune(around, resource, true).length > 0) return true;
  }
  const children = [...node.properties, [0, node.items], ["*", node.values]] as const;
  return children.some(([step, child]) => child && hasUnprunedDefault(child, resource, [...way, step]));
}

/** Puts the default where it would stand in a resource, and checks that resource. */
function checkAsMetadata(value: Json, way: JsonPath, pointer: FieldPointer, kubernetes: Kubernetes): LocatedCause[] {
  const resource = resourceAround(value, way);
  const failure = coerceResource(resource, ROOT, []);
  const reasons = [...new Set((failure ? [failure] : checkResource(resource, ROOT, kubernetes)).map(describeCause))];
  if (reasons.length === 0) return [];
  return [
    invalid(
      pointer,
      value,
      `must result in valid metadata: ${reasons.length > 1 ? `[${reasons.join(", ")}]` : reasons[0]}`,
    ),
  ];
}

/** A default must pass as an update of itself, and as a new value. */
function checkByRules(value: Json, { node, isResource }: Site, pointer: FieldPointer, walk: Walk): LocatedCause[] {
  const options = { kubernetes: walk.kubernetes, isResource, budget: walk.budget };
  const updated = runRules(value, node, pointer, { ...options, stored: value });
  const created = updated.causes.length > 0 ? updated : runRules(value, node, pointer, options);
  walk.budget = Math.min(updated.budget, created.budget);
  return created.causes;
}
