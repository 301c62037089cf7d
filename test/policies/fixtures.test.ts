import { join } from "node:path";
import { expect, test } from "vitest";
import { testProject } from "../../generator/commands/test/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { project } from "../support/widgets.ts";
import { binding, CRD, matching, namespace, ON_CRDS, policy, widget, yaml } from "./support.ts";

const SMALL = policy({ expression: "object.spec.size < 5", message: "too large" });
const LARGE = widget({ size: 9 });
const CONFIG = "crds: crds\nfixtures: fx\npolicies: house\noutput: { crds: out }\n";

function projectOf(house, cases, { config = "", beside = [], plain = [] } = {}) {
  const tests = cases.map((one, index) => ({ name: `case ${index}`, ...one }));
  return project(CONFIG + config, {
    "crds/w.yaml": yaml(CRD, ...beside),
    "house/p.yaml": yaml(...house),
    "fx/a.yaml": yaml({ tests }, ...plain),
  });
}

const generated = async (...args: Parameters<typeof projectOf>) => (await projectOf(...args).run()).diagnostics;
const codesOf = async (...args: Parameters<typeof projectOf>) => (await generated(...args)).map(({ code }) => code);

test("a fixture is refused by a policy, and may expect that", async () => {
  const [denial] = await generated([SMALL, binding()], [{ object: LARGE }]);
  expect(denial).toMatchObject({ code: "policy-denied", sourceLine: expect.stringContaining("size: 9") });
  expect(denial.hint).toMatch(/where object.spec.size = 9\n.*house\/p.yaml:\d+/);
  const cases = [
    { object: LARGE, rejected: [{ message: "too large" }] },
    { object: widget(), vary: { path: "spec.size", accepted: [4], rejected: [5] } },
    { object: widget(), steps: [{ set: { "spec.size": 7 }, rejected: true }, { set: { "spec.size": 2 } }] },
  ];
  expect(await codesOf([SMALL, binding()], cases)).toEqual([]);
});

test("a policy may stand beside the CRDs or among the fixtures", async () => {
  for (const place of ["beside", "plain"])
    expect(await codesOf([namespace("shop")], [{ object: LARGE }], { [place]: [SMALL, binding()] })).toEqual([
      "policy-denied",
    ]);
});

test("a warning is told, unless it is expected", async () => {
  const house = [SMALL, binding({ validationActions: ["Warn"] })];
  expect(await codesOf(house, [{ object: LARGE }])).toEqual(["policy-warning"]);
  expect(await codesOf(house, [{ object: LARGE, warnings: ["policy-warning"] }])).toEqual([]);
});

test("an undecided policy proves neither verdict, and ignore takes the object for accepted", async () => {
  const house = [policy("request.userInfo.username == 'root'"), binding()];
  const config = "ignore: [{ code: policy-undecided, kinds: [Widget] }]";
  expect(await codesOf(house, [{ object: LARGE }])).toEqual(["policy-undecided"]);
  expect(await codesOf(house, [{ object: LARGE, rejected: true }])).toEqual(["policy-undecided"]);
  expect(await codesOf(house, [{ object: LARGE, steps: [{ set: { "spec.size": 2 } }] }], { config })).toEqual([]);
  expect(await codesOf(house, [{ object: LARGE, rejected: true }], { config })).toEqual(["missing-cause"]);
});

test("a policy on CRDs never stops generate, and one that the server refuses does", async () => {
  const guard = [policy("false", ON_CRDS, "guard"), binding({}, "guard")];
  expect(await codesOf(guard, [{ object: LARGE }], { beside: guard })).toEqual([]);
  expect(await codesOf([policy("self.size < 5"), binding()], [{ object: LARGE }])).toEqual(["policy-invalid"]);
});

test("an earlier copy of the generated policy is not run", async () => {
  const config =
    "enforcedBy: policy\nadmissionPolicy: { name: p }\nrules: [{ kinds: [Widget], path: spec.size, rule: self < 10 }]";
  const files = { "crds/w.yaml": yaml(CRD), "house/p.yaml": yaml(SMALL, binding()), "fx/a.yaml": yaml(LARGE) };
  const { run } = project(CONFIG.replace("crds: out", "policies: out") + config, files);
  expect((await run()).diagnostics).toEqual([]);
});

test("coverage counts the validations that a fixture can reach", async () => {
  const house = [
    policy(["object.spec.size < 5", "object.spec.size > 0"]),
    binding(),
    policy("false", matching({ operations: ["DELETE"] }), "keep"),
    binding({}, "keep"),
  ];
  const { dir, read } = projectOf(house, [{ object: widget() }, { object: LARGE, rejected: true }]);
  const options = { config: join(dir, "crdsmith.yaml"), lcov: join(dir, "lcov.info"), minCoverage: 100 };
  const { diagnostics, results } = await testProject(nodeHost, options);
  expect(results.coverage).toEqual({ rules: 2, passed: 2, failed: 1, both: 1 });
  expect(diagnostics).toMatchObject([
    { message: 'no fixture makes the validation "object.spec.size > 0" of the policy p fail' },
    { code: "min-coverage" },
  ]);
  expect(read("lcov.info")).toMatch(/p.yaml\n(?:BRDA.*\n){4}BRF:4\nBRH:3\n/);
});
