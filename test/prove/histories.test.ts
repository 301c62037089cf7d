import { describe, expect, it } from "vitest";
import { createCluster } from "../../generator/cluster/index.ts";
import { Silencer } from "../../generator/config/ignore.ts";
import { proveKeys } from "../../generator/prove/all-keys.ts";
import { prove } from "../../generator/prove/proof.ts";
import { DETOURS, EARLIER, historyIn, INT, list, MAP, OPEN, TEXT, versioned } from "../inject/named/detours.ts";
import { crdWith, generated, object } from "../inject/named/support.ts";

const findings = (crd, config) => prove(generated(crd, config)).diagnostics;
const codesOf = (crd, ...rules) => findings(crd, { rules }).map(({ severity, code }) => `${severity} ${code}`);

describe("a history that gets around a rule", () => {
  it.each(Object.keys(DETOURS))("through %s is an error that shows it", (name) => {
    const subject = generated(...DETOURS[name]);
    const { diagnostics } = prove(subject);
    expect(diagnostics).toMatchObject([{ severity: "error", code: "rule-bypassed" }]);
    const { steps, result } = historyIn(diagnostics[0]);
    const cluster = createCluster({ kubernetes: "1.30" });
    for (const step of [{ verb: "create", object: subject.crds[0] }, ...steps])
      expect(cluster.send(step).message).toBeUndefined();
    expect(cluster.send({ verb: "get", object: result }).object.spec).toEqual(result.spec);
  });

  it("is accepted by an ignore for the entry's path", () => {
    const [crd, config] = DETOURS["a version that lacks the field"];
    const heardWith = (path) => {
      const subject = generated(crd, { ...config, ignore: [{ code: "rule-bypassed", path }] });
      return new Silencer(subject.config).heard(prove(subject).diagnostics, subject.located).length;
    };
    expect(["spec.f", "**.f", "spec.o"].map(heardWith)).toEqual([0, 0, 1]);
  });

  it("keeps a label rule from counting as proved", () => {
    const subject = generated(...DETOURS["labels in a version that keeps unknown fields"]);
    expect(proveKeys(subject, prove(subject))).toMatchObject({ proved: 0, refuted: 1 });
  });

  it("is not found where every served version has the rule", () => {
    const spec = object({ f: TEXT, a: INT, b: INT });
    const crd = versioned(spec, object({ ...spec.properties, more: INT }, { required: ["a"] }), OPEN);
    crd.spec.versions[2].served = false;
    const ordered = (version) => ({ path: "spec", versions: [version], ordered: ["a", "b"] });
    expect(codesOf(crd, { path: "spec.f", immutable: true }, ordered("v1"), ordered("v2"))).toEqual([]);
  });

  it("is not found in the metadata of an embedded resource that declares what rules need to see it", () => {
    const metadata = object({ name: TEXT, generateName: TEXT, labels: MAP });
    const pod = object({ apiVersion: TEXT, kind: TEXT, metadata }, { "x-kubernetes-embedded-resource": true });
    const path = "spec.pod.metadata.labels";
    const config = {
      targets: [{ path }],
      deniedLabels: ["x"],
      rules: [
        { path, requiredKeys: ["k"] },
        { path, immutable: true },
      ],
    };
    expect(findings(versioned(object({ pod })), config)).toEqual([]);
  });

  it("is only a doubt where another check may stop it, or a webhook converts", () => {
    const entry = { path: "spec", versions: ["v1"], atMostOneOf: ["a", "b"] };
    const spec = object({ a: INT, b: INT });
    expect(codesOf(versioned(spec, { ...spec, maxProperties: 1 }), entry)).toEqual(["warning not-proved"]);
    const crd = versioned(spec, spec);
    crd.spec.conversion = { strategy: "Webhook" };
    expect(codesOf(crd, entry)).toEqual(["warning not-proved"]);
  });
});

describe("a rule that cannot be met", () => {
  const spec = object(
    { a: { ...INT, minimum: 5 }, b: { ...INT, maximum: 4 }, c: INT, m: MAP },
    { required: ["a", "b"] },
  );
  const on = (entry) => ({ path: "spec", ...entry });

  it.each([
    ["bounds", [on({ ordered: ["a", "b"] })]],
    ["another named rule", [on({ requires: { a: ["c", "m"] } }), on({ atMostOneOf: ["c", "m"] })]],
    ["a rule in CEL", [on({ requires: { a: ["c"] } }), on({ rule: "!has(self.c)" })]],
    ["the size of a map", [{ path: "spec.m", requiredKeys: [..."abcdefghij"] }]],
  ])("because of %s is an error", (_, rules) => {
    expect(codesOf(versioned(spec), ...rules)).toEqual(["error rule-unmet"]);
  });

  it("because of a label rule is an error", () => {
    const config = {
      targets: [{ path: "spec.m" }],
      deniedLabels: ["k"],
      rules: [{ path: "spec.m", requiredKeys: ["k"] }],
    };
    expect(findings(versioned(spec), config)).toContainEqual(expect.objectContaining({ code: "rule-unmet" }));
  });

  it("is the only one named, though it fails the others with it", () => {
    const rules = [
      on({ requires: { a: ["c"] } }),
      { path: "spec.m", requiredKeys: ["k"] },
      on({ ordered: ["a", "b"] }),
    ];
    const found = findings(versioned(spec), { rules });
    expect(found).toMatchObject([
      { code: "rule-unmet", message: expect.stringContaining("a must not be greater than b") },
    ]);
  });

  it("is not suspected of rules that only a particular object meets", () => {
    const name = { ...TEXT, pattern: "^x-[a-z]+$" };
    const requirement = object({ key: TEXT, operator: TEXT, values: list(TEXT) }, { required: ["key", "operator"] });
    const fields = {
      to: name,
      all: list(object({ name })),
      m: MAP,
      r: list(requirement),
      a: spec.properties.a,
      c: INT,
    };
    const rules = [
      { path: "spec.to", refersTo: "spec.all[].name" },
      { path: "spec.m", requiredKeys: ["k", "l"] },
      { path: "spec.r", confinedTo: { "a.io/x": ["a"], "a.io/y": ["b"] } },
      on({ ordered: ["a", "c"], strict: true }),
    ];
    expect(codesOf(versioned(object(fields, { required: ["to", "a", "c"] })), ...rules)).toEqual([]);
  });

  it("is not suspected of a long chain within narrow bounds", () => {
    const names = [..."abcde"];
    const fields = Object.fromEntries(names.map((name) => [name, { ...INT, minimum: 100, maximum: 104 }]));
    expect(codesOf(versioned(object(fields, { required: names })), on({ ordered: names, strict: true }))).toEqual([]);
  });

  it("on a field that the storage version drops never sees an old value", () => {
    const codesUnder = (stored) => codesOf(versioned(stored, object({ f: INT })), { path: "spec.f", immutable: true });
    expect(codesUnder(object({}))).toEqual(["error rule-never-runs"]);
    expect(codesUnder(OPEN)).not.toContain("error rule-never-runs");
  });

  it("in a version that is not served never runs", () => {
    const crd = versioned(object({}), object({ f: INT }));
    crd.spec.versions[1].served = false;
    expect(codesOf(crd, { path: "spec.f", immutable: true })).toEqual(["error rule-never-runs"]);
  });
});

describe("an object from before the rule", () => {
  it.each(Object.keys(EARLIER))("under %s takes a label, loses its finalizer and can be repaired", (name) => {
    const [schema, config, specs] = EARLIER[name];
    const subject = generated(crdWith(object({ spec: schema, other: INT })), config);
    expect(prove(subject).diagnostics).toEqual([]);
    for (const spec of specs.slice(0, -1)) {
      const cluster = createCluster({ kubernetes: "1.30" });
      const widget = (metadata, more = {}) => ({
        apiVersion: "example.com/v1",
        kind: "Widget",
        metadata: { name: "w", ...metadata },
        ...more,
      });
      const steps = [
        { verb: "create", object: crdWith(OPEN) },
        { verb: "create", object: widget({ finalizers: ["example.com/f"] }, { spec }) },
        { verb: "replace", object: subject.crds[0] },
        { verb: "patch", object: widget({ labels: { a: "b" } }) },
        { verb: "patch", object: widget({ finalizers: null }) },
        { verb: "replace", object: widget({}, { spec: specs.at(-1) }) },
      ];
      expect(steps.flatMap((step) => cluster.send(step).message ?? [])).toEqual([]);
    }
  });

  it.each([
    [{ maxItems: 100 }, []],
    [{ maxItems: 1000 }, ["warning rule-freezes"]],
    [{ maxItems: 1000, items: TEXT }, []],
  ])("under integer labels with values of %j gets %j", (bounds, want) => {
    const requirement = object({ key: TEXT, operator: TEXT, values: list({ type: "string" }, bounds) });
    const domains = [
      { name: "a.io", enforceValues: true, labels: ["m", "n"].map((name) => ({ name, type: "integer" })) },
    ];
    const crd = versioned(object({ r: list(requirement, { maxItems: 100 }) }));
    const subject = generated(crd, { domains, targets: [{ path: "spec.r[].key" }] });
    expect(
      createCluster({ kubernetes: "1.30" }).send({ verb: "create", object: subject.crds[0] }).message,
    ).toBeUndefined();
    expect(prove(subject).diagnostics.map(({ severity, code }) => `${severity} ${code}`)).toEqual(want);
  });

  it("that a default of a served version would change is found", () => {
    const specWith = (more) => object({ f: object({ a: INT, b: { ...INT, ...more } }) });
    const crd = versioned(specWith({}), specWith({ default: 1 }));
    expect(codesOf(crd, { path: "spec.f", immutable: true })[0]).toMatch(/^error rule-(freezes|bypassed)$/);
  });
});
