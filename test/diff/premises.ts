import { crdOf, integer, list, map, object, rules, string, versionOf } from "./support.ts";

const PRESERVE = { "x-kubernetes-preserve-unknown-fields": true };
const SET = { "x-kubernetes-list-type": "set" };
const ATOMIC = { "x-kubernetes-map-type": "atomic" };
const EMBEDDED = { "x-kubernetes-embedded-resource": true, ...PRESERVE };
const keyedBy = (...keys) => ({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys });
const STATUS = { subresources: { status: {} } };
const SCALE = { subresources: { scale: { specReplicasPath: ".spec.count", statusReplicasPath: ".status.count" } } };
const FIXED = rules("self == oldSelf");
const UNION = rules("!(has(self.a) && has(self.b))");
const NULLABLE = { nullable: true };
const BORN_SMALL = rules({ rule: "oldSelf.hasValue() || self < 2", optionalOldSelf: true });
const short = (more = {}) => string({ maxLength: 9, ...more });

const version = (name, spec, more = {}) => versionOf(object({ spec }), { name, storage: false, ...more });
const stored = (name, spec, more = {}) => version(name, spec, { storage: true, ...more });

/** Each makes the old and the new CRD from two values. */
const varying =
  (make) =>
  (...sides) =>
    sides.map(make);
const specs = varying((spec) => crdOf([stored("v1", spec)]));
const fields = varying((x) => crdOf([stored("v1", object({ x, other: short() }))]));
const scaled = varying((spec) => crdOf([stored("v1", spec, SCALE)]));
const roots = varying((root) => crdOf([versionOf(root, STATUS)]));
const beside = (storage) => varying((spec) => crdOf([version("v1", spec), stored("v2", storage)]));
const both = varying((spec) => crdOf([version("v1", spec), stored("v2", spec)]));
const named = varying((names) =>
  crdOf([stored("v1", object({}))], { names: { kind: "Widget", plural: "widgets", ...names } }),
);
const adding = (spec, more, added) => [crdOf([stored("v1", spec, more)]), crdOf([stored("v1", spec, more), added])];
const withMore = (make, node, more) => make(node, { ...node, ...more });

const N = object({ n: integer(), other: short() });
const POSITIVE = object({ n: integer(rules("self > 0")), other: short() });
const DEFAULTED = object({ n: integer({ default: 1 }), count: integer() });
const PHASED = object({ phase: string() }, { default: { phase: "New" } });
const ITEM = object({ id: short(), port: integer() }, { required: ["id", "port"] });
const SOURCE = object({ a: short(), b: short() }, UNION);
const LONG_TEST = "self.matches('^[a-z]*(alpha|beta|gamma|delta|epsilon|omega)?$')";

/** Upgrades that look harmless by some premise that the server does not keep. */
export const BREAKS = {
  "a value that only an update can bring": withMore(fields, integer(BORN_SMALL), { maximum: 1 }),
  "the same, shut out by the parent": specs(
    object({ n: integer(BORN_SMALL) }),
    object({ n: integer(BORN_SMALL) }, rules("!has(self.n) || self.n < 2")),
  ),
  "a rule that never ran, as a keyword": fields(
    ...[{}, { minimum: 1 }].map((more) => ({
      ...PRESERVE,
      properties: { n: integer({ ...rules("self > 0"), ...more }) },
    })),
  ),
  "a type that wakes the rules under it": withMore(
    fields,
    { ...PRESERVE, properties: POSITIVE.properties },
    { type: "object" },
  ),
  "declared names that wake a rule on metadata": fields(
    ...[{}, { apiVersion: string(), kind: string() }].map((more) =>
      object(
        { ...more, metadata: object({ name: string(), generateName: string(), uid: string(rules("self == ''")) }) },
        EMBEDDED,
      ),
    ),
  ),
  "a status that a create drops": withMore(roots, object({ status: PHASED }), { required: ["status"] }),
  "a rule on that status": withMore(roots, object({ status: PHASED }), rules("has(self.status)")),
  "a status default that storage no longer gives": [true, false].map((storage) =>
    crdOf([
      versionOf(object({ status: PHASED }), { ...STATUS, storage }),
      versionOf(object({ status: object({ phase: string() }) }), { ...STATUS, name: "v1beta1", storage: !storage }),
    ]),
  ),
  "a default that only the served version gives": withMore(
    beside(object({ n: integer(), count: integer() })),
    DEFAULTED,
    rules("self.n > 0 || self.n <= 0"),
  ),
  "a default that a write to the scale goes without": withMore(scaled, DEFAULTED, { required: ["n"] }),
  "a count that the schema lacked": scaled(object({}), object({ count: integer({ maximum: 3 }) })),
  "a rule moved up without its guard": specs(POSITIVE, { ...N, ...rules("self.n > 0") }),
  "a rule moved up over nulls": fields(
    list(integer({ ...NULLABLE, ...rules("self > 0") }), { maxItems: 9 }),
    list(integer(NULLABLE), { maxItems: 9, ...rules("self.all(x, x > 0)") }),
  ),
  "a rule as an enum, which refuses a null": fields(
    string({ ...NULLABLE, ...rules("self in ['a']") }),
    string({ ...NULLABLE, enum: ["a"] }),
  ),
  "an enum of both booleans": withMore(fields, { type: "boolean", ...NULLABLE }, { enum: [true, false] }),
  "a required null as a rule": withMore(
    specs,
    object({ a: string(NULLABLE) }, { required: ["a"] }),
    rules("has(self.a)"),
  ),
  "a longer list before a term that fails": specs(
    ...["'a'", "'a', 'b'"].map((keys) =>
      object(
        { k: short(), n: integer() },
        { required: ["k"], ...rules(`self.k in [${keys}] && self.n > 0 ? true : self.k != 'c'`) },
      ),
    ),
  ),
  "a true rule that costs too much": withMore(fields, list(integer({ minimum: 0 })), rules("self.all(x, x >= 0)")),
  "a pattern as a rule that costs too much": fields(
    string({ pattern: LONG_TEST.slice(14, -2) }),
    string(rules(LONG_TEST)),
  ),
  "a dear term moved to the front": fields(
    ...[`true || ${LONG_TEST}`, `${LONG_TEST} || true`].map((rule) => string(rules(rule))),
  ),
  "a null that displaces a default": withMore(fields, string({ default: "a" }), NULLABLE),
  "a null that a map's size counts": fields(
    ...[{}, NULLABLE].map((more) => map(short(more), rules("self.size() == 0"))),
  ),
  "a null in what is immutable": specs(...[{}, NULLABLE].map((more) => object({ a: string(more) }, FIXED))),
  "a null that apply had stored": specs(...[{}, NULLABLE].map((more) => object({ x: { ...PRESERVE, ...more } }))),
  "a null on the way to the count": scaled(object({ count: integer() }), object({ count: integer() }, NULLABLE)),
  "a default for an immutable field": withMore(fields, integer(FIXED), { default: 5 }),
  "a default that a patch is merged into": withMore(fields, SOURCE, { default: { a: "x" } }),
  "a default that an apply is merged into": withMore(fields, list(short(), SET), { default: ["x"] }),
  "a default that another version has no room for": beside(N)(
    N,
    object({ ...N.properties, z: string({ default: "z" }) }),
  ),
  "a default that another version's rule sees": [{}, { default: "x" }].map((more) =>
    crdOf([version("v1", SOURCE), stored("v2", object({ a: short(more), b: short() }))]),
  ),
  "a default from storage for a field that is new": [{}, { a: short({ default: "x" }) }].map((more) =>
    crdOf([
      version("v1", object({ ...(more.a && { a: short() }), b: short() }, more.a && UNION)),
      stored("v2", object({ ...more, b: short() }), { served: false }),
    ]),
  ),
  "a default that differs from that of storage": withMore(beside(DEFAULTED), N, {
    properties: { ...N.properties, n: integer({ default: 2 }) },
  }),
  "unknown fields that another version fills": withMore(beside(N), object({ other: short() }, FIXED), PRESERVE),
  "a format that an untyped node checks": fields(integer({ format: "date" }), { ...PRESERVE, format: "date" }),
  "a list key added": fields(list(ITEM, keyedBy("id")), list(ITEM, keyedBy("id", "port"))),
  "a list of one made a set": withMore(fields, list(short(), { maxItems: 1 }), SET),
  "an item made atomic": fields(
    ...[{}, ATOMIC].map((more) =>
      list(object({ id: short(), a: short() }, { required: ["id"], ...more }), keyedBy("id")),
    ),
  ),
  "a map that is no longer declared": specs(object({ x: map(string()) }, PRESERVE), object({}, PRESERVE)),
  "a scale over unknown fields": [{}, SCALE].map((more) => crdOf([stored("v1", object({}, PRESERVE), more)])),
  "a rule that tests for bytes": withMore(
    specs,
    object({ a: string({ format: "byte" }) }),
    rules("has(self.a) || !has(self.a)"),
  ),
  "a rule that looks into null items": withMore(
    fields,
    list(object({ a: integer() }, { required: ["a"], ...NULLABLE }), { maxItems: 9 }),
    rules("self.all(x, has(x.a))"),
  ),
  "a variable whose name made a transition rule": fields(
    ...["oldSelf", "x"].map((name) => list(integer(), { maxItems: 9, ...rules(`self.all(${name}, ${name} > 0)`) })),
  ),
  "a field that storage no longer drops": [object({}), N].map((spec) =>
    crdOf([version("v1", N), stored("v1beta1", spec, { served: false })]),
  ),
};

/** These break too, but by histories that the search does not reach. */
export const HIDDEN_BREAKS = {
  "a rule moved up from a value that was ratcheted": beside(N)(POSITIVE, {
    ...N,
    ...rules("!has(self.n) || self.n > 0"),
  }),
  "an absent null as a keyword": withMore(specs, object({ a: string(NULLABLE) }, rules("!has(self.a)")), {
    not: { required: ["a"] },
  }),
  "an enum of numbers, which lets fractions in": withMore(fields, { type: "number", enum: [1] }, rules("self == 1.0")),
  "a default that makes two items one": fields(
    ...[{}, { default: "a" }].map((more) => list(object({ a: short(more) }, ATOMIC), SET)),
  ),
  "a default for a field that lists select by": [{}, { default: 1 }].map((more) =>
    crdOf([stored("v1", object({ n: integer(more) }), { selectableFields: [{ jsonPath: ".spec.n" }] })]),
  ),
  "embedded metadata that apply merged": fields(object({}, EMBEDDED), object({}, PRESERVE)),
};

const widgetOf = (data, name = "v1") => ({
  apiVersion: `example.com/${name}`,
  kind: "Widget",
  metadata: { name: "a" },
  ...data,
});
const create = (spec?, name?) => ({ verb: "create", object: widgetOf(spec && { spec }, name) });
const apply = (spec) => ({ ...create(spec), verb: "apply" });
const PAIR = { a: short(), b: short() };
const EITHER = string({ enum: ["x", "y"] });
const gainingDefault = (more) => fields(object(PAIR, more), object({ ...PAIR, b: short({ default: "d" }) }, more));
const STRANDING = [
  "upgrade",
  apply({ other: "a", x: { a: "a" } }),
  { ...create({ other: "a", x: { a: "a", b: null } }), verb: "replace", manager: "second" },
  apply({ other: "a" }),
];
const LABEL = { verb: "patch", object: widgetOf({ metadata: { name: "a", labels: { a: "b" } } }) };
const CAPPED = object({ count: integer(), cap: integer({ default: 3 }) });
const SINCE = object({ phase: short({ default: "New" }), since: short() }, { default: {} });
const TIME = string({ format: "date-time" });
const ZEROS = new Array(400_000).fill(0);
const COUNTS = list(integer({ minimum: 0 }));
const unserved = (spec) => varying((storage) => crdOf([version("v1", spec), stored("v2", storage, { served: false })]));
const movedToRoot = (name, node, rule, more) =>
  [
    object({ [name]: { ...node, ...rules(rule) } }),
    object({ [name]: node }, rules(`!has(self.${name}) || ${rule.replaceAll("self", `self.${name}`)}`)),
  ].map((root) => crdOf([versionOf(root, more)]));

/** Breaks that the search may not reach, each with a history that shows it. */
export const SHOWN_BREAKS = {
  "a rule moved to the root, over a default that the scale went without": [
    movedToRoot("spec", CAPPED, "!has(self.count) || !has(self.cap) || self.count <= self.cap", SCALE),
    [create(), { verb: "patch", subresource: "scale", object: widgetOf({ spec: { replicas: 5 } }) }, "upgrade", LABEL],
  ],
  "a rule moved to the root, over a default inside that of the status": [
    movedToRoot("status", SINCE, "!has(self.phase) || has(self.since)", STATUS),
    [create(), "upgrade", LABEL],
  ],
  "a field from another version, which ends ratcheting": [
    beside(N)(...[{}, N.properties].map((more) => object({ n: integer(), ...more }, rules("self.n > 0")))),
    [create({ n: 0, other: "a" }, "v2"), "upgrade", { ...create({ n: 0 }), verb: "replace" }],
  ],
  "a longer list, which leads a ratcheted value on to an error": [
    beside(N)(...["'a'", "'a', 'b'"].map((keys) => ({ ...N, ...rules(`self.other in [${keys}] && self.n > 0`) }))),
    [create({ other: "b" }, "v2"), "upgrade", LABEL],
  ],
  "a longer list, which leads on to a dear term": [
    specs(
      ...["'a'", "'a', 'b'"].map((keys) =>
        object({ k: short(), l: COUNTS }, rules(`self.k in [${keys}] && self.l.all(x, x >= 0) || self.k == 'b'`)),
      ),
    ),
    ["upgrade", create({ k: "b", l: ZEROS })],
  ],
  "a default that leads on to a dear term": [
    specs(
      ...[{}, { default: 1 }].map((more) =>
        object({ n: integer(more), l: COUNTS }, rules("!has(self.n) || !has(self.l) || self.l.all(x, x >= 0)")),
      ),
    ),
    ["upgrade", create({ l: ZEROS })],
  ],
  "a default of storage inside another": [
    unserved(object({ x: object({ n: integer({ default: 5 }) }) }))(
      ...[1, 2].map((value) => object({ x: object({ n: integer({ default: value }) }, { default: {} }) })),
    ),
    [create({}), "upgrade", { verb: "get", object: widgetOf({}) }],
  ],
  "storage that takes a number for a kind": [
    unserved(object({ x: object({ kind: integer() }) }))(
      ...[PRESERVE, EMBEDDED].map((more) => object({ x: object({}, more) })),
    ),
    ["upgrade", create({ x: { kind: 1 } })],
  ],
  "has() of a required time that CEL cannot read": [
    withMore(specs, object({ at: TIME }, { required: ["at"] }), rules("has(self.at)")),
    ["upgrade", create({ at: "2020-01-01t00:00:00z" })],
  ],
  "alternatives as has() of bytes that CEL cannot read": [
    withMore(
      specs,
      object({ a: string({ format: "byte" }), b: short() }, { anyOf: [{ required: ["a"] }, { required: ["b"] }] }),
      rules("has(self.a) || has(self.b)"),
    ),
    ["upgrade", create({ a: "ab+/" })],
  ],
  "a null that another version's rule compares": [
    withMore(beside(object({ n: integer(NULLABLE) }, FIXED)), object({ n: integer() }), {
      properties: { n: integer(NULLABLE) },
    }),
    ["upgrade", create({ n: null }), { ...create({}, "v2"), verb: "replace" }],
  ],
  "a null that another version's scale reads": [
    [{}, NULLABLE].map((more) =>
      crdOf([
        stored("v1", object({ count: integer(more) })),
        version("v2", object({ count: integer(NULLABLE) }), SCALE),
      ]),
    ),
    ["upgrade", create({ count: null }), { verb: "patch", object: { ...LABEL.object, apiVersion: "example.com/v2" } }],
  ],
  "a field that is no longer erased from what another version keeps fixed": [
    beside({ ...ITEM, required: ["id"], ...FIXED })(
      ...[{ id: short() }, ITEM.properties].map((properties) => object(properties, { required: ["id"] })),
    ),
    [create({ id: "a", port: 1 }, "v2"), "upgrade", LABEL, { ...create({ id: "a" }, "v2"), verb: "replace" }],
  ],
  "a field that is no longer erased, and is the last that an apply gives up": [
    beside(N)(object({ other: short() }), N),
    [{ ...create({ n: 1 }, "v2"), verb: "apply" }, "upgrade", LABEL, { ...create({}, "v2"), verb: "apply" }],
  ],
  "a default that a null takes away again": [
    specs(
      ...[{}, { default: "a" }].map((more) =>
        object({ a: short({ ...NULLABLE, ...more }) }, rules("!has(oldSelf.a) || has(self.a)")),
      ),
    ),
    [create({}), "upgrade", { ...create({ a: null }), verb: "replace" }],
  ],
  "a scale over a count that only ratcheting let through": [
    [{}, SCALE].map((more) =>
      crdOf([
        stored("v1", object({ count: integer(rules("self >= 0 && self <= 9")) }), more),
        version("v1beta1", object({ count: integer() })),
      ]),
    ),
    [create({ count: -1 }, "v1beta1"), "upgrade", LABEL],
  ],
  "two keys, each needless while the other stays": [
    specs(
      ...["['x', 'y']", "['x']"].map((keys) =>
        object({ a: EITHER, b: EITHER }, { required: ["a", "b"], ...rules(`self.a in ${keys} || self.b in ${keys}`) }),
      ),
    ),
    ["upgrade", create({ a: "y", b: "y" })],
  ],
  "another branch that a oneOf has twice": [
    specs(
      ...["a", "b"].map((twice) => object(PAIR, { oneOf: ["a", "b", twice].map((name) => ({ required: [name] })) })),
    ),
    ["upgrade", create({ b: "b" })],
  ],
  "a default that stays where an apply left a null": [
    gainingDefault({ ...NULLABLE, required: ["a"] }),
    [apply({ x: { a: "a" } }), "upgrade", apply({ x: null })],
  ],
  "a default that stays where an apply brought back that of its holder": [
    gainingDefault({ default: { a: "p" } }),
    ["upgrade", apply({ x: { a: "a" } }), apply({ x: {} })],
  ],
  "a default that brings a set which an apply is merged into": [
    withMore(fields, object({ l: list(short(), { ...SET, default: ["a"] }) }), { default: {} }),
    [create({}), "upgrade", apply({ x: { l: ["b"] } })],
  ],
  "a default that brings a union which a patch is merged into": [
    withMore(fields, object({ u: { ...SOURCE, default: { a: "a" } } }), { default: {} }),
    [create({}), "upgrade", { ...create({ x: { u: { b: "b" } } }), verb: "patch" }],
  ],
  "a default with an object in a set": [
    specs(N, object({ ...N.properties, l: list(object(PAIR, ATOMIC), { ...SET, default: [{ a: "a" }] }) })),
    [apply({ n: 1 }), "upgrade", apply({ n: 2 })],
  ],
  "a key that was the one item found": [
    fields(
      ...["'a', 'b'", "'a'"].map((keys) =>
        list(short(), { maxItems: 9, ...rules(`self.exists(x, x in [${keys}])`, "self.exists(x, x == 'c')") }),
      ),
    ),
    ["upgrade", create({ x: ["b", "c"] })],
  ],
  "a second writer's null, which outlasts the object around it": [
    fields(...[PAIR, { ...PAIR, b: short(NULLABLE) }].map((inner) => object(inner, { required: ["a"] }))),
    STRANDING,
  ],
  "the same, in a field that is no longer declared": [
    fields(...[PAIR, { a: short() }].map((inner) => object(inner, { required: ["a"], ...PRESERVE }))),
    STRANDING,
  ],
  "a null in items that lose their schema": [
    fields(...[list(object({ a: short() })), PRESERVE].map((node) => ({ ...node, enum: [[{}]] }))),
    ["upgrade", create({ x: [{ a: null }] })],
  ],
};

/** Breaks that come of kubectl's own choices, or of a field selector, for which `send` has no request. */
export const KUBECTL_BREAKS = {
  "a short name": named({ shortNames: ["w"] }, {}),
  "a singular": named({ singular: "wid" }, {}),
  "the singular that came of the kind": named({}, { singular: "wid" }),
  "a selectable field": [{ selectableFields: [{ jsonPath: ".spec.n" }] }, {}].map((more) =>
    crdOf([stored("v1", N, more)]),
  ),
  "a higher version that is stricter": adding(N, {}, version("v2", POSITIVE)),
  "a higher version without the status": adding(N, STATUS, version("v2", N)),
  "a higher version that is now served": [false, true].map((served) =>
    crdOf([stored("v1", N), version("v2", object({}), { served })]),
  ),
  "a higher version that a rule shuts out": [["v1"], ["v1", "v2"]].map((names) =>
    crdOf(
      names.map((name) =>
        versionOf(object({}, rules("self.apiVersion.endsWith('v1')")), { name, storage: name === "v1" }),
      ),
    ),
  ),
};

/** Their harmless neighbours, and whether each removes a check. */
export const HOLDS = {
  "a rule moved up": [specs(POSITIVE, { ...N, ...rules("!has(self.n) || self.n > 0") }), false],
  "a rule moved up in twin versions": [both(POSITIVE, { ...N, ...rules("!has(self.n) || self.n > 0") }), false],
  "a rule moved up from a list's items": [
    fields(
      list(short(rules("self != 'a'")), { maxItems: 9 }),
      list(short(), { maxItems: 9, ...rules("self.all(x, x != 'a')") }),
    ),
    false,
  ],
  "a rule moved up from a map's values": [
    fields(
      map(short(rules("self != 'a'")), { maxProperties: 9 }),
      map(short(), { maxProperties: 9, ...rules("self.all(k, self[k] != 'a')") }),
    ),
    false,
  ],
  "a rule moved up to a required field's holder": [
    specs({ ...POSITIVE, required: ["n"] }, { ...N, required: ["n"], ...rules("self.n > 0") }),
    false,
  ],
  "a rule moved to the root": [
    roots(
      object({ spec: POSITIVE }),
      object({ spec: N }, rules("!has(self.spec) || !has(self.spec.n) || self.spec.n > 0")),
    ),
    false,
  ],
  "a rule moved up, with an optional": [specs(POSITIVE, { ...N, ...rules("self.?n.orValue(1) > 0") }), false],
  "a rule moved up, as a condition": [specs(POSITIVE, { ...N, ...rules("has(self.n) ? self.n >= 1 : true") }), false],
  "a dear rule moved up": [
    specs(
      object({ a: string(rules(LONG_TEST)) }),
      object({ a: string() }, rules(`!has(self.a) || ${LONG_TEST.replace("self", "self.a")}`)),
    ),
    false,
  ],
  "an immutable field moved up": [
    specs(
      object({ n: integer(FIXED) }),
      object({ n: integer() }, rules("!has(self.n) || !has(oldSelf.n) || self.n == oldSelf.n")),
    ),
    false,
  ],
  "a rule as a bound": [fields(integer(rules("self > 0")), integer({ minimum: 1 })), false],
  "a rule as a bound on a number": [
    fields({ type: "number", ...rules("self > 0.0") }, { type: "number", minimum: 0, exclusiveMinimum: true }),
    false,
  ],
  "a rule as a pattern": [fields(short(rules("self.matches('^a+$')")), short({ pattern: "^a+$" })), false],
  "a rule as a length": [fields(string(rules("size(self) > 0")), string({ minLength: 1 })), false],
  "a rule as a map's size": [
    fields(map(short(), rules("self.size() <= 3")), map(short(), { maxProperties: 3 })),
    false,
  ],
  "a rule as required": [specs({ ...N, ...rules("has(self.n)") }, { ...N, required: ["n"] }), false],
  "a rule as alternatives": [
    fields(
      integer(rules("self == 0 || (self >= 5 && self <= 900)")),
      integer({ anyOf: [{ enum: [0] }, { minimum: 5, maximum: 900 }] }),
    ),
    false,
  ],
  "a rule as oneOf": [
    specs(
      { ...N, ...rules("has(self.n) != has(self.other)") },
      { ...N, oneOf: [{ required: ["n"] }, { required: ["other"] }] },
    ),
    false,
  ],
  "a rule on items as their keyword": [
    fields(
      list(integer(), { maxItems: 9, ...rules("self.all(x, x >= 0)") }),
      list(integer({ minimum: 0 }), { maxItems: 9 }),
    ),
    false,
  ],
  "a rule on a served version made looser": [
    beside(N)(POSITIVE, object({ ...N.properties, n: integer(rules("self >= 0")) })),
    true,
  ],
  "the kind spelled out": [roots(object({}), object({ kind: string({ enum: ["Widget"] }) })), false],
  "a default for a required field": [
    specs({ ...N, required: ["n"] }, object({ ...N.properties, n: integer({ default: 1 }) })),
    false,
  ],
  "a default that a rule takes": [
    specs(...[{}, { default: 1 }].map((more) => object({ n: integer(more) }, rules("!has(self.n) || self.n > 0")))),
    false,
  ],
  "a default in what is immutable": [
    specs(...[{}, { default: 1 }].map((more) => object({ n: integer(more) }, FIXED))),
    false,
  ],
  "a default in twin versions": [both(N, object({ ...N.properties, z: string({ default: "z" }) })), false],
  "a default inside an empty one": [
    fields(...[{}, { default: 1 }].map((more) => object({ n: integer(more) }, { default: {} }))),
    false,
  ],
  "an empty default": [withMore(fields, SOURCE, { default: {} }), false],
  "a null in a list": [fields(list(string()), list(string(NULLABLE))), false],
  "a string or an integer, under a rule": [
    fields(integer(rules("self > 0")), { "x-kubernetes-int-or-string": true, ...rules("self > 0") }),
    false,
  ],
  "a number, under a rule": [fields(integer(rules("self > 0")), { type: "number", ...rules("self > 0") }), false],
  "a higher version with more fields": [adding(N, {}, version("v2", object({ ...N.properties, z: string() }))), false],
  "a lower version with fewer": [adding(N, {}, version("v1beta1", object({}))), false],
  "a singular that is now a short name": [named({}, { singular: "wid", shortNames: ["widget"] }), false],
  "a rule that never ran, removed": [
    fields({ ...PRESERVE, properties: POSITIVE.properties }, { ...PRESERVE, properties: N.properties }),
    false,
  ],
  "a bound raised": [fields(short(), short({ maxLength: 10 })), false],
  "a bound removed": [fields(short(), string()), true],
  "a rule removed": [specs(POSITIVE, N), true],
  "a rule made true": [fields(integer(rules("self > 0")), integer(rules("true"))), true],
  "a rule that loses a term": [fields(integer(rules("self > 0 && self < 900")), integer(rules("self > 0"))), true],
  "a rule with a lower bound": [fields(integer(rules("self > 5")), integer(rules("self > 0"))), true],
  "a rule that gains an alternative": [
    fields(short(rules("self == 'a'")), short(rules("self == 'a' || self == 'b'"))),
    true,
  ],
  "a rule that spares what is unchanged": [
    fields(integer(rules("self > 0")), integer(rules("self > 0 || self == oldSelf"))),
    true,
  ],
  "a rule in other words": [fields(integer(rules("self > 0")), integer(rules("self >= 1"))), false],
  "a rule on a time moved up": [
    specs(
      object({ at: { ...TIME, ...rules("self > timestamp('2020-01-01T00:00:00Z')") } }),
      object({ at: TIME }, rules("!has(self.at) || self.at > timestamp('2020-01-01T00:00:00Z')")),
    ),
    false,
  ],
  "a rule split in two": [
    fields(integer(rules("self > 0 && self < 900")), integer(rules("self > 0", "self < 900"))),
    false,
  ],
  "an allOf that loses a branch": [
    fields(integer({ allOf: [{ minimum: 1 }, { maximum: 900 }] }), integer({ allOf: [{ minimum: 1 }] })),
    true,
  ],
  "a null that storage still drops": [beside(N)(N, object({ ...N.properties, n: integer(NULLABLE) })), false],
  "one field immutable in place of all": [specs(object({ n: integer() }, FIXED), object({ n: integer(FIXED) })), true],
  "lists made a map's values": [specs(object({ a: list(short()) }), map(list(short()))), false],
  "a field made optional": [specs({ ...N, required: ["n"] }, N), true],
  "fields made a map of anything": [specs(POSITIVE, map(PRESERVE, PRESERVE)), true],
  "a map made anything": [fields(map(short()), PRESERVE), true],
  "a list made anything": [fields(list(short()), PRESERVE), true],
  "a set made plain inside a list": [fields(list(list(short(), SET)), list(list(short()))), true],
};
