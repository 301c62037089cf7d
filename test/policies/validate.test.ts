import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { diff } from "../../generator/commands/diff/index.ts";
import { validate } from "../../generator/commands/validate/index.ts";
import { summaryOf } from "../../generator/commands/validate/summary.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { crdsmith, tempProject } from "../support/cli.ts";
import { widgetCrd } from "../support/widgets.ts";
import {
  binding,
  CONFIG_MAP,
  CRD,
  configMap,
  matching,
  namespace,
  ON_CRDS,
  policy,
  rule,
  variables,
  widget,
  yaml,
} from "./support.ts";

const SMALL = "object.spec.size < 5";
const LARGE = widget({ size: 9 });

async function run(others, manifest = LARGE, { config = "{}", old = undefined, ...request } = {}) {
  const files = { "in/crd.yaml": yaml(CRD), "in/p.yaml": yaml(...others), "in/w.yaml": yaml(manifest) };
  const dir = tempProject({ ...files, "crdsmith.yaml": config, "old.yaml": old ? yaml(old) : "" });
  const options = { ...request, config: join(dir, "crdsmith.yaml"), old: old ? [join(dir, "old.yaml")] : [] };
  const result = await validate(nodeHost, [join(dir, "in")], options);
  return { ...result, codes: result.diagnostics.map(({ code }) => code), first: result.diagnostics[0] };
}

const codesOf = async (...args: Parameters<typeof run>) => (await run(...args)).codes;

describe("where policies come from", () => {
  const files = { "crds/w.yaml": yaml(CRD), "house/p.yaml": yaml(policy(SMALL), binding()), "m/w.yaml": yaml(LARGE) };
  test.each([
    ["the input", ["."], {}],
    ["--policies", ["--crds", "crds", "--policies", "house", "m"], {}],
    ["the config", ["m"], { "crdsmith.yaml": "crds: crds\npolicies: house\n" }],
    ["the config and the input at once", ["."], { "crdsmith.yaml": "crds: crds\npolicies: house\n" }],
    ["beside the CRDs", ["--crds", "crds", "--crds", "house", "m"], {}],
  ])("%s", (_, args, more) => {
    const { status, json } = crdsmith(["validate", "--format", "json", ...args], {
      cwd: tempProject({ ...files, ...more }),
    });
    expect(status).toBe(1);
    expect(json.diagnostics).toMatchObject([{ code: "policy-denied", file: "m/w.yaml", line: 7 }]);
    expect(json.diagnostics[0].hint).toMatch(
      /^object.spec.size < 5 is false, where object.spec.size = 9\n.* house\/p.yaml:\d+\.$/,
    );
  });

  test("a slip in the kind of a named policy, or a file without one, stops the run", () => {
    const slip = yaml({ ...policy(SMALL), kind: "ValidatingAdmissionPolicies" });
    for (const text of [slip, "", yaml(LARGE)]) {
      const cwd = tempProject({ ...files, "house/p.yaml": text });
      expect(crdsmith(["validate", "--crds", "crds", "--policies", "house", "m"], { cwd }).status).toBe(2);
    }
  });

  test("a dump from a cluster", async () => {
    const metadata = { name: "p", uid: "1", resourceVersion: "7", generation: 2 };
    const items = [
      { ...policy(SMALL), metadata, status: { typeChecking: {} } },
      { ...binding(), metadata },
    ];
    expect(await codesOf([{ apiVersion: "v1", kind: "List", items }])).toEqual(["policy-denied"]);
  });

  test("two forms of one policy both count", async () => {
    expect(await codesOf([policy(SMALL), policy("true"), binding()])).toEqual(["policy-denied"]);
  });

  test("one that the server refuses, or that is not bound, is named", async () => {
    const refused = await run([policy("self.size < 5"), binding()]);
    expect(refused.diagnostics).toMatchObject([{ code: "policy-invalid", field: "spec.validations[0].expression" }]);
    expect(refused.counts.invalid).toBe(1);
    expect(await codesOf([policy(SMALL), binding({ policyName: "q" })])).toEqual(["policy-unbound", "policy-unbound"]);
  });
});

describe("a denial", () => {
  const ports = widget({ ports: [{ number: 80 }, { number: 22 }], tags: ["a", "b"] });
  test.each([
    [
      "object.spec.ports.all(p, p.number != 22)",
      {},
      "- number: 22",
      "at object.spec.ports[1]: p.number != 22 is false",
    ],
    ["object.spec.tags.all(t, t != 'b')", {}, "- b", "at object.spec.tags[1]"],
    [
      "variables.ok",
      { ports: "object.spec.ports", ok: "variables.ports.all(p, p.number > 50)" },
      "- number: 22",
      "p.number > 50 is false",
    ],
    [
      "object.kind != 'Widget' || variables.size > 1",
      { size: "object.spec.size" },
      "size: 1",
      "where variables.size = 1",
    ],
    ["object.metadata.labels.team == 'a'", {}, "metadata:", 'fails with "no such key: labels"'],
  ])("%s points at its cause", async (expression, named, line, part) => {
    const { first } = await run([policy(expression, { variables: variables(named) }), binding()], ports);
    expect(first.sourceLine.trim()).toBe(line);
    expect(first.hint).toContain(part);
  });

  test("sees defaults and the old object, and cannot be ignored", async () => {
    const fixed = [policy("oldObject == null || object.spec.mode == oldObject.spec.mode"), binding()];
    const config = "ignore: [{ code: policy-denied }]";
    expect(await codesOf(fixed, widget({ mode: "auto" }), { old: widget() })).toEqual([]);
    for (const apply of [undefined, "client", "server"])
      expect(await codesOf(fixed, widget({ mode: "x" }), { old: widget(), config, apply })).toEqual(["policy-denied"]);
  });

  test("Warn warns, and Audit says nothing", async () => {
    const warned = await run([policy(SMALL), binding({ validationActions: ["Warn"] })]);
    expect(warned.diagnostics).toMatchObject([{ code: "policy-warning", severity: "warning", line: 7 }]);
    expect(await codesOf([policy(SMALL), binding({ validationActions: ["Audit"] })])).toEqual([]);
  });
});

describe("what cannot be known", () => {
  const [PASS, DENY, DOUBT] = [[], ["policy-denied"], ["policy-undecided"]];
  test.each([
    ["request.userInfo.username == 'root'", DOUBT],
    ["request.?userInfo.?username.orValue('') != 'x'", DOUBT],
    ["has(request.userInfo.extra)", DOUBT],
    ["!request.userInfo.groups.exists(g, g == 'x')", DOUBT],
    ["!(request.userInfo.username in ['a', 'b'])", DOUBT],
    ["authorizer.requestResource.check('scale').allowed()", DOUBT],
    ["request.options.fieldManager != 'x'", DOUBT],
    ["object.metadata.managedFields.size() > 0", DOUBT],
    ["timestamp(object.metadata.creationTimestamp) < timestamp('2020-01-01T00:00:00Z')", DOUBT],
    ["!object.metadata.uid.startsWith('a')", DOUBT],
    ["namespaceObject.metadata.labels.tier == 'a'", DOUBT],
    ["namespaceObject.metadata.name == 'shop'", PASS],
    ["request.userInfo.username == 'root' || object.spec.size > 5", PASS],
    [`request.userInfo.username == 'root' && ${SMALL}`, DENY],
  ])("%s", async (expression, codes) => {
    expect(await codesOf([policy(expression), binding()])).toEqual(codes);
  });

  test("a dump gives the time of creation", async () => {
    const set = [policy("object.metadata.creationTimestamp.startsWith('2024')"), binding()];
    const since = (year) => ({ old: widget({}, { uid: "u", creationTimestamp: `${year}-05-01T00:00:00Z` }) });
    const olds = [since(2024), since(2025), { old: widget() }];
    expect(await Promise.all(olds.map((old) => codesOf(set, LARGE, old)))).toEqual([PASS, DENY, DOUBT]);
  });

  test("a manifest that a policy denies is not there for its namesake to update", async () => {
    const set = [policy(SMALL, matching({ operations: ["CREATE"] })), binding()];
    expect(await codesOf([...set, LARGE, LARGE], widget())).toEqual([...DENY, ...DENY]);
    expect(await codesOf([...set, widget(), LARGE], widget())).toEqual(PASS);
  });

  test("a CRD upgrades its namesake in the file for a policy too", async () => {
    const set = [policy("oldObject == null", ON_CRDS), binding()];
    expect([await codesOf([...set, CRD]), await codesOf([...set, CRD, CRD])]).toEqual([PASS, DENY]);
  });

  test.each([
    ["shop", ["prod"], DENY],
    [undefined, ["prod"], DENY],
    [undefined, ["test"], PASS],
    ["prod", ["test"], PASS],
    ["shop", ["test", "prod"], DENY],
    [undefined, ["test", undefined], DOUBT],
  ])("a manifest in %s is judged where its overlays put it: %j", async (written, overlays, codes) => {
    const kustomization = (more) => yaml({ kind: "Kustomization", ...more });
    const files = Object.fromEntries(
      overlays.map((namespace, at) => [
        `o${at}/kustomization.yaml`,
        kustomization({ namespace, resources: ["../base"] }),
      ]),
    );
    const dir = tempProject({
      ...files,
      "base/kustomization.yaml": kustomization({ resources: ["w.yaml"] }),
      "base/w.yaml": yaml(widget({}, { namespace: written })),
      "p.yaml": yaml(CRD, policy("request.namespace != 'prod'"), binding()),
    });
    expect((await validate(nodeHost, [dir], {})).diagnostics.map(({ code }) => code)).toEqual(codes);
  });

  test("a match condition in doubt matters only to a manifest that fails", async () => {
    const matchConditions = variables({ user: "request.userInfo.username != 'root'" });
    const set = [policy(SMALL, { matchConditions }), binding()];
    expect([await codesOf(set), await codesOf(set, widget())]).toEqual([DOUBT, PASS]);
  });

  test("ignore accepts the doubt", async () => {
    const config = "ignore: [{ code: policy-undecided, kinds: [Widget] }]";
    const { codes, counts } = await run([policy("request.userInfo.uid == ''"), binding()], LARGE, { config });
    expect([codes, counts.valid]).toEqual([PASS, 1]);
  });

  test("a Namespace's labels", async () => {
    const set = [policy(SMALL, matching({}, { namespaceSelector: { matchLabels: { tier: "prod" } } })), binding()];
    const [prod, other] = [namespace("shop", { tier: "prod" }), namespace("shop")];
    expect(await codesOf(set)).toEqual(DOUBT);
    expect(await codesOf(set, widget())).toEqual(PASS);
    expect(await codesOf([...set, prod])).toEqual(DENY);
    expect(await codesOf([...set, other])).toEqual(PASS);
    expect(await codesOf([...set, other, prod])).toEqual(DOUBT);
  });

  test("a namespace that the manifest does not name", async () => {
    const unnamed = widget({ size: 9 }, { namespace: undefined });
    const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": "prod" } };
    const byName = [policy(SMALL, matching({}, { namespaceSelector })), binding()];
    expect([await codesOf(byName), await codesOf(byName, unnamed)]).toEqual([PASS, DOUBT]);
    expect(await codesOf([...byName, namespace("default")], unnamed)).toEqual(PASS);
    expect(await codesOf([policy("object.metadata.namespace != 'prod'"), binding()], unnamed)).toEqual(DOUBT);
  });

  test("a parameter", async () => {
    const bound = (paramRef) => [
      policy("object.spec.size <= int(params.data.max)", { paramKind: CONFIG_MAP }),
      binding({ paramRef: { ...paramRef, parameterNotFoundAction: "Allow" } }),
    ];
    const set = bound({ name: "limits" });
    expect((await run(set)).first.message).toContain(
      'ConfigMap "limits" in the namespace "shop", which the input lacks',
    );
    expect(await codesOf([...set, configMap({ max: "9" })])).toEqual(PASS);
    expect(await codesOf([...set, configMap({ max: "8" })])).toEqual(DENY);
    expect(await codesOf([...set, configMap({ max: "9" }, { namespace: "other" })])).toEqual(DOUBT);
    const forms = [configMap({ max: "9" }), configMap({ max: "8" }), configMap({ max: "9" }, { name: "b" })];
    expect(await codesOf([...bound({ selector: {} }), ...forms])).toEqual(DOUBT);
  });

  test("a validation that fails whatever the parameter is, if its lack denies too", async () => {
    const set = (parameterNotFoundAction: string) => [
      policy(SMALL, { paramKind: CONFIG_MAP }),
      binding({ paramRef: { name: "limits", parameterNotFoundAction } }),
    ];
    expect([await codesOf(set("Deny")), await codesOf(set("Allow"))]).toEqual([DENY, DOUBT]);
    expect([await codesOf(set("Deny"), widget()), await codesOf(set("Allow"), widget())]).toEqual([DOUBT, PASS]);
  });

  test("a custom resource as a parameter has its defaults", async () => {
    const type = { apiVersion: "example.com/v1", kind: "Limit" };
    const crd = widgetCrd({ v1: { type: "object", properties: { max: { type: "integer", default: 3 } } } }, "Limit");
    const set = [
      policy("object.spec.size <= params.spec.max", { paramKind: type }),
      binding({ paramRef: { name: "l", parameterNotFoundAction: "Deny" } }),
    ];
    const limit = { ...type, metadata: { name: "l", namespace: "shop" }, spec: {} };
    expect([await codesOf([...set, crd, limit]), await codesOf(set)]).toEqual([DENY, DOUBT]);
  });

  test.each([
    ["object.spec.note != 'secret'", DOUBT],
    ["!('b' in object.spec.tags)", DOUBT],
    ["object.spec.tags != ['a', 'b']", DOUBT],
    ["{'x': 'secret'} != object.spec.free", DOUBT],
    ["object.spec.size > 5", PASS],
    [SMALL, DENY],
  ])("placeholders under %s", async (expression, codes) => {
    const manifest = widget({ size: 9, note: "${NOTE}", tags: ["a", "${TAG}"], free: { x: "${X}" } });
    expect(await codesOf([policy(expression), binding()], manifest, { placeholders: "unknown" })).toEqual(codes);
  });

  test("the summary names the policies that were not run on built-in kinds", async () => {
    const rules = matching({ apiGroups: ["", "networking.k8s.io"], resources: ["configmaps", "networkpolicies"] });
    const network = { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata: { name: "n" } };
    const result = await run([policy("false", rules), binding(), configMap({}), network, namespace("shop")]);
    expect(result.codes).toEqual([]);
    expect(summaryOf(result)).toContain("policies not run on built-in kinds: p (1 ConfigMap, 1 NetworkPolicy)");
  });

  test("a webhook gets one warning, if it matches a kind that was judged", async () => {
    const hooks = (...rules) => ({
      ...{
        apiVersion: "admissionregistration.k8s.io/v1",
        kind: "MutatingWebhookConfiguration",
        metadata: { name: "m" },
      },
      webhooks: rules.map((one, index) => ({ name: `h${index}.example.com`, rules: [one] })),
    });
    expect(await codesOf([hooks(rule(), rule({ resources: ["*"] }))])).toEqual(["admission-not-run"]);
    expect(await codesOf([hooks(rule({ resources: ["gadgets"] }), rule({ operations: ["DELETE"] }))])).toEqual([]);
  });
});

describe("a policy on CRDs", () => {
  const edition = (number: string) => ({ ...CRD, metadata: { ...CRD.metadata, labels: { edition: number } } });
  const NO_ROLLBACK = "oldObject == null || object.metadata.labels.edition >= oldObject.metadata.labels.edition";

  test("validate runs it on the CRD as the server fills it in", async () => {
    expect(await codesOf([policy("object.spec.names.listKind == 'WidgetList'", ON_CRDS), binding()])).toEqual([]);
    expect(await codesOf([policy("object.spec.scope == 'Cluster'", ON_CRDS), binding()])).toEqual(["policy-denied"]);
    const upgrade = [policy("oldObject == null", ON_CRDS), binding()];
    expect([await codesOf(upgrade), await codesOf(upgrade, LARGE, { old: CRD })]).toEqual([[], ["policy-denied"]]);
  });

  async function effects(old, next) {
    const dir = tempProject({ "old.yaml": yaml(...old), "new.yaml": yaml(...next), "crdsmith.yaml": "{}" });
    const [from, to, config] = ["old", "new", "crdsmith"].map((name) => join(dir, `${name}.yaml`));
    return (await diff(nodeHost, from, to, { config })).changes.flatMap(({ effect, code }) => (code ? effect : []));
  }

  test("diff runs the old side's", async () => {
    const guard = [policy(NO_ROLLBACK, ON_CRDS), binding()];
    expect(await effects([edition("2"), ...guard], [edition("1")])).toEqual(["breaking"]);
    expect(await effects([edition("2"), ...guard], [edition("3")])).toEqual([]);
    expect(await effects([edition("2")], [edition("1"), ...guard])).toEqual([]);
    const byUser = [policy("request.userInfo.username == 'root'", ON_CRDS), binding()];
    expect(await effects([edition("2"), ...byUser], [edition("3")])).toEqual(["unknown"]);
  });
});
