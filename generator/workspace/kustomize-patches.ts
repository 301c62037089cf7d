import { applyPatch } from "../admission/apply/three-way.ts";
import { compileRegex } from "../cel/regex.ts";
import { isObject, type Json, stringAt, stringifyJson, valueAt, withValueAt } from "../common/json.ts";
import { splitApiVersion } from "../crd/kinds.ts";

// A patch that is not understood here does nothing, so the object keeps the errors that it would have mended.

/** A strategic merge or a list of operations, and what selects its objects. */
export interface Patch {
  body: Json;
  target: Json | undefined;
}

function identityOf(object: Json): Record<string, string | undefined> {
  const [group, version] = splitApiVersion(stringAt(object, ["apiVersion"]) ?? "");
  const [name, namespace] = ["name", "namespace"].map((key) => stringAt(object, ["metadata", key]));
  return { group, version, kind: stringAt(object, ["kind"]), name, namespace: namespace || "default" };
}

function fitsPattern(pattern: string, text = ""): boolean {
  const regex = compileRegex(`^(?:${pattern})$`);
  return typeof regex !== "string" && regex.test(text);
}

function fitsSelector(selector: string, entries: Json | undefined): boolean {
  return selector.split(",").every((term) => {
    const [, key, sign, value] = /^\s*([\w./-]+)\s*(?:(==?|!=)\s*([\w.-]*)\s*)?$/.exec(term) ?? [];
    const found = key && stringAt(entries, [key]);
    return key !== undefined && (sign ? (found === value) !== (sign === "!=") : found !== undefined);
  });
}

function selects({ body, target }: Patch, object: Json): boolean {
  const identity = identityOf(object);
  if (!isObject(target)) {
    const named = identityOf(body);
    return ["group", "kind", "name"].every((key) => named[key] === identity[key]);
  }
  return Object.entries(target).every(([key, wanted]) => {
    if (!wanted) return true;
    if (!key.endsWith("Selector")) return fitsPattern(String(wanted), identity[key]);
    return fitsSelector(String(wanted), valueAt(object, ["metadata", key.replace("Selector", "s")]));
  });
}

/** Where a JSON pointer leads. Past the end of a list is "-". */
function placeOf(object: Json | undefined, pointer: string): (string | number)[] {
  const path: (string | number)[] = [];
  for (const step of pointer.split("/").slice(1)) {
    const holder = valueAt(object, path);
    if (Array.isArray(holder)) path.push(step === "-" ? holder.length : Number(step));
    else path.push(step.replaceAll("~1", "/").replaceAll("~0", "~"));
  }
  return path;
}

/** Undefined if the operation does not apply. */
function withOperation(object: Json | undefined, operation: Json): Json | undefined {
  const [op, value] = [stringAt(operation, ["op"]) ?? "", valueAt(operation, ["value"]) ?? null];
  const path = placeOf(object, stringAt(operation, ["path"]) ?? "");
  const [last, parent] = [path.pop(), valueAt(object, path)];
  if (object === undefined || last === undefined || !["add", "replace", "remove"].includes(op)) return undefined;
  if (isObject(parent)) {
    if (op !== "remove") return withValueAt(object, [...path, last], value);
    return withValueAt(object, path, applyPatch(parent, { [last]: null }));
  }
  if (!Array.isArray(parent)) return undefined;
  const index = Number(last);
  if (!(index >= 0 && index < parent.length + Number(op === "add"))) return undefined;
  return withValueAt(object, path, parent.toSpliced(index, Number(op !== "add"), ...(op === "remove" ? [] : [value])));
}

/** A custom resource after a patch, or undefined if that deletes it. Kustomize replaces the lists of such a kind whole. */
export function patched(object: Json, patch: Patch): Json | undefined {
  const { body } = patch;
  if (!isObject(object) || !selects(patch, object)) return object;
  if (Array.isArray(body)) return body.reduce<Json | undefined>(withOperation, object) ?? object;
  if (stringAt(body, ["$patch"]) === "delete") return undefined;
  if (!isObject(body) || stringifyJson(body).includes('"$patch":')) return object;
  const { apiVersion: _apiVersion, kind: _kind, metadata, ...rest } = body;
  const { name: _name, namespace: _namespace, ...others } = isObject(metadata) ? metadata : {};
  return applyPatch(object, { ...rest, metadata: others });
}
