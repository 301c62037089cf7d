import { expect, test } from "vitest";
import * as library from "../generator/index.ts";
import { crdOf, text, withSpec } from "./models/support.ts";

const crd = crdOf("Disk", withSpec({ zone: text }));
const disk = (spec) => ({ apiVersion: "example.com/v1", kind: "Disk", metadata: { name: "a" }, spec });
const { validate } = library.createValidator([crd]);

const WITH_VERSION = {
  checkCrd: (options) => library.checkCrd(crd, options),
  createValidator: (options) => library.createValidator([crd], options),
  lintCrds: (options) => library.lintCrds([crd], options),
  diffCrds: (options) => library.diffCrds([crd], [crd], options),
};
const WITH_OPTIONS = {
  ...WITH_VERSION,
  validate: (options) => validate(disk({}), options),
  generate: (options) => library.generate(options),
  buildAffinity: (options) => library.buildAffinity([], options),
  checkClusterTaints: (options) => library.checkClusterTaints({}, [], options),
  checkNodePoolTaints: (options) => library.checkNodePoolTaints([], [], options),
};

test.each(Object.entries(WITH_OPTIONS))("%s throws a RangeError for bad options", async (_, call) => {
  const wrongKinds = [{ subresource: 1 }, { apply: "both" }, { check: "no" }, { domains: "a" }, { ignore: "a" }];
  for (const options of ["1.31", null, [], { kubernets: "1.31" }, ...wrongKinds]) {
    await expect(async () => call(options)).rejects.toThrow(RangeError);
  }
});

test.each(["1.29", "new", "", 1.3, null, {}])("the version %j throws the same error everywhere", (kubernetes) => {
  const expected = new RangeError(`kubernetes must be a version from "1.30" on, not ${JSON.stringify(kubernetes)}`);
  for (const call of Object.values(WITH_VERSION)) expect(() => call({ kubernetes })).toThrow(expected);
});

test.each(["lintCrds", "diffCrds"])("%s warns of a version later than it knows", (name) => {
  const codes = (kubernetes) => WITH_VERSION[name]({ kubernetes }).diagnostics.map(({ code }) => code);
  expect([codes("1.99"), codes("1.31"), codes(undefined)]).toEqual([["kubernetes-version"], [], []]);
});

test.each([JSON.stringify(crd), Buffer.from("kind: Disk")])(
  "text in place of objects is named as such: %#",
  (given) => {
    const calls = [
      () => library.checkCrd(given),
      () => library.checkCrd(crd, { old: given }),
      () => validate(disk({}), { old: given }),
      () => library.createCluster().send(given),
      () => library.checkClusterTaints(given, []),
      ...[given, [given]].flatMap((list) => [
        () => library.createValidator(list),
        () => library.lintCrds(list),
        () => library.diffCrds([crd], list),
        () => library.buildAffinity(list),
        () => library.checkNodePoolTaints([], list),
      ]),
    ];
    for (const call of calls) expect(call).toThrow(/is text.*parseManifests/);
    expect(validate(given)).toMatchObject({ ok: false, causes: [{ message: expect.stringContaining("is text") }] });
  },
);

test("a verdict is ok with no cause and no unknown field", () => {
  expect([{ zone: "a" }, { zone: 1 }, { zome: "a" }].map((spec) => validate(disk(spec)).ok)).toEqual([
    true,
    false,
    false,
  ]);
});

const manifest = (name, rest = "") => `apiVersion: example.com/v1\nkind: Disk\nmetadata: { name: ${name} }\n${rest}`;

test("parseManifests reads kubectl's dialect, opens lists and passes over empty documents", () => {
  const list = JSON.stringify({ apiVersion: "v1", kind: "List", items: [disk({ zone: "b" })] });
  const text = `\uFEFF# first\n---\n${manifest("a", "spec: { zone: no, mode: 0644 }\n")}---\n---\n${list}\n`;
  expect(library.parseManifests(text)).toEqual({
    objects: [disk({ zone: false, mode: 420 }), disk({ zone: "b" })],
    diagnostics: [],
  });
});

test.each([
  { given: manifest("x", "spec: [\n"), line: 8 },
  { given: manifest("x", "spec: [http://a/b?c=d]\n"), line: 8 },
  { given: manifest("x", "kind: Disk\n"), line: 8 },
  { given: "- a list\n", line: 5 },
  { given: "kind: Disk\n", line: 5 },
])("parseManifests gives an error in place of an object, and reads on: %#", ({ given, line }) => {
  const { objects, diagnostics } = library.parseManifests([manifest("a"), given, manifest("b")].join("---\n"));
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(["a", "b"]);
  expect(diagnostics).toMatchObject([{ severity: "error", line }]);
});

test("parseManifests names what it needs when it is given bytes", () => {
  expect(() => library.parseManifests(Buffer.from(manifest("a")))).toThrow(/must be a string/);
});
