import { LAST_APPLIED } from "../../generator/admission/apply/last-applied.ts";
import { INTEGER, object, rules, STRING } from "../admission/support.ts";
import { crdOf, request } from "./support.ts";

const TEXT = { ...STRING, maxLength: 8 };
const OPEN = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const list = (items, more = {}) => ({ type: "array", maxItems: 8, items, ...more });
const set = (items) => list(items, { "x-kubernetes-list-type": "set" });
const keyed = (items, ...keys) => list(items, { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys });
const SCALE = { specReplicasPath: ".spec.n", statusReplicasPath: ".status.n", labelSelectorPath: ".status.s" };
const PLAIN = { spec: object({ a: TEXT, b: TEXT, n: INTEGER }), status: object({ s: TEXT, n: INTEGER }) };

function version(name, fields = PLAIN, { root = {}, ...more } = {}) {
  const schema = { openAPIV3Schema: object(fields, root) };
  return { name, served: true, storage: name === "v1", schema, subresources: { status: {}, scale: SCALE }, ...more };
}
const withSpec = (fields, more) => ({ ...PLAIN, spec: object({ n: INTEGER, ...fields }, more) });
const one = (fields, more) => [version("v1", withSpec(fields, more))];
const meta = (metadata) => ({ metadata });
const spec = (fields) => ({ spec: fields });
const [A, B] = [spec({ a: "a" }), spec({ b: "b" })];
const owner = (uid, more) => ({ apiVersion: "v1", kind: "Pod", name: "p", uid, ...more });

/** Each is a list of steps: the versions of a CRD, or "verb[/subresource] [by manager] [in version] [forced]" with a body. */
const HISTORIES = {
  preconditions: [
    [version("v1")],
    ["apply", meta({ resourceVersion: "5" })],
    ...["patch", "apply", "replace", "patch/status", "apply/status", "replace/status"].flatMap((verb) => [
      [verb, meta({ resourceVersion: "5" })],
      [verb, meta({ uid: "other" })],
      [verb, meta({ resourceVersion: "0" })],
      [verb, meta({ resourceVersion: "x" })],
    ]),
    ["patch", meta({ resourceVersion: null, uid: null })],
    ["create", meta({ name: "b", resourceVersion: "5" })],
    ["create", meta({ name: "c", resourceVersion: "x" })],
    ["create", meta({ name: "d", uid: "mine" })],
    ["apply", meta({ name: "e", uid: "mine" })],
  ],
  "metadata that the server sets": [
    [version("v1")],
    ...["create", "patch", "apply", "replace", "patch/status"].flatMap((verb) =>
      [
        { generation: 7 },
        { generation: -1 },
        { creationTimestamp: "2001-01-01T00:00:00Z" },
        { creationTimestamp: "soon" },
        { deletionTimestamp: "2001-01-01T00:00:00Z" },
        { deletionGracePeriodSeconds: 3 },
        { selfLink: "/a", generateName: "x-" },
      ].map((metadata, index) => [
        verb,
        { ...A, ...meta({ name: verb === "create" ? `n${index}` : "n0", ...metadata }) },
      ]),
    ),
  ],
  "malformed metadata": [
    [version("v1")],
    ["create", A],
    ...["patch", "apply", "replace", "patch/status", "apply/status"].flatMap((verb) =>
      [
        { labels: { a: 1 } },
        { labels: { "a b": "c d" } },
        { labels: [] },
        { annotations: { a: null } },
        { finalizers: ["a b"] },
        { finalizers: ["x.io/a", "x.io/a"] },
        { ownerReferences: [owner("")] },
        { ownerReferences: [owner("1", { controller: true }), owner("2", { controller: true })] },
        { ownerReferences: [owner("1", { colour: "red" })] },
        { colour: "red" },
      ].map((metadata) => [verb, meta(metadata)]),
    ),
  ],
  names: [
    [version("v1")],
    ...["create", "apply", "patch", "get", "delete"].map((verb) => [verb, meta({ name: "Not_Valid" })]),
    ["create", meta({ name: "", generateName: "made-" })],
    ["create", meta({ name: "" })],
    ["create", meta({ name: "a:b" })],
    ["create", A],
    ["create", spec({ a: "far too long" })],
    ["create", spec({ a: 1, c: 1 })],
    ["create", spec({ c: 1 })],
  ],
  "options of a request": [
    [version("v1")],
    ["create forced", A],
    ["patch forced", B],
    ["replace forced", B],
    ["patch/status forced", { status: { s: "a" } }],
    ...["create", "replace", "patch", "apply"].map((verb) => [`${verb} by ${"m".repeat(129)}`, A]),
    [`apply by ${"m".repeat(128)}`, A],
    ["delete/status"],
    ["get/status"],
  ],
  "owners set by the client": [
    [version("v1")],
    ["apply by one", A],
    ["patch by two", meta({ managedFields: [] })],
    ["patch by two", meta({ managedFields: null })],
    ["patch by two", { ...B, ...meta({ managedFields: [{ manager: "x" }] }) }],
    ["patch/status by two", meta({ managedFields: [{}] })],
    ["apply by one", meta({ managedFields: [] })],
    ["apply by one", meta({ managedFields: [{}] })],
    ["patch by two", { ...spec({ n: 1 }), ...meta({ managedFields: [{}] }) }],
    ["patch by two", spec({ n: 2 })],
    ["apply by one", spec({ n: 3 })],
    ["apply by one forced", spec({ n: 3 })],
    ["replace by two", meta({ managedFields: [{}] })],
    ["create", { ...A, ...meta({ name: "b", managedFields: [{}] }) }],
  ],
  "more updaters than are kept": [
    [version("v1"), version("v2")],
    ["create", A],
    ...Array.from({ length: 14 }, (_, index) => [
      `patch by m${String(index).padStart(2, "0")} in v${1 + (index % 2)}`,
      meta({ labels: { [`l${index}`]: "a" } }),
    ]),
    ["apply by late", meta({ labels: { l0: "b", l1: "b", l13: "b" } })],
  ],
  "a deletion that waits": [
    one({ a: { ...TEXT, ...rules("self == oldSelf") } }),
    ["apply by one", { ...A, ...meta({ finalizers: ["x.io/a"] }) }],
    ["apply by two", meta({ finalizers: ["x.io/a", "x.io/b"] })],
    ["delete"],
    ["delete"],
    ["create", A],
    ["patch", meta({ finalizers: ["x.io/c"] })],
    ["patch", meta({ deletionTimestamp: null, deletionGracePeriodSeconds: null })],
    ["patch", meta({ deletionGracePeriodSeconds: 5 })],
    ["patch/status", { status: { s: "a" }, ...meta({ finalizers: null }) }],
    ["patch/scale", spec({ replicas: 2 })],
    ["patch", { ...spec({ a: "b" }), ...meta({ finalizers: null }) }],
    ["apply by two"],
    ["apply by one", spec({ a: "a", n: 2 })],
    ["get"],
    ["apply by one", B],
  ],
  "finalizers of the garbage collector": [
    [version("v1")],
    ...["orphan", "foregroundDeletion", "kubernetes"].flatMap((finalizer) => {
      const name = finalizer.toLowerCase();
      return [
        ["create", meta({ name, finalizers: [finalizer, "x.io/a"] })],
        ["delete", meta({ name })],
        ["replace", meta({ name })],
        ["get", meta({ name })],
      ];
    }),
    ["create", meta({ finalizers: ["orphan", "foregroundDeletion"] })],
  ],
  "a scale of nothing": [
    [version("v1", { spec: { ...PLAIN.spec, nullable: true }, status: { ...PLAIN.status, nullable: true } })],
    ...[{}, spec({}), spec(null), spec({ n: 0 })].flatMap((body, index) => {
      const at = meta({ name: `n${index}` });
      return [
        ["create", { ...body, ...at }],
        ["get/scale", at],
        ["patch/scale", { ...spec({}), ...at }],
        ["apply/scale by one", { ...spec({}), ...at }],
        ["apply/scale by one", { ...spec({ replicas: 0 }), ...at }],
        ["replace/scale", { ...spec({}), ...at }],
        ["patch/status", { status: { s: "a=b", n: 2 }, ...at }],
        ["patch/scale", { ...spec({ replicas: 1 }), ...at }],
        ["replace/status", { status: null, ...at }],
        ["get/scale", at],
        ["get", at],
      ];
    }),
  ],
  "a null count": [
    [
      version("v1", {
        spec: object({ n: { ...INTEGER, nullable: true } }),
        status: object({ n: { ...INTEGER, nullable: true }, s: { ...TEXT, nullable: true } }),
      }),
    ],
    ["create", spec({ n: null })],
    ["create", spec({ n: 1 })],
    ["replace/status", { status: { n: null } }],
    ["replace/status", { status: { s: null } }],
    ["get/scale"],
  ],
  "a scale that the schema limits": [
    one({ n: { ...INTEGER, maximum: 5, default: 1, ...rules("self >= oldSelf") }, a: TEXT }),
    ["apply by one", spec({ n: 2 })],
    ...[6, 1, -1, 2 ** 31, 1.5, "2", null, 3].flatMap((replicas) =>
      ["patch", "apply", "replace"].map((verb) => [`${verb}/scale by two`, spec({ replicas })]),
    ),
    ["apply by one", A],
    ["apply/scale by two forced", spec({ replicas: 4 })],
    ["apply by one", spec({ n: 5 })],
    ["apply/scale by two", spec({})],
    ["patch/status", { status: { n: -1 } }],
    ["patch/status", { status: { n: 2 ** 31 } }],
    ["get"],
  ],
  numbers: [
    one({
      f: { type: "number" },
      fs: set({ type: "number" }),
      m: keyed(object({ k: { type: "number" }, v: TEXT }, { required: ["k"] }), "k"),
      o: OPEN,
    }),
    ["apply by one", spec({ f: 1, fs: [1, 1.5], m: [{ k: 1.5, v: "a" }, { k: 1e21 }], o: { x: 1e21, y: 0.1 } })],
    ["apply by two", spec({ f: 1, fs: [1e21, 1e-5, 1.5], m: [{ k: 1.5, v: "b" }] })],
    ["apply by two", spec({ fs: [1e21, 1e-5, 1.5], o: { x: 1e21 } })],
    ["apply by one", spec({ n: 1e15 })],
    ["patch", spec({ n: 1.5 })],
  ],
  "keys with odd characters": [
    one({
      m: { type: "object", additionalProperties: TEXT },
      s: set(TEXT),
      l: keyed(object({ k: TEXT, v: TEXT }, { required: ["k"] }), "k"),
    }),
    [
      "apply by one",
      spec({
        m: { ".": "a", "": "a", "f:a": "a", "a.b": "a", "<é>": "a" },
        s: ["", "<&>", '"'],
        l: [{ k: "<\\", v: "a" }],
      }),
    ],
    ["apply by two", spec({ m: { ".": "b", "": "b", "f:a": "b", "a.b": "b", "<é>": "b" }, l: [{ k: "<\\", v: "b" }] })],
    ["apply by one", spec({ m: { "": "a" }, s: ['"'] })],
    ["patch by two", spec({ m: { constructor: "a", toString: "b" } })],
    ["apply by one", spec({ m: { constructor: "b" } })],
  ],
  "kubectl's note": [
    [version("v1")],
    [
      "create by kubectl-client-side-apply",
      (self) => ({
        ...spec({ a: "a", b: "b" }),
        ...meta({ annotations: { [LAST_APPLIED]: JSON.stringify(self(A)) } }),
      }),
    ],
    ["apply by other", spec({ a: "c" })],
    ["apply by kubectl", spec({ b: "c" })],
    ["apply by kubectl", spec({ a: "c", b: "c" })],
    ["apply by kubectl", spec({ a: "c" })],
    ["apply/status by kubectl", { status: { s: "a" } }],
    ["apply by kubectl", { ...A, ...meta({ annotations: { [LAST_APPLIED]: "mine", x: "y" } }) }],
    ["apply by kubectl", A],
    ["apply by kubectl", meta({ name: "b", annotations: { [LAST_APPLIED]: "mine" } })],
    ["patch by two", meta({ annotations: { [LAST_APPLIED]: "{" } })],
    ["apply by kubectl", spec({ a: "d" })],
    ["apply by kubectl", { ...A, ...meta({ annotations: { x: "y" } }) }],
    ["apply by kubectl", meta({ annotations: {} })],
  ],
  "a root that keeps unknown fields": [
    [
      version("v1", { spec: object({ a: TEXT }) }, { root: OPEN, subresources: { status: {} } }),
      version("v2", {}, { root: OPEN, subresources: {} }),
    ],
    ["apply by one", { ...A, extra: { a: [1], b: null }, status: { s: 1 } }],
    ["apply/status by one", { extra: 1, status: { s: [1] } }],
    ["apply by two in v2", { status: { s: [2] }, extra: { c: {} } }],
    ["apply by two in v2 forced", { status: { s: [2] }, extra: { c: {} }, spec: { z: 1 } }],
    ["apply by one", { extra: {} }],
    ["replace/status", { status: "text", extra: 2 }],
    ["patch in v2", { status: null, extra: { c: null } }],
    ["apply by two in v2"],
  ],
  "rules that a stored object fails": [
    one({ a: TEXT, b: TEXT, l: list(TEXT), m: keyed(object({ k: TEXT, v: TEXT }, { required: ["k"] }), "k") }),
    ["apply by one", spec({ a: "bad", l: ["bad", "bad"], m: [{ k: "a", v: "bad" }], n: 3 })],
    ["patch/status", { status: { s: "bad" } }],
    [
      version("v1", {
        spec: object({
          a: { ...TEXT, ...rules("self != 'bad'") },
          b: { ...TEXT, ...rules({ rule: "oldSelf.hasValue() || self != 'bad'", optionalOldSelf: true }) },
          n: { ...INTEGER, maximum: 1 },
          l: set({ ...TEXT, ...rules("self != 'bad'") }),
          m: keyed(object({ k: TEXT, v: { ...TEXT, enum: ["good"] } }, { required: ["k"] }), "k"),
        }),
        status: object({ s: { ...TEXT, ...rules("self != 'bad'") }, n: INTEGER }),
      }),
    ],
    ["patch", meta({ labels: { a: "a" } })],
    ["patch", spec({ b: "bad" })],
    ["patch", spec({ m: [{ k: "b" }, { k: "a", v: "bad" }] })],
    ["patch", spec({ l: ["bad"] })],
    ["apply by two", B],
    ["apply by two forced", spec({ l: ["x"] })],
    ["patch/status", { status: { n: 1 } }],
    ["patch/scale", spec({ replicas: 2 })],
    ["patch/scale", spec({ replicas: 1 })],
    ["apply by one", spec({ a: "bad" })],
  ],
  "a type that changes under a stored object": [
    one({ a: TEXT, b: object({ x: TEXT }) }),
    ["apply by one", { ...spec({ a: "a", b: { x: "a" } }), ...meta({ finalizers: ["x.io/a"] }) }],
    one({ a: INTEGER, b: list(TEXT) }),
    ["get"],
    ["apply by one", spec({ a: 1, b: ["a"] })],
    ["patch/status", { status: { s: "a" } }],
    ["patch/scale", spec({ replicas: 1 })],
    ["patch", spec({ a: 1 })],
    ["patch", spec({ b: [] })],
    ["apply by one", spec({ a: 2 })],
    ["delete"],
  ],
  "a status that comes and goes": [
    [version("v1", PLAIN, { subresources: {} })],
    ["apply by one", { ...A, status: { s: "a" } }],
    ["patch/status", { status: { s: "b" } }],
    [version("v1", { ...PLAIN, status: object({ s: { ...TEXT, default: "d" }, n: INTEGER }, { default: {} }) })],
    ["apply by one", { ...A, status: { s: "c" } }],
    ["apply by one", A],
    ["apply/status by two", { status: { s: "b" } }],
    ["replace/status"],
    ["create", meta({ name: "b" })],
    ["apply/status by two", meta({ name: "c" })],
    [version("v1", PLAIN, { subresources: {} })],
    ["get", meta({ name: "b" })],
    ["apply by two", { status: { s: "e" } }],
  ],
  "a storage version that moves twice": [
    [
      version("v1", withSpec({ a: { ...TEXT, default: "one" } })),
      version("v2", withSpec({ a: { ...TEXT, default: "two" }, b: TEXT })),
    ],
    ["apply by one in v2", B],
    ["create", { ...spec({}), ...meta({ name: "b", finalizers: ["x.io/a"] }) }],
    [
      version("v1", withSpec({ c: { ...TEXT, default: "new" } }), { storage: false, served: false }),
      version("v2", withSpec({ a: TEXT, b: TEXT, c: TEXT }), { storage: true }),
    ],
    ["get"],
    ["get in v2"],
    ["patch in v2"],
    ["delete in v2", meta({ name: "b" })],
    [version("v2", PLAIN, { storage: true })],
    [
      version("v1", PLAIN, { deprecated: true }),
      version("v2", PLAIN, { deprecated: true, deprecationWarning: "go" }),
      version("v3alpha1"),
    ],
    ["get"],
    ["apply by one in v2", B],
    ["patch in v3alpha1", meta({ name: "b", finalizers: [] })],
    ["get", meta({ name: "none" })],
  ],
  "embedded resources": [
    one({ e: { ...OPEN, "x-kubernetes-embedded-resource": true } }),
    [
      "apply by one",
      spec({
        e: { apiVersion: "v1", kind: "Pod", metadata: { name: "a", finalizers: ["x.io/a"], creationTimestamp: null } },
      }),
    ],
    ["apply by two", spec({ e: { metadata: { finalizers: ["x.io/b"], ownerReferences: [owner("1")] } } })],
    ["apply by two", spec({ e: { metadata: { colour: "red" } } })],
    ["patch", spec({ e: { metadata: { colour: "red", labels: {} } } })],
    ["patch", spec({ e: { metadata: { labels: 1 } } })],
    ["patch", spec({ e: { kind: 1 } })],
    ["apply by one", spec({})],
    ["apply by two", spec({ e: { apiVersion: "a/b/c", kind: "" } })],
    ["apply by two", spec({ e: { metadata: null } })],
  ],
  "nulls and repeats in odd places": [
    one({ o: OPEN }),
    ["apply by one", { ...spec({ o: { a: { b: 1 }, c: [1], d: 1 } }), ...meta({ ownerReferences: [owner("1")] }) }],
    ["patch by two", spec({ o: { a: [{ x: null }], c: [{ x: null }], d: [{ x: null }], e: [[{ x: null }], null] } })],
    ["apply/status by two", { status: null }],
    ["patch by two", meta({ ownerReferences: [owner("1"), owner("1")] })],
    ["replace by two", meta({ ownerReferences: [owner("2"), owner("2")], finalizers: [] })],
    ["patch by two", meta({ finalizers: ["x.io/a"] })],
    ["apply by one", meta({ finalizers: ["x.io/a", "x.io/b"] })],
    ["patch by two", meta({ finalizers: ["x.io/b"] })],
    ["delete"],
    ["apply by one", meta({ labels: { a: null } })],
  ],
  "list keys with defaults, and lists that change their type": [
    one({ l: list(object({ k: TEXT, p: { ...INTEGER, default: 1 } }, { required: ["k"] })), s: set(TEXT) }),
    ["apply by one", spec({ l: [{ k: "a" }, { k: "a" }, { k: "b", p: 2 }], s: ["a"] })],
    ["apply by two", spec({ s: ["b"] })],
    one({ l: keyed(object({ k: TEXT, p: { ...INTEGER, default: 1 } }, { required: ["k"] }), "k", "p"), s: list(TEXT) }),
    ["apply by two", spec({ l: [{ k: "c" }], s: ["b"] })],
    ["apply by two forced", spec({ l: [{ k: "c" }, { k: "a", p: 1 }], s: ["b"] })],
    ["apply by one", spec({ l: [{ k: "b", p: null }] })],
    ["apply by one", spec({ l: [{ k: "c", p: 1 }, { k: "c" }] })],
    ["apply by one", spec({ l: [] })],
    one({ l: keyed(object({ k: TEXT, p: { ...INTEGER, default: 3 } }, { required: ["k"] }), "k", "p"), s: set(TEXT) }),
    ["apply by two", spec({ l: [{ k: "c" }], s: ["c"] })],
    ["apply by two"],
  ],
  "defaults under nulls and immutable parents": [
    one({
      o: object(
        { a: { ...TEXT, default: "d", nullable: true }, b: { ...TEXT, default: "d" } },
        { default: {}, ...rules("self == oldSelf") },
      ),
      m: { type: "object", additionalProperties: { ...TEXT, default: "d" } },
      l: list({ ...TEXT, default: "d" }),
    }),
    ["apply by one", spec({ o: { a: null, b: null }, m: { a: null }, l: [null] })],
    ["apply by one", spec({ o: null, m: { b: null } })],
    ["apply by one", spec({ o: {} })],
    ["patch", spec({ o: null })],
    ["patch", spec({ o: { b: null }, l: [null, "a"] })],
    ["replace", spec({ o: { a: null }, m: { c: null } })],
    ["replace", spec(null)],
    one({ o: object({ a: TEXT, b: TEXT, c: { ...TEXT, default: "new" } }, rules("self == oldSelf")) }),
    ["patch", meta({ labels: { a: "a" } })],
    ["apply by one", spec({ o: { a: "a" } })],
    ["patch/status", { status: { s: "a" } }],
  ],
  "a CRD that is deleted": [
    [version("v1")],
    ["create", meta({ finalizers: ["x.io/a"] })],
    ["create", meta({ name: "b" })],
    "delete",
    ["get", meta({ name: "b" })],
    ["create", meta({ name: "c" })],
    ["apply", meta({ name: "c" })],
    ["patch", A],
    ["patch", meta({ finalizers: null })],
  ],
};

function stepOf(group, step, index, [first]) {
  if (step === "delete") return { verb: step, object: crdOf(group, first) };
  if (typeof step[0] !== "string") return { verb: index === 0 ? "create" : "replace", object: crdOf(group, step) };
  const [, verb, subresource, manager, name = "v1", forced] =
    /^(\w+)(?:\/(\w+))?(?: by (\S+))?(?: in (\w+))?( forced)?$/.exec(step[0]);
  const make = (body) => request(verb, `${group}/${name}`, body, { subresource, manager, force: forced && true });
  return make(typeof step[1] === "function" ? step[1]((body) => make(body).object) : step[1]);
}

/** What a real server answered. `RECORD=1` makes test/live/cluster.test.ts write it anew. */
export const ANSWERS = new URL("answers.jsonl", import.meta.url);

/** Histories that go where random ones seldom do. */
export function designedHistories() {
  const histories = Object.entries(HISTORIES).map(([name, steps], number) => ({
    name,
    steps: steps.map((step, index) => stepOf(`designed-${number}.example.com`, step, index, steps)),
  }));
  return JSON.parse(JSON.stringify(histories));
}
