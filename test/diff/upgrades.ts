import fc from "fast-check";
import { checkCrd, judgeValue } from "../../generator/admission/index.ts";
import { cloneJson, jsonEquals } from "../../generator/common/json.ts";
import { schemaAt } from "../../generator/crd/path.ts";
import { schemaNodes } from "../../generator/crd/walk.ts";
import { MUTATIONS } from "./mutations.ts";
import { crdOf, integer, list, map, object, rules, string, versionOf } from "./support.ts";

const PRESERVE = { "x-kubernetes-preserve-unknown-fields": true };
const keyedBy = (...keys) => ({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys });

const FIELDS = {
  name: string({ pattern: "^[a-z][a-z0-9-]*$", maxLength: 20, ...rules("self == oldSelf") }),
  size: integer({ minimum: 1, maximum: 100, ...rules("self != 3") }),
  floor: integer({ default: 1, ...rules("self >= oldSelf") }),
  ratio: { type: "number", minimum: 0 },
  mode: string({ enum: ["a", "b", "In"], default: "a" }),
  note: string({ nullable: true, maxLength: 400 }),
  on: { type: "boolean" },
  port: { "x-kubernetes-int-or-string": true },
  tags: list(string({ maxLength: 20 }), { maxItems: 4 }),
  zones: list(string({ minLength: 1 }), { "x-kubernetes-list-type": "set", maxItems: 4 }),
  labels: map(string({ maxLength: 20 }), {
    maxProperties: 4,
    ...rules("self.all(k, k in ['a', 'b'] || k.size() > 1)"),
  }),
  pools: map(object({ weight: integer({ default: 2 }), zone: string() })),
  free: object({ mode: string() }, PRESERVE),
  raw: { ...PRESERVE },
  fixed: object({ a: string({ maxLength: 9 }), b: integer() }, rules("self == oldSelf")),
  range: object({ min: integer(), max: integer() }, rules("!has(self.min) || !has(self.max) || self.min <= self.max")),
  items: list(
    object(
      { id: string({ maxLength: 9 }), count: integer(rules("self >= oldSelf")), note: string() },
      { required: ["id"] },
    ),
    { maxItems: 4, ...keyedBy("id") },
  ),
  terms: list(
    object({ key: string({ maxLength: 9 }), values: list(string({ maxLength: 9 })) }, { required: ["key"] }),
    {
      maxItems: 4,
      ...rules("self.all(t, !has(t.values) || t.values.size() <= 2)"),
    },
  ),
};
const STATUS = object({
  phase: string({ enum: ["a", "b"] }),
  ready: integer(rules("self >= 0")),
  seen: list(string()),
});

const replace = (fits, write) => ({
  fits,
  apply: (node) => {
    const next = write(node);
    for (const key of Object.keys(node)) delete node[key];
    Object.assign(node, next);
  },
});
const EDITS = [
  ...MUTATIONS,
  replace(
    (node) => node.properties,
    () => ({ type: "object", ...PRESERVE }),
  ),
  replace(
    (node) => node.properties,
    () => map(PRESERVE),
  ),
  replace(
    (node) => node.properties,
    () => map(string()),
  ),
  replace(
    (node) => node.type,
    () => PRESERVE,
  ),
  replace(
    (node) => node.type === "string",
    () => ({ "x-kubernetes-int-or-string": true }),
  ),
  replace(
    (node) => node.items?.required,
    (node) => ({ ...node, ...keyedBy(...node.items.required) }),
  ),
  replace(
    (node) => node["x-kubernetes-list-map-keys"],
    ({ items, maxItems }) => list(items, { maxItems }),
  ),
  replace(
    (node) => node.type === "object",
    (node) => ({ ...node, "x-kubernetes-map-type": "atomic" }),
  ),
  replace(
    (node) => node.type === "integer",
    (node) => ({ ...node, default: 2 }),
  ),
  // Dropping and adding fields is what real changes mostly do.
  ...MUTATIONS.filter(({ apply }) => /properties/.test(String(apply))).flatMap((edit) => [edit, edit, edit]),
];

/** Seeded choices, without shrinking: a case is known by its seed. */
function diceFor(seed) {
  const numbers = fc.sample(fc.noBias(fc.infiniteStream(fc.noBias(fc.nat(2 ** 20)))), { seed, numRuns: 1 })[0];
  const roll = (sides = 2 ** 20) => numbers.next().value % sides;
  return { roll, pick: (options) => options[roll(options.length)] };
}

const rootOf = (version) => version.schema.openAPIV3Schema;

/** Makes one random edit to the first version, and the same one to the others where it fits. */
function edit(versions, dice) {
  for (;;) {
    const { fits, apply } = dice.pick(EDITS);
    const nodes = schemaNodes(rootOf(versions[0])).filter(({ schema, path }) => path.length > 0 && fits(schema));
    if (nodes.length === 0) continue;
    const [{ path }, how] = [dice.pick(nodes), dice.roll()];
    for (const node of versions.map((version) => schemaAt(rootOf(version), path)))
      if (node && fits(node)) apply(node, how);
    return;
  }
}

function addVersion({ versions }, dice) {
  const version = { ...cloneJson(dice.pick(versions)), name: `v${versions.length + 4}`, served: true, storage: false };
  for (let edits = dice.roll(3); edits > 0; edits--) edit([version], dice);
  versions.push(version);
  return version;
}

function storeIn({ versions }, storage) {
  for (const version of versions) version.storage = version === storage;
}

const STEPS = {
  "edit every version": (spec, dice) => edit(spec.versions, dice),
  "edit one version": (spec, dice) => edit([dice.pick(spec.versions)], dice),
  "edit the storage version": (spec, dice) =>
    edit(
      spec.versions.filter(({ storage }) => storage),
      dice,
    ),
  "add a version": addVersion,
  "add a storage version": (spec, dice) => storeIn(spec, addVersion(spec, dice)),
  "switch storage": (spec, dice) =>
    storeIn(spec, spec.versions.find(({ storage }) => !storage) ?? addVersion(spec, dice)),
  "remove a version": (spec, dice) =>
    spec.versions.length > 1 && spec.versions.splice(dice.roll(spec.versions.length), 1),
};
const WEIGHTED = [...Object.keys(STEPS), "edit every version", "edit every version", "edit one version"];

function oldCrd(dice, group) {
  const fields = Object.fromEntries(Object.entries(FIELDS).filter(() => dice.roll(5) < 2));
  const root = cloneJson(object({ spec: object({ text: string(), ...fields }), status: STATUS }));
  const versions = [versionOf(root, dice.roll(4) > 0 && { subresources: { status: {} } })];
  const crd = { ...crdOf(versions, { group }), metadata: { name: `widgets.${group}` } };
  if (dice.roll(2) === 0) return crd;
  const second = addVersion(crd.spec, dice);
  second.served = dice.roll(4) > 0;
  if (dice.roll(2) === 0) storeIn(crd.spec, second);
  return crd;
}

const SCALARS = {
  string: ["a", "b", "abcd", "In", "", "A b", "extra", "x".repeat(301), "2024-01-02T03:04:05Z"],
  integer: [0, 1, 2, 4, 7, 99, 100, -1],
  number: [0, 0.5, 2],
  boolean: [true, false],
};

/** A value of a schema's shape, which may well break its bounds and rules. It owes nothing to the search for witnesses. */
function valueFor(node, dice) {
  const some = (make) => Array.from({ length: dice.roll(4) }, make);
  if (node.nullable && dice.roll(3) === 0) return null;
  if (node.enum) return dice.pick(node.enum);
  if (node["x-kubernetes-int-or-string"]) return dice.pick([1, "a"]);
  if (!node.type) return dice.pick([1, "a", [1, { a: 1 }], { a: { b: [null] }, extra: 2 }]);
  if (node.type === "array") return some(() => valueFor(node.items, dice));
  if (node.type !== "object") return dice.pick(SCALARS[node.type]);
  const declared = Object.entries(node.properties ?? {}).filter(
    ([name]) => node.required?.includes(name) || dice.roll(4) > 0,
  );
  const other = node.additionalProperties ?? (node["x-kubernetes-preserve-unknown-fields"] && {});
  const others = other ? some(() => [dice.pick(["a", "b", "extra", "key"]), other]) : [];
  return Object.fromEntries([...others, ...declared].map(([name, child]) => [name, valueFor(child, dice)]));
}

/** Draws each field of `spec` and `status` until its schema takes it, since few whole random objects are valid. */
function objectFor(crd, version, dice) {
  const drawn = { apiVersion: `${crd.spec.group}/${version.name}`, kind: "Widget", metadata: { name: "a" } };
  for (const [part, node] of Object.entries(rootOf(version).properties)) {
    drawn[part] = valueFor(node, dice);
    for (const [name, child] of Object.entries(node.properties ?? {})) {
      for (
        let tries = 0;
        tries < 8 && drawn[part]?.[name] !== undefined && judgeValue(child, drawn[part][name]).length > 0;
        tries++
      )
        drawn[part][name] = valueFor(child, dice);
    }
  }
  return drawn;
}

/** A CRD that installs, a random change to it, and some objects of each version that it serves. */
export function randomUpgrade(seed) {
  const dice = diceFor(seed);
  const installs = (crd) => checkCrd(crd).causes.length === 0;
  for (;;) {
    const old = oldCrd(dice, `case${seed}.example.com`);
    const next = cloneJson(old);
    const steps = Array.from({ length: dice.pick([1, 1, 2]) }, () => dice.pick(WEIGHTED));
    for (const step of steps) if (next.spec.versions.some(({ storage }) => storage)) STEPS[step](next.spec, dice);
    // A few that do not install are kept, for the server's refusal.
    if (!installs(old) || jsonEquals(old, next) || (!installs(next) && dice.roll(8) > 0)) continue;
    const served = old.spec.versions.filter((version) => version.served);
    const objects = Array.from({ length: 8 }, (_, index) => objectFor(old, served[index % served.length], dice));
    return { old, next, steps, objects };
  }
}
