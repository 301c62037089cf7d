import { expect, test } from "vitest";
import { CrdModel } from "../../generator/crd/model.ts";
import { parseSchemaPath } from "../../generator/crd/path.ts";
import { ParsedRule, rulesOn } from "../../generator/crd/rules.ts";
import { sitesAt, sitesOf, whyNeverRun } from "../../generator/crd/sites.ts";

const ruled = { type: "integer", "x-kubernetes-validations": [{ rule: "self >= oldSelf" }] };
const root = { type: "object", properties: { size: ruled, loose: { properties: { size: ruled } } } };
const document = {
  spec: {
    group: "example.com",
    names: { kind: "Widget" },
    versions: [
      { name: "v1", served: true, subresources: { status: {} }, schema: { openAPIV3Schema: root } },
      { name: "v2", served: false, storage: true, subresources: { status: null } },
    ],
  },
  status: { storedVersions: ["v1"] },
};

test("knows which versions are served and stored, and which have a status subresource", () => {
  const crd = new CrdModel(document);
  expect(crd.served.map(({ apiVersion }) => apiVersion)).toEqual(["example.com/v1"]);
  expect(crd.storedVersions).toEqual(["v2", "v1"]);
  expect(crd.versions.map(({ hasStatus }) => hasStatus)).toEqual([true, false]);
});

test.each([null, {}, { spec: { versions: 1 } }, { spec: { versions: [null, { served: "true", schema: 1 }] } }])(
  "reads what is of the wrong type as absent: %j",
  (odd) => {
    expect([new CrdModel(odd).served, sitesOf(odd)]).toEqual([[], []]);
  },
);

test("a version with another node leaves its CRD as it was", () => {
  const [v1] = new CrdModel(document).versions;
  const changed = v1.withSchemaAt(parseSchemaPath("size"), { type: "string" });
  expect([changed, v1].map((version) => version.root.properties.get("size").type)).toEqual(["string", "integer"]);
});

test("says why a rule never runs", () => {
  const [running, idle] = ["size", "loose.size"].flatMap((path) => sitesAt(document, parseSchemaPath(path)));
  expect(whyNeverRun(running)).toBeUndefined();
  expect(whyNeverRun(idle)).toBe("the server runs no rule below loose, which has no type");
});

test("a node parses its rules once, and their meaning leaves out layout and messages", () => {
  const node = new CrdModel(document).versions[0].root.properties.get("size");
  const [rule] = rulesOn(node);
  expect(rulesOn(node)[0].expr).toBe(rule.expr);
  expect(rule.usesOldSelf).toBe(true);
  expect(new ParsedRule({ rule: "(self>=oldSelf)", message: "grows" }).meaning).toBe(rule.meaning);
  expect(new ParsedRule({ ...rule.written, optionalOldSelf: true }).meaning).not.toBe(rule.meaning);
});
