import { product, scale } from "../cost/size.ts";
import { BOOL, type CelType, DOUBLE, DURATION, DYN, INT, listType, UINT } from "../types.ts";
import { CelError, CelList, Duration, noSuchOverload, Uint, type Value, valueEquals } from "../values.ts";
import { add } from "./arithmetic.ts";
import { compare, isOrdered, ORDERED_TYPES } from "./comparison.ts";
import { A, func, method, type Overload, type Price } from "./declare.ts";
import { sizeOf, TRAVERSAL } from "./prices.ts";

const LIST = listType(A);

/** Items that cannot be compared with each other count as being in order, as they do in the server. */
function isSorted(list: CelList): Value {
  const items = list.toArray();
  for (const [index, item] of items.entries()) {
    if (!isOrdered(item)) return noSuchOverload(item);
    if (index > 0 && compare(items[index - 1] as Value, item) === 1) return false;
  }
  return true;
}

function extreme(name: string, beaten: number): (list: CelList) => Value {
  return (list) => {
    const items = list.toArray();
    const bad = items.find((item) => !isOrdered(item));
    if (bad !== undefined) return noSuchOverload(bad);
    if (items.length === 0) return new CelError(`${name} called on empty list`);
    return items.reduce((best, item) => (compare(best, item) === beaten ? item : best));
  };
}

function total(zero: Value): (list: CelList) => Value {
  return (list) =>
    list.toArray().reduce((sum, item) => {
      if (sum instanceof CelError) return sum;
      return item instanceof CelError ? item : add(sum, item);
    }, zero);
}

function position(direction: "findIndex" | "findLastIndex"): (list: CelList, wanted: Value) => Value {
  return (list, wanted) => BigInt(list.toArray()[direction]((item) => valueEquals(item, wanted) === true));
}

function includes(target: Value, wanted: Value): boolean {
  return (target instanceof CelList ? target.toArray() : [target]).some((item) => valueEquals(item, wanted) === true);
}

/** What is no list, as far as the checker knows, may be one at run time. */
const INCLUDES: Price = {
  ...TRAVERSAL,
  estimate: (call) => (call.args[0]?.type.kind === "list" ? TRAVERSAL.estimate(call) : { cost: call.size(0).max }),
};

function containsAll(list: CelList, wanted: CelList): Value {
  for (let index = 0; index < wanted.size; index++) {
    const found = list.contains(wanted.get(index));
    if (found !== true) return found;
  }
  return true;
}

function equivalent(a: CelList, b: CelList): Value {
  const forwards = containsAll(a, b);
  return forwards === true ? containsAll(b, a) : forwards;
}

function intersects(a: CelList, b: CelList): boolean {
  return b.size > 0 && a.toArray().some((item) => b.contains(item) === true);
}

function pairwise(passes: number): { price: Price } {
  const price: Price = {
    estimate: (call) => ({ cost: scale(product(call.size(0), call.size(1)).max, passes) + 1n }),
    actual: (a, b) => 1 + sizeOf(a) * sizeOf(b) * passes,
  };
  return { price };
}

const ZEROS: [CelType, Value][] = [
  [INT, 0n],
  [UINT, new Uint(0n)],
  [DOUBLE, 0],
  [DURATION, new Duration(0n)],
];
const PASS = { price: TRAVERSAL };

export const LISTS: Overload[] = [
  ...ORDERED_TYPES.flatMap((type) => [
    method("isSorted", [listType(type)], BOOL, isSorted, PASS),
    method("min", [listType(type)], type, extreme("min", 1), PASS),
    method("max", [listType(type)], type, extreme("max", -1), PASS),
  ]),
  ...ZEROS.map(([type, zero]) => method("sum", [listType(type)], type, total(zero), PASS)),
  method("indexOf", [LIST, A], INT, position("findIndex"), PASS),
  method("lastIndexOf", [LIST, A], INT, position("findLastIndex"), PASS),
  method("includes", [DYN, DYN], BOOL, includes, { price: INCLUDES, since: "celIncludes" }),
  func("sets.contains", [LIST, LIST], BOOL, containsAll, pairwise(1)),
  func("sets.equivalent", [LIST, LIST], BOOL, equivalent, pairwise(2)),
  func("sets.intersects", [LIST, LIST], BOOL, intersects, pairwise(1)),
];
