import { SECOND } from "../../kube/formats/time.ts";
import { BuiltMap, listOf, NONE, show } from "../runtime/collections.ts";
import { BOOL, INT, listType, mapType, optionalType } from "../types.ts";
import { ArrayList, CelError, type CelList, Duration, Optional, Timestamp, Uint, type Value } from "../values.ts";
import { A, B, func, method, type Overload, since, unreachable } from "./declare.ts";

const OPTIONAL = optionalType(A);
const LIST = listType(A);
const MAP = mapType(B, A);

/** A list or map of the object under validation is never zero to the server, even if it is empty. */
function isZero(value: Value): boolean {
  if (typeof value !== "object" || value === null) return !value && !Number.isNaN(value);
  if (value instanceof ArrayList || value instanceof BuiltMap) return value.size === 0;
  if (value instanceof Uint8Array) return value.length === 0;
  if (value instanceof Timestamp) return value.nanos === -62_135_596_800n * SECOND;
  return (value instanceof Uint && value.value === 0n) || (value instanceof Duration && value.nanos === 0n);
}

function unwrapAll(list: CelList): Value {
  const values: Value[] = [];
  for (const item of list.toArray()) {
    if (!(item instanceof Optional)) return new CelError(`value ${show(item)} is not optional`);
    if (item.value !== undefined) values.push(item.value);
  }
  return listOf(values);
}

export const OPTIONALS: Overload[] = [
  func("optional.of", [A], OPTIONAL, (value: Value) => new Optional(value)),
  func("optional.ofNonZeroValue", [A], OPTIONAL, (value: Value) => (isZero(value) ? NONE : new Optional(value))),
  func("optional.none", [], OPTIONAL, () => NONE),
  method("value", [OPTIONAL], A, ({ value }: Optional) =>
    value === undefined ? new CelError("optional.none() dereference") : value,
  ),
  method("hasValue", [OPTIONAL], BOOL, ({ value }: Optional) => value !== undefined),
  method("or", [OPTIONAL, OPTIONAL], OPTIONAL, unreachable),
  method("orValue", [OPTIONAL, A], A, unreachable),
  ...[LIST, optionalType(LIST)].map((list) => func("_[?_]", [list, INT], OPTIONAL, unreachable)),
  ...[MAP, optionalType(MAP)].map((map) => func("_[?_]", [map, B], OPTIONAL, unreachable)),
  func("_[_]", [optionalType(LIST), INT], OPTIONAL, unreachable),
  func("_[_]", [optionalType(MAP), B], OPTIONAL, unreachable),
  ...since("celOptionalsOfLists", [
    method("first", [LIST], OPTIONAL, (list: CelList) => (list.size ? new Optional(list.get(0)) : NONE)),
    method("last", [LIST], OPTIONAL, (list: CelList) => (list.size ? new Optional(list.get(list.size - 1)) : NONE)),
    func("optional.unwrap", [listType(OPTIONAL)], LIST, unwrapAll),
    method("unwrapOpt", [listType(OPTIONAL)], LIST, unwrapAll),
  ]),
];
