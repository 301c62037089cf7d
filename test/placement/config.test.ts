import { describe, expect, test } from "vitest";
import { parseConfig } from "../../generator/config/parse.ts";
import { buildAffinity } from "../../generator/placement/index.ts";
import { expr, faultsOf, PREFERRED, REQUIRED, term } from "./support.ts";

const HEAD = `domains:
  - name: cloud.io
    labels: [family, old, { name: cpu, type: integer }, { name: tier, values: [gold, tin], except: [NodeOverlay] }]
deniedLabels: [agentpool, cloud.io/old, { name: pool, except: [NodeClaim] }]
placement:
`;
const LINE = 8;
const withEntry = (entry, name = "web") => `${HEAD}  workloads:\n    ${name}:\n      - { ${entry} }\n`;
const withPolicy = (policy) =>
  `${HEAD}  policies:\n    - { name: first, require: { key: a, operator: Exists } }\n    - { ${policy} }\n`;
const hard = (rest) => withEntry(`affinityType: Hard, ${rest}`);
const REQUIRE = "require: { key: a, operator: Exists }";

test.each([
  { given: withEntry("affinityType: hard, key: a, op: Exists"), want: 'did you mean "Hard"?' },
  { given: withEntry("affinityType: Soft, key: a, op: Exists, weight: 0"), want: "at least 1" },
  { given: withEntry("affinityType: Soft, key: a, op: Exists, weight: 101"), want: "at most 100" },
  { given: withEntry("affinityType: Soft, key: a, op: Exists, weight: 1.5"), want: "a whole number" },
  { given: withEntry("affinityType: Hard, key: a, op: Is", "__proto__"), want: "must be one of" },
  { given: hard("key: a, op: Exists, weight: 2"), want: "takes no weight" },
  { given: hard("key: a, op: Equals, values: [b]"), want: "must be one of In, NotIn" },
  { given: hard("key: a, operator: Exists"), want: 'unknown key "operator"' },
  { given: hard("key: a"), want: "needs `key` and `op`" },
  { given: hard("all: []"), want: "cannot be empty" },
  { given: hard("key: a, all: [{ key: a, op: Exists }]"), want: "not both" },
  { given: hard("all: [{ key: a, op: Exists }, { key: a, op: NotIn }]"), want: "NotIn needs at least one value" },
  { given: hard("key: a, op: Exists, values: [b]"), want: "Exists takes no values" },
  { given: hard("key: a, op: Gt, values: [1, 2]"), want: "exactly one value" },
  { given: hard("key: a, op: Lt, values: [1.5]"), want: "needs an integer" },
  { given: hard("key: a, op: Gt, values: [-1]"), want: "needs an integer" },
  { given: hard("key: a, op: Gt, values: [9223372036854775808]"), want: "needs an integer" },
  { given: hard("key: a, op: In, values: [a b]"), want: "not a valid label value" },
  { given: hard("key: a/b/c, op: Exists"), want: "not a valid label key" },
  { given: hard("key: cloud.io/famly, op: Exists"), want: 'did you mean "cloud.io/family"?' },
  { given: hard("key: sub.cloud.io/family, op: Exists"), want: "does not allow" },
  { given: hard("key: cloud.io/old, op: Exists"), want: "is denied" },
  { given: hard("key: cloud.io/cpu, op: In, values: [many]"), want: "is no integer" },
  { given: hard("key: cloud.io/tier, op: NotIn, values: [golden]"), want: 'did you mean "gold"?' },
  { given: hard("key: cloud.io/tier, op: Gt, values: [1]"), want: "compares integers" },
  { given: withPolicy("name: second"), want: "require is required" },
  { given: withPolicy(`name: first, ${REQUIRE}`), want: 'duplicate policy "first", first on line 7' },
  { given: withPolicy(`name: ../up, ${REQUIRE}`), want: "not a valid policy name" },
  { given: withPolicy(`name: ${"a".repeat(64)}, ${REQUIRE}`), want: "not a valid policy name" },
  { given: withPolicy(`name: p, ${REQUIRE}, when: { annotations: { "a*": b } }`), want: "not a valid annotation key" },
  { given: withPolicy(`name: p, ${REQUIRE}, unless: { namespaces: [kube-*] }`), want: "no namespace can have" },
  { given: withPolicy(`name: p, ${REQUIRE}, when: { namespaces: [] }`), want: "cannot be empty" },
  { given: withPolicy(`name: p, ${REQUIRE}, unless: { labels: { a: "b*" } }`), want: "not a valid label value" },
  {
    given: withPolicy(`name: p, ${REQUIRE}, alongside: { key: cloud.io/x, operator: Exists }`),
    want: "does not allow",
  },
])("an error at its line: $want", ({ given, want }) => {
  expect(faultsOf(() => parseConfig("crdsmith.yaml", given))).toMatchObject([
    { severity: "error", line: LINE, message: expect.stringContaining(want) },
  ]);
});

test.each([
  { given: hard("key: cloud.io/tier, op: In, values: [tin]"), want: [] },
  { given: hard("key: cloud.io/family, op: Gt, values: [4]"), want: [] },
  { given: hard("key: pool, op: Exists, values: []"), want: [] },
  { given: withPolicy(`name: p, ${REQUIRE}, when: { annotations: { Example.com/a: false } }`), want: [] },
  { given: hard("key: agentpool, op: Exists"), want: ["denied-label"] },
  { given: withEntry("affinityType: Soft, key: a, op: Exists", "Web"), want: ["workload-name"] },
])("accepted with the warnings $want (%#)", ({ given, want }) => {
  expect(parseConfig("crdsmith.yaml", given).diagnostics.map(({ code }) => code)).toEqual(want);
});

describe("buildAffinity", () => {
  test("gives each entry a term of its own", () => {
    const affinity = buildAffinity([
      { affinityType: "Hard", key: "a", op: "In", values: ["x"] },
      { affinityType: "Soft", key: "b", op: "Exists", values: [] },
      {
        affinityType: "Hard",
        all: [
          { key: "c", op: "Gt", values: ["1"] },
          { key: "d", op: "DoesNotExist" },
        ],
      },
    ]);
    expect(affinity).toStrictEqual({
      nodeAffinity: {
        [REQUIRED]: {
          nodeSelectorTerms: [term(expr("a", "In", "x")), term(expr("c", "Gt", "1"), expr("d", "DoesNotExist"))],
        },
        [PREFERRED]: [{ weight: 1, preference: term(expr("b", "Exists")) }],
      },
    });
  });

  test("gives no constraint for no entries", () => {
    expect(buildAffinity([])).toEqual({});
  });

  test.each([
    { given: { affinityType: "Firm", key: "a", op: "Exists" }, want: "entries[0].affinityType must be one of" },
    { given: { affinityType: "Hard", key: "a", op: "In", values: [] }, want: "entries[0].values: In needs" },
    { given: { affinityType: "Hard", key: "cloud.io/x", op: "Exists" }, want: "entries[0].key: the domain" },
  ])("throws $want", ({ given, want }) => {
    expect(() => buildAffinity([given], { domains: [{ name: "cloud.io", labels: ["y"] }] })).toThrow(want);
  });
});
