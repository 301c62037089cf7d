import { describe, expect, test } from "vitest";
import { formatEditPath, parseEditPath } from "../../generator/prove/cases/edits.ts";
import { crdOf, inputFaults, proveProject, widget } from "./support.ts";

const rule = (text, more = {}) => ({ "x-kubernetes-validations": [{ rule: text, message: `not ${text}`, ...more }] });
const port = { type: "object", required: ["name"], properties: { name: { type: "string" }, n: { type: "integer" } } };
const spec = {
  required: ["mode"],
  properties: {
    mode: { type: "string", enum: ["a", "b"] },
    size: { type: "integer", maximum: 50, ...rule("self >= oldSelf") },
    limit: { type: "integer", default: 40 },
    note: { type: "string" },
    tags: { type: "object", additionalProperties: { type: "string" } },
    ports: { type: "array", items: port, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] },
  },
  ...rule("!has(self.size) || self.size <= self.limit", { fieldPath: ".limit" }),
};
const scale = { specReplicasPath: ".spec.size", statusReplicasPath: ".status.ready" };
const crds = [crdOf("Widget", spec, { versions: [{ subresources: { status: {}, scale } }, { deprecated: true }] })];
const base = widget({ mode: "a", size: 5, note: "n", ports: [{ name: "web", n: 80 }] });

const run = (fixture, more = {}) =>
  proveProject({ crds, files: { "fixtures/a.yaml": fixture, "base.yaml": base, "two.yaml": [base, base] }, ...more });
const withBase = (given) => ({ tests: [{ name: "it", file: "../base.yaml", ...given }] });
const codesOf = async (given) => (await run(withBase(given))).diagnostics.map(({ code }) => code);
const each = (rows) =>
  test.each(rows)("%j gives %j", async (given, want) => expect(await codesOf(given)).toEqual(want));
const storing = (part) => ({ stored: { spec: part } });

describe("set", () => {
  each([
    [{ set: { "spec.note": null, "spec.size": 7 }, ...storing({ mode: "a", note: null, size: 7 }) }, []],
    [{ set: { 'spec.tags["a.io/b"]': "c" }, ...storing({ tags: { "a.io/b": "c" } }) }, []],
    [{ set: { "spec.ports[1].name": "x", "spec.ports[name=web].n": 1 }, ...storing({ ports: [{ n: 1 }, {}] }) }, []],
    [{ set: { "spec.ports[0]": null }, ...storing({ ports: [] }) }, []],
    [{ set: { "spec.tags": null }, ...storing({ tags: null }) }, []],
    [{ set: { "spec.tags.a": null, "spec.ports[1]": null } }, ["wrong-reason", "wrong-reason"]],
    [{ set: { "spec.mode": "c" } }, ["invalid"]],
    [{ set: { "spec.mode": null }, rejected: [{ field: "spec.mode", message: "Required" }] }, []],
    [{ set: { "spec.nots": null } }, ["wrong-reason"]],
    [{ set: { "spec.mod": "c" }, rejected: true }, ["wrong-reason"]],
    [{ set: { "spec.ports[0]": { name: "a", m: 1 }, "spec.size": 99 }, rejected: true }, ["stray-field"]],
    [{ set: { "spec.mod": "c" }, apply: "server", rejected: true }, ["wrong-reason"]],
    [{ set: { "spec.ports[0]": { name: "a", m: 1 } }, apply: "server", rejected: true }, ["stray-field"]],
    [{ set: { "spec.ports[0]": { name: "a", m: 1 } }, apply: "server", rejected: [{ message: "not declared" }] }, []],
    [{ old: { ...base, metadata: { name: "other" } }, rejected: true }, ["wrong-reason"]],
    [{ set: { "spec.note": null }, ...storing({ nots: null }) }, ["wrong-reason"]],
    [{ set: { "spec.tags.a.io/b": "c" }, rejected: true }, ["wrong-reason"]],
    [{ set: { "metadata.labels.a.io/b": "c" }, rejected: true }, ["wrong-reason"]],
    [{ file: undefined, object: widget({}), set: { "spec.size": 45 }, rejected: true }, ["wrong-reason"]],
    [{ file: undefined, object: widget({}), set: { "spec.size": 51 }, rejected: true }, []],
    [{ set: { "status.ready": -1 } }, ["wrong-reason"]],
    [{ set: { "status.ready": -1 }, stored: { status: null } }, []],
    [{ set: { "spec.size": 4 }, old: base }, ["rule-failed"]],
  ]);

  test("leaves the base among the fixtures to be accepted", async () => {
    const cases = { tests: [{ name: "it", file: "b.yaml", set: { "spec.mode": "c" }, rejected: true }] };
    const files = { "fixtures/a.yaml": cases, "fixtures/b.yaml": base };
    expect((await run(cases, { files })).summary).toBe("2 fixtures passed");
  });

  test.each([[["a", 0, "b"]], [["a.b", 'c"', "", "0", "d e", "x=y", "[", "\n"]]])("reads back the path %j", (path) => {
    expect(parseEditPath(formatEditPath(path), undefined)).toEqual(path);
  });
});

describe("vary", () => {
  const vary = (path, table, more = {}) => ({ vary: { path, ...table }, ...more });
  each([
    [vary("spec.mode", { accepted: ["a", "b"], rejected: ["c", null, 1] }), []],
    [vary("spec.mode", { accepted: ["c"], rejected: ["b"] }), ["invalid", "missing-cause"]],
    [vary("spec.ports", { rejected: [[{}]] }), []],
    [vary("spec.tags.a", { accepted: [null, "x"] }), []],
    [vary("spec.mode", { accepted: ["a"], rejected: ["c"] }, { set: { "spec.mode": null } }), []],
    [vary("spec.size", { accepted: [5], rejected: [4] }, { old: base }), []],
    [vary("spec.size", { rejected: [51] }, { set: { "spec.mode": "c" } }), ["wrong-reason"]],
    [vary("spec.size", { rejected: [45] }), ["wrong-reason"]],
    [vary("spec.mod", { rejected: ["c"] }), ["wrong-reason"]],
    [vary("spec.ports", { rejected: [[{ nam: "a" }]] }), ["stray-field"]],
  ]);

  test("counts each value", async () => {
    const { summary } = await run(withBase(vary("spec.mode", { accepted: ["a", "b"], rejected: ["c"] })));
    expect(summary).toBe("3 fixtures passed");
  });
});

describe("steps", () => {
  const size = (value, more = {}) => ({ set: { "spec.size": value }, ...more });
  const by = (manager, set, more = {}) => ({ apply: "server", manager, set, ...more });
  const status = (ready, more = {}) => ({ subresource: "status", set: { "status.ready": ready }, ...more });
  each([
    [{ steps: [size(20), size(10, { rejected: true }), { ...storing({ size: 20 }) }] }, []],
    [{ steps: [size(20), size(10), size(1)] }, ["rule-failed"]],
    [{ steps: [size(20, { rejected: true })] }, ["missing-cause"]],
    [{ set: { "spec.mode": "c" }, steps: [size(1, { rejected: true })] }, ["invalid"]],
    [{ set: { metadata: { generateName: "w-" } }, steps: [size(6)] }, []],
    [{ steps: [status(1), status(-1, { rejected: true }), size(6, { stored: { status: { ready: 1 } } })] }, []],
    [{ steps: [{ set: { "status.ready": -1 } }] }, ["wrong-reason"]],
    [{ steps: [size(6, { subresource: "status" })] }, ["wrong-reason"]],
    [{ steps: [{ subresource: "scale", set: { "spec.replicas": 9 }, ...storing({ size: 9, mode: "a" }) }] }, []],
    [{ steps: [size(6, { version: "v2", stored: { apiVersion: "example.com/v2" } }), size(5)] }, ["rule-failed"]],
    [{ steps: [{ apply: "client", set: { "spec.note": null }, ...storing({ note: null, size: 5 }) }] }, []],
    [{ steps: [by("a", { "spec.size": 6 }, { force: false, rejected: [{ message: "conflict" }] })] }, []],
    [
      {
        steps: [
          by("a", { "spec.ports": [{ name: "a" }], "spec.tags.a": "1" }),
          by("b", { "spec.ports": [{ name: "b" }], "spec.size": 6 }),
          by("a", { "spec.ports": null }, storing({ size: 6, tags: { a: "1" }, ports: [{ n: 80 }, { name: "b" }] })),
        ],
      },
      [],
    ],
    [{ apply: "server", steps: [{ apply: "server", set: { "spec.note": null }, ...storing({ note: null }) }] }, []],
    [{ steps: [by("a", { "spec.note": null })] }, ["wrong-reason"]],
    [{ steps: [by("a", { "spec.note": null }, storing({ note: "n" }))] }, []],
    [{ steps: [by("a", { "spec.limit": null })] }, []],
    [{ steps: [by("a", { "spec.ports": [{ name: "a", m: 1 }] }, { rejected: true })] }, ["stray-field"]],
    [{ steps: [size(6, { version: "v9", rejected: true })] }, ["fixture"]],
    [{ steps: [{ subresource: "scale", version: "v2", rejected: true }] }, ["fixture"]],
    [{ steps: [{ set: { "metadata.name": "other" }, rejected: true }] }, ["fixture"]],
  ]);

  test.each([
    ["self.size > oldSelf.size", { set: { "spec.note": "m" } }, ["error wrong-reason"]],
    ["self.size >= oldSelf.size", size(4), []],
    ["self.note == oldSelf.note", { set: { "spec.note": null } }, ["warning wrong-reason"]],
  ])("under %s, any refusal of %j gives %j", async (text, step, want) => {
    const ruled = [crdOf("Widget", { properties: { ...spec.properties, size: { type: "integer" } }, ...rule(text) })];
    const { diagnostics } = await run(withBase({ steps: [{ ...step, rejected: true }] }), { crds: ruled });
    expect(diagnostics.map(({ severity, code }) => `${severity} ${code}`)).toEqual(want);
  });

  test("do not guess what a conversion webhook makes", async () => {
    const webhook = { conversionReviewVersions: ["v1"], clientConfig: { service: { name: "a", namespace: "b" } } };
    const converted = { ...crds[0], spec: { ...crds[0].spec, conversion: { strategy: "Webhook", webhook } } };
    const { diagnostics } = await run(withBase({ steps: [{ version: "v2" }] }), { crds: [converted] });
    expect(diagnostics).toMatchObject([{ severity: "error", message: expect.stringContaining("webhook") }]);
  });
});

test("a failure names the value or the step, at its line", async () => {
  const { diagnostics } = await run(`tests:
  - name: one
    file: ../base.yaml
    set:
      spec.mode: c
      spec.note: m
  - name: two
    file: ../base.yaml
    vary:
      path: spec.size
      accepted:
        - 45
      rejected:
        - 51
        - 6
  - name: three
    file: ../base.yaml
    steps:
      - { set: { spec.size: 9 } }
      - { set: { spec.size: 8 } }
`);
  expect(diagnostics.map(({ line, message }) => [line, message.replace(/^.* \(in /, "(in ")])).toEqual([
    [5, '(in the case "one")'],
    [12, '(in the value 45 of the case "two")'],
    [15, '(in the value 6 of the case "two")'],
    [20, '(in step 2 of the case "three")'],
  ]);
});

test.each([
  [{ set: { "spec..a": 1 } }, "cannot read the path"],
  [{ set: { "spec.ports[]": 1 } }, "cannot read the path"],
  [{ set: { "spec.ports[2]": {} } }, "leaves a gap"],
  [{ set: { "spec.ports.0": {} } }, "is no mapping"],
  [{ set: { "spec[0]": {} } }, "is no list"],
  [{ set: { "spec.ports[name=x].n": 1 } }, "has no item whose name"],
  [{ set: {}, file: "../two.yaml" }, "need one base manifest"],
  [{ vary: { path: "spec.size" } }, "needs a value"],
  [{ vary: { path: "spec.size", accepted: [1] }, rejected: true }, "cannot stand beside"],
  [{ steps: [{}], old: base }, "cannot stand beside"],
  [{ steps: [] }, "cannot be empty"],
  [{ steps: [{ force: false }] }, "needs `apply: server`"],
  [{ warnings: ["apply-refuse"] }, 'did you mean "apply-refused"'],
])("%j is malformed: %s", async (given, want) => {
  expect(await inputFaults(run(withBase(given)))).toMatchObject([
    { message: expect.stringContaining(want), line: expect.any(Number) },
  ]);
});

describe("the further checks of validate", () => {
  const open = { "x-kubernetes-preserve-unknown-fields": true };
  const pools = [crdOf("NodePool", open, { group: "karpenter.sh" })];
  const requirements = [{ key: "karpenter.sh/capacity-type", operator: "In", values: ["spot"] }];
  const nodeClassRef = { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: "a" };
  const object = widget(
    { template: { spec: { nodeClassRef, requirements } } },
    { apiVersion: "karpenter.sh/v1", kind: "NodePool" },
  );
  const path = "spec.template.spec.requirements[0].values";
  const [unusable, doubtful] = [{ set: { [path]: ["spto"] } }, { set: { [path]: ["spot", "spto"] } }];
  const findings = async (given, config = {}) => {
    const { diagnostics } = await run({ tests: [{ name: "it", object, ...given }] }, { crds: pools, config });
    return diagnostics.map(({ severity, code }) => `${severity} ${code}`);
  };

  test.each([
    [unusable, ["error karpenter-refuses"]],
    [{ ...unusable, rejected: true }, []],
    [{ ...unusable, rejected: [{ field: `${path}[0]`, message: "spto" }] }, []],
    [{ ...unusable, warnings: ["karpenter-refuses"] }, []],
    [{ steps: [unusable] }, ["error karpenter-refuses"]],
    [{ steps: [{ ...unusable, rejected: true }, { set: { "spec.weight": 1 } }] }, []],
    [{ vary: { path, accepted: [["spot"]], rejected: [[]] } }, []],
    [doubtful, ["warning unknown-label-value"]],
    [{ ...doubtful, warnings: ["unknown-label-value"] }, []],
    [{ ...doubtful, warnings: [] }, ["error other-warnings"]],
    [{ warnings: ["unknown-label-value"] }, ["error other-warnings"]],
  ])("%j gives %j", async (given, want) => expect(await findings(given)).toEqual(want));

  test("heed the config's ignore", async () => {
    const config = { ignore: [{ code: "karpenter-refuses" }] };
    expect(await findings(unusable, config)).toEqual([]);
    expect(await findings({ ...unusable, rejected: true }, config)).toEqual(["error missing-cause"]);
  });

  each([
    [{ set: { spec: { mode: "a", tags: null } }, warnings: ["apply-refused"] }, []],
    [{ steps: [{ version: "v2", warnings: ["server-warning"] }, { warnings: [] }] }, []],
    [{ set: { apiVersion: "example.com/v2" }, warnings: [] }, ["other-warnings"]],
  ]);
});
