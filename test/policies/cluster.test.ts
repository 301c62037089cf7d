import { describe, expect, test } from "vitest";
import { createCluster } from "../../generator/cluster/index.ts";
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
  SPEC,
  variables,
  widget,
} from "./support.ts";

// The expected answers are in the words of kube-apiserver 1.34.3.

function clusterWith(objects, crd = CRD) {
  const cluster = createCluster();
  for (const object of [crd, ...objects]) expect(cluster.send({ verb: "create", object }).code).toBe(201);
  return (object = widget(), verb = "create", more = {}) => {
    const { code, causes, warnings } = cluster.send({ verb, object, ...more });
    return {
      code,
      warnings,
      said: causes.map(({ message }) => message.replace(/^.*? denied request: /, "")).join("\n"),
    };
  };
}

const answer = (validations, spec = {}, object = widget()) =>
  clusterWith([policy(validations, spec), binding()])(object);
const WARN = binding({ validationActions: ["Warn"] });

test.each([
  ["object.spec.mode == 'auto' && object.metadata.generation == 1", ""],
  ["object.spec.size == 1.0 && oldObject == null && !has(oldObject.spec)", ""],
  ["request.operation == 'CREATE' && request.resource.resource == 'widgets' && !has(request.subResource)", ""],
  ["namespaceObject.metadata.labels == {'kubernetes.io/metadata.name': 'shop'}", ""],
  ["object.metadata.managedFields[0].manager == 'client'", ""],
  ["  object.spec.size > 1\n", "failed expression: object.spec.size > 1"],
  ["object.spec.note == ''", "expression 'object.spec.note == ''' resulted in error: no such key: note"],
  ["size(oldObject) > 0", "expression 'size(oldObject) > 0' resulted in error: no such overload: size"],
])("%j", (expression, said) => {
  expect(answer(expression)).toMatchObject({ code: said ? 422 : 201, said });
});

test.each([
  [{ reason: "Forbidden", message: " no " }, 403, "no"],
  [{ reason: "RequestEntityTooLarge", messageExpression: "'is ' + object.spec.mode" }, 413, "is auto"],
  [{ message: "plain", messageExpression: "string(object.spec.note)" }, 422, "plain"],
  [{ messageExpression: "'a\\nb'" }, 422, "failed expression: false"],
])("the first denial gives the code and the words: %j", (more, code, said) => {
  expect(answer([{ expression: "false", ...more }, "1 == 2"])).toMatchObject({ code, said });
});

test("variables are worked out only if they are read", () => {
  const spec = { variables: variables({ bad: "1 / 0", next: "object.spec.size + 1" }) };
  expect(answer("variables.next == 2", spec).code).toBe(201);
  expect(answer("variables.bad == 2", spec).said).toContain(
    'composited variable "bad" fails to evaluate: division by zero',
  );
});

test("a false condition outweighs one that fails, and Ignore lets an error pass", () => {
  const failing = { note: "object.spec.note == ''" };
  expect(answer("false", { matchConditions: variables({ ...failing, no: "false" }) }).code).toBe(201);
  expect(answer("true", { matchConditions: variables(failing) }).said).toContain("no such key: note");
  expect(answer("false", { matchConditions: variables(failing), failurePolicy: "Ignore" }).code).toBe(201);
  expect(answer(["object.spec.note == ''", "false"], { failurePolicy: "Ignore" }).said).toBe(
    "failed expression: false",
  );
});

test("each expression has a cost limit, and all of them share a budget", () => {
  const heavy = "object.spec.tags.all(a, object.spec.tags.all(b, a != ''))";
  const tagged = (length: number) => widget({ tags: Array.from({ length }, (_, index) => `t${index}`) });
  expect(answer(heavy, {}, tagged(400)).code).toBe(201);
  expect(answer(heavy, {}, tagged(600)).said).toContain("actual cost limit exceeded");
  expect(answer(Array(20).fill(heavy), {}, tagged(400)).said).toContain("running out of cost budget");
});

test("a warning with a line break is lost, and many are cut short", () => {
  const lead = "Validation failed for ValidatingAdmissionPolicy 'p' with binding 'p': ";
  const warned = (validations) => clusterWith([policy(validations), WARN])().warnings;
  expect(warned(["false ||\n false", "false"])).toEqual([`${lead}failed expression: false`]);
  const long = Array.from({ length: 14 }, (_, index) => ({
    expression: "false",
    message: `${index}`.padEnd(300, "é"),
  }));
  expect(warned(long).map(({ length }) => length)).toEqual(Array(14).fill(256));
});

test("what only a real cluster knows gets neither verdict", () => {
  expect(answer("request.userInfo.username == 'a'").code).toBe(501);
  expect(answer(["authorizer.path('/').check('get').allowed()", "false"]).code).toBe(422);
});

describe("matching", () => {
  test("an object selector looks at the old object too", () => {
    const match = matching({ operations: ["UPDATE"] }, { objectSelector: { matchLabels: { team: "a" } } });
    const send = clusterWith([policy("false", match), binding()]);
    expect(send(widget({}, { labels: { team: "a" } })).code).toBe(201);
    expect(send(widget(), "replace").code).toBe(422);
  });

  test("a namespace selector, and an exclusion by name", () => {
    const matchResources = {
      namespaceSelector: { matchLabels: { tier: "prod" } },
      excludeResourceRules: [rule({ resourceNames: ["free"] })],
    };
    const send = clusterWith([namespace("shop", { tier: "prod" }), policy("false"), binding({ matchResources })]);
    const codes = [{}, { name: "free" }, { namespace: "lab" }].map((metadata) => send(widget({}, metadata)).code);
    expect(codes).toEqual([422, 201, 201]);
  });

  test("another version is seen as the matched one, unless the match is exact", () => {
    const codeOf = (matchPolicy: string) => {
      const match = matching({ apiVersions: ["v1"] }, { matchPolicy });
      const send = clusterWith(
        [policy("object.apiVersion.endsWith('v2')", match), binding()],
        widgetCrd({ v1: SPEC, v2: SPEC }),
      );
      return send({ ...widget(), apiVersion: "example.com/v2" }).code;
    };
    expect([codeOf("Equivalent"), codeOf("Exact")]).toEqual([422, 201]);
  });

  test("a delete has only the old object", () => {
    const send = clusterWith([
      policy("object != null || oldObject.spec.size > 1", matching({ operations: ["*"] })),
      binding(),
    ]);
    expect([send().code, send(widget(), "delete").code]).toEqual([201, 422]);
  });

  test("a CRD is seen with its defaults", () => {
    const send = clusterWith([
      policy("object.spec.conversion.strategy == 'None' && object.status.acceptedNames.kind == ''", ON_CRDS),
      binding(),
    ]);
    expect([send(widgetCrd(undefined, "Gadget")).code, send(CRD, "replace").code]).toEqual([201, 422]);
  });
});

test.each([
  [{ name: "limits", parameterNotFoundAction: "Deny" }, ""],
  [{ selector: {}, parameterNotFoundAction: "Deny" }, "failed expression"],
  [{ name: "absent", parameterNotFoundAction: "Allow" }, ""],
  [{ name: "limits", namespace: "lab", parameterNotFoundAction: "Deny" }, "no params found"],
  [undefined, "no such key: data"],
])("parameters by %j", (paramRef, part) => {
  const maps = [configMap({ max: "3" }), configMap({ max: "0" }, { name: "strict" })];
  const set = [policy("object.spec.size <= int(params.data.max)", { paramKind: CONFIG_MAP }), binding({ paramRef })];
  const { code, said } = clusterWith([...maps, ...set])();
  expect([code, said.includes(part)]).toEqual([part ? 422 : 201, true]);
});

test.each([
  [policy("object.spec.on"), "spec.validations[0].expression", "must evaluate to bool but got dyn"],
  [policy("params == null"), "spec.validations[0].expression", "undeclared reference to 'params'"],
  [policy({ expression: "true", message: "a\nb" }), "spec.validations[0].message", "must not contain line breaks"],
  [
    policy("true", { variables: variables({ "a-b": "1" }) }),
    "spec.variables[0].name",
    "must be a valid CEL identifier",
  ],
  [
    policy("true", matching({ resources: ["*", "widgets"] })),
    "spec.matchConstraints.resourceRules[0].resources",
    "'*' is present",
  ],
  [binding({ validationActions: ["Deny", "Warn"] }), "spec.validationActions", "both Deny and Warn"],
  [binding({ paramRef: { name: "a" } }), "spec.paramRef.parameterNotFoundAction", "Required value"],
])("the server refuses number %#", (object, field, part) => {
  const { code, causes } = createCluster().send({ verb: "create", object });
  expect([code, causes]).toMatchObject([422, [{ field, message: expect.stringContaining(part) }]]);
});
