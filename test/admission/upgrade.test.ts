import { rootCertificates } from "node:tls";
import { expect, test } from "vitest";
import { findNameClashes } from "../../generator/admission/crd/name-clashes.ts";
import { checkCrd } from "../../generator/admission/index.ts";
import { crdWith, INTEGER, list, map, object, rules, STRING } from "./support.ts";

const PLAIN = crdWith(STRING);
const [V1] = PLAIN.spec.versions;
const withSpec = (spec, crd = PLAIN) => ({ ...crd, spec: { ...crd.spec, ...spec } });
const withNames = (names) => withSpec({ names: { ...PLAIN.spec.names, ...names } });
const withBundle = (pem) => {
  const clientConfig = { url: "https://convert.example.com", caBundle: btoa(pem) };
  return withSpec({ conversion: { strategy: "Webhook", webhook: { clientConfig, conversionReviewVersions: ["v1"] } } });
};
const both = (a, b) => crdWith(object({ a, b }));
const MOVED_ON = withSpec({
  versions: [
    { ...V1, storage: false },
    { ...V1, name: "v2" },
  ],
});
const ONLY_V2 = withSpec({ versions: [{ ...V1, name: "v2" }] });
const DEAR = list(STRING, { maxItems: 60, ...rules("self.all(x, x.contains('a'))") });
const SORTED = list(INTEGER, { maxItems: 5, ...rules("self.sort() == self") });
const SET_OF_OBJECTS = list(object({ a: STRING }), { "x-kubernetes-list-type": "set" });
const OPTIONAL_KEY = list(object({ a: STRING }), {
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": ["a"],
});
const UNPRUNED = object({ a: STRING }, { default: { b: 1 } });
const LEGACY = withSpec({ preserveUnknownFields: true }, crdWith({}));
const NINE = [..."abcdefghi"];
const MANY_SELECTABLE = crdWith(object(Object.fromEntries(NINE.map((name) => [name, STRING]))), {
  selectableFields: NINE.map((name) => ({ jsonPath: `.spec.${name}` })),
});

test.each([
  { why: "the scope changes", old: PLAIN, crd: withSpec({ scope: "Cluster" }), want: ["spec.scope"] },
  { why: "the kind changes", old: PLAIN, crd: withNames({ kind: "Gadget" }), want: ["spec.names.kind"] },
  {
    why: "the kind changes before it is established",
    old: { ...PLAIN, status: { conditions: [{ type: "Established", status: "False" }] } },
    crd: withNames({ kind: "Gadget" }),
    want: [],
  },
  { why: "it has another name", old: PLAIN, crd: { ...PLAIN, metadata: { name: "other.example.com" } }, want: [""] },
  { why: "the storage version goes", old: PLAIN, crd: ONLY_V2, want: ["status.storedVersions[0]"] },
  { why: "a version that was never stored goes", old: MOVED_ON, crd: ONLY_V2, want: [] },
  {
    why: "a version that was once stored goes",
    old: { ...MOVED_ON, status: { storedVersions: ["v1", "v2"] } },
    crd: ONLY_V2,
    want: ["status.storedVersions[0]"],
  },
  {
    why: "a dear rule's schema stays",
    old: crdWith(DEAR),
    crd: crdWith(DEAR, { name: "v1", deprecated: true }),
    want: [],
  },
  {
    why: "a dear rule's schema changes",
    old: crdWith(DEAR),
    crd: both(DEAR, STRING),
    want: [expect.stringMatching(/rule$/)],
  },
  { why: "a stored rule uses the next version's library", old: crdWith(SORTED), crd: both(SORTED, STRING), want: [] },
  { why: "a new rule uses it", old: PLAIN, crd: crdWith(SORTED), want: [expect.stringMatching(/rule$/)] },
  { why: "a set had objects already", old: crdWith(SET_OF_OBJECTS), crd: both(STRING, SET_OF_OBJECTS), want: [] },
  { why: "a key was optional already", old: crdWith(OPTIONAL_KEY), crd: both(STRING, OPTIONAL_KEY), want: [] },
  { why: "a default in a map was unpruned already", old: crdWith(map(UNPRUNED)), crd: crdWith(UNPRUNED), want: [] },
  { why: "an unpruned default arrives", old: PLAIN, crd: crdWith(UNPRUNED), want: [expect.stringMatching(/default$/)] },
  { why: "it was never structural", old: LEGACY, crd: LEGACY, want: [] },
  { why: "pruning starts without structure", old: LEGACY, crd: crdWith({}), want: [expect.stringMatching(/type$/)] },
  { why: "a certificate arrives", old: PLAIN, crd: withBundle(rootCertificates[0]), want: [] },
  { why: "a placeholder stays", old: withBundle("\n"), crd: withBundle("\n"), want: [] },
  {
    why: "a placeholder replaces a certificate",
    old: withBundle(rootCertificates[0]),
    crd: withBundle("\n"),
    want: ["spec.conversion.webhookClientConfig.caBundle"],
  },
  {
    why: "too many selectable fields stay",
    old: MANY_SELECTABLE,
    crd: MANY_SELECTABLE,
    want: ["spec.selectableFields"],
  },
  { why: "they stay on 1.35", old: MANY_SELECTABLE, crd: MANY_SELECTABLE, kubernetes: "1.35", want: [] },
])("an upgrade where $why", ({ old, crd, kubernetes, want }) => {
  expect(checkCrd(crd, { old, kubernetes }).causes.map(({ field }) => field)).toEqual(want);
});

const named = (plural, names, group = "example.com") => ({
  metadata: { name: `${plural}.${group}` },
  spec: { group, names: { plural, kind: plural.toUpperCase(), ...names } },
});
const [WITH_X, WANTS_X] = [named("as", { shortNames: ["x"] }), named("bs", { singular: "x" })];

test.each([
  { why: "a name is taken", crds: [WITH_X, WANTS_X], want: [[1, "singular"]] },
  { why: "it is taken in another group", crds: [WITH_X, named("bs", { singular: "x" }, "example.org")], want: [] },
  { why: "a kind is another's list kind", crds: [named("as"), named("bs", { kind: "ASList" })], want: [[1, "kind"]] },
  { why: "a new CRD repeats its own name", crds: [named("as", { singular: "x", shortNames: ["x"] })], want: [] },
  { why: "the installed CRD has it first", crds: [WITH_X, WANTS_X], installed: [WANTS_X], want: [[0, "shortNames"]] },
  { why: "a name comes free", crds: [WANTS_X, named("as")], installed: [WITH_X, named("bs")], want: [] },
  {
    why: "an upgrade repeats its own name",
    crds: [named("as", { singular: "x", shortNames: ["x"] })],
    installed: [WITH_X],
    want: [[0, "singular"]],
  },
])("names, where $why", ({ crds, installed, want }) => {
  expect(findNameClashes(crds, installed).map(({ index, path }) => [index, path[2]])).toEqual(want);
});
