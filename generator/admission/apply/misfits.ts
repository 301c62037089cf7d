import { compareText, isObject, type Json, type JsonPath } from "../../common/json.ts";
import { goQuote } from "../../kube/formats/text.ts";
import { goJson, goPrint } from "../../kube/go-print.ts";
import { goTypeOf, isNumber } from "../../kube/numbers.ts";
import { keyOf, type ListType, type MapType, type MergeType, partFor, type Scalar } from "./merge-type.ts";

/** A value that server-side apply cannot merge. `at` is the server's name for its place. */
export interface Misfit {
  path: JsonPath;
  at: string;
  message: string;
}

export interface FitOptions {
  /** A stored object may have two items with one key. */
  allowsRepeats: boolean;
  /** Whether an item may lack some of its key fields. */
  allowsPartialKeys: boolean;
}

export const UNDECLARED = "field not declared in schema";

const FITS: readonly Misfit[] = [];

const misfit = (message: string, path: JsonPath = []): Misfit => ({ path, at: "", message });

function under(step: string | number, name: string, misfits: readonly Misfit[]): Misfit[] {
  return misfits.map(({ path, at, message }) => ({ path: [step, ...path], at: name + at, message }));
}

/** Go's `%#v`. */
function goSyntax(value: Json): string {
  if (value === null) return "interface {}(nil)";
  if (typeof value !== "object") return showKey(value);
  const parts = Array.isArray(value)
    ? value.map(goSyntax)
    : Object.keys(value)
        .sort(compareText)
        .map((key) => `${goQuote(key)}:${goSyntax(value[key] as Json)}`);
  return `${goTypeOf(value)}{${parts.join(", ")}}`;
}

function showKey(value: Json): string {
  if (value === null) return "null";
  return typeof value === "string" ? goQuote(value) : goPrint(value);
}

/** The server's name for the item with this key. */
export function itemName(key: Json): string {
  if (!isObject(key)) return `[=${showKey(key)}]`;
  const names = Object.keys(key).sort(compareText);
  return `[${names.map((name) => `${name}=${showKey(key[name] as Json)}`).join(",")}]`;
}

const unexpected = (kind: string, value: Json): string => `expected ${kind}, got &{${goPrint(value)}}`;

function scalarMisfit(value: Json, scalar: Scalar): string | false {
  switch (scalar) {
    case "string":
      return typeof value !== "string" && `expected string, got &value.valueUnstructured{Value:${goSyntax(value)}}`;
    case "numeric":
      return !isNumber(value) && `expected numeric (int or float), got ${goTypeOf(value)}`;
    case "boolean":
      return typeof value !== "boolean" && unexpected("boolean", value);
    default:
      return typeof value === "object" && unexpected("any scalar", value);
  }
}

function whyNoKey(item: Json, key: Json, keys: readonly string[], options: FitOptions): string | false {
  if (keys.length === 0) {
    if (Array.isArray(item)) return "not supported: associative list with lists as elements";
    const kind = item === null ? "an explicit null" : "a map type";
    return typeof item === "object" && `associative list without keys has an element that's ${kind}`;
  }
  const prefix = "associative list with keys";
  if (!isObject(key)) return `${prefix} may not have ${item === null ? "a null element" : "non-map elements"}`;
  const omitted = keys.filter((name) => !Object.hasOwn(key, name)).map((name) => goQuote(name));
  if (omitted.length > 0 && !options.allowsPartialKeys)
    return `${prefix} has an element that omits key field ${omitted[0]} (and doesn't have default value)`;
  return (
    omitted.length === keys.length &&
    `${prefix} has an element that omits all key fields [${omitted.join(" ")}] (and doesn't have default values for any key fields)`
  );
}

function listMisfits(items: Json[], list: ListType, options: FitOptions): readonly Misfit[] {
  const type = list.item();
  const found: Misfit[][] = [];
  const seen = list.keys && new Set<string>();
  for (let index = 0; index < items.length; index++) {
    const item = items[index] as Json;
    const key = keyOf(item, list);
    if (list.keys && seen) {
      const reason = whyNoKey(item, key, list.keys, options);
      if (reason) return [...found.flat(), misfit(`element ${index}: ${reason}`, [index])];
      const text = goJson(key);
      if (seen.has(text) && !options.allowsRepeats)
        found.push([misfit(`duplicate entries for key ${itemName(key)}`, [index])]);
      seen.add(text);
    }
    const inside = findMisfits(item, type, options);
    if (inside.length > 0) found.push(under(index, list.keys ? itemName(key) : `[${index}]`, inside));
  }
  return found.length > 0 ? found.flat() : FITS;
}

function mapMisfits(object: Record<string, Json>, map: MapType, options: FitOptions): readonly Misfit[] {
  let found: Misfit[][] | undefined;
  for (const key in object) {
    const type = map.child(key);
    const inside = type ? findMisfits(object[key] as Json, type, options) : [misfit(UNDECLARED)];
    if (inside.length === 0) continue;
    found ??= [];
    found.push(under(key, `.${key}`, inside));
  }
  return found?.flat() ?? FITS;
}

/** What the server holds against a value before it merges. A null fits anywhere but in a keyed list or a set. */
export function findMisfits(value: Json, type: MergeType, options: FitOptions): readonly Misfit[] {
  if (value === null || (typeof value === "string" && type.scalar === "string")) return FITS;
  if (type.map && isObject(value)) return mapMisfits(value, type.map, options);
  if (type.list && Array.isArray(value)) return listMisfits(value, type.list, options);
  const { scalar = "untyped", list, map } = partFor(type, value);
  if (map) return [misfit(unexpected("map", value))];
  if (list) return [misfit(unexpected("list", value))];
  const message = scalarMisfit(value, scalar);
  return message ? [misfit(message)] : FITS;
}
