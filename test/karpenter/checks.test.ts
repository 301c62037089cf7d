import fc from "fast-check";
import { expect, test } from "vitest";
import { createKarpenterCheck } from "../../generator/karpenter/checks.ts";
import { canSatisfy, satisfies } from "../../generator/karpenter/requirements.ts";
import { scheduleError } from "../../generator/karpenter/schedule.ts";
import { RULES, widgetCrd } from "../support/widgets.ts";

const AWS = "karpenter.k8s.aws";
const AZURE = "karpenter.azure.com";
const CAPACITY = "karpenter.sh/capacity-type";

function check(kind: string, spec: object, { domains = [], rule = "true" } = {}) {
  const crd = widgetCrd({ v1: { type: "object", [RULES]: [{ rule }] } }, kind);
  crd.spec.group = "karpenter.sh";
  const warnings = createKarpenterCheck(crd, domains, () => [])({ value: { spec }, locate: () => ({}) });
  return warnings.map(({ code, field }) => `${code} ${field.replace(/^spec\.(?:template\.\w+\.)?/, "")}`);
}

const need = (key, operator, values?, minValues?) => ({ key, operator, values, minValues });
const pool = ({ group = AWS, labels = {}, ...spec }) => ({
  template: { metadata: { labels }, spec: { nodeClassRef: { group }, ...spec } },
});
const refused = (field: string) => [`karpenter-refuses ${field}`];
const contradictory = (index: number) => [`contradictory-requirements requirements[${index}]`];

test.each([
  { given: [need(CAPACITY, "In", ["spot", "reserved"], 2)], want: [] },
  { given: [need(CAPACITY, "In", ["ondemand"])], want: refused("requirements[0].values[0]") },
  { given: [need(CAPACITY, "In", ["spot", "ondemand"])], want: ["unknown-label-value requirements[0].values[1]"] },
  { given: [need(CAPACITY, "NotIn", ["Spot"])], want: ["unknown-label-value requirements[0].values[0]"] },
  { given: [need(CAPACITY, "In", ["spot", "ondemand"], 2)], want: refused("requirements[0].minValues") },
  { given: [need(CAPACITY, "In", ["reserved"])], group: AZURE, want: refused("requirements[0].values[0]") },
  { given: [need(`${AWS}/instance-tenancy`, "In", ["shared"])], want: refused("requirements[0].values[0]") },
  { given: [need(`${AWS}/instance-famly`, "Exists")], want: refused("requirements[0].key") },
  { given: [need(`${AWS}/instance-famly`, "Exists")], group: "other.example.org", want: [] },
  { given: [need("x.karpenter.sh/a", "Exists")], want: refused("requirements[0].key") },
  { given: [need("notkarpenter.sh/a", "Exists"), need("karpenter.sh", "Exists")], want: [] },
  { given: [need("kubernetes.io/hostname", "Exists")], want: refused("requirements[0].key") },
  { given: [need("karpenter.sh/nodepool", "Exists")], want: refused("requirements[0].key") },
  { given: [need("a b", "Exists")], want: refused("requirements[0].key") },
  { given: [need("a", "In", ["m5.*"])], want: refused("requirements[0].values[0]") },
  { given: [need("a", "In", [])], want: refused("requirements[0].values") },
  { given: [need("a", "NotIn", [])], want: [] },
  { given: [need("a", "Near")], want: refused("requirements[0].operator") },
  { given: [need("a", "Gte", ["1.5"])], want: refused("requirements[0].values") },
  { given: [need("a", "Gt", ["2"]), need("a", "Lt", ["4"])], want: [] },
  { given: [need("a", "Gt", ["2"]), need("a", "Lt", ["3"])], want: contradictory(1) },
  { given: [need("a", "Exists"), need("a", "DoesNotExist")], want: contradictory(1) },
  { given: [need("a", "NotIn", ["x"]), need("a", "DoesNotExist")], want: [] },
  { given: [need("a", "In", ["x", "y"], 2), need("a", "NotIn", ["y"])], want: contradictory(1) },
  { given: [need("a", "In", ["x", "x"], 2)], want: contradictory(0) },
  { given: [need("a", "Exists", undefined, 50)], want: [] },
  { given: [need(CAPACITY, "NotIn", ["spot", "on-demand", "reserved"])], want: contradictory(0) },
  {
    given: [need("kubernetes.io/arch", "In", ["arm64"]), need("beta.kubernetes.io/arch", "In", ["amd64"])],
    want: contradictory(1),
  },
])("requirements %#: $want", ({ given, group, want }) => {
  expect(check("NodePool", pool({ group, requirements: given }))).toEqual(want);
});

const taint = (key, effect = "NoSchedule", value?) => ({ key, effect, value });

test.each([
  { given: { taints: [taint("a"), taint("a", "NoExecute", "b/c")] }, want: [] },
  { given: { taints: [taint("a")], startupTaints: [taint("a")] }, want: refused("startupTaints[0].key") },
  { given: { taints: [taint("a".repeat(64))] }, want: refused("taints[0].key") },
  { given: { taints: [taint("a", "NoSchedule", "b c")] }, want: refused("taints[0].value") },
  { given: { taints: [taint("a", "Never")] }, want: refused("taints[0].effect") },
  { given: { labels: { "cost center": "a" } }, want: refused("labels.cost center") },
  { given: { labels: { [CAPACITY]: "cheap" } }, want: [`unknown-label-value labels.${CAPACITY}`] },
  { given: { labels: { team: "a" }, requirements: [need("team", "In", ["b"])] }, want: contradictory(0) },
])("taints and labels %#: $want", ({ given, want }) => expect(check("NodePool", pool(given))).toEqual(want));

test("a provider's label that the config or the CRD names is taken on trust, but not the node class's", () => {
  const wanting = (name: string) => pool({ requirements: [need(`${AWS}/${name}`, "Exists")] });
  const domains = [{ labels: [{ key: `${AWS}/new` }, { key: `${AWS}/ec2nodeclass` }] }];
  expect(check("NodePool", wanting("new"), { domains })).toEqual([]);
  expect(check("NodePool", wanting("new"), { rule: `self in ["${AWS}/new"]` })).toEqual([]);
  expect(check("NodePool", wanting("ec2nodeclass"), { domains })).toEqual(refused("requirements[0].key"));
});

test.each([
  { given: { requirements: [need("karpenter.sh/nodepool", "In", ["a"])], capacity: { "a.io/b": 1 } }, want: [] },
  { given: { requirements: [need("a", "NotIn", [])] }, want: refused("requirements[0].values") },
  { given: { capacity: { "vpc.amazonaws.com/efa": 1 } }, want: refused("capacity.vpc.amazonaws.com/efa") },
])("an overlay %#: $want", ({ given, want }) => expect(check("NodeOverlay", given)).toEqual(want));

test("a budget's schedule", () => {
  const disruption = { budgets: [{ nodes: "1" }, { schedule: "@daily" }, { schedule: "0 9 * * 7" }] };
  expect(check("NodePool", { disruption })).toEqual(["budget-schedule disruption.budgets[2].schedule"]);
});

test.each(["0 9 * * Mon-FRI", "*/15 0-23/2 ? jan,dec 0", " 5/10  1, 31 12 6 ", "@midnight", "@every 1h30m"])(
  "the schedule %s parses",
  (given) => expect(scheduleError(given)).toBeUndefined(),
);

test.each([
  { given: "0 0 9 * * *", want: "has 6" },
  { given: "60 * * * *", want: "no minute" },
  { given: "0 0 0 * *", want: "no day of the month" },
  { given: "0 0 L * *", want: "no day of the month" },
  { given: "0 0 * * monday", want: "no day of the week" },
  { given: "0 22-6 * * *", want: "ends before" },
  { given: "*/0 * * * *", want: "step" },
  { given: "1-2-3 * * * *", want: "no minute" },
  { given: "CRON_TZ=UTC 0 9 * * *", want: "time zone" },
  { given: "@dailyy", want: "none of" },
])("the schedule $given does not", ({ given, want }) => expect(scheduleError(given)).toContain(want));

test("canSatisfy agrees with trying every value", () => {
  const named = fc.constantFrom("0", "1", "2", "5", "x");
  const requirement = fc.oneof(
    fc.record({ operator: fc.constantFrom("In", "NotIn"), values: fc.array(named, { maxLength: 4 }) }),
    fc.record({ operator: fc.constantFrom("Gt", "Gte", "Lt", "Lte"), values: fc.tuple(fc.nat(6).map(String)) }),
    fc.record({ operator: fc.constantFrom("Exists", "DoesNotExist") }),
  );
  const every = ["x", ...Array.from({ length: 30 }, (_, number) => String(number))];
  const property = fc.property(
    fc.array(requirement, { maxLength: 4 }),
    fc.integer({ min: 1, max: 4 }),
    (all, wanted) => {
      const fitting = every.filter((value) => all.every((one) => satisfies(value, one)));
      expect(canSatisfy({ canBeAbsent: false }, all, wanted)).toBe(fitting.length >= wanted);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
