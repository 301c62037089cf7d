import { codePointCount } from "../../kube/formats/text.ts";
import { scale } from "../cost/size.ts";
import { compileRegex } from "../regex.ts";
import { toInt } from "../runtime/collections.ts";
import { BOOL, BYTES, INT, listType, mapType, STRING } from "../types.ts";
import { CelError, CelList, CelMap, NO_SUCH_OVERLOAD, type Value } from "../values.ts";
import { unsupported } from "./arithmetic.ts";
import { A, B, func, method, type Overload, type Price, unreachable } from "./declare.ts";
import { matching, PER_CHAR, readCost, sizeOf } from "./prices.ts";

const LIST = listType(A);
const MAP = mapType(A, B);

function size(value: Value): Value {
  if (typeof value === "string") return toInt(codePointCount(value));
  if (value instanceof CelList || value instanceof CelMap) return toInt(value.size);
  return value instanceof Uint8Array ? toInt(value.length) : unsupported("size", value);
}

function isIn(item: Value, container: Value): Value {
  return container instanceof CelList || container instanceof CelMap ? container.contains(item) : NO_SUCH_OVERLOAD;
}

function matches(compile: typeof compileRegex, text: Value, pattern: Value): Value {
  if (typeof text !== "string") return unsupported("matches", text);
  if (typeof pattern !== "string") return NO_SUCH_OVERLOAD;
  const regex = compile(pattern);
  return typeof regex === "string" ? new CelError(regex) : regex.test(text);
}

function search(
  name: string,
  price: Price,
  test: (text: string, part: string) => boolean,
  later?: Overload["later"],
): Overload {
  const run = (text: Value, part: Value): Value =>
    typeof text === "string" && typeof part === "string" ? test(text, part) : NO_SUCH_OVERLOAD;
  return method(name, [STRING, STRING], BOOL, run, { unguarded: true, price, ...(later && { later }) });
}

const IN_LIST: Price = { estimate: (call) => ({ cost: call.size(1).max }), actual: (_, list) => sizeOf(list) };
/** The estimate goes by the affix, and at first the real cost by the text. */
const AFFIX: Price = { estimate: (call) => ({ cost: scale(call.size(1).max, PER_CHAR) }), actual: readCost };
const BY_AFFIX: Overload["later"] = ["celAffixCost", { price: { ...AFFIX, actual: (_, affix) => readCost(affix) } }];
const CONTAINS: Price = {
  estimate: (call) => ({ cost: scale(call.size(0).max, PER_CHAR) * scale(call.size(1).max, PER_CHAR) }),
  actual: (text, part) => readCost(text) * readCost(part),
};

export const STANDARD: Overload[] = [
  func("_?_:_", [BOOL, A, A], A, unreachable),
  func("!_", [BOOL], BOOL, unreachable),
  func("@not_strictly_false", [BOOL], BOOL, unreachable),
  func("_[_]", [LIST, INT], A, unreachable),
  func("_[_]", [MAP, A], B, unreachable),
  func("cel.@mapInsert", [MAP, A, B], MAP, unreachable),
  func("cel.@mapInsert", [MAP, MAP], MAP, unreachable),
  func("@in", [A, LIST], BOOL, isIn, { unguarded: true, price: IN_LIST }),
  func("@in", [A, MAP], BOOL, isIn, { unguarded: true }),
  ...[BYTES, LIST, MAP, STRING].flatMap((type) =>
    [func, method].map((declare) => declare("size", [type], INT, size, { unguarded: true })),
  ),
  search("contains", CONTAINS, (text, part) => text.includes(part)),
  search("startsWith", AFFIX, (text, part) => text.startsWith(part), BY_AFFIX),
  search("endsWith", AFFIX, (text, part) => text.endsWith(part), BY_AFFIX),
  func("matches", [STRING, STRING], BOOL, matches, {
    unguarded: true,
    reader: compileRegex,
    later: ["celGlobalMatchesCost", { price: matching(false) }],
  }),
  method("matches", [STRING, STRING], BOOL, matches, { unguarded: true, reader: compileRegex, price: matching(false) }),
];
