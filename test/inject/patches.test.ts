import { expect, test } from "vitest";
import { printYaml } from "../../generator/yaml/print.ts";
import {
  IN_PLACE,
  project,
  readData,
  SPEC,
  specOf,
  specWith,
  TO_OUT,
  widgetCrd,
  widgetYaml,
} from "../support/widgets.ts";

const patches = (...entries: string[]) =>
  `patches:\n${entries.map((entry) => `- { kinds: [Widget], ${entry} }\n`).join("")}`;

function withColumns() {
  const crd = widgetCrd({ v1: SPEC, v2: SPEC });
  const columns = ["A", "B", "C"].map((name) => ({ name, type: "string", jsonPath: ".spec.key" }));
  for (const version of crd.spec.versions) version.additionalPrinterColumns = columns;
  return { "crds/w.yaml": printYaml(crd) };
}

const ALL_KINDS = patches(
  "path: spec.key, set: { enum: [a], maxLength: 9 }",
  "path: spec.key, append: { enum: [a, b] }",
  "path: spec.size, set: { minimum: 1 }",
  "path: spec.size, remove: true",
  "path: spec.labels, remove: [maxProperties]",
  "at: spec.names, append: { categories: [all] }",
  "at: ['spec.versions[].additionalPrinterColumns[name=A]', 'spec.versions[].additionalPrinterColumns[name=C]'], versions: [v2], remove: true",
);

test("set, append and remove run in order, and new keys go last", async () => {
  const { run, read } = project(TO_OUT + ALL_KINDS, withColumns());
  expect((await run()).diagnostics).toEqual([]);
  const { names, versions } = readData(read("out/w.yaml")).spec;
  expect(JSON.stringify(specOf(read("out/w.yaml"), 1).properties)).toBe(
    '{"key":{"type":"string","maxLength":9,"enum":["a","b"]},"labels":{"type":"object","additionalProperties":{"type":"string"}}}',
  );
  expect(names.categories).toEqual(["all"]);
  expect(versions.map((version) => version.additionalPrinterColumns.map(({ name }) => name).join(""))).toEqual([
    "ABC",
    "B",
  ]);
});

test("a run on its own output changes nothing, in place or not", async () => {
  const first = project(IN_PLACE + ALL_KINDS, withColumns());
  await first.run();
  expect((await first.run(true)).diagnostics).toEqual([]);
  const second = project(TO_OUT + ALL_KINDS, { "crds/w.yaml": first.read("crds/w.yaml") });
  expect((await second.run()).diagnostics).toEqual([]);
  expect(second.read("out/w.yaml")).toBe(first.read("crds/w.yaml"));
});

test("a patch can repair a CRD that would not install", async () => {
  const files = { "crds/w.yaml": widgetYaml({ v1: specWith("size", { type: "int" }) }) };
  const broken = await project(TO_OUT, files).run();
  expect(broken.diagnostics).toMatchObject([
    { file: expect.stringMatching(/w\.yaml$/), sourceLine: expect.stringContaining("type: int") },
  ]);
  expect((await project(TO_OUT + patches("path: spec.size, set: { type: integer }"), files).run()).diagnostics).toEqual(
    [],
  );
});

test("with a list of paths, each kind needs one and each path a kind", async () => {
  const files = {
    "crds/w.yaml": widgetYaml(),
    "crds/g.yaml": widgetYaml({ v1: { type: "object", properties: { n: { type: "integer" } } } }, "Gadget"),
  };
  const errors = async (paths: string) => {
    const config = `${TO_OUT}patches: [{ kinds: [Widget, Gadget], path: [${paths}], set: { minimum: 1 } }]`;
    return (await project(config, files).run()).diagnostics.map(({ message }) => message.split(";")[0]);
  };
  expect(await errors("spec.size, spec.n")).toEqual([]);
  expect(await errors("spec.size")).toEqual(["no version of Gadget has spec.size"]);
  expect(await errors("spec.size, spec.n, spec.m")).toEqual(["no version of Gadget or Widget has spec.m"]);
});

test.each([
  { given: "at: spec.nmes, set: { a: 1 }", want: 'did you mean "spec.names"?' },
  {
    given: "at: 'spec.versions[].additionalPrinterColumns[name=a]', remove: true",
    want: "additionalPrinterColumns[name=A]",
  },
  { given: "path: spec.key, remove: [maxLenght]", want: 'did you mean "maxLength"?' },
  { given: "path: spek.key, remove: true", config: IN_PLACE, want: 'did you mean "spec.key"?' },
  { given: "path: spec.key, append: { type: [a] }", want: "no list" },
  { given: "at: spec.group, set: { a: 1 }", want: "no mapping" },
  { given: "at: spec.versions, remove: true", want: "without a list at spec.versions" },
  { given: "path: spec.key, set: { pattern: '(' }", want: "valid regular expression" },
])("$given is an error at its line", async ({ given, want, config = TO_OUT }) => {
  const { diagnostics } = await project(config + patches(given), withColumns()).run();
  expect(diagnostics[0]).toMatchObject({
    line: 4,
    file: expect.stringMatching(/crdsmith\.yaml$/),
    message: expect.stringContaining(want),
  });
});
