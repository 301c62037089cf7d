import { crdOf, request } from "../cluster/support.ts";
import { Dice } from "../support/dice.ts";

const WORDS = ["a", "b", "c"];
const MANAGERS = ["one", "two", "kubectl"];
const text = { type: "string", maxLength: 8 };
const integer = { type: "integer" };
const PRESERVES = "x-kubernetes-preserve-unknown-fields";
const LIST_TYPE = "x-kubernetes-list-type";
const KEYS = "x-kubernetes-list-map-keys";
const RULES = "x-kubernetes-validations";
const EMBEDDED = "x-kubernetes-embedded-resource";

const nodesOf = (node) => [
  node,
  ...[...Object.values(node.properties ?? {}), node.items, node.additionalProperties]
    .filter((child) => child && child !== true)
    .flatMap(nodesOf),
];

/** Makes up one history: a CRD whose versions differ, requests of several writers, and upgrades between them. */
class Author extends Dice {
  pick = (...choices) => this.oneOf(choices);
  some = (items, odds = 0.5) => items.filter(() => this.chance(odds));
  shuffled = (items) =>
    items
      .map((item) => [this.random(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);

  fields(names, depth) {
    return Object.fromEntries(names.map((name) => [name, this.node(depth)]));
  }

  node(depth) {
    const list = (items, more = {}) => ({ type: "array", maxItems: 6, items, ...more });
    const item = () => ({
      type: "object",
      required: ["k"],
      properties: { k: { ...text }, p: { ...integer, default: 1 }, ...this.fields(["v"], 0) },
    });
    const leaves = [
      () => ({ ...text }),
      () => ({ ...text, default: "a" }),
      () => ({ ...integer }),
      () => this.pick({ type: "number" }, { type: "boolean" }, { "x-kubernetes-int-or-string": true }),
      () => list({ ...text }, { [LIST_TYPE]: this.pick("set", "set", "atomic") }),
    ];
    const branches = [
      () => ({ type: "object", properties: this.fields(["a", "b"], depth - 1) }),
      () => ({ type: "object", properties: this.fields(["a", "b"], depth - 1) }),
      () => ({ type: "object", maxProperties: 6, additionalProperties: this.node(depth - 1) }),
      () => list(item(), { [LIST_TYPE]: "map", [KEYS]: this.pick(["k"], ["k", "p"]) }),
      () => list(item(), this.chance(0.5) ? {} : { [LIST_TYPE]: "map", [KEYS]: ["k"] }),
      () =>
        this.pick(
          { [PRESERVES]: true },
          { type: "object", [PRESERVES]: true },
          { type: "object", [PRESERVES]: true, properties: this.fields(["a"], depth - 1) },
          { type: "object", [PRESERVES]: true, [EMBEDDED]: true },
          { type: "object", additionalProperties: true },
          { type: "object" },
        ),
    ];
    return this.pick(...leaves, ...(depth > 0 ? [...branches, ...branches] : []))();
  }

  /** Changes one node, in place. The server may refuse the result. */
  mutate({ properties: { spec, status } }) {
    const node = this.pick(...nodesOf(spec), ...nodesOf(spec), ...nodesOf(status));
    const name = this.pick(...Object.keys(node.properties ?? {}).filter((key) => !["k", "p"].includes(key)));
    const toggle = (key, value) => (key in node ? delete node[key] : Object.assign(node, { [key]: value }));
    const ofObject = [
      () => toggle("x-kubernetes-map-type", "atomic"),
      () => toggle("default", {}),
      () => toggle(PRESERVES, true),
      () => toggle("minProperties", 1),
    ];
    const ofFields = [
      () => delete node.properties[name],
      () => Object.assign(node.properties, this.fields([this.pick(name, "x")], 1)),
      () => Object.assign(node.properties, { x: { ...text, default: "b" } }),
      () => Object.assign(node, { required: [...new Set([...(node.required ?? []), name])] }),
      () => toggle(RULES, [{ rule: `has(self.${name}) == has(oldSelf.${name})` }]),
    ];
    const relist = () => {
      const keys = node.items.properties?.k && this.pick(undefined, ["k"], ["k", "p"]);
      Object.assign(node, {
        [KEYS]: keys,
        [LIST_TYPE]: keys ? "map" : node.items.properties ? "atomic" : this.pick("set", "atomic"),
      });
    };
    const byType = {
      string: [
        () => toggle("default", "b"),
        () => toggle("enum", ["a", "b"]),
        () => toggle(RULES, [{ rule: "self != 'c'" }]),
      ],
      integer: [
        () => toggle("default", 2),
        () => toggle("maximum", 2),
        () => toggle(RULES, [{ rule: "self >= oldSelf" }]),
      ],
      array: [relist, relist, relist, () => toggle(RULES, [{ rule: "size(self) < 2" }]), () => toggle("default", [])],
      object: [...ofObject, ...(name ? [...ofFields, ...ofFields] : [])],
    };
    const freeze = () => node.type && toggle(RULES, [{ rule: "self == oldSelf" }]);
    this.pick(() => toggle("nullable", true), this.chance(0.4) ? freeze : () => {}, ...(byType[node.type] ?? []))();
  }

  anything(depth = 2) {
    const entries = () => Object.fromEntries(this.some(WORDS).map((key) => [key, this.anything(depth - 1)]));
    return depth > 0 && this.chance(0.6) ? entries() : this.pick("a", "b", 1, null, [], ["a"], [{ a: null }], {});
  }

  value(node) {
    if (this.chance(node.nullable ? 0.2 : 0.025)) return null;
    if (this.chance(0.004)) return this.anything(1);
    if (node[EMBEDDED]) {
      const metadata = this.pick(
        { name: "a" },
        { labels: { [this.pick(...WORDS)]: "a" } },
        { finalizers: this.some(WORDS) },
        {},
      );
      return { apiVersion: "v1", kind: "Pod", metadata, ...(this.chance(0.5) && { data: this.anything() }) };
    }
    if (node.type === "array") {
      const keys = [...this.shuffled(this.some(WORDS)), ...this.some(["a"], 0.05)];
      return keys.map((k) => (node.items.properties ? Object.assign({}, this.value(node.items), { k }) : k));
    }
    if (node.type === "object") {
      const isOpen = node[PRESERVES] || node.additionalProperties;
      const others = this.some(WORDS, isOpen ? 0.4 : 0.005).map((key) => [key, node.additionalProperties ?? {}]);
      const named = Object.entries(node.properties ?? {}).filter(([key]) =>
        this.chance(node.required?.includes(key) ? 0.95 : 0.6),
      );
      return Object.fromEntries([...others, ...named].map(([key, child]) => [key, this.value(child)]));
    }
    const scalars = { string: WORDS, integer: [0, 1, 2, 3], number: [1, 1.5], boolean: [true, false] };
    if (node["x-kubernetes-int-or-string"]) return this.pick(1, "a");
    return node.type ? this.pick(...scalars[node.type]) : this.anything();
  }

  subresources() {
    const scale = { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" };
    return { ...(this.chance(0.7) && { status: {} }), ...(this.chance(0.6) && { scale }) };
  }

  versionLike({ schema, subresources }, name) {
    const version = structuredClone({ name, served: true, storage: false, schema, subresources });
    for (let count = this.pick(0, 1, 1, 2, 3); count > 0; count--) this.mutate(version.schema.openAPIV3Schema);
    return {
      ...version,
      ...(this.chance(0.1) && { deprecated: true }),
      ...(this.chance(0.15) && { subresources: this.subresources() }),
    };
  }

  upgraded(versions) {
    const next = versions.map((one) => ({ ...this.versionLike(one, one.name), storage: one.storage }));
    if (this.chance(0.2) && !next.some(({ name }) => name === "v3")) next.push(this.versionLike(next[0], "v3"));
    const chosen = this.pick(...next);
    if (this.chance(0.35)) return next.map((one) => ({ ...one, storage: one === chosen }));
    if (this.chance(0.1) && next.length > 1) chosen.served = false;
    return this.chance(0.25) && !chosen.storage ? next.filter((one) => one !== chosen) : next;
  }

  metadata() {
    const strings = () => Object.fromEntries(this.some(WORDS).map((key) => [key, this.pick("a", "b", "a", "b", null)]));
    const owner = (uid) => ({ apiVersion: "v1", kind: "Pod", name: this.pick("a", "a", "b"), uid });
    const parts = [
      ["labels", strings()],
      ["finalizers", this.some(["x.io/a", "x.io/b"])],
      ...this.some(
        [
          ["annotations", strings()],
          ["finalizers", this.pick(["plain"], null)],
          ["ownerReferences", this.some(["1", "2", "1"]).map(owner)],
        ],
        0.3,
      ),
    ];
    return Object.fromEntries(this.some(parts, 0.3));
  }

  write(group, versions) {
    const { name, schema } = this.pick(...versions);
    const [verb, subresource] = this.pick(
      ...["apply", "apply", "apply", "apply", "apply", "apply", "patch", "patch", "replace", "create", "get"].map(
        (one) => [one],
      ),
      [this.pick("delete", "get")],
      [this.pick("apply", "patch", "replace"), "status"],
      [this.pick("apply", "patch", "replace"), "status"],
      [this.pick("apply", "patch", "patch", "replace", "get"), "scale"],
    );
    const { spec, status } = schema.openAPIV3Schema.properties;
    const body = {
      metadata: this.metadata(),
      ...(this.chance(subresource ? 0.2 : 0.95) && { spec: this.value(spec) }),
      ...(this.chance(subresource ? 0.95 : 0.15) && { status: this.value(status) }),
    };
    const options = {
      subresource,
      manager: this.pick(...MANAGERS),
      force: (verb === "apply" && this.chance(0.65)) || undefined,
    };
    const scale = { spec: { replicas: this.pick(0, 1, 2, 3, 3, -1) } };
    return request(
      verb,
      `${group}/${name}`,
      ["get", "delete"].includes(verb) ? {} : subresource === "scale" ? scale : body,
      options,
    );
  }

  steps(group) {
    const part = (names) => ({ type: "object", properties: { replicas: { ...integer }, ...this.fields(names, 2) } });
    const root = { type: "object", properties: { spec: part(["a", "b", "c"]), status: part(["a"]) } };
    const base = { schema: { openAPIV3Schema: root }, subresources: this.subresources() };
    let versions = ["v1", "v2", "v1beta1"]
      .slice(0, this.pick(1, 1, 2, 2, 3))
      .map((name) => this.versionLike(base, name));
    this.pick(...versions).storage = true;
    const steps = [{ verb: "create", object: crdOf(group, versions) }];
    for (let round = this.pick(1, 2, 2, 3); round > 0; round--) {
      for (let count = 10; count > 0; count--) steps.push(this.write(group, versions));
      if (round === 1) break;
      versions = this.upgraded(versions);
      steps.push({ verb: "replace", object: crdOf(group, versions) });
    }
    return steps;
  }
}

export function randomHistory(seed: number) {
  const steps = new Author(Math.imul(seed, 0x85ebca6b)).steps(`seed-${seed}.example.com`);
  return JSON.parse(JSON.stringify({ name: `seed ${seed}`, steps }));
}

/** A manifest in one of a CRD's served versions. */
export function randomManifest(seed: number, { spec: { group, versions } }) {
  const author = new Author(Math.imul(seed, 0xc2b2ae35));
  const { name, schema } = author.pick(...versions.filter(({ served }) => served)) ?? versions[0];
  const body = { metadata: author.metadata(), spec: author.value(schema.openAPIV3Schema.properties.spec) };
  return JSON.parse(JSON.stringify(request("apply", `${group}/${name}`, body).object));
}
