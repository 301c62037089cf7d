import { byteLength, codePointCount } from "../../kube/formats/text.ts";
import { saturate, scale } from "../cost/size.ts";
import { CelList, CelMap, Optional, type Value } from "../values.ts";
import { LibraryValue, type Price } from "./declare.ts";

/** The cost of reading one character or byte. */
export const PER_CHAR = 0.1;
const PER_PATTERN_CHAR = 0.25;

export function sizeOf(value: Value): number {
  if (typeof value === "string") return codePointCount(value);
  if (typeof value !== "object") return 1;
  if (value instanceof CelList || value instanceof CelMap || value instanceof LibraryValue) return value.size;
  if (value instanceof Uint8Array) return value.length;
  return value instanceof Optional && value.value !== undefined ? sizeOf(value.value) : 1;
}

/** The cost of reading a value once. Up to ten characters cost 1, however many of them are astral. */
export function readCost(value: Value): number {
  if (typeof value === "string" && value.length <= 10) return value.length === 0 ? 0 : 1;
  return Math.ceil(sizeOf(value) * PER_CHAR);
}

/** The cost of reading as far as the shorter of two values goes. */
export function shorterReadCost(a: Value, b: Value): number {
  if (typeof a === "string" && typeof b === "string") {
    // A string that is surely the longer one is not counted, since that takes time that nothing pays for.
    if (a.length >= 2 * b.length || (b.length <= 10 && a !== "")) return readCost(b);
    if (b.length >= 2 * a.length || (a.length <= 10 && b !== "")) return readCost(a);
  }
  return Math.min(readCost(a), readCost(b));
}

/** Reads the first argument, once or twice. With `keepsSize` the result is at most as long. */
export function reading(passes: 1 | 2, keepsSize = false): Price {
  return {
    byName: true,
    estimate: (call) => ({
      cost: scale(call.size(0).max, passes * PER_CHAR),
      size: keepsSize ? call.size(0) : undefined,
    }),
    actual: (text) => Math.ceil(sizeOf(text) * passes * PER_CHAR),
  };
}

export function patternCost(textSize: number, patternSize: number): number {
  return Math.ceil((1 + textSize) * PER_CHAR) * Math.ceil(patternSize * PER_PATTERN_CHAR);
}

export function matching(givesText: boolean): Price {
  return {
    byName: givesText,
    estimate: (call) => ({
      cost: scale(saturate(call.size(0).max + 1n), PER_CHAR) * scale(call.size(1).max, PER_PATTERN_CHAR),
      size: givesText ? { min: 0n, max: call.size(0).max } : undefined,
    }),
    actual: (text, pattern) => patternCost(sizeOf(text), sizeOf(pattern)),
  };
}

/** One pass over a list or a string. */
export const TRAVERSAL: Price = {
  byName: true,
  estimate: (call) => {
    const items = call.itemSize(0);
    const type = call.args[0]?.type;
    if (!items || type?.kind !== "list") return { cost: scale(call.size(0).max, PER_CHAR) };
    const perItem = type.item.kind === "string" || type.item.kind === "bytes" ? scale(items.max, PER_CHAR) : 0n;
    return { cost: call.size(0).max * (1n + perItem) };
  },
  actual: traversalCost,
};

function traversalCost(value: Value): number {
  if (typeof value === "string") return Math.trunc(byteLength(value) * PER_CHAR);
  if (value instanceof Uint8Array) return Math.trunc(value.length * PER_CHAR);
  let cost = 0;
  if (value instanceof CelList) {
    for (let index = 0; index < value.size; index++) cost += traversalCost(value.get(index));
  } else if (value instanceof CelMap) {
    for (const key of value.keys()) cost += traversalCost(key) + traversalCost(value.find(key) ?? null);
  } else {
    cost = 1;
  }
  return cost;
}
