import { expect, it } from "vitest";
import { PolicySet } from "../../generator/cluster/policies/set.ts";
import { CrdModel } from "../../generator/crd/model.ts";
import { proveKeys } from "../../generator/prove/all-keys.ts";
import { prove } from "../../generator/prove/proof.ts";
import { crdWith, crdWithSpec, generated, object } from "../inject/named/support.ts";

const KEY = { type: "string", maxLength: 316 };
const requirements = { type: "array", maxItems: 9, items: object({ key: KEY }) };
const labels = { type: "object", maxProperties: 9, additionalProperties: KEY };
const template = object({ metadata: object({ labels }), spec: object({ requirements }) });
const crds = [
  crdWith(object({ spec: object({ template }) }), "NodePool"),
  crdWith(object({ spec: object({ requirements }) }), "NodeClaim"),
];
const domains = [{ name: "acme.io", labels: ["cpu"] }];
const onClaim = { kinds: ["NodeClaim"], path: "spec.requirements[].key" };
const onPoolLabels = { kinds: ["NodePool"], path: "spec.template.metadata.labels" };
const notCpu = { items: { properties: { key: { enum: ["acme.io/cpu"] } } } };
const values = { type: "array", maxItems: 9, items: KEY };
const asRequirement = {
  ...onClaim,
  path: "spec.requirements[]",
  set: { properties: { key: KEY, operator: KEY, values } },
};
const keysOf = (subject) => proveKeys(subject, prove(subject));
const EXCEEDS = "error pool-exceeds-claim";

it.each([
  { name: "the default targets", given: {}, want: [] },
  { name: "targets on the pool alone", given: { targets: [onPoolLabels] }, want: [] },
  { name: "a pool field that targets lacks", given: { targets: [onClaim, onPoolLabels] }, want: [EXCEEDS] },
  { name: "no target on the pool", given: { targets: [onClaim] }, want: [EXCEEDS, EXCEEDS] },
  { name: "a rule that adds nothing", given: { rules: [{ ...onClaim, rule: "self != 'acme.io/x'" }] }, want: [] },
  { name: "a rule on the claim", given: { rules: [{ ...onClaim, rule: "self != 'zone'" }] }, want: [EXCEEDS, EXCEEDS] },
  {
    name: "a rule above the claim's key",
    given: { rules: [{ ...onClaim, path: "spec.requirements", rule: "self.all(x, x.key != 'zone')" }] },
    want: [EXCEEDS, EXCEEDS],
  },
  {
    name: "a rule above the claim's key that no key is found to fail",
    given: { rules: [{ ...onClaim, path: "spec.requirements", rule: "self.all(x, x.key.lowerAscii() != '-')" }] },
    want: ["warning not-proved", "warning not-proved"],
  },
  {
    name: "a named rule on the claim's key",
    given: {
      rules: [{ ...onClaim, path: "spec.requirements", confinedTo: { zone: ["a"] } }],
      patches: [asRequirement],
    },
    want: ["warning not-proved", "warning not-proved"],
  },
  { name: "an immutable claim", given: { rules: [{ ...onClaim, path: "spec", immutable: true }] }, want: [] },
  {
    name: "a keyword above the claim's key",
    given: { patches: [{ ...onClaim, path: "spec", set: { not: { properties: { requirements: notCpu } } } }] },
    want: [EXCEEDS, EXCEEDS],
  },
  {
    name: "a pattern on the claim",
    given: { patches: [{ ...onClaim, set: { pattern: "^[^A-Z]*$" } }] },
    want: [EXCEEDS, EXCEEDS],
  },
])("pools and claims, with $name", ({ given, want }) => {
  const { poolsFitClaims, diagnostics } = keysOf(generated(crds, { domains, ...given }));
  expect(diagnostics.map(({ severity, code }) => `${severity} ${code}`)).toEqual(want);
  expect(poolsFitClaims).toBe(want.length === 0);
});

it.each([
  ["r.key != 'acme.io/cpu'", "Deny", [EXCEEDS, EXCEEDS]],
  ["size(r.key) != 0", "Deny", ["warning not-proved", "warning not-proved"]],
  ["r.key != 'acme.io/cpu'", "Warn", []],
])("pools and claims, with a policy on claims that wants %s or else will %s", (test, action, want) => {
  const head = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "p" } };
  const rule = { apiGroups: ["example.com"], apiVersions: ["*"], operations: ["CREATE"], resources: ["nodeclaims"] };
  const validations = [{ expression: `object.spec.requirements.all(r, ${test})` }];
  const documents = [
    { ...head, kind: "ValidatingAdmissionPolicy", spec: { matchConstraints: { resourceRules: [rule] }, validations } },
    { ...head, kind: "ValidatingAdmissionPolicyBinding", spec: { policyName: "p", validationActions: [action] } },
  ].map((value) => ({ value, locate: () => ({}) }));
  const subject = generated(crds, { domains });
  const policies = new PolicySet(
    documents,
    subject.crds.map((crd) => new CrdModel(crd)),
    subject.config.kubernetes,
  );
  expect(keysOf({ ...subject, policies }).diagnostics.map(({ severity, code }) => `${severity} ${code}`)).toEqual(want);
});

it("a label rule that the server never runs is not proved", () => {
  const crd = crdWithSpec({ "x-kubernetes-preserve-unknown-fields": true, properties: { key: KEY } });
  const subject = generated(crd, { domains, targets: [{ path: "spec.key" }] });
  expect(keysOf(subject)).toMatchObject({ proved: 0, refuted: 1 });
  expect(prove(subject)).toMatchObject({ diagnostics: [{ code: "not-proved" }], summary: "0 fixtures passed" });
});

it("a listed label that a rule above refuses by its fieldPath gets a warning", () => {
  const rules = [
    { ...onClaim, path: "spec.requirements[]", rule: "self.?key.orValue('') != 'acme.io/cpu'", fieldPath: ".key" },
  ];
  expect(prove(generated(crds, { domains, rules })).diagnostics).toMatchObject([{ code: "label-refused" }]);
});

it("holds an output's own patches to the proof", () => {
  const keysWith = (patch) => {
    const subject = generated(structuredClone(crds), { domains });
    const [, claim] = subject.crds;
    const written = structuredClone(claim);
    patch(written.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.requirements.items.properties.key);
    return keysOf({
      ...subject,
      outputs: [{ dir: "out", crds: [{ generated: claim, written, changesSchema: true }] }],
    });
  };
  expect(keysWith((key) => Object.assign(key, { maxLength: 400 }))).toMatchObject({ proved: 3, poolsFitClaims: true });
  const refusal = { code: "pool-exceeds-claim", message: expect.stringContaining("(in the output out)") };
  expect(keysWith((key) => Object.assign(key, { maxLength: 100 }))).toMatchObject({
    poolsFitClaims: false,
    diagnostics: [refusal, refusal],
  });
  const widened = keysWith((key) => (key["x-kubernetes-validations"][0].rule += ' || self == "acme.io/secret"'));
  expect(widened).toMatchObject({ proved: 2, tested: 1 });
});
