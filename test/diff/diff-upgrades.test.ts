import { describe, expect, test } from "vitest";
import { createValidator } from "../../generator/cluster/judge.ts";
import { diffCrds } from "../../generator/commands/diff/crds.ts";
import { cloneJson } from "../../generator/common/json.ts";
import {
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
  widget,
} from "./support.ts";

const PRESERVE = { "x-kubernetes-preserve-unknown-fields": true };
const version = (name, fields, more = {}) =>
  versionOf(object({ spec: object(fields) }), { name, storage: false, ...more });
const stored = (name, fields, more = {}) => version(name, fields, { storage: true, ...more });
const A = { a: string() };

function risks(old, next, options?) {
  const { changes } = diffCrds([old].flat(), [next].flat(), options);
  return changes.filter(({ effect }) => effect !== "compatible");
}
const briefly = (changes) => changes.map(({ effect, check, path }) => `${effect} ${check} ${path}`);

describe("a switch of the storage version", () => {
  test.each(
    Object.entries({
      "the same fields": [A, A, []],
      "more fields": [A, { ...A, b: string({ default: "b" }) }, []],
      "another type": [A, { a: integer() }, []],
      "a field less": [A, {}, ["breaking spec.a"]],
      "an item's field": [{ a: list(object(A)) }, { a: list(object({})) }, ["breaking spec.a[].a"]],
      "an object as text": [{ a: object(A) }, A, ["breaking spec.a.a"]],
      "a map's keys": [{ a: map(string()) }, { a: object(A) }, ["breaking spec.a"]],
      "a map for fields": [{ a: object(A) }, { a: map(string()) }, []],
      "unknown fields": [{ a: object({}, PRESERVE) }, { a: object({}) }, ["breaking spec.a"]],
      "fields kept as unknown": [{ a: object(A) }, { a: object({}, PRESERVE) }, []],
      "a field within unknown ones": [
        { a: object({}, PRESERVE) },
        { a: object({ b: object({}, { nullable: true }) }, PRESERVE) },
        ["breaking spec.a.b"],
      ],
      "a null": [{ a: string({ nullable: true }) }, A, ["breaking spec.a"]],
      "a default": [A, { a: string({ default: "x" }) }, []],
      "a default for a null": [{ a: string({ nullable: true }) }, { a: string({ default: "x" }) }, ["breaking spec.a"]],
      "another default": [{ a: string({ default: "x" }) }, { a: string({ default: "y" }) }, []],
    }),
  )("%s", (_, [served, storage, want]) => {
    const [old, next] = [
      crdOf([stored("v1", served)]),
      crdOf([version("v1", served), stored("v2", storage, { served: false })]),
    ];
    const found = risks(old, next);
    expect(found.map(({ effect, path }) => `${effect} ${path}`)).toEqual(want);
    for (const { witness, check, loss } of found) {
      const [before, after] = [old, next].map((crd) => createValidator([crd]).validate(witness));
      expect([check, loss, before.causes, after.causes]).toEqual(["stored-data", "write", [], []]);
      expect(after.object).not.toEqual(before.object);
    }
  });

  test("a webhook is taken on trust, and that is said", () => {
    const [old, next] = [[stored("v1", A)], [version("v1", A), stored("v2", {})]].map((all) => crdOf(all, WEBHOOK));
    expect(risks(old, next)).toEqual([]);
    expect(diffCrds([old], [next]).diagnostics).toMatchObject([{ code: "trusted-conversion" }]);
    expect(briefly(risks(next, crdOf(next.spec.versions)))).toContain("breaking stored-data spec.a");
  });

  test("what was stored is read by the schema of its own version", () => {
    const old = crdOf([stored("v1", A, { served: false }), version("v2", A)]);
    const next = crdOf([version("v1", {}, { served: false }), stored("v2", A)]);
    expect(risks(old, next)).toMatchObject([{ effect: "breaking", version: "v2", path: "spec.a", loss: "read" }]);
  });

  test("a field that storage now keeps wakes a transition rule", () => {
    const fixed = { a: string(rules("self == oldSelf")) };
    const root = (fields) => object({ spec: object({ id: string(), ...fields }, { required: ["id"] }) });
    const change = (fields) =>
      [{}, A].map((kept) =>
        crdOf([versionOf(root(fields), { storage: false }), versionOf(root(kept), { name: "v2" })]),
      );
    expect([A, fixed].map((fields) => briefly(risks(...change(fields))))).toEqual([
      [],
      ["breaking stored-data spec.a"],
    ]);
  });

  test.each([
    [[stored("v1", A), version("v2", { ...A, b: string() })], "v2 now takes spec.b"],
    [[stored("v1", A), version("v1beta1", {})], "v1beta1 lacks spec.a"],
  ])("an addition that loses data is a warning: %#", (versions, want) => {
    const [old, next] = [crdOf([stored("v1", A)]), crdOf(versions)];
    expect(risks(old, next)).toEqual([]);
    expect(diffCrds([old], [next]).diagnostics).toMatchObject([
      { code: "lossy-addition", message: expect.stringContaining(want) },
    ]);
  });
});

describe("the server's answer to the upgrade", () => {
  const two = crdOf([version("v0", A, { served: false }), stored("v1", A)]);
  const one = crdOf([stored("v1", A)]);
  const live = (...storedVersions) => ({ ...two, status: { storedVersions } });
  const gadget = (names) => ({
    ...crdOf([stored("v1", A)], { names: { kind: "Gadget", plural: "gadgets", ...names } }),
    metadata: { name: "gadgets.example.com" },
  });

  test.each(
    Object.entries({
      "a stored version removed": [live("v0", "v1"), one, ["breaking upgrade ."]],
      "a version removed that holds nothing": [live("v1"), one, []],
      "a bound of the wrong type": [
        widget(list(string())),
        widget(list(string(), { maxItems: "100" })),
        ["breaking upgrade spec"],
      ],
      "a new CRD that does not install": [[], widget({}), ["breaking upgrade spec"]],
      "a scope, told once": [one, crdOf(one.spec.versions, { scope: "Namespaced" }), ["breaking scope ."]],
      "another CRD's name": [[one, gadget()], [one, gadget({ shortNames: ["widget"] })], ["breaking name-clash ."]],
      "a fault that the old CRD has too": [widget(object({ a: {} })), widget(object({ a: {}, b: string() })), []],
    }),
  )("%s", (_, [old, next, want]) => {
    expect(briefly(risks(old, next))).toEqual(want);
  });
});

test.each(
  Object.entries({
    "unknown fields": [A, object({}, PRESERVE), []],
    "a map of anything": [{ a: string(), b: list(string()) }, map(PRESERVE, PRESERVE), []],
    "objects that go with their applier": [{ a: map(string()) }, map(PRESERVE), ["breaking fields spec.a"]],
    "any value": [A, PRESERVE, []],
    "a map of the same type": [{ a: string({ maxLength: 3 }) }, map(string()), []],
    "a map of a narrower type": [A, map(string({ maxLength: 3 })), ["breaking size spec.a"]],
    "a map of another type": [A, map(integer()), ["breaking type spec.a"]],
    "a default that is gone": [{ a: string({ default: "a" }) }, object({}, PRESERVE), ["breaking fields spec.a"]],
    "a null that is dropped": [{ a: string({ nullable: true }) }, map(PRESERVE), ["breaking fields spec.a"]],
  }),
)("fields that are now kept as %s", (_, [fields, opened, want]) => {
  const [old, next] = [widget(object(fields)), widget(opened)];
  expectEvidenceToHold(risks(old, next), old, next);
  expect(briefly(risks(old, next))).toEqual(want);
});

test.each([
  [{ format: "int64" }, { format: "int32" }, [], ["breaking"]],
  [{ minimum: 0, maximum: 9 }, { minimum: 0, maximum: 9, format: "int32" }, [], []],
  [{ format: "int32", maximum: 9 }, { format: "int32", maximum: 4294967295 }, [], ["breaking"]],
])("1.36 holds integers to their format: %j to %j", (before, after, ...want) => {
  const [old, next] = [before, after].map((more) => widget(object({ a: integer(more) })));
  expect(["1.34", "1.36"].map((kubernetes) => risks(old, next, { kubernetes }).map(({ effect }) => effect))).toEqual(
    want,
  );
});

describe("diffCrds", () => {
  const plain = widget(object(A));

  test.each([
    [null],
    [1],
    [{}],
    [{ ...plain, spec: { ...plain.spec, versions: 1 } }],
    [widget(list(string(), { maxItems: "1" }))],
  ])("gives a diagnostic for the malformed %j", (crd) => {
    for (const sides of [
      [[crd], [plain]],
      [[plain], [crd]],
    ])
      expect(diffCrds(...sides).diagnostics).toMatchObject([{ severity: "error", code: "malformed-crd" }]);
  });

  test("gives one for a CRD that is there twice", () => {
    expect(diffCrds([plain, plain], [plain])).toMatchObject({ changes: [], diagnostics: [{ code: "duplicate-crd" }] });
  });

  test("does not throw, whichever value of a CRD has the wrong type", () => {
    const full = crdOf(
      [
        stored(
          "v1",
          { a: list(string({ enum: ["a"], default: "a", ...rules("self != ''") })) },
          { subresources: { status: {} }, selectableFields: [{ jsonPath: ".a" }] },
        ),
        version("v2", A),
      ],
      { ...WEBHOOK, names: { kind: "Widget", plural: "widgets", shortNames: ["w"], singular: "widget" } },
    );
    const pathsIn = (value, path) => [
      path,
      ...Object.keys(typeof value === "object" ? value : {}).flatMap((key) => pathsIn(value[key], [...path, key])),
    ];
    for (const path of pathsIn(full, []).slice(1)) {
      for (const wrong of [null, 7, "a", [null], { a: 1 }]) {
        const crd = cloneJson(full);
        path.slice(0, -1).reduce((node, key) => node[key], crd)[path.at(-1)] = wrong;
        expect(
          () => [diffCrds([full], [crd]), diffCrds([crd], [full])],
          `${path} ${JSON.stringify(wrong)}`,
        ).not.toThrow();
      }
    }
  });

  test("sees an edit that was made to its input since the last call", () => {
    const next = cloneJson(plain);
    expect(diffCrds([plain], [next])).toEqual({ changes: [], diagnostics: [] });
    next.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.a.maxLength = 1;
    expect(briefly(risks(plain, next))).toEqual(["breaking size spec.a"]);
  });
});

test.each([
  ["self.spec.a != 'a'", ["example.com/v1", "example.com/v2"]],
  ["self.apiVersion == 'example.com/v1'", [undefined, "example.com/v2"]],
])("versions with one schema each get their own witness for %s", (rule, want) => {
  const [old, next] = [{}, rules(rule)].map((more) => {
    const root = object({ spec: object(A) }, more);
    return crdOf([versionOf(root), versionOf(root, { name: "v2", storage: false })]);
  });
  const { changes } = diffCrds([old], [next]);
  expectEvidenceToHold(changes, old, next);
  expect(changes.map(({ witness }) => witness?.apiVersion)).toEqual(want);
});

const SET = { "x-kubernetes-list-type": "set" };
const ATOMIC = { "x-kubernetes-map-type": "atomic" };
const ITEM = object(A, { ...ATOMIC, required: ["a"] });

test.each([
  [list(string(), { maxItems: 1 }), list(string(), { maxItems: 1, ...SET }), ["breaking list-type spec"]],
  [map(string(), { maxProperties: 1, ...ATOMIC }), map(string(), { maxProperties: 1 }), ["breaking list-type spec"]],
  [map(string(), ATOMIC), map(string()), ["breaking list-type spec"]],
  [list(map(string(), ATOMIC)), list(map(string())), []],
  [object(A), object(A, ATOMIC), ["breaking list-type spec"]],
  [list(string(), SET), list(string()), ["breaking list-type spec"]],
  [
    list(ITEM, { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["a"] }),
    list(ITEM, SET),
    ["breaking list-type spec"],
  ],
])("what server-side apply may now refuse or erase is not compatible: %#", (before, after, want) => {
  expect(briefly(risks(widget(before), widget(after)))).toEqual(want);
});
