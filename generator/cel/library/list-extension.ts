import type { Node } from "../core.ts";
import { exactly, larger, MAX_UINT, product, type Size, scale } from "../cost/size.ts";
import { listOf } from "../runtime/collections.ts";
import { Abort } from "../runtime/frame.ts";
import { BYTES, type CelType, DYN, INT, listType, STRING } from "../types.ts";
import { CelError, CelList, CelMap, typeNameOf, type Value, valueEquals } from "../values.ts";
import { unsupported } from "./arithmetic.ts";
import { compare, isOrdered, ORDERED_TYPES } from "./comparison.ts";
import { A, func, method, type Overload, type Price, since } from "./declare.ts";
import { PER_CHAR, sizeOf } from "./prices.ts";

const LIST = listType(A);
/** A call and a new list. */
const BASE_COST = 11;

function slice(list: CelList, start: bigint, end: bigint): Value {
  const wrong = (problem: string): CelError => new CelError(`cannot slice(${start}, ${end}), ${problem}`);
  if (start < 0n || end < 0n) return wrong("negative indexes not supported");
  if (start > end) return wrong("start index must be less than or equal to end index");
  if (end > list.size) return wrong(`list is length ${list.size}`);
  return listOf(Array.from({ length: Number(end - start) }, (_, index) => list.get(Number(start) + index)));
}

function flatten(list: Value, given?: Value): Value {
  const depth = given ?? 1n;
  if (!(list instanceof CelList) || typeof depth !== "bigint") {
    return new CelError(
      `no such overload: ${typeNameOf(list)}.flatten(${given === undefined ? "" : typeNameOf(given)})`,
    );
  }
  const spread = (outer: CelList, levels: bigint): Value[] =>
    outer.toArray().flatMap((item) => (levels > 0n && item instanceof CelList ? spread(item, levels - 1n) : [item]));
  return depth < 0n ? new CelError("level must be non-negative") : listOf(spread(list, depth));
}

function sort(list: Value, by = list): Value {
  if (!(list instanceof CelList) || !(by instanceof CelList)) return unsupported("sort", list);
  const keys = by.toArray();
  const [first = false] = keys;
  if (!isOrdered(first)) return new CelError("list elements must be comparable");
  if (keys.some((key) => typeNameOf(key) !== typeNameOf(first))) {
    return new CelError("list elements must have the same type");
  }
  const order = [...keys.entries()].sort(([, a], [, b]) => Number(compare(a, b)) || 0);
  return listOf(order.map(([index]) => list.get(index)));
}

function distinct(list: CelList): Value {
  const kept: Value[] = [];
  for (const item of list.toArray()) if (!kept.some((other) => valueEquals(item, other) === true)) kept.push(item);
  return listOf(kept);
}

const LONGEST_RANGE = 1_000_000n;

function range(count: bigint): Value {
  return listOf(Array.from({ length: Number(count) }, (_, index) => BigInt(index)));
}

function checkedRange(count: bigint): Value {
  if (count < 0n) return new CelError(`lists.range: size must be non-negative, got ${count}`);
  if (count > LONGEST_RANGE)
    return new CelError(`lists.range: size ${count} exceeds maximum allowed (${LONGEST_RANGE})`);
  return range(count);
}

function building(size: Size, factor = 1): { cost: bigint; size: Size } {
  return { cost: scale(size.max, factor) + BigInt(BASE_COST), size };
}

function literalOr(node: Node | undefined, otherwise: bigint): bigint {
  return node?.kind === "literal" && typeof node.value === "bigint" ? larger(node.value, 0n) : otherwise;
}

function goTypeOf(value: Value): string {
  if (value instanceof CelError) return "*types.Err";
  if (value instanceof CelMap) return "*common.unstructuredMap";
  return `types.${typeNameOf(value)
    .replace(/^./, (letter) => letter.toUpperCase())
    .replace("_type", "")}`;
}

/** The server prices these calls without looking at their arguments' types, and panics on an error or a wrong one. */
function failedConversion(detail: string): never {
  throw new Abort(`internal error: interface conversion: ${detail}`);
}

/** Compares each item of one argument with each other. */
function quadratic(index: 0 | 1, itemType?: CelType): Price {
  return {
    estimate: (call) =>
      building(
        product(call.size(index), call.size(index)),
        itemType === STRING || itemType === BYTES ? 2 + PER_CHAR : 2,
      ),
    actual: (...args) => {
      const list = args[index];
      if (!(list instanceof CelList))
        failedConversion(
          `${goTypeOf(list)} is not traits.Lister: missing method ${/^types\.(?:Bool|Null)|^\*/.test(goTypeOf(list)) ? "Add" : "Contains"}`,
        );
      const isText = list.size > 0 && /^(?:string|bytes)$/.test(typeNameOf(list.get(0)));
      return Math.trunc(sizeOf(list) ** 2 * (isText ? 2 + PER_CHAR : 2)) + BASE_COST;
    },
  };
}

const SLICE: Price = {
  estimate: ({ args, size }) =>
    building(exactly(BigInt.asUintN(64, literalOr(args[2], size(0).max) - literalOr(args[1], 0n)))),
  ofResult: (list) => sizeOf(list) + BASE_COST,
};
const FLATTEN: Price = {
  estimate: ({ args, size }) => building(size(0), args[1] ? Number(literalOr(args[1], MAX_UINT)) : 1),
  actual: (list, depth) => {
    if (depth === null) return sizeOf(list) + BASE_COST;
    if (typeof depth !== "bigint") failedConversion(`ref.Val is ${goTypeOf(depth)}, not types.Int`);
    // The server's costs are unsigned, so a negative one wraps around.
    const cost = sizeOf(list) * Number(depth) + BASE_COST;
    return cost < 0 ? Number(MAX_UINT) : cost;
  },
};
const CHECKED_FLATTEN: Price = {
  ...FLATTEN,
  actual: (list, depth) => FLATTEN.actual?.(list, typeof depth === "bigint" && depth < 0n ? 1n : depth) as number,
};
const RANGE: Price = {
  estimate: ({ args }) => building(exactly(literalOr(args[0], MAX_UINT))),
  actual: (count) => Math.max(typeof count === "bigint" ? Number(count) : 1, 0) + BASE_COST,
};
/** The server charges for the result, and an error has the size 1. */
const CHECKED_RANGE: Price = {
  ...RANGE,
  actual: (count) =>
    (typeof count === "bigint" && count >= 0n && count <= LONGEST_RANGE ? Number(count) : 1) + BASE_COST,
};
const REVERSE: Price = { estimate: ({ size }) => building(size(0)), actual: (list) => sizeOf(list) + BASE_COST };

export const LIST_EXTENSION: Overload[] = since("celListExtension", [
  method("slice", [LIST, INT, INT], LIST, slice, { price: SLICE }),
  method("flatten", [listType(LIST)], LIST, flatten, { price: FLATTEN, unguarded: true }),
  method("flatten", [listType(DYN), INT], listType(DYN), flatten, {
    price: FLATTEN,
    unguarded: true,
    later: ["celArgumentChecks", { price: CHECKED_FLATTEN }],
  }),
  ...ORDERED_TYPES.flatMap((type) => [
    method("sort", [listType(type)], listType(type), sort, { price: quadratic(0, type), unguarded: true }),
    method("@sortByAssociatedKeys", [LIST, listType(type)], LIST, sort, { price: quadratic(1, type), unguarded: true }),
  ]),
  func("lists.range", [INT], listType(INT), range, {
    price: RANGE,
    later: ["celArgumentChecks", { run: checkedRange, price: CHECKED_RANGE }],
  }),
  method("reverse", [LIST], LIST, (list: CelList) => listOf(list.toArray().reverse()), { price: REVERSE }),
  method("distinct", [LIST], LIST, distinct, { price: quadratic(0) }),
]);
