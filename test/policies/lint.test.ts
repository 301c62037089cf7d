import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lint } from "../../generator/commands/lint/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { tempProject } from "../support/cli.ts";
import { widgetCrd } from "../support/widgets.ts";
import { binding, CONFIG_MAP, CRD, matching, ON_CRDS, policy, SPEC, variables, yaml } from "./support.ts";

const ON_CREATE = matching({ operations: ["CREATE"] });

async function run(documents, named = [], config = "{}") {
  const files = { "in.yaml": yaml(...documents), "named.yaml": yaml(...named), "crd.yaml": yaml(CRD) };
  const dir = tempProject({ ...files, "crdsmith.yaml": config });
  const policies = named.length > 0 ? [join(dir, "named.yaml")] : [];
  return (await lint(nodeHost, [join(dir, "in.yaml")], { policies, config: join(dir, "crdsmith.yaml") })).diagnostics;
}

/** The messages of one code. */
async function said(code: string, validations, spec = {}, others = [CRD]) {
  const diagnostics = await run([policy(validations, spec), binding(), ...others]);
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return diagnostics.flatMap((one) => (one.code === `policy-${code}` ? one.message : [])).join("\n");
}

const expectSaid = (text: string, part: string) => (part ? expect(text).toContain(part) : expect(text).toBe(""));

test("a sound policy has no finding", async () => {
  const sound = policy("object.spec.size < 5 && object.spec.mode != 'x' && object.metadata.name != 'x'", ON_CREATE);
  expect(await run([CRD, sound, binding()])).toEqual([]);
});

test.each([
  ["object.spec.szie < 5", 'Widget has no field "szie" in spec; did you mean "size"?'],
  ["!has(oldObject.spec.mdoe)", 'did you mean "mode"?'],
  ["object.?spec.?nope.orValue(1) == 1", 'no field "nope"'],
  ["object.spec.read__dash__only == true", 'write ["read-only"]'],
  ["object.metadata.lables.size() > 0", 'did you mean "labels"?'],
  ["variables.ports.all(p, p.nmber > 0)", 'no field "nmber" in spec.ports[]'],
  ["object.spec['read-only'] == object.spec.free.any.thing && object.metadata.labels.team == 'a'", ""],
])("the fields of %s", async (expression, part) => {
  const named = variables({ ports: "has(object.spec.ports) ? object.spec.ports : []" });
  expectSaid(await said("unknown-field", expression, { variables: named }), part);
});

test("a field is known if one of the matched kinds has it, and parameters have theirs", async () => {
  const gadget = widgetCrd({ v1: { type: "object", properties: { weight: { type: "integer" } } } }, "Gadget");
  const both = matching({ resources: ["*"] });
  expect(await said("unknown-field", "has(object.spec.weight) || has(object.spec.size)", both, [CRD, gadget])).toBe("");
  const paramKind = { apiVersion: "example.com/v1", kind: "Gadget" };
  expect(await said("unknown-field", "params.spec.wieght > 0", { paramKind }, [CRD, gadget])).toContain(
    "Gadget has no",
  );
});

test.each([
  ["object.spec.note != 'x'", {}, "the optional object.spec.note"],
  ["'team' in object.metadata.labels", {}, "the optional object.metadata.labels"],
  ["variables.n != 'x'", { variables: variables({ n: "object.spec.note" }) }, "the optional object.spec.note"],
  ["object.spec.note != 'x'", { failurePolicy: "Ignore" }, "passes unchecked"],
  ["!has(object.spec.ports) || object.spec.ports.all(p, p.name != '')", {}, "the optional p.name"],
  ["object.spec.size >= oldObject.spec.size", {}, "oldObject is null"],
  ["object.spec.size > 0", matching({ operations: ["*"] }), "DELETE, where object is null"],
  ["oldObject == null || object.spec.size >= oldObject.spec.size", {}, ""],
  ["request.operation != 'UPDATE' || object.spec.size >= oldObject.spec.size", {}, ""],
  ["!has(object.spec.note) || object.spec.note != 'x'", {}, ""],
  ["object.spec.?note.orValue('') != 'x'", {}, ""],
  ["!variables.set || object.spec.note != 'x'", { variables: variables({ set: "has(object.spec.note)" }) }, ""],
  ["object.spec.note != 'x'", { matchConditions: variables({ set: "has(object.spec.note)" }) }, ""],
])("the guards of %s, with %j", async (expression, spec, part) => {
  expectSaid(await said("unguarded-field", expression, spec), part);
});

test.each([
  [{ apiGroups: ["exmaple.com"] }, 'did you mean "example.com"?'],
  [{ resources: ["Widget"] }, 'did you mean "widgets"?'],
  [{ resources: ["widgets", "gadgets"] }, '"gadgets" in example.com'],
  [{ apiVersions: ["v2"] }, "served only as v1"],
  [{ resources: ["widgets/status"] }, 'no subresource "status"'],
  [{ scope: "Cluster" }, "operations and scope"],
  [{ apiGroups: ["apps"], resources: ["deployments"] }, ""],
  [{ apiGroups: ["*"], resources: ["*"] }, ""],
])("the rule %j", async (more, part) => {
  expectSaid(await said("matches-nothing", "true", matching(more)), part);
});

test("a binding that leaves nothing, or none at all", async () => {
  const codes = async (...documents) => (await run([CRD, ...documents])).map(({ code }) => code);
  const elsewhere = binding({ matchResources: matching({ resources: ["gadgets"] }).matchConstraints });
  expect(await codes(policy("true"), elsewhere)).toEqual(["policy-matches-nothing"]);
  expect(await codes(policy("true"))).toEqual(["policy-unbound"]);
});

describe("a way around", () => {
  const scaled = structuredClone(CRD);
  scaled.spec.versions[0].subresources = {
    scale: { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" },
  };
  const COUNT = "object.spec.?replicas.orValue(0) < 5";

  test("the scale subresource", async () => {
    expect(await said("bypassed", COUNT, {}, [scaled])).toContain("spec.replicas of Widget");
    expect(await said("bypassed", "oldObject == null || object.spec == oldObject.spec", {}, [scaled])).not.toBe("");
    expect(await said("bypassed", "object != null && has(object.spec.note)", {}, [scaled])).toBe("");
    expect(await said("bypassed", COUNT, matching({ resources: ["widgets", "widgets/scale"] }), [scaled])).toBe("");
    const second = [policy(COUNT, matching({ resources: ["widgets/scale"] }), "q"), binding({}, "q")];
    expect(await said("bypassed", COUNT, {}, [scaled, ...second])).toBe("");
  });

  test("another version", async () => {
    const crds = [widgetCrd({ v1: SPEC, v2: SPEC })];
    const only = (matchPolicy: string) => matching({ apiVersions: ["v1"] }, { matchPolicy });
    expect(await said("bypassed", COUNT, only("Exact"), crds)).toContain("example.com/v2");
    expect(await said("bypassed", COUNT, only("Equivalent"), crds)).toBe("");
  });
});

test.each([
  ["object.spec.size < 5", {}, true],
  ["oldObject == null || object.spec.size > oldObject.spec.size", {}, true],
  ["object.spec.size < 5 && (oldObject == null || object.spec.mode == oldObject.spec.mode)", {}, true],
  ["object.spec.size < 5", { matchConditions: variables({ auto: "object.spec.mode == 'auto'" }) }, true],
  ["!has(params.data) || object.spec.size < 5", { paramKind: CONFIG_MAP }, true],
  ["object.spec.size < 5", ON_CREATE, false],
  ["request.userInfo.username == 'controller' || object.spec.size < 5", {}, false],
  ["oldObject == null || object.spec.size >= oldObject.spec.size", {}, false],
  ["object.spec.size < 5 || (oldObject != null && object.spec.size == oldObject.spec.size)", {}, false],
  ["has(object.metadata.deletionTimestamp) || object.spec.size < 5", {}, false],
  ["request.operation == 'UPDATE' || object.spec.size < 5", {}, false],
  ["object.spec.size < 5", { matchConditions: variables({ live: "!has(object.metadata.deletionTimestamp)" }) }, false],
  [
    "object.spec.size < 5",
    { matchConditions: variables({ new: "oldObject == null || object.spec != oldObject.spec" }) },
    false,
  ],
])("whether %s, with %j, keeps a finalizer", async (expression, spec, blocks) => {
  expect((await said("blocks-deletion", expression, spec)) !== "").toBe(blocks);
});

test("a policy on CRDs is run only from --policies", async () => {
  const guard = [policy("object.spec.scope == 'Cluster'", ON_CRDS), binding()];
  expect(await run([CRD, ...guard])).toEqual([]);
  expect(await run([CRD], guard)).toMatchObject([{ code: "policy-denied", sourceLine: "  scope: Namespaced" }]);
});

test("without a CRD among the files, the config's are used, and ignore goes by their kind", async () => {
  const documents = [policy("has(object.spec.szie)", ON_CREATE), binding()];
  expect(await run(documents, [], "crds: crd.yaml")).toMatchObject([{ code: "policy-unknown-field" }]);
  expect(await run(documents, [], "crds: crd.yaml\nignore: [{ code: policy-unknown-field, kinds: [Widget] }]")).toEqual(
    [],
  );
});
