import {
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  jsonEquals,
  valueAt,
  withValueAt,
} from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import type { Request } from "./requests.ts";

const IDENTITY = ["apiVersion", "kind", "metadata"];

function without(document: JsonObject, parent: JsonPath, step: string | number): JsonObject {
  const holder = valueAt(document, parent);
  if (valueAt(holder, [step]) === undefined) return document;
  const rest = Array.isArray(holder)
    ? holder.toSpliced(step as number, 1)
    : withField(holder as JsonObject, step as string, undefined);
  return withValueAt(document, parent, rest) as JsonObject;
}

function stepsInto(value: Json | undefined): (string | number)[] {
  // From the end, so that a removal moves no item that is still to be tried.
  if (Array.isArray(value)) return [...value.keys()].reverse();
  return isObject(value) ? Object.keys(value) : [];
}

/** The request less each field and item that it can lose while `holds`, but for those of `base`. A stored object loses the same ones. */
export function shrinkRequest(request: Request, base: JsonObject, holds: (request: Request) => boolean): Request {
  let best = request;
  const shrinkUnder = (path: JsonPath): void => {
    const steps = stepsInto(valueAt(best.object, path));
    // A long list is there for its length.
    if (steps.length > 16 && typeof steps[0] === "number") return;
    for (const step of steps) {
      if (path.length === 0 && IDENTITY.includes(step as string)) continue;
      const { object, old } = best;
      const usual = valueAt(base, [...path, step]);
      if (jsonEquals(usual, valueAt(object, [...path, step]))) continue;
      const smaller = { ...best, object: without(object, path, step), ...(old && { old: without(old, path, step) }) };
      if (usual === undefined && holds(smaller)) best = smaller;
      else shrinkUnder([...path, step]);
    }
  };
  shrinkUnder([]);
  return best;
}
