import fc from "fast-check";
import { checkCrd, judgeValue } from "../../generator/admission/index.ts";
import { cloneJson, jsonEquals } from "../../generator/common/json.ts";
import { schemaAt } from "../../generator/crd/path.ts";
import { schemaNodes } from "../../generator/crd/walk.ts";
import { MUTATIONS } from "./mutations.ts";
import { crdOf, integer, list, map, object, rules, string, versionOf } from "./support.ts";

const PRESERVE = { "x-kubernetes-preserve-unknown-fields": true };
const ATOMIC = { "x-kubernetes-map-type": "atomic" };
const RULES = "x-kubernetes-validations";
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
  stage: string({
    enum: ["a", "b", "In"],
    ...rules({ rule: "oldSelf.hasValue() || self == 'a'", optionalOldSelf: true }),
  }),
  untyped: { ...PRESERVE, properties: { word: string(rules("self.size() <= 3")) } },
  source: object({ git: string(), s3: string() }, { ...ATOMIC, ...rules("has(self.git) != has(self.s3)") }),
  choice: object({ a: string(), b: string() }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
  ports: list(object({ id: string({ maxLength: 9 }), port: integer() }, { required: ["id", "port"] }), {
    maxItems: 4,
    ...keyedBy("id"),
  }),
  counts: list(integer({ minimum: 0, nullable: true }), { maxItems: 4, ...rules("self.all(x, x != 7)") }),
  replicas: integer({ minimum: 0, maximum: 100 }),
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
  replicas: integer({ minimum: 0, maximum: 100 }),
});
const SCALE = { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" };

const replace = (fits, write) => ({
  fits,
  apply: (node, how) => {
    const next = cloneJson(write(node, how));
    for (const key of Object.keys(node)) delete node[key];
    Object.assign(node, next);
  },
});
const pick = (options, how) => options[how % options.length];
const without = (node, key) => Object.fromEntries(Object.entries(node).filter(([other]) => other !== key));
const withRule = (node, rule) => ({ ...node, [RULES]: [...(node[RULES] ?? []), { rule }] });
const fieldsWhere = (node, test) => Object.entries(node.properties ?? {}).filter(([, field]) => test(field));
const onField = (test, write) =>
  replace(
    (node) => fieldsWhere(node, test).length > 0,
    (node, how) => {
      const [name, field] = pick(fieldsWhere(node, test), how);
      const [holder, written] = write(node, name, field, how >> 6);
      return { ...holder, properties: { ...holder.properties, [name]: written } };
    },
  );
const AS_RULES = {
  minimum: (bound) => `self >= ${bound}`,
  maximum: (bound) => `self <= ${bound}`,
  maxLength: (bound) => `self.size() <= ${bound}`,
  enum: (values) => `self in ${JSON.stringify(values)}`,
};
const DEFAULTS = { string: ["a", "b"], integer: [2, 7], boolean: [true], array: [[], ["a"]], object: [{}, { a: "a" }] };

/** Changes that look like no change, or like a widening. */
const DISGUISES = [
  onField(
    (field) => field[RULES]?.length === 1 && !field[RULES][0].optionalOldSelf,
    (node, name, field) => {
      const { rule } = field[RULES][0];
      const guards = ["self", "oldSelf"].filter((one) => rule.includes(one)).map((one) => `!has(${one}.${name})`);
      const moved = [...guards, rule.replace(/\b(self|oldSelf)\b/g, `$1.${name}`)].join(" || ");
      return [withRule(node, moved), without(field, RULES)];
    },
  ),
  onField(
    (field) => field.default !== undefined,
    (node, name, field, how) => [
      how % 2
        ? { ...node, required: [...new Set([...(node.required ?? []), name])] }
        : withRule(node, `has(self.${name})`),
      field,
    ],
  ),
  ...Object.entries(AS_RULES).map(([key, write]) =>
    replace(
      (node) => key in node,
      (node) => withRule(without(node, key), write(node[key])),
    ),
  ),
  replace(
    (node) => node.type === "string",
    (node, how) => ({ ...node, ...pick([{ maxLength: 3 }, { enum: ["a"] }], how) }),
  ),
  replace(
    (node) => node.items?.type === "integer",
    (node) => withRule(node, "self.all(x, x >= 0)"),
  ),
  replace(
    (node) => !node.type && node.properties,
    (node) => ({ ...node, type: "object" }),
  ),
  replace(
    (node) => node["x-kubernetes-map-type"],
    (node) => without(node, "x-kubernetes-map-type"),
  ),
  replace(
    (node) => node.type === "object",
    (node) => withRule(node, "self == oldSelf"),
  ),
  ...[1, 2, 3].flatMap(() => [
    replace(
      (node) => DEFAULTS[node.type],
      (node, how) => ({ ...node, default: pick(DEFAULTS[node.type], how) }),
    ),
    replace(
      (node) => !node.nullable,
      (node) => ({ ...node, nullable: true }),
    ),
  ]),
];
const EDITS = [
  ...MUTATIONS,
  ...DISGUISES,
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
  const version = {
    ...cloneJson(dice.pick(versions)),
    name: `v${versions.length + 4}${dice.pick(["", "beta1"])}`,
    served: true,
    storage: false,
  };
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
  "switch a subresource": (spec, dice) => {
    const [name, value] = dice.pick(Object.entries({ status: {}, scale: SCALE }));
    for (const version of dice.roll(2) ? spec.versions : [dice.pick(spec.versions)]) {
      const { subresources = {} } = version;
      version.subresources = subresources[name] ? without(subresources, name) : { ...subresources, [name]: value };
    }
  },
  "remove a version": (spec, dice) =>
    spec.versions.length > 1 && spec.versions.splice(dice.roll(spec.versions.length), 1),
};
const WEIGHTED = [...Object.keys(STEPS), ...Array(6).fill("edit every version"), "edit one version"];

function oldCrd(dice, group) {
  const fields = Object.fromEntries(Object.entries(FIELDS).filter(() => dice.roll(4) === 0));
  const root = cloneJson(object({ spec: object({ text: string(), ...fields }), status: STATUS }));
  if (dice.roll(4) === 0) root.properties.status.default = { phase: "a" };
  const subresources = {
    ...(dice.roll(4) > 0 && { status: {} }),
    ...(fields.replicas && dice.roll(3) > 0 && { scale: SCALE }),
  };
  const versions = [versionOf(root, { subresources })];
  for (let edits = dice.roll(3); edits > 0; edits--) edit(versions, dice);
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
  if (dice.roll(node.nullable ? 3 : 25) === 0) return null;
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

/**
 * Requests to one object, with the upgrade somewhere among them. One with `isChosen` is kubectl's, which picks the
 * version itself.
 */
function historyFor(crd, dice) {
  const served = crd.spec.versions.filter((version) => version.served);
  const main = dice.pick(served);
  const earlier = [];
  // Clients mostly send what they sent before, or that with a field changed.
  const drawn = (version) => {
    const fresh = objectFor(crd, version, dice);
    const last = earlier.findLast(({ apiVersion }) => apiVersion === fresh.apiVersion);
    const rate = dice.pick([0, 1, 1, 4]);
    const names = Object.keys({ ...last?.spec, ...fresh.spec });
    const fields = names.map((name) => [name, (dice.roll(4) < rate ? fresh : last)?.spec?.[name]]);
    earlier.push(cloneJson(last ? { ...fresh, spec: Object.fromEntries(fields) } : fresh));
    return earlier.at(-1);
  };
  const write = (verb, version, more = {}) => ({
    verb,
    object: drawn(version),
    manager: dice.pick(["client", "client", "other"]),
    ...(verb === "apply" && { force: true }),
    ...more,
  });
  const named = (version, metadata = {}) => ({
    apiVersion: `${crd.spec.group}/${version.name}`,
    kind: "Widget",
    metadata: { name: "a", ...metadata },
  });
  const step = () => {
    const version = dice.roll(3) > 0 ? main : dice.pick(served);
    const labelled = {
      verb: "patch",
      object: named(version, { labels: { seen: `x${dice.roll(3)}` } }),
      manager: "label",
    };
    const scaled = {
      verb: "patch",
      object: { ...named(version), spec: { replicas: dice.roll(4) } },
      subresource: "scale",
    };
    const status = () => write(dice.pick(["replace", "patch", "apply"]), version, { subresource: "status" });
    return dice.pick([
      ...["replace", "patch", "apply", "apply"].map((verb) => () => write(verb, version)),
      () => ({ verb: "apply", object: named(version), force: true }),
      () => ({ verb: "get", object: named(version) }),
      () => ({ ...labelled, isChosen: dice.roll(2) === 0 }),
      () => (version.subresources?.scale ? { ...scaled, isChosen: dice.roll(2) === 0 } : status()),
      status,
    ])();
  };
  const requests = [write(dice.pick(["create", "apply"]), main), ...Array.from({ length: 6 }, step)];
  const release = [["a.example.com/a"], undefined, null].map((finalizers) => ({
    verb: finalizers === undefined ? "delete" : "patch",
    object: named(main, { finalizers }),
  }));
  return [...requests.toSpliced(dice.roll(4), 0, "upgrade"), ...cloneJson(release)];
}

/** A CRD that installs, a random change to it, and some histories that owe nothing to those of `diff`. */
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
    return { old, next, steps, histories: (count) => Array.from({ length: count }, () => historyFor(old, dice)) };
  }
}
