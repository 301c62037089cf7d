// A stand-in for Kyverno's mutation engine, over a JMESPath and a JSON Patch library. It throws at any feature that
// it does not model, and it is stricter than Kyverno in one way: a patch may not create missing parents.
import jsonPatch from "fast-json-patch";
import jmespath from "jmespath";
import { parseSource } from "../../generator/yaml/source.ts";

const VARIABLE = /(?<!\\)\{\{([^{}]*)\}\}/g;

function only(object, ...keys) {
  const unknown = Object.keys(object).filter((key) => !keys.includes(key));
  if (unknown.length > 0) throw new Error(`not modelled: ${unknown}`);
  return object;
}

function substitute(text, context) {
  if (text.includes("$(") || /\{\{|\}\}/.test(text.replace(VARIABLE, "")))
    throw new Error(`misread by Kyverno: ${text}`);
  const [first] = text.matchAll(VARIABLE);
  if (first?.[0] === text) return jmespath.search(context, first[1]);
  return text.replace(VARIABLE, (_, query) => String(jmespath.search(context, query)));
}

function passes(preconditions, context) {
  return only(preconditions, "all").all.every(({ key, operator, value }) => {
    const found = substitute(key, context);
    if (operator !== "Equals" || typeof found !== "boolean") throw new Error(`not modelled: ${key} ${operator}`);
    return found === value;
  });
}

function patched(object, text, context) {
  const [{ value: patch }] = parseSource("patch", substitute(text, context)).documents;
  return jsonPatch.applyPatch(object, patch, true, false).newDocument;
}

function applyForEach(object, entry) {
  const { list, preconditions, patchesJson6902 } = only(entry, "list", "preconditions", "patchesJson6902");
  // The context holds the object as it was before this entry, while the patches add up.
  const request = { object };
  return jmespath.search({ request }, list).reduce((current, element, elementIndex) => {
    const context = { request, element, elementIndex };
    return element !== null && passes(preconditions, context) ? patched(current, patchesJson6902, context) : current;
  }, object);
}

function applyRule(object, rule, operation) {
  const { match, preconditions, mutate } = only(rule, "name", "match", "preconditions", "mutate");
  const matches = only(match, "any").any.some(({ resources }) => {
    const { kinds, operations } = only(resources, "kinds", "operations");
    return kinds.includes(object.kind) && operations.includes(operation);
  });
  const context = { request: { object } };
  if (!matches || !passes(preconditions, context)) return object;
  const { foreach, patchesJson6902 } = only(mutate, "foreach", "patchesJson6902");
  return foreach ? foreach.reduce(applyForEach, object) : patched(object, patchesJson6902, context);
}

/** Each rule sees the patches of the rules and policies before it. */
export function runKyverno(policies, object, operation = "CREATE") {
  return policies
    .flatMap(({ spec }) => spec.rules)
    .reduce((current, rule) => applyRule(current, rule, operation), object);
}
