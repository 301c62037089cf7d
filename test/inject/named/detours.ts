import { crdWith, object } from "./support.ts";

export const [TEXT, INT] = [{ type: "string", maxLength: 20 }, { type: "integer" }];
export const OPEN = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
export const MAP = { type: "object", maxProperties: 9, additionalProperties: TEXT };
export const list = (items, more = {}) => ({ type: "array", maxItems: 9, items, ...more });
const KEYED = { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"] };
const SIZE = { type: "string", enum: ["small", "large"] };

/** A CRD with a version for each spec, of which the first is stored. */
export function versioned(...specs) {
  const crd = crdWith({});
  crd.spec.versions = specs.map((spec, index) => ({
    name: `v${index + 1}`,
    served: true,
    storage: index === 0,
    schema: { openAPIV3Schema: object({ spec }) },
  }));
  return crd;
}

const rules = (...entries) => ({ rules: entries });
const inBoth = (spec) => versioned(spec, spec);
const keyed = (fields) => object({ l: list(object({ id: SIZE, ...fields }, { required: ["id"] }), KEYED) });

/** CRDs and configs whose rule some history gets around. */
export const DETOURS = {
  "a version that lacks the field": [
    versioned(object({ f: SIZE, o: INT }, { required: ["o"] }), object({ o: INT })),
    rules({ path: "spec.f", immutable: "onceSet" }),
  ],
  "a version that the entry leaves out": [
    inBoth(object({ f: { ...INT, minimum: 50 } })),
    rules({ path: "spec.f", versions: ["v1"], neverDecreases: true }),
  ],
  "a version that lacks a part of the value": [
    versioned(
      object({ f: object({ a: TEXT, b: object({ c: SIZE }) }) }),
      object({ f: object({ a: TEXT, b: object({}) }) }),
    ),
    rules({ path: "spec.f", immutable: true }),
  ],
  "a version that lacks the field of an item": [
    versioned(keyed({ n: INT }), keyed({})),
    rules({ path: "spec.l[].n", neverDecreases: true }),
  ],
  "a version that keeps unknown fields": [
    versioned(object({ l: list(object({ name: SIZE }, { required: ["name"] })) }), OPEN),
    rules({ path: "spec.l", uniqueBy: ["name"] }),
  ],
  "a version that has a map in place of fields": [
    versioned(object({ a: TEXT, b: TEXT }), MAP),
    rules({ path: "spec", versions: ["v1"], atMostOneOf: ["a", "b"] }),
  ],
  "a storage version that drops a needed field": [
    versioned(object({ a: TEXT }), object({ a: TEXT, b: TEXT })),
    rules({ path: "spec", versions: ["v2"], requires: { a: ["b"] } }),
  ],
  "a version that drops what is referred to": [
    versioned(object({ to: TEXT, names: list(TEXT) }), object({ to: TEXT })),
    rules({ path: "spec.to", versions: ["v1"], refersTo: "spec.names[]" }),
  ],
  "a default that only the storage version has": [
    versioned(...[{ ...TEXT, default: "tcp" }, TEXT].map((mode) => object({ l: list(object({ mode })) }))),
    rules({ path: "spec.l", uniqueBy: ["mode"], absent: "equal" }),
  ],
  "a version without the map": [
    versioned(object({ m: MAP }), object({})),
    rules({ path: "spec.m", requiredKeys: ["k"] }),
  ],
  "unknown fields": [versioned(object({ f: object({ inner: OPEN }) })), rules({ path: "spec.f", immutable: true })],
  "keys of any type": [
    versioned(object({ f: { type: "object", additionalProperties: true } })),
    rules({ path: "spec", immutable: true }),
  ],
  "the metadata of an embedded resource": [
    versioned(object({ f: object({ size: INT }, { "x-kubernetes-embedded-resource": true }) })),
    rules({ path: "spec.f", immutable: true }),
  ],
  "labels in a version that keeps unknown fields": [
    versioned(object({ m: MAP }), OPEN),
    { targets: [{ path: "spec.m" }], deniedLabels: ["secret"] },
  ],
};

/** The requests that a finding lists, and the object that they leave. */
export function historyIn({ message }) {
  const steps = Array.from(message.matchAll(/^\d+\. (\w+)( the status of)? (.*)$/gm), ([, verb, status, text]) => ({
    verb,
    ...(status && { subresource: "status" }),
    object: JSON.parse(text),
  }));
  return { steps, result: JSON.parse(/^It then reads (.*)$/m.exec(message)[1]) };
}

const DURATION = { type: "string", pattern: "^[0-9]+[smh]$" };
const AMOUNT = { "x-kubernetes-int-or-string": true };
const required = (fields) => object(fields, { required: Object.keys(fields) });
const digits = { domains: [{ name: "a.io", enforceValues: true, labels: [{ name: "n", type: "integer" }] }] };

/** A schema for the spec, a config, and specs from before both. The last is a spec that repairs them. */
export const EARLIER = {
  "a required field that is immutable": [
    required({ f: TEXT }),
    rules({ path: "spec.f", immutable: true }),
    [{}, { f: "a" }],
  ],
  "quantities in order": [
    required({ a: AMOUNT, b: AMOUNT }),
    rules({ path: "spec", ordered: ["a", "b"] }),
    [{ a: "25%", b: 1 }, { a: 1 }, { a: 2, b: 1 }, { a: 1, b: "2" }],
  ],
  "durations in order": [
    required({ a: DURATION, b: DURATION }),
    rules({ path: "spec", ordered: ["a", "b"], strict: true }),
    [
      { a: "Never", b: "1s" },
      { a: "", b: "1" },
      { a: "99999999999h", b: "1s" },
      { a: "999999999m", b: "9999999999999ms" },
      { a: "999999h999999h999999h", b: "999999999s".repeat(10) },
      { a: "9999999.5h", b: "99999999999m1s" },
      { a: "315360000s", b: "876000h" },
    ],
  ],
  "a quantity that never decreases": [
    required({ f: AMOUNT }),
    rules({ path: "spec.f", neverDecreases: true }),
    [{ f: "25%" }, {}, { f: "1Gi" }],
  ],
  "a union": [
    object({ type: TEXT, a: INT }, { required: ["type"] }),
    rules({ path: "spec", union: { discriminator: "type", members: { A: "a" } } }),
    [{}, { a: 1 }, { type: "A", a: 1 }],
  ],
  "unique items": [
    object({ l: list(required({ name: TEXT })) }),
    rules({ path: "spec.l", uniqueBy: ["name"] }),
    [{ l: [{}, { name: "a" }, {}] }, { l: [{ name: "a" }, { name: "a" }] }, { l: [] }],
  ],
  "a required key under an optional spec": [
    object({ m: MAP }),
    rules({ path: "spec.m", requiredKeys: ["k"] }),
    [undefined, {}, { m: {} }, { m: { k: "" } }],
  ],
  "a rule on the root": [INT, rules({ path: ".", atLeastOneOf: ["spec", "other"] }), [undefined, 1]],
  "integer labels of any length": [
    object({ m: { ...MAP, additionalProperties: { type: "string" } } }),
    { ...digits, targets: [{ path: "spec.m" }] },
    [{ m: { "a.io/n": "1x" } }, { m: { "a.io/n": "" } }, { m: { "a.io/n": "12" } }],
  ],
};
