import { describe, expect, it } from "vitest";
import { LAST_APPLIED } from "../../generator/admission/apply/last-applied.ts";
import { createJudge, createValidator } from "../../generator/cluster/judge.ts";
import { createResourceJudge } from "../../generator/commands/validate/resource.ts";
import { CrdModel } from "../../generator/crd/model.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { manifestsOf } from "../../generator/yaml/manifests.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { crdWith, deepFreeze, gizmo, INTEGER, list, map, object, rules, STRING } from "./support.ts";

const keyed = (...keys) => ({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys });
const crd = crdWith(
  object({
    a: STRING,
    b: STRING,
    rising: { ...INTEGER, ...rules("self > oldSelf") },
    tags: list(STRING, { "x-kubernetes-list-type": "set" }),
    labels: map(STRING),
    ports: list(
      object({ port: { ...INTEGER, maximum: 9 }, name: STRING }, { required: ["port", "name"] }),
      keyed("port", "name"),
    ),
  }),
);

const port = (number) => ({ port: number, name: "p" });
const entry = (manager, operation, spec) => ({ manager, operation, fieldsV1: { "f:spec": spec } });
const dump = (spec, ...managedFields) => gizmo(spec, { metadata: { name: "a", managedFields } });
const noted = (spec, last) => gizmo(spec, { metadata: { name: "a", annotations: { [LAST_APPLIED]: last } } });

function outcome(apply, { given, old, kubernetes, metadata = { name: "a" } }) {
  const request = deepFreeze([gizmo(given, { metadata }), { old, apply }]);
  const { causes, object: stored } = createValidator([crd], { kubernetes }).validate(...request);
  return causes.length > 0 ? causes[0].message : stored.spec;
}

const expected = (want) => (typeof want === "string" ? expect.stringContaining(want) : want);

describe("server-side apply", () => {
  const [a, b] = [{ "f:a": {} }, { "f:b": {} }];

  it.each([
    { name: "a null", given: { tags: null }, want: "must be of type array" },
    { name: "an unknown field", given: { c: 1 }, want: ".spec.c: field not declared in schema" },
    { name: "a wrong type", given: { a: 1 }, want: "expected string" },
    { name: "a repeat", given: { tags: ["x", "x"] }, old: gizmo({ tags: ["x", "x"] }), want: 'key [="x"]' },
    { name: "half a key", given: { ports: [{ port: 1 }] }, want: "Required value" },
    { name: "half a key on 1.33", given: { ports: [{ port: 1 }] }, kubernetes: "1.33", want: 'omits key field "name"' },
    { name: "a generated name", given: {}, metadata: { generateName: "a-" }, want: "cannot use generate name" },
    { name: "a uid", given: {}, metadata: { name: "a", uid: "1" }, want: "uid mismatch" },
    { name: "a dropped field", given: { a: "2" }, old: gizmo({ a: "1", b: "1" }), want: { a: "2" } },
    {
      name: "an emptied map",
      given: { labels: {} },
      old: gizmo({ labels: { x: "1" } }),
      want: "must be of type object",
    },
    { name: "a live value of the wrong type", given: { a: "1" }, old: gizmo({ a: 1 }), want: "typed live object" },
    {
      name: "another's items",
      given: { tags: ["z"] },
      old: dump(
        { tags: ["x", "y"] },
        entry("helm", "Apply", { "f:tags": { 'v:"x"': {} } }),
        entry("operator", "Apply", { "f:tags": { 'v:"y"': {}, 'v:"z"': {} } }),
      ),
      want: { tags: ["y", "z"] },
    },
    {
      name: "a client of unknown name",
      given: { tags: [] },
      old: dump({ a: "1", b: "1" }, entry("script", "Apply", a), entry("operator", "Update", b)),
      want: { b: "1", tags: [] },
    },
    {
      name: "a first apply over a created object",
      given: { a: "2" },
      old: dump(
        { a: "1", b: "1" },
        entry("kubectl-create", "Update", { ".": {}, ...a }),
        entry("operator", "Apply", b),
      ),
      want: { a: "2", b: "1" },
    },
    {
      name: "a note alone",
      given: { tags: ["x"] },
      old: noted({ a: "1", b: "1" }, '{"spec":{"a":"1"}}'),
      want: { b: "1", tags: ["x"] },
    },
    {
      name: "a broken entry",
      given: {},
      old: dump({}, entry("x", "Apply", { "f:tags": { "v:{": {} } })),
      want: "unreadable",
    },
  ])("judges $name", ({ want, ...request }) => {
    expect(outcome("server", request)).toEqual(expected(want));
  });

  it("finds a cause at the manifest's item, wherever the merge put it", () => {
    const old = dump(
      { ports: [port(1)] },
      entry("operator", "Update", { "f:ports": { 'k:{"name":"p","port":1}': {} } }),
    );
    const { causes } = createJudge([crd]).judge(gizmo({ ports: [port(10)] }), { old, apply: "server" });
    expect(causes).toMatchObject([{ field: "spec.ports[1].port", path: ["spec", "ports", 0, "port"] }]);
  });
});

describe("client-side apply", () => {
  const long = "x".repeat(262_144);

  it.each([
    { name: "a null", given: { tags: null, c: null }, want: {} },
    {
      name: "a dropped field",
      given: { labels: {} },
      old: gizmo({ a: "1", labels: { x: "1" } }),
      want: { labels: {} },
    },
    { name: "another's field", given: {}, old: noted({ a: "1", b: "1" }, '{"spec":{"a":"1"}}'), want: { b: "1" } },
    { name: "no change, which is not sent", given: { rising: 1 }, old: gizmo({ rising: 1 }), want: { rising: 1 } },
    { name: "a change beside it", given: { rising: 1, a: "1" }, old: gizmo({ rising: 1 }), want: "failed rule" },
    { name: "a note that is too long", given: { a: long }, want: "Too long" },
    { name: "a broken note", given: {}, old: noted({}, "{"), want: "unreadable" },
  ])("judges $name", ({ want, ...request }) => {
    expect(outcome("client", request)).toEqual(expected(want));
  });
});

it("refuses a mode that does not exist", () => {
  expect(() => createValidator([crd]).validate(gizmo({}), { apply: "both" })).toThrow(RangeError);
});

describe("the warnings about an accepted manifest", () => {
  const stored = {
    name: "v0",
    served: true,
    storage: true,
    schema: { openAPIV3Schema: object({ spec: object({ a: STRING }) }) },
  };
  const twoVersions = (more) => ({
    ...crd,
    spec: { ...crd.spec, versions: [{ ...crd.spec.versions[0], storage: false }, stored], ...more },
  });

  it.each([
    { given: "a: x", want: [] },
    { given: "tags:", want: ["warning apply-refused spec.tags 5"] },
    { given: "tags:", apply: "client", want: [] },
    { given: "tags:", apply: "server", want: ["error invalid spec.tags 5"] },
    { given: "labels: {}", old: gizmo({ labels: { x: "1" } }), want: ["warning apply-refused spec.labels 5"] },
    { given: "a: x\n  b: x", under: twoVersions(), want: ["error lost-in-storage spec.b 6"] },
    { given: "b: x", under: twoVersions(), apply: "server", want: ["error lost-in-storage spec.b 5"] },
    {
      given: "b: x",
      under: twoVersions({ conversion: { strategy: "Webhook" } }),
      want: ["warning trusted-conversion spec.b 5"],
    },
  ])("are $want for $given", ({ given, under = crd, want, old, apply }) => {
    const text = `apiVersion: example.com/v1\nkind: Gizmo\nmetadata: {name: a}\nspec:\n  ${given}\n`;
    const config = { domains: [], targets: [] };
    const judge = createResourceJudge({
      crds: [under],
      variants: new Map(),
      kubernetes: new Kubernetes(),
      config,
      apply,
    });
    const found = judge(new CrdModel(under).version("v1"), manifestsOf(parseSource("a.yaml", text).documents)[0], old);
    expect(found.map(({ severity, code, field, line }) => `${severity} ${code} ${field} ${line}`)).toEqual(want);
  });
});
