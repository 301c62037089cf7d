import { expect, test } from "vitest";
import { cloneJson, setOwn } from "../../generator/common/json.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { randomHistory, randomManifest } from "../live/random-histories.ts";
import { Dice } from "../support/dice.ts";
import { readAnswers } from "./answers.ts";
import { shortcutAudit } from "./shortcut.ts";
import {
  crdWith,
  crdWithRoot,
  deepFreeze,
  gizmo,
  INTEGER,
  list,
  map,
  object,
  rules,
  STRING,
  spotsIn,
} from "./support.ts";

const RUNS = Number(process.env.RUNS ?? 1);
const INT_OR_STRING = { "x-kubernetes-int-or-string": true };
const STATUS = { subresources: { status: {} } };
const SCALE = { subresources: { scale: { specReplicasPath: ".spec.n", statusReplicasPath: ".status.n" } } };
const set = (items) => list(items, { "x-kubernetes-list-type": "set" });
const keyed = (properties) =>
  list(object(properties), { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["k"] });
const withMetadata = (metadata) => gizmo({}, { metadata });

function withStoredElsewhere(conversion) {
  const crd = crdWith(object({ a: STRING }), { storage: false });
  crd.spec.versions.push({ ...crdWith(object({})).spec.versions[0], name: "v2" });
  return { ...crd, spec: { ...crd.spec, conversion } };
}

const costly = list({ ...STRING, ...rules("self.split('').all(a, self.split('').all(b, true))") });

test.each([
  ["defaults", crdWith(object({ a: { ...object({ b: { ...STRING, default: "c" } }), default: {} } })), gizmo({})],
  [
    "a rule that needs a default",
    crdWith(list(object({ a: { ...INTEGER, default: 1 } }), rules("self[0].a == 1"))),
    gizmo([{}]),
  ],
  [
    "a keyed list and a set",
    crdWith(keyed({ k: STRING, v: set(INTEGER) })),
    gizmo([{ k: "a", v: [1, 2] }, { k: "b" }]),
  ],
  ["an int-or-string", crdWith(map(INT_OR_STRING)), gizmo({ a: 1, b: "2" })],
  [
    "a default status",
    crdWithRoot(object({ spec: object({}), status: { ...object({}), default: {} } }), STATUS),
    gizmo({}),
  ],
  ["a generated name", crdWith(object({})), withMetadata({ generateName: "a-", labels: { a: "" }, namespace: "b" })],
  ["a transition rule", crdWith({ ...STRING, ...rules("self == oldSelf") }), gizmo("a")],
])("the shortcut takes an object with %s, and leaves it as it is", (_, crd, value) => {
  expect(shortcutAudit(deepFreeze(crd))(deepFreeze(value))).toEqual([]);
});

test.each([
  ["an unknown field", crdWith(object({})), gizmo({ a: 1 })],
  ["a null that only a create drops", crdWith(set(STRING)), gizmo([null])],
  [
    "a default that breaks a rule",
    crdWith(object({ a: { ...INTEGER, default: 1 } }, rules("!has(self.a)"))),
    gizmo({}),
  ],
  [
    "a default that is one field too many",
    crdWith(object({ a: { ...INTEGER, default: 1 } }, { maxProperties: 0 })),
    gizmo({}),
  ],
  ["keys that repeat once defaulted", crdWith(keyed({ k: { ...STRING, default: "a" } })), gizmo([{ k: "a" }, {}])],
  ["a set of objects", crdWith(set(object({}))), gizmo([{}])],
  ["text that a format lets pass for a boolean", crdWith({ type: "boolean", format: "password" }), gizmo("a")],
  ["an integer for an int-or-string with a type", crdWith({ ...STRING, ...INT_OR_STRING }), gizmo(1)],
  ["an object for an int-or-string with a type", crdWith(object({}, INT_OR_STRING)), gizmo({})],
  ["an embedded resource with no kind", crdWith(object({}, { "x-kubernetes-embedded-resource": true })), gizmo({})],
  [
    "a rule for a first value",
    crdWith({ ...STRING, ...rules({ rule: "oldSelf.hasValue()", optionalOldSelf: true }) }),
    gizmo("a"),
  ],
  [
    "a rule that needs the dropped status",
    crdWithRoot(object({ status: { ...object({}), default: {} } }, rules("has(self.status)")), STATUS),
    { ...gizmo(), spec: undefined },
  ],
  [
    "a required status",
    crdWithRoot(object({ spec: STRING, status: STRING }, { required: ["status"] }), STATUS),
    gizmo("a", { status: "b" }),
  ],
  [
    "a rule on the generated name",
    crdWithRoot(object({ spec: object({}) }, rules("self.metadata.name.size() < 5"))),
    withMetadata({ generateName: "a" }),
  ],
  [
    "a bound on the name",
    crdWithRoot(object({ spec: object({}), metadata: object({ name: { ...STRING, maxLength: 0 } }) })),
    gizmo({}),
  ],
  [
    "a rule under the metadata",
    crdWithRoot(object({ spec: object({}), metadata: object({ name: { ...STRING, ...rules("false") } }) })),
    gizmo({}),
  ],
  [
    "a kind that the schema refuses",
    crdWithRoot(object({ spec: object({}), kind: { ...STRING, enum: ["Other"] } })),
    gizmo({}),
  ],
  [
    "a rule that counts the namespace",
    crdWithRoot(object({ spec: object({}) }, rules("size(dyn(self.metadata)) == 1"))),
    gizmo({}),
  ],
  ["no name", crdWith(object({})), withMetadata({})],
  ["a label that is a number", crdWith(object({})), withMetadata({ name: "a", labels: { a: 1 } })],
  ["a finalizer that draws a warning", crdWith(object({})), withMetadata({ name: "a", finalizers: ["a"] })],
  ["replicas below zero", crdWith(object({ n: INTEGER }), SCALE), gizmo({ n: -1 })],
  ["a deprecated version", crdWith(object({}), { deprecated: true }), gizmo({})],
  ["a version that is not served", crdWith(object({}), { served: false }), gizmo({})],
  ["a field that storage drops", withStoredElsewhere(), gizmo({ a: "b" })],
  ["a field that only a webhook keeps", withStoredElsewhere({ strategy: "Webhook" }), gizmo({ a: "b" })],
  ["too much text", crdWith(list(STRING)), gizmo(Array(1600).fill("a".repeat(1000)))],
  [
    "too much text from defaults",
    crdWith(list(object({ a: { ...STRING, default: "a".repeat(1000) } }))),
    gizmo(Array(1600).fill({})),
  ],
  ["one value that spends the budget by its repeats", crdWith(costly), gizmo(Array(500).fill("a".repeat(100)))],
])("the shortcut gives up at %s", (_, crd, value) => {
  const audit = shortcutAudit(crd, new Kubernetes(34));
  // The second time, it has remembered what passed.
  expect([audit(cloneJson(value)), audit(cloneJson(value))]).toEqual([undefined, undefined]);
});

const JUNK = [null, true, 0, -1, 1.5, 2n ** 63n - 1n, "", "a", "A_", "1s", "a".repeat(70), [], {}, ["a", "a"], [{}]];

/** A copy with one value dropped, repeated, or replaced by junk or by another of its own. */
function changed(original, dice: Dice) {
  const copy = cloneJson(original);
  const spots = spotsIn(copy).filter(([holder, key]) => holder !== copy || !["apiVersion", "kind"].includes(key));
  const [[holder, key], [other, otherKey]] = [dice.oneOf(spots), dice.oneOf(spots)];
  if (dice.chance(0.6)) setOwn(holder, key, cloneJson(dice.chance(0.5) ? dice.oneOf(JUNK) : other[otherKey]));
  else if (Array.isArray(holder)) holder.splice(key, 1, ...(dice.chance(0.5) ? [] : [holder[key], holder[key]]));
  else delete holder[key];
  return copy;
}

function trial(suites, changes: number) {
  const counts = { taken: 0, left: 0 };
  for (const [seed, { crd, objects }] of suites.entries()) {
    const dice = new Dice(seed);
    const audit = shortcutAudit(crd, new Kubernetes(dice.oneOf([30, 34, 37])));
    for (const given of objects) {
      for (const value of [given, ...Array.from({ length: changes }, () => changed(given, dice))]) {
        const said = audit(deepFreeze(value));
        counts[said ? "taken" : "left"]++;
        if (said?.length) expect({ said, value, crd }).toEqual({ said: [], value, crd });
      }
    }
  }
  return counts;
}

test("of the recorded questions, and changes to them, it takes none that the cluster has a word about", () => {
  const suites = [...readAnswers("objects.jsonl"), ...readAnswers("rules.jsonl")].map(({ crd, cases }) => ({
    crd,
    objects: cases.map((one) => one.object),
  }));
  const { taken, left } = trial(suites, 8 * RUNS);
  expect(Math.min(taken, left)).toBeGreaterThan(500);
});

test("nor of random manifests under random CRDs", () => {
  const suites = Array.from({ length: 150 * RUNS }, (_, seed) => {
    const crd = randomHistory(seed).steps[0].object;
    return { crd, objects: Array.from({ length: 10 }, (_, index) => randomManifest(seed * 10 + index, crd)) };
  });
  const { taken, left } = trial(suites, 4);
  expect(Math.min(taken, left)).toBeGreaterThan(200);
});
