import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createCluster, parseManifests } from "../../generator/index.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { object } from "../inject/named/support.ts";
import { bundle } from "../models/support.ts";
import { crdsmith, readTree, tempProject, writeFiles } from "../support/cli.ts";
import { specOf, widgetCrd } from "../support/widgets.ts";

const text = { type: "string" };
const SPEC = object({
  size: { type: "integer" },
  key: { ...text, maxLength: 316 },
  blob: { ...text, format: "byte" },
  names: { type: "array", items: text },
});
const POLICY = "out/house-rules.validating.yaml";
const BY_POLICY = "crds: crds\nenforcedBy: policy\noutput: { policies: out }\n";
const SMALL = "rules:\n  - { path: spec.size, rule: self < 3, message: too big }\n";
const TEAM = "rules:\n  - { path: metadata.labels, requiredKeys: [team] }\n";

const widget = (spec, metadata = {}) => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: { name: "w", namespace: "default", ...metadata },
  spec,
});

function projectOf(config, files = {}, crd = widgetCrd({ v1: SPEC })) {
  const cwd = tempProject({ "crdsmith.yaml": config, "crds/w.yaml": printYaml(crd), ...files });
  const run = (...args) => {
    const { status, json } = crdsmith([...args, "--format", "json"], { cwd });
    return {
      status,
      json,
      found: json.diagnostics.map(({ code, line }) => `${code} ${line}`),
      first: json.diagnostics[0],
    };
  };
  const documents = (file = POLICY) => parseManifests(readTree(cwd)[file]).objects;
  /** A cluster with the plain CRD and some stored objects, to which the policy then comes. */
  const cluster = (...stored) => {
    const made = createCluster();
    for (const one of [crd, ...stored, ...documents()])
      expect(made.send({ verb: "create", object: one }).code).toBe(201);
    return made;
  };
  return { cwd, run, documents, cluster };
}

describe("generate", () => {
  test("writes a policy and its binding, the same each time, and leaves the CRD alone", () => {
    const { cwd, run, documents, cluster } = projectOf(BY_POLICY.replace("out }", "out, crds: built }") + SMALL);
    expect(run("generate")).toMatchObject({ status: 0, found: [] });
    expect(readTree(cwd)["built/w.yaml"]).not.toContain("x-kubernetes-validations");
    expect(documents().map(({ spec }) => spec.validations?.length ?? spec)).toEqual([
      1,
      { policyName: "house-rules", validationActions: ["Deny"] },
    ]);
    expect(run("generate", "--check").status).toBe(0);
    expect(cluster().send({ verb: "create", object: widget({ size: 3 }) }).message).toMatch(
      /request: spec.size: too big$/,
    );
    expect(run("lint", "crds", "--policies", "out").found).toEqual([]);
  });

  test("each entry may choose its enforcer, and the file goes with the last rule", () => {
    const config = (enforcer) =>
      [
        "crds: crds\noutput: { crds: built, policies: out }\ntargets: [{ path: spec.key }]",
        "admissionPolicy: { name: ours, actions: [Warn, Audit] }",
        `domains: [{ name: acme.io, labels: [a], enforcedBy: ${enforcer} }]`,
        `deniedLabels: [one, { name: two, enforcedBy: ${enforcer} }]`,
        `rules: [{ path: spec.size, rule: self < 3 }, { path: spec.size, rule: self > 0, enforcedBy: ${enforcer} }]`,
      ].join("\n");
    const { cwd, run, documents } = projectOf(config("policy"));
    expect(run("generate")).toMatchObject({ status: 0, found: [] });
    const [policy, binding] = documents("out/ours.validating.yaml");
    expect(policy.spec.validations.map(({ message }) => message)).toEqual([
      'spec.key: label domain "acme.io" is restricted',
      'spec.key: label "two" is restricted',
      "spec.size: failed rule: self > 0",
    ]);
    expect(binding.spec.validationActions).toEqual(["Warn", "Audit"]);
    const { key, size } = specOf(readTree(cwd)["built/w.yaml"]).properties;
    expect([key, size].map((node) => node["x-kubernetes-validations"].length)).toEqual([1, 1]);
    expect(run("test").json.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
    writeFiles(cwd, { "crdsmith.yaml": config("crd").replace(", policies: out", "") });
    expect(run("generate").status).toBe(0);
    expect(existsSync(join(cwd, "out/ours.validating.yaml"))).toBe(false);
  });

  test("a rule that moves to the policy leaves a CRD that is patched in place", () => {
    const { cwd, run } = projectOf(`crds: crds\noutput: { crds: crds }\n${SMALL}`);
    const before = readTree(cwd)["crds/w.yaml"];
    run("generate");
    expect(readTree(cwd)["crds/w.yaml"]).toContain("too big");
    writeFiles(cwd, { "crdsmith.yaml": BY_POLICY.replace("out }", "out, crds: crds }") + SMALL });
    expect(run("generate").status).toBe(0);
    expect(readTree(cwd)["crds/w.yaml"]).toBe(before);
  });

  test("kinds of one name, and versions, each get only their own rules", () => {
    const other = widgetCrd({ v1: SPEC, v2: SPEC });
    Object.assign(other, { metadata: { name: "widgets.acme.io" }, spec: { ...other.spec, group: "acme.io" } });
    const rules = [
      "{ groups: [example.com], path: spec.size, rule: self != 1 }",
      "{ groups: [acme.io], path: spec.size, rule: self != 2 }",
      "{ versions: [v2], path: spec.size, rule: self != 3 }",
    ];
    const { run, cluster } = projectOf(`${BY_POLICY}rules: [${rules}]`, { "crds/o.yaml": printYaml(other) });
    expect(run("generate").status).toBe(0);
    const made = cluster(other);
    const refused = ["example.com/v1", "acme.io/v1", "acme.io/v2"].map((apiVersion, index) =>
      [1, 2, 3].filter(
        (size) =>
          made.send({ verb: "create", object: { ...widget({ size }, { name: `w${index}${size}` }), apiVersion } })
            .code === 422,
      ),
    );
    expect(refused).toEqual([[1], [2], [2, 3]]);
  });

  test("the CRD's own rule of the same message stays in force, and cannot be replaced", () => {
    const own = { type: "integer", "x-kubernetes-validations": [{ rule: "self > 0", message: "too big" }] };
    const crd = widgetCrd({ v1: object({ size: own }) });
    const files = {
      "m.yaml": [0, 1, 3].map((size) => printYaml(widget({ size }, { name: `w${size}` }))).join("---\n"),
    };
    expect(projectOf(BY_POLICY + SMALL, files, crd).run("validate", "m.yaml").json.summary).toMatchObject({
      valid: 1,
      invalid: 2,
    });
    const replacing = projectOf(BY_POLICY + SMALL.replace(" }", ", replace: true }"), {}, crd);
    expect(replacing.run("generate")).toMatchObject({ status: 2, found: ["rule-conflict 5"] });
  });

  test.each([
    ["admissionPolicy: { name: ../up }", "policy-name 4"],
    ["admissionPolicy: { actions: [Deny, Warn] }", "config 4"],
    ["admissionPolicy: { actions: [Deny, Deny] }", "config 4"],
    ["rules: [{ path: spec.sise, rule: self > 0 }]", "unknown-path 4"],
    ["rules: [{ path: spec, rule: self.sise > 0 }]", "rule-compile 4"],
    ["rules: [{ path: spec, rule: has(self.size), fieldPath: .sise }]", "invalid-rule 4"],
    ["rules: [{ path: 'spec.names[]', rule: self == oldSelf }]", "invalid-rule 4"],
    ["rules: [{ path: spec.blob, rule: size(self) < 9 }]", "no-translation 4"],
  ])("%s is an error, and nothing is written", (line, found) => {
    const { cwd, run } = projectOf(BY_POLICY + line);
    expect(run("generate")).toMatchObject({ found: [found], first: { severity: "error" } });
    expect(Object.keys(readTree(cwd))).toHaveLength(2);
  });

  test("a rule that nothing would enforce is an error", () => {
    const { run } = projectOf(`crds: crds\nenforcedBy: policy\noutput: { crds: out }\n${SMALL}`);
    expect(run("generate")).toMatchObject({ status: 2, found: ["config 5"] });
  });

  test("so is an output whose CRD the policy would not match", () => {
    const output = (patch) => BY_POLICY.replace("out }", `out, crds: [{ dir: built, patches: [${patch}] }] }`) + SMALL;
    expect(projectOf(output("{ path: spec.size, set: { minimum: 0 } }")).run("generate").found).toEqual([]);
    const renamed = "{ at: spec, set: { group: acme.io } }, { at: metadata, set: { name: widgets.acme.io } }";
    expect(projectOf(output(renamed)).run("generate").found).toEqual(["no-translation 3"]);
  });

  test("a rule that the scale subresource gets around is an error, unless that is accepted", () => {
    const crd = widgetCrd({ v1: SPEC });
    crd.spec.versions[0].subresources = { scale: { specReplicasPath: ".spec.size", statusReplicasPath: ".status.n" } };
    const config = `${BY_POLICY}rules: [{ path: spec, atMostOneOf: [size, key] }]\n`;
    expect(projectOf(config, {}, crd).run("generate").first.message).toContain("scale subresource changes spec.size");
    const { run, cluster } = projectOf(`${config}ignore: [{ code: no-translation }]`, {}, crd);
    expect(run("generate")).toMatchObject({ status: 0, found: [] });
    expect(cluster().send({ verb: "create", object: widget({ size: 1, key: "a" }) }).code).toBe(422);
  });
});

describe("what only a policy can do", () => {
  const UNIQUE = "{ path: spec.names, rule: 'self.all(a, self.exists_one(b, a == b))' }";

  test.each([
    "{ path: metadata.labels, requiredKeys: [team] }",
    "{ path: metadata.annotations, rule: size(self) < 9 }",
    "{ path: metadata.namespace, rule: self != 'default' }",
    "{ path: metadata, rule: has(self.labels) }",
    "{ path: ., rule: has(self.metadata.labels) }",
    UNIQUE,
  ])("%s fails in a CRD, with a hint that is true", (rule) => {
    const { first } = projectOf(`crds: crds\noutput: { crds: out }\nrules: [${rule}]`).run("generate");
    expect(first).toMatchObject({ severity: "error", hint: expect.stringContaining("`enforcedBy: policy`") });
    expect(projectOf(`${BY_POLICY}rules: [${rule}]`).run("generate").status).toBe(0);
  });

  test.each([
    TEAM,
    "rules: [{ path: metadata, rule: \"has(self.labels) && 'team' in self.labels\" }]",
    'rules: [{ path: ., rule: "self.metadata.?labels.team.hasValue()" }]',
  ])("an object from before a required label can be annotated, but not relabelled without it: %s", (rules) => {
    const sent = [
      [widget({}), widget({ size: 1 }, { annotations: { a: "b" }, finalizers: ["a.io/b"] })],
      [widget({}), widget({}, { labels: { a: "b" } })],
      [widget({}, { labels: { a: "b" } }), widget({ size: 1 }, { labels: { a: "b" } })],
      [widget({}, { labels: { team: "a" } }), widget({})],
      [widget({}), widget({}, { labels: { team: "a" } })],
    ];
    const cases = sent.map(([old, object], index) => ({
      name: `${index}`,
      old,
      object,
      ...(index % 2 && { rejected: true }),
    }));
    const { run, cluster } = projectOf(`${BY_POLICY}fixtures: f.yaml\n${rules}`, {
      "f.yaml": printYaml({ tests: cases }),
    });
    expect(run("generate")).toMatchObject({ status: 0, found: [] });
    const codes = sent.map(([old, next]) => cluster(old).send({ verb: "replace", object: next }).code);
    expect(codes).toEqual([200, 422, 200, 422, 200]);
    expect(cluster().send({ verb: "create", object: widget({}) }).code).toBe(422);
  });

  test("a domain may have the object's own labels for a target", () => {
    const { run, cluster } = projectOf(
      `${BY_POLICY}targets: [{ path: metadata.labels }]\ndomains: [{ name: acme.io, labels: [a] }]`,
    );
    expect(run("generate")).toMatchObject({ status: 0, found: [] });
    const codes = ["acme.io/a", "acme.io/b"].map(
      (key) => cluster().send({ verb: "create", object: widget({}, { labels: { [key]: "x" } }) }).code,
    );
    expect(codes).toEqual([201, 422]);
  });

  test("** finds nothing in the metadata", () => {
    const crd = widgetCrd({ v1: object({ namespace: text }) });
    const { run, documents } = projectOf(`${BY_POLICY}${TEAM}  - { path: "**.namespace", rule: self != 'a' }`, {}, crd);
    run("generate");
    expect(documents()[0].spec.validations.map(({ message }) => message.split(":")[0])).toEqual([
      "metadata.labels",
      "metadata.labels",
      "spec.namespace",
    ]);
  });
});

describe("the other commands", () => {
  test("fixtures, coverage and mutants are the same under either enforcer", () => {
    const tests = [
      { name: "small", object: widget({ size: 2 }) },
      { name: "big", object: widget({ size: 3 }), rejected: [{ field: "spec.size", message: "too big" }] },
      { name: "in an output", output: "built", object: widget({ size: 3 }), rejected: true },
    ];
    const [byCrd, byPolicy] = ["crd", "policy"].map((enforcer) => {
      const config = `crds: crds\nfixtures: f.yaml\noutput: { crds: built }\nenforcedBy: ${enforcer}\ntargets: [{ path: spec.key }]\ndeniedLabels: [a]\n${SMALL}  - { path: spec.key, immutable: true }`;
      return projectOf(config, { "f.yaml": printYaml({ tests }) }).run("test");
    });
    expect(byCrd.status).toBe(0);
    expect(byPolicy.json).toEqual(byCrd.json);
  });

  test("validate points at the field, with the config's CRDs or with others", () => {
    const { run } = projectOf(BY_POLICY + SMALL, { "m.yaml": printYaml(widget({ size: 3 })) });
    run("generate");
    for (const args of [["m.yaml"], ["m.yaml", "out"], ["--config", "crdsmith.yaml", "--crds", "crds", "m.yaml"]])
      expect(run("validate", ...args)).toMatchObject({
        status: 1,
        found: ["rule-failed 7"],
        first: { field: "spec.size" },
      });
  });

  test("validate only warns while the policy does", () => {
    const config = `${BY_POLICY}admissionPolicy: { actions: [Warn] }\n${SMALL}`;
    const { run } = projectOf(config, { "m.yaml": printYaml(widget({ size: 3 })) });
    expect(run("validate", "m.yaml")).toMatchObject({ status: 0, found: ["policy-warning 7"] });
  });

  test("validate refuses a list whose items are only together too costly for the policy", () => {
    const rules = `rules: [{ path: "spec.names[]", rule: "self.matches('^(${"a|".repeat(200)}a)*$')" }]`;
    const files = { "m.json": JSON.stringify(widget({ names: Array(1200).fill("a".repeat(100)) })) };
    const { first } = projectOf(BY_POLICY + rules, files).run("validate", "m.json");
    expect(first).toMatchObject({ code: "policy-denied", message: expect.stringContaining("cost limit exceeded") });
  });

  test("a manifest with no namespace is undecided only by a rule that reads it", () => {
    const files = { "m.yaml": printYaml({ ...widget({}), metadata: { name: "w", labels: { team: "a" } } }) };
    expect(projectOf(BY_POLICY + TEAM, files).run("validate", "m.yaml").found).toEqual([]);
    const config = `${BY_POLICY}rules: [{ path: metadata.namespace, rule: self != 'prod' }]`;
    expect(projectOf(config, files).run("validate", "m.yaml").found).toEqual(["policy-undecided 1"]);
  });

  test("a model's validator has the rules", async () => {
    const { cwd, run } = projectOf(BY_POLICY.replace("out }", "out, models: models }") + TEAM);
    run("generate");
    const entry = 'export { validateWidget } from "./example.com/v1/Widget.js";';
    const { validateWidget } = new Function(`${await bundle(readTree(join(cwd, "models")), entry)}; return exported`)();
    expect(validateWidget(widget({}, { labels: { a: "b" } })).causes).toMatchObject([{ field: "metadata.labels" }]);
    expect(validateWidget(widget({}, { labels: { team: "b" } })).ok).toBe(true);
    expect(validateWidget(widget({ size: 1 }, { annotations: { a: "b" } }), { old: widget({}) }).ok).toBe(true);
  });
});
