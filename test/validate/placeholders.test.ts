import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { envsubst, SubstitutionError } from "../../generator/commands/validate/envsubst.ts";
import { validate } from "../../generator/commands/validate/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { crdsmith, tempProject } from "../support/cli.ts";
import { RULES, SPEC, widget, widgetYaml } from "../support/widgets.ts";

const CRD = widgetYaml({
  v1: {
    ...SPEC,
    properties: {
      ...SPEC.properties,
      size: { type: "integer", maximum: 9 },
      zone: { type: "string", [RULES]: [{ rule: "self == oldSelf" }] },
      token: { type: "string", pattern: "^t-" },
      mark: { type: "string", maxLength: 1 },
      owner: { type: "object", required: ["team"], properties: { team: { type: "string" } } },
      hosts: {
        type: "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["ip"],
        items: {
          type: "object",
          required: ["ip"],
          properties: { ip: { type: "string", format: "ipv4" }, note: { type: "string" } },
        },
      },
    },
    [RULES]: [{ rule: "!has(self.size) || self.size != 7" }],
  },
});
const OFF = "w\n  annotations: { kustomize.toolkit.fluxcd.io/substitute: disabled }";
const configMap = (name: string, rest: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}\n`;

async function run(text: string, placeholders, env = {}, old = "") {
  const dir = tempProject({ "crd.yaml": CRD, "m.yaml": text, "old.yaml": old, "crdsmith.yaml": "{}" });
  const [crd, manifest, olds, config] = ["crd", "m", "old", "crdsmith"].map((name) => join(dir, `${name}.yaml`));
  const host = { ...nodeHost, variable: (name) => env[name] };
  const result = await validate(host, [manifest], { crds: [crd], old: old ? [olds] : [], config, placeholders });
  return { ...result, codes: result.diagnostics.map(({ code }) => code) };
}

describe("envsubst", () => {
  const variables = (name: string) => ({ A: "eu/west.1.prod", N: "3" })[name] ?? "";

  test.each([
    ["$A $(A) $ $$ $${A} $$${N}", "$A $(A) $ $ ${A} $3"],
    ["${X:=a} ${X:-b} ${X=c} ${N:=d} ${X:=} ${X:=e${N}f} ${N:+g}", "a b c 3  e3f 3"],
    ["${A%[a-z]}", "eu/west.1.prod"],
    ["${#A} ${A^} ${A^^} ${A,,}", "14 Eu/west.1.prod EU/WEST.1.PROD eu/west.1.prod"],
    ["${A:3} ${A:3:4} ${A:${N}:1} ${A:99} ${A:x}", "west.1.prod west w  eu/west.1.prod"],
    [
      "${A#*.} ${A##*.} ${A%.*} ${A%%.*} ${A#[d-f]?} ${A%x}",
      "1.prod prod eu/west.1 eu/west /west.1.prod eu/west.1.prod",
    ],
    [
      "${A/./-} ${A//./} ${A/\\//$&} ${A/#eu/us} ${A/%prod/}",
      "eu/west-1.prod eu/west1prod eu$&west.1.prod us/west.1.prod eu/west.1.prod",
    ],
  ])("%s", (text, want) => expect(envsubst(text, variables)).toBe(want));

  test.each(["${", "${}", "${A", "${A:=b", "${a.b}", "${A-b}", "${ A }", "${A/b}", "${X:=".repeat(5000)])(
    "fails, %#",
    (text) => expect(() => envsubst(text, variables)).toThrow(SubstitutionError),
  );
});

describe("env", () => {
  test.each([
    [widget("size: ${N}"), { N: "3" }, []],
    [widget("size: ${N}"), { N: "7" }, ["rule-failed"]],
    [widget("size: ${N:=10}"), {}, ["invalid"]],
    [widget('size: "${N}"'), { N: "3" }, []],
    [widget('key: "${N}"'), { N: "3" }, ["invalid"]],
    [widget("key: ${Q}${N}${Q}"), { N: "3", Q: '"' }, []],
    [widget("key: |\n    ${N}"), { N: "a: b" }, []],
    [widget('key: "a: ${N}"'), { N: "3" }, []],
    [widget("key: ${N}"), { N: "a: b" }, ["bad-substitution"]],
    [widget("key: ${a.b}"), {}, ["bad-substitution"]],
    [widget("labels: ${L}"), { L: "{a: b}" }, []],
    [widget("${K}: 10"), { K: "size" }, ["invalid"]],
    [widget("token: t-${X} # ${in.comment}"), {}, ["unset-placeholder"]],
    [widget("size: 1", "${NAME}"), {}, ["unset-placeholder", "invalid"]],
    [widget("size: ${N}", OFF), { N: "3" }, ["invalid"]],
    [configMap("${NAME}", "data:\n  a: $${kept}"), { NAME: "a" }, []],
  ])("%j with %j gives %j", async (text, env, want) => expect((await run(text, "env", env)).codes).toEqual(want));

  test("points at the placeholder, with no hint about it", async () => {
    const [found] = (await run(widget("size: ${N}"), "env", { N: "10" })).diagnostics;
    expect([found.sourceLine, found.column, found.hint]).toEqual(["  size: ${N}", 9, undefined]);
  });

  test("fills in an old manifest, but no object from the cluster", async () => {
    const text = widget("zone: ${Z}");
    expect((await run(text, "env", { Z: "a" }, text)).codes).toEqual([]);
    expect((await run(text, "env", { Z: "a" }, widget("zone: ${Z}", "w\n  uid: u"))).codes).toEqual(["rule-failed"]);
  });
});

describe("unknown", () => {
  test.each([
    [widget("size: ${N}\n  token: <TOKEN>", "${name}"), []],
    [widget("size: 7\n  token: ${T}"), ["rule-failed"]],
    [widget("tokn: ${T}"), ["unknown-field"]],
    [widget("${FIELD}: 1", "w\n  labels:\n    ${KEY}: a"), []],
    [widget("token: $${T}"), ["invalid"]],
    [widget("labels: ${ALL}\n  size: 7"), ["rule-failed"]],
    [widget("mark: ${M}\n  hosts: ${HOSTS}\n  size: 7"), ["rule-failed"]],
    [widget("hosts: [ip: <A>, ip: <B>, ip: <C>]\n  size: 7"), ["rule-failed"]],
    [widget("hosts: [{ ip: 10.0.0.1, note: <A> }, { ip: 10.0.0.1, note: <B> }]"), ["invalid"]],
    [widget("owner: ${OWNER}"), ["encrypted-value"]],
    [widget("size: ${N}", OFF), ["invalid"]],
    [`${widget("zone: a", "${A}")}---\n${widget("zone: b", "${B}")}`, []],
    [configMap("${NAME}", "immutable: ${LOCKED}\nbinaryData:\n  a: ${BYTES}"), []],
    [configMap("A_B", "immutible: ${LOCKED}"), ["invalid", "unknown-field"]],
  ])("%j gives %j", async (text, want) => expect((await run(text, "unknown")).codes).toEqual(want));

  test("judges the rest of an update", async () => {
    const old = widget("zone: a\n  size: ${N}", "${NAME}");
    expect((await run(old, "unknown", {}, old)).codes).toEqual([]);
    expect((await run(old.replace("zone: a", "zone: b"), "unknown", {}, old)).codes).toEqual(["rule-failed"]);
  });
});

test("the default judges the text, and its hint names both options", async () => {
  const { diagnostics } = await run(widget("size: ${N}"), undefined, { N: "3" });
  expect(diagnostics).toMatchObject([{ hint: expect.stringMatching(/--placeholders env.*--placeholders unknown/) }]);
});

test("the command takes its variables from the environment, and from nothing else", () => {
  const cwd = tempProject({ "crd.yaml": CRD, "m.yaml": widget("size: ${SIZE}${constructor:=}") });
  const statusWith = (SIZE: string) =>
    crdsmith(["validate", "--placeholders", "env", "."], { cwd, env: { SIZE } }).status;
  expect([statusWith("3"), statusWith("10")]).toEqual([0, 1]);
});
