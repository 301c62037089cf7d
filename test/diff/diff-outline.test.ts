import { expect, test } from "vitest";
import { checkMutations } from "./mutations.ts";
import {
  changesBetween,
  crdOf,
  expectEvidenceToHold,
  integer,
  list,
  map,
  object,
  rules,
  string,
  versionOf,
  WEBHOOK,
} from "./support.ts";

const root = (status = object({ phase: string() }), more = {}) =>
  object({ spec: object({ replicas: integer() }), status }, more);
const v1 = (more = {}, schema = root()) => versionOf(schema, more);
const v2 = (more = {}) => v1({ name: "v2", storage: false, ...more });
const STATUS = { subresources: { status: {} } };
const SCALE = {
  subresources: { scale: { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" } },
};
const named = (names) => crdOf([v1()], { names: { kind: "Widget", plural: "widgets", ...names } });
const plain = crdOf([v1()]);

test.each(
  Object.entries({
    "version added": [plain, crdOf([v1(), v2()]), ["compatible v2"]],
    "version removed": [crdOf([v1(), v2()]), plain, ["breaking v2"]],
    "unserved version removed": [crdOf([v1(), v2({ served: false })]), plain, ["unknown v2"]],
    "version no longer served": [crdOf([v1(), v2()]), crdOf([v1(), v2({ served: false })]), ["breaking v2"]],
    "version served": [crdOf([v1(), v2({ served: false })]), crdOf([v1(), v2()]), ["compatible v2"]],
    "versions reordered": [crdOf([v1(), v2()]), crdOf([v2(), v1()]), []],
    "storage moved": [crdOf([v1(), v2()]), crdOf([v1({ storage: false }), v2({ storage: true })]), ["compatible "]],
    deprecated: [plain, crdOf([v1({ deprecated: true })]), ["compatible v1"]],
    scope: [plain, crdOf([v1()], { scope: "Namespaced" }), ["breaking "]],
    kind: [plain, named({ kind: "Gadget" }), ["breaking "]],
    "short name": [plain, named({ shortNames: ["w"] }), ["compatible "]],
    "what the server fills in": [
      plain,
      {
        ...crdOf([v1({ subresources: {} })], {
          ...named({ singular: "widget", listKind: "WidgetList" }).spec,
          conversion: { strategy: "None" },
          preserveUnknownFields: false,
        }),
        status: { storedVersions: ["v1"] },
      },
      [],
    ],
    conversion: [plain, crdOf([v1()], WEBHOOK), ["unknown "]],
    annotation: [plain, { ...plain, metadata: { ...plain.metadata, annotations: { a: "b" } } }, ["compatible "]],
    "a key that no check knows": [plain, crdOf([v1({ novel: 1 })], { novel: 1 }), ["unknown ", "unknown v1"]],
    "status subresource added": [plain, crdOf([v1(STATUS)]), ["breaking v1"]],
    "status subresource under a required status": [
      crdOf([v1({}, root(undefined, { required: ["status"] }))]),
      crdOf([v1(STATUS, root(undefined, { required: ["status"] }))]),
      ["breaking v1"],
    ],
    "status subresource removed": [crdOf([v1(STATUS)]), plain, ["breaking v1"]],
    "scale added": [plain, crdOf([v1(SCALE)]), ["breaking v1"]],
    "resource fields spelled out": [
      plain,
      crdOf([v1({}, object({ ...root().properties, kind: string(), metadata: { type: "object" } }))]),
      [],
    ],
    "name limited": [
      plain,
      crdOf([v1({}, object({ ...root().properties, metadata: object({ name: string({ maxLength: 9 }) }) }))]),
      ["breaking v1"],
    ],
    "rule on the name": [
      plain,
      crdOf([v1({}, root(undefined, rules("self.metadata.name == 'example'")))]),
      ["breaking v1"],
    ],
  }),
)("%s", (_, [old, next, want]) => {
  const changes = changesBetween([old], [next]);
  expectEvidenceToHold(changes, old, next);
  expect(changes.map(({ effect, version }) => `${effect} ${version}`)).toEqual(want);
});

test("a CRD that comes or goes", () => {
  expect(changesBetween([], [plain])).toMatchObject([{ crd: "widgets.example.com", effect: "compatible" }]);
  expect(changesBetween([plain], [])).toMatchObject([{ crd: "widgets.example.com", effect: "breaking" }]);
});

test("a narrower status breaks a write to the subresource, and so does a removed field", () => {
  const [old, narrower, bare] = [{ phase: string() }, { phase: string({ maxLength: 3 }) }, {}].map((fields) =>
    crdOf([v1(STATUS, root(object(fields)))]),
  );
  const changes = changesBetween([old], [narrower]);
  expectEvidenceToHold(changes, old, narrower);
  expect(changes).toMatchObject([{ effect: "breaking", path: "status.phase", subresource: "status" }]);
  expect(changesBetween([old], [bare])).toMatchObject([{ effect: "breaking", subresource: "status" }]);
});

test("in random changes, every witness holds and nothing compatible refuses", () => {
  const name = string({ pattern: "^[a-z][a-z0-9-]*$", minLength: 1, maxLength: 20 });
  const term = object(
    {
      key: string({ maxLength: 40, ...rules("self in ['a.io/x', 'a.io/y'] || !self.startsWith('a.io')") }),
      op: string({ enum: ["In", "Any"], default: "Any" }),
      values: list(name, { maxItems: 4 }),
    },
    { required: ["key"], ...rules("self.op == 'In' ? has(self.values) && self.values.size() >= 1 : true") },
  );
  const spec = object(
    {
      name: { ...name, ...rules("self == oldSelf") },
      size: integer({ minimum: 1, maximum: 9, ...rules("self <= 8") }),
      note: string({ nullable: true, format: "date" }),
      terms: list(term, { minItems: 1, maxItems: 4, ...rules("self.all(t, !has(t.values) || t.values.size() <= 2)") }),
      labels: map(name, { maxProperties: 4 }),
      free: object({ mode: string() }, { "x-kubernetes-preserve-unknown-fields": true }),
    },
    { required: ["name"], ...rules("!has(self.size) || !has(self.labels)") },
  );
  const counts = checkMutations([crdOf([v1(STATUS, object({ spec, status: object({ phase: name }) }))])], {
    seed: 5,
    numRuns: 80,
  });
  expect(Math.min(counts.breaking, counts.compatible)).toBeGreaterThan(counts.unknown);
  expect(counts.probes).toBeGreaterThan(1000);
});
