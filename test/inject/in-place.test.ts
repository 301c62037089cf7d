import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { writeFiles } from "../support/cli.ts";
import { project, RULES, specOf } from "../support/widgets.ts";

const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Widget, shortNames: [w], plural: widgets }
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: A, type: string, jsonPath: .spec.key } # asked for
        - name: B
          type: string
          jsonPath: .spec.key
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                key: { type: string, minLength: 1, maxLength: 63 }
                # Going in v2.
                old:
                  # Any text.
                  type: 'string'
                  description: |
                    Two

                    lines.
                mode:
                  enum: [a, b] # by age
                  type: string
                size:
                  type: integer
                  maximum: 0x10 # the disk's
                  x-kubernetes-validations:
                    # From an incident.
                    - rule: self != 7
                      message: unlucky
`;
const HEAD = "crds: crds\noutput: { crds: [crds, { dir: out, name: w.json }] }\n";
const patches = (...entries: string[]) => `patches: [${entries.map((entry) => `{ ${entry} }`).join(", ")}]\n`;
const sizeRule = (rule: string, message = "m", more = "") =>
  `rules: [{ path: spec.size, rule: ${rule}, message: ${message}${more} }]\n`;

function inPlace(text = CRD) {
  const { dir, read } = project(HEAD, { "crds/w.yaml": text });
  const codes = async (name, check) =>
    (await generate({ config: join(dir, name), check })).diagnostics.map(({ code }) => code);
  return {
    crd: () => read("crds/w.yaml"),
    save: (saved: string) => writeFiles(dir, { "crds/w.yaml": saved }),
    lock: () => read("crdsmith.lock"),
    /** What a run says. After one that says nothing, the next must have nothing to do. */
    async run(config: string, name = "crdsmith.yaml") {
      writeFiles(dir, {
        [name]: name === "crdsmith.yaml" ? HEAD + config : `crds: crds\noutput: { crds: crds }\n${config}`,
      });
      const said = await codes(name, false);
      if (said.length === 0) expect(await codes(name, true)).toEqual([]);
      return said;
    },
  };
}

const PATCHES = [
  "path: spec.size, set: { maximum: 9, minimum: 1 }",
  "path: spec.old, remove: true",
  "path: [spec.key, spec.mode], remove: true",
  "path: spec.key, remove: [minLength]",
  "path: spec.size, remove: [maximum, x-kubernetes-validations]",
  "path: spec.mode, remove: [enum]",
  "path: spec.mode, set: { enum: [b, c] }",
  "path: spec.mode, append: { enum: [c] }",
  "at: spec.names, append: { categories: [x, z], shortNames: [wi] }",
  "at: spec.names, remove: [shortNames]",
  "at: metadata.annotations, set: { a.io/b: c }",
  "at: 'spec.versions[].additionalPrinterColumns[name=A]', remove: true",
  "at: 'spec.versions[].additionalPrinterColumns[name=B]', set: { priority: 1 }",
  "at: 'spec.versions[].schema.openAPIV3Schema.properties.spec.properties', set: { extra: { type: string } }",
];

describe.each([
  { ends: "LF", text: CRD },
  { ends: "CRLF", text: CRD.replaceAll("\n", "\r\n") },
])("in a file with $ends", ({ text }) => {
  test.each(PATCHES)("dropping { %s } gives back every byte", async (patch) => {
    const { run, crd } = inPlace(text);
    expect(await run(patches(patch))).toEqual([]);
    expect(crd()).not.toBe(text);
    expect([await run(""), crd()]).toEqual([[], text]);
  });
});

test("each patch may be corrected to another, with a rule beside it", async () => {
  const { run, crd } = inPlace();
  for (const patch of PATCHES) {
    const fresh = inPlace();
    for (const one of [run, fresh.run]) expect(await one(patches(patch) + sizeRule("self > 0"))).toEqual([]);
    expect(specOf(crd())).toEqual(specOf(fresh.crd()));
  }
  await run("");
  expect(specOf(crd())).toEqual(specOf(CRD));
});

test("a file that is written anew gives the same file and lock", async () => {
  const { run, crd, save, lock } = inPlace();
  const config = patches(PATCHES[0], PATCHES[1], PATCHES[8]) + sizeRule("self != 8", "unlucky", ", replace: true");
  await run(config);
  const first = [crd(), lock()];
  save(CRD);
  expect([await run(config), crd(), lock()]).toEqual([[], ...first]);
});

test.each([
  { name: "a new upstream", edit: () => CRD.replace("0x10", "20"), rerun: true },
  {
    name: "a hand edit that the patch overwrote",
    edit: (text) => text.replace("maximum: 9", "maximum: 20"),
    rerun: true,
  },
  { name: "a hand edit since the last run", edit: (text) => text.replace("maximum: 9", "maximum: 20"), rerun: false },
])("dropping a patch leaves the value of $name", async ({ edit, rerun }) => {
  const { run, crd, save } = inPlace();
  await run(patches(PATCHES[0]));
  save(edit(crd()));
  if (rerun) expect([await run(patches(PATCHES[0])), specOf(crd()).properties.size.maximum]).toEqual([[], 9]);
  expect([await run(""), crd()]).toEqual([[], CRD.replace("0x10", "20")]);
});

test("a comment that was written after the patch outlasts it", async () => {
  const { run, crd, save } = inPlace();
  await run(patches(PATCHES[0]));
  save(crd().replace("# the disk's", "# newer"));
  expect([await run(""), crd()]).toEqual([[], CRD.replace("0x10 # the disk's", "16 # newer")]);
});

test("what is added by hand after crdsmith's additions keeps its place", async () => {
  const { run, crd, save } = inPlace();
  const config = patches(PATCHES[7]) + sizeRule("self > 0");
  await run(config);
  const edited = `${crd().replace("[a, b, c]", "[a, b, c, d]")}                    - { rule: self != 13, message: mine } # why\n`;
  save(edited);
  expect([await run(config), crd()]).toEqual([[], edited]);
  expect([await run(config.replace("> 0", "> 1")), crd()]).toEqual([[], edited.replace("> 0", "> 1")]);
});

test.each(["path: spec.odl, remove: true", "path: spec.key, remove: [minLenght]"])(
  "{ %s } is an error, first or later",
  async (typo) => {
    const { run } = inPlace();
    const twin = sizeRule("self != 7", "unlucky");
    expect([await run(patches(typo) + twin), await run(twin), await run(patches(typo) + twin)]).toEqual([
      ["unknown-path"],
      [],
      ["unknown-path"],
    ]);
  },
);

describe("a rule that was there first", () => {
  test.each([
    { name: "that the config repeats", configs: [sizeRule("self != 7", "unlucky")] },
    {
      name: "that the config then changes",
      configs: [sizeRule("self != 7", "unlucky"), sizeRule("self != 8", "unlucky")],
    },
    { name: "that the config replaces", configs: [sizeRule("self != 8", "unlucky", ", replace: true")] },
  ])("$name is as it was once the config drops it", async ({ configs }) => {
    const { run, crd } = inPlace();
    for (const config of [...configs, ""]) expect(await run(config)).toEqual([]);
    expect(crd()).toBe(CRD);
  });

  test("can be changed by the config although controller-gen keeps writing it", async () => {
    const { run, save } = inPlace();
    for (const limit of [7, 8, 9]) {
      save(CRD);
      expect(await run(sizeRule(`self != ${limit}`, "unlucky"))).toEqual([]);
    }
  });
});

test.each([
  { next: sizeRule("self > 0"), want: "rule-conflict" },
  { next: sizeRule("self > 1"), want: "rule-conflict" },
  { next: "", want: "stale-foreign" },
])("a rule that was edited by hand stays: $want", async ({ next, want }) => {
  const { run, crd, save } = inPlace();
  await run(sizeRule("self > 0"));
  const edited = crd().replace("self > 0", "self > 5");
  save(edited);
  expect([await run(next), crd()]).toEqual([[want], edited]);
});

describe("two configs that patch one CRD in place", () => {
  const messages = (text) => specOf(text).properties.size[RULES].map(({ message }) => message);

  test("each undo only their own edits", async () => {
    const { run, crd } = inPlace();
    const [a, b] = ["a", "b"].map(
      (name) =>
        sizeRule(`self > ${name === "a" ? 0 : 1}`, name) + patches(`at: spec.names, append: { categories: [${name}] }`),
    );
    for (const name of ["a.yaml", "b.yaml", "a.yaml"]) expect(await run(name === "a.yaml" ? a : b, name)).toEqual([]);
    expect(messages(crd())).toEqual(["unlucky", "a", "b"]);
    await run("", "a.yaml");
    expect([messages(crd()), crd()]).toEqual([["unlucky", "b"], expect.stringContaining("categories: [b]")]);
    expect([await run("", "b.yaml"), crd()]).toEqual([[], CRD]);
  });

  test("keep a rule that both have until both drop it", async () => {
    const { run, crd } = inPlace();
    for (const name of ["a.yaml", "b.yaml"]) await run(sizeRule("self > 0"), name);
    expect([await run("", "a.yaml"), messages(crd())]).toEqual([[], ["unlucky", "m"]]);
    expect([await run("", "b.yaml"), crd()]).toEqual([[], CRD]);
  });

  test("cannot give one key two values", async () => {
    const { run } = inPlace();
    await run(patches("path: spec.size, set: { maximum: 1 }"), "a.yaml");
    expect(await run(patches("path: spec.size, set: { maximum: 2 }"), "b.yaml")).toEqual(["output-clash"]);
  });
});

test("the lock keeps what a patch replaced in a CRD that leaves the inputs, for as long as its file is there", async () => {
  const other = CRD.replaceAll("widget", "gadget").replace("Widget, shortNames: [w]", "Gadget");
  const { dir, run, read } = project("{}", { "crds/w.yaml": CRD, "crds/g.yaml": other });
  const runWith = async (crds: string, patches = "[{ path: spec.old, remove: true }]") => {
    writeFiles(dir, { "crdsmith.yaml": `{ crds: ${crds}, output: { crds: crds }, patches: ${patches} }` });
    await run();
    expect((await run(true)).diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  };
  await runWith("crds");
  await runWith("crds/g.yaml");
  expect(read("crds/w.yaml")).not.toContain("Any text");
  await runWith("crds", "[]");
  expect(read("crds/w.yaml")).toBe(CRD);

  await runWith("crds");
  rmSync(join(dir, "crds/w.yaml"));
  await runWith("crds");
  expect(read("crdsmith.lock")).not.toContain("widgets");
});
