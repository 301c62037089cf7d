import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { validate } from "../../generator/commands/validate/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { printYaml } from "../../generator/yaml/print.ts";
import { list, object, rules, STRING } from "../admission/support.ts";
import { crdOf, request, versionOf } from "../cluster/support.ts";
import { tempProject } from "../support/cli.ts";

const GROUP = "example.com";
const FROZEN = { ...STRING, ...rules("self == oldSelf") };
const KEPT = rules("has(self.b) == has(oldSelf.b)");
const WEBHOOK = {
  conversion: {
    strategy: "Webhook",
    webhook: { conversionReviewVersions: ["v1"], clientConfig: { service: { namespace: "a", name: "a" } } },
  },
};

const crd = (specs, more) =>
  crdOf(
    GROUP,
    Object.entries(specs).map(([name, spec]) => versionOf(name, { spec })),
    more,
  );
const thing = (spec, version = "v1", metadata = {}) => request("", `${GROUP}/${version}`, { spec, metadata }).object;
const dump = (spec, version, ...managedFields) => thing(spec, version, { uid: "1", managedFields });
const owner = (manager, fields, operation = "Apply", version = "v1") => ({
  manager,
  operation,
  apiVersion: `${GROUP}/${version}`,
  fieldsType: "FieldsV1",
  fieldsV1: { "f:spec": Object.fromEntries(fields.map((name) => [name === "." ? name : `f:${name}`, {}])) },
});

/** The codes that `validate` gives. Each of `files` is a list of manifests. */
async function run({ under, old, files, ...options }) {
  const stream = (objects) =>
    objects
      .map((one) => JSON.stringify(one))
      .map((text) => printYaml(JSON.parse(text)))
      .join("---\n");
  const inputs = Object.fromEntries(files.map((objects, index) => [`${index}.yaml`, stream(objects)]));
  const dir = tempProject({ "crd.yaml": printYaml(under), "old.yaml": stream(old ?? []), "c.yaml": "{}", ...inputs });
  const inDir = (names) => names.map((name) => join(dir, name));
  const paths = { config: join(dir, "c.yaml"), crds: inDir(["crd.yaml"]), old: inDir(old ? ["old.yaml"] : []) };
  return (await validate(nodeHost, inDir(Object.keys(inputs)), { ...options, ...paths })).diagnostics;
}

const gives = async ({ name: _, want, ...input }) => expect((await run(input)).map(({ code }) => code)).toEqual(want);

describe("an old object is as the server stored it", () => {
  const defaulted = crd({ v1: object({ b: STRING }), v2: object({ b: { ...STRING, default: "x" } }, KEPT) });
  const narrow = crd({ v1: object({ a: STRING, b: FROZEN }), v2: object({ a: STRING }) });
  const converted = (v2) => crd({ v1: object({ a: STRING }), v2: object(v2) }, WEBHOOK);
  const [second, changed] = [[[thing({}, "v2")]], [[thing({ b: "y" })]]];

  test.each([
    {
      name: "a dump gets no default of a served version",
      under: defaulted,
      old: [dump({}, "v2")],
      files: second,
      want: ["rule-failed"],
    },
    { name: "a manifest got it", under: defaulted, old: [thing({}, "v2")], files: second, want: [] },
    {
      name: "a manifest lost what storage lacks",
      under: crd({ v1: object({}), v2: object({ b: STRING }, KEPT) }),
      old: [thing({ b: "x" }, "v2")],
      files: second,
      want: [],
    },
    {
      name: "a dump's version hides a field",
      under: narrow,
      old: [dump({ a: "x" }, "v2")],
      files: changed,
      want: ["no-verdict"],
    },
    {
      name: "which has an owner",
      under: narrow,
      old: [dump({}, "v2", owner("helm", ["b"]))],
      files: changed,
      want: ["no-verdict"],
    },
    {
      name: "which nobody wrote",
      under: narrow,
      old: [dump({ a: "x" }, "v2", owner("helm", ["a"]))],
      files: changed,
      want: [],
    },
    {
      name: "only a webhook could convert it",
      under: converted({ a: FROZEN }),
      old: [dump({ a: "x" })],
      files: [[thing({ a: "x" }, "v2")]],
      want: ["no-verdict"],
    },
    { name: "but no rule reads it", under: converted({ a: STRING }), old: [dump({ a: "x" })], files: second, want: [] },
    {
      name: "a manifest is stale",
      under: narrow,
      old: [thing({}, "v1", { uid: "1", resourceVersion: "8" })],
      files: [[thing({}, "v1", { resourceVersion: "7" })]],
      want: ["invalid"],
    },
  ])("$name", gives);
});

describe("manifests of one name", () => {
  const under = crd({ v1: object({ a: FROZEN, b: { ...STRING, maxLength: 1 } }) });
  const [x, y] = [thing({ a: "x" }), thing({ a: "y" })];

  test.each([
    ...[undefined, "client", "server"].map((apply) => ({
      name: `are two requests in one file, by ${apply}`,
      under,
      apply,
      files: [[x, y]],
      want: ["rule-failed"],
    })),
    {
      name: "and in a list",
      under,
      files: [[{ apiVersion: "v1", kind: "List", items: [x, y] }]],
      want: ["rule-failed"],
    },
    { name: "but not in two files", under, files: [[x], [y]], want: [] },
    { name: "nor in two namespaces", under, files: [[x, thing({ a: "y" }, "v1", { namespace: "other" })]], want: [] },
    {
      name: "of which a refused one leaves nothing",
      under,
      files: [[thing({ a: "x", b: "long" }), y]],
      want: ["invalid"],
    },
    { name: "of which the third meets the second", under, files: [[x, thing({}), y, x]], want: ["rule-failed"] },
    {
      name: "beside another writer's field",
      under,
      apply: "server",
      old: [dump({ a: "x" }, "v1", owner("helm", ["b"]), owner("other", ["a"], "Update"))],
      files: [[thing({}), y]],
      want: ["rule-failed"],
    },
  ])("$name", gives);
});

describe("who wrote the old object", () => {
  const either = crd({ v1: object({ a: STRING, b: STRING, c: STRING }, rules("has(self.a) != has(self.b)")) });
  const apply = { under: either, apply: "server", files: [[thing({ b: "x" })]] };
  const written = (...owners) => [dump({ a: "x", c: "x" }, "v1", ...owners)];
  const rivals = written(owner("one", ["a"]), owner("two", ["c"]));
  const paired = crd({ v1: object({ a: STRING, b: STRING, c: STRING }, rules("has(self.a) == has(self.b)")) });

  test.each([
    { name: "is not in a bare dump", ...apply, old: written(), want: ["no-verdict"] },
    { name: "nor need it be", ...apply, old: written(), files: [[thing({ a: "y" })]], want: [] },
    {
      name: "but for fields that go together",
      ...apply,
      under: paired,
      old: [dump({ a: "x", b: "x" })],
      files: [[thing({ c: "x" })]],
      want: ["no-verdict"],
    },
    { name: "may be either of two", ...apply, old: rivals, want: ["no-verdict"] },
    {
      name: "or of two deployers",
      ...apply,
      old: written(owner("helm", ["a"]), owner("kubectl", ["c"])),
      want: ["no-verdict"],
    },
    { name: "is the one deployer", ...apply, old: written(owner("helm", ["a"]), owner("two", ["c"])), want: [] },
    { name: "is named", ...apply, old: rivals, fieldManager: "one", want: [] },
    { name: "is named, and is the other", ...apply, old: rivals, fieldManager: "two", want: ["rule-failed"] },
    { name: "does not matter to a replace", ...apply, apply: undefined, old: written(), want: [] },
    {
      name: "may have used a version that the object does not fit",
      ...apply,
      under: crd({ v1: object({ b: STRING }), v2: object({ a: STRING }) }),
      old: [dump({})],
      want: ["no-verdict"],
    },
  ])("$name", gives);

  test("is asked for in the hint", async () => {
    const hints = [rivals, written()].map(async (old) => (await run({ ...apply, old }))[0].hint);
    expect(await Promise.all(hints)).toEqual([
      expect.stringContaining("--field-manager"),
      expect.stringContaining("--show-managed-fields"),
    ]);
  });
});

describe("a CRD in --old", () => {
  const [first, moved] = [crd({ v1: object({}) }), crd({ v1: object({}) }, { scope: "Cluster" })];
  const tags = (type) => crd({ v1: object({ tags: list(STRING, { maxItems: 1, "x-kubernetes-list-type": type }) }) });
  const retagged = { under: tags("set"), apply: "server", files: [[thing({ tags: ["y"] })]] };

  test.each([
    { name: "makes a manifest an upgrade", under: first, old: [first], files: [[moved]], want: ["refused-upgrade"] },
    { name: "and so the CRD that judges", under: moved, old: [first], files: [[thing({})]], want: ["refused-upgrade"] },
    { name: "as does its namesake in the file", under: first, files: [[first, moved]], want: ["refused-upgrade"] },
    {
      name: "was in force for the old manifests",
      ...retagged,
      old: [tags("atomic"), thing({ tags: ["x"] })],
      want: ["invalid"],
    },
    { name: "as the present one is without it", ...retagged, old: [thing({ tags: ["x"] })], want: [] },
  ])("$name", gives);
});

test("the server's warnings are passed on", async () => {
  const under = crdOf(GROUP, [versionOf("v1", {}, { deprecated: true, deprecationWarning: "use another" })]);
  expect(await run({ under, files: [[thing()]] })).toMatchObject([
    { severity: "warning", code: "server-warning", message: "use another" },
  ]);
});
