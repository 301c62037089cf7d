import { describe, expect, test } from "vitest";
import { validate } from "../../generator/commands/validate/index.ts";
import { intersection } from "../../generator/karpenter/requirements.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { crdsmith, tempProject } from "../support/cli.ts";
import { RULES, widgetCrd } from "../support/widgets.ts";

const OPEN = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const TEXT = { type: "string", maxLength: 316 };
const [ARCH, CAPACITY, TYPE] = ["kubernetes.io/arch", "karpenter.sh/capacity-type", "node.kubernetes.io/instance-type"];
const [AWS, AUTO] = ["karpenter.k8s.aws", "eks.amazonaws.com"];
const need = (key, operator, values?, minValues?) => ({ key, operator, values, minValues });

function crd(kind: string, specs: object) {
  const made = widgetCrd(specs, kind);
  made.metadata.name = `${made.spec.names.plural}.karpenter.sh`;
  Object.assign(made.spec, { group: "karpenter.sh", scope: "Cluster" });
  return made;
}

function claimCrd({ key = "true", value = "true", operators = ["Gte", "Lte"], versions = ["v1"] } = {}) {
  const properties = {
    key: { ...TEXT, [RULES]: [{ rule: key }] },
    operator: { type: "string", enum: ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", ...operators] },
    values: { type: "array", maxItems: 600, items: { ...TEXT, [RULES]: [{ rule: value }] } },
    minValues: { type: "integer" },
  };
  const spec = {
    ...OPEN,
    properties: { requirements: { type: "array", maxItems: 20, items: { type: "object", properties } } },
  };
  return crd("NodeClaim", Object.fromEntries(versions.map((version) => [version, spec])));
}

const pool = ({ name = "p", group = AWS, className = "c", requirements = [], replicas, ...metadata } = {}) => ({
  ...{ apiVersion: "karpenter.sh/v1", kind: "NodePool", metadata: { name } },
  spec: {
    replicas,
    template: { metadata, spec: { nodeClassRef: { group, kind: "EC2NodeClass", name: className }, requirements } },
  },
});

const yaml = (objects) => objects.map((one) => printYaml(JSON.parse(JSON.stringify(one)))).join("---\n");

async function run(folders: Record<string, object[]>, crds = [], options = {}) {
  const files = Object.entries(folders).map(([folder, objects]) => [`m/${folder}/x.yaml`, yaml(objects)]);
  const all = [crd("NodePool", { v1: OPEN }), crd("NodeOverlay", { v1: OPEN }), ...crds];
  const dir = tempProject({ "crds.yaml": yaml(all), "crdsmith.yaml": "{}", ...Object.fromEntries(files) });
  const request = { crds: [`${dir}/crds.yaml`], config: `${dir}/crdsmith.yaml`, ...options };
  return validate(nodeHost, [`${dir}/m`], request);
}

describe("the NodeClaim of a pool", () => {
  const labels = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`l${at}`, "a"]));
  const CLASS_DENIED = `!self.startsWith("${AWS}/")`;
  const SPEC = "spec.template.spec";

  test.each([
    { given: { name: "n".repeat(63), labels: labels(96) }, want: [] },
    { given: { name: "n".repeat(64) }, want: ["metadata.name"] },
    { given: { className: "n".repeat(64) }, want: [`${SPEC}.nodeClassRef.name`] },
    { given: { labels: labels(97) }, want: [`${SPEC}.requirements`] },
    { given: { labels: labels(98), replicas: 1 }, want: [] },
    { given: { labels: labels(96), requirements: [need("l0", "Exists"), need(CAPACITY, "In", ["spot"])] }, want: [] },
    {
      given: { labels: labels(95), requirements: [need("n", "Gt", ["1"]), need("n", "Lt", ["9"])] },
      want: [`${SPEC}.requirements`],
    },
    { given: { annotations: { "a b": "c" } }, want: ["spec.template.metadata.annotations"] },
    { given: { labels: labels(17) }, claims: {}, want: [`${SPEC}.requirements`] },
    { given: { labels: { team: "a" } }, claims: { key: "self != 'team'" }, want: ["spec.template.metadata.labels"] },
    { given: {}, claims: { key: CLASS_DENIED, versions: ["v1", "v1beta1"] }, want: [] },
    { given: { requirements: [need("n", "Gt", ["0"])] }, claims: { operators: [] }, want: [] },
    { given: {}, claims: { value: "!self.startsWith('type') && self != 'spot'" }, want: [] },
    {
      given: { requirements: [need(TYPE, "In", ["huge"])] },
      claims: { value: "self != 'huge'" },
      want: [`${SPEC}.requirements[0]`],
    },
  ])("%#: $want", async ({ given, claims, want }) => {
    const { diagnostics } = await run({ a: [pool(given)] }, claims ? [claimCrd(claims)] : []);
    expect(diagnostics.map(({ code, field }) => `${code} ${field}`)).toEqual(
      want.map((field) => expect.stringContaining(`claim-refused ${field}`)),
    );
  });

  test("is judged for a fixture too", () => {
    const files = {
      "crds.yaml": yaml([crd("NodePool", { v1: OPEN })]),
      "crdsmith.yaml": "crds: crds.yaml\nfixtures: fx",
    };
    const cwd = tempProject({ ...files, "fx/a.yaml": yaml([pool({ name: "n".repeat(64) })]) });
    const { status, json } = crdsmith(["generate", "--format", "json"], { cwd });
    expect([status, json.diagnostics]).toMatchObject([1, [{ code: "claim-refused" }]]);
  });

  test("draws a warning if the CRD lacks the class's label, which not every release sets", async () => {
    const { diagnostics } = await run({ a: [pool()] }, [claimCrd({ key: CLASS_DENIED })]);
    expect(diagnostics).toMatchObject([{ severity: "warning", code: "claim-refused", field: `${SPEC}.nodeClassRef` }]);
  });

  test.each([
    { given: [need("k", "In", ["a", "b", "a", "c"]), need("k", "NotIn", ["c"])], want: [need("k", "In", ["a", "b"])] },
    { given: [need("k", "Exists", [], 2), need("k", "NotIn", ["c"])], want: [need("k", "NotIn", ["c"], 2)] },
    { given: [need("k", "In", ["1", "5"]), need("k", "Gt", ["1"])], want: [need("k", "In", ["5"])] },
    { given: [need("k", "NotIn", ["a"]), need("k", "DoesNotExist")], want: [need("k", "DoesNotExist")] },
    {
      given: [need("k", "Gt", ["3"]), need("k", "Gte", ["2"]), need("k", "Lt", ["9"])],
      want: [need("k", "Gte", ["4"]), need("k", "Lte", ["8"])],
    },
  ])("joins the requirements on one key, %#", ({ given, want }) => {
    expect(intersection("k", given, true)).toEqual(want);
  });
});

test.each([
  { group: AUTO, key: `${AWS}/instance-family`, want: `did you mean "${AUTO}/instance-family"` },
  { group: AWS, key: `${AUTO}/instance-cpu`, want: "a label of EKS Auto Mode" },
  { group: AWS, key: "karpenter.azure.com/sku-name", want: "a label of the Azure provider" },
  { group: AUTO, key: `${AUTO}/instance-generaton`, want: `did you mean "${AUTO}/instance-generation"` },
  { group: AWS, key: "kubernetes.io/arc", want: `did you mean "${ARCH}"` },
  { group: AUTO, key: `${AUTO}/instance-family` },
  { group: AUTO, key: `${AUTO}/instance-tenancy` },
  { group: AWS, key: `${AUTO}/nodegroup` },
  { group: AWS, key: "node.kubernetes.io/instance-category" },
])("the key $key in a pool of $group", async ({ group, key, want }) => {
  const { diagnostics } = await run({ a: [pool({ group, requirements: [need(key, "Exists")] })] });
  const warning = { severity: "warning", code: "unknown-label-key", message: expect.stringContaining(want ?? "") };
  expect(diagnostics).toMatchObject(want ? [warning] : []);
});

describe("overlays", () => {
  const overlay = (name, spec, ...requirements) => ({
    ...{ apiVersion: "karpenter.sh/v1", kind: "NodeOverlay", metadata: { name } },
    spec: { ...spec, requirements },
  });
  const [PRICE, FUSE, DONGLE] = [{ price: "1" }, { capacity: { "x.io/fuse": 1 } }, { capacity: { "x.io/dongle": 1 } }];
  const is = (key, ...values) => need(key, "In", values);
  const said = ({ diagnostics }) => diagnostics.map(({ severity, object }) => `${severity} ${object.name}`);

  test.each([
    { given: [overlay("a", PRICE), overlay("b", { priceAdjustment: "+1", weight: 0 })], want: ["error a"] },
    { given: [overlay("a", PRICE), overlay("b", { ...PRICE, weight: 1 })], want: [] },
    { given: [overlay("a", PRICE), overlay("b", FUSE), overlay("c", DONGLE)], want: [] },
    { given: [overlay("a", PRICE), overlay("a", PRICE)], want: [] },
    { given: [overlay("a", PRICE, is(ARCH, "arm64")), overlay("b", PRICE, is(ARCH, "amd64"))], want: [] },
    { given: [overlay("a", PRICE, is(TYPE, "x", "y")), overlay("b", PRICE, is(TYPE, "y", "z"))], want: ["error a"] },
    { given: [overlay("a", PRICE, is(ARCH, "arm64")), overlay("b", PRICE, is(TYPE, "x"))], want: ["warning a"] },
    { given: [overlay("a", PRICE, is(ARCH, "arm64")), overlay("b", PRICE, is(CAPACITY, "spot"))], want: ["error a"] },
    { given: [overlay("a", PRICE, is(CAPACITY, "on-demand")), overlay("b", PRICE, is(CAPACITY, "spot"))], want: [] },
    {
      given: [overlay("a", FUSE, is(CAPACITY, "on-demand")), overlay("b", FUSE, is(CAPACITY, "spot"))],
      want: ["error a"],
    },
    { given: [overlay("a", FUSE), overlay("b", DONGLE), overlay("c", FUSE)], want: [] },
    {
      given: [overlay("a", PRICE, is(TYPE, "x")), overlay("b", PRICE), overlay("c", PRICE, is(TYPE, "y"))],
      want: ["error b"],
    },
    { given: [overlay("a", PRICE), overlay("b", PRICE, need("k", "In", []))], want: ["error b"] },
  ])("%#: $want", async ({ given, want }) => {
    const result = await run({ a: given });
    expect(said(result)).toEqual(want);
    expect(result.counts.invalid).toBe(want.filter((one) => one.startsWith("error")).length);
  });

  test("may be for different clusters in different folders", async () => {
    expect(said(await run({ one: [overlay("a", PRICE)], two: [overlay("b", PRICE)] }))).toEqual(["warning a"]);
  });

  test("are left alone while a placeholder may stand for anything", async () => {
    const given = ["a", "b"].map((name) => overlay(name, PRICE, is(TYPE, "<TYPE>")));
    expect(said(await run({ a: given }, [], { placeholders: "unknown" })).join()).not.toContain("error");
  });
});

test.each([
  { given: { name: "<NAME>", requirements: [need(CAPACITY, "In", ["Spot"])] }, want: ["karpenter-refuses"] },
  { given: { name: "n".repeat(64), labels: { team: "<TEAM>" } }, want: ["claim-refused"] },
  { given: { requirements: [need(CAPACITY, "In", ["<TYPE>"]), need("a b", "Exists")] }, want: ["karpenter-refuses"] },
  { given: { requirements: [need(CAPACITY, "In", ["Spot", "<TYPE>"]), need("a", "Gt", ["<N>"])] }, want: [] },
  { given: { labels: { team: "<TEAM>", "<KEY>": "a" }, requirements: [need("team", "In", ["web"])] }, want: [] },
  { given: { group: "<GROUP>", requirements: [need(`${AWS}/instance-cpu`, "Exists")] }, want: [] },
])("a placeholder hides only the findings that may rest on it: %#", async ({ given, want }) => {
  const { diagnostics } = await run({ a: [pool(given)] }, [], { placeholders: "unknown" });
  expect(diagnostics.map(({ code }) => code)).toEqual(want);
});
