import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { generate } from "../../generator/index.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { crdsmith, readTree, tempProject, writeFiles } from "../support/cli.ts";

const example = (name: string) => resolve("../shared/examples", name);

async function generated(name: string, more = {}) {
  const dir = tempProject({ ...readTree(example(name)), ...more });
  const run = (check = false) => generate({ config: join(dir, "crdsmith.yaml"), check });
  return { dir, run, diagnostics: (await run()).diagnostics, tree: (folder: string) => readTree(join(dir, folder)) };
}

/** Each file as JSON text, which keeps the order of keys. */
const asData = (tree: Record<string, string>, reviver?) =>
  Object.entries(tree).map(([name, text]) => [name, JSON.stringify(parse(text, reviver))]);

test("karpenter-aws comes out byte for byte", async () => {
  const { diagnostics, tree } = await generated("karpenter-aws");
  expect(diagnostics).toEqual([]);
  expect(tree("out/crds")).toEqual(tree("expected/crds"));
  expect(tree("out/helm")).toEqual(tree("expected/helm"));
});

test("karpenter-core comes out as the same data, keys in order", async () => {
  const { diagnostics, tree } = await generated("karpenter-core");
  expect(diagnostics).toEqual([]);
  expect(asData(tree("out/crds"))).toEqual(asData(tree("expected/crds")));
});

test("karpenter-azure comes out as the same data, but for the layout of its rules", async () => {
  const { diagnostics, tree } = await generated("karpenter-azure");
  const tidy = (key, value) =>
    key === "rule" ? value.replace(/\s/g, "").replaceAll("'", '"').replaceAll(",]", "]") : value;
  expect(diagnostics).toEqual([]);
  expect(asData(tree("out/crds"), tidy)).toEqual(asData(tree("expected/crds"), tidy));
});

test("gateway-api passes through", async () => {
  const { diagnostics, tree } = await generated("gateway-api");
  expect(diagnostics).toEqual([]);
  expect(tree("out/crds")).toEqual(tree("crds"));
});

test.each(["karpenter-aws", "karpenter-core", "karpenter-azure"])(
  "%s in place gives the same, and then stays",
  async (name) => {
    const { dir, run, tree } = await generated(name);
    const wanted = tree("out/crds");
    writeFiles(dir, {
      "crdsmith.yaml": readFileSync(join(dir, "crdsmith.yaml"), "utf8").replace("crds: out/crds", "crds: crds"),
    });
    expect((await run()).diagnostics).toEqual([]);
    expect(tree("crds")).toEqual(wanted);
    expect((await run(true)).diagnostics).toEqual([]);
  },
);

test.each(["karpenter-aws", "gateway-api"])("each invalid file of %s fails the run as a fixture", async (name) => {
  const invalid = Object.entries(readTree(example(`${name}/invalid`)));
  const { dir, diagnostics } = await generated(
    name,
    Object.fromEntries(invalid.map(([file, text]) => [`fixtures/bad/${file}`, text])),
  );
  const failed = new Set(diagnostics.filter(({ severity }) => severity === "error").map(({ file }) => file));
  expect([...failed].sort()).toEqual(invalid.map(([file]) => join(dir, "fixtures/bad", file)).sort());
  expect(Object.keys(readTree(dir))).not.toContain("crdsmith.lock");
});

test("a manifest reads as kubectl sends it", () => {
  const read = (name: string) => readFileSync(example(`yaml/${name}`), "utf8");
  const sent = parse(
    read("dialect.json"),
    (_, value) => (Number.isSafeInteger(Number(value)) && typeof value === "bigint" ? Number(value) : value),
    { intAsBigInt: true },
  );
  expect(parseSource("dialect.yaml", read("dialect.yaml")).documents[0].value).toEqual(sent);
});

const moves = ["karpenter-aws", "karpenter-core", "karpenter-azure"].flatMap((name) => [
  { name, args: [] },
  { name, args: ["--base", "crds"] },
]);

test.each(moves)("moving $name from scripts $args takes two commands and changes no meaning", ({ name, args }) => {
  const { "crdsmith.yaml": _, ...files } = readTree(example(name));
  const cwd = tempProject(files);
  const { status, stdout } = crdsmith(["init", ...args, "expected/crds"], { cwd });
  expect(status).toBe(0);
  const next = /Next, run `crdsmith (.*)`/.exec(stdout)[1];
  expect(crdsmith(next.split(" "), { cwd }).status).toBe(0);
  const { json } = crdsmith(["diff", example(`${name}/expected/crds`), "expected/crds", "--format", "json"], { cwd });
  expect(json.changes).toEqual([]);
});
