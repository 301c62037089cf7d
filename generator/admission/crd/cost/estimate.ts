import type { Checked } from "../../../cel/check.ts";
import { estimateCost, type SizeAt } from "../../../cel/cost.ts";
import { getOwn } from "../../../common/json.ts";
import { unescapeProperty } from "../../../crd/cel-names.ts";
import { type Declared, MAX_CONTENT_BYTES, MAX_REQUEST_BYTES } from "../../../crd/cel-types.ts";
import type { SchemaStep } from "../../../crd/path.ts";
import { fieldSchema, type Structural } from "../../../crd/structural.ts";
import type { Kubernetes } from "../../../kube/versions.ts";
import type { FieldPointer } from "../../field-pointer.ts";
import type { Expression } from "../../rules/compile.ts";

/** A schema node and the way down to it from the root. */
export interface Location {
  node: Structural;
  above: { location: Location; step: SchemaStep } | undefined;
}

export interface CostedExpression {
  which: Expression;
  pointer: FieldPointer;
  checked: Checked;
  self: Declared;
  location: Location;
}

export type BoundKeyword = "maxItems" | "maxProperties" | "maxLength";

/** Asked for each size that an estimate depends on. An answer stands in for what the schema says there. */
export type Bounds = (location: Location, keyword: BoundKeyword, declared?: Declared) => bigint | undefined;

export const EXPRESSION_BUDGET = 10_000_000n;
export const SCHEMA_BUDGET = 100_000_000n;

const NAME_LENGTHS = { name: 253, generateName: 252 };
const MAX_COST = 2n ** 64n - 1n;

export function saturated(cost: bigint): bigint {
  return cost > MAX_COST ? MAX_COST : cost;
}

/** The last estimate of each expression, and the sizes that it rests on. Real CRDs repeat a rule on like nodes. */
const lastEstimates = /* @__PURE__ */ new WeakMap<
  Checked,
  { cost: bigint; sizes: [readonly string[], bigint | undefined][] }
>();

function estimateOnce(checked: Checked, sizeOfPath: SizeAt): bigint {
  const last = lastEstimates.get(checked);
  if (last?.sizes.every(([path, size]) => sizeOfPath(path) === size)) return last.cost;
  const sizes: [readonly string[], bigint | undefined][] = [];
  const cost = estimateCost(checked, (path) => {
    const size = sizeOfPath(path);
    sizes.push([[...path], size]);
    return size;
  });
  lastEstimates.set(checked, { cost, sizes });
  return cost;
}

/** The estimated cost for a whole object: a rule counts once for each value that it can run on, a message just once. */
export function costOf(expression: CostedExpression, kubernetes: Kubernetes, bounds?: Bounds): bigint {
  const once = estimateOnce(expression.checked, (path) => sizeAt(path, expression, kubernetes, bounds));
  return expression.which === "rule" ? saturated(once * timesRun(expression, bounds)) : once;
}

function sizeAt(
  path: readonly string[],
  expression: CostedExpression,
  kubernetes: Kubernetes,
  bounds?: Bounds,
): bigint | undefined {
  let { self: declared, location } = expression;
  for (let index = 1; index < path.length; index++) {
    const name = path[index] as string;
    // The server has no size for a key, and so takes it to be empty.
    if (name === "@keys") return declared.kind === "map" && index === path.length - 1 ? 0n : undefined;
    const isElement = name === "@items" || name === "@values";
    const next = isElement ? declared.element : declared.fields?.get(name);
    if (!next) return undefined;
    const step: SchemaStep = isElement
      ? { kind: declared.kind === "list" ? "items" : "values" }
      : { kind: "property", name: unescapeProperty(name) ?? name };
    location = { node: next.node, above: { location, step } };
    declared = next;
  }
  return sizeOf(declared, location, kubernetes, bounds);
}

/** The node that the CRD itself has at a location. */
export function writtenAt({ node, above }: Location): Structural | undefined {
  if (!above) return node;
  const parent = writtenAt(above.location);
  const { step } = above;
  return step.kind === "property" ? parent && fieldSchema(parent, step.name) : parent?.[step.kind];
}

/** The bound of a resource's name, if the server supplies its schema. */
function nameBound({ node }: Declared, location: Location): bigint | undefined {
  const step = location.above?.step;
  const most = step?.kind === "property" ? getOwn(NAME_LENGTHS, step.name) : undefined;
  const written = most === undefined ? node : writtenAt(location);
  if (most === undefined || written === node) return undefined;
  return BigInt(Math.max(0, Math.min(most, Number(written?.maxLength ?? most)))) * 4n;
}

function sizeOf(declared: Declared, location: Location, kubernetes: Kubernetes, bounds?: Bounds): bigint {
  const { kind, maxSize } = declared;
  if (kind === "dyn" && !kubernetes.has("boundedIntOrString")) return BigInt(MAX_CONTENT_BYTES);
  if (kind === "list" || kind === "map")
    return bounds?.(location, kind === "list" ? "maxItems" : "maxProperties", declared) ?? maxSize;
  const ofName = kind === "string" && kubernetes.has("boundedNames") ? nameBound(declared, location) : undefined;
  if (ofName !== undefined) return ofName;
  const length =
    kind === "string" || kind === "dyn" || kind === "bytes" ? bounds?.(location, "maxLength", declared) : undefined;
  if (length === undefined) return maxSize;
  return kind === "bytes" ? length : length * 4n;
}

/** The product of the bounds above a rule; if one is missing, as many of the smallest values as fit in a request. */
function timesRun({ self, location }: CostedExpression, bounds?: Bounds): bigint {
  let times: bigint | undefined = 1n;
  for (let at = location.above?.location; at; at = at.above?.location) {
    const { type, allowsOtherKeys } = at.node;
    if (type !== "array" && (type !== "object" || allowsOtherKeys === undefined)) continue;
    const keyword = type === "array" ? "maxItems" : "maxProperties";
    const limit = bounds?.(at, keyword) ?? at.node[keyword];
    times =
      limit === undefined || times === undefined ? undefined : saturated(times * (limit > 0 ? BigInt(limit) : 0n));
  }
  return times ?? BigInt(Math.floor(MAX_REQUEST_BYTES / (self.minJsonSize + 1)));
}
