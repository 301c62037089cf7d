import { expect, test } from "vitest";
import { createValidator, diffCrds, lintCrds } from "../../generator/index.ts";
import * as runtime from "../../generator/runtime.ts";
import { crdsmith, tempProject } from "../support/cli.ts";
import { binding, CONFIG_MAP, CRD, configMap, ON_CRDS, policy, widget, yaml } from "./support.ts";

const SMALL = [policy({ expression: "object.spec.size < 5", message: "too large" }), binding()];
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test("a validator runs the policies among its objects", () => {
  const { validate } = createValidator([...SMALL, CRD]);
  expect(validate(widget()).ok).toBe(true);
  for (const options of [{}, { old: widget() }, { old: widget(), apply: "server" }])
    expect(validate(widget({ size: 9 }), options).causes).toMatchObject([{ message: /denied request: too large$/ }]);
});

test("it reads a parameter among them, and gives no verdict without it", () => {
  const limited = [
    policy("object.spec.size <= int(params.data.most)", { paramKind: CONFIG_MAP }),
    binding({ paramRef: { name: "limits", namespace: "shop", parameterNotFoundAction: "Allow" } }),
  ];
  const { validate } = createValidator([CRD, ...limited, configMap({ most: "3" })]);
  expect([3, 4].map((size) => validate(widget({ size })).ok)).toEqual([true, false]);
  expect(createValidator([CRD, ...limited]).validate(widget()).causes).toMatchObject([{ reason: "Unknowable" }]);
});

test("a policy that it would not run is thrown, unless it is about other kinds", () => {
  expect(() => createValidator([CRD, SMALL[0]])).toThrow(/^ValidatingAdmissionPolicy p: no binding names/);
  expect(() => createValidator([CRD, policy("1 +"), binding()])).toThrow(/p: spec.validations\[0\].expression: /);
  expect(() => runtime.createValidator([CRD, ...SMALL])).toThrow(/runs no ValidatingAdmissionPolicy/);
  expect(createValidator([CRD, policy("false", ON_CRDS)]).validate(widget()).ok).toBe(true);
});

test("lintCrds checks a policy against the CRDs", () => {
  const { diagnostics } = lintCrds([CRD, policy("object.spec.sise < 5")]);
  expect(codesOf({ diagnostics })).toEqual(expect.arrayContaining(["policy-unbound", "policy-unknown-field"]));
  for (const { object } of diagnostics) expect(object).toEqual({ kind: "ValidatingAdmissionPolicy", name: "p" });
});

test("diffCrds runs the old side's policies on CRDs, and names those on objects", () => {
  const labelled = { ...CRD, metadata: { ...CRD.metadata, labels: { channel: "dev" } } };
  const guard = [policy("!has(object.metadata.labels)", ON_CRDS), binding()];
  expect(diffCrds([CRD, ...guard], [labelled])).toMatchObject({
    changes: [{ effect: "breaking", check: "upgrade" }, { effect: "compatible" }],
    diagnostics: [],
  });
  expect(codesOf(diffCrds([CRD], [CRD, ...SMALL]))).toEqual(["admission-not-run"]);
});

test.each([
  ["new", [], ["admission-not-run"]],
  ["changed", [policy("object.spec.size < 9"), binding()], ["admission-not-run"]],
  ["newly enforced", [SMALL[0], binding({ validationActions: ["Warn"] })], ["admission-not-run"]],
  ["unchanged", SMALL, []],
])("the diff command, on a policy that is %s", (_, before, codes) => {
  const cwd = tempProject({ "old.yaml": yaml(CRD, ...before), "new.yaml": yaml(CRD, ...SMALL) });
  expect(codesOf(crdsmith(["diff", "old.yaml", "new.yaml", "--format", "json"], { cwd }).json)).toEqual(codes);
});
