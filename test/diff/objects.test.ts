import { expect, test } from "vitest";
import { ObjectComparer } from "../../generator/diff/objects.ts";
import { INTEGER, list, object, rules, STRING } from "../admission/support.ts";
import { crdOf, request, versionOf } from "../cluster/support.ts";

const crd = (spec, status = object({})) =>
  crdOf("example.com", [versionOf("v1", { spec, status }, { subresources: { status: {} } })]);
const thing = (body, metadata) => request("", "example.com/v1", { ...body, metadata }).object;
const dump = (body) => thing(body, { uid: "1", resourceVersion: "7" });

const count = (more) => object({ n: { ...INTEGER, ...more } });
const pairs = (type) =>
  object({ l: list(object({ a: STRING }, { "x-kubernetes-map-type": "atomic" }), { "x-kubernetes-list-type": type }) });
const inV2 = (v1) => ({
  ...crdOf("example.com", [
    versionOf("v1", { spec: v1 }, { storage: false }),
    versionOf("v2", { spec: count() }, { storage: true }),
  ]),
  status: { storedVersions: ["v1", "v2"] },
});
const broken = (words, more) => ({
  outcome: "broken",
  refusal: expect.stringContaining(words),
  at: expect.any(Array),
  ...more,
});

test.each([
  {
    name: "nothing",
    old: crd(count()),
    next: crd(count({ maximum: 5 })),
    given: dump({ spec: { n: 5 } }),
    want: { outcome: "fine" },
  },
  {
    name: "a create, once it is pruned",
    old: crd(count()),
    next: crd(count({ maximum: 5 })),
    given: thing({ spec: { n: 6, gone: 1 } }),
    want: broken("less than or equal to 5", { ratcheted: true }),
  },
  {
    name: "a status",
    old: crd(count(), count()),
    next: crd(count(), count({ maximum: 5 })),
    given: dump({ status: { n: 6 } }),
    want: broken("its status is written", { ratcheted: true }),
  },
  {
    name: "an apply alone",
    old: crd(pairs("atomic")),
    next: crd(pairs("set")),
    given: dump({ spec: { l: [{ a: "x" }] } }),
    want: broken("applied server-side"),
  },
  {
    name: "every update",
    old: crd(count()),
    next: crd({ ...count(), ...rules("self.n >= oldSelf.n") }),
    given: dump({ spec: {} }),
    want: broken("any update"),
  },
  {
    name: "the removal of a finalizer",
    old: crd(count()),
    next: crd({ ...count(), ...rules("self.n > 0") }),
    given: thing({ spec: {} }, { uid: "1", resourceVersion: "7", finalizers: ["example.com/keep"] }),
    want: broken("no such key", { blocksDeletion: true }),
  },
  {
    name: "one that could not be created again",
    old: crd(count({ maximum: 1 })),
    next: crd(object({})),
    given: dump({ spec: { n: 2 } }),
    want: broken("is lost", { loss: true }),
  },
  {
    name: "a read of an earlier storage version",
    old: inV2(count()),
    next: inV2(object({})),
    given: { ...dump({ spec: { n: 1 } }), apiVersion: "example.com/v2" },
    want: broken("is read", { loss: true }),
  },
  {
    name: "nothing that was refused before",
    old: crd(count({ maximum: 1 })),
    next: crd(object({})),
    given: thing({ spec: { n: 2 } }),
    want: expect.objectContaining({ outcome: "unjudged" }),
  },
])("an upgrade breaks $name", ({ old, next, given, want }) => {
  expect(new ObjectComparer({ old: [old], next: [next] }, {}).compare(given)).toEqual(want);
});
