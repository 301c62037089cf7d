import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { crdWith, object } from "./support.ts";

const NAMES = ["a", "b-c", "namespace", "x.y", "d/e", "f__g"];
const TEXT = { type: "string", maxLength: 20 };
const INT_OR_STRING = { "x-kubernetes-int-or-string": true, maxLength: 20 };

/** Values with their sizes, known apart from any parser. */
const SIZES = new Map<unknown, number>([
  ...[1, 2, 1.5, 1000].map((size) => [size, size]),
  ["1500m", 1.5],
  ["1k", 1000],
  ["90s", 90],
  ["2m", 120],
  ["120s", 120],
  ["2024-05-01", 0],
  ["2024-05-02", 24],
  ["2024-05-01T03:00:00+03:00", 0],
  ["2024-05-01T01:00:00Z", 1],
]);
const SCALES = {
  number: [
    { schema: { type: "integer" }, values: [1, 2] },
    { schema: { type: "number" }, values: [1, 1.5, 2] },
  ],
  quantity: [
    { schema: INT_OR_STRING, values: [2, "1500m", "1k", 1000, "25%"] },
    { schema: { ...TEXT, pattern: "^[0-9]+(m|k|Gi)?$" }, values: ["1500m", "1k"] },
    { schema: { type: "integer" }, values: [1, 1000] },
  ],
  duration: [
    { schema: { ...TEXT, format: "duration" }, values: ["90s", "2m"] },
    { schema: { ...TEXT, pattern: "^[0-9]+[smh]$" }, values: ["90s", "120s"] },
  ],
  time: [
    { schema: { type: "string", format: "date" }, values: ["2024-05-01", "2024-05-02"] },
    { schema: { type: "string", format: "date-time" }, values: ["2024-05-01T03:00:00+03:00", "2024-05-01T01:00:00Z"] },
  ],
};
const TYPES = [
  { schema: TEXT, values: ["", "x"] },
  { schema: { type: "integer" }, values: [0, 1] },
  { schema: { type: "boolean" }, values: [false, true] },
  { schema: INT_OR_STRING, values: [1, "1"] },
  { schema: { type: "array", maxItems: 2, items: TEXT }, values: [[], ["x"]] },
  { schema: { type: "object", maxProperties: 2, additionalProperties: TEXT }, values: [{}, { k: "x" }] },
  { schema: object({ p: { ...TEXT, nullable: true }, q: TEXT }), values: [{ p: null }, { q: "x" }] },
];

const presence = fc.record({
  required: fc.constantFrom(false, false, false, true),
  nullable: fc.constantFrom(false, false, true),
  defaulted: fc.constantFrom(false, false, false, false, true),
});
const fieldsOf = (types, count) =>
  fc
    .tuple(
      fc.shuffledSubarray(NAMES, { minLength: count, maxLength: count }),
      fc.array(fc.tuple(fc.constantFrom(...types), presence), { minLength: count, maxLength: count }),
    )
    .map(([names, forms]) => forms.map(([type, flags], index) => ({ name: names[index], ...type, ...flags })));

/** An object of these fields, and every value of it. */
function objectOf(fields) {
  const properties = fields.map(({ name, schema, values, nullable, defaulted }) => [
    name,
    { ...schema, ...(nullable && { nullable }), ...(defaulted && { default: values[0] }) },
  ]);
  const required = fields.filter((field) => field.required).map(({ name }) => name);
  return {
    schema: object(Object.fromEntries(properties), required.length > 0 ? { required } : {}),
    values: fields.reduce(
      (rows, { name, values, nullable, required }) =>
        rows.flatMap((row) => [
          ...(required ? [] : [row]),
          ...[...values, ...(nullable ? [null] : [])].map((value) => ({ ...row, [name]: value })),
        ]),
      [{}],
    ),
  };
}

const isSet = (value) => value !== undefined && value !== null;
const namesOf = (fields) => fields.map(({ name }) => name);
const oneValue = TYPES.map(({ schema, values }) => ({ schema, values: values.slice(0, 1) }));
const several = (types) => fc.integer({ min: 2, max: 3 }).chain((count) => fieldsOf(types, count));

const counting = (key, test) =>
  several(oneValue).map((fields) => ({
    ...objectOf(fields),
    entry: { [key]: namesOf(fields) },
    holds: (value) => test(fields.filter(({ name }) => isSet(value[name])).length),
  }));

const immutable = (mode) =>
  fieldsOf(TYPES, 1).map((fields) => ({ ...objectOf(fields), entry: { immutable: mode }, field: fields[0].name }));

function rises(values, strict) {
  const sizes = values.filter(isSet).map((value) => SIZES.get(value) ?? Number.NaN);
  return sizes.every((size, index) => sizes.slice(index + 1).every((later) => (strict ? size < later : size <= later)));
}

const listOf = (items) => ({ type: "array", maxItems: 3, items });
const textsIn = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(textsIn));

/** Nodes with strings at a path. */
const HOLDERS = [
  { path: "", schema: TEXT, values: ["a", "b"] },
  { path: "[]", schema: listOf(TEXT), values: [[], ["a"], ["b", "a"]] },
  { path: "[]", schema: listOf({ ...TEXT, nullable: true }), values: [[null], ["a", null], ["b", "a"]] },
  {
    path: "[].name",
    schema: listOf(object({ name: TEXT })),
    values: [[{}], [{}, { name: "b" }], [{ name: "a" }, { name: "b" }]],
  },
  {
    path: "{}[]",
    schema: { type: "object", maxProperties: 2, additionalProperties: listOf(TEXT) },
    values: [{}, { k: ["a"] }, { k: [], l: ["a", "b"] }],
  },
];

/** A field for a rule that wants it to be there. */
const wanted = ({ entry, holds, ...type }) =>
  fieldsOf([type], 1).map((fields) => ({ ...objectOf(fields), entry, holds, field: fields[0].name, isWanted: true }));

/** For each named rule: a node, its values, an entry, and what the entry means, as the manual words it. */
export const RULES = {
  immutable: immutable(true),
  onceSet: immutable("onceSet"),
  exactlyOneOf: counting("exactlyOneOf", (count) => count === 1),
  atMostOneOf: counting("atMostOneOf", (count) => count <= 1),
  atLeastOneOf: counting("atLeastOneOf", (count) => count >= 1),
  requires: fc.tuple(fieldsOf(oneValue, 3), fc.nat(2)).map(([fields, form]) => {
    const [a, b, c] = namesOf(fields);
    const requires = [{ [a]: [b, c] }, { [a]: [c], [b]: [c] }, { [a]: [b], [b]: [a, c] }][form];
    const holds = (value) =>
      Object.entries(requires).every(([key, needed]) => !isSet(value[key]) || needed.every((one) => isSet(value[one])));
    return { ...objectOf(fields), entry: { requires }, holds };
  }),
  union: fc.tuple(fieldsOf(oneValue, 3), fc.boolean()).map(([[tag, a, b], isShared]) => {
    const values = ["A", 'B"\\', "C"];
    const members = { A: a.name, 'B"\\': b.name, ...(isShared && { C: a.name }) };
    return {
      ...objectOf([{ ...tag, schema: tag.nullable ? TEXT : { type: "string", enum: values }, values }, a, b]),
      entry: { union: { discriminator: tag.name, members } },
      holds: (value) => [a, b].every(({ name }) => isSet(value[name]) === (members[value[tag.name]] === name)),
    };
  }),
  ordered: fc.tuple(fc.constantFrom(...Object.values(SCALES)).chain(several), fc.boolean()).map(([fields, strict]) => ({
    ...objectOf(fields),
    entry: { ordered: namesOf(fields), ...(strict && { strict }) },
    holds: (value) =>
      rises(
        namesOf(fields).map((name) => value[name]),
        strict,
      ),
  })),
  orderedBelow: fc
    .tuple(fc.constantFrom(...Object.values(SCALES).flat()), presence, fc.boolean())
    .map(([{ schema, values }, flags, nullable]) => {
      const entries = [...values, ...(nullable ? [null] : [])].map((value) => ({ "a.io/gpu": value }));
      const map = { type: "object", maxProperties: 2, additionalProperties: { ...schema, nullable } };
      return {
        ...objectOf([
          { name: "requests", schema: map, values: [{}, ...entries], nullable: flags.nullable },
          { name: "limits", ...objectOf([{ name: "b-c", schema, values, ...flags, defaulted: false }]) },
        ]),
        entry: { ordered: ["requests.a.io/gpu", "limits.b-c"] },
        holds: ({ requests, limits }) => rises([requests?.["a.io/gpu"], limits?.["b-c"]], false),
      };
    }),
  neverDecreases: fieldsOf(Object.values(SCALES).flat(), 1).map((fields) => ({
    ...objectOf(fields),
    entry: { neverDecreases: true },
    field: fields[0].name,
  })),
  refersTo: fc.tuple(fc.constantFrom(...HOLDERS), fc.constantFrom(...HOLDERS), presence).map(([from, to, flags]) => ({
    ...objectOf([
      { name: "from", ...from, ...flags, defaulted: false },
      { name: "namespace", ...to, nullable: flags.nullable },
    ]),
    below: `.from${from.path}`,
    entry: { refersTo: `.namespace${to.path}` },
    holds: (value) => textsIn(value.from).every((text) => textsIn(value.namespace).includes(text)),
  })),
  requiredKeys: fc.constantFrom(["team"], ["team", 'a.io/"b"']).chain((keys) =>
    wanted({
      schema: { type: "object", maxProperties: 3, additionalProperties: TEXT },
      values: [Object.fromEntries(keys.map((key) => [key, ""])), {}, { team: "x", other: "y" }, { Team: "x" }],
      entry: { requiredKeys: keys },
      holds: (map) => keys.every((key) => key in map),
    }),
  ),
  confinedTo: fc.boolean().chain((nullable) => {
    const [key, text] = ["a.io/family", { type: "string", maxLength: 20 }];
    const item = object({ key: text, operator: text, values: { type: "array", maxItems: 3, items: text } });
    const good = [["c"], ["m", "c", "c"]].map((values) => ({ key, operator: "In", values }));
    const bad = [
      ...[["c", "r"], [], undefined].map((values) => ({ key, operator: "In", ...(values && { values }) })),
      { key, operator: "NotIn", values: ["c"] },
      { key: "family", operator: "In", values: ["c"] },
      nullable ? null : {},
    ];
    return wanted({
      schema: { type: "array", maxItems: 3, items: { ...item, ...(nullable && { nullable }) } },
      values: [...good.map((one) => [one]), [], ...bad.flatMap((one) => [[one], [one, good[0]]])],
      entry: { confinedTo: { [key]: ["c", "m"] } },
      holds: (list) => list.some((one) => good.some((other) => isDeepStrictEqual(one, other))),
    });
  }),
  uniqueBy: fc
    .tuple(
      fc.integer({ min: 1, max: 2 }).chain((count) => fieldsOf(TYPES, count)),
      fc.boolean(),
      fc.constantFrom("equal", "distinct"),
    )
    .map(([fields, nullable, absent]) => {
      const item = objectOf(fields);
      const items = [...item.values, ...(nullable ? [null] : [])];
      const counts = (a) => a && (absent === "equal" || fields.every(({ name }) => isSet(a[name])));
      const agree = (a, b) =>
        counts(a) && counts(b) && fields.every(({ name }) => isDeepStrictEqual(a[name] ?? null, b[name] ?? null));
      return {
        schema: { type: "array", maxItems: 3, items: { ...item.schema, ...(nullable && { nullable }) } },
        values: [[], ...items.flatMap((a) => [[a], [a, items[0], a], ...items.map((b) => [a, b])])],
        entry: { uniqueBy: namesOf(fields), absent },
        holds: (list) => !list.some((a, index) => list.slice(index + 1).some((b) => agree(a, b))),
      };
    }),
};

/** Each puts a node inside another. `step` is the way back in: a field's name, or the kind of a collection. */
const WRAPPERS = {
  field: (inner, { name, ...flags }) => ({ ...objectOf([{ ...inner, ...flags, name }]), steps: [name] }),
  map: ({ schema, values }) => ({
    schema: { type: "object", maxProperties: 2, additionalProperties: schema },
    values: [{}, { other: values[0] }, ...values.map((value) => ({ key: value }))],
    steps: ["{}"],
  }),
  list: ({ schema, values }) => ({
    schema: {
      type: "array",
      maxItems: 2,
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["id"],
      items: object({ id: { type: "integer" }, body: schema }, { required: ["id"] }),
    },
    values: [[], [{ id: 1 }], ...values.flatMap((body) => [[{ id: 1, body }], [{ id: 2 }, { id: 1, body }]])],
    steps: ["[]", "body"],
  }),
};

/** The value at the end of some steps, for each item or entry on the way. It is undefined where it is not set. */
function valuesAt(value, steps, address = ""): [string, unknown][] {
  const [step, ...rest] = steps;
  if (step === undefined) return [[address, value ?? undefined]];
  if (step === "[]") return (value ?? []).flatMap((item) => valuesAt(item, rest, `${address}/${item.id}`));
  if (step === "{}")
    return Object.entries(value ?? {}).flatMap(([key, one]) => valuesAt(one, rest, `${address}/${key}`));
  return valuesAt(value?.[step], rest, address);
}

function meaningOf({ entry, holds, isWanted }, steps) {
  if (holds)
    return (value) => valuesAt(value, steps).every(([, node]) => (node === undefined ? !isWanted : holds(node)));
  return (value, old) => {
    const now = new Map(valuesAt(value, steps));
    const mayAdd = entry.immutable === "onceSet";
    const keeps = (was, is) =>
      entry.neverDecreases ? !SIZES.has(was) || SIZES.get(is) >= SIZES.get(was) : isDeepStrictEqual(was, is);
    return (old ? valuesAt(old, steps) : []).every(
      ([address, was]) => !now.has(address) || (mayAdd && was === undefined) || keeps(was, now.get(address)),
    );
  };
}

const wrapping = fc
  .tuple(fc.constantFrom(...NAMES), presence)
  .map(([name, flags]) => ({ name, ...flags, defaulted: false }));

/** A CRD, one named rule somewhere in it, every small object of it, and whether the rule's meaning holds. */
export function scenarios(rule) {
  const all = [[], [], ["field"], ["map"], ["list"], ["field", "field"], ["field", "list"], ["map", "field"]];
  // Its target is a path from the root, which would take in the other items and entries.
  const layers = fc.constantFrom(
    ...all.filter((kinds) => rule !== "refersTo" || kinds.every((kind) => kind === "field")),
  );
  return fc
    .tuple(
      RULES[rule],
      layers,
      fc.array(wrapping, { minLength: 2, maxLength: 2 }),
      fc.constantFrom("spec", "spec", "status"),
      presence,
    )
    .map(([leaf, kinds, wrappers, top, flags]) => {
      let node = leaf;
      const steps = leaf.field ? [leaf.field] : [];
      for (const [index, kind] of kinds.entries()) {
        node = WRAPPERS[kind]({ schema: node.schema, values: node.values }, wrappers[index]);
        steps.unshift(...node.steps);
      }
      steps.unshift(top);
      // A default must pass the rule, so only a rule about updates is given one above it.
      const isAboutUpdates = !leaf.holds;
      const defaulted = isAboutUpdates && flags.defaulted;
      const required = top === "spec" && flags.required;
      const root = objectOf([{ name: top, schema: node.schema, values: node.values, required, defaulted }]);
      const path = steps.map((step) => (step === "[]" || step === "{}" ? step : `[${JSON.stringify(step)}]`)).join("");
      return {
        crd: crdWith(root.schema),
        entry: leaf.below ? { path: path + leaf.below, refersTo: path + leaf.entry.refersTo } : { path, ...leaf.entry },
        subresource: top === "status" ? "status" : undefined,
        isAboutUpdates,
        objects: root.values.map((body) => ({
          apiVersion: "example.com/v1",
          kind: "Widget",
          metadata: { name: "w" },
          ...body,
        })),
        holds: meaningOf(leaf, steps),
      };
    });
}
