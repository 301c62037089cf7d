import { crdWith, object } from "../inject/named/support.ts";
import { RULES } from "../support/widgets.ts";

// Rules on each kind of value that a CRD and a policy see differently.

const text = { type: "string", maxLength: 12 };
const integer = { type: "integer" };
const number = { type: "number" };
const formatted = (format) => ({ type: "string", format, maxLength: 30 });
const [duration, time, date] = ["duration", "date-time", "date"].map(formatted);
const nullable = (schema) => ({ ...schema, nullable: true });
const list = (items, more = {}) => ({ type: "array", maxItems: 4, items, ...more });
const set = (items) => list(items, { "x-kubernetes-list-type": "set" });
const map = (values) => ({ type: "object", maxProperties: 4, additionalProperties: values });
const open = (properties) => object(properties, { "x-kubernetes-preserve-unknown-fields": true });
const id = { type: "string", enum: ["p", "q"] };
const keyed = (fields, keys = { id }) =>
  list(object({ ...keys, ...fields }, { required: Object.keys(keys) }), {
    "x-kubernetes-list-type": "map",
    "x-kubernetes-list-map-keys": Object.keys(keys),
  });

/** A node with rules, each known by its own text unless it has a message. */
const ruled = (schema, ...rules) => ({
  ...schema,
  [RULES]: rules.map((rule) => (typeof rule === "string" ? { rule } : rule)),
});
const small = ruled(integer, "self < 3");
const fixed = (schema) => ruled(schema, "self == oldSelf");
const both = (schema, ...rules) => ruled(object({ a: schema, b: schema }, { required: ["a", "b"] }), ...rules);
const optionally = (rule) => ({ rule, optionalOldSelf: true });

const SPECS = {
  "values in lists and maps": object({
    items: list(object({ n: small, inner: list(small), tags: map(small) })),
    byName: map(list(small)),
    grid: list(list(small)),
    unique: set(small),
  }),
  "nullable nodes": object({
    whole: nullable(object({ n: nullable(small) })),
    items: nullable(list(nullable(object({ n: nullable(small) })))),
    byName: map(nullable(fixed(integer))),
    once: nullable(fixed(text)),
  }),
  "nullable fields": ruled(
    object({ a: nullable(text), b: nullable(object({ c: nullable(number) })) }),
    "has(self.a) || has(self.b)",
    "self.?a.orValue('b') != 'a'",
    "self.?b.c.orValue(1.0) / 2.0 != 0.75",
    "has(self.b) || self.a != 'b'",
    "!has(self.?b.c) || self.b.c > 0.0",
  ),
  "keyed lists": object({
    ports: keyed({ n: ruled(integer, "self >= oldSelf", "self != 3"), inner: keyed({ n: fixed(integer), m: small }) }),
    pairs: keyed({ v: fixed(text), atomic: list(small) }, { namespace: id, "x-y": { type: "integer", enum: [1, 2] } }),
  }),
  "a keyed list that is reordered": ruled(
    object({ ports: keyed({ inner: keyed({}) }), byName: map(keyed({})), n: integer }),
    "!has(self.n) || self.n < 2",
  ),
  "escaped names": ruled(
    object({ "a-b": integer, "x.y": object({ "d/e": integer }), namespace: text, f__g: integer, "1 st": small }),
    "!has(self.a__dash__b) || self.a__dash__b < 3",
    { rule: "self.?x__dot__y.d__slash__e.orValue(0) != 2", fieldPath: "['x.y'].d/e", message: 'no "two"\\' },
    "!has(self.__namespace__) || self.__namespace__ != 'a'",
    "has(self.f__underscores__g) == has(oldSelf.f__underscores__g)",
  ),
  durations: object({
    pair: both(duration, "self.a <= self.b", "self.a != duration('24h')"),
    grows: ruled(duration, "self >= oldSelf"),
    items: ruled(list(duration), "self.sum() < duration('100h')", "!(duration('90m') in self)"),
    byName: ruled(map(duration), "self.all(k, self[k].getHours() != 120 && self[k] != duration('150m'))"),
  }),
  times: ruled(
    object({
      at: time,
      day: date,
      all: list(time),
      same: fixed({ ...time, enum: ["2024-05-02t00:00:00z", "2024-05-02T00:00:00Z"] }),
    }),
    "!has(self.at) || !has(self.day) || self.at > self.day",
    "!has(self.all) || self.all.isSorted()",
    "self.?at.optMap(t, t.getHours()).orValue(0) == 0",
  ),
  numbers: object({
    pair: both(number, "self.a / 2.0 != self.b", "type(self.a) == double && self.a + 0.5 != 2.5"),
    items: ruled(list(nullable(number)), "self.all(x, dyn(x) == null || x * 2.0 != 3.0)"),
    sum: ruled(list(number), "self.sum() + 0.5 < 3.0", "self.filter(x, x > 1.0).map(x, x - 1.0).all(x, x < 1.0)"),
    mixed: ruled({ "x-kubernetes-int-or-string": true, maxLength: 9 }, "type(self) == int ? self < 2 : self != '1'"),
  }),
  "values whose type the checker would guess": object({
    escaped: ruled(object({ "a-b": number }), "self.?a__dash__b.orValue(0.0) / 2.0 != 0.5"),
    byName: ruled(
      map(integer),
      "!self[?'a'].hasValue() || string(self[?'a'].value()).size() == self[?'a'].optMap(n, int(n)).value()",
    ),
    mixed: ruled(map({ "x-kubernetes-int-or-string": true, maxLength: 9 }), "int(self[?'a'].orValue(0)) != 1"),
    deep: ruled(
      map(list(number)),
      "self[?'a'][0].orValue(0.0) / 2.0 != 0.5",
      "size([?self[?'a'][1], 2.0].filter(n, n * 1.0 == 1.0)) == 0",
    ),
    items: ruled(list(number), "self[?0].orValue(0.0) + 1.0 != 2.0", "!self[?1].hasValue() || self[?1].value() != 2.0"),
  }),
  sets: object({
    same: fixed(set(id)),
    pair: both(set(id), "self.a != self.b", "size(self.a + self.b) < 2"),
    literal: ruled(set(id), "self != ['q', 'p']", "['q'] != self", "size(self + ['p']) < 2"),
    fallback: ruled(object({ s: set(id) }), "self.?s.orValue([]) != ['q', 'p'] && size(self.?s.orValue(['p'])) > 0"),
  }),
  "equal collections": object({
    keyed: fixed(keyed({ s: set(id) })),
    nested: fixed(object({ s: set(id), at: time, n: number, "a-b": text })),
    atomic: fixed(list(object({ s: set(id), at: time }))),
    byName: fixed(map(duration)),
    grows: ruled(list(object({ s: set(id) })), "oldSelf.all(x, x in self)"),
  }),
  "equal objects with nulls": object({ one: fixed(object({ p: nullable(id), q: nullable(time), r: id })) }),
  "unknown fields": object({
    same: fixed(open({ n: id })),
    bad: ruled(open({ n: integer }), "!has(self.n) || self.n < 2"),
    untyped: ruled(object({ n: integer, any: { "x-kubernetes-preserve-unknown-fields": true } }), "has(self.n)"),
    embedded: ruled(
      { ...open({}), "x-kubernetes-embedded-resource": true },
      "self == oldSelf",
      "self.metadata.name == 'a'",
    ),
  }),
  "an optional oldSelf": object({
    n: ruled(integer, optionally("oldSelf.hasValue() ? self >= oldSelf.value() : self == 0")),
    d: ruled(duration, optionally("self >= oldSelf.orValue(duration('1h'))")),
    o: ruled(
      object({ "a-b": id, c: id }),
      optionally("oldSelf.?c.orValue('p') == 'p' && !oldSelf.?a__dash__b.hasValue()"),
    ),
    s: ruled(set(id), optionally("!oldSelf.hasValue() || self == oldSelf.value()")),
    ports: keyed({ n: ruled(integer, optionally("oldSelf.hasValue() || self < 2")) }),
  }),
  messages: object({
    items: list(
      ruled(object({ n: integer, s: text }, { required: ["n"] }), {
        rule: "self.n < 2",
        messageExpression: "self.n == 2 ? ' ' : ' got %d '.format([self.n])",
        message: "too many",
        fieldPath: ".n",
        reason: "FieldValueForbidden",
      }),
    ),
    n: ruled(integer, { rule: "self >= oldSelf", messageExpression: "'was %d'.format([oldSelf])" }),
    m: ruled(map(integer), { rule: "!('a' in self)", fieldPath: ".a", reason: "FieldValueDuplicate" }),
  }),
  "errors, which are never ratcheted": object({ items: list(ruled(object({ n: integer }), "6 / self.n > 2")) }),
  "names that a policy has too": ruled(
    object({ items: list(integer), n: integer }, { required: ["items", "n"] }),
    "self.items.all(object, self.items.all(variables, object + variables != self.n))",
    "self.items.all(self, self != 3)",
    "[self.n, 1].all(x, x > 0) || {'k': self.n, 'l': 2}['k'] == size(self.items)",
  ),
};

const withSpec = (spec, more = {}) => object({ spec, ...more }, { required: ["spec"] });

function withVersions(...roots) {
  const crd = crdWith(roots[0]);
  crd.spec.versions = roots.map((root, index) => ({
    ...crd.spec.versions[0],
    name: `v${index + 1}`,
    storage: index === 0,
    schema: { openAPIV3Schema: root },
  }));
  return crd;
}

function scaled(spec) {
  const crd = crdWith(withSpec(spec, { status: object({ replicas: integer }) }));
  crd.spec.versions[0].subresources.scale = { specReplicasPath: ".spec.n", statusReplicasPath: ".status.replicas" };
  return crd;
}

export const PROBES = {
  ...Object.fromEntries(Object.entries(SPECS).map(([name, spec]) => [name, crdWith(withSpec(spec))])),
  "the root and the status": crdWith(
    ruled(
      withSpec(object({ n: integer }), { status: object({ n: ruled(integer, "self >= oldSelf", "self != 2") }) }),
      "self.?spec.n.orValue(0) != 3",
      "!self.metadata.name.endsWith('7')",
    ),
  ),
  "versions that differ": withVersions(
    withSpec(object({ n: small, m: fixed(integer) })),
    withSpec(object({ n: ruled(integer, "self > 0"), m: fixed(integer) })),
    withSpec(object({ n: small, m: integer })),
  ),
  "an optional count of replicas": scaled(
    ruled(object({ n: ruled(integer, "self != 0") }), "!has(self.n) || self.n < 3"),
  ),
  "a count of replicas that only grows": scaled(object({ n: ruled(integer, "self >= oldSelf") }, { required: ["n"] })),
};
